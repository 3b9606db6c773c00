#include "set/view.h"

bool view_new(Context *ctx, const Set *set, lumat_position subject, View *view) {
    const Projection *projection = &set->projection;
    if (projection->shot_count == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: no panorama has been projected on the set",
                    set->shell.name);
    view->set = set;
    if (!shell_place(ctx, &set->shell, subject, "the subject's", &view->position))
        return false;
    float nearest = INFINITY;
    for (size_t s = 0; s < projection->shot_count; s++)
        nearest = min_f(length(projection->shots[s].position - view->position), nearest);
    for (size_t s = 0; s < projection->shot_count; s++) {
        const float distance = length(projection->shots[s].position - view->position);
        view->nearness[s] = distance > nearest ? square(nearest / distance) : 1;
    }
    return true;
}

unsigned view_witness(const View *view, size_t shot, const Spot spots[FAN_RAYS], unsigned rays,
                      Spot seen[FAN_RAYS]) {
    if (view->nearness[shot] == 0)
        return 0;
    const Vec3 observer = view->set->projection.shots[shot].position;
    const Vec3 shift = view->position - observer;
    FOR_RAYS (k, rays) {
        seen[k] = spot_from(&spots[k], shift);
    }
    return is_black(shift) ? rays : shell_sees(&view->set->shell, observer, seen, rays);
}

unsigned view_glow(const View *view, const Vec3 directions[FAN_RAYS],
                   const float solid_angles[FAN_RAYS], unsigned rays, Rgb glow[FAN_RAYS]) {
    const Projection *projection = &view->set->projection;
    Spot spots[FAN_RAYS], seen[FAN_RAYS];
    float trusted[FAN_RAYS] = {0};
    FOR_RAYS (k, rays) {
        spots[k].direction = directions[k], glow[k] = BLACK;
    }
    shell_land(&view->set->shell, view->position, spots, rays);

    for (size_t s = 0; s < projection->shot_count; s++)
        FOR_RAYS (k, view_witness(view, s, spots, rays, seen)) {
            const float trust = view_trust(view, s, &seen[k]);
            const float footprint =
                solid_angles[k] * spot_density(&seen[k]) / spot_density(&spots[k]);
            glow[k] += trust * shot_glow(&projection->shots[s], seen[k].direction, footprint);
            trusted[k] += trust;
        }

    unsigned unseen = 0;
    FOR_RAYS (k, rays) {
        if (trusted[k] > 0) {
            glow[k] /= trusted[k];
        } else {
            glow[k] = fill_at(&projection->fill, view->position, &spots[k]);
            unseen |= 1u << k;
        }
    }
    return unseen;
}
