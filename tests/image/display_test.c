#include "support/unit.h"

#include "image/colour/screen.h"
#include "image/srgb.h"

TEST(every_step_of_the_table_has_the_exact_curves_code) {
    enum { STEPS = 4095 };
    Context ctx = {0};
    SCOPED_IMAGE Image *ramp = image_new(&ctx, (Size){STEPS + 1, 1}, 3);
    for (size_t step = 0; step <= STEPS; step++)
        store3(image_pixel(ramp, step), splat3((float)step / STEPS));
    uint8_t rgba[STEPS + 1][4];
    assert_true(image_display(&ctx, ramp, 0, rgba[0]));
    for (size_t step = 0; step <= STEPS; step++)
        assert_int_equal(rgba[step][0], unit_to_byte(linear_to_srgb((float)step / STEPS)));
}

RUN_TESTS(cmocka_unit_test(every_step_of_the_table_has_the_exact_curves_code))
