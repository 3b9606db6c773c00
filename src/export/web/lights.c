#include "export/web/lights.h"

#include "image/compare.h"
#include "photo/fit/reflectance.h"
#include "transport/stage/fine.h"

/* A block of more lights than this is too large to hold, so each tile is factored first. */
enum { MOST_HELD_LIGHTS = 256 };

/* A dim light is kept as finely as one with this share of the usual white. */
static const float DIMMEST = 0.25f;

/* A sky's error falls with the square root of the number of lights, so the fine dome's can be kept
 * more coarsely. */
static const float FINE_UNIT = 1.5f;

static bool find_whites(Context *ctx, const Photographed *stage, float *whites) {
    const size_t lights = stage->dome->lights;
    SCOPED_MEMORY Plane *samples = allocate_lines(ctx, lights * sizeof(Plane));
    SCOPED_MEMORY float *sorted = allocate(ctx, lights, sizeof(float));
    if (!samples || !sorted)
        return false;
    sample_photographs(stage, samples);
    for (size_t light = 0; light < lights; light++)
        whites[light] = sorted[light] = percentile(samples[light], TILE_VALUES, 0.99);
    const float least =
        max_f(DIMMEST * percentile(sorted, lights, 0.5), 0.01f * percentile(sorted, lights, 1));
    for (size_t light = 0; light < lights; light++)
        whites[light] = max_f(whites[light], least > 0 ? least : 0.01f);
    return true;
}

/* Each of the fine dome's lights from `first` on gains the mean of its parents' values. */
static void refine(const Dome *fine, size_t first, float *values) {
    for (size_t light = first; fine && light < FINE_LIGHTS; light++)
        values[light] += (values[fine->parents[light][0]] + values[fine->parents[light][1]]) / 2;
}

bool page_lights_open(Context *ctx, const Lighting *lighting, PageLights *lights) {
    const StageTransport *T = lights->stage.T;
    lights->with_normals = is_imported(&T->setup) && has_normals(&lights->stage);
    if ((lights->with_normals && !choose_lobes(ctx, &lights->stage)) ||
        (T->setup.has_fine && !lighting->dome_only &&
         !((lights->fine = dome_geodesic(ctx, FINE_LIGHTS)) &&
           stage_pass(ctx, T, PASS_ALL, true, &lights->bounced))) ||
        !(lights->whites = allocate(ctx, page_dome(lights)->lights, sizeof(float))) ||
        !find_whites(ctx, &lights->stage, lights->whites))
        return false;
    refine(lights->fine, T->setup.lights, lights->whites);
    const float unit = (lights->fine ? FINE_UNIT : 1) * (lighting->quality == QUALITY_DRAFT  ? 2
                                                         : lighting->quality == QUALITY_BEST ? 0.5f
                                                                                             : 1);
    for (size_t light = 0; light < page_dome(lights)->lights; light++)
        lights->whites[light] *= unit;
    return true;
}

void page_lights_free(PageLights *lights) {
    dome_free(lights->fine);
    free(lights->whites);
}

bool shows_a_mirror(const PageLights *lights, Window window) {
    const StageTransport *T = lights->stage.T;
    const Size size = T->setup.camera.size;
    for (size_t y = window.y; y < min_size(window.y + window.height, size.height); y += TILE_SIDE)
        for (size_t x = window.x; x < min_size(window.x + window.width, size.width);
             x += TILE_SIDE) {
            size_t k, glossy = 0;
            if (!find_stored(T, y / TILE_SIDE * tiles_across(size) + x / TILE_SIDE, &k))
                continue;
            for (size_t place = 0; place < TILE_PIXELS; place++)
                glossy += pixel_kinds(T, k)[place] == PIXEL_GLOSSY;
            if (2 * glossy > TILE_PIXELS)
                return true;
        }
    return false;
}

/* What the fine dome lacks: bounced light, and all the light of glossy pixels. */
static bool read_coarse_part(Context *ctx, const PageLights *lights, size_t k, Plane *planes) {
    const StageTransport *T = lights->stage.T;
    read_photographs(&(Photographed){&lights->bounced, lights->stage.dome}, 1, T->tile_ids[k],
                     planes);
    const uint8_t *kinds = pixel_kinds(T, k);
    if (!memchr(kinds, PIXEL_GLOSSY, TILE_PIXELS))
        return true;
    SCOPED_MEMORY Plane *whole = allocate_lines(ctx, T->setup.lights * sizeof(Plane));
    if (!whole)
        return false;
    read_photographs(&lights->stage, 1, T->tile_ids[k], whole);
    for (size_t light = 0; light < T->setup.lights; light++)
        for (size_t i = 0; i < TILE_VALUES; i++)
            if (kinds[i % TILE_PIXELS] == PIXEL_GLOSSY)
                planes[light][i] = whole[light][i];
    return true;
}

/* A plane for each of the stage's own lights. */
static bool read_tile(Context *ctx, const PageLights *lights, size_t k, Plane *planes,
                      Plane *others) {
    const Photographed *stage = &lights->stage;
    Reflectance fit;
    if (!lights->fine)
        read_photographs(stage, 1, stage->T->tile_ids[k], planes);
    if ((lights->fine && !read_coarse_part(ctx, lights, k, planes)) ||
        (lights->with_normals && !fit_reflectance(ctx, shading_of(stage), planes, &fit)))
        return false;
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        const Vec3 normal = lights->with_normals ? camera_normal(stage, &fit, i) : BLACK;
        for (size_t c = 0; c < 3; c++) {
            others[ALPHA_PLANE][c * TILE_PIXELS + i] =
                half_to_float(stage->T->alpha[k * TILE_PIXELS + i]);
            others[NORMAL_PLANE][c * TILE_PIXELS + i] = normal[c];
        }
    }
    for (size_t light = 0; light < stage->dome->lights; light++)
        for (size_t i = 0; i < TILE_VALUES; i++)
            planes[light][i] = min_f(planes[light][i] / lights->whites[light], 1e6f);
    return true;
}

/* Declare it SCOPED(block_reading_free). */
typedef struct {
    const PageLights *lights;
    Window window;
    float least;
    Block block;
    Components *parts; /* Or one for each tile. */
} BlockReading;

static Size size_of(const BlockReading *reading) {
    return (Size){reading->window.width, reading->window.height};
}

static void block_reading_free(BlockReading *reading) {
    block_free(&reading->block);
    for (size_t tile = 0; reading->parts && tile < tile_count(size_of(reading)); tile++)
        components_free(&reading->parts[tile]);
    free(reading->parts);
}

/* False if that tile of the window is empty. */
static bool find_tile(const BlockReading *reading, size_t tile, size_t *k) {
    const StageTransport *T = reading->lights->stage.T;
    const Window own = tile_window(size_of(reading), tile);
    return find_stored(T,
                       (reading->window.y + own.y) / TILE_SIDE *
                               tiles_across(T->setup.camera.size) +
                           (reading->window.x + own.x) / TILE_SIDE,
                       k);
}

static bool hold_tile(Context *ctx, void *job, size_t tile) {
    const BlockReading *reading = job;
    Plane *planes = block_tile(&reading->block, tile, 0);
    size_t k;
    return !find_tile(reading, tile, &k) ||
           read_tile(ctx, reading->lights, k, planes, planes + reading->block.rows);
}

/* `values` has the first `known` lights' mixes, and details for the others. It is cleared. */
static void put_mix(const PageLights *lights, float *values, size_t known, size_t k,
                    Components *part) {
    refine(lights->fine, known, values);
    for (size_t light = 0; light < part->lights; light++)
        *mix_of(part, k, light) = values[light] / lights->whites[light], values[light] = 0;
}

static void put_fine(const PageLights *lights, const FineTile *fine, float *values,
                     Components *part) {
    for (size_t k = 0; k < fine->planes.count; k++) {
        for (size_t i = 0; i < TILE_VALUES; i++)
            part->planes.planes[k][i] = plane_value(&fine->planes, k * TILE_VALUES + i);
        for (size_t l = 0; l < fine->listed.count; l++)
            values[fine->listed.lights[l]] =
                fine->planes.scales[k] * (float)fine->listed.mixes[l * fine->listed.rank + k];
        put_mix(lights, values, BASE_LIGHTS, k, part);
    }
}

static bool factor_tile(Context *ctx, void *job, size_t tile) {
    const BlockReading *reading = job;
    const PageLights *lights = reading->lights;
    const size_t own = lights->stage.dome->lights, all = page_dome(lights)->lights;
    size_t k;
    if (!find_tile(reading, tile, &k))
        return true;
    SCOPED(svd_free) TileSvd svd = {0};
    SCOPED_MEMORY float *values = allocate(ctx, all, sizeof(float));
    Plane others[OTHER_PLANES];
    FineTile fine = {0};
    if (!values || !svd_new(ctx, own, min_size(own, MOST_COMPONENTS), &svd) ||
        !read_tile(ctx, lights, k, svd.A, others) ||
        (lights->fine && !fine_tile(ctx, lights->stage.T, PASS_ALL, k, &fine)))
        return false;
    const float weakest = reading->least * sqrtf((float)(TILE_VALUES * own) / (float)all);
    for (size_t light = 0; light < own; light++)
        for (size_t i = 0; i < TILE_VALUES; i++)
            svd.A[light][i] /= weakest;
    svd_refine(&svd);
    const size_t first = fine.planes.count, count = svd_refine(&svd);
    const Window window = tile_window(size_of(reading), tile);
    Components *part = &reading->parts[tile];
    if (!components_new(ctx, (Size){window.width, window.height}, first + count, all, part))
        return false;
    part->column = window.x / TILE_SIDE, part->row = window.y / TILE_SIDE;
    put_fine(lights, &fine, values, part);
    memcpy(part->planes.planes + first, svd.V, count * sizeof(Plane));
    memcpy(part->planes.planes + part->planes.rows, others, sizeof others);
    for (size_t j = 0; j < count; j++) {
        for (size_t light = 0; light < own; light++)
            values[light] = svd_mix(&svd, j)[light] * weakest * lights->whites[light];
        put_mix(lights, values, own, first + j, part);
    }
    return true;
}

bool read_components(Context *ctx, const PageLights *lights, Window window, Keeping keeping,
                     Components *components) {
    SCOPED(block_reading_free) BlockReading reading = {lights, window, keeping.least};
    const Size size = size_of(&reading);
    const size_t tiles = tile_count(size), count = page_dome(lights)->lights;
    size_t first = 0, k;
    while (first < tiles && !find_tile(&reading, first, &k))
        first++;
    if (first == tiles)
        return true;
    const bool ok = count <= MOST_HELD_LIGHTS
                        ? block_new(ctx, size, count, &reading.block) &&
                              parallel_for(ctx, NO_PROGRESS, tiles, hold_tile, &reading) &&
                              find_components(ctx, &reading.block, count, keeping, components)
                        : (reading.parts = allocate(ctx, tiles, sizeof(Components))) &&
                              parallel_for(ctx, NO_PROGRESS, tiles, factor_tile, &reading) &&
                              join_components(ctx, reading.parts, tiles, size, keeping, components);
    stage_forget(lights->stage.T);
    return ok;
}
