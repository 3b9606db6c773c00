/* Linear RGB colour spaces, and the matrices between them. */
#pragma once

#include "base/context.h"
#include "base/math/vector.h"

/* The CIE x and y of red, green, blue and white. All zeros means that nothing has stated them. */
typedef struct {
    float xy[4][2];
} Primaries;

enum { WHITE_POINT = 3 };

#define D65                                                                                        \
    { 0.3127f, 0.3290f }
#define ACES_WHITE                                                                                 \
    { 0.32168f, 0.33767f }
#define REC709 ((Primaries){{{0.64f, 0.33f}, {0.30f, 0.60f}, {0.15f, 0.06f}, D65}})
#define REC2020 ((Primaries){{{0.708f, 0.292f}, {0.170f, 0.797f}, {0.131f, 0.046f}, D65}})
#define P3_D65 ((Primaries){{{0.680f, 0.320f}, {0.265f, 0.690f}, {0.150f, 0.060f}, D65}})
#define ADOBE_RGB ((Primaries){{{0.64f, 0.33f}, {0.21f, 0.71f}, {0.15f, 0.06f}, D65}})
#define ACESCG ((Primaries){{{0.713f, 0.293f}, {0.165f, 0.830f}, {0.128f, 0.044f}, ACES_WHITE}})
#define ACES2065 ((Primaries){{{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, ACES_WHITE}})

static inline bool is_stated(Primaries p) { return p.xy[WHITE_POINT][Y] != 0; }
static inline Primaries stated_or(Primaries p, Primaries other) { return is_stated(p) ? p : other; }

/* What a context's images and scenes are converted to. */
static inline Primaries working_space(const Context *ctx) {
    return ctx->files.works_in_acescg ? ACESCG : REC709;
}

/* They span a space, and white has a share of each. */
bool primaries_are_valid(Primaries p);

/* To within the rounding of an ICC profile, and after adapting white. */
bool same_primaries(Primaries a, Primaries b);

/* "rec709", "acescg", or "camera" for any other. */
const char *primaries_name(Primaries p);

/* Takes the first two of those names. */
bool primaries_by_name(Context *ctx, const char *name, Primaries *p);

/* Fails if a panorama and what it lights state different primaries. */
bool check_lighting_space(Context *ctx, Primaries panorama, const char *subject, Primaries own);

/* From the XYZ of red, green and blue, whose sum is white. */
Primaries primaries_of_xyz(const double colorants[3][3]);

/* The space whose red, green and blue are these colours of Rec.709. */
Primaries primaries_of_rec709(const Rgb colorants[3]);

/* Its rows. White goes to white, by the Bradford transform. */
Frame colour_matrix(Primaries from, Primaries to);

/* A grey stays exactly as it is, and so does the fourth lane. */
static inline Rgb convert_colour(const Frame *matrix, Rgb colour) {
    const Rgb from_green = colour - colour[1];
    Rgb converted = to_local(matrix, (Rgb){from_green[0], 0, from_green[2]}) + colour[1];
    converted[3] = colour[3];
    return converted;
}

/* A colour as scene files give it, in the context's working space. */
Rgb from_rec709(const Context *ctx, Rgb colour);
