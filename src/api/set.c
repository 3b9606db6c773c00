#include "lighting/set/set.h"
#include "api/call.h"
#include "base/limits.h"
#include "base/text/table.h"
#include "lighting/lighting.h"

lumat_status lumat_set_open(lumat_context *ctx, const char *name, lumat_set **set) {
    return lumat_set_open_all(ctx, &name, 1, set);
}

lumat_status lumat_set_open_all(lumat_context *ctx, const char *const *names, size_t count,
                                lumat_set **set) {
    if (count == 0)
        return status_of(ctx, fail(ctx, LUMAT_ERROR_ARGUMENT, "a set needs a mesh or a box"));
    return DELIVER(ctx, set, set_open(ctx, names, count));
}

void lumat_set_free(lumat_set *set) { set_free(set); }

lumat_status lumat_set_project(lumat_context *ctx, lumat_set *set,
                               const lumat_image *const *panoramas, const lumat_position *positions,
                               size_t count) {
    return lumat_set_project_turned(ctx, set, panoramas, positions, NULL, count);
}

lumat_status lumat_set_project_turned(lumat_context *ctx, lumat_set *set,
                                      const lumat_image *const *panoramas,
                                      const lumat_position *positions, const double *degrees,
                                      size_t count) {
    for (size_t i = 0; degrees && i < count; i++)
        if (!check_turn(ctx, (float)degrees[i]))
            return ctx->status;
    return status_of(ctx, set_project(ctx, set, panoramas, positions, degrees, count));
}

lumat_status lumat_localize(lumat_context *ctx, const lumat_set *set, lumat_position subject,
                            const lumat_localize_opts *opts, lumat_image **panorama) {
    lumat_localize_opts known;
    LightingEnvironment environment = {.set = set, .at = subject};
    if (!READ_OPTIONS(ctx, opts, &known) ||
        !environment_panorama(ctx, &environment, known.size, false))
        return ctx->status;
    if (known.unseen)
        *known.unseen = environment.localized_unseen;
    *panorama = environment.localized;
    return LUMAT_OK;
}

lumat_status lumat_set_weights(lumat_context *ctx, const lumat_set *set, const lumat_dome *dome,
                               lumat_position subject, const lumat_set_weights_opts *opts,
                               float *weights) {
    lumat_set_weights_opts known;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_turn(ctx, known.rotate))
        return ctx->status;
    const Lighting lighting = {.environment = {.set = set, .at = subject}, .rotate = known.rotate};
    return lumat_lighting_weights(
        ctx, &lighting, dome,
        LUMAT_OPTS(lumat_lighting_weights_opts, .unseen = known.unseen, .outside = known.outside),
        weights);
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

lumat_status lumat_path_read_headings(lumat_context *ctx, const char *path,
                                      lumat_position **positions, double **headings,
                                      size_t *count) {
    SCOPED(table_free) Table table = {0};
    const TableFormat format = {{"x", "y", "z", headings ? "heading" : NULL}, MAX_FRAMES};
    if (!table_read(ctx, path, &format, &table))
        return ctx->status;
    const size_t rows = table.rows.count;
    if (rows == 0)
        return status_of(ctx, fail(ctx, LUMAT_ERROR_FORMAT, "%s: the path has no positions", path));
    SCOPED_MEMORY lumat_position *places = allocate(ctx, rows, sizeof *places);
    SCOPED_MEMORY double *turns = allocate(ctx, rows, sizeof(double));
    if (!places || !turns)
        return ctx->status;
    for (size_t i = 0; i < rows; i++) {
        memcpy(places[i].at, table.rows.items[i].at, sizeof places[i].at);
        turns[i] = table.rows.items[i].at[3];
    }
    *positions = TAKE(places), *count = rows;
    if (headings)
        *headings = table.has_fourth ? TAKE(turns) : NULL;
    return LUMAT_OK;
}

lumat_status lumat_path_read(lumat_context *ctx, const char *path, lumat_position **positions,
                             size_t *count) {
    return lumat_path_read_headings(ctx, path, positions, NULL, count);
}
