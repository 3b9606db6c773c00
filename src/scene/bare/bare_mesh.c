/* A mesh file as a whole scene: its own materials, lamps and camera, and white light. Or as a part
 * of one. */

#include "scene/bare/bare_mesh.h"

#include "scene/bare/framing.h"
#include "scene/bare/mesh_file.h"
#include "scene/mesh/weld.h"

/* Each wall of a glass takes two of a path's segments. */
enum { MAX_DEPTH = 8, MAX_DEPTH_WITH_GLASS = 32 };

typedef struct {
    Asset *asset;
    const Plugins *plugins;
    Shape
        *surfaces; /* For each of the asset's materials, then for none, then for vertex colours. */
    const Shape *like; /* What an XML scene says of the whole file, or NULL. */
    bool flat;
    double copied; /* Triangles. */
} Builder;

static bool make_surface(Builder *builder, Pbr pbr, Shape *surface) {
    Context *ctx = builder->asset->ctx;
    Scene *scene = builder->asset->scene;
    const Plugins *plugins = builder->plugins;
    const char *file = replacement_for(builder->asset->opening, pbr.name);
    if (builder->asset->failed ||
        (file && !(pbr.replacement = plugins->read_material_file(ctx, scene, plugins, file, &pbr))))
        return false;
    *surface = builder->like ? *builder->like : (Shape){0};
    surface->material = plugins->import_material(ctx, scene, &pbr);
    surface->emission = file || surface->group ? NULL : pbr.emission;
    if (!surface->material)
        return false;
    if (!builder->like && (pbr.transmission || surface->material->flags & BSDF_TRANSMITS))
        scene->max_depth = MAX_DEPTH_WITH_GLASS;
    if (file || is_black(pbr.absorption))
        return true;
    scene->has_volume_integrator |= !builder->like;
    surface->interior = (uint32_t)scene->media.count + 1;
    return LIST_PUSH(ctx, &scene->media, (Medium){.sigma_t = pbr.absorption});
}

/* A shape with all that the part's material gives it. NULL on failure. */
static const Shape *surface_of(Builder *builder, const Part *part) {
    Asset *asset = builder->asset;
    const bool painted = part->mesh.colours != NULL;
    Shape *surface =
        &builder->surfaces[part->material ? part->material - 1 : asset->materials.count + painted];
    if (surface->material)
        return surface;
    const Texture plain = painted ? texture_of(TEXTURE_VERTEX_COLOUR, WHITE)
                                  : texture_of(TEXTURE_CONSTANT, PLAIN_GREY);
    const Pbr pbr = part->material ? asset->materials.items[part->material - 1]
                                   : (Pbr){PBR_MATTE, asset_texture(asset, plain)};
    return make_surface(builder, pbr, surface) ? surface : NULL;
}

/* Takes the mesh. */
static bool add_shape(Builder *builder, Shape shape, Mesh *mesh, const Transform *to_world) {
    Context *ctx = builder->asset->ctx;
    Scene *scene = builder->asset->scene;
    shape.kind = SHAPE_MESH, shape.to_world = *to_world, shape.mesh = *mesh;
    *mesh = (Mesh){0};
    if (builder->flat)
        shape_choose_normals(&shape, true);
    if (is_mirror(to_world))
        mesh_reverse_winding(&shape.mesh);
    return scene_add_shape(ctx, scene, &shape) &&
           (!shape.emission ||
            LIST_PUSH(ctx, &scene->emitters,
                      builder->plugins->area_emitter((uint32_t)scene->shapes.count - 1)));
}

/* An instance cannot emit or lie in a group, so such a mesh is copied to each of its places. */
static bool add_copies(Builder *builder, const Object *object, const Shape *surface,
                       const Mesh *mesh) {
    builder->copied += (double)object->placements.count * mesh->triangle_count;
    bool ok = asset_check_triangles(builder->asset, builder->copied);
    for (size_t k = 0; ok && k < object->placements.count; k++) {
        SCOPED(mesh_free) Mesh copy = {0};
        ok = mesh_extract(builder->asset->ctx, mesh, NULL, mesh->triangle_count, NULL, &copy) &&
             add_shape(builder, *surface, &copy, &object->placements.items[k]);
    }
    return ok;
}

static bool add_object(Builder *builder, Object *object) {
    Scene *scene = builder->asset->scene;
    for (size_t k = 0; builder->like && k < object->placements.count; k++)
        object->placements.items[k] =
            transform_then(&object->placements.items[k], &builder->like->to_world);
    uint32_t group = 0;
    bool ok = true;
    for (size_t p = 0; ok && object->placements.count > 0 && p < object->parts.count; p++) {
        Part *part = &object->parts.items[p];
        if (part->mesh.triangle_count == 0)
            continue;
        const Shape *surface = surface_of(builder, part);
        if (!surface)
            return false;
        if (object->placements.count == 1) {
            ok = add_shape(builder, *surface, &part->mesh, object->placements.items);
        } else if (surface->emission || surface->group) {
            ok = add_copies(builder, object, surface, &part->mesh);
        } else {
            Shape shared = *surface;
            shared.group = group = group ? group : ++scene->groups;
            ok = add_shape(builder, shared, &part->mesh, &IDENTITY);
        }
    }
    for (size_t k = 0; ok && group && k < object->placements.count; k++)
        ok = LIST_PUSH(builder->asset->ctx, &scene->instances,
                       (Instance){group, object->placements.items[k]});
    return ok;
}

static bool add_objects(Asset *asset, const Shape *like, bool flat) {
    SCOPED_MEMORY Shape *surfaces = allocate(asset->ctx, asset->materials.count + 2, sizeof(Shape));
    Builder builder = {asset, asset->opening->plugins, surfaces, like, flat};
    for (size_t m = 0; m < asset->materials.count;
         m++) /* One that is out of sight has its name too. */
        replacement_for(asset->opening, asset->materials.items[m].name);
    bool ok = surfaces != NULL;
    for (size_t i = 0; ok && i < asset->objects.count; i++)
        ok = add_object(&builder, &asset->objects.items[i]);
    if (asset->scene->shapes.count == 0)
        asset_warn(asset, "the camera is behind every surface, and they are single-sided");
    for (size_t i = 0; ok && !asset->scene->lender && i < asset->warnings.count; i++)
        warn(asset->ctx, "%s: %s", asset->path, asset->warnings.items[i]);
    return ok;
}

static bool add_lights(Asset *asset) {
    const Plugins *plugins = asset->opening->plugins;
    const Texture *white = asset->lamps.count > 0 ? asset_constant(asset, WHITE) : NULL;
    bool ok = !asset->failed &&
              LIST_PUSH(asset->ctx, &asset->scene->emitters, plugins->constant_emitter(WHITE));
    for (size_t i = 0; ok && i < asset->lamps.count; i++)
        ok = LIST_PUSH(asset->ctx, &asset->scene->emitters,
                       plugins->lamp_emitter(&asset->lamps.items[i], white));
    return ok;
}

bool bare_mesh_read(Context *ctx, const char *names, Opening *opening, Scene *scene) {
    SCOPED(asset_free) Asset asset = {ctx, scene->name, scene, .flip_v = true, .opening = opening};
    scene->filter = BOX_FILTER;
    scene->max_depth = MAX_DEPTH;
    return asset_read(&asset) && choose_camera(&asset, names) &&
           cull_back_faces(&asset, &scene->camera) && add_lights(&asset) &&
           add_objects(&asset, NULL, false);
}

bool add_mesh_file(Context *ctx, const char *path, Opening *opening, const Shape *like, bool flat,
                   Scene *scene) {
    SCOPED(asset_free) Asset asset = {ctx, path, scene, .flip_v = true, .opening = opening};
    return asset_read(&asset) && add_objects(&asset, like, flat);
}
