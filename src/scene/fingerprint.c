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
    const double numbers[] = {lens->fov,     lens->fov_axis, lens->shift.x,
                              lens->shift.y, lens->near,     lens->far};
    MIX(hash, numbers), MIX(hash, lens->to_world);
}

static void mix_shape(uint64_t *hash, const Shape *shape) {
    const Mesh *mesh = &shape->mesh;
    const int flags[] = {shape->kind, shape->flip_normals, shape->emission != NULL,
                         shape->material.two_sided};
    MIX(hash, flags), MIX(hash, shape->to_world);
    mix_vectors(hash, mesh->positions, mesh->vertex_count);
    mix_vectors(hash, mesh->normals, mesh->vertex_count);
    mix_vectors(hash, mesh->colours, mesh->vertex_count);
    mix_bytes(hash, mesh->uvs, mesh->vertex_count * sizeof(Vec2));
    mix_bytes(hash, mesh->corners, 3 * sizeof(uint32_t) * mesh->triangle_count);
    for (const Finish *f = shape->material.sides; f <= shape->material.sides + BACK; f++) {
        const double numbers[] = {f->model,     f->roughness,   f->ior,
                                  f->nonlinear, f->relief.kind, f->relief.height};
        MIX(hash, numbers);
        if (f->diffuse) /* Which of the scene's textures it has. */
            mix_vectors(hash, &f->diffuse->colour, 1);
    }
}

uint64_t scene_fingerprint(const Scene *scene) {
    uint64_t hash = 0;
    mix_lens(&hash, &scene->camera);
    for (size_t i = 0; i < scene->shapes.count; i++)
        mix_shape(&hash, &scene->shapes.items[i]);
    for (size_t i = 0; i < scene->textures.count; i++) {
        const Texture *texture = scene->textures.items[i];
        const int flags[] = {texture->kind, texture->wrap, texture->nearest};
        MIX(&hash, flags), MIX(&hash, texture->to_uv);
        mix_vectors(&hash, &texture->colour, 1);
    }
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *image = scene->images.items[i];
        mix_bytes(&hash, image->pixels, pixel_count(image->size) * image->channels * sizeof(float));
    }
    for (size_t i = 0; i < scene->projectors.count; i++) {
        mix_lens(&hash, &scene->projectors.items[i].lens);
        mix_vectors(&hash, &scene->projectors.items[i].scale, 1);
    }
    for (size_t i = 0; i < scene->lamps.count; i++) {
        MIX(&hash, scene->lamps.items[i].to_world);
        mix_vectors(&hash, &scene->lamps.items[i].strength, 1);
    }
    mix_vectors(&hash, &scene->environment.radiance, 1);
    return hash;
}
