/* Which pixels are uniform. The test is the claim itself: with no shadows, the centre's vertex
 * times a gain must look like all the pixel's paths, under lights from all round. */
#include "trace/stage/fine_dome.h"
#include "trace/stage/kept_vertices.h"

enum { PROBES = 162 };

/* The RMS error that a uniform pixel may have, as a share of its light and of the tile's. */
static const float TOLERANCE = 0.02f;

/* In pixel widths, how far from its centre a uniform pixel's paths may land. Through a thin lens,
 * any more than the second would be blur. */
static const float WIDEST = 4, WIDEST_IN_FOCUS = 1.5f;

/* The fine dome resolves lobes of at least this alpha^2 cos(theta). A rim that is narrower than the
 * second of these is too thin to matter. */
static const float NARROWEST = 1.0f / BASE_LIGHTS;
static const float LEAST_COSINE = 0.1f;

typedef struct {
    const Stage *stage;
    Rgb centres[PROBES][TILE_PIXELS], paths[PROBES][TILE_PIXELS];
    Vec3 positions[TILE_PIXELS]; /* Of the centres. The fourth lane is a pixel's width there. */
    Vec3 normals[TILE_PIXELS];   /* The fourth lane holds the bits of its material's number. */
    uint32_t alike[TILE_PIXELS]; /* How many paths land on the centre's surface. */
} Trial;

static void add_probes(const Trial *trial, const KeptVertices *kept,
                       Rgb sums[PROBES][TILE_PIXELS]) {
    const Vertex *v = kept->v;
    for (size_t probe = 0; probe < PROBES; probe++) {
        const Vector direction = v_splat(dome_direction(trial->stage->fine, probe));
        const Mask lanes = facing(v, direction);
        if (!any(lanes))
            continue;
        const Spectrum L = v_mul(v->paths->beta, vertex_eval(v, direction).value);
        scatter_add(sums[probe], kept->place, L, lanes & has_light(L));
    }
}

static void try_centres(void *state, const KeptVertices *kept) {
    Trial *trial = state;
    const Vertex *v = kept->v;
    if (v->flags & QUEUE_MEDIUM)
        return;
    const Float width = pixel_width(&trial->stage->camera, v->paths->hit.distance);
    const Vector n = v->surface.geometric;
    const Float material = (Float)splat_uint(v->bsdf->material->index);
    const Mask is_steep = lanes_abs(v_dot(v->paths->ray.direction, n)) > 0.5f / WIDEST;
    scatter4(trial->positions, kept->place, v_with(v->surface.position, width),
             v->active & is_steep);
    scatter4(trial->normals, kept->place, v_with(n, material), v->active);
    add_probes(trial, kept, trial->centres);
}

static void try_paths(void *state, const KeptVertices *kept) {
    Trial *trial = state;
    const Vertex *v = kept->v;
    if (v->flags & QUEUE_MEDIUM)
        return;
    const Float4 centre = gather4((const float *)trial->positions, 4 * kept->place),
                 normal = gather4((const float *)trial->normals, 4 * kept->place);
    const Vector offset = v_sub(v->surface.position, v_of(centre));
    const float widest = trial->stage->camera.aperture > 0 ? WIDEST_IN_FOCUS : WIDEST;
    const Mask alike = v->active & ((UInt)normal.w == v->bsdf->material->index) &
                       (v_length(offset) < widest * centre.w) &
                       (lanes_abs(v_dot(offset, v_of(normal))) < FLATNESS * centre.w);
    FOR_LANES (k, alike)
        trial->alike[kept->place[k]]++;
    if (any(alike))
        add_probes(trial, kept, trial->paths);
}

/* `white` is what the tile would show if it faced a light. */
static bool find_gain(const Trial *trial, size_t place, float per_path, float white, Rgb *gain) {
    Rgb wanted = BLACK, found = BLACK, error = BLACK;
    for (size_t probe = 0; probe < PROBES; probe++)
        wanted += per_path * trial->paths[probe][place], found += trial->centres[probe][place];
    *gain = min3(safe_divide(wanted, found), splat3(HALF_LARGEST));
    for (size_t probe = 0; probe < PROBES; probe++) {
        const Rgb L = per_path * trial->paths[probe][place],
                  off = (*gain * trial->centres[probe][place] - L) / (white + L);
        error += off * off;
    }
    return sum3(error) <= 3 * square(TOLERANCE) * PROBES / 2;
}

bool find_pixel_kinds(Context *ctx, const Stage *stage, Tile *tile) {
    FirstHitsJob job = stage->direct;
    job.paths[PIXEL_GLOSSY] = 0, job.passes = 0, job.narrowest = NARROWEST,
    job.least_cosine = LEAST_COSINE;
    SCOPED(first_hits_free) FirstHits all = {0};
    SCOPED(first_hits_free) FirstHits centres = {0};
    SCOPED_MEMORY Trial *trial = allocate(ctx, 1, sizeof(Trial));
    memset(centres.kinds, PIXEL_UNIFORM, sizeof centres.kinds);
    if (!trial || !PER_ISA(trace_first_hits)(ctx, &job, &(KnownTile){tile->window}, &all) ||
        !PER_ISA(trace_first_hits)(ctx, &job, &(KnownTile){tile->window}, &centres))
        return false;
    trial->stage = stage;
    shade_vertices(&job, &centres, PIXEL_UNIFORM, NULL, try_centres, trial);
    shade_vertices(&job, &all, PIXEL_PLAIN, NULL, try_paths, trial);
    const uint32_t paths = job.paths[PIXEL_PLAIN];
    const float white = max_f(tile_brightness(tile, stage->dome->lights) / PI, 1e-20f);
    for (size_t place = 0; place < TILE_PIXELS; place++) {
        Rgb gain = BLACK;
        const bool is_uniform = all.kinds[place] == PIXEL_PLAIN && trial->alike[place] == paths &&
                                find_gain(trial, place, 1 / (float)paths, white, &gain);
        tile->kinds[place] = is_uniform               ? PIXEL_UNIFORM
                             : tile->alpha[place] > 0 ? all.kinds[place]
                                                      : PIXEL_SKIPPED;
        for (size_t c = 0; is_uniform && c < 3; c++)
            tile->gains[c * TILE_PIXELS + place] = float_to_half(gain[c]);
    }
    return true;
}
