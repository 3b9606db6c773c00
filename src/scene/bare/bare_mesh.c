/* A mesh file as a whole scene: its own materials, a camera that frames it, and white light. */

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
    double copied; /* Triangles. */
} Builder;

static bool make_surface(Builder *builder, const Pbr *pbr, Shape *surface) {
    Context *ctx = builder->asset->ctx;
    Scene *scene = builder->asset->scene;
    surface->material =
        builder->asset->failed ? NULL : builder->plugins->import_material(ctx, scene, pbr);
    surface->emission = pbr->emission;
    if (pbr->transmission)
        scene->max_depth = MAX_DEPTH_WITH_GLASS;
    if (!surface->material || is_black(pbr->absorption))
        return surface->material != NULL;
    scene->has_volume_integrator = true;
    surface->interior = (uint32_t)scene->media.count + 1;
    return LIST_PUSH(ctx, &scene->media, (Medium){.sigma_t = pbr->absorption});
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
    return make_surface(builder, &pbr, surface) ? surface : NULL;
}

/* Takes the mesh. */
static bool add_shape(Builder *builder, Shape shape, Mesh *mesh, const Transform *to_world) {
    Context *ctx = builder->asset->ctx;
    Scene *scene = builder->asset->scene;
    shape.kind = SHAPE_MESH, shape.to_world = *to_world, shape.mesh = *mesh;
    *mesh = (Mesh){0};
    if (is_mirror(to_world))
        mesh_reverse_winding(&shape.mesh);
    return scene_add_shape(ctx, scene, &shape) &&
           (!shape.emission ||
            LIST_PUSH(ctx, &scene->emitters,
                      builder->plugins->area_emitter((uint32_t)scene->shapes.count - 1)));
}

/* An instance cannot emit, so a lamp is copied to each of its places. */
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
        } else if (surface->emission) {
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

bool bare_mesh_read(Context *ctx, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene) {
    SCOPED(asset_free) Asset asset = {ctx, scene->name, scene, .flip_v = true};
    if (!asset_read(&asset) || !frame_camera(&asset, opts, &scene->camera) ||
        !cull_back_faces(&asset, transform_point(&scene->camera.to_world, (Point){{0}})))
        return false;
    scene->filter = BOX_FILTER;
    scene->max_depth = MAX_DEPTH;
    SCOPED_MEMORY Shape *surfaces = allocate(ctx, asset.materials.count + 2, sizeof(Shape));
    Builder builder = {&asset, plugins, surfaces};
    bool ok = surfaces && LIST_PUSH(ctx, &scene->emitters, plugins->constant_emitter(WHITE));
    for (size_t i = 0; ok && i < asset.objects.count; i++)
        ok = add_object(&builder, &asset.objects.items[i]);
    if (scene->shapes.count == 0)
        asset_warn(&asset, "the camera is behind every surface, and they are single-sided");
    for (size_t i = 0; ok && i < asset.warnings.count; i++)
        warn(ctx, "%s: %s", scene->name, asset.warnings.items[i]);
    return ok;
}
