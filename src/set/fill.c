#include "set/fill.h"

#include "base/parallel.h"
#include "image/compare.h"
#include "image/panorama.h"

/* A surface faces along or against each axis in some measure. The sky is a facing of its own. */
enum { SIDE = 16, SKY = 6, FACINGS = 7, PROBES_PER_SHOT = 2048 };

/* The brightest part of the surfaces, and of the sky, counts as lamps. */
static const double DIMMER_PART = 0.95;

/* What faces another way counts this little, and so only where there is nothing else. */
static const float STRAY = 1e-4f;

typedef struct {
    Spot spot;
    Vec3 place;
    Rgb radiance; /* The fourth lane is 1, and sums the weights. */
    float facings[FACINGS];
} Probe;

typedef struct {
    const Probe *probes;
    size_t count;
    Rgb *nodes;
} Spread;

static Vec3 place_in_ball(const Fill *fill, Vec3 observer, const Spot *spot) {
    if (is_sky(spot))
        return spot->direction;
    const Vec3 offset = observer - fill->centre + spot->direction * spot->distance;
    return offset / (length(offset) + fill->reach);
}

static int facing_along(Vec3 normal, int axis) { return 2 * axis + (normal[axis] < 0); }

/* Directions on a Fibonacci spiral. */
static void probe_shot(const Shell *shell, const Shot *shot, Probe *probes) {
    for (size_t first = 0; first < PROBES_PER_SHOT; first += FAN_RAYS) {
        Spot spots[FAN_RAYS];
        for (size_t k = 0; k < FAN_RAYS; k++) {
            const double i = (double)(first + k) + 0.5, height = 1 - 2 * i / PROBES_PER_SHOT;
            spots[k].direction = latlong_direction(
                (Vec2){(float)fmod(i * 0.6180339887498949, 1), (float)(acos(height) / M_PI)});
        }
        shell_land(shell, shot->position, spots, first_rays(FAN_RAYS));
        for (size_t k = 0; k < FAN_RAYS; k++)
            probes[first + k] = (Probe){
                .spot = spots[k], .radiance = panorama_smooth(shot->panorama, spots[k].direction)};
    }
}

/* `scratch` has room for a value for each probe. */
static void dim_lamps(Probe *probes, size_t count, bool of_sky, float *scratch) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (is_sky(&probes[i].spot) == of_sky)
            scratch[found++] = largest(probes[i].radiance);
    const float ceiling = found ? percentile(scratch, found, DIMMER_PART) : 0;
    for (size_t i = 0; i < count; i++)
        if (is_sky(&probes[i].spot) == of_sky && largest(probes[i].radiance) > ceiling)
            probes[i].radiance *= ceiling / largest(probes[i].radiance);
}

static void place_probe(const Fill *fill, Vec3 observer, Probe *probe) {
    probe->place = place_in_ball(fill, observer, &probe->spot);
    probe->radiance[3] = 1;
    for (int facing = 0; facing < FACINGS; facing++)
        probe->facings[facing] = facing == SKY && is_sky(&probe->spot) ? 1 : STRAY;
    for (int axis = 0; axis < 3 && !is_sky(&probe->spot); axis++)
        probe->facings[facing_along(probe->spot.normal, axis)] += square(probe->spot.normal[axis]);
}

/* Shepard's interpolation, softened over a grid step. */
static bool spread_to_node(Context *ctx, void *job, size_t node) {
    (void)ctx;
    const Spread *spread = job;
    const float step = 2.0f / (SIDE - 1);
    const size_t x = node % SIDE, y = node / SIDE % SIDE, z = node / SIDE / SIDE;
    const Vec3 place = (Vec3){(float)x, (float)y, (float)z} * step - 1;
    Rgb sums[FACINGS] = {0};
    for (const Probe *probe = spread->probes; probe < spread->probes + spread->count; probe++) {
        const Vec3 offset = probe->place - place;
        const Rgb weighted = probe->radiance / square(dot(offset, offset) + square(step));
        for (int facing = 0; facing < FACINGS; facing++)
            sums[facing] += weighted * probe->facings[facing];
    }
    for (size_t facing = 0; facing < FACINGS; facing++)
        spread->nodes[node * FACINGS + facing] = sums[facing] / sums[facing][3];
    return true;
}

bool fill_new(Context *ctx, const Shell *shell, const Shot *shots, size_t count, Fill *fill) {
    const size_t total = count * PROBES_PER_SHOT, nodes = (size_t)SIDE * SIDE * SIDE;
    SCOPED_MEMORY Probe *probes = allocate(ctx, total, sizeof(Probe));
    SCOPED_MEMORY float *scratch = allocate(ctx, total, sizeof(float));
    *fill = (Fill){.nodes = allocate(ctx, nodes * FACINGS, sizeof(Rgb))};
    if (!probes || !scratch || !fill->nodes)
        return false;
    for (size_t s = 0; s < count; s++) {
        probe_shot(shell, &shots[s], probes + s * PROBES_PER_SHOT);
        fill->centre += shots[s].position / (float)count;
    }
    size_t landed = 0;
    for (size_t i = 0; i < total; i++)
        if (!is_sky(&probes[i].spot))
            scratch[landed++] = probes[i].spot.distance;
    fill->meets_set = landed > 0;
    fill->reach = landed ? percentile(scratch, landed, 0.5) : 1;

    dim_lamps(probes, total, false, scratch);
    dim_lamps(probes, total, true, scratch);
    for (size_t i = 0; i < total; i++)
        place_probe(fill, shots[i / PROBES_PER_SHOT].position, &probes[i]);
    Spread spread = {probes, total, fill->nodes};
    return parallel_for(ctx, NO_PROGRESS, nodes, spread_to_node, &spread);
}

static Rgb between_nodes(const Rgb *corner, Vec3 t) {
    const size_t x = FACINGS, y = SIDE * x, z = SIDE * y;
    const Rgb *far = corner + z;
    return lerp(lerp(lerp(corner[0], corner[x], t[X]), lerp(corner[y], corner[y + x], t[X]), t[Y]),
                lerp(lerp(far[0], far[x], t[X]), lerp(far[y], far[y + x], t[X]), t[Y]), t[Z]);
}

Rgb fill_at(const Fill *fill, Vec3 observer, const Spot *spot) {
    Vec3 t = (place_in_ball(fill, observer, spot) + 1) * (0.5f * (SIDE - 1));
    size_t node = 0;
    for (int axis = Z; axis >= X; axis--) {
        const size_t below = (size_t)clamp_f(t[axis], 0, SIDE - 2);
        node = node * SIDE + below;
        t[axis] -= (float)below;
    }
    const Rgb *corner = fill->nodes + node * FACINGS;
    if (is_sky(spot))
        return between_nodes(corner + SKY, t);
    Rgb L = BLACK;
    for (int axis = 0; axis < 3; axis++)
        L += between_nodes(corner + facing_along(spot->normal, axis), t) *
             square(spot->normal[axis]);
    return L;
}
