#include "scene/ground.h"

/* It reaches this many times as far as the camera and the shapes. A wider one would have its hits
 * rounded too coarsely. */
static const double REACH = 1000;

static bool check_ground(Context *ctx, const lumat_ground *ground, const Scene *scene, double low,
                         double high) {
    const Rgb albedo = load3(ground->albedo);
    const double y = ground->height - scene->origin.at[Y];
    if (!isfinite(sum3(albedo)) || largest(-albedo) > 0 || largest(albedo) > 1 || sum3(albedo) == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the ground's albedo must be from 0 to 1, and not black");
    if (!(y < scene->camera.to_world.m[Y][3] && y < high && y > low - 1e6 * (high - low + 1)))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: the ground at y = %g must be under the camera and the subject, whose "
                    "lowest point is at y = %g",
                    scene->name, ground->height, low + scene->origin.at[Y]);
    return true;
}

bool add_ground(Context *ctx, const lumat_ground *ground, const Plugins *plugins, Scene *scene) {
    Point low, high;
    const bool has_shapes = scene_bounds(scene, &low, &high);
    if (!has_shapes)
        low = high = (Point){{0}};
    if (!check_ground(ctx, ground, scene, low.at[Y], has_shapes ? high.at[Y] : INFINITY))
        return false;
    const double y = ground->height - scene->origin.at[Y];
    double size = fabs(y);
    for (int axis = 0; axis < 3; axis++)
        size =
            fmax(size, fmax(high.at[axis] - low.at[axis], fabs(scene->camera.to_world.m[axis][3])));

    scene->ground_albedo = load3(ground->albedo);
    const Texture *albedo =
        scene_add_texture(ctx, scene, texture_of(TEXTURE_CONSTANT, scene->ground_albedo));
    Shape shape = {SHAPE_MESH, IDENTITY};
    scene->ground = shape.material =
        albedo ? plugins->import_material(ctx, scene, &(Pbr){PBR_MATTE, albedo}) : NULL;
    if (!shape.material || !mesh_rectangle(ctx, &shape.mesh))
        return false;
    const double side = fmin(REACH * size, 1e9);
    mesh_transform(&shape.mesh, &(Transform){{{side, 0, 0, 0}, {0, 0, 1, y}, {0, -side, 0, 0}}});
    return scene_add_shape(ctx, scene, &shape);
}
