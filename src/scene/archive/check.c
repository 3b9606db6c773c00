/* What a stored scene's numbers must be for tracing to be safe. Packing asks too, so that whatever
 * is stored can be read. */
#include "scene/archive/fields.h"

#include "base/limits.h"

#include <float.h>

/* Twice what loading allows, for rounding. A group's own space can be larger by its scale. */
static const double FARTHEST = 2e9, FARTHEST_IN_GROUP = 2e18;

static bool within(double x, double low, double high) { return x >= low && x <= high; }

/* `count` items of `stride` floats, of which the first `lanes` count. NULL passes. */
static bool floats_within(const void *items, size_t count, size_t stride, size_t lanes,
                          double reach) {
    const float *floats = items, most = (float)reach;
    bool ok = true;
    for (size_t i = 0; floats && i < count; i++)
        for (size_t k = 0; k < lanes; k++)
            ok &= fabsf(floats[i * stride + k]) <= most;
    return ok;
}

static bool are_finite(const void *floats, size_t count) {
    return floats_within(floats, count, 1, 1, FLT_MAX);
}

static bool colour_within(Rgb colour, double low, double high) {
    return within(colour[0], low, high) && within(colour[1], low, high) &&
           within(colour[2], low, high);
}

static bool transform_within(const Transform *transform, double reach) {
    bool ok = true;
    for (int i = 0; i < 12; i++)
        ok &= within(transform->m[i / 4][i % 4], -reach, reach);
    return ok;
}

bool is_allowed_size(Size size) {
    return within(size.width, 1, MAX_SIDE) && within(size.height, 1, MAX_SIDE) &&
           pixel_count(size) <= MAX_PIXELS;
}

/* Its film may have too many pixels, since a job can ask for another size. */
static bool is_sound_lens(const Lens *lens) {
    return transform_within(&lens->to_world, FARTHEST) &&
           within(uniform_scale(&lens->to_world), 0.99, 1.01) &&
           within(lens->fov, 1e-9, 179.9999) && floats_within(&lens->shift, 1, 2, 2, 100) &&
           floats_within(&lens->window, 1, 2, 2, 1e12) && within(lens->near, 0, 1e30f) &&
           lens->far >= lens->near && within(lens->aperture, 0, 1e9) &&
           within(lens->focus, lens->aperture > 0 ? 0.9e-9 : 0, 1.1e12) &&
           within(lens->size.width, 1, MAX_SIDE) && within(lens->size.height, 1, MAX_SIDE);
}

static const char *flaw_of_view(const Scene *scene) {
    const Filter *filter = &scene->filter;
    if (!is_sound_lens(&scene->camera))
        return "has a camera that is out of range";
    if (filter->kind == FILTER_BOX ? filter->radius != BOX_FILTER.radius
                                   : !within(filter->radius, 0.5, MAX_FILTER_RADIUS))
        return "has a filter that is out of range";
    if (scene->spp > MAX_SPP || scene->max_depth < -1)
        return "has a number of paths or a depth that is out of range";
    for (int axis = 0; axis < 3; axis++)
        if (!within(scene->origin.at[axis], -FLT_MAX, FLT_MAX))
            return "has an origin that is out of range";
    return NULL;
}

static const char *flaw_of_texture(const Texture *texture) {
    const bool is_pair = texture->kind == TEXTURE_CHECKERBOARD ||
                         texture->kind == TEXTURE_BASE_OF_SPECULAR ||
                         texture->kind == TEXTURE_METALNESS_OF_SPECULAR;
    if (!are_finite(&texture->colour, 3) || !are_finite(&texture->offset, 3) ||
        !are_finite(texture->to_uv, 6) || !isfinite(texture->cutoff))
        return "has a texture with a number that is NaN or infinite";
    if (is_pair && !(texture->squares[0] && texture->squares[1]))
        return "has a texture that lacks the two that it is made of";
    if (texture->kind == TEXTURE_BITMAP &&
        (!texture->image || (texture->channel == CHANNEL_ALPHA && texture->image->channels < 4)))
        return "has a bitmap that lacks its image or its channel";
    for (const Texture *tile = first_tile(texture); tile; tile = first_tile(tile))
        if (tile->kind != TEXTURE_BITMAP)
            return "has a tile that is no bitmap";
    return NULL;
}

static uint32_t lookups_of(const uint32_t *lookups, const Texture *texture) {
    return texture ? lookups[texture->index] : 0;
}

/* Textures share their parts, so a short list could take for ever to look up. A point is on one of
 * a checkerboard's squares only. */
static const char *flaw_of_textures(const Scene *scene, uint32_t *lookups) {
    for (size_t i = 0; i < scene->textures.count; i++) {
        const Texture *texture = scene->textures.items[i];
        const uint32_t first = lookups_of(lookups, texture->squares[0]),
                       second = lookups_of(lookups, texture->squares[1]);
        const uint32_t skipped =
            texture->kind == TEXTURE_CHECKERBOARD ? (uint32_t)min_size(first, second) : 0;
        lookups[i] = 1 + first + second - skipped + lookups_of(lookups, texture->factor);
        if (lookups[i] > MAX_STORED_LOOKUPS)
            return "has textures that nest too deep";
        const char *flaw = flaw_of_texture(texture);
        if (flaw)
            return flaw;
    }
    return NULL;
}

static const char *flaw_of_materials(const Scene *scene) {
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *image = values_of(scene->images.items[i]);
        if (!are_finite(image->pixels, pixel_count(image->size) * image->channels))
            return "has a pixel that is NaN or infinite";
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        if (!are_finite(scene->materials.items[i]->numbers, MATERIAL_NUMBERS))
            return "has a material with a number that is NaN or infinite";
    for (size_t i = 0; i < scene->media.count; i++) {
        const Medium *medium = &scene->media.items[i];
        if (!colour_within(medium->sigma_t, 0, 1e30f) || !colour_within(medium->albedo, 0, 1) ||
            !within(medium->g, -0.9999f, 0.9999f))
            return "has a medium that is out of range";
    }
    return scene_exceeds_materials(scene) ? "has too many materials" : NULL;
}

static const char *flaw_of_mesh(const Mesh *mesh) {
    const size_t vertices = mesh->vertex_count;
    for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
        if (mesh->corners[c] >= vertices)
            return "has a triangle with a vertex that its mesh lacks";
    if (mesh->attributes.count > MAX_STORED_ATTRIBUTES)
        return "has a mesh with too many attributes";
    bool ok = floats_within(mesh->positions, vertices, 4, 3, FARTHEST_IN_GROUP) &&
              floats_within(mesh->normals, vertices, 4, 3, 4) &&
              are_finite(mesh->uvs, 2 * vertices) && are_finite(mesh->tangents, 4 * vertices) &&
              are_finite(mesh->colours, 4 * vertices);
    for (size_t i = 0; ok && i < mesh->attributes.count; i++) {
        const MeshAttribute *own = &mesh->attributes.items[i];
        ok = floats_within(own->values, own->per_face ? mesh->triangle_count : vertices, 4, 3,
                           FLT_MAX);
    }
    return ok ? NULL : "has a mesh with a number that is out of range";
}

static const char *flaw_of_shape(const Scene *scene, const Shape *shape) {
    if (shape->interior > scene->media.count || shape->exterior > scene->media.count ||
        shape->group > scene->groups)
        return "has a shape in a medium or a group that it lacks";
    if (shape->kind == SHAPE_MESH)
        return flaw_of_mesh(&shape->mesh);
    const Transform *to_world = &shape->to_world;
    const bool ok =
        transform_within(to_world, FARTHEST_IN_GROUP) &&
        (shape->kind != SHAPE_SPHERE || uniform_scale(to_world) > 0) &&
        (shape->kind != SHAPE_CYLINDER || transform_inverse_rows(to_world, &(Frame){0}));
    return ok ? NULL : "has a shape whose transform is out of range";
}

/* Embree inverts it in floats, whose determinant must not round to nothing. */
static bool is_sound_placement(const Transform *to_world) {
    const Frame axes = transform_axes(to_world);
    return transform_within(to_world, FARTHEST_IN_GROUP) &&
           transform_inverse_rows(to_world, &(Frame){0}) &&
           fabsf(dot(cross(axes.s, axes.t), axes.n)) >= 4e-6f;
}

static const char *flaw_of_shapes(const Scene *scene) {
    /* Only an XML file can have an empty group. */
    if (scene->groups > scene->shapes.count + MAX_XML_ELEMENTS)
        return "has too many groups";
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const char *flaw = flaw_of_shape(scene, &scene->shapes.items[i]);
        if (flaw)
            return flaw;
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        if (!within(instance->group, 1, scene->groups))
            return "has an instance of a group that it lacks";
        if (!is_sound_placement(&instance->to_world))
            return "has an instance whose transform is out of range";
    }
    Point low, high;
    const bool has_shapes = scene_bounds(scene, &low, &high);
    for (int axis = 0; has_shapes && axis < 3; axis++)
        if (low.at[axis] < -FARTHEST || high.at[axis] > FARTHEST)
            return "is wider than the limit of 1e9 units";
    return NULL;
}

bool scene_find_flaw(Context *ctx, const Scene *scene, const char **flaw) {
    SCOPED_MEMORY uint32_t *lookups = allocate(ctx, scene->textures.count, sizeof(uint32_t));
    if (!lookups)
        return false;
    *flaw = flaw_of_view(scene);
    *flaw = *flaw ? *flaw : flaw_of_textures(scene, lookups);
    *flaw = *flaw ? *flaw : flaw_of_materials(scene);
    *flaw = *flaw ? *flaw : flaw_of_shapes(scene);
    return true;
}

bool scene_exceeds_materials(const Scene *scene) {
    return scene->materials.count > MAX_STORED_MATERIALS || scene->coat_count > MAX_STORED_TABLES;
}
