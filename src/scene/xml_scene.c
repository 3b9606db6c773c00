#include "scene/xml_scene.h"

#include "scene/xml_plugins.h"

#include <jansson.h>

/* Only the depth is read. A wrapper such as "aov" gives that of the integrator inside it. */
static void read_integrator(Loader *loader, const Element *plugin) {
    const Element *inner = next_nested(loader, plugin, "integrator");
    if (inner)
        plugin = inner;
    const int depth = get_integer(loader, plugin, "max_depth", has_type(plugin, "direct") ? 2 : -1,
                                  -1, INT32_MAX);
    loader->scene->max_depth = depth;
}

static void read_plugins(Loader *loader) {
    const Element *root = loader->document->root;
    const char *version = attribute(root, "version");
    if (version && version[0] == '0')
        reject(loader, root, LUMAT_ERROR_UNSUPPORTED,
               "this is a Mitsuba %s scene; lumat reads versions 2 and 3", version);

    bool has_sensor = false;
    for (Element *plugin = root->first_child; plugin && !loader->failed; plugin = plugin->next) {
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
        else if (has_tag(plugin, "sensor") && !has_sensor) /* Mitsuba renders the first too. */
            read_sensor(loader, plugin);
        else if (!has_tag(plugin, "sensor") && !has_tag(plugin, "alias") &&
                 !attribute(plugin, "id"))
            reject(loader, plugin, LUMAT_ERROR_FORMAT, "this <%s> has no place in the scene",
                   plugin->tag);
        has_sensor |= has_tag(plugin, "sensor");
    }
    if (!has_sensor)
        reject(loader, root, LUMAT_ERROR_FORMAT, "the scene has no <sensor>");
}

bool xml_scene_read(Context *ctx, Bytes xml, const lumat_scene_opts *opts, const Plugins *plugins,
                    Scene *scene) {
    SCOPED(document_free) Document document = {0};
    if (!document_parse(ctx, scene->name, xml, opts, &document))
        return false;
    json_auto_t *ids = json_object();
    Loader loader = {
        .ctx = ctx, .scene = scene, .document = &document, .ids = ids, .plugins = plugins};
    if (index_ids(&loader))
        read_plugins(&loader);
    return !loader.failed;
}
