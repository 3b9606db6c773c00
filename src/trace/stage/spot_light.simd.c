/* A spot's light on a tile, with many rays only along the edges of its shadows.
 *
 * A uniform pixel is shaded once, and sends one scout. Where neighbours' scouts disagree, both
 * pixels take more rays. One that turns out to be partly hidden passes the doubt on to its own
 * neighbours, so a penumbra or a thin shadow is followed to its end. */
#include "trace/stage/exit_gathering.h"
#include "trace/stage/kept_vertices.h"

enum { FIRST_RAYS = 16 };

/* Visibilities that differ by less than this agree. */
static const float AGREEMENT = 0.03f;

/* A pixel takes all of the spot's edge rays if it gets this share of the picture's white. */
static const float BRIGHT = 0.5f;

/* An edge that would be dimmer than this is left as the scouts found it. */
static const float DIM = 0.01f;

static const float GRAZING = 0.2f; /* A cosine. */

static const float LONG_PENUMBRA = 32; /* In pixels. */

typedef enum { UNLIT, SCOUTED, DOUBTED, IN_PENUMBRA, BEHIND_GLASS } Finding;

typedef struct {
    const FirstHitsJob *job;
    const Spot *spot;
    Rgb open[PASS_COUNT][TILE_PIXELS]; /* The light if nothing hid it. */
    Rgb visibility[TILE_PIXELS];       /* The fourth lane is the pixel's share of white. */
    Vec3 positions[TILE_PIXELS];       /* The fourth lane is its error. */
    Vec3 geometric[TILE_PIXELS];       /* The fourth lane holds the bits of its medium. */
    float lifts[TILE_PIXELS];
    uint8_t findings[TILE_PIXELS];
    uint8_t doubted[TILE_PIXELS];
    size_t doubted_count;
    bool some_lit, some_hidden, some_glass;
} Pixels;

INLINE Vector directions_at(const float *x, size_t stride, Int index) {
    return (Vector){gather(x, index), gather(x + stride, index), gather(x + 2 * stride, index)};
}

/* From where the surface's plane is seen at an offset within the pixel. That may lie a little under
 * the next triangle, so the ray starts once it is clear of any. One that grazes the surface from
 * below would then miss the crest that hides it. */
INLINE Rays ray_from_offset(const Pinhole *camera, const Surface *surface, Point2 offset,
                            Vector direction) {
    const Vector forward = v_splat(camera->axes.n), n = surface->geometric;
    const Vector view =
        camera->is_orthographic ? forward : v_sub(surface->position, v_splat(camera->position));
    const Float width = pixel_width(camera, v_dot(view, forward));
    const Vector aside = v_add_scaled(v_scale(v_splat(camera->axes.s), -offset.x * width),
                                      v_splat(camera->axes.t), -offset.y * width);
    const Mask moves = (offset.x != 0) | (offset.y != 0);
    Rays rays = spawn_ray(surface, direction);
    rays.origin = v_add(
        rays.origin, v_only(moves, v_add_scaled(aside, view, -v_dot(aside, n) / v_dot(view, n))));
    const Float cosine = lanes_abs(v_dot(direction, n));
    const Mask grazes = (cosine < GRAZING) & (v_dot(direction, n) * v_dot(view, n) > 0);
    rays.near = only(moves & ~grazes, FLATNESS * width / at_least(cosine, GRAZING));
    return rays;
}

/* Places within a pixel, by the R2 sequence (Roberts 2018). */
INLINE Point2 offset_number(UInt number) {
    return (Point2){to_float((Int)(number * 0xC13FA9A9u)) * 0x1p-32f,
                    to_float((Int)(number * 0x91E10DA5u)) * 0x1p-32f};
}

/* Along a tile's border, every other scout starts from the outer edge of its pixel. */
INLINE Float outwards(UInt at, UInt along, Float inside) {
    return where(((at == 0) | (at == TILE_SIDE - 1)) & (along % 2 == 0),
                 where(at == 0, splat(-0.5f), splat(0.5f)), inside);
}

static void send_scouts(Pixels *pixels, const Vertex *v, UInt place, Mask lanes) {
    const Spot *spot = pixels->spot;
    const UInt x = place % TILE_SIDE, y = place / TILE_SIDE;
    const Vector direction =
        directions_at(spot->scouts[0], SPOT_SCOUTS, (Int)((x % 4 + y % 4 * 4) * 7 % SPOT_SCOUTS));
    const Point2 inside = offset_number(place + 1);
    const Point2 offset = spot->edge_rays > 0
                              ? (Point2){outwards(x, y, inside.x), outwards(y, x, inside.y)}
                              : (Point2){ZERO, ZERO};
    const Rays rays = ray_from_offset(&pixels->job->camera, &v->surface, offset, direction);
    Spectrum passing = v_splat(WHITE);
    const Mask lit = transmit(v, &rays, lanes, COHERENT, &passing);
    const Float share =
        spot->share *
        (v->flags & BSDF_TRANSMITS ? splat(1) : lanes_abs(v_dot(direction, v->frame.n)));
    scatter4(pixels->visibility, place, v_with(v_only(lit, passing), share), lanes);
    scatter4(pixels->positions, place, v_with(v->surface.position, v->surface.error), lanes);
    scatter4(pixels->geometric, place,
             v_with(v->surface.geometric, (Float)medium_towards(v, direction)), lanes);
    const Mask glass = bends_at(pixels->job, v) && any(lanes & ~lit)
                           ? meets_clear_surface(v->world, &rays, lanes & ~lit)
                           : NO_LANES;
    FOR_LANES (k, lanes)
        pixels->findings[place[k]] = glass[k] ? BEHIND_GLASS : SCOUTED,
        pixels->lifts[place[k]] = v->surface.lift[k];
    pixels->some_lit |= any(lit), pixels->some_glass |= any(glass);
    pixels->some_hidden |= any(lanes & (~lit | (v_sum(passing) < 3)));
}

static void shade_centres(void *state, const KeptVertices *kept) {
    Pixels *pixels = state;
    const Spot *spot = pixels->spot;
    const Vertex *v = kept->v;
    Spectrum f = V_ZERO, diffuse = V_ZERO;
    for (size_t k = 0; k < spot->mean_count; k++) {
        const Vector direction = v_splat(spot->means[k]);
        const Mask lanes = facing(v, direction);
        if (!any(lanes))
            continue;
        const Spectrum value = vertex_eval(v, direction).value,
                       own = v_only(lanes & has_light(value), value);
        f = v_add(f, own), diffuse = v_add(diffuse, diffuse_part(kept, direction, own, own));
    }
    const Mask lanes = v->active & has_light(f);
    if (!any(lanes))
        return;
    const Spectrum gain =
        v_mul(v->paths->beta, v_splat(spot->irradiance / (float)spot->mean_count));
    add_to_passes(pixels->job, kept, v_mul(gain, f), v_mul(gain, diffuse), pixels->open);
    send_scouts(pixels, v, kept->place, lanes);
}

static bool agree(Rgb a, Rgb b) { return largest(abs3(a - b)) < AGREEMENT; }

static void doubt(Pixels *pixels, size_t place) {
    if (pixels->findings[place] == SCOUTED && pixels->visibility[place][3] > DIM)
        pixels->findings[place] = DOUBTED,
        pixels->doubted[pixels->doubted_count++] = (uint8_t)place;
}

/* Runs a statement for each place in the tile that is at most one step from this one. */
#define FOR_AROUND(near, place)                                                                    \
    for (int near##_x = (int)((place) % TILE_SIDE), near##_y = (int)((place) / TILE_SIDE),         \
             near##_k = 0, near = 0;                                                               \
         near##_k < 9; near##_k++)                                                                 \
        if (near = clamp_i(near##_y + near##_k / 3 - 1, 0, TILE_SIDE - 1) * TILE_SIDE +            \
                   clamp_i(near##_x + near##_k % 3 - 1, 0, TILE_SIDE - 1),                         \
            true)

static void compare_scouts(Pixels *pixels, size_t a, size_t b) {
    if (pixels->findings[a] != UNLIT && pixels->findings[b] != UNLIT &&
        !agree(pixels->visibility[a], pixels->visibility[b]))
        doubt(pixels, a), doubt(pixels, b);
}

typedef struct {
    Rgb sum, least, most;
} Tally;

/* Rays `first` to `end` of a pixel. */
static void tally_rays(const Pixels *pixels, size_t place, const float parts[3][SPOT_PARTS],
                       uint32_t first, uint32_t end, Tally *tally) {
    Vertex v;
    v.world = pixels->job->world;
    v.surface.position = v_splat(pixels->positions[place]),
    v.surface.error = splat(pixels->positions[place][3]);
    v.surface.geometric = v_splat(pixels->geometric[place]),
    v.surface.lift = splat(pixels->lifts[place]);
    v.media[0] = v.media[1] = splat_uint(float_bits(pixels->geometric[place][3]));
    for (uint32_t k = first; k < end; k += LANES) {
        const Vector direction = {load_floats(parts[X] + k), load_floats(parts[Y] + k),
                                  load_floats(parts[Z] + k)};
        const Point2 offset = offset_number(k + lane_numbers() + 1);
        const Rays rays = ray_from_offset(&pixels->job->camera, &v.surface, offset, direction);
        Spectrum passing = v_splat(WHITE);
        const Mask lit = transmit(&v, &rays, ALL_LANES, COHERENT, &passing);
        Rgb each[LANES];
        scatter4(each, lane_numbers(), v_with(v_only(lit, passing), ZERO), ALL_LANES);
        for (size_t lane = 0; lane < LANES; lane++)
            tally->sum += each[lane], tally->least = min3(tally->least, each[lane]),
                                      tally->most = max3(tally->most, each[lane]);
    }
}

static void refine(Pixels *pixels, size_t place) {
    const Spot *spot = pixels->spot;
    const float wanted = (float)spot->edge_rays * min_f(pixels->visibility[place][3] / BRIGHT, 1);
    uint32_t most = FIRST_RAYS;
    while ((float)most < wanted)
        most *= 2;
    const float(*parts)[SPOT_PARTS] = most == spot->edge_rays ? spot->rim_first : spot->parts;
    Tally tally = {BLACK, WHITE, BLACK};
    tally_rays(pixels, place, parts, 0, FIRST_RAYS, &tally);
    const bool is_partial = !agree(tally.least, tally.most);
    const uint32_t rays = is_partial ? most : FIRST_RAYS;
    tally_rays(pixels, place, parts, FIRST_RAYS, rays, &tally);
    const bool is_news = is_partial || !agree(tally.most, pixels->visibility[place]);
    pixels->visibility[place] = tally.sum / (float)rays;
    if (is_partial && most == spot->edge_rays)
        pixels->findings[place] = IN_PENUMBRA;
    if (is_news)
        FOR_AROUND (near, place)
            doubt(pixels, (size_t)near);
}

/* A long penumbra would show a band for each ray, so it takes all of the spot's parts. */
static void smooth_long_penumbra(Pixels *pixels) {
    float least = 1, most = 0, count = 0;
    for (size_t place = 0; place < TILE_PIXELS; place++)
        if (pixels->findings[place] == IN_PENUMBRA)
            least = min_f(pixels->visibility[place][1], least),
            most = max_f(pixels->visibility[place][1], most), count++;
    const float width = count / TILE_SIDE;
    const uint32_t taken = pixels->spot->edge_rays;
    if (width < 2 || width < LONG_PENUMBRA * (most - least))
        return;
    for (size_t place = 0; place < TILE_PIXELS; place++)
        if (pixels->findings[place] == IN_PENUMBRA) {
            Tally tally = {pixels->visibility[place] * (float)taken};
            tally_rays(pixels, place, pixels->spot->parts, taken, SPOT_PARTS, &tally);
            pixels->visibility[place] = tally.sum / SPOT_PARTS;
        }
}

static void follow_edges(Pixels *pixels) {
    for (size_t place = 0; place < TILE_PIXELS; place++) {
        if (place % TILE_SIDE > 0)
            compare_scouts(pixels, place, place - 1);
        if (place >= TILE_SIDE)
            compare_scouts(pixels, place, place - TILE_SIDE);
    }
    for (size_t k = 0; k < pixels->doubted_count; k++)
        refine(pixels, pixels->doubted[k]);
    smooth_long_penumbra(pixels);
}

/* Glass bends the light, so the pixels in and beside its shadow are traced as plain ones. */
static bool add_behind_glass(Context *ctx, Pixels *pixels, Window window, TileLight *light) {
    SCOPED(first_hits_free) FirstHits hits = {0};
    memset(hits.kinds, PIXEL_SKIPPED, sizeof hits.kinds);
    for (size_t place = 0; place < TILE_PIXELS; place++)
        if (pixels->findings[place] == BEHIND_GLASS)
            FOR_AROUND (near, place)
                hits.kinds[near] = pixels->findings[near] == UNLIT ? PIXEL_SKIPPED : PIXEL_PLAIN;
    for (size_t place = 0; place < TILE_PIXELS; place++)
        pixels->findings[place] =
            hits.kinds[place] == PIXEL_PLAIN ? UNLIT : pixels->findings[place];
    FirstHitsJob job = *pixels->job;
    job.exits = EXITS_LEFT_OUT;
    if (!PER_ISA(trace_first_hits)(ctx, &job, &(KnownTile){window}, &hits))
        return false;
    PER_ISA(add_direct_light)
    (&job, &hits, (const DirectLights *[]){&pixels->spot->plain, NULL}, light);
    return true;
}

static bool add_uniform(Context *ctx, const FirstHitsJob *job, Window window, const FirstHits *hits,
                        const Spot *spot, TileLight *light) {
    Pixels pixels;
    pixels.job = job, pixels.spot = spot, pixels.doubted_count = 0;
    pixels.some_lit = pixels.some_hidden = pixels.some_glass = false;
    memset(pixels.findings, UNLIT, sizeof pixels.findings);
    clear_passes(job, pixels.open);
    shade_vertices(job, hits, PIXEL_UNIFORM, NULL, shade_centres, &pixels);
    if (pixels.some_glass && !add_behind_glass(ctx, &pixels, window, light))
        return false;
    if (pixels.some_lit && pixels.some_hidden && spot->edge_rays > 0)
        follow_edges(&pixels);
    for (size_t place = 0; pixels.some_lit && place < TILE_PIXELS; place++)
        if (pixels.findings[place] != UNLIT)
            add_pixel(job, place, pixels.visibility[place] * WHITE, pixels.open, light->direct);
    return true;
}

typedef struct {
    const FirstHitsJob *job;
    const Spot *spot;
    Rgb *light; /* Of each cell, summed over its rays. */
    uint32_t first, end;
    bool some_lit, some_hidden;
} Cells;

/* Each cell takes its own run of the parts. */
static void shade_cells(void *state, const Vertex *v, UInt cell) {
    Cells *cells = state;
    const Spot *spot = cells->spot;
    for (uint32_t k = cells->first; k < cells->end; k++) {
        const Vector direction = directions_at(
            spot->parts[0], SPOT_PARTS,
            (Int)((cell * spot->exit_rays + (k ^ cell % spot->exit_rays)) % SPOT_PARTS));
        const Mask lanes = facing(v, direction);
        if (!any(lanes))
            continue;
        Spectrum f;
        const Spectrum L = light_from(cells->job, v, direction, lanes, &f);
        scatter_add(cells->light, cell, L, has_light(L));
        cells->some_lit |= any(has_light(L));
        cells->some_hidden |=
            any(lanes & (v_sum(L) < (1 - AGREEMENT) * v_sum(v_mul(v->paths->beta, f))));
    }
}

static bool add_subsurface(Context *ctx, const FirstHitsJob *job, const ExitCells *exits,
                           const Spot *spot, Rgb light[TILE_PIXELS]) {
    SCOPED_MEMORY Rgb *sums = allocate(ctx, exits->cells.count, sizeof(Rgb));
    if (!sums)
        return false;
    Cells cells = {job, spot, sums, 0, 1};
    shade_exit_cells(job->world, exits, shade_cells, &cells);
    if (cells.some_lit && cells.some_hidden && spot->exit_rays > 1) {
        cells.first = 1, cells.end = spot->exit_rays;
        shade_exit_cells(job->world, exits, shade_cells, &cells);
    }
    const Rgb gain = spot->irradiance * WHITE / (float)cells.end;
    for (size_t place = 0; cells.some_lit && place < TILE_PIXELS; place++) {
        Rgb sum = BLACK;
        for (size_t k = exits->starts[place]; k < exits->starts[place + 1]; k++)
            sum += share_of_cell(&exits->shares.items[k]) * sums[exits->shares.items[k].cell];
        light[place] += gain * sum;
    }
    return true;
}

bool PER_ISA(add_spot_light)(Context *ctx, const FirstHitsJob *job, Window window,
                             const FirstHits *hits, const Spot *spot, TileLight *light) {
    SCOPED(restore_denormals) const uint32_t mode = flush_denormals();
    (void)mode;
    PER_ISA(add_direct_light)(job, hits, (const DirectLights *[]){&spot->plain, NULL}, light);
    return add_uniform(ctx, job, window, hits, spot, light) &&
           (hits->exits.cells.count == 0 ||
            add_subsurface(ctx, job, &hits->exits, spot, light->subsurface));
}
