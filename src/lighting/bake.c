/* A whole lighting as one panorama, for another renderer. */
#include "lighting/lighting.h"

/* At this size, a point lamp's texels span half a degree, as the Sun does. */
static const Size WITH_LAMPS = {2048, 1024};

/* Its edge is blurred by a texel. It is then scaled to give exactly its irradiance. */
static void draw_lamp(const DistantLamp *lamp, const Vec3 *around, Image *panorama) {
    const Size size = panorama->size;
    const DistantLamp white = {lamp->direction, WHITE, lamp->radius};
    const float texel = PI / (float)size.height, blur = max_f(texel, 2 * PI / (float)size.width);
    const float middle = latlong_position(lamp->direction).y * PI, reach = lamp->radius + 2 * blur;
    const size_t first = (size_t)max_f((middle - reach) / texel, 0),
                 end = min_size((size_t)((middle + reach) / texel) + 1, size.height);
    double drawn = 0;
    for (int is_drawing = 0; is_drawing <= (drawn > 0); is_drawing++)
        for (size_t y = first; y < end; y++) {
            const float theta = texel * ((float)y + 0.5f), sine = sinf(theta);
            const Vec3 up = {0, cosf(theta), 0};
            const double solid_angle = texel_solid_angle(size, y);
            for (size_t x = 0; x < size.width; x++) {
                const Vec3 d = sine * around[x] + up;
                const float L = lamp_radiance(&white, d, blur)[0];
                if (L > 0 && is_drawing)
                    image_add(panorama, y * size.width + x, lamp->irradiance * (float)(L / drawn));
                else if (L > 0)
                    drawn += L * solid_angle * max_f(dot(d, lamp->direction), 0);
            }
        }
}

static Image *turned_environment(Context *ctx, const Lighting *lighting, Localized *kept, Size size,
                                 bool has_lamps) {
    const Image *seen = NULL;
    if (has_environment_light(lighting) &&
        !(seen = environment_panorama(ctx, &lighting->environment, kept, size, false)))
        return NULL;
    if (size.width == 0)
        size =
            seen && (!has_lamps || seen->size.width > WITH_LAMPS.width) ? seen->size : WITH_LAMPS;
    if (!seen)
        return image_new(ctx, size, 3);

    /* Turning blurs by up to a texel, so it is done at the larger of the two sizes. */
    SCOPED_IMAGE Image *larger = NULL;
    if (size.width > seen->size.width && !(seen = larger = image_resample(ctx, seen, size, false)))
        return NULL;
    SCOPED_IMAGE Image *turned = panorama_turned(ctx, seen, lighting->rotate);
    return !turned || same_size(turned->size, size) ? TAKE(turned)
                                                    : image_resample(ctx, turned, size, false);
}

Image *bake_lighting(Context *ctx, const Lighting *lighting, Localized *kept, Size size) {
    SCOPED(distant_lamps_free) DistantLamps lamps = {0};
    if (!list_distant_lamps(ctx, lighting, &lamps))
        return NULL;
    SCOPED_IMAGE Image *baked = turned_environment(ctx, lighting, kept, size, lamps.count > 0);
    SCOPED_MEMORY Vec3 *around = baked ? horizon_directions(ctx, baked->size.width) : NULL;
    if (!around)
        return NULL;
    for (size_t k = 0; k < lamps.count; k++) {
        if (largest(-lamps.items[k].irradiance) > 0) {
            record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                           "a panorama cannot hold a negative lamp or weight");
            return NULL;
        }
        draw_lamp(&lamps.items[k], around, baked);
    }
    return image_tagged(
        TAKE(baked), stated_or(environment_primaries(&lighting->environment), working_space(ctx)));
}
