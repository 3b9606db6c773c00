/* glTF's cameras, and the lamps of KHR_lights_punctual. */
#include "scene/gltf/file.h"

/* glTF's lamps are in candelas and lux, and Blender's exporter converts its watts by this. */
static const float LUMENS_PER_WATT = 683;

static Lens lens_of(const json_t *camera) {
    const bool is_orthographic = string_is(member(camera, "type"), "orthographic");
    const json_t *optics = member(camera, is_orthographic ? "orthographic" : "perspective");
    const double half_height = fabs(number_or(member(optics, "ymag"), 0)),
                 aspect = is_orthographic ? fabs(number_or(member(optics, "xmag"), 0)) / half_height
                                          : number_or(member(optics, "aspectRatio"), 1);
    return (Lens){.fov = is_orthographic ? fov_of_extent(2 * half_height)
                                         : number_or(member(optics, "yfov"), 0) * 180 / M_PI,
                  .fov_axis = FOV_Y,
                  .near = (float)number_or(member(optics, "znear"), 0),
                  .far = (float)number_or(member(optics, "zfar"), INFINITY),
                  .size = size_of_aspect(aspect > 0 ? aspect : 1),
                  .is_orthographic = is_orthographic};
}

static Lamp lamp_of(const json_t *light) {
    const json_t *type = member(light, "type"), *spot = member(light, "spot");
    const float intensity = clamp_f((float)number_or(member(light, "intensity"), 1), 0, 1e20f);
    return (Lamp){string_is(type, "directional") ? LAMP_SUN
                  : string_is(type, "spot")      ? LAMP_SPOT
                                                 : LAMP_POINT,
                  .colour = min3(positive_part(vector_or(member(light, "color"), WHITE)), WHITE) *
                            intensity / LUMENS_PER_WATT,
                  .inner = clamp_f((float)number_or(member(spot, "innerConeAngle"), 0), 0, PI),
                  .outer =
                      clamp_f((float)number_or(member(spot, "outerConeAngle"), M_PI / 4), 0, PI)};
}

void gltf_fittings(Gltf *gltf, const json_t *node, const Transform *to_world) {
    const json_t *camera = gltf_item(gltf, "cameras", member(node, "camera"));
    if (camera)
        asset_add_camera(gltf->asset,
                         (AssetCamera){{json_string_value(member(node, "name")),
                                        json_string_value(member(camera, "name"))},
                                       gltf_size(gltf, node, "camera"),
                                       lens_of(camera)},
                         to_world);
    const json_t *link = extension_of(node, "KHR_lights_punctual"),
                 *lights = member(extension_of(gltf->root, "KHR_lights_punctual"), "lights"),
                 *light = link ? json_array_get(lights, gltf_size(gltf, link, "light")) : NULL;
    if (light)
        asset_add_lamp(gltf->asset, lamp_of(light), to_world);
}
