/* Lights are sampled as their densities say. */
#include "support/chi_square.h"
#include "support/xml_scene.h"

#include "trace/light/distribution.h"
#include "trace/light/lights.h"

TEST(items_are_picked_by_weight_and_never_without_one) {
    const float weights[] = {0, 1, 0, 0, 3, 4, 0};
    float cdf[8 + LANES] = {0, 0, 1, 0, 0, 3, 4, 0};
    int picked[7] = {0};
    assert_near(make_cdf(cdf, 7), 8, 0);
    for (int first = 0; first < 64; first += LANES) {
        Float u = to_float((Int)lane_numbers() + first) / 64;
        const Int items = pick(cdf, 7, &u);
        for (int k = 0; k < LANES; k++)
            picked[items[k]]++;
    }
    for (int i = 0; i < 7; i++)
        assert_near(picked[i], 8 * weights[i], 0);
}

TEST(a_guide_changes_no_pick) {
    enum { ITEMS = 3000 };
    static float cdf[ITEMS + 1 + LANES], guide[GUIDE_SIZE + LANES];
    uint64_t state = 0;
    for (size_t i = 0; i < ITEMS; i++)
        cdf[i + 1] = i % 500 < 100 || i > 2900 ? 0 : i == 777 ? 900 : random_unit(&state);
    make_cdf(cdf, ITEMS);
    make_guide(cdf, ITEMS, guide);
    for (int first = 0; first <= 65536; first += LANES) {
        Float plain = at_most(to_float((Int)lane_numbers() + first) / 65536, BELOW_ONE),
              guided = plain;
        assert_false(
            any(pick_guided(cdf, guide, NO_LANES, ITEMS, &guided) != pick(cdf, ITEMS, &plain)));
        assert_false(any(guided != plain));
    }
}

typedef struct {
    const World *world;
    Lights lights;
} Subject;

static Vector origin_of(const Subject *s) { return v_splat(-vector_of(s->world->scene->origin)); }

static Mask sample_direction(const void *subject, Point2 u, Vector *wi) {
    const Subject *s = subject;
    const Vector lit = origin_of(s);
    const LightSample sample = lights_sample(s->world, &s->lights, &lit, &u, ALL_LANES);
    *wi = sample.wi;
    return sample.pdf > 0;
}

/* That of the light which a ray from the origin meets. */
static Float claimed_pdf(const void *subject, Vector wi) {
    const Subject *s = subject;
    if (s->lights.has_sky)
        return lights_escaped(s->lights.items, &wi, NO_LANES).pdf;
    const Rays rays = {origin_of(s), wi, ZERO, splat(INFINITY)};
    Hits hits;
    const Mask hit = rays_intersect(s->world, &rays, ALL_LANES, INCOHERENT, &hits);
    const Vector near = v_add_scaled(rays.origin, wi, only(hit, hits.distance));
    Surface surface;
    surface_at(s->world, &hits, &near, BSDF_TEXTURED, &surface);
    return lights_hit(s->world, &s->lights, &rays, hits.shape, &surface, hit).pdf;
}

#define LAMP(type, steps, radiance)                                                                \
    "<shape type='" type "'><transform name='to_world'>" steps "</transform><emitter type='area'>" \
    "<rgb name='radiance' value='" #radiance "'/></emitter></shape>"

TEST(shapes_that_emit) {
    static const char *const SCENES[] = {
        LAMP("sphere", "<translate value='1, 0.3, 1.2'/>", 1),
        LAMP("sphere", "<translate value='0.2, 0.3, 0.1'/>", 1),
        LAMP("cylinder",
             "<scale z='3'/><rotate x='1' angle='20'/><translate value='0.2, 0.3, -1'/>", 1),
        LAMP("cube", "<translate value='0.2, 0.3, 0.1'/>", 1),
        LAMP("rectangle", "<rotate x='1' angle='20'/><translate value='0.2, 0.1, 1'/>", 1)
            LAMP("disk", "<rotate y='1' angle='20'/><translate value='0.2, 0.1, -1'/>", 9),
    };
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        SCOPED(world_release) World *world = world_of(SCENES[i]);
        Subject subject = {world};
        assert_true(lights_of_scene(&(Context){0}, world, &subject.lights));
        assert_true(chi_square_deviations(
                        (DirectionSampler){&subject, sample_direction, claimed_pdf}) < CHI_LIMIT);
        lights_free(&subject.lights);
    }
}

TEST(a_turned_panorama) {
    Context ctx = {0};
    SCOPED(world_release) World *world = world_of("");
    SCOPED_IMAGE Image *panorama = image_new(&ctx, (Size){21, 9}, 3);
    uint64_t state = 0;
    for (size_t i = 0; i < 3 * pixel_count(panorama->size); i++)
        panorama->pixels[i] = 3 * square(random_unit(&state)) - 0.2f;
    Subject subject = {world};
    const Emitter sky = {EMITTER_ENVMAP, .to_world = rotation((Point){{0, 1, 0}}, 33),
                         .colour = WHITE, .image = panorama};
    assert_true(lights_new(&ctx, world, &sky, 1, &subject.lights));
    assert_true(chi_square_deviations((DirectionSampler){&subject, sample_direction, claimed_pdf}) <
                CHI_LIMIT);
    lights_free(&subject.lights);
}

RUN_TESTS(cmocka_unit_test(items_are_picked_by_weight_and_never_without_one),
          cmocka_unit_test(a_guide_changes_no_pick), cmocka_unit_test(shapes_that_emit),
          cmocka_unit_test(a_turned_panorama))
