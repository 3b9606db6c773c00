#include "acquire/camera.h"

#include "base/resources.h"

#include <inttypes.h>

enum { LEAST_MEMORY_BYTES = 80 }; /* For each pixel of both devices. */
enum { STOPS_APART = 2 };

/* A bracket's weight falls to 0 between these fractions of the ceiling. */
static const float SHOULDER = 0.8f, CLIPPED = 0.97f;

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

PhotographName frame_name(const Camera *camera, uint64_t frame) {
    return photograph_name(camera->rig, frame * camera->plan->opts.brackets);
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
        const Shot shot = {slide, frame * count + k, STOPS_APART * ((int)k - (int)(count / 2))};
        SCOPED_IMAGE Image *photo = camera->rig->shoot(ctx, camera->rig, shot);
        if (!photo || (shot.index == 0 && !adopt_size(ctx, camera, photo)))
            return false;
        if (!same_size(photo->size, camera->sensor))
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s is %ux%u, but %s is %ux%u",
                        photograph_name(camera->rig, shot.index).text, photo->size.width,
                        photo->size.height, frame_name(camera, 0).text, camera->sensor.width,
                        camera->sensor.height);
        const bool is_whole =
            photo->channels == 3 &&
            same_size(photo->size, (Size){camera->crop.width, camera->crop.height});
        brackets->photos[k] = is_whole ? TAKE(photo) : image_crop(ctx, photo, camera->crop, 3);
        if (!brackets->photos[k])
            return false;
    }
    return true;
}

/* How much brighter `b` is, where neither is near saturation. */
static float exposure_ratio(const Image *a, const Image *b, float ceiling) {
    double sums[2] = {0};
    for (size_t j = 0; j < pixel_count(a->size); j++)
        if (largest(max3(image_rgb(a, j), image_rgb(b, j))) < SHOULDER * ceiling)
            sums[0] += sum3(image_rgb(a, j)), sums[1] += sum3(image_rgb(b, j));
    return sums[0] > 0 && sums[1] > 0 ? (float)(sums[1] / sums[0]) : 1 << STOPS_APART;
}

void camera_meter(Camera *camera, const Brackets *white) {
    const size_t count = camera->plan->opts.brackets;
    float peak = 0;
    double totals[MOST_BRACKETS] = {0};
    size_t order[MOST_BRACKETS] = {0}; /* From the darkest. */
    for (size_t k = 0; k < count; k++) {
        for (size_t j = 0; j < pixel_count(white->photos[k]->size); j++) {
            peak = max_f(largest(image_rgb(white->photos[k], j)), peak);
            totals[k] += sum3(image_rgb(white->photos[k], j));
        }
        size_t place = k;
        for (; place > 0 && totals[order[place - 1]] > totals[k]; place--)
            order[place] = order[place - 1];
        order[place] = k;
    }
    /* PNG and JPEG stop at 1. */
    camera->ceiling = camera->rig->ceiling > 0 ? camera->rig->ceiling : peak == 1 ? 1 : INFINITY;

    camera->exposures[order[0]] = 1;
    for (size_t k = 1; k < count; k++)
        camera->exposures[order[k]] =
            camera->exposures[order[k - 1]] *
            exposure_ratio(white->photos[order[k - 1]], white->photos[order[k]], camera->ceiling);
    const float middle = camera->exposures[order[count / 2]];
    for (size_t k = 0; k < count; k++)
        camera->exposures[k] /= middle;
}

/* Under shot noise, the best estimate is all the light over all the exposure. */
static Rgb merged(const Camera *camera, const Brackets *brackets, size_t j, uint8_t *saturated) {
    Rgb light = BLACK;
    float exposure = 0;
    size_t shortest = 0;
    for (size_t k = 0; k < camera->plan->opts.brackets; k++) {
        const Rgb value = image_rgb(brackets->photos[k], j);
        const float weight =
            clamp_f((CLIPPED - largest(value) / camera->ceiling) / (CLIPPED - SHOULDER), 0, 1);
        light += weight * value;
        exposure += weight * camera->exposures[k];
        shortest = camera->exposures[k] < camera->exposures[shortest] ? k : shortest;
    }
    const Rgb darkest = image_rgb(brackets->photos[shortest], j);
    *saturated |= largest(darkest) >= camera->ceiling;
    return exposure > 0 ? light / exposure : darkest / camera->exposures[shortest];
}

Image *camera_develop(Context *ctx, const Camera *camera, Brackets *brackets, uint8_t *saturated) {
    const size_t bin = camera->plan->opts.bin;
    const Size size = camera->size;
    if (bin == 1 && camera->plan->opts.brackets == 1) {
        for (size_t j = 0; camera->ceiling < INFINITY && j < pixel_count(size); j++)
            saturated[j] |= largest(image_rgb(brackets->photos[0], j)) >= camera->ceiling;
        return TAKE(brackets->photos[0]);
    }
    Image *picture = image_new(ctx, size, 3);
    for (size_t y = 0; picture && y < bin * size.height; y++)
        for (size_t x = 0; x < bin * size.width; x++) {
            const size_t j = y / bin * size.width + x / bin;
            image_add(picture, j,
                      merged(camera, brackets, y * camera->crop.width + x, &saturated[j]) /
                          (float)(bin * bin));
        }
    return picture;
}

Pinhole camera_device(const Camera *camera, Pinhole sensor) {
    return pinhole_binned(sensor, camera->crop, camera->plan->opts.bin);
}
