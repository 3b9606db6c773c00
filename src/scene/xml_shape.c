/* <shape>, with the material and area emitter inside it. */
#include "scene/mesh_file.h"
#include "scene/xml_plugins.h"

static void read_surface(Loader *loader, const Element *plugin, Shape *shape) {
    const Element *emitter = next_nested(loader, plugin, "emitter");
    if (emitter)
        loader->plugins->read_emitter(loader, emitter, shape);
    Element *bsdf = next_nested(loader, plugin, "bsdf");
    shape->material = bsdf ? loader->plugins->read_bsdf(loader, bsdf)
                           : loader->plugins->default_bsdf(loader, plugin, emitter ? 0 : 0.5f);
    shape->interior = get_medium(loader, plugin, "interior");
    shape->exterior = get_medium(loader, plugin, "exterior");
}

static void read_sphere(Loader *loader, const Element *plugin, Shape *shape) {
    const double radius = get_bounded(loader, plugin, "radius", 1, 1e-30, 1e30);
    const Transform sized = scaling((Point){{radius, radius, radius}});
    const Transform moved = translation(get_point(loader, plugin, "center", (Point){{0}}));
    const Transform own = transform_then(&sized, &moved);
    shape->kind = SHAPE_SPHERE;
    shape->to_world = transform_then(&own, &shape->to_world);
    if (uniform_scale(&shape->to_world) == 0)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a sphere must be scaled alike on every axis");
}

static void read_mesh(Loader *loader, const Element *plugin, Shape *shape) {
    const bool flat = get_boolean(loader, plugin, "face_normals", false);
    const bool flip_v = get_boolean(loader, plugin, "flip_tex_coords", has_type(plugin, "obj"));
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    if (!path || !succeeded(loader, plugin, mesh_read(loader->ctx, path, flip_v, &shape->mesh)))
        return;
    if (flat)
        release_memory(&shape->mesh.normals);
    shape->wants_smoothing = !flat && !shape->mesh.normals;
}

void read_shape(Loader *loader, const Element *plugin) {
    Shape shape = {.kind = SHAPE_MESH};
    const bool is_file = has_type(plugin, "obj") || has_type(plugin, "ply");
    if (has_type(plugin, "rectangle"))
        succeeded(loader, plugin, mesh_rectangle(loader->ctx, &shape.mesh));
    else if (has_type(plugin, "cube"))
        succeeded(loader, plugin, mesh_cube(loader->ctx, &shape.mesh));
    else if (has_type(plugin, "disk"))
        shape.kind = SHAPE_DISK;
    else if (!is_file && !has_type(plugin, "sphere"))
        reject_type(loader, plugin, "obj, ply, rectangle, cube, sphere and disk");

    shape.to_world = get_transform(loader, plugin, "to_world");
    shape.flip_normals = get_boolean(loader, plugin, "flip_normals", false);
    read_surface(loader, plugin, &shape);
    if (has_type(plugin, "cube") && get_boolean(loader, plugin, "face_normals", false))
        release_memory(&shape.mesh.normals);
    if (has_type(plugin, "sphere"))
        read_sphere(loader, plugin, &shape);
    if (is_file)
        read_mesh(loader, plugin, &shape);
    finish_plugin(loader, plugin);

    if (loader->failed)
        mesh_free(&shape.mesh);
    else
        succeeded(loader, plugin, scene_add_shape(loader->ctx, loader->scene, &shape));
}
