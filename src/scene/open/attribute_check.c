/* A mesh_attribute texture is read apart from the shapes that wear it. This sees that they fit. */
#include "scene/open/load.h"

/* Whether each of the scene's textures and materials reads the attribute. */
typedef struct {
    bool *textures, *materials;
} Readers;

static bool reads(const Readers *readers, const Texture *texture) {
    return texture && readers->textures[texture->index];
}

/* What a texture or a material is made of comes before it in the scene's lists. */
static void find_readers(const Scene *scene, const Texture *source, Readers *readers) {
    for (size_t t = 0; t < scene->textures.count; t++) {
        const Texture *texture = scene->textures.items[t];
        readers->textures[t] = texture == source || reads(readers, texture->squares[0]) ||
                               reads(readers, texture->squares[1]);
    }
    for (size_t m = 0; m < scene->materials.count; m++) {
        const Material *material = scene->materials.items[m];
        readers->materials[m] = false;
        for (size_t i = 0; i < MATERIAL_TEXTURES; i++)
            readers->materials[m] |= reads(readers, material->textures[i]);
        for (size_t i = 0; i < MATERIAL_NESTED && material->nested[i]; i++)
            readers->materials[m] |= readers->materials[material->nested[i]->index];
    }
}

static bool has_attribute(const Mesh *mesh, const Texture *source) {
    return source->kind == TEXTURE_VERTEX_COLOUR ? mesh->colours != NULL
                                                 : mesh_attribute(mesh, &source->attribute) != NULL;
}

bool check_attributes(Context *ctx, const Scene *scene) {
    SCOPED_MEMORY bool *flags =
        allocate(ctx, scene->textures.count + scene->materials.count, sizeof(bool));
    if (!flags)
        return false;
    Readers readers = {flags, flags + scene->textures.count};
    for (size_t t = 0; t < scene->textures.count; t++) {
        const Texture *source = scene->textures.items[t];
        if (source->kind == TEXTURE_BITMAP || !source->attribute.text[0])
            continue;
        find_readers(scene, source, &readers);
        for (size_t s = 0; s < scene->shapes.count; s++) {
            const Shape *shape = &scene->shapes.items[s];
            if ((readers.materials[shape->material->index] || reads(&readers, shape->emission)) &&
                !has_attribute(&shape->mesh, source))
                return fail(ctx, LUMAT_ERROR_FORMAT,
                            "%s: shape %zu has no mesh attribute \"%s\", which its texture reads",
                            scene->name, s + 1, source->attribute.text);
        }
        for (size_t p = 0; p < scene->projectors.count; p++) {
            const Texture *slide = scene->projectors.items[p].slide;
            if (slide && (slide->attribute.text[0] || reads(&readers, slide)))
                return fail(ctx, LUMAT_ERROR_FORMAT,
                            "%s: a projector's slide cannot be a mesh attribute", scene->name);
        }
    }
    return true;
}
