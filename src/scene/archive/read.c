/* This makes a scene whose pointers and enums are sound. scene_find_flaw() judges the rest. */
#include "scene/archive/archive.h"
#include "scene/archive/fields.h"

/* About what Embree takes for each shape and instance. */
enum { GEOMETRY_BYTES = 512 };

enum { TYPE_BYTES = 64, OPTICS_BYTES = 9 };

static void take_view(Unpacker *in, Scene *scene) {
    Lens *lens = &scene->camera;
    lens->to_world = take_transform(in);
    lens->fov = take_double(in);
    lens->fov_axis = take_choice(in, FOV_LARGER, "has a field of view along an unknown axis");
    lens->shift.x = take_float(in), lens->shift.y = take_float(in);
    lens->window.x = take_float(in), lens->window.y = take_float(in);
    lens->near = take_float(in), lens->far = take_float(in);
    lens->size.width = take_u32(in), lens->size.height = take_u32(in);
    scene->filter.kind = take_choice(in, FILTER_GAUSSIAN, "has an unknown filter");
    scene->filter.radius = take_float(in);
    scene->spp = take_u32(in), scene->max_depth = (int32_t)take_u32(in);
    for (int axis = 0; axis < 3; axis++)
        scene->origin.at[axis] = take_double(in);
}

static void take_optics(Unpacker *in, Lens *lens) {
    lens->is_orthographic = take_flag(in);
    lens->aperture = take_float(in), lens->focus = take_float(in);
}

/* One of the `count` that have been read so far, from 1, or 0 for none. So nothing holds itself. */
static uint32_t take_reference(Unpacker *in, size_t count, bool optional) {
    const uint32_t number = take_u32(in);
    return expect(in, number <= count && (number > 0 || optional),
                  "refers to an image, a texture or a material that it lacks")
               ? number
               : 0;
}

static const Texture *take_texture_number(Unpacker *in, const Scene *scene, bool optional) {
    const uint32_t number = take_reference(in, scene->textures.count, optional);
    return number ? scene->textures.items[number - 1] : NULL;
}

static const Material *take_material_number(Unpacker *in, const Scene *scene) {
    const uint32_t number = take_reference(in, scene->materials.count, false);
    return number ? scene->materials.items[number - 1] : NULL;
}

static void take_texture(Unpacker *in, Scene *scene) {
    Texture texture = {.has_wrap_v = true};
    texture.kind = take_choice(in, TEXTURE_METALNESS_OF_SPECULAR, "has an unknown texture");
    texture.colour = take_colour(in), texture.offset = take_colour(in);
    texture.cutoff = take_float(in);
    for (int i = 0; i < 6; i++)
        texture.to_uv[i / 3][i % 3] = take_float(in);
    texture.channel = take_choice(in, CHANNEL_ALPHA, "has a texture of an unknown channel");
    texture.wrap = take_choice(in, WRAP_CLAMP, "has a texture with an unknown wrap");
    texture.wrap_v = take_choice(in, WRAP_CLAMP, "has a texture with an unknown wrap");
    texture.nearest = take_flag(in);
    take_text(in, texture.attribute.text, sizeof texture.attribute.text);
    const uint32_t image = take_reference(in, scene->images.count, true);
    texture.image = image ? scene->images.items[image - 1] : NULL;
    texture.factor = take_texture_number(in, scene, true);
    texture.squares[0] = take_texture_number(in, scene, true);
    texture.squares[1] = take_texture_number(in, scene, true);
    went_well(in, !in->failed && scene_add_texture(in->ctx, scene, texture));
}

static void take_material(Unpacker *in, Scene *scene, RestoreMaterial restore) {
    static const char TOO_MANY[] = "has a material with too many parameters";
    char type[TYPE_BYTES];
    Material material = {.type = type};
    take_text(in, type, sizeof type);
    for (uint32_t i = 0, count = take_choice(in, MATERIAL_TEXTURES, TOO_MANY); i < count; i++)
        material.textures[i] = take_texture_number(in, scene, false);
    for (uint32_t i = 0, count = take_choice(in, MATERIAL_NUMBERS, TOO_MANY); i < count; i++)
        material.numbers[i] = take_float(in);
    for (uint32_t i = 0, count = take_choice(in, MATERIAL_NESTED, TOO_MANY); i < count; i++)
        material.nested[i] = take_material_number(in, scene);
    if (in->failed)
        return;
    if (!went_well(in, restore(in->ctx, scene, &material) != NULL) &&
        in->ctx->status == LUMAT_ERROR_FORMAT)
        locate_failure(in->ctx, "%s: the file is damaged", in->name);
    expect(in, !scene_exceeds_materials(scene), "has too many materials");
}

static void take_medium(Unpacker *in, Scene *scene) {
    Medium medium;
    medium.sigma_t = take_colour(in), medium.albedo = take_colour(in);
    medium.g = take_float(in);
    went_well(in, !in->failed && LIST_PUSH(in->ctx, &scene->media, medium));
}

static void take_shape(Unpacker *in, Scene *scene) {
    Shape shape = {.to_world = IDENTITY};
    shape.kind = take_choice(in, SHAPE_CYLINDER, "has an unknown shape");
    shape.flip_normals = take_flag(in);
    shape.material = take_material_number(in, scene);
    shape.interior = take_u32(in), shape.exterior = take_u32(in), shape.group = take_u32(in);
    if (shape.kind == SHAPE_MESH)
        take_mesh(in, &shape.mesh);
    else
        shape.to_world = take_transform(in);
    if (in->failed)
        mesh_free(&shape.mesh);
    else
        went_well(in, scene_add_shape(in->ctx, scene, &shape));
}

static void take_instance(Unpacker *in, Scene *scene) {
    Instance instance;
    instance.group = take_u32(in);
    instance.to_world = take_transform(in);
    went_well(in, !in->failed && LIST_PUSH(in->ctx, &scene->instances, instance));
}

#define FOR_LIST(in, item_memory)                                                                  \
    for (uint32_t left = take_count(in, item_memory); left > 0 && !(in)->failed; left--)

static bool take_scene(Unpacker *in, Scene *scene, RestoreMaterial restore) {
    take_view(in, scene);
    FOR_LIST (in, sizeof(Image) + CACHE_LINE)
        went_well(in, scene_add_image(in->ctx, scene, take_image(in)) != NULL);
    FOR_LIST (in, sizeof(Texture))
        take_texture(in, scene);
    FOR_LIST (in, sizeof(Material))
        take_material(in, scene, restore);
    FOR_LIST (in, sizeof(Medium))
        take_medium(in, scene);
    scene->has_volume_integrator = scene->media.count > 0;
    scene->groups = take_u32(in);
    FOR_LIST (in, sizeof(Shape) + GEOMETRY_BYTES)
        take_shape(in, scene);
    FOR_LIST (in, sizeof(Instance) + GEOMETRY_BYTES)
        take_instance(in, scene);
    if (bytes_left(in) == OPTICS_BYTES)
        take_optics(in, &scene->camera);
    const char *flaw = NULL;
    return expect_end(in) && scene_find_flaw(in->ctx, scene, &flaw) && expect(in, !flaw, flaw);
}

Scene *scene_unpack(Context *ctx, const char *name, Bytes bytes, RestoreMaterial restore) {
    SCOPED(blocks_close) Unpacker in = {ctx, name, bytes};
    if (!blocks_open(&in))
        return NULL;
    SCOPED(scene_release) Scene *scene = allocate(ctx, 1, sizeof(Scene));
    if (!scene)
        return NULL;
    scene->name = copy_text(ctx, name);
    return scene->name && take_scene(&in, scene, restore) ? TAKE(scene) : NULL;
}
