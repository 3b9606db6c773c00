#include "api/call.h"
#include "image/panorama/brackets.h"
#include "photo/sphere/search.h"

lumat_status lumat_image_merge(lumat_context *ctx, const char *const *paths, size_t count,
                               lumat_image **image) {
    if (count == 0)
        return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT, "there are no exposures to merge"));
    return DELIVER(ctx, image, merge_exposures(ctx, paths, count));
}

lumat_status lumat_unwrap(lumat_context *ctx, const char *name, const lumat_image *image,
                          const lumat_unwrap_opts *opts, lumat_image **panorama) {
    lumat_unwrap_opts known;
    MirrorBall ball = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !check_turn(ctx, known.rotate) ||
        !check_fov(ctx, known.fov))
        return ctx->status;
    const bool is_guess = known.mapping == LUMAT_MAPPING_BY_SHAPE;
    if (!settle_mapping(ctx, name, image, &known) ||
        (known.mapping == LUMAT_MAPPING_BALL &&
         !find_mirror_ball(ctx, name, image, &known, is_guess, &ball)))
        return ctx->status;
    return DELIVER(ctx, panorama, unwrap(ctx, name, image, &known, ball));
}
