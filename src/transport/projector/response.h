/* How a real projector turns a slide into light. T is measured with white, and takes that light. */
#pragma once

#include "image/image.h"
#include "transport/file/container.h"

enum { RESPONSE_LEVELS = 16 };

/* light = mixing * curve(code), where the codes are the pattern's in sRGB. */
typedef struct {
    bool is_known;
    Rgb curve[RESPONSE_LEVELS]; /* At evenly spaced codes. It rises from 0 to 1. */
    Rgb mixing[3];              /* What each primary gives each channel. They sum to white. */
} Response;

/* One that changes nothing. */
Response ideal_response(void);

/* Each primary's strength from a pattern's value, and back. */
Rgb response_curve(const Response *response, Rgb pattern);
Rgb response_inverse_curve(const Response *response, Rgb strength);

static inline Rgb response_mix(const Response *response, Rgb strength) {
    return strength[0] * response->mixing[0] + strength[1] * response->mixing[1] +
           strength[2] * response->mixing[2];
}

/* The light of a pattern, at the projector's size. NULL is white. */
Image *projected_light(Context *ctx, const Response *response, const Image *pattern, Size size);

bool response_write(Context *ctx, Writer *writer, const Response *response);
bool response_read(Context *ctx, const Container *container, Response *response);
