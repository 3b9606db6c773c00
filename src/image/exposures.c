/* Under shot noise, the best estimate is all the light over all the exposure. Each photograph
 * counts until it nears white. */
#include "image/exposures.h"

#include "image/codec.h"
#include "image/compare.h"

static const float SHOULDER = 0.7f, CLIPPED = 0.92f;

typedef struct {
    PhotoSet set;
    CameraSettings first;
    Image *light;    /* Its fourth channel has the exposure. */
    Image *shortest; /* It stands in where all the others clip. */
    float *exposures;
    float least;
} Merging;

static void merging_free(Merging *m) {
    image_free(m->light);
    image_free(m->shortest);
    free(m->exposures);
}

/* The aperture and the ISO speed count if this file and the first both state them. */
static float exposure_of(CameraSettings own, CameraSettings first) {
    return own[0] * (own[1] > 0 && first[1] > 0 ? square(first[1] / own[1]) : 1) *
           (own[2] > 0 && first[2] > 0 ? own[2] / first[2] : 1);
}

static bool add_exposure(Context *ctx, Merging *m, const char *const *paths, size_t k) {
    m->set.count = 0; /* So that it takes this file's settings, and keeps the white balance. */
    SCOPED_IMAGE Image *photo =
        image_read(ctx, paths[k], (Decoding){AS_CAMERA, .no_alpha = true, .set = &m->set});
    if (!photo || (k == 0 && !(m->light = image_new(ctx, photo->size, 4))))
        return false;
    m->first = k == 0 ? m->set.settings : m->first;
    const float exposure = m->exposures[k] = exposure_of(m->set.settings, m->first);
    if (!(exposure > 0 && exposure < INFINITY))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: it has no EXIF exposure time, so it cannot be merged with the others",
                    paths[k]);
    if (!same_size(photo->size, m->light->size))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: it is %ux%u, but %s is %ux%u", paths[k],
                    photo->size.width, photo->size.height, paths[0], m->light->size.width,
                    m->light->size.height);
    for (size_t i = 0; i < pixel_count(photo->size); i++) {
        const Rgb value = image_rgb(photo, i);
        const float weight = clamp_f((CLIPPED - largest(value)) / (CLIPPED - SHOULDER), 0, 1);
        image_add(m->light, i, weight * value);
        image_pixel(m->light, i)[3] += weight * exposure;
    }
    if (exposure < m->least) {
        image_free(m->shortest);
        m->shortest = TAKE(photo), m->least = exposure;
    }
    return true;
}

Image *merge_exposures(Context *ctx, const char *const *paths, size_t count) {
    SCOPED(merging_free)
    Merging m = {.exposures = allocate(ctx, count, sizeof(float)), .least = INFINITY};
    for (size_t k = 0; k < count; k++)
        if (!m.exposures || !report_progress(ctx, "Merging", (double)k / (double)count) ||
            !add_exposure(ctx, &m, paths, k))
            return NULL;
    if (!m.shortest)
        return NULL;
    const float middle = percentile(m.exposures, count, 0.5);
    size_t clipped = 0;
    for (size_t i = 0; i < pixel_count(m.light->size); i++) {
        const float exposure = image_pixel(m.light, i)[3];
        const Rgb darkest = image_rgb(m.shortest, i);
        clipped += largest(darkest) >= 0.99f;
        store3(image_pixel(m.shortest, i),
               middle * (exposure > 0 ? image_rgb(m.light, i) / exposure : darkest / m.least));
    }
    if (clipped > 0)
        warn(ctx, "%zu pixels clip even in the shortest exposure, so their lamps are too dim",
             clipped);
    const Primaries own = image_primaries(ctx, m.shortest);
    return image_converted(TAKE(m.shortest), own, working_space(ctx));
}
