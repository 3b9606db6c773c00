#include "api/call.h"
#include "relight/passes.h"
#include "relight/shot/open_file.h"
#include "transport/projector/projector.h"
#include "transport/projector/shape.h"

lumat_status lumat_relight_pattern(lumat_context *ctx, const lumat_transport *transport,
                                   const lumat_image *pattern, lumat_image **picture) {
    if (!check_usable(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    return DELIVER(
        ctx, picture,
        picture_of(ctx, transport, primal_photograph(ctx, &transport->projector, pattern)));
}

lumat_status lumat_relight_as_projected(lumat_context *ctx, const lumat_transport *transport,
                                        const lumat_image *pattern, lumat_image **picture) {
    if (!check_usable(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    const ProjectorTransport *T = &transport->projector;
    if (!T->response.is_known)
        return status_of(
            ctx,
            fail(ctx, LUMAT_ERROR_ARGUMENT,
                 "%s: the projector's gamma and colours were not measured; only "
                 "the method robust does that, if the camera sees enough of its coloured squares",
                 transport->file.path));
    SCOPED_IMAGE Image *light = projected_light(ctx, &T->response, pattern, T->projector.size);
    return light ? lumat_relight_pattern(ctx, transport, light, picture) : ctx->status;
}

lumat_status lumat_dual(lumat_context *ctx, const lumat_transport *transport,
                        const lumat_image *pattern, lumat_image **picture) {
    if (!check_usable(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    return DELIVER(
        ctx, picture,
        picture_of(ctx, transport, dual_photograph(ctx, &transport->projector, pattern)));
}

lumat_status lumat_separate(lumat_context *ctx, const lumat_transport *transport,
                            const lumat_image *pattern, lumat_image **direct, lumat_image **bounced,
                            lumat_image **projector) {
    SCOPED(separation_free) Separation parts = {0};
    if (!check_usable(ctx, transport, LUMAT_KIND_PROJECTOR) ||
        !separate(ctx, &transport->projector, pattern, &parts) ||
        !container_is_unchanged(ctx, &transport->file))
        return ctx->status;
    *direct = image_tagged(TAKE(parts.direct), primaries_of(transport));
    *bounced = image_tagged(TAKE(parts.bounced), primaries_of(transport));
    *projector = TAKE(parts.projector);
    return LUMAT_OK;
}

lumat_status lumat_depth(lumat_context *ctx, const lumat_transport *transport,
                         const lumat_image *projector, lumat_image **depth) {
    if (!check_kind(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    return DELIVER(ctx, depth, find_depth(ctx, &transport->projector, projector));
}

lumat_status lumat_export_points(lumat_context *ctx, const lumat_transport *transport,
                                 const char *path) {
    return status_of(ctx, check_usable(ctx, transport, LUMAT_KIND_PROJECTOR) &&
                              write_points(ctx, &transport->projector, path) &&
                              container_is_unchanged(ctx, &transport->file));
}

lumat_status lumat_compensate(lumat_context *ctx, const lumat_transport *transport,
                              const lumat_image *target, lumat_image **slide, double *error) {
    if (!check_usable(ctx, transport, LUMAT_KIND_PROJECTOR))
        return ctx->status;
    const ProjectorTransport *T = &transport->projector;
    SCOPED_IMAGE Image *wanted = image_fitted(ctx, target, T->camera.size, primaries_of(transport));
    double left;
    SCOPED_IMAGE Image *found =
        wanted ? compensating_slide(ctx, T, wanted, error ? error : &left) : NULL;
    return DELIVER(ctx, slide,
                   found && container_is_unchanged(ctx, &transport->file) ? TAKE(found) : NULL);
}

lumat_status lumat_transport_dome(lumat_context *ctx, const lumat_transport *transport,
                                  const lumat_dome **dome) {
    if (!check_kind(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    *dome = transport->dome;
    return LUMAT_OK;
}

static bool check_picture(Context *ctx, const lumat_transport *transport, const Image *picture) {
    const Size size = transport->stage.setup.camera.size;
    return same_size(picture->size, size) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: the stage is %ux%u, but the picture is %ux%u",
                transport->file.path, size.width, size.height, picture->size.width,
                picture->size.height);
}

lumat_status lumat_relight_weights(lumat_context *ctx, const lumat_transport *transport,
                                   const float *weights, uint32_t lights,
                                   lumat_image *const *pictures, size_t frames,
                                   const lumat_frames_opts *opts) {
    lumat_frames_opts known;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_usable(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    for (size_t frame = 0; frame < frames; frame++)
        if (!check_weights(ctx, transport, weights + 3 * frame * lights, lights) ||
            !check_picture(ctx, transport, pictures[frame]))
            return ctx->status;
    for (size_t frame = 0; frame < frames; frame++)
        image_tagged(pictures[frame], primaries_of(transport));
    return status_of(ctx,
                     stage_relight(ctx, &transport->stage, weights, pictures, frames,
                                   known.covered_only ? EMPTY_TILES_KEPT : EMPTY_TILES_CLEARED) &&
                         container_is_unchanged(ctx, &transport->file));
}
