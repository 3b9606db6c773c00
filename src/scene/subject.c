#include "scene/subject.h"

/* In diagonals of the subject's box. The point slides from the origin to the middle between these
 * distances, so that it never jumps in a sequence. */
static const float NEAR_ORIGIN = 0.15f, FAR_FROM_ORIGIN = 0.3f;

typedef struct {
    Pinhole camera;
    Box central, seen,
        all; /* Of the points in the middle half of the picture, in it, and anywhere. */
} Survey;

static void note_point(Survey *survey, Point point) {
    const Pinhole *camera = &survey->camera;
    Vec3 local = to_local(&camera->axes, vector_of(point) - camera->position);
    if (camera->is_orthographic)
        local *= (Vec3){local[Z], local[Z], 1};
    if (pinhole_project(camera, local, &(Vec2){0}))
        box_add(&survey->seen, point);
    if (pinhole_project(camera, local * (Vec3){2, 2, 1}, &(Vec2){0}))
        box_add(&survey->central, point);
    box_add(&survey->all, point);
}

/* The middles of a box's faces stand for what is in it. */
static void note_box(Survey *survey, const Transform *to_world, const Box *box) {
    for (int face = 0; face < 6 && !box_is_empty(box); face++) {
        Point point = box_centre(box);
        point.at[face / 2] = (face % 2 ? box->high : box->low).at[face / 2];
        note_point(survey, transform_point(to_world, point));
    }
}

bool subject_centre(Context *ctx, const Scene *scene, Vec3 *centre) {
    const Vec3 origin = *centre = -vector_of(scene->origin);
    SCOPED_MEMORY Box *groups = group_boxes(scene);
    if (!groups)
        return out_of_memory(ctx, (double)scene->groups * sizeof(Box));
    Survey survey = {.central = EMPTY_BOX, .seen = EMPTY_BOX, .all = EMPTY_BOX};
    if (!lens_pinhole(&(Context){0}, &scene->camera, (Size){0}, &survey.camera))
        survey.camera = (Pinhole){0};
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->group || shape->material == scene->ground)
            continue;
        if (shape->kind != SHAPE_MESH)
            note_box(&survey, &shape->to_world, &UNIT_BOX);
        for (size_t v = 0; v < shape->mesh.vertex_count; v++)
            note_point(&survey, point_of(shape->mesh.positions[v]));
    }
    for (size_t i = 0; i < scene->instances.count; i++)
        note_box(&survey, &scene->instances.items[i].to_world,
                 &groups[scene->instances.items[i].group]);

    const Box *box = box_is_empty(&survey.seen) ? &survey.all : &survey.seen;
    if (box_is_empty(box))
        return true;
    const Vec3 offset =
        vector_of(box_centre(box_is_empty(&survey.central) ? box : &survey.central)) - origin;
    const float away = length(offset) / max_f(length(offset_between(box->low, box->high)), 1e-30f);
    *centre += offset * clamp_f((away - NEAR_ORIGIN) / (FAR_FROM_ORIGIN - NEAR_ORIGIN), 0, 1);
    return true;
}
