#include "api/call.h"
#include "base/table.h"
#include "dome/weights.h"
#include "set/localize.h"
#include "set/plan.h"
#include "set/set_weights.h"

lumat_status lumat_set_open(lumat_context *ctx, const char *name, lumat_set **set) {
    return DELIVER(ctx, set, set_open(ctx, name));
}

void lumat_set_free(lumat_set *set) { set_free(set); }

lumat_status lumat_set_project(lumat_context *ctx, lumat_set *set,
                               const lumat_image *const *panoramas, const lumat_position *positions,
                               size_t count) {
    return status_of(ctx, set_project(ctx, set, panoramas, positions, count));
}

lumat_status lumat_localize(lumat_context *ctx, const lumat_set *set, lumat_position subject,
                            const lumat_localize_opts *opts, lumat_image **panorama) {
    lumat_localize_opts known;
    View view;
    double unseen;
    if (!READ_OPTIONS(ctx, opts, &known) || !view_new(ctx, set, subject, &view))
        return ctx->status;
    if (known.size.width == 0 && known.size.height == 0)
        known.size = set->projection.probes[0].panorama->size;
    return DELIVER(ctx, panorama,
                   localize(ctx, &view, known.size, known.unseen ? known.unseen : &unseen));
}

/* The energy and the unseen share of the whole sphere. */
static bool measure_sphere(Context *ctx, const View *view, double *energy, double *unseen) {
    enum { LIGHTS = 12 };
    SCOPED(dome_release) Dome *sphere = dome_geodesic(ctx, LIGHTS);
    float weights[3 * LIGHTS];
    if (!sphere || !set_weights(ctx, view, sphere, 0, weights, unseen))
        return false;
    *energy = dome_energy(sphere, weights);
    return true;
}

lumat_status lumat_set_weights(lumat_context *ctx, const lumat_set *set, const lumat_dome *dome,
                               lumat_position subject, const lumat_set_weights_opts *opts,
                               float *weights) {
    lumat_set_weights_opts known;
    View view;
    double energy = 0, unseen = 0, unseen_in_dome;
    if (!READ_OPTIONS(ctx, opts, &known) || !check_turn(ctx, known.rotate) ||
        !view_new(ctx, set, subject, &view) ||
        (dome->has_rim && (known.unseen || known.outside) &&
         !measure_sphere(ctx, &view, &energy, &unseen)) ||
        !set_weights(ctx, &view, dome, known.rotate, weights, &unseen_in_dome))
        return ctx->status;
    if (known.unseen)
        *known.unseen = dome->has_rim ? unseen : unseen_in_dome;
    if (known.outside)
        *known.outside = share_outside(dome, weights, energy);
    return LUMAT_OK;
}

void lumat_set_bounds(const lumat_set *set, lumat_position *low, lumat_position *high) {
    for (int axis = X; axis <= Z; axis++)
        low->at[axis] = set->proxy.low[axis], high->at[axis] = set->proxy.high[axis];
}

lumat_status lumat_set_plan(lumat_context *ctx, const lumat_set *set, double height,
                            lumat_size size, lumat_image **plan) {
    return DELIVER(ctx, plan, set_plan(ctx, set, height, size));
}

lumat_status lumat_path_read(lumat_context *ctx, const char *path, lumat_position **positions,
                             size_t *count) {
    Table table = {0};
    const bool ok =
        table_read(ctx, path, MAX_FRAMES, &table) &&
        (table.count > 0 || fail(ctx, LUMAT_ERROR_FORMAT, "%s: the path has no positions", path));
    lumat_position *read = ok ? allocate(ctx, table.count, sizeof(lumat_position)) : NULL;
    if (read) {
        memcpy(read, table.items, table.count * sizeof(lumat_position));
        *count = table.count;
    }
    free(table.items);
    return DELIVER(ctx, positions, read);
}
