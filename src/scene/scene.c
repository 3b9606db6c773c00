#include "scene/scene.h"

void scene_free(Scene *scene) {
    if (!scene)
        return;
    for (size_t i = 0; i < scene->shapes.count; i++)
        mesh_free(&scene->shapes.items[i].mesh);
    for (size_t i = 0; i < scene->tabulated.count; i++)
        free((void *)scene->tabulated.items[i]->table);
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
    free(scene->tabulated.items);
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

bool scene_add_shape(Context *ctx, Scene *scene, Shape *shape) {
    if (LIST_PUSH(ctx, &scene->shapes, *shape))
        return true;
    mesh_free(&shape->mesh);
    return false;
}

bool scene_bounds(const Scene *scene, Point *low, Point *high) {
    *low = (Point){{INFINITY, INFINITY, INFINITY}};
    *high = (Point){{-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        /* A sphere or disk is bounded by the corners of its cube. */
        for (size_t v = 0; v < (shape->kind == SHAPE_MESH ? shape->mesh.vertex_count : 8); v++) {
            const Vec3 corner = {v & 1 ? 1 : -1, v & 2 ? 1 : -1, v & 4 ? 1 : -1};
            const Point p = transform_point(
                &shape->to_world,
                point_of(shape->kind == SHAPE_MESH ? shape->mesh.positions[v] : corner));
            for (int axis = 0; axis < 3; axis++) {
                low->at[axis] = fmin(low->at[axis], p.at[axis]);
                high->at[axis] = fmax(high->at[axis], p.at[axis]);
            }
        }
    }
    return low->at[X] <= high->at[X];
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
