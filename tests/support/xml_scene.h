/* Scenes for the C tests, from pieces of XML. */
#pragma once

#include "support/unit.h"

#include "trace/accel/world.h"

#include <stdio.h>
#include <unistd.h>

/* The camera is 12 x 12 pixels, at z = 4, and looks at the origin. Free it with world_free(). */
static inline World *world_of(const char *shapes_and_lights) {
    char path[] = "scene-XXXXXX.xml";
    FILE *file = fdopen(mkstemps(path, 4), "w");
    assert_non_null(file);
    fprintf(file,
            "<scene version='3.0.0'><sensor type='perspective'><float name='fov' value='40'/>"
            "<transform name='to_world'><lookat origin='0,0,4' target='0,0,0' up='0,1,0'/>"
            "</transform><film type='hdrfilm'><integer name='width' value='12'/>"
            "<integer name='height' value='12'/><rfilter type='box'/></film></sensor>%s</scene>",
            shapes_and_lights);
    fclose(file);
    Context ctx = {0};
    World *world = NULL;
    lumat_scene_open(&ctx, path, NULL, &world);
    unlink(path);
    assert_string_equal(ctx.message, "");
    return world;
}

/* All of a world's shapes in Embree, with no linear list. */
static inline void embree_of(const World *world, Accel *accel) {
    Geometry geometries[128] = {{0}};
    const size_t count = world->scene->shapes.count;
    assert_true(count <= COUNT_OF(geometries));
    for (size_t i = 0; i < count; i++) {
        const Body *body = &world->bodies[i];
        geometries[i] =
            body->planes ? (Geometry){&body->shape->mesh} : (Geometry){NULL, &body->quadric};
    }
    assert_true(accel_build(&(Context){0}, "scene", geometries, count, true, accel));
}
