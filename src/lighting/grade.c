#include "lighting/grade.h"

#include "image/panorama/panorama.h"

#include <xxhash.h>

static const Size LEAST_SIZE = {256, 128};

Grade grade_of(const lumat_lighting_value *value) {
    const Rgb gain =
        (value->tint ? rgb_of(value->tint) : WHITE) * (value->gain ? (float)*value->gain : 1);
    return (Grade){!is_black(gain - WHITE) || value->gel_count + value->fill_count > 0,
                   gain,
                   {value->gel, value->gel_count},
                   {value->fill, value->fill_count}};
}

bool check_amounts(Context *ctx, const char *name, const double *numbers, size_t count) {
    for (size_t k = 0; numbers && k < count; k++)
        if (!(numbers[k] >= 0 && numbers[k] <= 1e12))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "\"%s\" has %g, and can be from 0 to 1e12", name,
                        numbers[k]);
    return true;
}

static bool check_sphere(Context *ctx, const char *name, SphereColours sphere) {
    uint32_t level = BASE_LIGHTS;
    while (level > 12 && level > sphere.count)
        level = coarser_level(level);
    return (sphere.count <= 1 || sphere.count == level ||
            fail(ctx, LUMAT_ERROR_ARGUMENT,
                 "\"%s\" has %zu colours, and can have 1, 12, 42, 162 or 642", name,
                 sphere.count)) &&
           check_amounts(ctx, name, (const double *)sphere.colours, 3 * sphere.count);
}

bool check_grade(Context *ctx, const lumat_lighting_value *value) {
    const Grade grade = grade_of(value);
    return check_amounts(ctx, "gain", value->gain, 1) &&
           check_amounts(ctx, "tint", value->tint, 3) && check_sphere(ctx, "gel", grade.gel) &&
           check_sphere(ctx, "fill", grade.fill);
}

uint64_t grade_stamp(const Grade *grade, uint64_t stamp) {
    if (!grade->is_set)
        return stamp;
    stamp = XXH3_64bits_withSeed(&grade->gain, sizeof(float[3]), stamp);
    stamp = XXH3_64bits_withSeed(grade->gel.colours, grade->gel.count * sizeof(lumat_rgb), stamp);
    return XXH3_64bits_withSeed(grade->fill.colours, grade->fill.count * sizeof(lumat_rgb), stamp);
}

/* SphereColours, ready to be looked up. Declare it SCOPED(lookup_free). */
typedef struct {
    Dome *dome; /* NULL if there is only one colour. */
    Rgb *colours;
} Lookup;

static void lookup_free(Lookup *lookup) {
    dome_free(lookup->dome);
    free(lookup->colours);
}

static bool lookup_new(Context *ctx, SphereColours sphere, Rgb absent, Lookup *lookup) {
    if (!(lookup->colours = allocate(ctx, sphere.count + 1, sizeof(Rgb))))
        return false;
    lookup->colours[0] = absent;
    for (size_t k = 0; k < sphere.count; k++)
        lookup->colours[k] = rgb_of(sphere.colours[k].at);
    return sphere.count <= 1 || (lookup->dome = dome_geodesic(ctx, (uint32_t)sphere.count));
}

static inline Rgb look_up(const Lookup *lookup, Vec3 direction, int32_t *triangle) {
    Vec3 hats;
    if (!lookup->dome || !dome_locate(lookup->dome, direction, triangle, &hats))
        return lookup->colours[0];
    const uint32_t *corners = lookup->dome->triangles + 3 * (size_t)*triangle;
    return hats[0] * lookup->colours[corners[0]] + hats[1] * lookup->colours[corners[1]] +
           hats[2] * lookup->colours[corners[2]];
}

bool sphere_colours_at(Context *ctx, SphereColours sphere, Rgb absent, const Dome *dome,
                       Rgb *values) {
    SCOPED(lookup_free) Lookup lookup = {0};
    if (!lookup_new(ctx, sphere, absent, &lookup))
        return false;
    int32_t triangle = 0;
    for (size_t light = 0; light < dome->lights; light++)
        values[light] = look_up(&lookup, dome_direction(dome, light), &triangle);
    return true;
}

typedef struct {
    const Image *from;
    Image *to;
    Rgb gain;
    const Lookup *gel, *fill;
    const Vec3 *around; /* Each column's direction on the horizon. */
} Grading;

static bool grade_row(Context *ctx, void *own_job, size_t y) {
    (void)ctx;
    const Grading *job = own_job;
    const Size size = job->to->size;
    const float theta = PI * ((float)y + 0.5f) / (float)size.height, sine = sinf(theta);
    const Vec3 up = {0, cosf(theta), 0};
    int32_t triangles[2] = {0};
    for (size_t x = 0, i = y * size.width; x < size.width; x++, i++) {
        const Vec3 d = sine * job->around[x] + up;
        store3(image_pixel(job->to, i),
               job->gain * look_up(job->gel, d, triangles) * panorama_texel(job->from, i) +
                   look_up(job->fill, d, triangles + 1));
    }
    return true;
}

Image *panorama_graded(Context *ctx, const Image *panorama, const Grade *grade) {
    SCOPED_IMAGE Image *larger = NULL;
    if (!is_even(grade) && panorama->size.width < LEAST_SIZE.width &&
        !(panorama = larger = image_resample(ctx, panorama, LEAST_SIZE, false)))
        return NULL;
    SCOPED(lookup_free) Lookup gel = {0};
    SCOPED(lookup_free) Lookup fill = {0};
    SCOPED_MEMORY Vec3 *around = horizon_directions(ctx, panorama->size.width);
    SCOPED_IMAGE Image *graded = around ? image_new(ctx, panorama->size, 3) : NULL;
    return graded && lookup_new(ctx, grade->gel, WHITE, &gel) &&
                   lookup_new(ctx, grade->fill, BLACK, &fill) &&
                   parallel_for(ctx, NO_PROGRESS, graded->size.height, grade_row,
                                &(Grading){panorama, graded, grade->gain, &gel, &fill, around})
               ? image_tagged(TAKE(graded), panorama->primaries)
               : NULL;
}
