/* <shape>, with the material and area emitter inside it. */
#include "scene/mesh_file.h"
#include "scene/xml_plugins.h"

static void read_surface(Loader *loader, const Element *plugin, Shape *shape) {
    const Element *emitter = next_nested(loader, plugin, "emitter");
    if (emitter && shape->group)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a shape in a shapegroup cannot be an emitter");
    if (emitter)
        loader->plugins->read_emitter(loader, emitter, shape);
    Element *bsdf = next_nested(loader, plugin, "bsdf");
    shape->material = bsdf ? loader->plugins->read_bsdf(loader, bsdf)
                           : loader->plugins->default_bsdf(loader, plugin, emitter ? 0 : 0.5f);
    shape->interior = get_medium(loader, plugin, "interior");
    shape->exterior = get_medium(loader, plugin, "exterior");
}

static void read_rectangle(Loader *loader, const Element *plugin, Shape *shape) {
    succeeded(loader, plugin, mesh_rectangle(loader->ctx, &shape->mesh));
}

static void read_cube(Loader *loader, const Element *plugin, Shape *shape) {
    succeeded(loader, plugin, mesh_cube(loader->ctx, &shape->mesh));
    if (get_boolean(loader, plugin, "face_normals", false))
        release_memory(&shape->mesh.normals);
}

static void read_disk(Loader *loader, const Element *plugin, Shape *shape) {
    (void)loader, (void)plugin;
    shape->kind = SHAPE_DISK;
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
    Point origin;
    if (!path ||
        !succeeded(loader, plugin, mesh_read(loader->ctx, path, flip_v, &shape->mesh, &origin)))
        return;
    shape_set_origin(shape, origin);
    shape_choose_normals(shape, flat);
}

/* The table of shapes. A reader is given one that has its transform and its surface. */
static const struct {
    const char *types[2];
    void (*read)(Loader *loader, const Element *plugin, Shape *shape);
} SHAPES[] = {
    {{"obj", "ply"}, read_mesh},     {{"serialized"}, read_serialized},
    {{"rectangle"}, read_rectangle}, {{"cube"}, read_cube},
    {{"sphere"}, read_sphere},       {{"disk"}, read_disk},
    {{"cylinder"}, read_cylinder},
};

static void read_single_shape(Loader *loader, const Element *plugin, uint32_t group) {
    size_t row = 0;
    TypeNames known = {"shapegroup, instance"};
    while (row < COUNT_OF(SHAPES) && !has_any_type(plugin, SHAPES[row].types, &known))
        row++;
    if (row == COUNT_OF(SHAPES)) {
        reject_type(loader, plugin, known.text);
        return;
    }
    Shape shape = {SHAPE_MESH, get_transform(loader, plugin, "to_world"), .group = group};
    shape.flip_normals = get_boolean(loader, plugin, "flip_normals", false);
    read_surface(loader, plugin, &shape);
    SHAPES[row].read(loader, plugin, &shape);
    finish_plugin(loader, plugin);

    if (loader->failed)
        mesh_free(&shape.mesh);
    else
        succeeded(loader, plugin, scene_add_shape(loader->ctx, loader->scene, &shape));
}

void read_shape(Loader *loader, Element *plugin, uint32_t group) {
    if (has_type(plugin, "shapegroup"))
        read_shapegroup(loader, plugin);
    else if (has_type(plugin, "instance"))
        read_instance(loader, plugin);
    else
        read_single_shape(loader, plugin, group);
}
