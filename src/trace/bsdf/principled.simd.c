/* principled: Burley's model of 2012 and 2015, as Mitsuba has it.
 *     base_color, roughness          textures, 0.5
 *     metallic, spec_trans           textures, 0; with no spec_trans it is black from behind
 *     anisotropic, spec_tint         textures, 0
 *     sheen, sheen_tint, flatness    textures, 0
 *     clearcoat, clearcoat_gloss     textures, 0
 *     specular                       0.5; or eta, the index of refraction
 *     retro_reflection               true; it is lumat's own, and false is nearer to glTF's model
 */
#include "trace/bsdf/disney.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    static const char *const NAMES[] = {"base_color",  "roughness", "metallic",       "spec_trans",
                                        "anisotropic", "spec_tint", "sheen",          "sheen_tint",
                                        "flatness",    "clearcoat", "clearcoat_gloss"};
    read_disney(loader, plugin, NAMES, COUNT_OF(NAMES), material);
    if (find_property(loader, plugin, "eta") && find_property(loader, plugin, "specular"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "give either \"eta\" or \"specular\"");
    const double root_r0 = sqrt(0.08 * get_bounded(loader, plugin, "specular", 0.5, 0, 12));
    const double eta = get_bounded(loader, plugin, "eta", (1 + root_r0) / (1 - root_r0), 0.01, 100);
    material->numbers[PRINCIPLED_ETA] = eta == 1 ? 1.001f : (float)eta; /* 1 has no half vector. */
    material->numbers[PRINCIPLED_NO_RETRO] = !get_boolean(loader, plugin, "retro_reflection", true);

    /* These change only Mitsuba's noise. */
    get_number(loader, plugin, "main_specular_sampling_rate", 1);
    get_number(loader, plugin, "clearcoat_sampling_rate", 1);
    get_number(loader, plugin, "diffuse_reflectance_sampling_rate", 1);
}

static bool is_sound(const Material *material) {
    return (has_parts(material, PRINCIPLED_CLEARCOAT_GLOSS + 1, 0) ||
            has_parts(material, PRINCIPLED_SPECULAR_F0 + 1, 0)) &&
           is_within(material->numbers[PRINCIPLED_ETA], 0.01f, 100) &&
           is_choice(material->numbers[PRINCIPLED_NO_RETRO], 0, 1);
}

static unsigned flags(const Material *material) {
    return BSDF_CONTINUOUS | BSDF_PEAKED |
           (uses(material, PRINCIPLED_SPEC_TRANS) ? BSDF_TRANSMITS : 0) |
           (uses(material, PRINCIPLED_ANISOTROPIC) ? BSDF_NEEDS_TANGENTS : 0);
}

/* What prepare() leaves in the values' place. */
typedef struct {
    Diffuse diffuse;
    Spectrum transmitted;
    /* The front reflects dielectric * F, and Schlick's curve from r0 to r90. */
    Spectrum schlick_r0;
    Float schlick_r90, dielectric, glass, alpha_u, alpha_v, coat, coat_alpha2;
    bool has_specular;
} __attribute__((may_alias)) Lobes;
_Static_assert(sizeof(Lobes) <= sizeof(Spectrum[MATERIAL_TEXTURES]), "Lobes fits in a Bsdf");

INLINE const Lobes *lobes_of(const Bsdf *bsdf) { return (const Lobes *)bsdf->values; }

/* glTF's highlight of a given strength and colour. What it reflects beyond the usual share is taken
 * from the body. */
INLINE void tint_highlight(const Spectrum *values, Lobes *lobes) {
    const Float weight = as_share(values[PRINCIPLED_SPECULAR_WEIGHT]);
    const Spectrum f0 = v_scale(v_min(values[PRINCIPLED_SPECULAR_F0], v_splat(WHITE)), weight);
    lobes->schlick_r0 = v_add_scaled(lobes->schlick_r0, f0, lobes->dielectric);
    lobes->schlick_r90 += weight * lobes->dielectric;
    lobes->dielectric = ZERO;
    lobes->diffuse.colour =
        v_scale(lobes->diffuse.colour, at_most((1 - v_largest(f0)) / (1 - DIELECTRIC_F0), 1));
}

static void prepare(Bsdf *bsdf, const Surface *surface, const Basis *frame) {
    (void)surface, (void)frame;
    const Spectrum *values = bsdf->values, base = values[PRINCIPLED_BASE_COLOR];
    const float eta = bsdf->material->numbers[PRINCIPLED_ETA];
    const Float metallic = as_share(values[PRINCIPLED_METALLIC]), other = 1 - metallic;
    const Float glass = other * as_share(values[PRINCIPLED_SPEC_TRANS]),
                tinted = other * as_share(values[PRINCIPLED_SPEC_TINT]);
    const Microfacets facets = disney_microfacets(v_luminance(values[PRINCIPLED_ROUGHNESS]),
                                                  values[PRINCIPLED_ANISOTROPIC]);
    Lobes lobes = {.diffuse = disney_diffuse(values, other - glass, other),
                   .transmitted = v_scale(v_sqrt(base), glass),
                   .schlick_r0 = v_add_scaled(v_scale(base, metallic), hue_of(base),
                                              tinted * square((eta - 1) / (eta + 1))),
                   .schlick_r90 = 1 - (other - tinted),
                   .dielectric = other - tinted,
                   .glass = glass,
                   .has_specular = true,
                   .alpha_u = facets.alpha_u,
                   .alpha_v = facets.alpha_v,
                   .coat = at_least(v_luminance(values[PRINCIPLED_CLEARCOAT]), 0),
                   .coat_alpha2 =
                       sqr(0.1f - 0.099f * as_share(values[PRINCIPLED_CLEARCOAT_GLOSS]))};
    if (bsdf->material->numbers[PRINCIPLED_NO_RETRO] != 0)
        lobes.diffuse.roughness = ZERO;
    if (bsdf->material->textures[PRINCIPLED_SPECULAR_WEIGHT])
        tint_highlight(values, &lobes);
    memcpy(bsdf->values, &lobes, sizeof lobes);
}

/* Of a microfacet that meets wo at this cosine, which is negative from behind. */
INLINE Spectrum specular_reflectance(const Lobes *lobes, Float cosine, Fresnel fresnel) {
    const Spectrum schlick = v_lerp(lobes->schlick_r0, v_fill(lobes->schlick_r90),
                                    facet_schlick_weight(cosine, fresnel));
    return v_where(cosine > 0, v_add(schlick, v_fill(lobes->dielectric * fresnel.reflectance)),
                   v_fill(lobes->glass * fresnel.reflectance));
}

INLINE Float refraction_chance(const Lobes *lobes, Spectrum reflected, Fresnel fresnel) {
    const Float refracted = v_mean(lobes->transmitted) * (1 - fresnel.reflectance);
    return divide_or_zero(refracted, refracted + v_mean(reflected));
}

/* Of sampling each lobe. The microfacets have the rest. */
typedef struct {
    Float diffuse, coat;
} Chances;

INLINE Chances chances_of(const Lobes *lobes, const Vector *wo) {
    const Float grazing = 0.05f + 0.5f * schlick_weight(wo->z);
    const Float diffuse = at_least(v_mean(lobes->diffuse.colour), 0) +
                          grazing * v_mean(lobes->diffuse.sheen),
                coat = 0.05f * lobes->coat;
    const Float specular =
        at_least(v_mean(v_add(lobes->schlick_r0, lobes->transmitted)), 0) + grazing;
    const Float scale = only(wo->z > 0, 1 / (diffuse + coat + specular));
    return (Chances){diffuse * scale, coat * scale};
}

/* The clear coat's D is Berry's distribution, GTR1. */
INLINE Float coat_d(Float alpha2, Vector m) {
    return (alpha2 - 1) / (PI * lanes_log(alpha2) * (sqr(m.x) + sqr(m.y) + alpha2 * sqr(m.z)));
}

INLINE Vector coat_normal(Float alpha2, Point2 u) {
    const Float sin2 = (lanes_exp((1 - u.x) * lanes_log(alpha2)) - alpha2) / (1 - alpha2);
    return spherical(sqrt_or_zero(sin2), sqrt_or_zero(1 - sin2), u.y);
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Lobes *lobes = lobes_of(bsdf);
    const Microfacets facets = {lobes->alpha_u, lobes->alpha_v, GGX};
    const Boundary b =
        boundary_eval(&facets, bsdf->material->numbers[PRINCIPLED_ETA], *wo, *wi, mode);
    const Float cos_facet = only(b.pdf > 0, v_dot(*wo, b.m));
    const Chances chances = chances_of(lobes, wo);

    Spectrum f = diffuse_brdf(&lobes->diffuse, wo->z, wi->z, cos_facet);
    Float pdf = chances.diffuse * wi->z * (1 / PI);
    if (uses(bsdf->material, PRINCIPLED_CLEARCOAT)) {
        const Microfacets wide = {splat(0.25f), splat(0.25f), GGX};
        const Float D = coat_d(lobes->coat_alpha2, b.m),
                    F = 0.04f + 0.96f * facet_schlick_weight(cos_facet, b.fresnel);
        f = v_add(f, v_fill(lobes->coat / 4 * F * D * smith_g1(&wide, *wo) * smith_g1(&wide, *wi)));
        pdf += chances.coat * divide_or_zero(D * b.m.z, 4 * cos_facet);
    }
    const BsdfValue front = reflection_value(f, pdf, wo, wi, mode);

    const Spectrum reflected = specular_reflectance(lobes, cos_facet, b.fresnel),
                   refracted = v_scale(lobes->transmitted, 1 - b.fresnel.reflectance);
    const Float refracts = refraction_chance(lobes, reflected, b.fresnel);
    return (BsdfValue){v_add_scaled(front.value, v_where(b.reflects, reflected, refracted),
                                    lobes->has_specular ? b.value : ZERO),
                       front.pdf + (1 - chances.diffuse - chances.coat) *
                                       where(b.reflects, 1 - refracts, refracts) * b.pdf};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    (void)mode;
    const Lobes *lobes = lobes_of(bsdf);
    const Microfacets facets = {lobes->alpha_u, lobes->alpha_v, GGX};
    const Chances chances = chances_of(lobes, wo);
    Point2 u = *numbers;
    const Mask diffuse = choose(chances.diffuse, &u.x);
    const Mask coat = choose(only(~diffuse, chances.coat / (1 - chances.diffuse)), &u.x);

    Vector m = microfacet_sample(&facets, as_from_above(*wo, *wo), u);
    if (any(coat))
        m = v_where(coat, coat_normal(lobes->coat_alpha2, u), m);
    const Float cos_facet = v_dot(*wo, m);
    const Fresnel fresnel = fresnel_dielectric(cos_facet, bsdf->material->numbers[PRINCIPLED_ETA]);
    const Float refracts =
        refraction_chance(lobes, specular_reflectance(lobes, cos_facet, fresnel), fresnel);
    return where_sample(diffuse, reflection_sample(wo, cosine_direction(u), NO_LANES, V_ZERO),
                        boundary_sample(*wo, m, fresnel, coat | (third_number(u) >= refracts)));
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    const Lobes *lobes = lobes_of(bsdf);
    const Spectrum front =
        v_add(v_add(lobes->diffuse.colour, lobes->schlick_r0), v_fill(0.04f * lobes->dielectric));
    const Float coat_alpha = where(lobes->coat > 0, lanes_sqrt(lobes->coat_alpha2), splat(1));
    return (BsdfSummary){v_add(v_only(wo->z > 0, front), lobes->transmitted), ALL_LANES,
                         lanes_min(lobes->alpha_v, coat_alpha)};
}

static void keep_lobes(Bsdf *bsdf, bool diffuse) {
    Lobes *lobes = (Lobes *)bsdf->values;
    if (diffuse)
        lobes->has_specular = false, lobes->coat = ZERO;
    else
        lobes->diffuse.colour = lobes->diffuse.sheen = V_ZERO;
}

const BsdfModel PER_ISA(PRINCIPLED_BSDF) = {{"principled"},
                                            read,
                                            flags,
                                            .prepare = prepare,
                                            .eval = eval,
                                            .sample = sample,
                                            .summary = summary,
                                            .is_sound = is_sound,
                                            .keep_lobes = keep_lobes,
                                            .reflectances = 1};
