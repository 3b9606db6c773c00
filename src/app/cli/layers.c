/* Writing a picture with its layers. */
#include "app/cli/cli.h"

#include <math.h>

typedef struct {
    lumat_image **copies; /* The layers', and then the picture's. */
    lumat_layer *list;
    size_t count;
} Fitted;

static void drop_fitted(Fitted *fitted) {
    for (size_t i = 0; fitted->copies && i <= fitted->count; i++)
        lumat_image_free(fitted->copies[i]);
    free((void *)fitted->copies);
    free(fitted->list);
}

static Exit write_exr(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                      const lumat_layer *list, size_t count, const char *path) {
    OWNED(fitted)
    Fitted fitted = {calloc(count + 1, sizeof(lumat_image *)),
                     calloc(count + 1, sizeof(lumat_layer)), count};
    if (!fitted.copies || !fitted.list)
        return failure("out of memory");
    for (size_t i = 0; i <= count; i++) {
        fitted.list[i] = i < count ? list[i] : (lumat_layer){.image = picture};
        if (fit_for_writing(ctx, args, fitted.list[i].image, size_of(args, "size"),
                            &fitted.copies[i]))
            return outcome(ctx, true);
        if (fitted.copies[i])
            fitted.list[i].image = fitted.copies[i];
    }
    return outcome(
        ctx, lumat_image_write_layers(ctx, fitted.list[count].image, fitted.list, count, path,
                                      LUMAT_OPTS(lumat_write_opts, .half = given(args, "half"))));
}

/* It darkens what is behind by its mean over the channels, and cannot brighten it. */
static lumat_status shadow_in_alpha(lumat_context *ctx, const lumat_image *picture,
                                    const lumat_image *shadow, lumat_image **result) {
    const lumat_size size = lumat_image_size(picture);
    const lumat_status status = lumat_image_resize(ctx, picture, size, result);
    const float *s = lumat_image_pixels((lumat_image *)shadow);
    for (size_t i = 0; status == LUMAT_OK && i < (size_t)size.width * size.height; i++, s += 3) {
        float *alpha = lumat_image_pixels(*result) + 4 * i + 3;
        *alpha = 1 - (1 - *alpha) * fminf((s[0] + s[1] + s[2]) / 3, 1);
    }
    return status;
}

Exit write_layers(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                  const lumat_layer *list, size_t count, const char *path) {
    if (count > 0 && has_extension(path, ".exr"))
        return write_exr(ctx, args, picture, list, count, path);
    OWNED(image) lumat_image *shadowed = NULL;
    return outcome(ctx, (count > 0 && lumat_image_channels(picture) == 4 &&
                         shadow_in_alpha(ctx, picture, list->image, &shadowed)) ||
                            write_picture(ctx, args, shadowed ? shadowed : picture,
                                          size_of(args, "size"), path));
}
