#include "scene/bare_mesh.h"

#include "base/file.h"
#include "image/srgb.h"
#include "scene/mesh_file.h"

#include <assimp/scene.h>

enum { PICTURE_SIDE = 1024, MAX_DEPTH = 8 };

/* The camera stands this many radii from the centre, and leaves this much room round the mesh. */
static const double DISTANCE = 4, MARGIN = 1.08, WIDEST_FOV = 120;

/* The field of view that holds every vertex in a square picture. */
static double framing_fov(const Scene *scene) {
    const Transform *pose = &scene->camera.to_world;
    const Frame axes = transform_axes(pose);
    float widest = 0;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Mesh *mesh = &scene->shapes.items[i].mesh;
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            const Vec3 local = to_local(&axes, mesh->positions[v] - transform_column(pose, 3));
            widest = max_f(max_f(fabsf(local[X]), fabsf(local[Y])) / max_f(local[Z], 0), widest);
        }
    }
    return fmin(2 * atan(widest * MARGIN) * 180 / M_PI, WIDEST_FOV);
}

static bool frame_camera(Context *ctx, const lumat_scene_opts *opts, Scene *scene) {
    Point low, high, centre;
    if (!scene_bounds(scene, &low, &high))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the mesh has no faces", scene->name);
    if (!(opts->fov >= 0 && opts->fov < 180))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a field of view must be between 0 and 180 degrees");
    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] = (low.at[axis] + high.at[axis]) / 2;
    Point eye = centre;
    eye.at[Z] += DISTANCE * length(vector_of(high) - vector_of(low)) / 2;
    if (opts->eye)
        eye = (Point){{opts->eye[X], opts->eye[Y], opts->eye[Z]}};

    Lens *camera = &scene->camera;
    *camera =
        (Lens){.fov_axis = FOV_SMALLER, .far = INFINITY, .size = {PICTURE_SIDE, PICTURE_SIDE}};
    if (!look_at(eye, centre, (Point){{0, 1, 0}}, &camera->to_world) &&
        !look_at(eye, centre, (Point){{0, 0, -1}}, &camera->to_world))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: the eye is at the centre of the mesh",
                    scene->name);
    camera->fov = opts->fov > 0 ? opts->fov : framing_fov(scene);
    return true;
}

/* glTF's vertex colours are linear. Scanners write sRGB in every other format. */
static void linearise_colours(const char *path, Mesh *mesh) {
    if (!mesh->colours || has_extension(path, ".gltf") || has_extension(path, ".glb"))
        return;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (int c = 0; c < 3; c++)
            mesh->colours[v][c] = srgb_to_linear(mesh->colours[v][c]);
}

bool bare_mesh_read(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene) {
    SCOPED(import_release) const struct aiScene *imported = import_file(ctx, scene->name, true);
    if (!imported)
        return false;
    for (unsigned p = 0; p < imported->mNumMeshes; p++) {
        SCOPED(mesh_free) Mesh mesh = {0};
        if (!mesh_from_parts(ctx, scene->name, &imported->mMeshes[p], 1, true, &mesh))
            return false;
        if (mesh.triangle_count == 0)
            continue;
        linearise_colours(scene->name, &mesh);
        Shape shape = {.kind = SHAPE_MESH, .to_world = IDENTITY, .mesh = mesh};
        shape.material = plugins->import_material(ctx, scene, imported, imported->mMeshes[p]);
        if (!shape.material)
            return false;
        mesh = (Mesh){0};
        if (!scene_add_shape(ctx, scene, &shape))
            return false;
    }
    scene->filter = BOX_FILTER;
    scene->max_depth = MAX_DEPTH;
    return LIST_PUSH(ctx, &scene->emitters, plugins->constant_emitter(WHITE)) &&
           frame_camera(ctx, opts, scene);
}
