/* One picture from several exposures of a still scene. */

#include "image/formats/codec.h"
#include "image/panorama/brackets.h"

/* Photographs are read once to be metered, and wait in memory to be merged. Those that do not fit
 * in this many bytes are read again. */
enum { WAITING_BYTES = 1 << 30, METERED_PIXELS = 1 << 18 };

typedef struct {
    const char *const *paths;
    size_t count;
    PhotoSet set;
    CameraSettings first;
    Size size;
    Image **waiting, **thinned;
    Bracket *brackets;
} Exposures;

static void exposures_free(Exposures *own) {
    for (size_t k = 0; own->waiting && own->thinned && k < own->count; k++)
        image_free(own->waiting[k]), image_free(own->thinned[k]);
    free(own->waiting);
    free(own->thinned);
    free(own->brackets);
}

/* The aperture and the ISO speed count if this file and the first both state them. */
static float exposure_of(CameraSettings own, CameraSettings first) {
    return own[0] * (own[1] > 0 && first[1] > 0 ? square(first[1] / own[1]) : 1) *
           (own[2] > 0 && first[2] > 0 ? own[2] / first[2] : 1);
}

static Image *read_exposure(Context *ctx, Exposures *own, size_t k) {
    own->set.has_first =
        false; /* So that it takes this file's settings, and keeps the white balance. */
    SCOPED_IMAGE Image *photo =
        image_read(ctx, own->paths[k], (Decoding){AS_CAMERA, .no_alpha = true, .set = &own->set});
    if (photo && own->size.width == 0)
        own->size = photo->size, own->first = own->set.settings;
    if (!photo || same_size(photo->size, own->size))
        return TAKE(photo);
    record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: it is %ux%u, but %s is %ux%u", own->paths[k],
                   photo->size.width, photo->size.height, own->paths[0], own->size.width,
                   own->size.height);
    return NULL;
}

static Image *thinned(Context *ctx, const Image *photo) {
    const size_t step = 1 + (size_t)sqrt((double)pixel_count(photo->size) / METERED_PIXELS);
    const Size size = {1 + (photo->size.width - 1) / step, 1 + (photo->size.height - 1) / step};
    Image *result = image_new(ctx, size, 3);
    for (size_t i = 0; result && i < pixel_count(size); i++)
        store3(image_pixel(result, i),
               image_rgb(photo, step * (i / size.width * photo->size.width + i % size.width)));
    return result;
}

static bool first_look(Context *ctx, Exposures *own, size_t k) {
    SCOPED_IMAGE Image *photo = read_exposure(ctx, own, k);
    if (!photo || !(own->thinned[k] = thinned(ctx, photo)))
        return false;
    const float exposure = exposure_of(own->set.settings, own->first);
    if (!(exposure > 0 && exposure < INFINITY))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: it has no EXIF exposure time, so it cannot be merged with the others",
                    own->paths[k]);
    own->brackets[k] = (Bracket){exposure, photo->clips_at > 0 ? photo->clips_at : INFINITY};
    if (k * pixel_count(photo->size) * sizeof(float[3]) < WAITING_BYTES)
        own->waiting[k] = TAKE(photo);
    return true;
}

static Image *merge_metered(Context *ctx, Exposures *own) {
    SCOPED(merge_free) Merge merge = {0};
    SCOPED_MEMORY uint8_t *clipped = allocate(ctx, pixel_count(own->size), 1);
    for (size_t k = 0; k < own->count; k++)
        if (!clipped || !report_progress(ctx, "Merging", (double)k / (double)own->count) ||
            !(own->waiting[k] || (own->waiting[k] = read_exposure(ctx, own, k))) ||
            !merge_add(ctx, &merge, &own->waiting[k], own->brackets[k]))
            return NULL;
    Image *merged = merge_finish(&merge, clipped);
    size_t count = 0;
    for (size_t i = 0; i < pixel_count(own->size); i++)
        count += clipped[i];
    if (count > 0)
        warn(ctx, "%zu pixels clip even in the shortest exposure, so their lamps are too dim",
             count);
    return image_converted(merged, image_primaries(ctx, merged), working_space(ctx));
}

static float lowest_clipping(const Exposures *own) {
    float lowest = INFINITY;
    for (size_t k = 0; k < own->count; k++)
        lowest = min_f(own->brackets[k].clips_at, lowest);
    return lowest;
}

Image *merge_exposures(Context *ctx, const char *const *paths, size_t count) {
    SCOPED(exposures_free)
    Exposures own = {paths, count, .waiting = allocate(ctx, count, sizeof(Image *)),
                     .thinned = allocate(ctx, count, sizeof(Image *)),
                     .brackets = allocate(ctx, count, sizeof(Bracket))};
    if (!own.waiting || !own.thinned || !own.brackets)
        return NULL;
    for (size_t k = 0; k < count; k++)
        if (!report_progress(ctx, "Reading", (double)k / (double)count) ||
            !first_look(ctx, &own, k))
            return NULL;
    const float stated = lowest_clipping(&own);
    if (!meter_brackets(ctx, (const Image *const *)own.thinned, count, own.brackets))
        return NULL;
    /* Where the camera clips is its white, as code 235 is in video. */
    for (size_t k = 0; stated < INFINITY && k < count; k++)
        own.brackets[k].exposure *= lowest_clipping(&own) / stated;
    return merge_metered(ctx, &own);
}
