#include "support/unit.h"

#include "bsdf/warp.h"
#include "image/panorama.h"
#include "light/distribution.h"

TEST(every_pair_of_dimensions_is_a_net) {
    enum { BITS = 8, COUNT = 1 << BITS };
    for (int dimension = 0; dimension < 4; dimension++)
        for (int x_bits = 0; x_bits <= BITS; x_bits++) {
            bool taken[COUNT] = {false};
            for (uint32_t sample = 0; sample < COUNT; sample++) {
                Sampler sampler = sampler_at(3, STREAM_CAMERA, 77, sample);
                for (int skipped = 0; skipped < dimension; skipped++)
                    next_2d(&sampler);
                const Vec2 u = next_2d(&sampler);
                const int cell =
                    (int)ldexpf(u.x, x_bits) + ((int)ldexpf(u.y, BITS - x_bits) << x_bits);
                assert_false(taken[cell]);
                taken[cell] = true;
            }
        }
}

TEST(a_point_stays_in_its_pixel) {
    const Vec2 film = point_in_pixel(32767, 0, (Vec2){BELOW_ONE, BELOW_ONE});
    assert_int_equal((int)film.x, 32767);
    assert_int_equal((int)film.y, 0);
}

TEST(the_quick_circle_matches_libm) {
    for (int step = 0; step <= 1000; step++) {
        const Vec2 point = on_circle((float)step / 1000);
        assert_near(point.x, cos(2 * M_PI * step / 1000), 1e-6);
        assert_near(point.y, sin(2 * M_PI * step / 1000), 1e-6);
    }
}

TEST(items_are_picked_by_weight_and_never_without_one) {
    const float weights[] = {0, 1, 0, 0, 3, 4, 0};
    float shares[] = {0, 1, 0, 0, 3, 4, 0};
    int picked[7] = {0};
    assert_near(accumulate_shares(shares, 7), 8, 0);
    for (int k = 0; k < 64; k++)
        picked[pick_among(shares, 0, 7, &(float){(float)k / 64})]++;
    for (int i = 0; i < 7; i++)
        assert_near(picked[i], 8 * weights[i], 0);
}

TEST(a_guide_changes_no_pick) {
    enum { ITEMS = 3000 };
    static float shares[ITEMS];
    uint64_t state = 0;
    for (size_t i = 0; i < ITEMS; i++)
        shares[i] = i % 500 < 100 || i > 2900 ? 0 : i == 777 ? 900 : random_unit(&state);
    accumulate_shares(shares, ITEMS);
    ShareGuide guide;
    guide_shares(shares, ITEMS, &guide);
    for (int k = 0; k <= 65536; k++) {
        float plain = min_f((float)k / 65536, BELOW_ONE), guided = plain;
        assert_int_equal(pick_guided(shares, &guide, &guided),
                         pick_among(shares, 0, ITEMS, &plain));
        assert_near(guided, plain, 0);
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
          cmocka_unit_test(a_guide_changes_no_pick),
          cmocka_unit_test(every_pair_of_dimensions_is_a_net),
          cmocka_unit_test(a_point_stays_in_its_pixel),
          cmocka_unit_test(the_quick_circle_matches_libm),
          cmocka_unit_test(items_are_picked_by_weight_and_never_without_one))
