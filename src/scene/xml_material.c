/* <bsdf>: the four models, smooth or rough, and the wrappers around them. */
#include "scene/ior.h"
#include "scene/xml_scene.h"

/* A number, or the name of a substance. */
static float get_ior(Loader *loader, const Element *plugin, const char *name,
                     const char *fallback) {
    const Element *property = find_property(loader, plugin, name);
    if (property && !has_tag(property, "string"))
        return (float)get_bounded(loader, plugin, name, 1, 0.01, 100);
    const char *substance = get_string(loader, plugin, name, fallback);
    const float ior = dielectric_ior(substance);
    if (ior == 0)
        reject(loader, property, LUMAT_ERROR_FORMAT, "no index of refraction is known for \"%s\"",
               substance);
    return ior > 0 ? ior : 1;
}

static float get_relative_ior(Loader *loader, const Element *plugin, const char *inside) {
    const float interior = get_ior(loader, plugin, "int_ior", inside);
    return interior / get_ior(loader, plugin, "ext_ior", "air");
}

static void read_roughness(Loader *loader, const Element *plugin, Finish *finish) {
    const bool ggx = get_choice(loader, plugin, "distribution", CHOICES("beckmann", "ggx"));
    finish->roughness = ggx ? ROUGHNESS_GGX : ROUGHNESS_BECKMANN;
    get_boolean(loader, plugin, "sample_visible", true); /* It changes only Mitsuba's noise. */
    if (finish->model == MODEL_PLASTIC) {
        const float alpha = (float)get_bounded(loader, plugin, "alpha", 0.1, 0, 10);
        finish->alpha_u = finish->alpha_v = constant_texture(loader, plugin, splat3(alpha));
        return;
    }
    const int given =
        !!find_property(loader, plugin, "alpha_u") + !!find_property(loader, plugin, "alpha_v");
    if (given == 1 || (given == 2 && find_property(loader, plugin, "alpha")))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "give either \"alpha\", or both \"alpha_u\" and \"alpha_v\"");
    finish->alpha_u = get_texture(loader, plugin, given ? "alpha_u" : "alpha", splat3(0.1f));
    finish->alpha_v = given ? get_texture(loader, plugin, "alpha_v", BLACK) : finish->alpha_u;
}

static Finish read_conductor(Loader *loader, const Element *plugin) {
    const char *name = get_string(loader, plugin, "material", "none");
    const Conductor *metal = find_conductor(name), *mirror = find_conductor("none");
    if (!metal)
        reject(loader, find_property(loader, plugin, "material"), LUMAT_ERROR_FORMAT,
               "no conductor is named \"%s\"", name);
    else if (metal != mirror && find_property(loader, plugin, "eta"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "give either \"material\", or \"eta\" and \"k\"");
    metal = metal ? metal : mirror;
    Finish finish = {.model = MODEL_CONDUCTOR};
    finish.specular = get_texture(loader, plugin, "specular_reflectance", WHITE);
    finish.eta = get_texture(loader, plugin, "eta", load3(metal->eta));
    finish.k = get_texture(loader, plugin, "k", load3(metal->k));
    return finish;
}

static Finish read_finish(Loader *loader, const Element *plugin) {
    Finish finish = {.model = MODEL_DIFFUSE};
    if (has_type(plugin, "diffuse")) {
        finish.diffuse = get_texture(loader, plugin, "reflectance", splat3(0.5f));
    } else if (has_type(plugin, "conductor") || has_type(plugin, "roughconductor")) {
        finish = read_conductor(loader, plugin);
    } else if (has_type(plugin, "dielectric")) {
        finish.model = MODEL_DIELECTRIC;
        finish.ior = get_relative_ior(loader, plugin, "bk7");
        finish.specular = get_texture(loader, plugin, "specular_reflectance", WHITE);
        finish.transmittance = get_texture(loader, plugin, "specular_transmittance", WHITE);
    } else if (has_type(plugin, "plastic") || has_type(plugin, "roughplastic")) {
        finish.model = MODEL_PLASTIC;
        finish.ior = get_relative_ior(loader, plugin, "polypropylene");
        finish.diffuse = get_texture(loader, plugin, "diffuse_reflectance", splat3(0.5f));
        finish.specular = get_texture(loader, plugin, "specular_reflectance", WHITE);
        finish.nonlinear = get_boolean(loader, plugin, "nonlinear", false);
    } else {
        reject_type(loader, plugin,
                    "diffuse, conductor, roughconductor, dielectric, plastic, "
                    "roughplastic, twosided, normalmap and bumpmap");
    }
    if (has_type(plugin, "roughconductor") || has_type(plugin, "roughplastic"))
        read_roughness(loader, plugin, &finish);
    return finish;
}

static Material read_wrapped(Loader *loader, const Element *plugin) {
    Element *inner = next_nested(loader, plugin, "bsdf");
    if (inner)
        return read_material(loader, inner);
    reject(loader, plugin, LUMAT_ERROR_FORMAT, "this bsdf needs another inside it");
    return (Material){0};
}

static Material read_two_sided(Loader *loader, const Element *plugin) {
    const Finish front = read_wrapped(loader, plugin).sides[FRONT];
    Element *second = next_nested(loader, plugin, "bsdf");
    const Finish back = second ? read_material(loader, second).sides[FRONT] : front;
    if (front.model == MODEL_DIELECTRIC || back.model == MODEL_DIELECTRIC)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a dielectric has two sides already, and cannot be in a twosided");
    return (Material){{front, back}, .two_sided = true};
}

static Material read_relief(Loader *loader, const Element *plugin, ReliefKind kind) {
    Material material = read_wrapped(loader, plugin);
    Relief relief = {.kind = kind};
    relief.faces_viewer = get_boolean(loader, plugin, "flip_invalid_normals", true);
    relief.self_shadows = get_boolean(loader, plugin, "use_shadowing_function", true);
    if (kind == RELIEF_BUMP_MAP)
        relief.height = (float)get_number(loader, plugin, "scale", 1);

    Element *map = kind == RELIEF_BUMP_MAP ? next_nested(loader, plugin, "texture")
                                           : find_property(loader, plugin, "normalmap");
    finish_plugin(loader, plugin);
    if (!map)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "this bsdf needs a texture");
    else
        relief.map = kind == RELIEF_BUMP_MAP ? read_texture(loader, map)
                                             : get_texture(loader, plugin, "normalmap", BLACK);

    for (int side = FRONT; side <= BACK; side++) {
        if (material.sides[side].relief.kind != RELIEF_NONE)
            reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
                   "one normal or bump map inside another is not supported");
        material.sides[side].relief = relief;
        material.sides[side].relief.from_behind = side == BACK;
    }
    return material;
}

Material read_material(Loader *loader, Element *plugin) {
    if (plugin->built)
        return *(const Material *)plugin->built;
    Material material = {0};
    if (!enter_plugin(loader, plugin))
        return material;
    if (has_type(plugin, "twosided"))
        material = read_two_sided(loader, plugin);
    else if (has_type(plugin, "normalmap"))
        material = read_relief(loader, plugin, RELIEF_NORMAL_MAP);
    else if (has_type(plugin, "bumpmap"))
        material = read_relief(loader, plugin, RELIEF_BUMP_MAP);
    else
        material.sides[FRONT] = read_finish(loader, plugin);
    leave_plugin(loader, plugin);
    if (loader->failed)
        return material;

    SCOPED_MEMORY Material *kept = allocate(loader->ctx, 1, sizeof(Material));
    if (kept)
        *kept = material;
    if (succeeded(loader, plugin, kept && LIST_PUSH(loader->ctx, &loader->materials, kept)))
        plugin->built = TAKE(kept);
    return material;
}
