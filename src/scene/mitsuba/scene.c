/* Mitsuba 3 XML to a scene. docs/scenes.md lists the plugins and their properties. */

#include "scene/mitsuba/elements.h"

#include <jansson.h>

/* A wrapper such as "aov" stands for the integrator inside it. */
static void read_integrator(Loader *loader, const Element *plugin) {
    Scene *scene = loader->scene;
    for (const Element *inner = plugin; inner; inner = next_nested(loader, plugin, "integrator"))
        plugin = inner;
    if (has_type(plugin, "depth") || has_type(plugin, "aov") || has_type(plugin, "ao"))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "lumat traces light, and does not make the picture of the integrator \"%s\"; use "
               "\"path\", and relight --passes for depth and normals",
               text_of(plugin, "type"));
    scene->max_depth = get_integer(loader, plugin, "max_depth", has_type(plugin, "direct") ? 2 : -1,
                                   -1, INT32_MAX);
    scene->hides_emitters = get_boolean(loader, plugin, "hide_emitters", false);
    scene->has_volume_integrator = has_type(plugin, "volpath") || has_type(plugin, "volpathmis") ||
                                   has_type(plugin, "prbvolpath");
}

/* Whatever else has an id, such as a medium, is read by what refers to it. */
static void read_plugin(Loader *loader, Element *plugin) {
    if (has_tag(plugin, "shape"))
        read_shape(loader, plugin, 0);
    else if (has_tag(plugin, "bsdf"))
        loader->plugins->read_bsdf(loader, plugin);
    else if (has_tag(plugin, "texture"))
        read_texture(loader, plugin);
    else if (has_tag(plugin, "emitter"))
        loader->plugins->read_emitter(loader, plugin, NULL);
    else if (has_tag(plugin, "integrator"))
        read_integrator(loader, plugin);
    else if (has_tag(plugin, "sensor"))
        read_sensor(loader, plugin);
    else if (!has_tag(plugin, "alias") && !attribute(plugin, "id"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "this <%s> has no place in the scene",
               plugin->tag);
}

/* Mitsuba takes a spectrum's plugin under either tag. */
static bool retag_spectra(Context *ctx, Document *document) {
    for (size_t i = 0; i < document->elements.count; i++) {
        Element *element = document->elements.items[i];
        if (!has_tag(element, "texture") || !is_spectrum_plugin(element))
            continue;
        free(element->tag);
        element->tag = copy_text(ctx, "spectrum");
        if (!element->tag)
            return false;
    }
    return true;
}

/* As Mitsuba's "path" does. */
static void ignore_media(Context *ctx, Scene *scene) {
    bool has_media = false;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        Shape *shape = &scene->shapes.items[i];
        has_media |= shape->interior || shape->exterior;
        shape->interior = shape->exterior = 0;
    }
    if (has_media)
        warn(ctx,
             "%s: the scene's media are ignored, as its integrator is not volpath or volpathmis",
             scene->name);
}

static void read_plugins(Loader *loader) {
    const Element *root = loader->document->root;
    const char *version = attribute(root, "version");
    if (version && version[0] == '0')
        reject(loader, root, LUMAT_ERROR_UNSUPPORTED,
               "this is a Mitsuba %s scene; lumat reads versions 2 and 3", version);

    bool has_sensor = false;
    for (Element *plugin = root->first_child; plugin && !loader->failed; plugin = plugin->next) {
        if (!has_sensor || !has_tag(plugin, "sensor")) /* Mitsuba renders the first too. */
            read_plugin(loader, plugin);
        has_sensor |= has_tag(plugin, "sensor");
    }
    if (!has_sensor)
        reject(loader, root, LUMAT_ERROR_FORMAT, "the scene has no <sensor>");
}

bool xml_scene_read(Context *ctx, Bytes xml, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene) {
    SCOPED(document_free) Document document = {0};
    if (!document_parse(ctx, scene->name, xml, opts, &document) || !retag_spectra(ctx, &document))
        return false;
    json_auto_t *ids = json_object();
    Loader loader = {
        .ctx = ctx, .scene = scene, .document = &document, .ids = ids, .plugins = plugins};
    if (index_ids(&loader))
        read_plugins(&loader);
    if (loader.failed)
        name_unsupported_plugins(&loader, read_plugin);
    else if (!scene->has_volume_integrator)
        ignore_media(ctx, scene);
    return !loader.failed;
}
