#include "scene/archive/archive.h"
#include "scene/archive/fields.h"

#include <xxhash.h>

/* The numbers that things are stored under. They count from 1, and 0 is for what is left out. */
typedef struct {
    uint32_t *materials, *textures; /* For each in the scene's list. */
    uint32_t *image_of;             /* For each texture. */
    uint32_t material_count, texture_count;
    LIST(const Image *) images;
} Numbering;

static void numbering_free(Numbering *numbering) {
    free(numbering->materials);
    free(numbering->textures);
    free(numbering->image_of);
    free(numbering->images.items);
}

static void mark_texture(const Numbering *numbering, const Texture *texture) {
    if (texture)
        numbering->textures[texture->index] = 1;
}

/* What a texture or a material is made of comes before it in the scene's lists. */
static void mark_used(const Scene *scene, const Numbering *numbering) {
    for (size_t i = 0; i < scene->shapes.count; i++)
        numbering->materials[scene->shapes.items[i].material->index] = 1;
    for (size_t m = scene->materials.count; m-- > 0;) {
        const Material *material = scene->materials.items[m];
        if (!numbering->materials[m])
            continue;
        for (size_t i = 0; i < nested_count(material); i++)
            numbering->materials[material->nested[i]->index] = 1;
        for (size_t i = 0; i < texture_count(material); i++)
            mark_texture(numbering, material->textures[i]);
    }
    for (size_t t = scene->textures.count; t-- > 0;) {
        const Texture *texture = scene->textures.items[t];
        if (!numbering->textures[t])
            continue;
        mark_texture(numbering, texture->factor);
        mark_texture(numbering, texture->squares[0]);
        mark_texture(numbering, texture->squares[1]);
    }
}

static uint32_t number_marked(uint32_t *marks, size_t count) {
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++)
        marks[i] = marks[i] ? ++last : 0;
    return last;
}

/* Files of different names may hold one image. */
static bool same_image(const Image *a, const Image *b) {
    bool is_same = same_size(a->size, b->size) && a->channels == b->channels;
    for (size_t i = 0; is_same && a != b && i < pixel_count(a->size); i++)
        for (size_t c = 0; c < a->channels; c++)
            is_same &= image_value(a, i, c) == image_value(b, i, c);
    return is_same;
}

static bool number_parts(Context *ctx, const Scene *scene, bool with_lights, Numbering *numbering) {
    numbering->materials = allocate(ctx, scene->materials.count, sizeof(uint32_t));
    numbering->textures = allocate(ctx, scene->textures.count, sizeof(uint32_t));
    numbering->image_of = allocate(ctx, scene->textures.count, sizeof(uint32_t));
    if (!numbering->materials || !numbering->textures || !numbering->image_of)
        return false;
    for (size_t t = 0; t < scene->textures.count; t++)
        numbering->textures[t] = with_lights;
    mark_used(scene, numbering);
    numbering->material_count = number_marked(numbering->materials, scene->materials.count);
    numbering->texture_count = number_marked(numbering->textures, scene->textures.count);
    for (size_t t = 0; t < scene->textures.count; t++) {
        const Texture *texture = scene->textures.items[t];
        if (!numbering->textures[t] || texture->kind != TEXTURE_BITMAP)
            continue;
        uint32_t k = 0;
        while (k < numbering->images.count &&
               !same_image(numbering->images.items[k], texture->image))
            k++;
        if (k == numbering->images.count && !LIST_PUSH(ctx, &numbering->images, texture->image))
            return false;
        numbering->image_of[t] = k + 1;
    }
    return true;
}

static void put_lens(Packer *out, const Lens *lens) {
    put_transform(out, &lens->to_world);
    put_double(out, lens->fov);
    put_u8(out, lens->fov_axis);
    put_float(out, lens->shift.x), put_float(out, lens->shift.y);
    put_float(out, lens->window.x), put_float(out, lens->window.y);
    put_float(out, lens->near), put_float(out, lens->far);
    put_u32(out, lens->size.width), put_u32(out, lens->size.height);
}

static void put_view(Packer *out, const Scene *scene) {
    put_lens(out, &scene->camera);
    put_u8(out, scene->filter.kind), put_float(out, scene->filter.radius);
    put_u32(out, scene->spp), put_u32(out, (uint32_t)scene->max_depth);
    for (int axis = 0; axis < 3; axis++)
        put_double(out, scene->origin.at[axis]);
}

/* It comes last, and a pinhole has none. */
static void put_optics(Packer *out, const Lens *lens) {
    if (lens->is_orthographic || lens->aperture > 0)
        put_u8(out, lens->is_orthographic), put_float(out, lens->aperture),
            put_float(out, lens->focus);
}

static void put_texture_number(Packer *out, const Numbering *numbering, const Texture *texture) {
    put_u32(out, texture ? numbering->textures[texture->index] : 0);
}

static void put_texture(Packer *out, const Numbering *numbering, const Texture *texture) {
    put_u8(out, texture->kind);
    put_colour(out, texture->colour), put_colour(out, texture->offset);
    put_float(out, texture->cutoff);
    for (int i = 0; i < 6; i++)
        put_float(out, texture->to_uv[i / 3][i % 3]);
    put_u8(out, texture->channel);
    put_u8(out, texture->wrap), put_u8(out, texture->has_wrap_v ? texture->wrap_v : texture->wrap);
    put_u8(out, texture->nearest);
    put_text(out, texture->attribute.text);
    put_u32(out, numbering->image_of[texture->index]);
    put_texture_number(out, numbering, texture->factor);
    put_texture_number(out, numbering, texture->squares[0]);
    put_texture_number(out, numbering, texture->squares[1]);
}

/* Zeros at the end of its numbers are left out, so that the array can grow. */
static void put_material(Packer *out, const Numbering *numbering, const Material *material) {
    size_t numbers = MATERIAL_NUMBERS;
    while (numbers > 0 && material->numbers[numbers - 1] == 0 &&
           !signbit(material->numbers[numbers - 1]))
        numbers--;
    put_text(out, material->type);
    put_u8(out, texture_count(material));
    for (size_t i = 0; i < texture_count(material); i++)
        put_texture_number(out, numbering, material->textures[i]);
    put_u8(out, numbers);
    for (size_t i = 0; i < numbers; i++)
        put_float(out, material->numbers[i]);
    put_u8(out, nested_count(material));
    for (size_t i = 0; i < nested_count(material); i++)
        put_u32(out, numbering->materials[material->nested[i]->index]);
}

static void put_materials(Packer *out, const Scene *scene, const Numbering *numbering) {
    put_u32(out, numbering->images.count);
    for (size_t i = 0; i < numbering->images.count; i++)
        put_image(out, numbering->images.items[i]);
    put_u32(out, numbering->texture_count);
    for (size_t i = 0; i < scene->textures.count; i++)
        if (numbering->textures[i])
            put_texture(out, numbering, scene->textures.items[i]);
    put_u32(out, numbering->material_count);
    for (size_t i = 0; i < scene->materials.count; i++)
        if (numbering->materials[i])
            put_material(out, numbering, scene->materials.items[i]);
    put_u32(out, scene->media.count);
    for (size_t i = 0; i < scene->media.count; i++) {
        const Medium *medium = &scene->media.items[i];
        put_colour(out, medium->sigma_t), put_colour(out, medium->albedo);
        put_float(out, medium->g);
    }
}

static void put_shapes(Packer *out, const Scene *scene, const Numbering *numbering) {
    put_u32(out, scene->groups);
    put_u32(out, scene->shapes.count);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        put_u8(out, shape->kind), put_u8(out, shape->flip_normals);
        put_u32(out, numbering->materials[shape->material->index]);
        put_u32(out, shape->interior), put_u32(out, shape->exterior), put_u32(out, shape->group);
        if (shape->kind == SHAPE_MESH)
            put_mesh(out, &shape->mesh);
        else
            put_transform(out, &shape->to_world);
    }
    put_u32(out, scene->instances.count);
    for (size_t i = 0; i < scene->instances.count; i++) {
        put_u32(out, scene->instances.items[i].group);
        put_transform(out, &scene->instances.items[i].to_world);
    }
}

bool scene_pack(Context *ctx, const Scene *scene, Bytes *bytes) {
    const char *flaw;
    if (!scene_find_flaw(ctx, scene, &flaw))
        return false;
    if (flaw)
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the scene cannot be stored, as it %s", scene->name,
                    flaw);
    SCOPED(numbering_free) Numbering numbering = {0};
    if (!number_parts(ctx, scene, false, &numbering))
        return false;
    SCOPED(packer_free) Packer out = {ctx, .shrinks = true};
    put_view(&out, scene);
    put_materials(&out, scene, &numbering);
    put_shapes(&out, scene, &numbering);
    put_optics(&out, &scene->camera);
    return blocks_finish(&out, bytes);
}

static void put_unstored(Packer *out, const Scene *scene, const Numbering *numbering) {
    put_bytes(out, &scene->primaries, sizeof scene->primaries);
    put_u8(out, scene->film_has_alpha), put_u8(out, scene->hides_emitters);
    put_u8(out, scene->ground != NULL), put_colour(out, scene->ground_albedo);
    for (size_t i = 0; i < scene->shapes.count; i++)
        put_texture_number(out, numbering, scene->shapes.items[i].emission);
    put_u32(out, scene->projectors.count);
    for (size_t i = 0; i < scene->projectors.count; i++) {
        const Projector *projector = &scene->projectors.items[i];
        put_lens(out, &projector->lens), put_colour(out, projector->scale);
        put_texture_number(out, numbering, projector->slide);
    }
    for (size_t i = 0; i < scene->emitters.count; i++) {
        const Emitter *emitter = &scene->emitters.items[i];
        put_u32(out, emitter->model), put_u32(out, emitter->shape);
        put_transform(out, &emitter->to_world), put_colour(out, emitter->colour);
        put_texture_number(out, numbering, emitter->texture);
        put_bytes(out, emitter->numbers, sizeof emitter->numbers);
        if (emitter->image)
            put_image(out, emitter->image);
    }
}

bool scene_fingerprint(Context *ctx, const Scene *scene, uint64_t *fingerprint) {
    SCOPED(numbering_free) Numbering numbering = {0};
    SCOPED(packer_free) Packer out = {ctx, .hash = XXH3_createState()};
    if (!out.hash || XXH3_64bits_reset(out.hash) != XXH_OK)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    if (!number_parts(ctx, scene, true, &numbering))
        return false;
    put_view(&out, scene);
    put_materials(&out, scene, &numbering);
    put_shapes(&out, scene, &numbering);
    put_optics(&out, &scene->camera);
    put_unstored(&out, scene, &numbering);
    *fingerprint = XXH3_64bits_digest(out.hash);
    return true;
}
