/* A function of the host program as the rig. */
#include "support/unit.h"

#include <lumat/lumat.h>

#include <unistd.h>

static const lumat_size SIZE = {20, 12};

typedef struct {
    lumat_context *ctx;
    int shots_left;
} Mirror;

/* The camera sees the slide mirrored, and half as bright. */
static bool shoot(void *user, lumat_image *pattern, lumat_image **photograph) {
    Mirror *mirror = user;
    if (mirror->shots_left-- == 0 || lumat_image_new(mirror->ctx, SIZE, 3, photograph))
        return false;
    for (size_t k = 0; k < 3 * (size_t)SIZE.width * SIZE.height; k++) {
        const size_t x = k / 3 % SIZE.width;
        lumat_image_pixels(*photograph)[k] =
            lumat_image_pixels(pattern)[k + 3 * ((size_t)SIZE.width - 1) - 6 * x] / 2;
    }
    return true;
}

TEST(adaptive_finds_a_mirror_and_a_failure_stops_it) {
    lumat_context *ctx = lumat_context_new();
    Mirror mirror = {ctx, 9};
    lumat_rig *rig;
    const lumat_acquire_opts *opts = LUMAT_OPTS(lumat_acquire_opts, .method = "adaptive");
    assert_int_equal(lumat_rig_of_function(ctx, SIZE, shoot, &mirror, &rig), LUMAT_OK);
    assert_int_not_equal(lumat_acquire(ctx, rig, opts, "mirror.lmt"), LUMAT_OK);
    assert_string_equal(lumat_context_error(ctx), "the rig's function failed to take photograph 9");

    mirror.shots_left = 30;
    lumat_transport *T;
    lumat_image *corner, *picture;
    assert_int_equal(lumat_acquire(ctx, rig, opts, "mirror.lmt"), LUMAT_OK);
    assert_int_equal(lumat_transport_open(ctx, "mirror.lmt", &T), LUMAT_OK);
    assert_int_equal(lumat_image_new(ctx, SIZE, 3, &corner), LUMAT_OK);
    lumat_image_pixels(corner)[0] = 1;
    assert_int_equal(lumat_relight_pattern(ctx, T, corner, &picture), LUMAT_OK);
    for (size_t k = 0; k < 3 * (size_t)SIZE.width * SIZE.height; k++)
        assert_near(lumat_image_pixels(picture)[k], k == 3 * ((size_t)SIZE.width - 1) ? 0.5 : 0,
                    1e-4);

    lumat_image_free(picture);
    lumat_image_free(corner);
    lumat_transport_free(T);
    lumat_rig_free(rig);
    lumat_context_free(ctx);
    unlink("mirror.lmt");
}

RUN_TESTS(cmocka_unit_test(adaptive_finds_a_mirror_and_a_failure_stops_it))
