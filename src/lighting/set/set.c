#include "lighting/set/set.h"

#include "base/limits.h"
#include "base/os/threads.h"
#include "image/panorama/panorama.h"

static void projection_free(Projection *projection) {
    for (size_t i = 0; i < projection->probe_count; i++)
        probe_free(&projection->probes[i]);
    free(projection->probes);
    virtual_lights_free(&projection->lights);
    free(projection->fill.nodes);
}

Set *set_open(Context *ctx, const char *const *names, size_t count) {
    Set *set = allocate(ctx, 1, sizeof(Set));
    if (set && !proxy_open(ctx, names, count, &set->proxy))
        set_free(TAKE(set));
    return set;
}

void set_free(Set *set) {
    if (!set)
        return;
    projection_free(&set->projection);
    proxy_free(&set->proxy);
    free(set);
}

bool set_project(Context *ctx, Set *set, const Image *const *panoramas, const lumat_viewpoint *from,
                 size_t count) {
    if (count == 0 || count > MAX_SET_PANORAMAS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "a set takes from 1 to %d panoramas, not %zu",
                    MAX_SET_PANORAMAS, count);
    SCOPED(projection_free)
    Projection made = {.probes = allocate(ctx, count, sizeof(LightProbe)), .stamp = new_stamp()};
    if (!made.probes)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        LightProbe *probe = &made.probes[made.probe_count++];
        Vec3 place;
        const bool turns = from[i].turn != 0;
        if (!isfinite(from[i].turn))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "a panorama's turn is not a finite number");
        SCOPED_IMAGE Image *turned =
            turns ? panorama_turned(ctx, panoramas[i], from[i].turn) : NULL;
        made.primaries = stated_or(made.primaries, panoramas[i]->primaries);
        if ((turns && !turned) ||
            !check_lighting_space(ctx, panoramas[i]->primaries, "the set", made.primaries) ||
            !proxy_position(ctx, &set->proxy, from[i].position, "a panorama's", &place) ||
            !probe_new(ctx, turns ? turned : panoramas[i], place, probe) ||
            !virtual_lights_of_probe(ctx, &set->proxy, probe, i, &made.lights))
            return false;
    }
    if (!fill_new(ctx, &set->proxy, made.probes, count, &made.fill))
        return false;
    if (!made.fill.meets_set)
        warn(ctx, "%s: the set is too small to see from where the panoramas were shot; check units",
             set->proxy.name);
    const Projection earlier = set->projection;
    set->projection = made;
    made = earlier;
    return true;
}
