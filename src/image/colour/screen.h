/* From linear light to a display's codes, through the context's view. */
#pragma once

#include "base/math/isa.h"
#include "image/image.h"

typedef struct {
    uint32_t channels; /* 3 is over black. 4 has straight alpha, or is opaque. */
    int bits;          /* 8 or 16. */
    bool is_opaque;
} CodeLayout;

/* Fails unless it is finite. */
bool check_exposure(Context *ctx, float exposure);

bool screen_codes(Context *ctx, const Image *image, float exposure, CodeLayout layout, void *codes);

/* The same, for free(). */
void *new_screen_codes(Context *ctx, const Image *image, float exposure, CodeLayout layout);

/* Whether a file of those codes should say that it is sRGB. */
bool is_tagged_srgb(const Context *ctx, const Image *image);

/* Whether they are just the sRGB curve of each value. */
bool has_plain_view(const Context *ctx, const Image *image);

/* Opaque bytes, within one code of screen_codes(). */
bool image_display(Context *ctx, const Image *image, float exposure, uint8_t *rgba);

/* The codes of RGBA pixels, after which there is room for four more. Alpha never gets the curve. */
typedef void Quantise(float *pixels, size_t count, bool by_srgb_curve, CodeLayout layout,
                      void *codes);
DECLARE_PER_ISA(Quantise, quantise);
