/* The linear list finds what Embree finds. */
#include "support/chi_square.h"
#include "support/xml_scene.h"

#include "trace/accel/rays.h"

#define SHAPE(type, steps)                                                                         \
    "<shape type='" type "'><transform name='to_world'>" steps "</transform></shape>"
#define CUBE(x)                                                                                    \
    SHAPE("cube", "<scale value='0.2'/><rotate x='1' y='2' angle='30'/><translate x='" #x "'/>")
#define MIXED                                                                                      \
    SHAPE("rectangle", "<scale x='2'/><rotate x='1' angle='70'/><translate y='-1'/>")              \
    SHAPE("sphere", "<scale value='0.5'/><translate value='1, 1, 0'/>")                            \
    SHAPE("disk", "<scale x='0.5'/><rotate y='1' angle='40'/><translate x='-1' y='1'/>")           \
    SHAPE("cylinder",                                                                              \
          "<scale x='0.3' y='0.3'/><rotate x='1' y='1' angle='50'/><translate x='1'/>")            \
    CUBE(0)

static void check_against_embree(const char *xml, bool needs_embree) {
    SCOPED(world_release) World *world = world_of(xml);
    assert_true(world->linear_list.count > 0);
    assert_int_equal(world->accel.scene != NULL, needs_embree);
    SCOPED(accel_free) Accel embree = {0};
    embree_of(world, &embree);
    uint64_t state = 0;
    int hit_count = 0;
    for (int done = 0; done < 20000; done += LANES) {
        const Point2 reach = random_pair(&state);
        const Rays rays = {v_scale(cone_direction(splat(2), random_pair(&state)), 2 * reach.x),
                           cone_direction(splat(2), random_pair(&state)), splat(0.1f),
                           1 + 3 * reach.y};
        const Mask active = mask_of_bits((uint32_t)mix_bits(++state) | 0x5555);
        Hits hits;
        const Mask hit = rays_intersect(world, &rays, active, INCOHERENT, &hits);
        assert_false(any(rays_unoccluded(world, &rays, active, INCOHERENT) != (active & ~hit)));
        FOR_LANES (k, active) {
            const Ray ray = {v_lane(&rays.origin, k), v_lane(&rays.direction, k), 0.1f,
                             rays.far[k]};
            Hit truth;
            assert_int_equal(accel_intersect(&embree, &ray, &truth), hit[k] != 0);
            if (!hit[k])
                continue;
            hit_count++;
            assert_int_equal(hits.shape[k], truth.shape);
            assert_near(hits.distance[k], truth.distance, 1e-4);
            if (!world->bodies[truth.shape].planes)
                continue;
            assert_int_equal(hits.triangle[k], truth.triangle);
            assert_near(hits.weights.x[k], truth.weights.x, 1e-3);
            assert_near(hits.weights.y[k], truth.weights.y, 1e-3);
        }
    }
    assert_true(hit_count > 2000);
}

TEST(a_small_scene) { check_against_embree(MIXED, false); }

TEST(quadrics_beside_a_bvh) {
    check_against_embree(MIXED CUBE(-2.5) CUBE(-2) CUBE(-1.5) CUBE(-1) CUBE(-0.5) CUBE(0.5) CUBE(1)
                             CUBE(1.5) CUBE(2) CUBE(2.5),
                         true);
}

TEST(no_ray_slips_out_between_faces) {
    SCOPED(world_release) World *world = world_of(CUBE(0));
    const Mesh *mesh = &world->scene->shapes.items[0].mesh;
    const Vec3 centre = -vector_of(world->scene->origin);
    uint64_t state = 0;
    for (size_t k = 0; k < 3 * (size_t)mesh->triangle_count; k++)
        for (int round = 0; round < 200; round++) {
            const Vec3 a = mesh->positions[mesh->corners[k]],
                       b = mesh->positions[mesh->corners[k / 3 * 3 + (k + 1) % 3]];
            const Vector on_edge = v_lerp(v_splat(a), v_splat(b), random_pair(&state).x);
            const Rays rays = {v_splat(centre), v_sub(on_edge, v_splat(centre)), ZERO,
                               splat(INFINITY)};
            assert_false(any(rays_unoccluded(world, &rays, ALL_LANES, INCOHERENT)));
        }
}

RUN_TESTS(cmocka_unit_test(a_small_scene), cmocka_unit_test(quadrics_beside_a_bvh),
          cmocka_unit_test(no_ray_slips_out_between_faces))
