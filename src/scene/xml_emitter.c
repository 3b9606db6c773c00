/* <emitter> at the top of a scene: lamps, projectors and the environment. */
#include "image/panorama.h"
#include "scene/xml_scene.h"

/* The resolution of a projector whose slide is not a bitmap. */
static const Size PLAIN_SLIDE = {512, 512};

static void read_lamp(Loader *loader, const Element *plugin, bool directional) {
    const char *placement = directional ? "direction" : "position";
    Lamp lamp = {.directional = directional};
    lamp.to_world = get_transform(loader, plugin, "to_world");
    lamp.strength = get_colour(loader, plugin, directional ? "irradiance" : "intensity", WHITE);
    if (find_property(loader, plugin, placement)) {
        if (find_property(loader, plugin, "to_world"))
            reject(loader, plugin, LUMAT_ERROR_FORMAT, "give either \"%s\" or \"to_world\"",
                   placement);
        const Point p = get_point(loader, plugin, placement, (Point){{0}});
        for (int axis = 0; axis < 3; axis++)
            lamp.to_world.m[axis][directional ? Z : 3] = p.at[axis];
    }
    if (directional && is_black(transform_axes(&lamp.to_world).n))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "the light's direction is zero");
    if (!loader->failed)
        succeeded(loader, plugin, LIST_PUSH(loader->ctx, &loader->scene->lamps, lamp));
}

static void read_projector(Loader *loader, const Element *plugin) {
    Projector projector = {.lens = read_lens(loader, plugin)};
    projector.scale = get_colour(loader, plugin, "scale", WHITE);
    Texture slide = *get_texture(loader, plugin, "irradiance", WHITE);
    if (loader->failed)
        return;
    projector.lens.size = slide.kind == TEXTURE_BITMAP ? slide.image->size : PLAIN_SLIDE;

    /* A slide's left edge must not bleed into its right, unless it is tiled on purpose. */
    const Texture plain = texture_of(TEXTURE_BITMAP, WHITE);
    if (is_black(load3(slide.to_uv[0]) - load3(plain.to_uv[0])) &&
        is_black(load3(slide.to_uv[1]) - load3(plain.to_uv[1])))
        slide.wrap = WRAP_CLAMP;
    projector.slide = scene_add_texture(loader->ctx, loader->scene, slide);
    succeeded(loader, plugin,
              projector.slide && LIST_PUSH(loader->ctx, &loader->scene->projectors, projector));
}

static void read_environment(Loader *loader, const Element *plugin) {
    Environment *environment = &loader->scene->environment;
    if (environment->present)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a scene can have only one constant or envmap emitter");
    const Transform to_world = get_transform(loader, plugin, "to_world");
    if (uniform_scale(&to_world) == 0)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "an environment can be turned, but not stretched");
    *environment = (Environment){.present = true, .axes = transform_axes(&to_world)};
    if (has_type(plugin, "constant")) {
        environment->radiance = get_colour(loader, plugin, "radiance", WHITE);
        return;
    }
    environment->radiance = splat3((float)get_bounded(loader, plugin, "scale", 1, 0, 1e30));
    get_boolean(loader, plugin, "mis_compensation", false); /* It changes only Mitsuba's noise. */
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    if (!path)
        return;
    environment->panorama =
        scene_add_image(loader->ctx, loader->scene, panorama_read(loader->ctx, path));
    succeeded(loader, plugin, environment->panorama != NULL);
}

void read_emitter(Loader *loader, const Element *plugin) {
    get_number(loader, plugin, "sampling_weight", 1); /* It changes only Mitsuba's noise. */
    if (has_type(plugin, "point") || has_type(plugin, "directional"))
        read_lamp(loader, plugin, has_type(plugin, "directional"));
    else if (has_type(plugin, "projector"))
        read_projector(loader, plugin);
    else if (has_type(plugin, "constant") || has_type(plugin, "envmap"))
        read_environment(loader, plugin);
    else if (has_type(plugin, "area") && attribute(plugin, "id"))
        return; /* The shape that refers to it reads it. */
    else
        reject_type(loader, plugin,
                    "projector, directional, point, constant, envmap, and area inside a shape");
    finish_plugin(loader, plugin);
}
