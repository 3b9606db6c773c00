#include "support/unit.h"

#include "image/panorama/panorama.h"
#include "trace/bsdf/warp.h"
#include "trace/path/sampler.h"

enum { BITS = 8, COUNT = 1 << BITS };

/* COUNT points, from 2^log2_split numbers of each path, put one in each cell of a grid. */
static void assert_net(int dimension, uint32_t log2_split, int x_bits) {
    bool taken[COUNT] = {false};
    for (uint32_t first = 0; first < (uint32_t)COUNT >> log2_split; first += LANES)
        for (uint32_t part = 0; part < 1u << log2_split; part++) {
            Sampler sampler =
                sampler_at(splat_uint(pixel_seed(3, STREAM_CAMERA, 77)), first + lane_numbers());
            for (int skipped = 0; skipped < dimension; skipped++)
                next_2d(&sampler);
            sampler = split(sampler, part, log2_split);
            const Point2 u = next_2d(&sampler);
            for (int k = 0; k < LANES; k++) {
                const int cell =
                    (int)ldexpf(u.x[k], x_bits) + ((int)ldexpf(u.y[k], BITS - x_bits) << x_bits);
                assert_false(taken[cell]);
                taken[cell] = true;
            }
        }
}

TEST(every_pair_of_dimensions_is_a_net_even_when_split) {
    for (int dimension = 0; dimension < 4; dimension++)
        for (uint32_t log2_split = 0; log2_split < 3; log2_split++)
            for (int x_bits = 0; x_bits <= BITS; x_bits++)
                assert_net(dimension, log2_split, x_bits);
}

TEST(a_point_stays_in_its_pixel) {
    const Point2 film =
        point_in_pixel(splat(32767), ZERO, (Point2){splat(BELOW_ONE), splat(BELOW_ONE)});
    assert_int_equal((int)film.x[0], 32767);
    assert_int_equal((int)film.y[0], 0);
}

TEST(the_quick_functions_match_libm) {
    for (int step = 0; step <= 1000; step++) {
        const float t = (float)step / 1000, x = expf(-20 * t);
        const Point2 point = on_circle(splat(t));
        assert_near(point.x[0], cos(2 * M_PI * t), 1e-6);
        assert_near(point.y[0], sin(2 * M_PI * t), 1e-6);
        assert_near(lanes_exp(splat(-60 * t))[0] / exp((double)(-60 * t)), 1, 4e-6);
        assert_near(lanes_log(splat(x))[0], log((double)x), 3e-6);
        assert_int_equal(floor_to_int(splat(8 * t - 4))[0], (int)floorf(8 * t - 4));
    }
}

TEST(the_quick_arctangent_matches_libm) {
    for (int k = -9999; k <= 9999; k++) {
        const float y = sinf(PI * (float)k / 10000), x = cosf(PI * (float)k / 10000);
        assert_near(quick_atan2(3 * y, 3 * x), atan2((double)y, (double)x), 4e-7);
    }
    assert_near(quick_atan2(0, 0), 0, 0);
}

RUN_TESTS(cmocka_unit_test(the_quick_arctangent_matches_libm),
          cmocka_unit_test(every_pair_of_dimensions_is_a_net_even_when_split),
          cmocka_unit_test(a_point_stays_in_its_pixel),
          cmocka_unit_test(the_quick_functions_match_libm))
