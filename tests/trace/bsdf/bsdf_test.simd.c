/* Every BSDF samples what its density says, gains no energy, and measures the same T from both
 * ends. A new model needs only its lines in MATERIALS. */
#include "support/chi_square.h"
#include "support/xml_scene.h"

#include "trace/bsdf/material.h"
#include "trace/bsdf/phase.h"

#define NUMBER(name, value) "<float name='" name "' value='" #value "'/>"
#define GGX "<string name='distribution' value='ggx'/>"
#define BSDF(type, inside) "<bsdf type='" type "'>" inside "</bsdf>"
#define WHITE_BODY NUMBER("diffuse_reflectance", 1)
#define STEEP                                                                                      \
    "<rgb name='normalmap' value='0.5, 0.88, 0.82'/><boolean name='bend_normals' value='true'/>"
#define TILT "<rgb name='normalmap' value='0.7, 0.4, 0.9'/>"

static const char *const MATERIALS[] = {
    BSDF("diffuse", NUMBER("reflectance", 1)),
    BSDF("conductor", ""),
    BSDF("roughconductor", NUMBER("alpha", 0.3)),
    BSDF("roughconductor", NUMBER("alpha_u", 0.2) NUMBER("alpha_v", 0.5)),
    BSDF("roughconductor", GGX NUMBER("alpha_u", 0.2) NUMBER("alpha_v", 0.5)),
    BSDF("dielectric", ""),
    BSDF("roughdielectric", NUMBER("alpha", 0.4)),
    BSDF("roughdielectric", GGX NUMBER("alpha_u", 0.3) NUMBER("alpha_v", 0.6)),
    BSDF("thindielectric", ""),
    BSDF("principled", NUMBER("sheen", 0.5) NUMBER("flatness", 0.5) NUMBER("roughness", 0.6)),
    BSDF("principled", NUMBER("metallic", 0.7) NUMBER("anisotropic", 0.5) NUMBER("clearcoat", 1)),
    BSDF("principled", NUMBER("spec_trans", 0.7) NUMBER("roughness", 0.7)),
    BSDF("subsurface", NUMBER("reflectance", 0)),
    BSDF("null", ""),
    BSDF("mask", BSDF("diffuse", NUMBER("reflectance", 1))),
    BSDF("blendbsdf",
         NUMBER("weight", 0.9) BSDF("conductor", "") BSDF("mask", BSDF("plastic", ""))),
    BSDF("plastic", WHITE_BODY),
    BSDF("roughplastic", WHITE_BODY NUMBER("alpha", 0.3)),
    BSDF("roughplastic", GGX NUMBER("alpha", 0.3) NUMBER("diffuse_reflectance", 0.1)),
    BSDF("twosided", BSDF("diffuse", "")),
    BSDF("twosided", BSDF("plastic", "") BSDF("roughconductor", GGX NUMBER("alpha", 0.4))),
    BSDF("normalmap", TILT BSDF("roughplastic", GGX NUMBER("alpha", 0.3))),
    BSDF("normalmap", TILT BSDF("twosided", BSDF("diffuse", ""))),
    BSDF("normalmap", STEEP BSDF("twosided", BSDF("roughconductor", GGX NUMBER("alpha", 0.4)))),
    BSDF("principledthin", NUMBER("diff_trans", 1.2) NUMBER("sheen", 0.5) NUMBER("flatness", 0.3)),
    BSDF("principledthin", NUMBER("spec_trans", 0.8) NUMBER("roughness", 0.7)
                               NUMBER("anisotropic", 0.4) NUMBER("spec_tint", 0.5)),
    BSDF("pplastic", WHITE_BODY NUMBER("alpha", 0.3)),
    BSDF("pplastic", GGX NUMBER("alpha_u", 0.2) NUMBER("alpha_v", 0.5)),
    BSDF("clearcoat", NUMBER("roughness", 0.5)),
    BSDF("sheen", NUMBER("roughness", 0.8)),
    BSDF("layered",
         BSDF("clearcoat", NUMBER("roughness", 0.5)) BSDF("diffuse", NUMBER("reflectance", 1))),
    BSDF("layered", BSDF("clearcoat", NUMBER("roughness", 0.6)) BSDF("plastic", WHITE_BODY)),
    BSDF("layered",
         BSDF("sheen", NUMBER("roughness", 0.3)) BSDF("diffuse", NUMBER("reflectance", 1))),
    BSDF("layered",
         BSDF("sheen", NUMBER("roughness", 1)) BSDF("diffuse", NUMBER("reflectance", 1))),
};

static const Vec3 VIEWS[] = {
    {0.1f, 0, 1}, {0.7f, -0.4f, 0.5f}, {-1, 0.3f, 0.3f}, {0.5f, 0.5f, -0.6f}};

typedef struct {
    Bsdf nodes[MAX_BSDF_NODES];
    Vector wo;
    const char *xml;
    TransportMode mode;
} Subject;

/* glTF's tinted highlight, which XML cannot ask for. */
static const Material *tinted_material(Scene *scene) {
    Context ctx = {0};
    const Rgb values[] = {
        splat3(0.7f), splat3(0.6f), splat3(0.2f), splat3(0.8f), {0.5f, 0.2f, 0.1f}};
    const Texture *maps[COUNT_OF(values)];
    for (size_t k = 0; k < COUNT_OF(values); k++)
        maps[k] = scene_add_texture(&ctx, scene, texture_of(TEXTURE_CONSTANT, values[k]));
    return import_material(&ctx, scene,
                           &(Pbr){PBR_METALLIC_ROUGHNESS, maps[0], maps[1], maps[2], 1.5f,
                                  .specular = maps[3], .specular_f0 = maps[4]});
}

/* Runs a check on each material, from each view, in both modes. */
static void for_each_subject(void (*check)(const Subject *subject)) {
    for (size_t m = 0; m <= COUNT_OF(MATERIALS); m++) {
        const char *own = m < COUNT_OF(MATERIALS) ? MATERIALS[m] : "";
        char xml[1024];
        snprintf(xml, sizeof xml, "<shape type='rectangle'>%s</shape>", own);
        SCOPED(world_release) World *world = world_of(xml);
        const Basis frame = basis_around(v_splat((Vec3){0, 0, 1}));
        const Surface surface = {.dp_du = frame.s, .dp_dv = frame.t};
        Subject subject = {.xml = own};
        bsdf_at(*own ? world->scene->shapes.items[0].material : tinted_material(world->scene),
                &surface, &frame, subject.nodes);
        for (size_t k = 0; k < 2 * COUNT_OF(VIEWS); k++) {
            subject.wo = v_splat(normalize(VIEWS[k / 2]));
            subject.mode = k % 2 ? IMPORTANCE : RADIANCE;
            check(&subject);
        }
    }
}

static Mask sample_direction(const void *subject, Point2 u, Vector *wi) {
    const Subject *s = subject;
    const BsdfSample sample = bsdf_sample(s->nodes, s->wo, u, s->mode);
    *wi = sample.wi;
    return sample.valid & ~sample.is_delta;
}

static Float claimed_pdf(const void *subject, Vector wi) {
    const Subject *s = subject;
    return bsdf_eval(s->nodes, s->wo, wi, s->mode).pdf;
}

static void check_density(const Subject *s) {
    const double deviations =
        chi_square_deviations((DirectionSampler){s, sample_direction, claimed_pdf});
    if (!(deviations < CHI_LIMIT))
        print_error("%s, from z = %g, mode %d: %g\n", s->xml, s->wo.z[0], s->mode, deviations);
    assert_true(deviations < CHI_LIMIT);
}

TEST(samples_follow_the_density) { for_each_subject(check_density); }

/* 3% too much on one side, and 3% too little on the other. */
static Float lopsided_pdf(const void *subject, Vector wi) {
    return claimed_pdf(subject, wi) * where(wi.x > 0, splat(1.03f), splat(0.97f));
}

static void check_spoiled_density(const Subject *s) {
    if (!(s->nodes->material->flags & BSDF_CONTINUOUS) || s->wo.z[0] <= 0.9f)
        return;
    const double deviations =
        chi_square_deviations((DirectionSampler){s, sample_direction, lopsided_pdf});
    if (!(deviations > CHI_LIMIT))
        print_error("%s, mode %d: %g\n", s->xml, s->mode, deviations);
    assert_true(deviations > CHI_LIMIT);
}

TEST(a_density_that_is_slightly_wrong_fails) { for_each_subject(check_spoiled_density); }

/* Radiance is divided by eta^2 on its way out of glass, which is no gain of energy. A tilted normal
 * can gain some, as in Mitsuba. */
static void check_energy(const Subject *s) {
    if (s->mode == IMPORTANCE || s->nodes->material->flags & BSDF_TILTED)
        return;
    enum { ROUNDS = (1 << 16) / LANES };
    uint64_t state = 0;
    Float sum = ZERO;
    for (int round = 0; round < ROUNDS; round++) {
        const BsdfSample sample = bsdf_sample(s->nodes, s->wo, random_pair(&state), RADIANCE);
        const BsdfValue spread = bsdf_eval(s->nodes, s->wo, sample.wi, RADIANCE);
        const Float weight = where(sample.is_delta, sample.delta_weight.x,
                                   divide_or_zero(spread.value.x, spread.pdf));
        sum += only(sample.valid, weight * sqr(sample.eta));
    }
    const double albedo = sum_lanes4(sum, ZERO, ZERO, ZERO)[0] / (ROUNDS * LANES);
    assert_true(albedo + bsdf_pass(s->nodes, s->wo).x[0] < 1.005);
    if (s->wo.z[0] > 0.4f)
        assert_near(albedo, bsdf_summary(s->nodes, s->wo).albedo.x[0], 0.25);
}

TEST(no_energy_is_gained) { for_each_subject(check_energy); }

static void check_reciprocity(const Subject *s) {
    /* Near the critical angle, 1 - F has few digits left. */
    const double rounding = s->nodes->material->flags & BSDF_TRANSMITS ? 1e-6 : 1e-9;
    uint64_t state = 0;
    for (int round = 0; round < 64; round++) {
        const Vector wi = cone_direction(splat(2), random_pair(&state));
        const Float forward = bsdf_eval(s->nodes, s->wo, wi, s->mode).value.x,
                    backward = bsdf_eval(s->nodes, wi, s->wo, !s->mode).value.x;
        for (int k = 0; k < LANES; k++)
            assert_near(backward[k], forward[k], 1e-3 * forward[k] + rounding);
    }
}

TEST(both_ends_give_one_value) { for_each_subject(check_reciprocity); }

TEST(phase_functions_follow_their_density) {
    for (int tenths = -6; tenths <= 8; tenths += 2) {
        Subject subject = {.wo = v_splat((Vec3){0, 0, 1}), .xml = "hg"};
        const Float g = splat((float)tenths / 10);
        phase_at(&g, subject.nodes);
        check_density(&subject);
    }
}

TEST(every_model_is_tested) {
    for (size_t model = 0; model < BSDF_MODEL_COUNT; model++) {
        bool found = false;
        for (size_t m = 0; m < COUNT_OF(MATERIALS); m++)
            found |= strstr(MATERIALS[m], BSDFS[model]->names[0]) != NULL;
        assert_true(found);
    }
}

RUN_TESTS(cmocka_unit_test(samples_follow_the_density),
          cmocka_unit_test(a_density_that_is_slightly_wrong_fails),
          cmocka_unit_test(no_energy_is_gained), cmocka_unit_test(both_ends_give_one_value),
          cmocka_unit_test(phase_functions_follow_their_density),
          cmocka_unit_test(every_model_is_tested))
