#include "support/unit.h"

#include "base/math/half.h"

TEST(every_finite_half_survives_a_round_trip) {
    for (uint32_t bits = 0; bits < 0x10000; bits++)
        if ((bits & 0x7C00) != 0x7C00)
            assert_int_equal(float_to_half(half_to_float((Half)bits)), bits);
    assert_near(half_to_float(0x3C00), 1, 0);
    assert_near(half_to_float(0x0001), 0x1p-24, 0);
}

TEST(ties_round_to_even_and_large_values_stay_finite) {
    assert_int_equal(float_to_half(1 + 0x1p-11f), 0x3C00);
    assert_int_equal(float_to_half(1 + 0x3p-11f), 0x3C02);
    assert_int_equal(float_to_half(0x1p-25f), 0);
    assert_int_equal(float_to_half(0x3p-25f), 2);
    assert_near(half_to_float(float_to_half(-1e30f)), -HALF_LARGEST, 0);
}

TEST(a_scale_keeps_bright_and_dim_values) {
    for (int exponent = -25; exponent <= 35; exponent++) {
        const float peak = powf(10, (float)exponent), dim = peak * 1e-8f, scale = half_scale(peak);
        assert_near(half_to_float(float_to_half(peak / scale)) * scale / peak, 1, 1e-3);
        assert_near(half_to_float(float_to_half(dim / scale)) * scale / dim, 1, 1e-3);
    }
}

RUN_TESTS(cmocka_unit_test(every_finite_half_survives_a_round_trip),
          cmocka_unit_test(ties_round_to_even_and_large_values_stay_finite),
          cmocka_unit_test(a_scale_keeps_bright_and_dim_values))
