#include "photo/fit/predictor.h"

/* For each of the two lists of kept tiles. A fit takes far longer to make again than residuals do,
 * so residuals get only what the fits leave of the first. */
static const double USUAL_BYTES = 500e6, MOST_BYTES = 1500e6;

static void fitted_tile_free(FittedTile *tile) {
    free(tile->reflectance);
    free(tile->residuals);
}

static bool fitted_tiles_new(Context *ctx, size_t tiles, size_t lights, uint32_t step,
                             FittedTiles *kept) {
    const size_t count = min_size(tiles, (size_t)MOST_BYTES / sizeof(Reflectance));
    const double left = fmax(USUAL_BYTES - (double)(count * sizeof(Reflectance)), 0);
    FittedTile *list = allocate(ctx, count, sizeof(FittedTile));
    if (list)
        *kept = (FittedTiles){step, count, (size_t)left / (lights * sizeof(Plane)), list};
    return list != NULL;
}

static void fitted_tiles_free(FittedTiles *kept) {
    for (size_t i = 0; i < kept->count; i++)
        fitted_tile_free(&kept->tiles[i]);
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
    (&job->method->shading, job->method->way, fitted->reflectance, fitted->residuals,
     &job->lamps->items[i], sum);
    size_t pixels[TILE_PIXELS];
    pixels_of_tile(job->picture->size, job->step, tile, pixels);
    for (size_t i = 0; i < TILE_PIXELS; i++)
        if (pixels[i] != SIZE_MAX)
            image_add(job->picture, pixels[i], plane_rgb(sum, i));
}

static bool predict_tile(Context *ctx, void *user, size_t tile) {
    const Prediction *job = user;
    FittedTile unkept = {0}, *kept = tile < job->kept->count ? &job->kept->tiles[tile] : &unkept;
    if (kept->residuals) {
        add_to_picture(job, tile, kept);
        return true;
    }
    SCOPED(fitted_tile_free)
    FittedTile made = {kept->reflectance ? NULL : allocate_lines(ctx, sizeof(Reflectance)),
                       allocate_lines(ctx, job->stage->dome->lights * sizeof(Plane))};
    const FittedTile whole = {kept->reflectance ? kept->reflectance : made.reflectance,
                              made.residuals};
    if (!whole.reflectance || !whole.residuals)
        return false;
    if (!read_photographs(job->stage, job->step, tile, whole.residuals))
        return true;
    if (!fit_by_method(ctx, job->method, whole.residuals, !made.reflectance, whole.reflectance))
        return false;
    add_to_picture(job, tile, &whole);
    if (kept != &unkept && made.reflectance)
        kept->reflectance = TAKE(made.reflectance);
    if (kept != &unkept && tile < job->kept->with_residuals)
        kept->residuals = TAKE(made.residuals);
    return true;
}

bool predict_lamps(Context *ctx, const Photographed *stage, Predictor *predictor,
                   const PredictedLamps *lamps, PredictionOptions options, Image *picture) {
    const uint32_t step = options.step > 1 ? options.step : 1;
    const size_t tiles = tile_count(thinned_size(picture->size, step));
    FittedTiles *kept = &predictor->kept[step > 1];
    if (kept->step != step)
        fitted_tiles_free(kept);
    if (options.keep_fits && !kept->tiles &&
        !fitted_tiles_new(ctx, tiles, stage->dome->lights, step, kept))
        return false;
    return parallel_for(ctx, options.progress, tiles, predict_tile,
                        &(Prediction){stage, &predictor->method, lamps, step, kept, picture});
}
