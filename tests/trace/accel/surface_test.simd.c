/* Surface points are where rays meet shapes, and rays that leave them do not meet them again. */
#include "support/chi_square.h"
#include "support/xml_scene.h"

#include "trace/accel/surface.h"

#define STEPS(steps) "<transform name='to_world'>" steps "</transform>"
#define SHAPE(type, steps) "<shape type='" type "'>" STEPS(steps) "</shape>"
#define INSTANCE(shapes, steps)                                                                    \
    "<shape type='instance'><shape type='shapegroup'>" shapes "</shape>" STEPS(steps) "</shape>"
#define TURN "<rotate x='1' y='2' z='3' angle='50'/>"
#define SHEAR TURN "<scale x='2' y='0.5'/>" TURN
#define AT_CENTRE(x) "<translate x='" #x "'/>"

/* Rays from all round a convex shape towards points near its centre. */
static Mask hit_from_outside(const World *world, Vec3 centre, float spread, uint64_t *state,
                             Rays *rays, Surface *surface) {
    const Vector d = cone_direction(splat(2), random_pair(state));
    const Vector target = v_add_scaled(v_splat(centre - vector_of(world->scene->origin)),
                                       cone_direction(splat(2), random_pair(state)), splat(spread));
    *rays = (Rays){v_add_scaled(target, d, splat(-20)), d, ZERO, splat(INFINITY)};
    Hits hits;
    const Mask hit = rays_intersect(world, rays, ALL_LANES, INCOHERENT, &hits);
    const Vector near = v_add_scaled(rays->origin, d, only(hit, hits.distance));
    surface_at(world, &hits, &near, BSDF_TEXTURED | BSDF_NEEDS_TANGENTS, surface);
    return hit;
}

static void check_alike(const char *instanced, const char *plain) {
    SCOPED(world_release) World *a = world_of(instanced);
    SCOPED(world_release) World *b = world_of(plain);
    const Vec3 shift = vector_of(a->scene->origin) - vector_of(b->scene->origin);
    uint64_t state_a = 0, state_b = 0;
    for (int done = 0; done < 400; done += LANES) {
        Rays rays;
        Surface s, t;
        assert_false(any(~hit_from_outside(a, (Vec3){3}, 0.2f, &state_a, &rays, &s)));
        assert_false(any(~hit_from_outside(b, (Vec3){3}, 0.2f, &state_b, &rays, &t)));
        const Vector differences[] = {
            v_sub(v_add(s.position, v_splat(shift)), t.position),
            v_sub(s.geometric, t.geometric),
            v_sub(s.shading, t.shading),
            v_sub(s.dp_du, t.dp_du),
            v_sub(s.dp_dv, t.dp_dv),
            {s.texture.uv.x - t.texture.uv.x, s.texture.uv.y - t.texture.uv.y, ZERO}};
        for (size_t i = 0; i < COUNT_OF(differences); i++)
            assert_false(any(~(v_length(differences[i]) < 2e-3f)));
    }
}

TEST(an_instance_is_its_shapes_transformed) {
    check_alike(INSTANCE(SHAPE("cube", TURN), SHEAR AT_CENTRE(3)),
                SHAPE("cube", TURN SHEAR AT_CENTRE(3)));
    check_alike(INSTANCE(SHAPE("sphere", AT_CENTRE(1)), "<scale value='2'/>" AT_CENTRE(1)),
                SHAPE("sphere", "<scale value='2'/>" AT_CENTRE(3)));
}

/* Rays that leave a convex shape, however low, must be free. Those that enter must not be. */
static void check_error(const char *xml, float x, float spread, float largest_error) {
    SCOPED(world_release) World *world = world_of(xml);
    uint64_t state = 0;
    int hit_count = 0;
    for (int done = 0; done < 4000; done += LANES) {
        Rays rays;
        Surface surface;
        const Mask hit = hit_from_outside(world, (Vec3){x}, spread, &state, &rays, &surface) &
                         (v_dot(rays.direction, surface.geometric) < 0);
        hit_count += __builtin_popcount(mask_bits(hit));
        const Basis frame = basis_around(surface.geometric);
        const Vector out =
            v_to_world(&frame, spherical(splat(1), splat(0.01f), random_pair(&state).x));
        const Rays leaving = spawn_ray(&surface, out),
                   returning = {leaving.origin, v_negate(surface.geometric), ZERO, leaving.far};
        assert_false(any(hit & ~rays_unoccluded(world, &leaving, hit, INCOHERENT)));
        assert_true(__builtin_popcount(
                        mask_bits(rays_unoccluded(world, &returning, hit, INCOHERENT))) <= 1);
        assert_false(any(hit & ~(surface.error < largest_error)));
    }
    assert_true(hit_count > 3000);
}

/* It keeps the scene's origin by the camera. */
#define ANCHOR SHAPE("disk", "<scale value='1e-4'/><translate z='3'/>")

TEST(an_instances_error_is_enough_and_small) {
    check_error(INSTANCE(SHAPE("cube", TURN), SHEAR), 0, 0.2f, 1e-4f);
    check_error(INSTANCE(SHAPE("sphere", ""), SHEAR), 0, 0.2f, 1e-4f);
    check_error(INSTANCE(SHAPE("cube", ""), "<scale x='-1'/>" TURN), 0, 0.5f, 1e-4f);
    check_error(ANCHOR INSTANCE(SHAPE("cube", ""), TURN AT_CENTRE(1000)), 1000, 0.5f, 0.01f);
    check_error(INSTANCE(SHAPE("cube", TURN AT_CENTRE(1000)), AT_CENTRE(-1000) TURN), 0, 0.5f,
                0.01f);
    check_error(INSTANCE(SHAPE("cube", "<scale value='1e-5'/>"), "<scale value='1e5'/>" TURN), 0,
                0.5f, 1e-4f);
    check_error(INSTANCE(SHAPE("cube", "<scale value='1e5'/>"), "<scale value='1e-5'/>" TURN), 0,
                0.5f, 1e-4f);
    check_error(INSTANCE(SHAPE("cube", ""), TURN "<scale y='0.01'/>" TURN), 0, 0.004f, 1e-3f);
}

#define ROD "<translate z='-0.5'/><scale x='0.01' y='0.01' z='30'/>" TURN

TEST(so_is_a_thin_cylinders) {
    check_error(SHAPE("cylinder", ROD), 0, 0.005f, 1e-4f);
    check_error(INSTANCE(SHAPE("cylinder", ROD), TURN), 0, 0.005f, 1e-3f);
}

TEST(a_meshs_own_tangents_are_used) {
    SCOPED(world_release)
    World *world = world_of(INSTANCE(SHAPE("rectangle", ""), "<scale x='-2' y='3'/>"));
    Mesh *mesh = &world->scene->shapes.items[0].mesh;
    mesh->tangents = allocate(&(Context){0}, mesh->vertex_count, sizeof(Vec3));
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t v = 0; v < mesh->vertex_count; v++)
            mesh->tangents[v] = (Vec3){0, 1, 0, (float)sign};
        Surface surface;
        surface_at(world, &(Hits){.instance = splat_uint(1)}, &V_ZERO,
                   BSDF_TEXTURED | BSDF_NEEDS_TANGENTS, &surface);
        assert_near(length(v_lane(&surface.dp_du, 0) - (Vec3){0, 3, 0}), 0, 1e-6);
        assert_near(length(v_lane(&surface.dp_dv, 0) - (Vec3){-2.0f * (float)sign, 0, 0}), 0, 1e-6);
        assert_near(surface.shading.z[0], 1, 1e-6);
    }
}

RUN_TESTS(cmocka_unit_test(an_instance_is_its_shapes_transformed),
          cmocka_unit_test(an_instances_error_is_enough_and_small),
          cmocka_unit_test(so_is_a_thin_cylinders), cmocka_unit_test(a_meshs_own_tangents_are_used))
