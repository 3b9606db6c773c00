#include "scene/bare/framing.h"

enum { PICTURE_SIDE = 1024 };

/* The camera stands this many radii from the centre, and leaves this much room round the mesh. */
static const double DISTANCE = 4, MARGIN = 1.08, WIDEST_FOV = 120;

/* Past this many placed vertices, the corners of a part's box stand for them. */
static const double MOST_POINTS = 1e6;

typedef void Visit(Point point, void *state);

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

static void visit_points(const Asset *asset, Visit *visit, void *state) {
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

typedef struct {
    Point eye;
    Frame axes;
    float widest; /* The tangent of the half angle that holds the points in a square picture. */
} View;

static void widen_view(Point point, void *state) {
    View *view = state;
    const Vec3 local = to_local(&view->axes, offset_between(view->eye, point));
    view->widest =
        max_f(max_f(fabsf(local[X]), fabsf(local[Y])) / max_f(local[Z], 0), view->widest);
}

bool frame_camera(Asset *asset, const lumat_scene_opts *opts, Lens *camera) {
    if (!(opts->fov >= 0 && opts->fov < 180))
        return fail(asset->ctx, LUMAT_ERROR_ARGUMENT,
                    "a field of view must be between 0 and 180 degrees");
    const Box box = asset_bounds(asset);
    Point centre;
    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] = (box.low.at[axis] + box.high.at[axis]) / 2;
    Point eye = centre;
    eye.at[Z] += DISTANCE * length(offset_between(box.low, box.high)) / 2;
    if (opts->eye)
        eye = (Point){{opts->eye[X], opts->eye[Y], opts->eye[Z]}};

    *camera =
        (Lens){.fov_axis = FOV_SMALLER, .far = INFINITY, .size = {PICTURE_SIDE, PICTURE_SIDE}};
    if (!look_at(eye, centre, (Point){{0, 1, 0}}, &camera->to_world) &&
        !look_at(eye, centre, (Point){{0, 0, -1}}, &camera->to_world))
        return asset_fail(asset, LUMAT_ERROR_ARGUMENT, "the eye is at the centre of the mesh");
    View view = {eye, transform_axes(&camera->to_world)};
    visit_points(asset, widen_view, &view);
    camera->fov =
        opts->fov > 0 ? opts->fov : fmin(2 * atan(view.widest * MARGIN) * 180 / M_PI, WIDEST_FOV);
    return true;
}
