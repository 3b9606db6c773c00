#include "lighting/set/set.h"
#include "api/call.h"
#include "lighting/environment.h"

lumat_status lumat_set_open(lumat_context *ctx, const char *name, lumat_set **set) {
    return DELIVER(ctx, set, set_open(ctx, &name, 1));
}

void lumat_set_free(lumat_set *set) { set_free(set); }

lumat_status lumat_set_project(lumat_context *ctx, lumat_set *set,
                               const lumat_image *const *panoramas, const lumat_position *positions,
                               size_t count) {
    lumat_viewpoint from[MAX_SET_PANORAMAS] = {0};
    for (size_t k = 0; k < count && k < MAX_SET_PANORAMAS; k++)
        from[k].position = positions[k];
    return status_of(ctx, set_project(ctx, set, panoramas, from, count));
}

lumat_status lumat_set_weights(lumat_context *ctx, const lumat_set *set, const lumat_dome *dome,
                               lumat_position subject, const lumat_set_weights_opts *opts,
                               float *weights) {
    const LightingEnvironment seen = {.set = set, .at = subject};
    lumat_set_weights_opts known;
    Coverage coverage = {0};
    if (!READ_OPTIONS(ctx, opts, &known) || !check_turn(ctx, known.rotate) ||
        !environment_weights(ctx, &seen, dome, known.rotate, weights,
                             known.unseen || known.outside ? &coverage : NULL))
        return ctx->status;
    write_shares(coverage.unseen, coverage.outside, known.unseen, known.outside);
    return LUMAT_OK;
}

void lumat_set_bounds(const lumat_set *set, lumat_position *low, lumat_position *high) {
    for (int axis = X; axis <= Z; axis++) {
        low->at[axis] = set->proxy.origin.at[axis] + set->proxy.low[axis];
        high->at[axis] = set->proxy.origin.at[axis] + set->proxy.high[axis];
    }
}

lumat_status lumat_set_plan(lumat_context *ctx, const lumat_set *set, double height,
                            lumat_size size, lumat_image **plan) {
    return DELIVER(ctx, plan,
                   image_tagged(set_plan(ctx, set, height, size), set->projection.primaries));
}
