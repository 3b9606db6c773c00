/* <texture>: bitmap, checkerboard, mesh_attribute and mesh_map. */
#include "scene/mitsuba/elements.h"

static const Texture *stored(Loader *loader, const Element *at, Texture texture) {
    static const Texture AFTER_FAILURE = {.kind = TEXTURE_CONSTANT};
    if (loader->failed)
        return &AFTER_FAILURE;
    const Texture *added = scene_add_texture(loader->ctx, loader->scene, texture);
    succeeded(loader, at, added != NULL);
    return added ? added : &AFTER_FAILURE;
}

const Texture *constant_texture(Loader *loader, const Element *at, Rgb colour) {
    return stored(loader, at, texture_of(TEXTURE_CONSTANT, colour));
}

static Texture mapped_texture(Loader *loader, const Element *plugin, TextureKind kind) {
    Texture texture = texture_of(kind, WHITE);
    const Transform to_uv = get_transform(loader, plugin, "to_uv");
    for (int row = 0; row < 2; row++)
        store3(texture.to_uv[row],
               (Vec3){(float)to_uv.m[row][X], (float)to_uv.m[row][Y], (float)to_uv.m[row][3]});
    return texture;
}

static Texture read_mesh_attribute(Loader *loader, const Element *plugin) {
    const char *name = get_string(loader, plugin, "name", "");
    Texture texture =
        texture_of(strcmp(name, "vertex_color") == 0 ? TEXTURE_VERTEX_COLOUR : TEXTURE_ATTRIBUTE,
                   splat3((float)get_bounded(loader, plugin, "scale", 1, 0, 1e30)));
    finish_plugin(loader, plugin);
    if (strncmp(name, "vertex_", 7) != 0 && strncmp(name, "face_", 5) != 0)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a mesh attribute's \"name\" must start with vertex_ or face_");
    else if (strlen(name) >= sizeof texture.attribute.text)
        reject(loader, plugin, LUMAT_ERROR_LIMIT,
               "a mesh attribute's name is past the limit of %zu bytes",
               sizeof texture.attribute.text - 1);
    else
        memcpy(texture.attribute.text, name, strlen(name));
    return texture;
}

static bool is_slide(const Element *plugin) {
    const Element *user = (plugin->last_ref ? plugin->last_ref : plugin)->parent;
    return user && has_tag(user, "emitter") && has_type(user, "projector");
}

static void read_bitmap(Loader *loader, const Element *plugin, Texture *texture) {
    texture->nearest = get_choice(loader, plugin, "filter_type", CHOICES("bilinear", "nearest"));
    texture->wrap =
        (Wrap)get_choice(loader, plugin, "wrap_mode", CHOICES("repeat", "mirror", "clamp"));
    const bool raw = get_boolean(loader, plugin, "raw", false);
    const Decoding decoding = {raw                ? AS_DATA
                               : is_slide(plugin) ? AS_SLIDE
                                                  : AS_COLOUR,
                               .no_alpha = true, .is_texture = true};
    get_boolean(loader, plugin, "accel", true); /* These two only choose Mitsuba's storage. */
    get_string(loader, plugin, "format", "");
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    if (!path)
        return;
    SCOPED(finder_free) Finder finder = {0};
    succeeded(loader, plugin,
              strcasestr(path, UDIM_TOKEN)
                  ? scene_read_bitmap(loader->ctx, loader->scene, &finder, path, basename(path),
                                      false, decoding, texture)
                  : (texture->image = scene_decode_image(loader->ctx, loader->scene, path,
                                                         (Bytes){0}, decoding)) != NULL);
}

/* One of the maps of the mesh's material that is being replaced. */
static Texture read_mesh_map(Loader *loader, const Element *plugin) {
    static const char *const NAMES[] = {"base_color", "roughness", "metallic", "opacity", NULL};
    const Pbr *own = loader->replaced ? loader->replaced : &(Pbr){0};
    const Texture *const maps[] = {own->base, own->roughness, own->metalness, own->opacity};
    const int which = get_choice(loader, plugin, "map", NAMES);
    if (!maps[which])
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               loader->replaced ? "the mesh's material has no %s"
                                : "a mesh_map of %s is for a file that --material names",
               NAMES[which]);
    return maps[which] ? *maps[which] : texture_of(TEXTURE_CONSTANT, BLACK);
}

/* Mitsuba 3.9 exchanges a checkerboard's squares where it reads one number from it. Each
 * checkerboard has that twin just before it in the scene's list. */
static const Texture *as_scalar(const Loader *loader, const Texture *texture) {
    return texture->kind == TEXTURE_CHECKERBOARD && !loader->failed
               ? loader->scene->textures.items[texture->index - 1]
               : texture;
}

static void store_scalar_twin(Loader *loader, const Element *plugin, Texture checkerboard) {
    const Texture *first = as_scalar(loader, checkerboard.squares[1]);
    checkerboard.squares[1] = as_scalar(loader, checkerboard.squares[0]),
    checkerboard.squares[0] = first;
    stored(loader, plugin, checkerboard);
}

const Texture *read_texture(Loader *loader, Element *plugin) {
    if (plugin->built)
        return plugin->built;
    if (!enter_plugin(loader, plugin))
        return constant_texture(loader, plugin, BLACK);

    Texture texture = texture_of(TEXTURE_CONSTANT, BLACK);
    if (has_type(plugin, "bitmap")) {
        texture = mapped_texture(loader, plugin, TEXTURE_BITMAP);
        read_bitmap(loader, plugin, &texture);
    } else if (has_type(plugin, "mesh_attribute")) {
        texture = read_mesh_attribute(loader, plugin);
    } else if (has_type(plugin, "mesh_map")) {
        texture = read_mesh_map(loader, plugin);
    } else if (has_type(plugin, "checkerboard")) {
        texture = mapped_texture(loader, plugin, TEXTURE_CHECKERBOARD);
        texture.squares[0] = get_texture(loader, plugin, "color0", splat3(0.4f));
        texture.squares[1] = get_texture(loader, plugin, "color1", splat3(0.2f));
        store_scalar_twin(loader, plugin, texture);
    } else {
        reject_type(loader, plugin, "bitmap, checkerboard, mesh_attribute and mesh_map");
    }
    leave_plugin(loader, plugin);
    plugin->built = (void *)stored(loader, plugin, texture);
    return plugin->built;
}

const Texture *get_texture(Loader *loader, const Element *plugin, const char *name, Rgb fallback) {
    Element *property = find_property(loader, plugin, name);
    if (property && has_tag(property, "texture"))
        return read_texture(loader, property);
    return constant_texture(loader, plugin,
                            property ? colour_in(loader, property)
                                     : from_rec709(loader->ctx, fallback));
}

const Texture *get_scalar_texture(Loader *loader, const Element *plugin, const char *name,
                                  float fallback) {
    return as_scalar(loader, get_texture(loader, plugin, name, splat3(fallback)));
}

static bool is_body_colour(const char *name) {
    return strcmp(name, "reflectance") == 0 || strcmp(name, "diffuse_reflectance") == 0 ||
           strcmp(name, "base_color") == 0;
}

const Texture *get_reflectance(Loader *loader, const Element *plugin, const char *name,
                               float fallback) {
    if (loader->replaced && is_body_colour(name) && !find_property(loader, plugin, name))
        return loader->replaced->base;
    const Texture *texture = get_texture(loader, plugin, name, splat3(fallback));
    const Texture *const parts[] = {texture, texture->squares[0], texture->squares[1]};
    for (size_t k = 0; k < COUNT_OF(parts); k++)
        if (parts[k] && parts[k]->kind == TEXTURE_CONSTANT && largest(parts[k]->colour) > 1.001f)
            reject(loader, plugin, LUMAT_ERROR_FORMAT,
                   "\"%s\" reaches %g, but a surface cannot reflect more than it gets; give linear "
                   "values from 0 to 1",
                   name, largest(parts[k]->colour));
    return texture;
}
