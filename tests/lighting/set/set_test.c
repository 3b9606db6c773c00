/* A set as a live host uses it: opened once, then asked again and again. */
#include "support/unit.h"

#include "base/os/file.h"
#include "image/image.h"

#include <lumat/lumat.h>

#include <locale.h>
#include <string.h>
#include <unistd.h>

enum { LIGHTS = 12 };
static const lumat_position INSIDE = {{0.5, 1, 0}}, OUTSIDE = {{0, -1, 0}};

static lumat_status project_grey(Context *ctx, lumat_set *set, float grey, lumat_position from) {
    SCOPED_IMAGE Image *panorama = image_filled(ctx, (Size){16, 8}, splat3(grey));
    return lumat_set_project(ctx, set, (const Image *[]){panorama}, &from, 1);
}

TEST(a_set_keeps_its_latest_good_projection) {
    Context ctx = {0};
    lumat_set *set;
    lumat_dome *dome;
    float weights[3 * LIGHTS];
    const lumat_position subject = {{-1, 2, 1}};
    assert_int_equal(lumat_dome_new(&ctx, LIGHTS, &dome), LUMAT_OK);
    assert_int_equal(lumat_set_open(&ctx, "box:4,2.5,4", &set), LUMAT_OK);
    assert_int_equal(lumat_set_weights(&ctx, set, dome, subject, NULL, weights),
                     LUMAT_ERROR_ARGUMENT);

    assert_int_equal(project_grey(&ctx, set, 2, INSIDE), LUMAT_OK);
    assert_int_equal(project_grey(&ctx, set, 3, INSIDE), LUMAT_OK);
    assert_int_equal(project_grey(&ctx, set, 4, OUTSIDE), LUMAT_ERROR_ARGUMENT);
    assert_int_equal(lumat_set_weights(&ctx, set, dome, subject, NULL, weights), LUMAT_OK);
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        assert_near(weights[i], 3, 1e-4);
    assert_int_equal(lumat_set_weights(&ctx, set, dome, (lumat_position){{NAN}}, NULL, weights),
                     LUMAT_ERROR_LIMIT);
    lumat_set_free(set);
    lumat_dome_free(dome);
}

TEST(a_light_file_has_points_in_a_comma_decimal_locale) {
    static const char START[] = "12\nlight_0001.exr -0.525731";
    Context ctx = {0};
    lumat_dome *dome;
    assert_int_equal(lumat_dome_new(&ctx, LIGHTS, &dome), LUMAT_OK);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE.UTF-8"));
    assert_int_equal(lumat_dome_write(&ctx, dome, NULL, "locale.lp"), LUMAT_OK);
    setlocale(LC_NUMERIC, "C");
    SCOPED(file_unmap) Bytes text = {0};
    assert_true(file_map(&ctx, "locale.lp", &text));
    assert_memory_equal(text.data, START, strlen(START));
    unlink("locale.lp");
    lumat_dome_free(dome);
}

RUN_TESTS(cmocka_unit_test(a_set_keeps_its_latest_good_projection),
          cmocka_unit_test(a_light_file_has_points_in_a_comma_decimal_locale))
