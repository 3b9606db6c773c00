#include "photo/layout.h"

/* Lights within this many radians of a great circle lie on it. */
static const float FLATNESS = 0.01f;

void layout_free(Layout *layout) {
    dome_free(layout->dome);
    free(layout->light_of);
    free(layout->photographs_of);
}

static void share_lights(const Photographs *photographs, float *directions, Layout *layout) {
    for (size_t i = 0; i < photographs->count; i++) {
        const Vec3 d = photographs->items[i].direction;
        size_t light = 0;
        while (light < layout->measured &&
               length(load3(directions + 3 * light) - d) > SAME_DIRECTION)
            light++;
        if (light == layout->measured)
            store3(directions + 3 * (size_t)layout->measured++, d);
        layout->light_of[i] = (uint32_t)light;
        layout->photographs_of[light]++;
    }
}

/* Across the first light and the one most nearly square to it. Zero if all lie on one line. */
static Vec3 widest_axis(const float *directions, size_t lights) {
    Vec3 axis = BLACK;
    for (size_t light = 1; light < lights; light++) {
        const Vec3 across = cross(load3(directions), load3(directions + 3 * light));
        axis = length(across) > length(axis) ? across : axis;
    }
    return length(axis) > FLATNESS ? normalize(axis) : BLACK;
}

/* Returns the new number of lights. A pole behind the subject would show nothing of its front. */
static uint32_t add_poles(float *directions, uint32_t lights, Vec3 axis) {
    for (size_t light = 0; light < lights; light++)
        if (fabsf(dot(load3(directions + 3 * light), axis)) > FLATNESS)
            return lights;
    for (int side = 0; side < 2; side++, axis = -axis)
        if (axis[Z] > -0.5f)
            store3(directions + 3 * (size_t)lights++, axis);
    return lights;
}

bool layout_new(Context *ctx, const char *name, const Photographs *photographs, Layout *layout) {
    const size_t count = photographs->count;
    SCOPED_MEMORY float *directions = allocate(ctx, count + 2, 3 * sizeof(float));
    layout->light_of = allocate(ctx, count, sizeof(uint32_t));
    layout->photographs_of = allocate(ctx, count, sizeof(uint32_t));
    if (!directions || !layout->light_of || !layout->photographs_of)
        return false;
    share_lights(photographs, directions, layout);
    const Vec3 axis = widest_axis(directions, layout->measured);
    if (is_black(axis))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: a stage needs lights in two or more directions that are not opposite, but "
                    "%zu photographs give none",
                    name, count);

    layout->dome = dome_of_hull(ctx, directions, add_poles(directions, layout->measured, axis));
    if (!layout->dome) {
        locate_failure(ctx, "%s", name);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!(layout->dome->solid_angles[layout->light_of[i]] > 0))
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the light of %s is in no triangle", name,
                        photographs->items[i].path);
    return true;
}

void layout_warn(Context *ctx, const char *name, const Photographs *photographs,
                 const Layout *layout) {
    if (layout->measured < photographs->count)
        warn(ctx, "%s: %zu photographs have %u directions; those that share one are averaged", name,
             photographs->count, layout->measured);
    if (layout->measured < layout->dome->lights)
        warn(ctx,
             "%s: the lights lie in one plane with the subject; the photographs' mean stands for "
             "light from across it",
             name);
}
