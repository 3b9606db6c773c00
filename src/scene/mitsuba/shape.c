/* <shape>, with the material and area emitter inside it. */
#include "scene/bare/bare_mesh.h"
#include "scene/bare/mesh_file.h"
#include "scene/mitsuba/elements.h"

/* shapegroup: shapes that show only through instances, which share their memory.
 *     <shape>      any number, but no emitter, instance or other shapegroup
 * instance: a shapegroup in one more place.
 *     <ref>        to the shapegroup; or the shapegroup itself
 *     to_world     any transform that has an inverse */
static void read_member(Loader *loader, Element *plugin, uint32_t group) {
    plugin->was_read = true;
    if (has_type(plugin, "instance") || has_type(plugin, "shapegroup"))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a shapegroup cannot hold an instance or another shapegroup");
    else
        read_shape(loader, plugin, group);
}

uint32_t read_shapegroup(Loader *loader, Element *plugin) {
    if (plugin->number)
        return plugin->number;
    plugin->number = ++loader->scene->groups;
    for (Element *child = plugin->first_child; child && !loader->failed; child = child->next)
        if (has_tag(child, "shape"))
            read_member(loader, child, plugin->number);
    finish_plugin(loader, plugin);
    return plugin->number;
}

void read_instance(Loader *loader, const Element *plugin) {
    Instance instance = {.to_world = get_transform(loader, plugin, "to_world")};
    if (!transform_inverse_rows(&instance.to_world, &(Frame){0}))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "an instance's transform must not flatten it, and must scale by 1e-9 to 1e9");
    Element *group = next_nested(loader, plugin, "shape");
    if (group && has_type(group, "shapegroup"))
        instance.group = read_shapegroup(loader, group);
    else
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "an instance needs a <ref> to a shapegroup");
    finish_plugin(loader, plugin);
    if (!loader->failed)
        succeeded(loader, plugin, LIST_PUSH(loader->ctx, &loader->scene->instances, instance));
}

/* cylinder: an open tube. u runs round it, and v from p0 to p1.
 *     p0, p1     the ends of its axis, (0, 0, 0) and (0, 0, 1)
 *     radius     1
 *     to_world   must keep it round and upright */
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

/* The caller may replace one that has an id. */
static const Material *read_named_bsdf(Loader *loader, Element *bsdf) {
    const Material *own = loader->plugins->read_bsdf(loader, bsdf);
    const char *file =
        loader->failed ? NULL : replacement_for(loader->opening, attribute(bsdf, "id"));
    const Material *given =
        file ? read_material_file(loader->ctx, loader->scene, loader->plugins, file, NULL) : own;
    return succeeded(loader, bsdf, given != NULL) ? given : own;
}

/* It leaves a shape that gives no material without one. */
static void read_surface(Loader *loader, const Element *plugin, Shape *shape) {
    const Element *emitter = next_nested(loader, plugin, "emitter");
    if (emitter && shape->group)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a shape in a shapegroup cannot be an emitter");
    if (emitter)
        loader->plugins->read_emitter(loader, emitter, shape);
    Element *bsdf = next_nested(loader, plugin, "bsdf");
    if (bsdf || emitter)
        shape->material =
            bsdf ? read_named_bsdf(loader, bsdf) : loader->plugins->default_bsdf(loader, plugin, 0);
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

/* A file that has materials of its own adds its parts itself, and leaves the shape's mesh empty. */
static void read_mesh(Loader *loader, const Element *plugin, Shape *shape) {
    const bool flat = get_boolean(loader, plugin, "face_normals", false);
    const bool flip_v = get_boolean(loader, plugin, "flip_tex_coords", has_type(plugin, "obj"));
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    SCOPED(asset_free)
    Asset asset = {loader->ctx, path, .flip_v = flip_v, .opening = loader->opening};
    if (!path || !succeeded(loader, plugin, asset_read(&asset)))
        return;
    if (!shape->material && asset.has_looks) {
        succeeded(loader, plugin,
                  add_mesh_file(loader->ctx, path, loader->opening, shape, flat, loader->scene));
        return;
    }
    Point origin;
    if (!succeeded(loader, plugin, asset_join(&asset, &shape->mesh, &origin)))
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

    const bool was_added = SHAPES[row].read == read_mesh && shape.mesh.triangle_count == 0;
    if (!shape.material && !was_added)
        shape.material = loader->plugins->default_bsdf(loader, plugin, 0.5f);
    if (loader->failed || was_added)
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
