#include "lighting/set/fill.h"

#include "base/jobs/parallel.h"
#include "image/compare.h"
#include "image/panorama/panorama.h"

/* Each grid node holds a value for each facing: the normals +X, -X, ... -Z, and the sky. */
enum { SIDE = 16, SKY = 6, FACINGS = 7, SAMPLES_PER_PROBE = 2048 };

/* Radiance above this percentile, among surfaces or in the sky, counts as a lamp. */
static const double LAMP_PERCENTILE = 0.95;

/* A sample that faces another way has this weight, so it counts only if there is no other. */
static const float MIN_FACING_WEIGHT = 1e-4f;

typedef struct {
    ProxyHit hit;
    Vec3 place;
    Rgb radiance; /* The fourth lane is 1, and sums the weights. */
    float facings[FACINGS];
} Sample;

typedef struct {
    const Sample *samples;
    size_t count;
    Rgb *nodes;
} Interpolation;

static Vec3 contract(const Fill *fill, Vec3 origin, const ProxyHit *hit) {
    if (is_sky(hit))
        return hit->direction;
    const Vec3 offset = origin - fill->centre + hit->direction * hit->distance;
    return offset / (length(offset) + fill->radius);
}

static int facing_along(Vec3 normal, int axis) { return 2 * axis + (normal[axis] < 0); }

/* Directions on a Fibonacci spiral. */
static void sample_probe(const ProxyMesh *proxy, const LightProbe *probe, Sample *samples) {
    for (size_t first = 0; first < SAMPLES_PER_PROBE; first += PACKET_RAYS) {
        ProxyHit hits[PACKET_RAYS];
        for (size_t k = 0; k < PACKET_RAYS; k++) {
            const double i = (double)(first + k) + 0.5, height = 1 - 2 * i / SAMPLES_PER_PROBE;
            hits[k].direction = latlong_direction(
                (Vec2){(float)fmod(i * 0.6180339887498949, 1), (float)(acos(height) / M_PI)});
        }
        proxy_intersect(proxy, probe->position, hits, first_rays(PACKET_RAYS));
        for (size_t k = 0; k < PACKET_RAYS; k++)
            samples[first + k] = (Sample){
                .hit = hits[k], .radiance = panorama_smooth(probe->panorama, hits[k].direction)};
    }
}

/* `scratch` holds a value for each sample. */
static void clamp_lamps(Sample *samples, size_t count, bool of_sky, float *scratch) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (is_sky(&samples[i].hit) == of_sky)
            scratch[found++] = largest(samples[i].radiance);
    const float threshold = found ? percentile(scratch, found, LAMP_PERCENTILE) : 0;
    for (size_t i = 0; i < count; i++)
        if (is_sky(&samples[i].hit) == of_sky && largest(samples[i].radiance) > threshold)
            samples[i].radiance *= threshold / largest(samples[i].radiance);
}

static void place_sample(const Fill *fill, Vec3 origin, Sample *sample) {
    sample->place = contract(fill, origin, &sample->hit);
    sample->radiance[3] = 1;
    for (int facing = 0; facing < FACINGS; facing++)
        sample->facings[facing] = facing == SKY && is_sky(&sample->hit) ? 1 : MIN_FACING_WEIGHT;
    for (int axis = 0; axis < 3 && !is_sky(&sample->hit); axis++)
        sample->facings[facing_along(sample->hit.normal, axis)] += square(sample->hit.normal[axis]);
}

/* Shepard's interpolation, softened over a grid step. */
static bool interpolate_node(Context *ctx, void *job, size_t node) {
    (void)ctx;
    const Interpolation *interpolation = job;
    const float step = 2.0f / (SIDE - 1);
    const size_t x = node % SIDE, y = node / SIDE % SIDE, z = node / SIDE / SIDE;
    const Vec3 place = (Vec3){(float)x, (float)y, (float)z} * step - 1;
    Rgb sums[FACINGS] = {0};
    for (const Sample *sample = interpolation->samples;
         sample < interpolation->samples + interpolation->count; sample++) {
        const Vec3 offset = sample->place - place;
        const Rgb weighted = sample->radiance / square(dot(offset, offset) + square(step));
        for (int facing = 0; facing < FACINGS; facing++)
            sums[facing] += weighted * sample->facings[facing];
    }
    for (size_t facing = 0; facing < FACINGS; facing++)
        interpolation->nodes[node * FACINGS + facing] = sums[facing] / sums[facing][3];
    return true;
}

bool fill_new(Context *ctx, const ProxyMesh *proxy, const LightProbe *probes, size_t count,
              Fill *fill) {
    const size_t total = count * SAMPLES_PER_PROBE, nodes = (size_t)SIDE * SIDE * SIDE;
    SCOPED_MEMORY Sample *samples = allocate(ctx, total, sizeof(Sample));
    SCOPED_MEMORY float *scratch = allocate(ctx, total, sizeof(float));
    *fill = (Fill){.nodes = allocate(ctx, nodes * FACINGS, sizeof(Rgb))};
    if (!samples || !scratch || !fill->nodes)
        return false;
    for (size_t s = 0; s < count; s++) {
        sample_probe(proxy, &probes[s], samples + s * SAMPLES_PER_PROBE);
        fill->centre += probes[s].position / (float)count;
    }
    size_t on_mesh = 0;
    for (size_t i = 0; i < total; i++)
        if (!is_sky(&samples[i].hit))
            scratch[on_mesh++] = samples[i].hit.distance;
    fill->meets_set = on_mesh > 0;
    fill->radius = on_mesh ? percentile(scratch, on_mesh, 0.5) : 1;

    clamp_lamps(samples, total, false, scratch);
    clamp_lamps(samples, total, true, scratch);
    for (size_t i = 0; i < total; i++)
        place_sample(fill, probes[i / SAMPLES_PER_PROBE].position, &samples[i]);
    Interpolation interpolation = {samples, total, fill->nodes};
    return parallel_for(ctx, NO_PROGRESS, nodes, interpolate_node, &interpolation);
}

static Rgb trilinear(const Rgb *corner, Vec3 t) {
    const size_t x = FACINGS, y = SIDE * x, z = SIDE * y;
    const Rgb *far = corner + z;
    return lerp(lerp(lerp(corner[0], corner[x], t[X]), lerp(corner[y], corner[y + x], t[X]), t[Y]),
                lerp(lerp(far[0], far[x], t[X]), lerp(far[y], far[y + x], t[X]), t[Y]), t[Z]);
}

Rgb fill_at(const Fill *fill, Vec3 origin, const ProxyHit *hit) {
    Vec3 t = (contract(fill, origin, hit) + 1) * (0.5f * (SIDE - 1));
    size_t node = 0;
    for (int axis = Z; axis >= X; axis--) {
        const size_t below = (size_t)clamp_f(t[axis], 0, SIDE - 2);
        node = node * SIDE + below;
        t[axis] -= (float)below;
    }
    const Rgb *corner = fill->nodes + node * FACINGS;
    if (is_sky(hit))
        return trilinear(corner + SKY, t);
    Rgb L = BLACK;
    for (int axis = 0; axis < 3; axis++)
        L += trilinear(corner + facing_along(hit->normal, axis), t) * square(hit->normal[axis]);
    return L;
}
