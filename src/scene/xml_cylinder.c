/* cylinder: an open tube. u runs round it, and v from p0 to p1.
 *     p0, p1     the ends of its axis, (0, 0, 0) and (0, 0, 1)
 *     radius     1
 *     to_world   must keep it round and upright */
#include "scene/xml_plugins.h"

/* From the tube of radius 1 that runs from z = -1 to 1. */
static Transform tube_between(Point p0, Point p1, double radius) {
    Point half;
    for (int i = 0; i < 3; i++)
        half.at[i] = (p1.at[i] - p0.at[i]) / 2;
    const Frame frame = frame_around(normalize(vector_of(half)));
    Transform tube;
    for (int i = 0; i < 3; i++) {
        tube.m[i][X] = radius * frame.s[i], tube.m[i][Y] = radius * frame.t[i];
        tube.m[i][Z] = half.at[i], tube.m[i][3] = p0.at[i] + half.at[i];
    }
    return tube;
}

/* With its axis as long as its radius, it would be scaled alike every way. */
static bool is_round(const Transform *tube) {
    const double ratio = length(transform_column(tube, X)) / length(transform_column(tube, Z));
    const Transform shortened = scaling((Point){{1, 1, ratio}});
    const Transform squat = transform_then(&shortened, tube);
    return uniform_scale(&squat) > 0;
}

void read_cylinder(Loader *loader, const Element *plugin, Shape *shape) {
    const Point p0 = get_point(loader, plugin, "p0", (Point){{0, 0, 0}}),
                p1 = get_point(loader, plugin, "p1", (Point){{0, 0, 1}});
    const Transform own =
        tube_between(p0, p1, get_bounded(loader, plugin, "radius", 1, 1e-30, 1e30));
    shape->kind = SHAPE_CYLINDER;
    shape->to_world = transform_then(&own, &shape->to_world);
    if (!transform_inverse_rows(&shape->to_world, &(Frame){0}))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a cylinder's length and radius must be from 1e-9 to 1e9");
    else if (!is_round(&shape->to_world))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a cylinder must be scaled alike across its axis, and not sheared");
}
