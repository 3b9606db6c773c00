/* <medium>: homogeneous.
 *     sigma_t   colour, 1: extinction per unit of length
 *     scale     1, a factor on that
 *     albedo    colour, 0.75
 *     <phase>   isotropic, or hg with its g, 0.8 */
#include "scene/mitsuba/elements.h"

static float read_phase(Loader *loader, const Element *plugin) {
    if (!has_type(plugin, "hg") && !has_type(plugin, "isotropic"))
        reject_type(loader, plugin, "isotropic and hg");
    const double g =
        has_type(plugin, "hg") ? get_bounded(loader, plugin, "g", 0.8, -0.9999, 0.9999) : 0;
    finish_plugin(loader, plugin);
    return (float)g;
}

/* A colour, which may be wrapped in a constvolume. */
static Rgb get_volume(Loader *loader, const Element *plugin, const char *name, Rgb fallback) {
    const Element *volume = find_property(loader, plugin, name);
    if (!volume || !has_tag(volume, "volume"))
        return get_colour(loader, plugin, name, fallback);
    if (!has_type(volume, "constvolume"))
        reject_type(loader, volume, "constvolume");
    const Rgb value = get_colour(loader, volume, "value", WHITE);
    finish_plugin(loader, volume);
    return value;
}

static Medium read_medium(Loader *loader, const Element *plugin) {
    if (!has_type(plugin, "homogeneous"))
        reject_type(loader, plugin, "homogeneous");
    const Element *phase = next_nested(loader, plugin, "phase");
    Medium medium = {get_volume(loader, plugin, "sigma_t", WHITE),
                     get_volume(loader, plugin, "albedo", splat3(0.75f)),
                     phase ? read_phase(loader, phase) : 0};
    medium.sigma_t *= (float)get_bounded(loader, plugin, "scale", 1, 0, 1e30);
    medium.sigma_t = min3(medium.sigma_t, splat3(1e30f));
    if (largest(medium.albedo) > 1)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "a medium's \"albedo\" must be from 0 to 1");

    /* These change only Mitsuba's noise. */
    get_boolean(loader, plugin, "sample_emitters", true);
    get_boolean(loader, plugin, "has_spectral_extinction", true);
    finish_plugin(loader, plugin);
    return medium;
}

uint32_t get_medium(Loader *loader, const Element *shape, const char *name) {
    Element *plugin = find_property(loader, shape, name);
    if (plugin && !has_tag(plugin, "medium"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "\"%s\" must be a <medium>, not a <%s>", name,
               plugin->tag);
    if (!plugin || loader->failed)
        return 0;
    if (plugin->number == 0) {
        const Medium medium = read_medium(loader, plugin);
        if (succeeded(loader, plugin, LIST_PUSH(loader->ctx, &loader->scene->media, medium)))
            plugin->number = (uint32_t)loader->scene->media.count;
    }
    return plugin->number;
}
