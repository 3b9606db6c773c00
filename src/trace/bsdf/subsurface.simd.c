/* subsurface: skin, wax or marble. A GGX coat over a random walk inside the shape, which
 * src/trace/path/random_walk.h makes.
 *     reflectance        texture, 0.5: the colour that a thick slab shows
 *     radius             colour, 0.01: the mean free path, in the scene's units
 *     alpha              0.25
 *     int_ior, ext_ior   numbers or names, 1.4 and air. If they are equal there is no coat. */
#include "trace/bsdf/subsurface.h"

#include "trace/bsdf/ior.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    float *numbers = material->numbers;
    material->textures[SUBSURFACE_REFLECTANCE] =
        get_reflectance(loader, plugin, "reflectance", 0.5f);
    numbers[SUBSURFACE_ALPHA] = (float)get_bounded(loader, plugin, "alpha", 0.25, 0, 10);
    numbers[SUBSURFACE_IOR] = get_relative_ior(loader, plugin, "air") *
                              (find_property(loader, plugin, "int_ior") ? 1 : 1.4f);
    const Rgb radius = get_colour(loader, plugin, "radius", splat3(0.01f));
    if (largest(1e-12f - radius) > 0 || largest(radius) > 1e12f)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "\"radius\" must be from 1e-12 to 1e12 in each channel");
    store3(numbers + SUBSURFACE_RADIUS, radius);
}

static bool is_sound(const Material *material) {
    const float *numbers = material->numbers;
    bool sound = has_parts(material, 1, 0) && is_within(numbers[SUBSURFACE_ALPHA], 0, 10) &&
                 is_relative_ior(numbers[SUBSURFACE_IOR]);
    for (int c = 0; c < 3; c++)
        sound &= is_within(numbers[SUBSURFACE_RADIUS + c], 1e-12f, 1e12f);
    return sound;
}

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_CONTINUOUS | BSDF_PEAKED | BSDF_WALKS;
}

INLINE Microfacets microfacets(const Material *material) {
    const Float alpha = splat(material->numbers[SUBSURFACE_ALPHA]);
    return microfacets_of(GGX, alpha, alpha);
}

static CoatKind coat(const Material *material) {
    return (CoatKind){GGX, material->numbers[SUBSURFACE_ALPHA], material->numbers[SUBSURFACE_IOR],
                      true};
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Microfacets facets = microfacets(bsdf->material);
    const Glossy glossy = microfacet_reflection(&facets, *wo, *wi);
    const Fresnel F = fresnel_dielectric(glossy.cos_facet, bsdf->material->numbers[SUBSURFACE_IOR]);
    return reflection_value(v_fill(glossy.f * F.reflectance), glossy.pdf, wo, wi, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *u, TransportMode mode) {
    (void)mode;
    const Microfacets facets = microfacets(bsdf->material);
    return reflection_sample(wo, reflect(*wo, microfacet_sample(&facets, *wo, *u)), NO_LANES,
                             V_ZERO);
}

/* With what the walk brings back. */
static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)wo;
    const Float t = subsurface_transmittance(bsdf->material, splat(0.5f));
    return (BsdfSummary){v_lerp(v_splat(WHITE), bsdf->values[SUBSURFACE_REFLECTANCE], t), ALL_LANES,
                         least_alpha(microfacets(bsdf->material))};
}

const BsdfModel PER_ISA(SUBSURFACE_BSDF) = {{"subsurface"},
                                            read,
                                            flags,
                                            coat,
                                            .eval = eval,
                                            .sample = sample,
                                            .summary = summary,
                                            .is_sound = is_sound,
                                            .reflectances = 1};

/* All the light gets out in the end, in the directions that the coat favours. */
static BsdfValue eval_exit(const Bsdf *bsdf, const Vector *wo, const Vector *wi,
                           TransportMode mode) {
    const float mean = ((const Coat *)bsdf->material->table)->mean_transmittance;
    const Float f = subsurface_transmittance(bsdf->material, wi->z) * (1 / (PI * mean));
    return reflection_value(v_fill(f), wi->z * (1 / PI), wo, wi, mode);
}

static BsdfSample sample_exit(const Bsdf *bsdf, const Vector *wo, const Point2 *u,
                              TransportMode mode) {
    (void)bsdf, (void)mode;
    return reflection_sample(wo, cosine_direction(*u), NO_LANES, V_ZERO);
}

static BsdfSummary summary_of_exit(const Bsdf *bsdf, const Vector *wo) {
    (void)bsdf, (void)wo;
    return (BsdfSummary){v_splat(WHITE), ALL_LANES, splat(1)};
}

void subsurface_exit_at(const Material *material, Bsdf *node) {
    static const BsdfModel EXIT = {
        .eval = eval_exit, .sample = sample_exit, .summary = summary_of_exit};
    node->model = &EXIT;
    node->material = material;
}
