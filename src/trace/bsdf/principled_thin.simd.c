/* principledthin: Burley's model for a sheet, such as a leaf or frosted film, as Mitsuba has it.
 * Both its sides are alike.
 *     base_color, roughness          textures, 0.5
 *     spec_trans                     texture, 0: the share that is glass. Only that has a
 * highlight. diff_trans                     texture, 0: at 2, all the diffuse light goes through
 *     anisotropic, spec_tint         textures, 0
 *     sheen, sheen_tint, flatness    textures, 0
 *     eta                            1.5 */
#include "trace/bsdf/disney.h"

static void read(Loader *loader, const Element *plugin, Material *material) {
    static const char *const NAMES[] = {"base_color", "roughness",   "diff_trans",
                                        "spec_trans", "anisotropic", "spec_tint",
                                        "sheen",      "sheen_tint",  "flatness"};
    read_disney(loader, plugin, NAMES, COUNT_OF(NAMES), material);
    material->numbers[PRINCIPLED_ETA] = (float)get_bounded(loader, plugin, "eta", 1.5, 0.01, 100);

    /* These change only Mitsuba's noise. */
    get_number(loader, plugin, "specular_reflectance_sampling_rate", 1);
    get_number(loader, plugin, "specular_transmittance_sampling_rate", 1);
    get_number(loader, plugin, "diffuse_reflectance_sampling_rate", 1);
    get_number(loader, plugin, "diffuse_transmittance_sampling_rate", 1);
}

static bool is_sound(const Material *material) {
    return has_parts(material, PRINCIPLED_FLATNESS + 1, 0) &&
           is_within(material->numbers[PRINCIPLED_ETA], 0.01f, 100);
}

static unsigned flags(const Material *material) {
    return BSDF_CONTINUOUS | BSDF_PEAKED | BSDF_TRANSMITS |
           (uses(material, PRINCIPLED_ANISOTROPIC) ? BSDF_NEEDS_TANGENTS : 0);
}

/* What prepare() leaves in the values' place. */
typedef struct {
    Diffuse diffuse;
    Spectrum diffused, transmitted; /* What goes through the body, and through the glass. */
    Spectrum tinted_r0;
    Float tint, highlight;
    Float glass, through; /* The chances of sampling the glass, and the body's far side. */
    Microfacets reflecting, transmitting;
} __attribute__((may_alias)) Lobes;
_Static_assert(sizeof(Lobes) <= sizeof(Spectrum[MATERIAL_TEXTURES]), "Lobes fits in a Bsdf");

INLINE const Lobes *lobes_of(const Bsdf *bsdf) { return (const Lobes *)bsdf->values; }

static void prepare(Bsdf *bsdf, const Surface *surface, const Basis *frame) {
    (void)surface, (void)frame;
    const Spectrum *values = bsdf->values, base = values[PRINCIPLED_BASE_COLOR];
    const float eta = bsdf->material->numbers[PRINCIPLED_ETA];
    const Float glass = as_share(values[PRINCIPLED_SPEC_TRANS]),
                through = lanes_clamp(v_luminance(values[PRINCIPLED_DIFF_TRANS]) / 2, 0, 1),
                front = (1 - glass) * (1 - through),
                roughness = v_luminance(values[PRINCIPLED_ROUGHNESS]);
    const Lobes lobes = {
        .diffuse = disney_diffuse(values, front, front),
        .diffused = v_scale(base, (1 - glass) * through),
        .transmitted = v_scale(base, glass),
        .tinted_r0 = v_scale(hue_of(base), splat(square((eta - 1) / (eta + 1)))),
        .tint = as_share(values[PRINCIPLED_SPEC_TINT]),
        .highlight = glass,
        .glass = glass,
        .through = through,
        .reflecting = disney_microfacets(roughness, values[PRINCIPLED_ANISOTROPIC]),
        .transmitting =
            disney_microfacets((0.65f * eta - 0.35f) * roughness, values[PRINCIPLED_ANISOTROPIC])};
    memcpy(bsdf->values, &lobes, sizeof lobes);
}

INLINE Vector above(Vector w) { return (Vector){w.x, w.y, lanes_abs(w.z)}; }

/* Of the glass's samples. */
INLINE Float reflection_chance(const Vector *wo) { return 0.15f + 0.6f * schlick_weight(wo->z); }

/* Light that goes through is a reflection, mirrored in the sheet. */
static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Lobes *lobes = lobes_of(bsdf);
    const Vector o = above(*wo), i = above(*wi);
    const Mask reflects = wo->z * wi->z > 0;
    const Microfacets facets = {
        where(reflects, lobes->reflecting.alpha_u, lobes->transmitting.alpha_u),
        where(reflects, lobes->reflecting.alpha_v, lobes->transmitting.alpha_v), GGX};
    const Glossy glossy = microfacet_reflection(&facets, o, i);
    const Fresnel F = fresnel_dielectric(glossy.cos_facet, bsdf->material->numbers[PRINCIPLED_ETA]);
    const Spectrum tinted =
        v_lerp(lobes->tinted_r0, v_splat(WHITE), facet_schlick_weight(glossy.cos_facet, F));
    const Spectrum front = v_add_scaled(diffuse_brdf(&lobes->diffuse, o.z, i.z, glossy.cos_facet),
                                        v_lerp(v_fill(F.reflectance), tinted, lobes->tint),
                                        lobes->highlight * glossy.f),
                   back = v_add_scaled(v_scale(lobes->diffused, splat(1 / PI)), lobes->transmitted,
                                       (1 - F.reflectance) * glossy.f);
    const Float chance = reflection_chance(wo);
    const Float pdf =
        lobes->glass * where(reflects, chance, 1 - chance) * glossy.pdf +
        (1 - lobes->glass) * where(reflects, 1 - lobes->through, lobes->through) * i.z * (1 / PI);
    return reflection_value(v_where(reflects, front, back), pdf, &o, &i, mode);
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    (void)mode;
    const Lobes *lobes = lobes_of(bsdf);
    const Vector o = above(*wo);
    Point2 u = *numbers;
    const Mask glass = choose(lobes->glass, &u.x),
               reflects = choose(where(glass, reflection_chance(wo), 1 - lobes->through), &u.x);
    const Vector m = v_where(reflects, microfacet_sample(&lobes->reflecting, o, u),
                             microfacet_sample(&lobes->transmitting, o, u));
    BsdfSample result =
        reflection_sample(&o, v_where(glass, reflect(o, m), cosine_direction(u)), NO_LANES, V_ZERO);
    result.wi.z = with_sign(result.wi.z, where(reflects, wo->z, -wo->z));
    return result;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    (void)wo;
    const Lobes *lobes = lobes_of(bsdf);
    const Spectrum body = v_add(lobes->diffuse.colour, lobes->diffused);
    const Float alpha = lanes_min(lobes->reflecting.alpha_v, lobes->transmitting.alpha_v);
    return (BsdfSummary){
        v_add(v_add(body, lobes->transmitted), v_fill(DIELECTRIC_F0 * lobes->highlight)), ALL_LANES,
        where(lobes->glass > 0, alpha, splat(1))};
}

static void keep_lobes(Bsdf *bsdf, bool diffuse) {
    Lobes *lobes = (Lobes *)bsdf->values;
    if (diffuse)
        lobes->highlight = ZERO, lobes->transmitted = V_ZERO;
    else
        lobes->diffuse.colour = lobes->diffuse.sheen = lobes->diffused = V_ZERO;
}

const BsdfModel PER_ISA(PRINCIPLED_THIN_BSDF) = {{"principledthin"},
                                                 read,
                                                 flags,
                                                 .prepare = prepare,
                                                 .eval = eval,
                                                 .sample = sample,
                                                 .summary = summary,
                                                 .is_sound = is_sound,
                                                 .keep_lobes = keep_lobes,
                                                 .reflectances = 1};
