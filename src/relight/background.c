#include "relight/background.h"

#include "image/panorama/panorama.h"

static void put_over(const Image *subject, const Image *shadow, const Image *behind,
                     Image *result) {
    for (size_t i = 0; i < pixel_count(subject->size); i++) {
        const Rgb shown = (1 - image_alpha(subject, i)) * (shadow ? image_rgb(shadow, i) : WHITE);
        store3(image_pixel(result, i), image_rgb(subject, i) + shown * image_rgb(behind, i));
        if (result->channels == 4)
            image_pixel(result, i)[3] = 1;
    }
}

static const Image *fitted_plate(Context *ctx, LightStage stage, Lighting *lighting, Size size) {
    const Image *plate = lighting->plate;
    const Primaries own = stage_primaries(stage);
    if (!lighting->fitted_plate || !same_size(lighting->fitted_plate->size, size) ||
        !same_primaries(lighting->fitted_plate->primaries, own)) {
        image_free(lighting->fitted_plate);
        lighting->fitted_plate = image_converted(image_resample(ctx, plate, size, false),
                                                 stated_or(plate->primaries, own), own);
    }
    return lighting->fitted_plate;
}

bool fill_background(Context *ctx, LightStage stage, Lighting *lighting, Size seen,
                     const Image *subject, const Image *shadow, Image *result) {
    if (lighting->plate) {
        const Image *plate = fitted_plate(ctx, stage, lighting, subject->size);
        if (plate)
            put_over(subject, shadow, plate, result);
        return plate != NULL;
    }
    const Pinhole *camera = &stage.T->setup.camera;
    SCOPED_IMAGE Image *made = NULL;
    const Image *panorama =
        seen.width > 0
            ? environment_panorama(ctx, &lighting->environment, seen, true)
            : environment_backdrop(ctx, &lighting->environment, camera, lighting->rotate, &made);
    if (!panorama || !shadow)
        return panorama && backdrop_fill(ctx, subject, camera, panorama, lighting->rotate, result);
    SCOPED_IMAGE Image *behind = image_new(ctx, subject->size, 4);
    if (!behind || !backdrop_fill(ctx, behind, camera, panorama, lighting->rotate, behind))
        return false;
    put_over(subject, shadow, behind, result);
    return true;
}

Image *over_background(Context *ctx, LightStage stage, Lighting *lighting, const Image *subject,
                       const Image *shadow) {
    SCOPED_IMAGE Image *result =
        image_tagged(image_new(ctx, subject->size, 3), stage_primaries(stage));
    return result && fill_background(ctx, stage, lighting, (Size){0}, subject, shadow, result)
               ? TAKE(result)
               : NULL;
}
