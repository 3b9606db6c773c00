/* shapegroup: shapes that show only through instances, which share their memory.
 *     <shape>      any number, but no emitter, instance or other shapegroup
 * instance: a shapegroup in one more place.
 *     <ref>        to the shapegroup; or the shapegroup itself
 *     to_world     any transform that has an inverse */
#include "scene/xml_plugins.h"

static void read_member(Loader *loader, Element *plugin, uint32_t group) {
    plugin->was_read = true;
    if (has_type(plugin, "instance") || has_type(plugin, "shapegroup"))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "a shapegroup cannot hold an instance or another shapegroup");
    else
        read_shape(loader, plugin, group);
}

uint32_t read_shapegroup(Loader *loader, Element *plugin) {
    if (plugin->number)
        return plugin->number;
    plugin->number = ++loader->scene->groups;
    for (Element *child = plugin->first_child; child && !loader->failed; child = child->next)
        if (has_tag(child, "shape"))
            read_member(loader, child, plugin->number);
    finish_plugin(loader, plugin);
    return plugin->number;
}

void read_instance(Loader *loader, const Element *plugin) {
    Instance instance = {.to_world = get_transform(loader, plugin, "to_world")};
    if (!transform_inverse_rows(&instance.to_world, &(Frame){0}))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "an instance's transform must not flatten it, and must scale by 1e-9 to 1e9");
    Element *group = next_nested(loader, plugin, "shape");
    if (group && has_type(group, "shapegroup"))
        instance.group = read_shapegroup(loader, group);
    else
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "an instance needs a <ref> to a shapegroup");
    finish_plugin(loader, plugin);
    if (!loader->failed)
        succeeded(loader, plugin, LIST_PUSH(loader->ctx, &loader->scene->instances, instance));
}
