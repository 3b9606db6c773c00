/* projector: a pinhole that shows a slide. Its pixels are T's columns, so a scene keeps it apart
 * from its other emitters, and src/integrator connects paths to it as it does to a camera.
 *     irradiance      texture, 1: the slide
 *     scale           colour, 1
 *     fov, to_world   as for a camera */
#include "trace/light/emitter.h"

/* The resolution of a projector whose slide is not a bitmap. */
static const Size PLAIN_SLIDE = {512, 512};

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape, (void)emitter;
    Projector projector = {.lens = read_lens(loader, plugin)};
    projector.scale = get_colour(loader, plugin, "scale", WHITE);
    Texture slide = *get_texture(loader, plugin, "irradiance", WHITE);
    if (loader->failed)
        return false;
    projector.lens.size = slide.kind == TEXTURE_BITMAP ? slide.image->size : PLAIN_SLIDE;

    /* A slide's left edge must not bleed into its right, unless it is tiled on purpose. */
    const Texture plain = texture_of(TEXTURE_BITMAP, WHITE);
    if (is_black(load3(slide.to_uv[0]) - load3(plain.to_uv[0])) &&
        is_black(load3(slide.to_uv[1]) - load3(plain.to_uv[1])))
        slide.wrap = WRAP_CLAMP;
    projector.slide = scene_add_texture(loader->ctx, loader->scene, slide);
    succeeded(loader, plugin,
              projector.slide && LIST_PUSH(loader->ctx, &loader->scene->projectors, projector));
    return false;
}

const EmitterModel PER_ISA(PROJECTOR_EMITTER) = {{"projector"}, false, read};
