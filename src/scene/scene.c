#include "scene/scene.h"

#include "image/formats/codec.h"

#include <jansson.h>
#include <xxhash.h>

static Image *image_named(const Scene *scene, const char *key) {
    const json_t *place = scene ? json_object_get(scene->image_index, key) : NULL;
    return place ? scene->images.items[json_integer_value(place)] : NULL;
}

static void forget_lent_images(Scene *scene) {
    const char *key;
    json_t *place;
    json_object_foreach(scene->image_index, key, place) {
        if (image_named(scene->lender, key))
            scene->images.items[json_integer_value(place)] = NULL;
    }
}

void scene_free(Scene *scene) {
    if (!scene)
        return;
    forget_lent_images(scene);
    for (size_t i = 0; i < scene->shapes.count; i++)
        mesh_free(&scene->shapes.items[i].mesh);
    for (size_t i = 0; i < scene->tables.count; i++)
        free(scene->tables.items[i]);
    for (size_t i = 0; i < scene->materials.count; i++)
        free(scene->materials.items[i]);
    for (size_t i = 0; i < scene->textures.count; i++)
        free(scene->textures.items[i]);
    for (size_t i = 0; i < scene->images.count; i++)
        image_free(scene->images.items[i]);
    free(scene->shapes.items);
    free(scene->instances.items);
    free(scene->media.items);
    free(scene->emitters.items);
    free(scene->materials.items);
    free(scene->tables.items);
    json_decref(scene->table_index);
    json_decref(scene->image_index);
    free(scene->projectors.items);
    free(scene->textures.items);
    free(scene->images.items);
    free(scene->name);
    free(scene);
}

void scene_release(Scene **scene) { scene_free(TAKE(*scene)); }

Texture *scene_add_texture(Context *ctx, Scene *scene, Texture texture) {
    SCOPED_MEMORY Texture *copy = allocate(ctx, 1, sizeof(Texture));
    if (!copy || !LIST_PUSH(ctx, &scene->textures, copy))
        return NULL;
    *copy = texture;
    copy->index = (uint32_t)scene->textures.count - 1;
    return TAKE(copy);
}

const Image *scene_add_image(Context *ctx, Scene *scene, Image *image) {
    if (image && !LIST_PUSH(ctx, &scene->images, image))
        image_release(&image);
    return image;
}

const Image *scene_decode_image(Context *ctx, Scene *scene, const char *name, Bytes bytes,
                                Decoding decoding) {
    const unsigned long long stamp =
        bytes.data ? XXH3_64bits(bytes.data, bytes.size) : file_stamp(name);
    SCOPED_MEMORY char *key =
        format_text(ctx, "%d %d %d %llx %s", decoding.meaning, decoding.no_alpha,
                    ctx->files.works_in_acescg, stamp, name);
    if (!key || image_named(scene, key))
        return key ? image_named(scene, key) : NULL;
    Image *lent = image_named(scene->lender, key);
    decoding.may_stay_coded = true;
    SCOPED_IMAGE Image *own = lent         ? NULL
                              : bytes.data ? image_decode(ctx, name, bytes, decoding)
                                           : image_read(ctx, name, decoding);
    if ((!lent && !own) || !LIST_PUSH(ctx, &scene->images, lent ? lent : own))
        return NULL;
    scene->image_index = scene->image_index ? scene->image_index : json_object();
    if (json_object_set_new_nocheck(scene->image_index, key,
                                    json_integer((json_int_t)scene->images.count - 1)) == 0)
        return lent ? lent : TAKE(own);
    scene->images.count--;
    return out_of_memory(ctx, (double)strlen(key));
}

bool scene_add_shape(Context *ctx, Scene *scene, Shape *shape) {
    if (LIST_PUSH(ctx, &scene->shapes, *shape))
        return true;
    mesh_free(&shape->mesh);
    return false;
}

void shape_set_origin(Shape *shape, Point origin) {
    const Transform back = translation(origin);
    shape->to_world = transform_then(&back, &shape->to_world);
}

void shape_choose_normals(Shape *shape, bool flat) {
    if (flat)
        release_memory(&shape->mesh.normals);
    shape->wants_smoothing = !flat && !shape->mesh.normals;
}

static void add_point(Box *box, const Transform *transform, Point point) {
    box_add(box, transform_point(transform, point));
}

static void add_box(Box *box, const Transform *transform, const Box *other) {
    for (int corner = 0; corner < 8 && !box_is_empty(other); corner++) {
        Point p;
        for (int axis = 0; axis < 3; axis++)
            p.at[axis] = (corner >> axis & 1 ? other->high : other->low).at[axis];
        add_point(box, transform, p);
    }
}

static void add_shape(Box *box, const Shape *shape) {
    if (shape->kind != SHAPE_MESH)
        add_box(box, &shape->to_world, &UNIT_BOX);
    for (size_t v = 0; v < shape->mesh.vertex_count; v++)
        add_point(box, &shape->to_world, point_of(shape->mesh.positions[v]));
}

static Box *boxes_of(const Scene *scene, bool with_world) {
    Box *boxes = calloc(scene->groups + 1, sizeof(Box));
    for (size_t i = 0; boxes && i <= scene->groups; i++)
        boxes[i] = EMPTY_BOX;
    for (size_t i = 0; boxes && i < scene->shapes.count; i++)
        if (with_world || scene->shapes.items[i].group)
            add_shape(&boxes[scene->shapes.items[i].group], &scene->shapes.items[i]);
    return boxes;
}

Box *group_boxes(const Scene *scene) { return boxes_of(scene, false); }

bool scene_bounds(const Scene *scene, Point *low, Point *high) {
    SCOPED_MEMORY Box *boxes = boxes_of(scene, true); /* The world's is first. */
    if (!boxes)
        return false;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        add_box(boxes, &instance->to_world, &boxes[instance->group]);
    }
    *low = boxes->low, *high = boxes->high;
    return !box_is_empty(boxes);
}

const Projector *scene_only_projector(Context *ctx, const Scene *scene) {
    if (scene->projectors.count == 1)
        return scene->projectors.items;
    if (scene->projectors.count == 0)
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "%s: the scene has no projector, and this needs one", scene->name);
    else
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "%s: the scene has %zu projectors, and this needs exactly one", scene->name,
                       scene->projectors.count);
    return NULL;
}
