/* From photographs under near lamps to those that distant ones would give. */
#include "image/coded.h"
#include "photo/lamps/solve.h"

/* A pixel is scaled by the ratio of two models, each plus this share of its mean. So a shadow stays
 * dark, and light that only a distant lamp would bring is added. */
static const float FLOOR = 0.05f;

void sample_photograph(const Image *picture, SampledPhotograph *sampled) {
    const Size size = picture->size;
    const size_t bin =
        (size_t)clamp_i((int)min_size(size.width, size.height) / (4 * SAMPLE_SIDE), 1, 4);
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++)
        for (size_t k = 0; k < TILE_PIXELS; k++) {
            const Vec2 place = sample_place(tile, k);
            const int x = (int)(place.x * (float)size.width),
                      y = (int)(place.y * (float)size.height);
            Rgb sum = BLACK;
            for (int v = 0; v < (int)bin; v++)
                for (int u = 0; u < (int)bin; u++)
                    sum += image_colour(
                        picture, (size_t)clamp_i(y + v, 0, (int)size.height - 1) * size.width +
                                     (size_t)clamp_i(x + u, 0, (int)size.width - 1));
            for (size_t c = 0; c < 3; c++)
                sampled->tiles[tile][c * TILE_PIXELS + k] =
                    clamp_f(sum[c] / (float)(bin * bin), 0, 1e15f);
        }
    sampled->clips_at = picture->clips_at;
}

Shading near_shading(const Nearness *nearness, const float *directions, size_t count,
                     const Plane places) {
    return (Shading){directions,
                     count,
                     {0, 0, 1},
                     isa_in_use(),
                     nearness->gloss,
                     nearness->fresnel,
                     nearness->closeness != 0 ? places : NULL};
}

/* From the lamp to each place, over that to the centre. With no places they are 1. */
static void square_distances(const float *x, float lift, Vec3 l, float *restrict squares) {
    const Vec3 from_centre = l - (Vec3){0, 0, lift};
    const float per_centre = 1 / dot(from_centre, from_centre);
    for (size_t k = 0; !x && k < TILE_PIXELS; k++)
        squares[k] = 1;
    for (size_t k = 0; x && k < TILE_PIXELS; k++)
        squares[k] = per_centre * (square(l[X] - x[k]) + square(l[Y] - x[TILE_PIXELS + k]) +
                                   square(l[Z] - x[2 * (size_t)TILE_PIXELS + k]));
}

void undo_falloff(const Shading *shading, float lift, Vec3 direction, Rgb gain, const Plane given,
                  Plane corrected) {
    float squares[TILE_PIXELS];
    square_distances(shading->places, lift, direction, squares);
    for (size_t c = 0; c < 3; c++)
        for (size_t k = 0; k < TILE_PIXELS; k++)
            corrected[c * TILE_PIXELS + k] =
                gain[c] * squares[k] * max_f(given[c * TILE_PIXELS + k], 0);
}

/* The four cells of a grid round a place, and their shares. */
typedef struct {
    size_t x[4], y[4];
    float shares[4];
} GridCorners;

static GridCorners corners_round(Vec2 place, Size size) {
    const float x = clamp_f(place.x * (float)size.width - 0.5f, 0, (float)size.width - 1),
                y = clamp_f(place.y * (float)size.height - 0.5f, 0, (float)size.height - 1),
                across = x - floorf(x), down = y - floorf(y);
    GridCorners corners;
    for (size_t k = 0; k < 4; k++) {
        corners.x[k] = min_size((size_t)x + k % 2, size.width - 1);
        corners.y[k] = min_size((size_t)y + k / 2, size.height - 1);
        corners.shares[k] = (k % 2 ? across : 1 - across) * (k / 2 ? down : 1 - down);
    }
    return corners;
}

Rgb value_at_place(const Image *picture, Vec2 place) {
    const GridCorners corners = corners_round(place, picture->size);
    Rgb sum = BLACK;
    for (size_t k = 0; k < 4; k++)
        sum += corners.shares[k] * image_rgb_at(picture, (int)corners.x[k], (int)corners.y[k]);
    return sum;
}

static float height_at(const Nearness *nearness, Vec2 place) {
    const GridCorners corners = corners_round(place, (Size){SAMPLE_SIDE, SAMPLE_SIDE});
    float sum = 0;
    for (size_t k = 0; k < 4; k++) {
        const size_t x = corners.x[k], y = corners.y[k];
        sum +=
            corners.shares[k] * nearness->heights[y % SAMPLE_STEP * SAMPLE_STEP + x % SAMPLE_STEP]
                                                 [y / SAMPLE_STEP * TILE_SIDE + x / SAMPLE_STEP];
    }
    return sum;
}

HOT_LOOP(void, rescale,
         (const float *mean, const float *near, const float *far, float *restrict photograph), mean,
         near, far, photograph) {
    for (size_t k = 0; k < TILE_VALUES; k++) {
        const float floor = FLOOR * mean[k] + 1e-20f;
        photograph[k] =
            max_f((photograph[k] + floor) * ((far[k] + floor) / (near[k] + floor)) - floor, 0);
    }
}

/* A tile under its near lamps. */
typedef struct {
    Plane places;
    Shading shading;
    Reflectance fit;
} NearTile;

/* It leaves the photographs without their falloff. */
static bool fit_near_tile(Context *ctx, const LitTile *tile, Plane *photographs, NearTile *near) {
    const Nearness *nearness = tile->nearness;
    for (size_t k = 0; k < TILE_PIXELS; k++) {
        const Vec2 point = field_point(tile->field, tile->places[k]);
        const Vec3 place =
            nearness->closeness * (Vec3){point.x, point.y, height_at(nearness, tile->places[k])} +
            (Vec3){0, 0, nearness->lift};
        for (size_t c = 0; c < 3; c++)
            near->places[c * TILE_PIXELS + k] = place[c];
    }
    near->shading = near_shading(nearness, tile->directions, tile->count, near->places);
    for (size_t i = 0; i < tile->count; i++)
        undo_falloff(&near->shading, nearness->lift, load3(tile->directions + 3 * i), WHITE,
                     photographs[i], photographs[i]);
    return fit_reflectance(ctx, near->shading, photographs, &near->fit);
}

bool make_distant(Context *ctx, const LitTile *tile, Plane *photographs) {
    NearTile near;
    if (!fit_near_tile(ctx, tile, photographs, &near))
        return false;
    Shading far = near.shading;
    far.places = NULL;
    for (size_t i = 0; i < tile->count; i++) {
        Plane models[2];
        FOR_ISA(far.isa, shade_tile)(&near.shading, &near.fit, i, models[0]);
        FOR_ISA(far.isa, shade_tile)(&far, &near.fit, i, models[1]);
        rescale(near.fit.mean, models[0], models[1], photographs[i]);
    }
    return true;
}

bool model_photographs(Context *ctx, const LitTile *tile, Plane *photographs) {
    NearTile near;
    if (!fit_near_tile(ctx, tile, photographs, &near))
        return false;
    for (size_t i = 0; i < tile->count; i++) {
        float squares[TILE_PIXELS];
        FOR_ISA(near.shading.isa, shade_tile)(&near.shading, &near.fit, i, photographs[i]);
        square_distances(near.shading.places, tile->nearness->lift, load3(tile->directions + 3 * i),
                         squares);
        for (size_t k = 0; k < TILE_VALUES; k++)
            photographs[i][k] /= squares[k % TILE_PIXELS];
    }
    return true;
}
