#include "photo/fit/predictor.h"

/* For each of the two lists of kept tiles. Tiles past it are fitted again for each frame. */
static const double MOST_KEPT_BYTES = 500e6;

static size_t fitted_bytes(const Photographed *stage) {
    return sizeof(FittedTile) + stage->dome->lights * sizeof(Plane);
}

static void fitted_tiles_free(FittedTiles *kept) {
    for (size_t i = 0; i < kept->count; i++)
        free(kept->tiles[i]);
    free(kept->tiles);
    *kept = (FittedTiles){0};
}

void predictor_free(Predictor *predictor) {
    kriging_free(&predictor->method.kriging);
    for (size_t i = 0; i < COUNT_OF(predictor->kept); i++)
        fitted_tiles_free(&predictor->kept[i]);
    predictor->is_ready = false;
}

bool predictor_open(Context *ctx, const Photographed *stage, uint64_t identity,
                    Predictor *predictor) {
    predictor->method.shading.directions = stage->dome->directions;
    if (predictor->is_ready && predictor->identity == identity)
        return true;
    predictor_free(predictor);
    predictor->identity = identity;
    return predictor->is_ready = choose_method(ctx, stage, &predictor->method);
}

void predicted_lamps_free(PredictedLamps *lamps) {
    for (size_t i = 0; i < lamps->count; i++)
        free(lamps->items[i].weights);
    free(lamps->items);
}

bool add_predicted_lamp(Context *ctx, const Predictor *predictor, const Dome *dome, Vec3 direction,
                        Rgb irradiance, PredictedLamps *lamps) {
    const Mixture around = lamp_mixture(dome, direction);
    SCOPED_MEMORY float *weights = allocate(ctx, dome->lights, sizeof(float));
    return weights &&
           kriging_weights(ctx, &predictor->method.kriging, dome, around, SIZE_MAX, weights) &&
           LIST_PUSH(
               ctx, lamps,
               (PredictedLamp){around, mixture_direction(dome, around), irradiance, TAKE(weights)});
}

typedef struct {
    const Photographed *stage;
    const PredictionMethod *method;
    const PredictedLamps *lamps;
    uint32_t step;
    FittedTiles *kept;
    Image *picture;
} Prediction;

static void add_to_picture(const Prediction *job, size_t tile, const FittedTile *fitted) {
    Plane sum = {0};
    for (size_t i = 0; i < job->lamps->count; i++)
        FOR_ISA(job->method->shading.isa, add_predicted)
    (&job->method->shading, job->method->way, &fitted->reflectance, fitted->residuals,
     &job->lamps->items[i], sum);
    size_t pixels[TILE_PIXELS];
    pixels_of_tile(job->picture->size, job->step, tile, pixels);
    for (size_t i = 0; i < TILE_PIXELS; i++)
        if (pixels[i] != SIZE_MAX)
            image_add(job->picture, pixels[i], plane_rgb(sum, i));
}

static bool predict_tile(Context *ctx, void *user, size_t tile) {
    const Prediction *job = user;
    SCOPED_MEMORY FittedTile *unkept = NULL;
    FittedTile **fitted = tile < job->kept->count ? &job->kept->tiles[tile] : &unkept;
    if (!*fitted) {
        SCOPED_MEMORY FittedTile *made = allocate_lines(ctx, fitted_bytes(job->stage));
        if (made && !read_photographs(job->stage, job->step, tile, made->residuals))
            return true;
        if (!made || !fit_by_method(ctx, job->method, made->residuals, &made->reflectance))
            return false;
        *fitted = made, made = NULL;
    }
    add_to_picture(job, tile, *fitted);
    return true;
}

bool predict_lamps(Context *ctx, const Photographed *stage, Predictor *predictor,
                   const PredictedLamps *lamps, PredictionOptions options, Image *picture) {
    const uint32_t step = options.step > 1 ? options.step : 1;
    const size_t tiles = tile_count(thinned_size(picture->size, step));
    FittedTiles *kept = &predictor->kept[step > 1];
    if (kept->step != step)
        fitted_tiles_free(kept);
    if (options.keep_fits && !kept->tiles) {
        const size_t count =
            min_size(tiles, (size_t)(MOST_KEPT_BYTES / (double)fitted_bytes(stage)));
        FittedTile **list = allocate(ctx, count, sizeof(FittedTile *));
        if (!list)
            return false;
        *kept = (FittedTiles){step, count, list};
    }
    return parallel_for(ctx, options.progress, tiles, predict_tile,
                        &(Prediction){stage, &predictor->method, lamps, step, kept, picture});
}
