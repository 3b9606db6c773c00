/* Each material model is reciprocal, and samples what its density says. */
#include "support/unit.h"

#include "bsdf/lobes.h"

enum { SAMPLES = 1 << 17, MODELS = 6 };

static Lobes model(int index, Coat *coat) {
    static const Roughness KINDS[MODELS] = {ROUGHNESS_NONE,     ROUGHNESS_NONE, ROUGHNESS_GGX,
                                            ROUGHNESS_BECKMANN, ROUGHNESS_GGX,  ROUGHNESS_BECKMANN};
    static const Model KINDS_OF_MODEL[MODELS] = {MODEL_DIFFUSE, MODEL_PLASTIC,   MODEL_PLASTIC,
                                                 MODEL_PLASTIC, MODEL_CONDUCTOR, MODEL_CONDUCTOR};
    const Texture white = texture_of(TEXTURE_CONSTANT, WHITE),
                  narrow = texture_of(TEXTURE_CONSTANT, splat3(0.2f)),
                  wide = texture_of(TEXTURE_CONSTANT, splat3(0.5f));
    const Finish finish = {.model = KINDS_OF_MODEL[index],
                           .roughness = KINDS[index],
                           .diffuse = &white,
                           .specular = &white,
                           .alpha_u = &narrow,
                           .alpha_v = &wide,
                           .eta = &narrow,
                           .k = &white,
                           .ior = 1.5f};
    *coat = (Coat){.facets = facets_of(finish.roughness, 0.3f, 0.3f), .ior = finish.ior};
    coat_tabulate(coat);
    Lobes lobes;
    lobes_at(&finish, coat, &(TexturePoint){0}, &lobes);
    return lobes;
}

TEST(values_are_reciprocal) {
    uint64_t state = 0;
    for (int index = 0; index < MODELS; index++) {
        Coat coat;
        const Lobes lobes = model(index, &coat);
        for (int trial = 0; trial < 100; trial++) {
            const Vec3 a = cosine_direction((Vec2){random_unit(&state), random_unit(&state)});
            const Vec3 b = cosine_direction((Vec2){random_unit(&state), random_unit(&state)});
            float pdf;
            const float forward = lobes_value(&lobes, a, b, &pdf)[0];
            assert_near(lobes_value(&lobes, b, a, &pdf)[0], forward, 1e-3 * forward + 1e-9);
        }
    }
}

/* The lopsided factor makes a wrong shape show, and not only a wrong total. */
static double probe(Vec3 to) { return square(1.5f + to[X] - 0.5f * to[Y]); }

TEST(samples_follow_the_density_and_gain_no_energy) {
    const Vec3 from = normalize((Vec3){0.7f, -0.4f, 0.5f});
    for (int index = 0; index < MODELS; index++) {
        Coat coat;
        const Lobes lobes = model(index, &coat);
        double sampled = 0, integrated = 0, albedo = 0;
        for (uint32_t k = 0; k < SAMPLES; k++) {
            Sampler sampler = sampler_at(0, STREAM_CAMERA, 0, k);
            const Vec3 uniform = cone_direction(1, next_2d(&sampler));
            float pdf;
            albedo += lobes_value(&lobes, from, uniform, &pdf)[0] * uniform[Z] * 2 * M_PI / SAMPLES;
            integrated += probe(uniform) * pdf * 2 * M_PI / SAMPLES;
            LobeSample sample;
            if (lobes_sample(&lobes, from, next_2d(&sampler), &sample) && !sample.is_delta)
                sampled += probe(sample.to) / SAMPLES;
        }
        assert_near(sampled / integrated, 1, 2e-3);
        assert_true(albedo > 0.4 && albedo < 1.001);
    }
}

RUN_TESTS(cmocka_unit_test(values_are_reciprocal),
          cmocka_unit_test(samples_follow_the_density_and_gain_no_energy))
