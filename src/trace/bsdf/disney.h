/* What Burley's solid and thin models share. */
#pragma once

#include "trace/bsdf/microfacet.h"

/* Its first textures, whose colour and roughness are 0.5 by default, and whose others are 0. */
static inline void read_disney(Loader *loader, const Element *plugin, const char *const *names,
                               size_t count, Material *material) {
    for (size_t i = 0; i < count; i++)
        material->textures[i] = (i == 0 ? get_reflectance : get_scalar_texture)(
            loader, plugin, names[i], i <= PRINCIPLED_ROUGHNESS ? 0.5f : 0);
}

static inline bool uses(const Material *material, size_t parameter) {
    const Texture *texture = material->textures[parameter];
    return texture_varies(texture) || !is_black(texture->colour);
}

INLINE Spectrum hue_of(Spectrum colour) {
    const Float brightness = v_luminance(colour);
    return v_where(brightness > 0, v_scale(colour, 1 / brightness), v_splat(WHITE));
}

INLINE Microfacets disney_microfacets(Float roughness, Spectrum anisotropic) {
    const Float aspect = lanes_sqrt(1 - 0.9f * as_share(anisotropic));
    return (Microfacets){at_least(sqr(roughness) / aspect, 0.001f),
                         at_least(sqr(roughness) * aspect, 0.001f), GGX};
}

/* It takes the angle on the less dense side. */
INLINE Float facet_schlick_weight(Float cosine, Fresnel fresnel) {
    return schlick_weight(where(fresnel.eta > 1, cosine, fresnel.cos_refracted));
}

typedef struct {
    Spectrum colour, sheen;
    Float roughness, flatness;
} Diffuse;

/* The lobe that has this share of the material, whose values are still its textures'. */
INLINE Diffuse disney_diffuse(const Spectrum *values, Float share, Float share_of_sheen) {
    const Spectrum base = values[PRINCIPLED_BASE_COLOR];
    return (Diffuse){
        v_scale(base, share),
        v_scale(v_lerp(v_splat(WHITE), hue_of(base), as_share(values[PRINCIPLED_SHEEN_TINT])),
                share_of_sheen * at_least(v_luminance(values[PRINCIPLED_SHEEN]), 0)),
        v_luminance(values[PRINCIPLED_ROUGHNESS]), v_luminance(values[PRINCIPLED_FLATNESS])};
}

/* With retro-reflection, Hanrahan and Krueger's flattening, and sheen. */
INLINE Spectrum diffuse_brdf(const Diffuse *lobe, Float cos_o, Float cos_i, Float cos_facet) {
    const Float Fo = schlick_weight(cos_o), Fi = schlick_weight(cos_i);
    const Float retro = 2 * lobe->roughness * sqr(cos_facet), edge = retro / 2 - 1;
    const Float plain = (1 - Fo / 2) * (1 - Fi / 2) + retro * (Fo + Fi + Fo * Fi * (retro - 1));
    const Float flat =
        1.25f * ((1 + edge * Fo) * (1 + edge * Fi) * (1 / (cos_o + cos_i) - 0.5f) + 0.5f);
    return v_add_scaled(v_scale(lobe->colour, (plain + (flat - plain) * lobe->flatness) * (1 / PI)),
                        lobe->sheen, schlick_weight(cos_facet));
}
