/* The wavefront against the reference integrator, pixel by pixel, in units of the latter's noise.
 */
#include "support/xml_scene.h"

#include "trace/reference.h"

enum { SPP = 1024, DEPTH = 5 };

#define SHAPE(type, steps, inside)                                                                 \
    "<shape type='" type "'><transform name='to_world'>" steps "</transform>" inside "</shape>"
#define BALL(x, y, bsdf)                                                                           \
    SHAPE("sphere", "<scale value='0.5'/><translate x='" #x "' y='" #y "'/>", bsdf)
#define EMITS "<emitter type='area'><rgb name='radiance' value='3, 2, 1'/></emitter>"
#define THINGS(smooth)                                                                             \
    SHAPE("rectangle", "<scale value='3'/><translate z='-1'/>",                                    \
          "<bsdf type='diffuse'><texture name='reflectance' type='checkerboard'/></bsdf>")         \
    SHAPE("rectangle", "<scale value='3'/><rotate x='1' angle='-90'/><translate y='-1.1'/>", "")   \
    BALL(-0.6, -0.6, "<bsdf type='" smooth "'/>")                                                  \
    BALL(0.6, -0.6, "<bsdf type='roughconductor'><float name='alpha' value='0.4'/></bsdf>")        \
    BALL(-0.6, 0.6, "<bsdf type='plastic'/>")                                                      \
    SHAPE("cube",                                                                                  \
          "<scale value='0.3'/><rotate x='1' y='1' angle='50'/><translate x='0.6' y='0.6'/>", "")
#define PANEL                                                                                      \
    SHAPE("rectangle", "<scale value='2'/><rotate x='1' angle='100'/><translate y='3' z='1'/>",    \
          EMITS)

/* Adds the mean over the pixels of (difference / noise)^2. */
static void compare(const char *xml, double *chi_square, double *energy) {
    Context ctx = {0};
    SCOPED(world_release) World *world = world_of(xml);
    SCOPED(accel_free) Accel embree = {0};
    SCOPED(lights_free) Lights lights = {0};
    SCOPED_IMAGE Image *picture = NULL;
    Pinhole camera;
    embree_of(world, &embree);
    assert_true(lights_of_scene(&ctx, world, &lights));
    assert_true(lens_pinhole(&ctx, &world->scene->camera, (Size){0}, &camera));
    assert_false(lumat_render(
        &ctx, world, LUMAT_OPTS(lumat_render_opts, .sampling = {4 * SPP, 0, DEPTH}), &picture));

    const Reference reference = {world, &embree, &lights, DEPTH};
    uint64_t random = 0;
    double ours = 0, theirs = 0;
    for (uint32_t i = 0; i < pixel_count(camera.size); i++) {
        const uint32_t row = i / camera.size.width, column = i % camera.size.width;
        double sum = 0, squares = 0;
        for (int sample = 0; sample < SPP; sample++) {
            const Point2 u = same_pair(&random);
            const Vec3 d =
                pinhole_direction(&camera, (Vec2){(float)column + u.x[0], (float)row + u.y[0]});
            const Rays ray = {v_splat(camera.position), v_splat(d), ZERO, splat(INFINITY)};
            const double L = sum3(reference_radiance(&reference, ray, &random));
            sum += L, squares += L * L;
        }
        const double mean = sum / SPP, variance = (squares / SPP - mean * mean) / SPP;
        const double own = sum3(image_rgb(picture, i));
        *chi_square += pow(own - mean, 2) / (variance + 1e-9) / (double)pixel_count(camera.size);
        ours += own, theirs += mean;
    }
    *energy = ours / theirs;
}

static void assert_agrees(const char *xml) {
    double chi_square = 0, energy = 0;
    compare(xml, &chi_square, &energy);
    assert_near(chi_square, 1.1, 0.6);
    assert_near(energy, 1, 0.01);
}

TEST(under_one_panel) { assert_agrees(THINGS("dielectric") PANEL); }

/* The reference cannot find a point light through glass. */
TEST(under_lights_of_every_kind) {
    assert_agrees(THINGS("conductor") PANEL BALL(
        2.5, 0.5, EMITS) "<emitter type='constant'><rgb name='radiance' value='0.2'/></emitter>"
                         "<emitter type='point'><point name='position' value='-2, 1, 2'/></emitter>"
                         "<emitter type='directional'><vector name='direction' value='1, -1, "
                         "-2'/></emitter>");
}

RUN_TESTS(cmocka_unit_test(under_one_panel), cmocka_unit_test(under_lights_of_every_kind))
