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

/* Mitsuba renders the first too. */
static const Element *chosen_sensor(Loader *loader) {
    const char *asked = named_camera(loader->opening->opts);
    json_auto_t *names = json_object();
    size_t number = 0;
    for (const Element *plugin = loader->document->root->first_child; plugin;
         plugin = plugin->next) {
        if (!has_tag(plugin, "sensor"))
            continue;
        if (!asked || is_camera_named(asked, text_of(plugin, "id"), number++))
            return plugin;
        if (attribute(plugin, "id"))
            json_object_set(names, text_of(plugin, "id"), json_true());
    }
    if (asked && !loader->failed)
        loader->failed = !fail_on_name(loader->ctx, loader->scene->name, "camera", asked, names);
    return NULL;
}

static void read_plugins(Loader *loader) {
    const Element *root = loader->document->root;
    const char *version = attribute(root, "version");
    if (version && version[0] == '0')
        reject(loader, root, LUMAT_ERROR_UNSUPPORTED,
               "this is a Mitsuba %s scene; lumat reads versions 2 and 3", version);

    const Element *sensor = chosen_sensor(loader);
    for (Element *plugin = root->first_child; plugin && !loader->failed; plugin = plugin->next)
        if (plugin == sensor || !has_tag(plugin, "sensor"))
            read_plugin(loader, plugin);
    if (!sensor)
        reject(loader, root, LUMAT_ERROR_FORMAT, "the scene has no <sensor>");
}

/* A sequence defines $frame, which a scene that moves in another way need not have. */
static bool check_definitions(Context *ctx, const Document *document, const Opening *opening,
                              bool with_frame) {
    for (size_t i = 0; i < document->parameters.count; i++) {
        const Parameter *own = &document->parameters.items[i];
        const bool is_frame = opening->opts->frame && strcmp(own->name, "frame") == 0;
        if (own->from_caller && !own->used && (!is_frame || (with_frame && !opening->moves)))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s: the scene has no $%s to define",
                        document->files.items[0], own->name);
    }
    return true;
}

bool xml_scene_read(Context *ctx, Bytes xml, Opening *opening, Scene *scene) {
    SCOPED(document_free) Document document = {0};
    if (!document_parse(ctx, scene->name, xml, opening->opts, &document) ||
        !check_definitions(ctx, &document, opening, false) || !retag_spectra(ctx, &document))
        return false;
    json_auto_t *ids = json_object();
    Loader loader = {ctx, scene, &document, ids, opening->plugins, opening};
    if (index_ids(&loader))
        read_plugins(&loader);
    if (loader.failed)
        name_unsupported_plugins(&loader, read_plugin);
    else if (!scene->has_volume_integrator)
        ignore_media(ctx, scene);
    return !loader.failed && check_definitions(ctx, &document, opening, true);
}

const Material *read_material_file(Context *ctx, Scene *scene, const Plugins *plugins,
                                   const char *path, const Pbr *replaced) {
    SCOPED(file_unmap) Bytes xml = {0};
    SCOPED(document_free) Document document = {.may_be_bsdf = true};
    if (!file_map(ctx, path, &xml) ||
        !document_parse(ctx, path, xml, &(lumat_scene_opts){0}, &document) ||
        !retag_spectra(ctx, &document))
        return NULL;
    json_auto_t *ids = json_object();
    Loader loader = {ctx, scene, &document, ids, plugins, .replaced = replaced};
    Element *bsdf = has_tag(document.root, "bsdf") ? document.root : NULL;
    for (size_t i = 0; i < document.elements.count; i++) {
        Element *own = document.elements.items[i];
        if (has_tag(own, "bsdf") && own->parent && has_tag(own->parent, "scene"))
            bsdf = own;
    }
    if (!bsdf)
        reject(&loader, document.root, LUMAT_ERROR_FORMAT, "the file has no <bsdf>");
    const Material *material =
        bsdf && index_ids(&loader) ? plugins->read_bsdf(&loader, bsdf) : NULL;
    return loader.failed ? NULL : material;
}
