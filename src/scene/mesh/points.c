#include "scene/mesh/points.h"

/* Past this many placed vertices, the corners of a part's box stand for them. */
static const double MOST_POINTS = 1e6;

static void visit_part(const Object *object, const Mesh *mesh, Visit *visit, void *state) {
    const Vec3 *points = mesh->positions;
    size_t count = mesh->vertex_count;
    Vec3 corners[8];
    if (object->placements.count > 1 &&
        (double)object->placements.count * (double)count > MOST_POINTS) {
        Vec3 box[2] = {points[0], points[0]};
        for (size_t v = 0; v < count; v++)
            box[0] = min3(box[0], points[v]), box[1] = max3(box[1], points[v]);
        for (size_t k = 0; k < COUNT_OF(corners); k++)
            corners[k] = (Vec3){box[k & 1][X], box[k >> 1 & 1][Y], box[k >> 2][Z]};
        points = corners, count = COUNT_OF(corners);
    }
    for (size_t k = 0; k < object->placements.count; k++)
        for (size_t v = 0; v < count; v++)
            visit(transform_point(&object->placements.items[k], point_of(points[v])), state);
}

void visit_points(const Asset *asset, Visit *visit, void *state) {
    for (size_t i = 0; i < asset->objects.count; i++) {
        const Object *object = &asset->objects.items[i];
        for (size_t p = 0; p < object->parts.count; p++)
            visit_part(object, &object->parts.items[p].mesh, visit, state);
    }
}

static void grow_box(Point point, void *box) { box_add(box, point); }

Box asset_bounds(const Asset *asset) {
    Box box = EMPTY_BOX;
    visit_points(asset, grow_box, &box);
    return box;
}
