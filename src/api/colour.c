#include "api/call.h"
#include "image/colour/ocio.h"
#include "image/image.h"

#include <lumat/colour.h>

lumat_status lumat_context_set_colour_space(lumat_context *ctx, const char *name) {
    Primaries primaries = REC709;
    if (name && !primaries_by_name(ctx, name, &primaries))
        return ctx->status;
    ctx->files.works_in_acescg = same_primaries(primaries, ACESCG);
    return LUMAT_OK;
}

lumat_status lumat_context_set_untagged(lumat_context *ctx, const char *name) {
    Primaries primaries = REC709;
    if (name && !primaries_by_name(ctx, name, &primaries))
        return ctx->status;
    ctx->files.untagged = name ? primaries_name(primaries) : NULL;
    return LUMAT_OK;
}

lumat_status lumat_context_set_layer(lumat_context *ctx, const char *name) {
    char *copy = name ? copy_text(ctx, name) : NULL;
    if (name && !copy)
        return ctx->status;
    free(ctx->files.layer);
    ctx->files.layer = copy;
    return LUMAT_OK;
}

void lumat_context_set_ignore_exif(lumat_context *ctx, bool ignore) {
    ctx->files.ignores_exif = ignore;
}

lumat_status lumat_context_set_view(lumat_context *ctx, const char *name) {
    const bool is_plain = !name || strcmp(name, "srgb") == 0;
    OcioView *view = is_plain ? NULL : ocio_view_new(ctx, name);
    if (!is_plain && !view)
        return ctx->status;
    ocio_view_free(ctx->files.view);
    ctx->files.view = view;
    return LUMAT_OK;
}

lumat_status lumat_image_convert(lumat_context *ctx, lumat_image *image, const char *colour_space) {
    Primaries wanted;
    if (!primaries_by_name(ctx, colour_space, &wanted))
        return ctx->status;
    if (!image->is_data)
        image_converted(image, image_primaries(ctx, image), wanted);
    return LUMAT_OK;
}

lumat_status lumat_image_tag(lumat_context *ctx, lumat_image *image, const float primaries[8]) {
    Primaries given;
    memcpy(given.xy, primaries, sizeof given.xy);
    if (!primaries_are_valid(given))
        return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT, "those primaries are impossible"));
    image->primaries = given, image->is_data = false;
    return LUMAT_OK;
}
