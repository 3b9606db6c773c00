#include "acquire/session/camera.h"

#include "base/os/resources.h"

#include <inttypes.h>

enum { LEAST_MEMORY_BYTES = 80 }; /* For each pixel of both devices. */
enum { STOPS_APART = 2 };

void brackets_free(Brackets *brackets) {
    for (size_t k = 0; k < MOST_BRACKETS; k++)
        image_release(&brackets->photos[k]);
}

static PhotographName photograph_name(const Rig *rig, uint64_t index) {
    if (rig->name)
        return rig->name(rig, index);
    PhotographName name;
    snprintf(name.text, sizeof name.text, "photograph %" PRIu64, index);
    return name;
}

/* The rig's number for a slide's first photograph. */
static uint64_t index_of(const Camera *camera, uint64_t frame) {
    return camera->plan->photographs_before + frame * camera->plan->opts.brackets;
}

PhotographName frame_name(const Camera *camera, uint64_t frame) {
    return photograph_name(camera->rig, index_of(camera, frame));
}

void camera_reject(Camera *camera, size_t first, size_t frames) {
    const uint64_t brackets = camera->plan->opts.brackets;
    camera->wants_retake = camera->rig->reject != NULL;
    if (camera->rig->reject)
        camera->rig->reject(camera->rig, index_of(camera, first), frames * brackets);
}

void camera_reject_all(const Camera *camera) {
    if (camera->rig->reject)
        camera->rig->reject(camera->rig, index_of(camera, 0), UINT64_MAX);
}

static bool adopt_size(Context *ctx, Camera *camera, const Image *photo) {
    const uint32_t bin = camera->plan->opts.bin;
    camera->sensor = photo->size;
    camera->crop = camera->plan->opts.crop;
    camera->primaries =
        stated_or(photo->primaries, stated_or(camera->rig->primaries, working_space(ctx)));
    return settle_rect(ctx, "crop", "camera", photo->size, &camera->crop) &&
           binned_size(ctx, camera->crop, bin, &camera->size) &&
           check_memory(ctx, frame_name(camera, 0).text,
                        LEAST_MEMORY_BYTES * (double)(pixel_count(camera->size) +
                                                      pixel_count(camera->rig->projector)));
}

bool camera_shoot(Context *ctx, Camera *camera, const uint8_t *slide, uint64_t frame,
                  Brackets *brackets) {
    const uint32_t count = camera->plan->opts.brackets;
    for (uint32_t k = 0; k < count; k++) {
        const PhotoRequest request = {slide, index_of(camera, frame) + k,
                                      STOPS_APART * ((int)k - (int)(count / 2))};
        camera->rig->asked_for = request.index;
        SCOPED_IMAGE Image *photo = camera->rig->shoot(ctx, camera->rig, request);
        if (!photo || (frame == 0 && k == 0 && !adopt_size(ctx, camera, photo)))
            return false;
        if (!same_size(photo->size, camera->sensor)) {
            camera_reject(camera, frame, 1);
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s is %ux%u, but %s is %ux%u",
                        photograph_name(camera->rig, request.index).text, photo->size.width,
                        photo->size.height, frame_name(camera, 0).text, camera->sensor.width,
                        camera->sensor.height);
        }
        const bool is_whole =
            photo->channels == 3 &&
            same_size(photo->size, (Size){camera->crop.width, camera->crop.height});
        const float clips_at = photo->clips_at;
        brackets->photos[k] = is_whole ? TAKE(photo) : image_crop(ctx, photo, camera->crop, 3);
        if (!brackets->photos[k])
            return false;
        brackets->photos[k]->clips_at = clips_at;
    }
    return true;
}

bool camera_meter(Context *ctx, Camera *camera, const Brackets *white) {
    const size_t count = camera->plan->opts.brackets;
    float peak = 0, clips_at = INFINITY;
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < pixel_count(white->photos[k]->size); j++)
            peak = max_f(largest(image_rgb(white->photos[k], j)), peak);
        if (white->photos[k]->clips_at > 0)
            clips_at = min_f(white->photos[k]->clips_at, clips_at);
    }
    if (camera->rig->clips_at > 0)
        clips_at = camera->rig->clips_at;
    else if (peak == 1) /* The floats were made from codes. */
        clips_at = 1;
    for (size_t k = 0; k < count; k++)
        camera->brackets[k] = (Bracket){0, clips_at};
    return meter_brackets(ctx, (const Image *const *)white->photos, count, camera->brackets);
}

static Image *merged(Context *ctx, const Camera *camera, Brackets *brackets, uint8_t *clipped) {
    const float clips_at = camera->brackets[0].clips_at;
    if (camera->plan->opts.brackets == 1) {
        for (size_t j = 0; clips_at < INFINITY && j < pixel_count(brackets->photos[0]->size); j++)
            clipped[j] |= largest(image_rgb(brackets->photos[0], j)) >= clips_at;
        return TAKE(brackets->photos[0]);
    }
    SCOPED(merge_free) Merge merge = {0};
    for (size_t k = 0; k < camera->plan->opts.brackets; k++)
        if (!merge_add(ctx, &merge, &brackets->photos[k], camera->brackets[k]))
            return NULL;
    return merge_finish(&merge, clipped);
}

Image *camera_develop(Context *ctx, const Camera *camera, Brackets *brackets, uint8_t *saturated) {
    const size_t bin = camera->plan->opts.bin;
    const Size size = camera->size, whole = brackets->photos[0]->size;
    if (bin == 1)
        return merged(ctx, camera, brackets, saturated);
    SCOPED_MEMORY uint8_t *clipped = allocate(ctx, pixel_count(whole), 1);
    SCOPED_IMAGE Image *picture = clipped ? merged(ctx, camera, brackets, clipped) : NULL;
    for (size_t y = 0; picture && y < bin * size.height; y++)
        for (size_t x = 0; x < bin * size.width; x++)
            saturated[y / bin * size.width + x / bin] |= clipped[y * whole.width + x];
    return picture ? image_binned(ctx, picture, (lumat_rect){0, 0, whole.width, whole.height},
                                  (uint32_t)bin)
                   : NULL;
}

Pinhole camera_device(const Camera *camera, Pinhole sensor) {
    return pinhole_binned(sensor, camera->crop, camera->plan->opts.bin);
}
