#include "scene/open/load.h"

#include "base/text/numbering.h"
#include "scene/aim.h"
#include "scene/bare/bare_mesh.h"
#include "scene/mitsuba/elements.h"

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

/* A floor that reaches the horizon, added to a scene that is already in place. */
static bool add_ground(Context *ctx, const lumat_ground *ground, const Plugins *plugins,
                       Scene *scene) {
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

static const char BUILTIN[] = "builtin:";

/* Embree silently drops what lies past about 1e18, and squared areas overflow well before. */
static const double MAX_EXTENT = 1e9;

static bool read_builtin(Context *ctx, Opening *opening, Scene *scene) {
    char names[256] = "";
    for (const BuiltinScene *builtin = BUILTIN_SCENES; builtin->name; builtin++) {
        if (strcmp(builtin->name, scene->name + strlen(BUILTIN)) == 0)
            return xml_scene_read(ctx, builtin->xml, opening, scene);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s%s", *names ? ", " : "",
                 BUILTIN, builtin->name);
    }
    return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: no such scene; the built-in ones are %s",
                scene->name, names);
}

/* What the caller does not say of an XML scene's camera stays as it is. */
static bool move_sensor(Context *ctx, const lumat_scene_opts *opts, Scene *scene) {
    Lens *camera = &scene->camera;
    Box box = {0};
    if (opts->eye && !opts->look_at && !scene_bounds(scene, &box.low, &box.high))
        box = (Box){0};
    const Point eye = point_at(opts->eye, transform_point(&camera->to_world, (Point){{0}}));
    return ((!opts->eye && !opts->look_at) ||
            aim_lens(ctx, scene->name, eye, point_at(opts->look_at, box_centre(&box)), camera)) &&
           follow_shot(ctx, opts, camera);
}

static bool read_scene(Context *ctx, const char *names, Opening *opening, Scene *scene) {
    const lumat_scene_opts *opts = opening->opts;
    const bool builtin = strncmp(scene->name, BUILTIN, strlen(BUILTIN)) == 0;
    if (!builtin && !has_extension(scene->name, ".xml"))
        return opts->define_count == 0
                   ? bare_mesh_read(ctx, names, opening, scene)
                   : fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: a mesh has no parameters to define",
                          scene->name);
    opening->moves = has_tracked_camera(opts);
    SCOPED(file_unmap) Bytes xml = {0};
    return (builtin
                ? read_builtin(ctx, opening, scene)
                : file_map(ctx, scene->name, &xml) && xml_scene_read(ctx, xml, opening, scene)) &&
           move_sensor(ctx, opts, scene);
}

/* Rays reach a group through the inverse. Files hide things by scaling them to nothing. */
static void drop_flat_instances(Context *ctx, Scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < scene->instances.count; i++)
        if (transform_inverse_rows(&scene->instances.items[i].to_world, &(Frame){0}))
            scene->instances.items[kept++] = scene->instances.items[i];
    if (kept < scene->instances.count)
        warn(ctx,
             "%s: instances that are scaled flat, or by more than 1e9, are left out: %zu of %zu",
             scene->name, scene->instances.count - kept, scene->instances.count);
    scene->instances.count = kept;
}

/* Of its other attributes, only those named for a colour are taken for one. */
static void convert_mesh_colours(Mesh *mesh, Primaries primaries) {
    const Frame matrix = colour_matrix(REC709, primaries);
    for (size_t v = 0; mesh->colours && v < mesh->vertex_count; v++)
        mesh->colours[v] = convert_colour(&matrix, mesh->colours[v]);
    for (size_t k = 0; k < mesh->attributes.count; k++) {
        const MeshAttribute *own = &mesh->attributes.items[k];
        const size_t count = own->per_face ? mesh->triangle_count : mesh->vertex_count;
        for (size_t i = 0; strcasestr(own->name.text, "col") && i < count; i++)
            own->values[i] = convert_colour(&matrix, own->values[i]);
    }
}

/* The point of the shapes' box that is nearest to the camera. */
static bool choose_origin(Context *ctx, Scene *scene) {
    Point low, high;
    const bool has_shapes = scene_bounds(scene, &low, &high);
    for (int axis = 0; axis < 3; axis++) {
        const double eye = scene->camera.to_world.m[axis][3];
        scene->origin.at[axis] = has_shapes ? fmin(fmax(eye, low.at[axis]), high.at[axis]) : eye;
        if (has_shapes && !(fmax(high.at[axis], eye) - fmin(low.at[axis], eye) <= MAX_EXTENT))
            return fail(ctx, LUMAT_ERROR_LIMIT,
                        "%s: the scene is wider than the limit of 1e9 units", scene->name);
    }
    return true;
}

static bool place_everything(Context *ctx, Scene *scene) {
    transform_measure_from(&scene->camera.to_world, scene->origin);
    for (size_t i = 0; i < scene->emitters.count; i++)
        transform_measure_from(&scene->emitters.items[i].to_world, scene->origin);
    for (size_t i = 0; i < scene->projectors.count; i++)
        transform_measure_from(&scene->projectors.items[i].lens.to_world, scene->origin);
    for (size_t i = 0; i < scene->instances.count; i++)
        transform_measure_from(&scene->instances.items[i].to_world, scene->origin);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        Shape *shape = &scene->shapes.items[i];
        if (!shape->group)
            transform_measure_from(&shape->to_world, scene->origin);
        if (shape->kind != SHAPE_MESH)
            continue;
        mesh_transform(&shape->mesh, &shape->to_world);
        shape->to_world = IDENTITY;
        if (shape->wants_smoothing && !mesh_smooth(ctx, &shape->mesh))
            return false;
    }
    return true;
}

Scene *scene_load(Context *ctx, const char *name, const lumat_scene_opts *opts,
                  const Plugins *plugins, const Scene *earlier) {
    SCOPED(opening_free) Opening opening = {0};
    SCOPED(scene_release) Scene *scene = allocate(ctx, 1, sizeof(Scene));
    if (!scene || !opening_start(ctx, opts, plugins, &opening))
        return NULL;
    const FileName own = with_number(name, opts->frame ? *opts->frame : 0);
    scene->name = copy_text(ctx, opts->frame && is_sequence(name) ? own.text : name);
    scene->lender = earlier;
    scene->max_depth = -1;
    scene->primaries = working_space(ctx);
    if (!scene->name || !read_scene(ctx, name, &opening, scene) ||
        !opening_finish(ctx, &opening, scene->name))
        return NULL;
    drop_flat_instances(ctx, scene);
    for (size_t i = 0; ctx->files.works_in_acescg && i < scene->shapes.count; i++)
        convert_mesh_colours(&scene->shapes.items[i].mesh, scene->primaries);
    return choose_origin(ctx, scene) && place_everything(ctx, scene) &&
                   (!opts->ground || add_ground(ctx, opts->ground, plugins, scene))
               ? TAKE(scene)
               : NULL;
}
