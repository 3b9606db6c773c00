#include "scene/fingerprint.h"

#include <xxhash.h>

/* Structs have padding and pointers, so fields are hashed one by one. */
#define MIX(hash, value) (*(hash) = XXH3_64bits_withSeed(&(value), sizeof(value), *(hash)))

static void mix_bytes(uint64_t *hash, const void *data, size_t size) {
    if (data)
        *hash = XXH3_64bits_withSeed(data, size, *hash);
}

static void mix_vectors(uint64_t *hash, const Vec3 *vectors, size_t count) {
    for (size_t i = 0; vectors && i < count; i++)
        mix_bytes(hash, &vectors[i], 3 * sizeof(float));
}

static void mix_lens(uint64_t *hash, const Lens *lens) {
    const double numbers[] = {lens->fov,  lens->fov_axis, lens->shift.x,  lens->shift.y,
                              lens->near, lens->far,      lens->window.x, lens->window.y};
    MIX(hash, numbers), MIX(hash, lens->to_world);
}

static void mix_image(uint64_t *hash, const Image *image) {
    const Size size = image ? image->size : (Size){0};
    MIX(hash, size);
    if (image)
        mix_bytes(hash, image->pixels, pixel_count(size) * image->channels * sizeof(float));
}

/* A texture stands for itself by its place in the scene's list. */
static void mix_texture_name(uint64_t *hash, const Texture *texture) {
    const uint32_t name = texture ? texture->index + 1 : 0;
    MIX(hash, name);
}

static void mix_texture(uint64_t *hash, const Texture *texture) {
    const uint32_t flags[] = {texture->kind, texture->wrap, texture->nearest};
    MIX(hash, flags), MIX(hash, texture->to_uv);
    mix_vectors(hash, &texture->colour, 1);
    mix_image(hash, texture->image);
    for (size_t i = 0; i < COUNT_OF(texture->squares); i++)
        mix_texture_name(hash, texture->squares[i]);
}

static void mix_material(uint64_t *hash, const Material *material) {
    MIX(hash, material->model), MIX(hash, material->numbers);
    for (size_t i = 0; i < MATERIAL_TEXTURES; i++)
        mix_texture_name(hash, material->textures[i]);
    for (size_t i = 0; i < MATERIAL_NESTED && material->nested[i]; i++)
        MIX(hash, material->nested[i]->index);
}

static void mix_shape(uint64_t *hash, const Shape *shape) {
    const Mesh *mesh = &shape->mesh;
    const uint32_t flags[] = {shape->kind,     shape->flip_normals, shape->material->index,
                              shape->interior, shape->exterior,     shape->group};
    MIX(hash, flags), MIX(hash, shape->to_world);
    mix_vectors(hash, mesh->positions, mesh->vertex_count);
    mix_vectors(hash, mesh->normals, mesh->vertex_count);
    mix_vectors(hash, mesh->colours, mesh->vertex_count);
    mix_bytes(hash, mesh->tangents, mesh->vertex_count * sizeof(Vec3));
    mix_bytes(hash, mesh->uvs, mesh->vertex_count * sizeof(Vec2));
    mix_bytes(hash, mesh->corners, 3 * sizeof(uint32_t) * mesh->triangle_count);
    mix_texture_name(hash, shape->emission);
}

static void mix_lights(uint64_t *hash, const Scene *scene) {
    for (size_t i = 0; i < scene->projectors.count; i++) {
        mix_lens(hash, &scene->projectors.items[i].lens);
        mix_vectors(hash, &scene->projectors.items[i].scale, 1);
    }
    for (size_t i = 0; i < scene->emitters.count; i++) {
        const Emitter *emitter = &scene->emitters.items[i];
        MIX(hash, emitter->model), MIX(hash, emitter->shape), MIX(hash, emitter->to_world);
        mix_vectors(hash, &emitter->colour, 1);
        mix_image(hash, emitter->image);
        mix_texture_name(hash, emitter->texture), MIX(hash, emitter->numbers);
    }
}

uint64_t scene_fingerprint(const Scene *scene) {
    uint64_t hash = 0;
    mix_lens(&hash, &scene->camera);
    mix_lights(&hash, scene);
    MIX(&hash, scene->hides_emitters);
    for (size_t i = 0; i < scene->shapes.count; i++)
        mix_shape(&hash, &scene->shapes.items[i]);
    for (size_t i = 0; i < scene->instances.count; i++)
        MIX(&hash, scene->instances.items[i].group), MIX(&hash, scene->instances.items[i].to_world);
    for (size_t i = 0; i < scene->materials.count; i++)
        mix_material(&hash, scene->materials.items[i]);
    for (size_t i = 0; i < scene->textures.count; i++)
        mix_texture(&hash, scene->textures.items[i]);
    for (size_t i = 0; i < scene->media.count; i++) {
        const Medium *medium = &scene->media.items[i];
        mix_vectors(&hash, (Vec3[]){medium->sigma_t, medium->albedo, splat3(medium->g)}, 3);
    }
    return hash;
}
