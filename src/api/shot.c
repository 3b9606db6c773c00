/* A stage's pictures: one at a time, and frame by frame. */
#include "relight/shot/shot.h"

#include "api/call.h"
#include "base/text/numbering.h"

lumat_status lumat_relight_layers(lumat_context *ctx, const lumat_transport *transport,
                                  lumat_lighting *lighting, const lumat_layers_opts *opts,
                                  lumat_layers **layers) {
    lumat_layers_opts known;
    SCOPED(loan_end) Loan loan = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !loan_start(ctx, transport, lighting, &loan))
        return ctx->status;
    const FrameOptions options = {.keep_hits = true, .progress = {"Relighting", 0, 1}};
    Layers *own = allocate(ctx, 1, sizeof(Layers));
    if (own && !relight_layers(ctx, loan.relighter, &loan.lighting, &known, options, own))
        lumat_layers_free(TAKE(own));
    return DELIVER(ctx, layers, own);
}

lumat_status lumat_relight(lumat_context *ctx, const lumat_transport *transport,
                           lumat_lighting *lighting, lumat_image **picture) {
    Layers *layers = NULL;
    const lumat_status status = lumat_relight_layers(ctx, transport, lighting, NULL, &layers);
    if (layers)
        *picture = TAKE(layers->picture);
    lumat_layers_free(layers);
    return status;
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
    SCOPED(loan_end) Loan loan = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !loan_start(ctx, transport, lighting, &loan))
        return ctx->status;
    return DELIVER(
        ctx, picture,
        relight_preview(ctx, loan.relighter, &loan.lighting, &known, lighting->files->previews));
}

bool lumat_number_name(const char *name, uint32_t number, char numbered[LUMAT_NAME_BYTES]) {
    snprintf(numbered, LUMAT_NAME_BYTES, "%s", with_number(name, number).text);
    return has_number(name);
}

bool lumat_is_sequence(const char *name) { return is_sequence(name); }

lumat_status lumat_shot_new(lumat_context *ctx, lumat_lighting *lighting,
                            const lumat_shot_opts *opts, lumat_shot **shot) {
    lumat_shot_opts known;
    Shot *own = READ_OPTIONS(ctx, opts, &known) ? allocate(ctx, 1, sizeof(Shot)) : NULL;
    if (own && !shot_open(ctx, lighting, &known, own))
        lumat_shot_free(TAKE(own));
    return DELIVER(ctx, shot, own);
}

void lumat_shot_free(lumat_shot *shot) {
    if (shot)
        shot_free(shot);
    free(shot);
}

void lumat_shot_describe(const lumat_shot *shot, lumat_shot_info *info) {
    write_result(info, &shot->info, sizeof shot->info);
}

lumat_status lumat_shot_go_to(lumat_context *ctx, lumat_shot *shot, uint32_t frame,
                              const lumat_transport **stage) {
    if (!shot_go_to(ctx, shot, frame))
        return ctx->status;
    if (stage)
        *stage = shot->stage;
    return LUMAT_OK;
}

lumat_status lumat_shot_check(lumat_context *ctx, lumat_shot *shot) {
    return status_of(ctx, shot_check(ctx, shot));
}

lumat_status lumat_shot_relight(lumat_context *ctx, lumat_shot *shot, uint32_t frame,
                                const lumat_layers_opts *opts, const lumat_layers **layers) {
    lumat_layers_opts known;
    return DELIVER(ctx, layers,
                   READ_OPTIONS(ctx, opts, &known) ? shot_relight(ctx, shot, frame, &known) : NULL);
}

lumat_status lumat_relight_sequence(lumat_context *ctx, const lumat_transport *transport,
                                    lumat_lighting *lighting, uint32_t frames,
                                    lumat_animate_fn animate, lumat_frame_fn deliver, void *user,
                                    const lumat_sequence_opts *opts) {
    lumat_sequence_opts known;
    SCOPED(shot_free)
    Shot shot = {
        lighting, {.count = frames, .transport = transport}, .animate = animate, .user = user};
    if (!READ_OPTIONS(ctx, opts, &known) || !check_relightable(ctx, transport))
        return ctx->status;
    for (uint32_t frame = 0; frame < frames; frame++) {
        const Layers *layers = shot_relight(ctx, &shot, frame, &(lumat_layers_opts){0});
        if (!layers)
            return ctx->status;
        ctx->status = LUMAT_OK;
        if (!deliver(user, frame, layers->picture))
            return status_of(ctx, shot_stopped(ctx, frame));
    }
    write_shares(shot.info.unseen, shot.info.outside, known.unseen, known.outside);
    return LUMAT_OK;
}
