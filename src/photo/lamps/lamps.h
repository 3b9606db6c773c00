/* Real lamps differ in strength and colour, and stand near the subject. With lengths in lamp
 * distances, a pixel at x is photographed under lamp i as
 *
 *     photograph_i = strength_i model(normalize(l_i - x)) |l_i - centre|^2 / |l_i - x|^2
 *
 * where `model` is that of fit/reflectance.h, and `centre` is on the axis at the surface's mean
 * height. A stage needs model(l_i). */
#pragma once

#include "photo/fit/reflectance.h"

/* The lamps are found from a grid of pixels. Each of its tiles has every third row and column. */
enum {
    SAMPLE_STEP = 3,
    SAMPLE_TILES = SAMPLE_STEP * SAMPLE_STEP,
    SAMPLE_SIDE = SAMPLE_STEP * TILE_SIDE
};

/* Where a pixel of one of those tiles is, from 0 to 1 across and down the picture. */
static inline Vec2 sample_place(size_t tile, size_t pixel) {
    const size_t x = pixel % TILE_SIDE * SAMPLE_STEP + tile % SAMPLE_STEP,
                 y = pixel / TILE_SIDE * SAMPLE_STEP + tile / SAMPLE_STEP;
    return (Vec2){((float)x + 0.5f) / SAMPLE_SIDE, ((float)y + 0.5f) / SAMPLE_SIDE};
}

/* Where a picture lies, in widths of the camera's field from the point that the lamps' directions
 * were measured at. x is right and y up. */
typedef struct {
    Vec2 top_left, size;
} Field;

static inline Vec2 field_point(Field field, Vec2 place) {
    return (Vec2){field.top_left.x + place.x * field.size.x,
                  field.top_left.y - place.y * field.size.y};
}

typedef struct {
    Plane tiles[SAMPLE_TILES];
    float clips_at; /* 0 if it never does. */
    Vec3 direction;
    bool is_left_out;
} SampledPhotograph;

typedef struct {
    SampledPhotograph *photographs;
    size_t count;
    Field field;
} LampSamples;

/* Takes a pixel at each of the grid's places. */
void sample_photograph(const Image *picture, SampledPhotograph *sampled);

/* The lamps' distance, and what has to be known of the subject to allow for it. */
typedef struct {
    float closeness; /* The field's width over the lamps' distance. 0 is far away. */
    float lift;      /* The centre's height, in lamp distances. */
    float heights[SAMPLE_TILES][TILE_PIXELS]; /* Over the centre, in widths. */
    Gloss gloss;
    float fresnel;
} Nearness;

typedef struct {
    bool strengths, distance;
} LampUnknowns;

/* How one photograph compares with what the others say of the subject. */
typedef struct {
    Rgb strength; /* Their mean is 1. All are 1 unless they explain photographs better. */
    float gain;   /* Its grey, whether or not that is applied. */
    float misfit; /* The mean relative error that is left, away from any highlight. */
    float whole_misfit;
    float tint_errors[2]; /* Of colour alone: before its lamp's is divided out, and after. */
    bool is_lit;          /* Enough of the subject faces its lamp for those to mean anything. */
} LampFinding;

/* Fewer photographs cannot tell the lamps from the subject. */
enum { FEWEST_FOR_LAMPS = 8 };

/* Fills a finding for each photograph. A distance that is known is in `nearness` already. */
bool estimate_lamps(Context *ctx, const LampSamples *samples, LampUnknowns unknowns,
                    Nearness *nearness, LampFinding *findings);

/* The mean relative error that is left if the lamps are distant, and of any strengths. */
bool shading_error(Context *ctx, const LampSamples *samples, float *error);

/* A lamp that did not fire gives less than this share of the usual light. */
static const float MISFIRED = 0.03f;

/* Whether a photograph is nearly black, or fits far worse than those of the lamps round it. */
bool fits_no_lamp(const LampSamples *samples, const LampFinding *findings, size_t photograph);

/* Any TILE_PIXELS of the picture, and the lamps of their photographs. */
typedef struct {
    const Nearness *nearness;
    Field field;
    const float *directions;
    size_t count;
    Vec2 places[TILE_PIXELS]; /* From 0 to 1 across and down. */
} LitTile;

static inline Vec2 place_of_pixel(Size size, int x, int y) {
    return (Vec2){((float)x + 0.5f) / (float)size.width, ((float)y + 0.5f) / (float)size.height};
}

/* Corrects its photographs for the lamps' distance. */
bool make_distant(Context *ctx, const LitTile *tile, Plane *photographs);

/* Replaces them with what the model that is fitted to them all gives. */
bool model_photographs(Context *ctx, const LitTile *tile, Plane *photographs);

/* A picture's value at a place from 0 to 1, by bilinear interpolation. */
Rgb value_at_place(const Image *picture, Vec2 place);

/* Small pictures of a plain card under each lamp. They become each lamp's strength at each place,
 * beyond what `closeness` explains. That is found too, if it is not known. */
void beams_from_card(Image *const *cards, const LampSamples *samples, bool finds_distance,
                     float *closeness);
