#include "scene/mesh/asset.h"

#include "base/limits.h"
#include "scene/mesh/weld.h"

#include <jansson.h>

enum { MOST_WARNINGS = 20 };

void asset_free(Asset *asset) {
    for (size_t i = 0; i < asset->objects.count; i++) {
        Object *object = &asset->objects.items[i];
        for (size_t p = 0; p < object->parts.count; p++)
            mesh_free(&object->parts.items[p].mesh);
        free(object->parts.items);
        free(object->placements.items);
    }
    for (size_t i = 0; i < asset->warnings.count; i++)
        free(asset->warnings.items[i]);
    free(asset->objects.items);
    free(asset->materials.items);
    free(asset->cameras.items);
    free(asset->lamps.items);
    names_free(&asset->names);
    json_decref(asset->moved);
    finder_free(&asset->finder);
    free(asset->warnings.items);
}

void asset_reject(Asset *asset, lumat_status status, const char *format, ...) {
    FORMAT_LINE(cause, format);
    if (!asset->failed)
        record_failure(asset->ctx, status, "%s: %s", asset->path, cause);
    asset->failed = true;
}

bool asset_check(Asset *asset, bool ok) {
    if (!ok)
        asset_reject(asset, asset->ctx->status, "%s", asset->ctx->message);
    return ok && !asset->failed;
}

bool asset_check_triangles(Asset *asset, double triangles) {
    return triangles <= MAX_TRIANGLES ||
           asset_fail(asset, LUMAT_ERROR_LIMIT, "the mesh is past the limit of %d triangles",
                      MAX_TRIANGLES);
}

void asset_warn(Asset *asset, const char *format, ...) {
    FORMAT_LINE(line, format);
    for (size_t i = 0; i < asset->warnings.count; i++)
        if (strcmp(asset->warnings.items[i], line) == 0)
            return;
    if (asset->warnings.count > MOST_WARNINGS)
        return;
    SCOPED_MEMORY char *kept = copy_text(
        asset->ctx, asset->warnings.count < MOST_WARNINGS ? line : "further warnings are left out");
    asset_check(asset, kept && LIST_PUSH(asset->ctx, &asset->warnings, TAKE(kept)));
}

Object *asset_add_object(Asset *asset) {
    return asset_check(asset, LIST_PUSH(asset->ctx, &asset->objects, (Object){0}))
               ? &asset->objects.items[asset->objects.count - 1]
               : NULL;
}

static bool is_finite(Vec3 v) { return isfinite(sum3(v) + v[3]); }

bool asset_place(Asset *asset, Object *object, const Transform *to_world) {
    const Vec3 reach = abs3(transform_column(to_world, X)) + abs3(transform_column(to_world, Y)) +
                       abs3(transform_column(to_world, Z));
    if (!is_finite(reach + transform_column(to_world, 3)))
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "a transform is NaN or infinite");
    return is_black(reach) ||
           asset_check(asset, LIST_PUSH(asset->ctx, &object->placements, *to_world));
}

static void clear_non_finite(Vec3 *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        if (!is_finite(values[i]))
            values[i] = BLACK;
}

/* A bad position is an error. Any other bad value counts as missing. */
static bool check_values(Asset *asset, Mesh *mesh) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (!is_finite(mesh->positions[v]))
            return asset_fail(asset, LUMAT_ERROR_FORMAT, "a vertex is NaN or infinite");
        if (mesh->uvs && !isfinite(mesh->uvs[v].x + mesh->uvs[v].y))
            mesh->uvs[v] = (Vec2){0, 0};
    }
    clear_non_finite(mesh->normals, mesh->vertex_count);
    clear_non_finite(mesh->tangents, mesh->vertex_count);
    clear_non_finite(mesh->colours, mesh->vertex_count);
    float peak = 0;
    for (size_t v = 0; asset->scene && mesh->colours && v < mesh->vertex_count; v++)
        peak = max_f(largest(mesh->colours[v]), peak);
    for (size_t v = 0; mesh->colours && peak > LEAST_CODE && v < mesh->vertex_count; v++)
        mesh->colours[v] = colour_of_codes(mesh->colours[v] / white_code(peak));
    for (size_t i = 0; i < mesh->attributes.count; i++) {
        const MeshAttribute *own = &mesh->attributes.items[i];
        clear_non_finite(own->values, own->per_face ? mesh->triangle_count : mesh->vertex_count);
    }
    return true;
}

bool asset_add_part(Asset *asset, Object *object, Mesh *mesh, uint32_t material) {
    if (mesh->triangle_count == 0)
        return true;
    asset->has_looks |= mesh->colours != NULL;
    if (!check_values(asset, mesh) ||
        !asset_check(asset, LIST_PUSH(asset->ctx, &object->parts, (Part){*mesh, material})))
        return false;
    *mesh = (Mesh){0};
    return true;
}

/* A counting sort of the triangles by material. */
static bool add_by_material(Asset *asset, Object *object, const Mesh *mesh,
                            const uint32_t *materials) {
    SCOPED_MEMORY uint32_t *starts =
        allocate(asset->ctx, asset->materials.count + 2, sizeof *starts);
    SCOPED_MEMORY uint32_t *sorted = allocate(asset->ctx, mesh->triangle_count, sizeof *sorted);
    if (!starts || !sorted)
        return asset_check(asset, false);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        starts[materials[t]]++;
    for (size_t m = 0; m <= asset->materials.count; m++)
        starts[m + 1] += starts[m];
    for (uint32_t t = mesh->triangle_count; t-- > 0;)
        sorted[--starts[materials[t]]] = t;
    for (uint32_t m = 0; m <= asset->materials.count; m++) {
        SCOPED(mesh_free) Mesh piece = {0};
        if (!asset_check(asset, mesh_extract(asset->ctx, mesh, sorted + starts[m],
                                             starts[m + 1] - starts[m], NULL, &piece)) ||
            !asset_add_part(asset, object, &piece, m))
            return false;
    }
    return true;
}

bool asset_add_whole(Asset *asset, Mesh *mesh, const uint32_t *materials) {
    Object *object = asset_add_object(asset);
    if (!object || !check_values(asset, mesh) ||
        !asset_check(asset,
                     LIST_PUSH(asset->ctx, &object->placements, translation(asset->origin)) &&
                         (!asset->scene || mesh_crease(asset->ctx, mesh))))
        return false;
    for (size_t v = 0; asset->flip_v && mesh->uvs && v < mesh->vertex_count; v++)
        mesh->uvs[v].y = 1 - mesh->uvs[v].y;
    for (size_t t = 1; materials && t < mesh->triangle_count; t++)
        if (materials[t] != materials[0])
            return add_by_material(asset, object, mesh, materials);
    return asset_add_part(asset, object, mesh, materials ? materials[0] : 0);
}

/* Its images were converted as they were read. */
static void convert_factors(const Asset *asset, const Texture *texture) {
    if (!texture)
        return;
    asset->scene->textures.items[texture->index]->colour = from_rec709(asset->ctx, texture->colour);
    convert_factors(asset, texture->factor);
    convert_factors(asset, texture->squares[0]);
    convert_factors(asset, texture->squares[1]);
}

/* A colour this far above 1 can only be in codes from 0 to 255. */
static void settle_base_colour(const Asset *asset, const Texture *texture) {
    if (!texture)
        return;
    Rgb *colour = &asset->scene->textures.items[texture->index]->colour;
    *colour =
        min3(largest(*colour) > LEAST_CODE ? colour_of_codes(*colour / 255) : *colour, splat3(1));
    settle_base_colour(asset, texture->factor);
}

uint32_t asset_add_material(Asset *asset, Pbr material) {
    if (asset->scene && !asset->failed)
        settle_base_colour(asset, material.base);
    if (asset->scene && !asset->failed && asset->ctx->files.works_in_acescg) {
        convert_factors(asset, material.base);
        convert_factors(asset, material.emission);
        convert_factors(asset, material.specular_f0);
        convert_factors(asset, material.sheen);
        material.absorption = from_rec709(asset->ctx, material.absorption);
    }
    asset_check(asset, LIST_PUSH(asset->ctx, &asset->materials, material));
    return (uint32_t)asset->materials.count;
}

const char *asset_name(Asset *asset, const char *name) {
    SCOPED_MEMORY char *copy = copy_text(asset->ctx, name ? name : "");
    return asset_check(asset, copy && LIST_PUSH(asset->ctx, &asset->names, TAKE(copy)))
               ? asset->names.items[asset->names.count - 1]
               : "";
}

/* With no scale, and turned so that its +Z is the node's -Z. False if the node is scaled flat. */
static bool facing_back(const Transform *node, Transform *result) {
    const Frame axes = transform_axes(node);
    if (!look_at((Point){{0}}, point_of(-axes.n), point_of(axes.t), result))
        return false;
    for (int axis = X; axis <= Z; axis++)
        result->m[axis][3] = node->m[axis][3];
    return is_finite(transform_column(result, 3));
}

void asset_add_camera(Asset *asset, AssetCamera camera, const Transform *node) {
    const Lens *lens = &camera.lens;
    for (size_t k = 0; k < COUNT_OF(camera.names); k++)
        camera.names[k] = asset_name(asset, camera.names[k]);
    if (facing_back(node, &camera.lens.to_world) && lens->fov > 1e-6 && lens->fov < 179.9999 &&
        lens->near >= 0 && lens->near < 1e30f && lens->far > lens->near)
        asset_check(asset, LIST_PUSH(asset->ctx, &asset->cameras, camera));
    else
        asset_warn(asset, "camera %zu sees nothing, and is left out", camera.number);
}

void asset_add_lamp(Asset *asset, Lamp lamp, const Transform *node) {
    lamp.colour = from_rec709(asset->ctx, lamp.colour);
    if (facing_back(node, &lamp.to_world))
        asset_check(asset, LIST_PUSH(asset->ctx, &asset->lamps, lamp));
}

const Texture *asset_texture(Asset *asset, Texture texture) {
    static const Texture AFTER_FAILURE = {.kind = TEXTURE_CONSTANT};
    if (asset->failed)
        return &AFTER_FAILURE;
    const Texture *added = scene_add_texture(asset->ctx, asset->scene, texture);
    asset_check(asset, added != NULL);
    return added ? added : &AFTER_FAILURE;
}

const Texture *asset_constant(Asset *asset, Rgb colour) {
    return asset_texture(asset, texture_of(TEXTURE_CONSTANT, colour));
}

/* The normal is 2 * colour - 1, so the colours are scaled about a half. */
const Texture *asset_normal_map(Asset *asset, Texture bitmap, float strength) {
    bitmap.colour = (Rgb){strength, strength, 1};
    bitmap.offset = (WHITE - bitmap.colour) / 2;
    return asset_texture(asset, bitmap);
}

static Decoding decoding_of(const Asset *asset, bool raw) {
    return (Decoding){raw                      ? AS_DATA
                      : asset->images_are_srgb ? AS_SRGB
                                               : AS_COLOUR,
                      .straight_alpha = true, .is_texture = true};
}

const Image *asset_decode_image(Asset *asset, const char *name, Bytes bytes, bool raw) {
    const Image *image = asset->failed ? NULL
                                       : scene_decode_image(asset->ctx, asset->scene, name, bytes,
                                                            decoding_of(asset, raw));
    asset_check(asset, image != NULL);
    return image;
}

/* glTF has no tiles of its own, and its exporters give each one a material. */
void asset_read_map(Asset *asset, const char *referrer, const char *name, bool raw, bool needed,
                    Texture *bitmap) {
    Context attempt = *asset->ctx;
    if (!asset->failed &&
        scene_read_bitmap(needed ? asset->ctx : &attempt, asset->scene, &asset->finder, referrer,
                          name, !asset->images_are_srgb, decoding_of(asset, raw), bitmap))
        return;
    bitmap->image = NULL, bitmap->squares[0] = NULL;
    if (needed)
        asset_check(asset, false);
    else if (!asset->failed)
        asset_warn(asset, "a map is left out: %s", attempt.message);
}
