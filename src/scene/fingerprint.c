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

/* An image's pixels are hashed once, with the scene's list. */
static void mix_image_name(uint64_t *hash, const Scene *scene, const Image *image) {
    size_t index = 0;
    while (image && index < scene->images.count && scene->images.items[index] != image)
        index++;
    const size_t number = image ? index + 1 : 0;
    MIX(hash, number);
}

static void mix_texture(uint64_t *hash, const Scene *scene, const Texture *texture) {
    const int flags[] = {texture ? (int)texture->kind : -1, texture ? (int)texture->wrap : 0,
                         texture && texture->nearest};
    MIX(hash, flags);
    if (!texture)
        return;
    MIX(hash, texture->to_uv);
    mix_vectors(hash, &texture->colour, 1);
    mix_image_name(hash, scene, texture->image);
}

static void mix_finish(uint64_t *hash, const Scene *scene, const Finish *f) {
    const Relief *relief = &f->relief;
    const double numbers[] = {f->model,
                              f->roughness,
                              f->ior,
                              f->nonlinear,
                              f->lossless_coat,
                              relief->kind,
                              relief->height,
                              relief->faces_viewer,
                              relief->self_shadows,
                              relief->from_behind,
                              relief->green_is_up};
    const Texture *const textures[] = {f->diffuse, f->specular, f->transmittance,
                                       f->alpha_u, f->alpha_v,  f->eta,
                                       f->k,       relief->map};
    MIX(hash, numbers);
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        mix_texture(hash, scene, textures[i]);
}

static void mix_shape(uint64_t *hash, const Scene *scene, const Shape *shape) {
    const Mesh *mesh = &shape->mesh;
    const int flags[] = {shape->kind, shape->flip_normals, shape->material.two_sided};
    MIX(hash, flags), MIX(hash, shape->to_world);
    mix_vectors(hash, mesh->positions, mesh->vertex_count);
    mix_vectors(hash, mesh->normals, mesh->vertex_count);
    mix_vectors(hash, mesh->colours, mesh->vertex_count);
    mix_bytes(hash, mesh->uvs, mesh->vertex_count * sizeof(Vec2));
    mix_bytes(hash, mesh->corners, 3 * sizeof(uint32_t) * mesh->triangle_count);
    mix_texture(hash, scene, shape->emission);
    mix_finish(hash, scene, &shape->material.sides[FRONT]);
    mix_finish(hash, scene, &shape->material.sides[BACK]);
}

static void mix_lights(uint64_t *hash, const Scene *scene) {
    for (size_t i = 0; i < scene->projectors.count; i++) {
        mix_lens(hash, &scene->projectors.items[i].lens);
        mix_vectors(hash, &scene->projectors.items[i].scale, 1);
    }
    for (size_t i = 0; i < scene->lamps.count; i++) {
        MIX(hash, scene->lamps.items[i].directional), MIX(hash, scene->lamps.items[i].to_world);
        mix_vectors(hash, &scene->lamps.items[i].strength, 1);
    }
    const Environment *sky = &scene->environment;
    mix_vectors(hash, (Vec3[]){sky->radiance, sky->axes.s, sky->axes.t, sky->axes.n}, 4);
    mix_image_name(hash, scene, sky->panorama);
}

uint64_t scene_fingerprint(const Scene *scene) {
    uint64_t hash = 0;
    mix_lens(&hash, &scene->camera);
    mix_lights(&hash, scene);
    for (size_t i = 0; i < scene->shapes.count; i++)
        mix_shape(&hash, scene, &scene->shapes.items[i]);
    for (size_t i = 0; i < scene->textures.count; i++) /* A checkerboard's squares are only here. */
        mix_texture(&hash, scene, scene->textures.items[i]);
    for (size_t i = 0; i < scene->images.count; i++) {
        const Image *image = scene->images.items[i];
        MIX(&hash, image->size);
        mix_bytes(&hash, image->pixels, pixel_count(image->size) * image->channels * sizeof(float));
    }
    return hash;
}
