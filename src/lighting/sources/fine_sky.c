/* A small source is what rises above its surroundings, within a few degrees of a very bright cell.
 */
#include "lighting/sources/fine_sky.h"

#include "lighting/sources/cluster.h"

enum { ROWS = 128, MOST_SOURCES = 12 };

/* The most for a set's panorama. */
static const Size LOCALIZED = {512, 256};

/* In radians: a source's greatest radius, and that of the ring that it is compared with. */
static const float REACH = 0.06f, RING = 0.096f;

/* Of the panorama's energy, what a source must have, and a cell that one is sought round. */
static const float LEAST_SHARE = 0.005f, SEED_SHARE = 0.001f;

/* A glow that is dimmer than this share of a source's peak stays in the cells. */
static const float GLOW = 0.02f;

static void lamps_free(VirtualLamps *lamps) { free(lamps->items); }

/* It spoils the lamps. */
static bool cut_source(Context *ctx, VirtualLamps *lamps, SmallSource *source) {
    SCOPED(lamps_free) VirtualLamps parts = {0};
    if (!cut_evenly(ctx, lamps->items, lamps->count, 1, &parts) ||
        !cut_evenly(ctx, lamps->items, lamps->count, SPOT_PARTS, &parts))
        return false;
    source->whole = parts.items[0];
    for (size_t k = 0; k < SPOT_PARTS; k++)
        source->parts[k] = parts.items[1 + k].direction * WHITE;
    return true;
}

bool small_source_of_lamp(Context *ctx, const DistantLamp *lamp, SmallSource *source) {
    const DistantLamp white = {lamp->direction, WHITE, lamp->radius};
    const size_t count = lamp->radius > 0 ? SPOT_PARTS : 1;
    SCOPED(lamps_free) VirtualLamps lamps = {0};
    for (size_t k = 0; k < count; k++)
        if (!LIST_PUSH(ctx, &lamps, lamp_part(&white, k, count)))
            return false;
    if (!cut_source(ctx, &lamps, source))
        return false;
    source->whole.irradiance *= lamp->irradiance;
    return true;
}

typedef struct {
    float radiance;
    uint32_t cell;
} Seed;

/* Declare it SCOPED(search_free). */
typedef struct {
    const Image *panorama;
    FineSky *sky;
    float energy;
    LIST(Seed) seeds;
    bool *is_taken;
    LIST(uint32_t) members; /* The cells of the source that is being tried. */
    VirtualLamps excess;    /* Its texels. */
} Search;

static void search_free(Search *search) {
    free(search->seeds.items);
    free(search->is_taken);
    free(search->members.items);
    free(search->excess.items);
}

static int brightest_first(const void *a, const void *b) {
    const Seed *first = a, *second = b;
    return first->radiance != second->radiance ? (first->radiance < second->radiance ? 1 : -1)
                                               : (int)first->cell - (int)second->cell;
}

static bool find_seeds(Context *ctx, Search *search) {
    const SkyCells *cells = &search->sky->cells;
    const size_t count = pixel_count(cells->size);
    double energy = 0;
    for (size_t i = 0; i < count; i++)
        energy += sum3(cells->lamps[i].irradiance);
    search->energy = (float)energy;
    const float least = SEED_SHARE * search->energy / square(PI / ROWS);
    for (uint32_t i = 0; i < count; i++) {
        const VirtualLamp *cell = &cells->lamps[i];
        if (sum3(cell->irradiance) > least * cell->spacing &&
            !LIST_PUSH(ctx, &search->seeds, (Seed){sum3(cell->irradiance) / cell->spacing, i}))
            return false;
    }
    if (search->seeds.count > 1)
        qsort(search->seeds.items, search->seeds.count, sizeof(Seed), brightest_first);
    return true;
}

/* Lists the free cells within REACH of a direction, and moves that to their centre. `around`
 * receives the mean radiance of the ring. */
static bool find_members(Context *ctx, Search *search, Vec3 *centre, float *around) {
    const SkyCells *cells = &search->sky->cells;
    const int row = (int)(latlong_position(*centre).y * ROWS), rows = 1 + (int)(RING / PI * ROWS);
    const float inner = cosf(REACH), outer = cosf(RING);
    float ring = 0, solid_angle = 0;
    Vec3 flow = *centre * 1e-30f;
    search->members.count = 0;
    for (uint32_t i = (uint32_t)clamp_i(row - rows, 0, ROWS) * cells->size.width;
         i < (uint32_t)clamp_i(row + rows + 1, 0, ROWS) * cells->size.width; i++) {
        const VirtualLamp *cell = &cells->lamps[i];
        const float cosine = dot(cell->direction, *centre);
        if (cosine > inner && !search->is_taken[i]) {
            flow += sum3(cell->irradiance) / search->energy * cell->direction;
            if (!LIST_PUSH(ctx, &search->members, i))
                return false;
        } else if (cosine > outer) {
            ring += sum3(cell->irradiance), solid_angle += cell->spacing;
        }
    }
    *around = ring / max_f(solid_angle, 1e-30f), *centre = normalize(flow / largest(abs3(flow)));
    return true;
}

static Rgb radiance_at(const Search *search, size_t x, size_t y) {
    const Size parts = search->sky->cells.parts;
    return panorama_texel(search->panorama,
                          y / parts.height * search->panorama->size.width + x / parts.width) *
           WHITE;
}

static float peak_of(const Search *search) {
    float peak = 0;
    for (size_t k = 0; k < search->members.count; k++) {
        const Window window = cell_window(&search->sky->cells, search->members.items[k]);
        for (size_t i = 0; i < (size_t)window.width * window.height; i++)
            peak = max_f(
                sum3(radiance_at(search, window.x + i % window.width, window.y + i / window.width)),
                peak);
    }
    return peak;
}

/* Takes what the members have above a radiance out of them. A strong texel becomes several lamps.
 */
static bool take_excess(Context *ctx, Search *search, float level, float energy) {
    const SkyCells *cells = &search->sky->cells;
    for (size_t k = 0; k < search->members.count; k++) {
        const Window window = cell_window(cells, search->members.items[k]);
        Rgb *kept = &cells->lamps[search->members.items[k]].irradiance;
        *kept = BLACK;
        for (size_t i = 0; i < (size_t)window.width * window.height; i++) {
            const size_t x = window.x + i % window.width, y = window.y + i / window.width;
            const Rgb L = radiance_at(search, x, y),
                      E = L * (float)texel_solid_angle(cells->grid, y);
            const float stays = sum3(L) > level ? level / sum3(L) : 1;
            const Rgb excess = (1 - stays) * E;
            const size_t side = (size_t)ceilf(sqrtf(min_f(sum3(excess) / energy, 1) * SPOT_PARTS));
            *kept += stays * E;
            for (size_t row = 0; row < side; row++)
                for (size_t column = 0; column < side; column++) {
                    const Vec2 at = {((float)x + ((float)column + 0.5f) / (float)side) /
                                         (float)cells->grid.width,
                                     ((float)y + ((float)row + 0.5f) / (float)side) /
                                         (float)cells->grid.height};
                    if (!LIST_PUSH(
                            ctx, &search->excess,
                            (VirtualLamp){latlong_direction(at), excess / (float)(side * side)}))
                        return false;
                }
        }
    }
    return true;
}

static bool try_seed(Context *ctx, Search *search, uint32_t seed) {
    FineSky *sky = search->sky;
    Vec3 centre = sky->cells.lamps[seed].direction;
    float around, energy = 0;
    for (int round = 0; round < 2; round++)
        if (!find_members(ctx, search, &centre, &around))
            return false;
    for (size_t k = 0; k < search->members.count; k++) {
        const VirtualLamp *cell = &sky->cells.lamps[search->members.items[k]];
        energy += max_f(sum3(cell->irradiance) - around * cell->spacing, 0);
        search->is_taken[search->members.items[k]] = true;
    }
    if (!(energy > LEAST_SHARE * search->energy))
        return true;
    search->excess.count = 0;
    SmallSource source;
    return take_excess(ctx, search, max_f(around, GLOW * peak_of(search)), energy) &&
           (search->excess.count == 0 ||
            (cut_source(ctx, &search->excess, &source) && LIST_PUSH(ctx, &sky->sources, source)));
}

static bool find_sources(Context *ctx, const Image *panorama, FineSky *sky) {
    SCOPED(search_free)
    Search search = {panorama, sky,
                     .is_taken = allocate(ctx, pixel_count(sky->cells.size), sizeof(bool))};
    if (!search.is_taken || !find_seeds(ctx, &search))
        return false;
    for (size_t k = 0; k < search.seeds.count && sky->sources.count < MOST_SOURCES; k++)
        if (!search.is_taken[search.seeds.items[k].cell] &&
            !try_seed(ctx, &search, search.seeds.items[k].cell))
            return false;
    return true;
}

bool fine_sky_update(Context *ctx, const LightingEnvironment *environment, Localized *kept,
                     FineSky *sky) {
    if (sky->cells.lamps && sky->stamp == environment->stamp)
        return true;
    fine_sky_free(sky);
    sky->stamp = environment->stamp;
    const Image *panorama = environment_panorama(
        ctx, environment, kept, environment_size_within(environment, LOCALIZED), false);
    const bool ok = panorama && sky_cells_new(ctx, panorama, ROWS, &sky->cells) &&
                    find_sources(ctx, panorama, sky);
    if (!ok)
        fine_sky_free(sky);
    return ok;
}

void fine_sky_free(FineSky *sky) {
    sky_cells_free(&sky->cells);
    free(sky->sources.items);
    *sky = (FineSky){0};
}
