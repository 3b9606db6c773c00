#include "lighting/sources/fine_light.h"

/* About the variance of the blur that the fine dome gives a shadow, in square radians. */
static const float DOME_BLUR = 0.0005f;

/* Tracing takes over as a source's share of white, times its sharpness, goes from one to the other.
 */
static const float DOME_SUFFICES = 0.08f, TRACE_ALL = 0.12f;

/* Below the first of these variances, a source casts a hard shadow. Below the second, it shades as
 * one direction does. */
static const float POINT_VARIANCE = 1e-6f, TINY_VARIANCE = 2e-4f;

void fine_light_free(FineLight *light) {
    for (size_t k = 0; k < light->spots.count; k++)
        free(light->spots.items[k].plain.wide.lamps);
    free(light->spots.items);
}

/* The part that comes kth, in an order in which any power of 2 of the first ones are evenly spread.
 * Each halving is taken either way round (Owen 1995), so they do not all lean to one side. */
static size_t part_in_turn(size_t k) {
    uint32_t node = 1;
    for (size_t bit = 1; bit < SPOT_PARTS; bit *= 2)
        node = 2 * node + ((k & bit ? 1 : 0) ^ (node * node * 0x9E3779B9u >> 31));
    return node - SPOT_PARTS;
}

static Vec3 mean_of(const Vec3 *parts, size_t k, size_t count) {
    Vec3 sum = BLACK;
    for (size_t i = k * SPOT_PARTS / count; i < (k + 1) * SPOT_PARTS / count; i++)
        sum += parts[i];
    return normalize(sum);
}

static Vec3 scout_of(const SmallSource *source, size_t k, size_t count) {
    const DistantLamp disc = {source->whole.direction, WHITE,
                              SCOUT_REACH * sqrtf(source->whole.variance)};
    return lamp_part(&disc, k, count).direction;
}

static void put_rim_first(Vec3 middle, Spot *spot) {
    enum { CORNERS = 12 };
    const Frame frame = frame_around(middle);
    float(*parts)[SPOT_PARTS] = memcpy(spot->rim_first, spot->parts, sizeof spot->parts);
    for (size_t corner = 0; corner < CORNERS && corner < spot->edge_rays; corner++) {
        const float angle = 2 * PI * (float)corner / CORNERS;
        const Vec3 out = cosf(angle) * frame.s + sinf(angle) * frame.t;
        size_t furthest = corner;
        float most = -INFINITY;
        for (size_t k = corner; k < spot->edge_rays; k++) {
            const float reach = dot(out, (Vec3){parts[X][k], parts[Y][k], parts[Z][k]});
            if (reach > most)
                most = reach, furthest = k;
        }
        for (size_t axis = X; axis <= Z; axis++) {
            const float held = parts[axis][corner];
            parts[axis][corner] = parts[axis][furthest], parts[axis][furthest] = held;
        }
    }
}

/* A plain pixel's paths each take a share of the source. */
static bool add_table(Context *ctx, uint32_t paths, Spot *spot) {
    VirtualLamp *lamps = allocate(ctx, paths, sizeof(VirtualLamp));
    if (!lamps)
        return false;
    for (size_t k = 0; k < SPOT_PARTS; k++)
        lamps[k % paths].direction +=
            (Vec3){spot->parts[X][k], spot->parts[Y][k], spot->parts[Z][k]};
    for (size_t k = 0; k < paths; k++)
        lamps[k] = (VirtualLamp){normalize(lamps[k].direction), spot->irradiance / (float)paths};
    spot->plain = (DirectLights){{lamps, 1, paths}};
    return true;
}

bool fine_light_add_tables(Context *ctx, uint32_t paths, FineLight *light) {
    for (size_t k = 0; k < light->spots.count; k++)
        if (!add_table(ctx, paths, &light->spots.items[k]))
            return false;
    return true;
}

static bool add_spot(Context *ctx, const SmallSource *source, Rgb irradiance, float share,
                     FineLight *light) {
    const float variance = source->whole.variance;
    const uint32_t spread = light->is_draft || variance < POINT_VARIANCE ? 1 : 4;
    const uint32_t rays = (uint32_t)min_size((size_t)spread * light->paths, SPOT_PARTS);
    Spot spot = {irradiance, share, .mean_count = variance < TINY_VARIANCE ? 1 : SPOT_QUARTERS,
                 .edge_rays = light->is_draft ? 0 : rays, .exit_rays = spread};
    for (size_t k = 0; k < spot.mean_count; k++)
        spot.means[k] = mean_of(source->parts, k, spot.mean_count);
    for (size_t k = 0; k < SPOT_PARTS; k++) {
        const Vec3 part = source->parts[part_in_turn(k)];
        spot.parts[X][k] = part[X], spot.parts[Y][k] = part[Y], spot.parts[Z][k] = part[Z];
    }
    put_rim_first(source->whole.direction, &spot);
    for (size_t k = 0; k < SPOT_SCOUTS; k++) {
        const Vec3 scout =
            light->is_draft ? source->whole.direction : scout_of(source, k, SPOT_SCOUTS);
        spot.scouts[X][k] = scout[X], spot.scouts[Y][k] = scout[Y], spot.scouts[Z][k] = scout[Z];
    }
    return LIST_PUSH(ctx, &light->spots, spot);
}

static float traced_share(float share, float variance) {
    const float showing = share * DOME_BLUR / (DOME_BLUR + variance);
    return clamp_f((showing - DOME_SUFFICES) / (TRACE_ALL - DOME_SUFFICES), 0, 1);
}

static SmallSource turned(const SmallSource *source, const Frame *turn) {
    SmallSource result = {source->whole};
    result.whole.direction = to_world(turn, source->whole.direction);
    for (size_t k = 0; k < SPOT_PARTS; k++)
        result.parts[k] = to_world(turn, source->parts[k]);
    return result;
}

static void add_source(const SmallSource *source, const Frame *turn, float gain, const Dome *dome,
                       Rgb *irradiance) {
    enum { COUNT = 16 };
    VirtualLamp lamps[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        lamps[k] = (VirtualLamp){mean_of(source->parts, k, COUNT),
                                 source->whole.irradiance * (gain / COUNT)};
    add_dome_irradiance(lamps, COUNT, turn, dome, irradiance);
}

static void add_cells(const LightingEnvironment *environment, const Frame *turn, FineLight *light) {
    const SkyCells *cells = &light->sky->cells;
    const size_t count = pixel_count(cells->size);
    for (size_t first = 0, end; first < count; first = end + 1) {
        end = environment->labels ? first : count;
        while (end < count && is_wanted(environment, cells->lamps[end].direction))
            end++;
        add_dome_irradiance(cells->lamps + first, end - first, turn, light->dome, light->untraced);
    }
}

/* Over the normals of a coarse dome that face the camera. */
static float white_of(const FineLight *light) {
    enum { NORMALS = 42 };
    Rgb coarse[FINE_LIGHTS];
    memcpy(coarse, light->all, sizeof coarse);
    dome_coarsen(light->dome, FINE_LIGHTS, DEFAULT_LIGHTS, coarse);
    float white = 1e-30f;
    for (size_t k = 0; k < NORMALS; k++) {
        const Vec3 normal = dome_direction(light->dome, k);
        float E = 0;
        for (size_t i = 0; i < DEFAULT_LIGHTS; i++)
            E += sum3(abs3(coarse[i])) * max_f(dot(normal, dome_direction(light->dome, i)), 0);
        white = max_f(E * clamp_f(2 * dot(normal, light->to_camera), 0, 1), white);
    }
    return white;
}

/* A lamp is judged as if it shone alone, since it has a light group that can be turned up. */
static bool share_out_lamp(Context *ctx, const DistantLamp *lamp, FineLight *light) {
    const float traced = traced_share(1, square(lamp->radius) / 2);
    add_lamp_irradiance(lamp, 1 - traced, light->dome, light->untraced);
    SmallSource source;
    return traced == 0 || is_black(lamp->irradiance) ||
           (small_source_of_lamp(ctx, lamp, &source) &&
            add_spot(ctx, &source, traced * source.whole.irradiance, 1, light));
}

static bool share_out_source(Context *ctx, const SmallSource *source, const Frame *turn,
                             FineLight *light) {
    const float share = sum3(source->whole.irradiance) / light->white,
                traced = traced_share(share, source->whole.variance);
    add_source(source, turn, 1 - traced, light->dome, light->untraced);
    const SmallSource own = turned(source, turn);
    return traced == 0 ||
           add_spot(ctx, &own, traced * source->whole.irradiance, traced * share, light);
}

bool fine_light_share_out(Context *ctx, const Lighting *lighting, FineLight *light) {
    const LightingEnvironment *environment = &lighting->environment;
    const Frame turn = frame_turned(lighting->rotate);
    const size_t sources = light->sky ? light->sky->sources.count : 0;
    if (light->sky)
        add_cells(environment, &turn, light);
    memcpy(light->all, light->untraced, sizeof light->all);
    for (size_t k = 0; k < sources; k++)
        if (is_wanted(environment, light->sky->sources.items[k].whole.direction))
            add_source(&light->sky->sources.items[k], &turn, 1, light->dome, light->all);
    light->white = light->white > 0 ? light->white : white_of(light);
    for (size_t k = 0; k < sources; k++)
        if (is_wanted(environment, light->sky->sources.items[k].whole.direction) &&
            !share_out_source(ctx, &light->sky->sources.items[k], &turn, light))
            return false;
    for (size_t k = 0; k < lighting->lamp_count; k++) {
        const DistantLamp lamp = lighting_lamp(lighting, k);
        add_lamp_irradiance(&lamp, 1, light->dome, light->all);
        if (!share_out_lamp(ctx, &lamp, light))
            return false;
    }
    return true;
}
