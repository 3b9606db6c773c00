#include "api/call.h"
#include "api/transport.h"
#include "relight/passes.h"
#include "relight/picture.h"

lumat_status lumat_lighting_new(lumat_context *ctx, lumat_lighting **lighting) {
    return DELIVER(ctx, lighting, allocate(ctx, 1, sizeof(Lighting)));
}

void lumat_lighting_free(lumat_lighting *lighting) {
    if (lighting)
        lighting_free(lighting);
    free(lighting);
}

void lumat_lighting_use_panorama(lumat_lighting *lighting, const lumat_image *panorama) {
    environment_replace(&lighting->environment, panorama, NULL);
}

void lumat_lighting_use_set(lumat_lighting *lighting, const lumat_set *set) {
    environment_replace(&lighting->environment, NULL, set);
}

void lumat_lighting_set_position(lumat_lighting *lighting, const double at[3]) {
    environment_move(&lighting->environment, (lumat_position){{at[X], at[Y], at[Z]}});
}

lumat_status lumat_lighting_set_rotation(lumat_context *ctx, lumat_lighting *lighting,
                                         float degrees) {
    if (!check_turn(ctx, degrees))
        return ctx->status;
    lighting->rotate = degrees;
    return LUMAT_OK;
}

void lumat_lighting_set_background(lumat_lighting *lighting, bool shown) {
    lighting->background = shown;
}

void lumat_lighting_use_plate(lumat_lighting *lighting, const lumat_image *plate) {
    lighting->plate = plate;
    image_release(&lighting->fitted_plate);
}

void lumat_lighting_set_environment_light(lumat_lighting *lighting, bool on) {
    lighting->environment_off = !on;
}

void lumat_lighting_set_dome_only(lumat_lighting *lighting, bool on) { lighting->dome_only = on; }

lumat_status lumat_lighting_set_scale(lumat_context *ctx, lumat_lighting *lighting, double scale) {
    if (scale != 0 && !(scale >= 1e-9 && scale <= 1e9))
        return status_of(
            ctx, fail(ctx, LUMAT_ERROR_ARGUMENT, "a scale of %g is not from 1e-9 to 1e9", scale));
    lighting->scale = scale;
    return LUMAT_OK;
}

lumat_status lumat_lighting_add_lamp(lumat_context *ctx, lumat_lighting *lighting,
                                     const double direction[3], const lumat_lamp_opts *opts) {
    lumat_lamp_opts known;
    return status_of(ctx, READ_OPTIONS(ctx, opts, &known) &&
                              lighting_add_lamp(ctx, lighting, direction, &known));
}

void lumat_lighting_clear_lamps(lumat_lighting *lighting) { lighting->lamps.count = 0; }

lumat_status lumat_lighting_set_weights(lumat_context *ctx, lumat_lighting *lighting,
                                        const float *weights, uint32_t lights) {
    return status_of(ctx, lighting_set_weights(ctx, lighting, weights, lights));
}

static void write_coverage(Coverage coverage, double *unseen, double *outside) {
    if (unseen)
        *unseen = coverage.unseen;
    if (outside)
        *outside = coverage.outside;
}

lumat_status lumat_lighting_weights(lumat_context *ctx, const lumat_lighting *lighting,
                                    const lumat_dome *dome, const lumat_lighting_weights_opts *opts,
                                    float *weights) {
    lumat_lighting_weights_opts known;
    Coverage coverage = {0};
    if (!READ_OPTIONS(ctx, opts, &known) ||
        !lighting_weights(ctx, lighting, dome, weights,
                          known.unseen || known.outside ? &coverage : NULL))
        return ctx->status;
    write_coverage(coverage, known.unseen, known.outside);
    return LUMAT_OK;
}

lumat_status lumat_lighting_panorama(lumat_context *ctx, lumat_lighting *lighting,
                                     const lumat_lighting_panorama_opts *opts,
                                     const lumat_image **panorama) {
    lumat_lighting_panorama_opts known;
    if (!READ_OPTIONS(ctx, opts, &known))
        return ctx->status;
    const Image *seen =
        environment_panorama(ctx, &lighting->environment, known.size, known.preview);
    if (seen && known.unseen)
        *known.unseen = lighting->environment.localized_unseen;
    return DELIVER(ctx, panorama, seen);
}

lumat_status lumat_relight(lumat_context *ctx, const lumat_transport *transport,
                           lumat_lighting *lighting, lumat_image **picture) {
    if (!check_usable(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    return DELIVER(ctx, picture, relight_picture(ctx, transport->light_stage, lighting, true));
}

lumat_status lumat_relight_layers(lumat_context *ctx, const lumat_transport *transport,
                                  lumat_lighting *lighting, const lumat_layers_opts *opts,
                                  lumat_layers **layers) {
    lumat_layers_opts known;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_usable(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    Layers *own = allocate(ctx, 1, sizeof(Layers));
    if (own && !relight_layers(ctx, transport->light_stage, lighting, &known, own))
        lumat_layers_free(TAKE(own));
    return DELIVER(ctx, layers, own);
}

void lumat_layers_free(lumat_layers *layers) {
    if (layers)
        layers_free(layers);
    free(layers);
}

const lumat_image *lumat_layers_picture(const lumat_layers *layers) { return layers->picture; }

const lumat_layer *lumat_layers_list(const lumat_layers *layers, size_t *count) {
    *count = layers->list.count;
    return layers->list.items;
}

lumat_status lumat_relight_preview(lumat_context *ctx, const lumat_transport *transport,
                                   lumat_lighting *lighting, const lumat_preview_opts *opts,
                                   const lumat_image **picture) {
    lumat_preview_opts known;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_usable(ctx, transport, LUMAT_KIND_STAGE))
        return ctx->status;
    return DELIVER(ctx, picture, relight_preview(ctx, transport->light_stage, lighting, &known));
}

lumat_status lumat_relight_sequence(lumat_context *ctx, const lumat_transport *transport,
                                    lumat_lighting *lighting, uint32_t frames,
                                    lumat_animate_fn animate, lumat_frame_fn deliver, void *user,
                                    const lumat_sequence_opts *opts) {
    lumat_sequence_opts known;
    Coverage worst = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !check_usable(ctx, transport, LUMAT_KIND_STAGE) ||
        !relight_sequence(ctx, transport->light_stage, lighting,
                          &(Sequence){frames, animate, deliver, user},
                          known.unseen || known.outside ? &worst : NULL))
        return ctx->status;
    write_coverage(worst, known.unseen, known.outside);
    return LUMAT_OK;
}
