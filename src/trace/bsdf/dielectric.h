/* The parameters that smooth, rough and thin glass share. */
#pragma once

#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/ior.h"

static inline void read_dielectric(Loader *loader, const Element *plugin, Material *material) {
    material->numbers[DIELECTRIC_IOR] = get_relative_ior(loader, plugin, "bk7");
    material->textures[DIELECTRIC_REFLECTANCE] =
        get_reflectance(loader, plugin, "specular_reflectance", 1);
    material->textures[DIELECTRIC_TRANSMITTANCE] =
        get_reflectance(loader, plugin, "specular_transmittance", 1);
}

static inline bool is_sound_dielectric(const Material *material) {
    return has_parts(material, DIELECTRIC_TRANSMITTANCE + 1, 0) &&
           is_relative_ior(material->numbers[DIELECTRIC_IOR]);
}
