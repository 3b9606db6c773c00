/* What a host program can rely on. */
#include "support/unit.h"

#include <lumat/lumat.h>

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const lumat_size SMALL = {12, 8};

typedef struct {
    lumat_context *ctx;
    lumat_scene *room;
} Host;

static Host open_host(void) {
    Host host = {lumat_context_new(), NULL};
    assert_int_equal(lumat_scene_open(host.ctx, "builtin:room", NULL, &host.room), LUMAT_OK);
    return host;
}

static void close_host(Host host) {
    lumat_scene_free(host.room);
    lumat_context_free(host.ctx);
}

static lumat_status capture(Host host, const char *path) {
    return lumat_capture(
        host.ctx, host.room,
        LUMAT_OPTS(lumat_capture_opts, .sampling.spp = 4, .camera = SMALL, .projector = SMALL),
        path);
}

/* The sum of the room's dual photograph, by way of a file. */
static double dual_energy(void) {
    const Host host = open_host();
    lumat_transport *T;
    lumat_image *dual;
    assert_int_equal(capture(host, "locale.lmt"), LUMAT_OK);
    assert_int_equal(lumat_transport_open(host.ctx, "locale.lmt", &T), LUMAT_OK);
    assert_int_equal(lumat_dual(host.ctx, T, NULL, &dual), LUMAT_OK);
    double sum = 0;
    for (size_t i = 0; i < 3 * (size_t)SMALL.width * SMALL.height; i++)
        sum += lumat_image_pixels(dual)[i];
    lumat_image_free(dual);
    lumat_transport_free(T);
    close_host(host);
    unlink("locale.lmt");
    return sum;
}

TEST(a_comma_decimal_locale_changes_nothing) {
    const double expected = dual_energy();
    assert_true(expected > 1);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE.UTF-8"));
    assert_string_equal(localeconv()->decimal_point, ",");
    const double found = dual_energy();
    setlocale(LC_NUMERIC, "C");
    assert_near(found, expected, 0);
}

static bool stop_halfway(void *user, const char *task, double done) {
    assert_non_null(task);
    assert_true(done >= *(double *)user - 1e-9 && done <= 1);
    *(double *)user = done;
    return done < 0.5;
}

TEST(cancelling_leaves_no_file) {
    const Host host = open_host();
    double done = 0;
    lumat_context_set_threads(host.ctx, 1);
    lumat_context_set_progress(host.ctx, stop_halfway, &done);
    assert_int_equal(capture(host, "cancelled.lmt"), LUMAT_ERROR_CANCELLED);
    assert_true(done >= 0.5 && done < 1);
    assert_int_equal(access("cancelled.lmt", F_OK), -1);
    close_host(host);
}

TEST(a_failure_leaves_the_output_alone) {
    const Host host = open_host();
    lumat_scene *scene = host.room;
    assert_int_equal(lumat_scene_open(host.ctx, "gone.xml", NULL, &scene), LUMAT_ERROR_FILE);
    assert_ptr_equal(scene, host.room);
    assert_non_null(strstr(lumat_context_error(host.ctx), "gone.xml"));
    close_host(host);
}

TEST(options_of_older_and_newer_callers) {
    const Host host = open_host();
    struct {
        lumat_render_opts known;
        size_t added_later;
    } opts = {{.sampling.spp = 1,
               .size = SMALL,
               .projector = SMALL,
               .latlong = true,
               .at = (double[3]){NAN}},
              0};
    lumat_image *picture = NULL;

    opts.known.struct_size = offsetof(lumat_render_opts, at);
    assert_int_equal(lumat_render(host.ctx, host.room, &opts.known, &picture), LUMAT_OK);
    lumat_image_free(picture);

    opts.known.struct_size = sizeof opts;
    assert_int_equal(lumat_render(host.ctx, host.room, &opts.known, &picture), LUMAT_ERROR_LIMIT);
    opts.added_later = 1;
    assert_int_equal(lumat_render(host.ctx, host.room, &opts.known, &picture),
                     LUMAT_ERROR_UNSUPPORTED);
    close_host(host);
}

RUN_TESTS(cmocka_unit_test(a_comma_decimal_locale_changes_nothing),
          cmocka_unit_test(cancelling_leaves_no_file),
          cmocka_unit_test(a_failure_leaves_the_output_alone),
          cmocka_unit_test(options_of_older_and_newer_callers))
