#include "relight/background.h"

#include "image/panorama/panorama.h"

static const Image *fitted_plate(Context *ctx, Relighter *relighter, const Lighting *lighting,
                                 Size size) {
    const Image *kept = relighter->fitted_plate;
    const Primaries own = stage_primaries(relighter->stage);
    if (!kept || relighter->plate_stamp != lighting->plate_stamp || !same_size(kept->size, size) ||
        !same_primaries(kept->primaries, own)) {
        image_free(relighter->fitted_plate);
        relighter->fitted_plate = image_fitted(ctx, lighting->plate, size, own);
        relighter->plate_stamp = lighting->plate_stamp;
    }
    return relighter->fitted_plate;
}

bool fill_background(Context *ctx, Relighter *relighter, const Lighting *lighting, Size seen,
                     const Image *subject, const Image *shadow, Image *result) {
    const LightStage stage = relighter->stage;
    if (lighting->plate) {
        const Image *plate = fitted_plate(ctx, relighter, lighting, subject->size);
        if (plate)
            image_put_over(subject, shadow, plate, result);
        return plate != NULL;
    }
    const Pinhole *camera = &stage.T->setup.camera;
    SCOPED_IMAGE Image *made = NULL;
    const Image *panorama =
        seen.width > 0
            ? environment_panorama(ctx, &lighting->environment, &relighter->localized, seen, true)
            : environment_backdrop(ctx, &lighting->environment, &relighter->localized, camera,
                                   lighting->rotate, &made);
    if (!panorama || !shadow)
        return panorama && backdrop_fill(ctx, subject, camera, panorama, lighting->rotate, result);
    SCOPED_IMAGE Image *behind = image_new(ctx, subject->size, 4);
    if (!behind || !backdrop_fill(ctx, behind, camera, panorama, lighting->rotate, behind))
        return false;
    image_put_over(subject, shadow, behind, result);
    return true;
}

static Image *over_background(Context *ctx, Relighter *relighter, const Lighting *lighting,
                              const Image *subject, const Image *shadow) {
    const LightStage stage = relighter->stage;
    SCOPED_IMAGE Image *result =
        image_tagged(image_new(ctx, subject->size, 3), stage_primaries(stage));
    return result && fill_background(ctx, relighter, lighting, (Size){0}, subject, shadow, result)
               ? TAKE(result)
               : NULL;
}

Image *composite(Context *ctx, Relighter *relighter, const Lighting *lighting, Size size,
                 const Image *subject, const Image *shadow) {
    if (!lighting->plate || size.width == 0)
        return over_background(ctx, relighter, lighting, subject, shadow);
    SCOPED_IMAGE Image *resized = image_resample(ctx, subject, size, true);
    SCOPED_IMAGE Image *its_shadow =
        resized && shadow ? image_resample(ctx, shadow, size, false) : NULL;
    return resized && (its_shadow || !shadow)
               ? over_background(ctx, relighter, lighting, resized, its_shadow)
               : NULL;
}
