#include "set/set.h"

#include "base/limits.h"

static void projection_free(Projection *projection) {
    for (size_t i = 0; i < projection->shot_count; i++)
        shot_free(&projection->shots[i]);
    free(projection->shots);
    glints_free(&projection->glints);
    free(projection->fill.nodes);
}

Set *set_open(Context *ctx, const char *name) {
    Set *set = allocate(ctx, 1, sizeof(Set));
    if (set && !shell_open(ctx, name, &set->shell))
        set_free(TAKE(set));
    return set;
}

void set_free(Set *set) {
    if (!set)
        return;
    projection_free(&set->projection);
    shell_free(&set->shell);
    free(set);
}

bool set_project(Context *ctx, Set *set, const Image *const *panoramas,
                 const lumat_position *positions, size_t count) {
    if (count == 0 || count > MAX_SET_PANORAMAS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "a set takes from 1 to %d panoramas, not %zu",
                    MAX_SET_PANORAMAS, count);
    SCOPED(projection_free) Projection made = {.shots = allocate(ctx, count, sizeof(Shot))};
    if (!made.shots)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        Shot *shot = &made.shots[made.shot_count++];
        Vec3 place;
        if (!shell_place(ctx, &set->shell, positions[i], "a panorama's", &place) ||
            !shot_new(ctx, panoramas[i], place, shot) ||
            !glints_of_shot(ctx, &set->shell, shot, i, &made.glints))
            return false;
    }
    if (!fill_new(ctx, &set->shell, made.shots, count, &made.fill))
        return false;
    if (!made.fill.meets_set)
        warn(ctx, "%s: the set is too small to see from where the panoramas were shot; check units",
             set->shell.name);
    const Projection earlier = set->projection;
    set->projection = made;
    made = earlier;
    return true;
}
