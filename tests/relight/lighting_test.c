/* The lighting object, against each of its parts alone. */
#include "support/unit.h"

#include "image/image.h"

#include <lumat/lumat.h>

#include <string.h>
#include <unistd.h>

enum { LIGHTS = 42, VALUES = 3 * LIGHTS, FRAMES = 300 }; /* More frames than one batch holds. */
static const Size CAMERA = {21, 18};
static const double LAMP[3] = {1, 2, 3}, PLUS_X[3] = {1, 0, 0}, MINUS_Z[3] = {0, 0, -1};

typedef struct {
    Context ctx;
    lumat_transport *T;
    const lumat_dome *dome;
    Image *sky;
    lumat_lighting *lighting;
    uint32_t delivered, stop_at;
} Studio;

#define OK(call) assert_int_equal(call, LUMAT_OK)
#define STUDIO(name)                                                                               \
    SCOPED(close_studio) Studio name = {0};                                                        \
    open_studio(&name);                                                                            \
    Context *ctx = &name.ctx

static void open_studio(Studio *studio) {
    Context *ctx = &studio->ctx;
    lumat_scene *scene;
    OK(lumat_scene_open(ctx, "builtin:still-life", NULL, &scene));
    OK(lumat_stage(
        ctx, scene,
        LUMAT_OPTS(lumat_stage_opts, .sampling.spp = 1, .size = CAMERA, .lights = LIGHTS),
        "lighting.lmt"));
    lumat_scene_free(scene);
    OK(lumat_transport_open(ctx, "lighting.lmt", &studio->T));
    unlink("lighting.lmt");
    OK(lumat_transport_dome(ctx, studio->T, &studio->dome));
    OK(lumat_lighting_new(ctx, &studio->lighting));
    studio->sky = image_new(ctx, (Size){32, 16}, 3);
    uint64_t state = 0;
    for (size_t k = 0; k < 3 * pixel_count(studio->sky->size); k++)
        studio->sky->pixels[k] = random_unit(&state);
}

static void close_studio(Studio *studio) {
    lumat_lighting_free(studio->lighting);
    image_free(studio->sky);
    lumat_transport_free(studio->T);
}

static void assert_weights(Studio *studio, const float *expected) {
    float found[VALUES];
    OK(lumat_lighting_weights(&studio->ctx, studio->lighting, studio->dome, NULL, found));
    for (size_t k = 0; k < VALUES; k++)
        assert_near(found[k], expected[k], 1e-4);
}

/* The weights of a lighting that has only this panorama, or only this lamp. */
static void weigh_alone(Studio *studio, const Image *sky, const double *lamp, float *weights) {
    lumat_lighting *alone;
    OK(lumat_lighting_new(&studio->ctx, &alone));
    lumat_lighting_use_panorama(alone, sky);
    if (lamp)
        OK(lumat_lighting_add_lamp(&studio->ctx, alone, lamp, NULL));
    OK(lumat_lighting_weights(&studio->ctx, alone, studio->dome, NULL, weights));
    lumat_lighting_free(alone);
}

static bool same_image(const Image *a, const Image *b) {
    return same_size(a->size, b->size) && a->channels == b->channels &&
           memcmp((const void *)a->pixels, (const void *)b->pixels,
                  pixel_count(a->size) * a->channels * sizeof(float)) == 0;
}

TEST(its_parts_add_up_and_can_be_taken_away) {
    STUDIO(s);
    const float colour[3] = {2, 0.5f, 0}, dark[VALUES] = {0};
    float sky[VALUES], white[VALUES], tinted[VALUES], given[VALUES], sum[VALUES];
    weigh_alone(&s, s.sky, NULL, sky);
    weigh_alone(&s, NULL, LAMP, white);
    weigh_alone(&s, NULL, PLUS_X, tinted);
    for (size_t k = 0; k < VALUES; k++) {
        given[k] = (float)k / 100;
        sum[k] = sky[k] + white[k] + colour[k % 3] * tinted[k] + given[k];
    }
    assert_weights(&s, dark);
    lumat_lighting_use_panorama(s.lighting, s.sky);
    OK(lumat_lighting_add_lamp(ctx, s.lighting, LAMP, NULL));
    OK(lumat_lighting_add_lamp(ctx, s.lighting, PLUS_X,
                               LUMAT_OPTS(lumat_lamp_opts, .irradiance = colour)));
    OK(lumat_lighting_set_weights(ctx, s.lighting, given, LIGHTS));
    assert_weights(&s, sum);

    SCOPED_IMAGE Image *picture = NULL;
    SCOPED_IMAGE Image *product = image_new(ctx, CAMERA, 4);
    OK(lumat_lighting_weights(ctx, s.lighting, s.dome, NULL, sum));
    OK(lumat_relight_weights(ctx, s.T, sum, LIGHTS, &product, 1, NULL));
    lumat_lighting_set_dome_only(s.lighting, true);
    OK(lumat_relight(ctx, s.T, s.lighting, &picture));
    assert_true(same_image(picture, product));

    lumat_lighting_clear_lamps(s.lighting);
    lumat_lighting_set_environment_light(s.lighting, false);
    assert_weights(&s, given);
    lumat_lighting_set_environment_light(s.lighting, true);
    OK(lumat_lighting_set_weights(ctx, s.lighting, NULL, 0));
    assert_weights(&s, sky);
    lumat_lighting_use_panorama(s.lighting, NULL);
    assert_weights(&s, dark);
}

TEST(a_rotation_turns_lamps_unless_they_are_fixed) {
    STUDIO(s);
    float expected[VALUES];
    OK(lumat_lighting_set_rotation(ctx, s.lighting, 90));
    for (int fixed = 0; fixed < 2; fixed++) {
        lumat_lighting_clear_lamps(s.lighting);
        OK(lumat_lighting_add_lamp(ctx, s.lighting, PLUS_X,
                                   LUMAT_OPTS(lumat_lamp_opts, .fixed = fixed)));
        weigh_alone(&s, NULL, fixed ? PLUS_X : MINUS_Z, expected);
        assert_weights(&s, expected);
    }
}

static void assert_localized(Studio *studio, const lumat_set *set, lumat_position at) {
    lumat_lighting *fresh;
    const Image *expected, *found;
    OK(lumat_lighting_new(&studio->ctx, &fresh));
    lumat_lighting_use_set(fresh, set);
    lumat_lighting_set_position(fresh, at.at);
    OK(lumat_lighting_panorama(&studio->ctx, fresh, NULL, &expected));
    OK(lumat_lighting_panorama(&studio->ctx, studio->lighting, NULL, &found));
    assert_true(same_image(found, expected));
    lumat_lighting_free(fresh);
}

TEST(the_panorama_follows_the_position_the_size_and_the_set) {
    STUDIO(s);
    const lumat_position here = {{0, 1, 0}}, there = {{1, 2, -1}};
    lumat_set *set;
    OK(lumat_set_open(ctx, "box:4,3,4", &set));
    OK(lumat_set_project(ctx, set, (const Image *[]){s.sky}, &here, 1));
    lumat_lighting_use_set(s.lighting, set);
    lumat_lighting_set_position(s.lighting, here.at);
    assert_localized(&s, set, here);

    const lumat_lighting_panorama_opts *draft =
        LUMAT_OPTS(lumat_lighting_panorama_opts, .size = {8, 4}, .preview = true);
    const Image *panorama;
    OK(lumat_lighting_panorama(ctx, s.lighting, draft, &panorama));
    assert_int_equal(panorama->size.width, 32);
    lumat_lighting_set_position(s.lighting, there.at);
    OK(lumat_lighting_panorama(ctx, s.lighting, draft, &panorama));
    assert_int_equal(panorama->size.width, 8);
    assert_localized(&s, set, there);

    OK(lumat_set_project(ctx, set, (const Image *[]){s.sky}, &there, 1));
    lumat_lighting_use_set(s.lighting, set);
    assert_localized(&s, set, there);
    lumat_set_free(set);
}

TEST(a_preview_has_the_pictures_pixels) {
    STUDIO(s);
    SCOPED_IMAGE Image *picture = NULL;
    const Image *preview;
    float weights[VALUES];
    lumat_lighting_use_panorama(s.lighting, s.sky);
    lumat_lighting_set_background(s.lighting, true);
    OK(lumat_relight(ctx, s.T, s.lighting, &picture));
    assert_int_equal(picture->channels, 3);
    for (int step = 1; step <= 3; step += 2) {
        OK(lumat_relight_preview(ctx, s.T, s.lighting,
                                 LUMAT_OPTS(lumat_preview_opts, .step = step, .weights = weights),
                                 &preview));
        assert_true(same_size(preview->size, (Size){CAMERA.width / step, CAMERA.height / step}));
        for (int y = 0; y < (int)preview->size.height; y++)
            for (int x = 0; x < (int)preview->size.width; x++)
                assert_near(sum3(image_rgb_at(preview, x, y)),
                            sum3(image_rgb_at(picture, step * x + step / 2, step * y + step / 2)),
                            1e-4);
        assert_weights(&s, weights);
    }

    image_release(&picture);
    lumat_lighting_set_background(s.lighting, false);
    OK(lumat_relight(ctx, s.T, s.lighting, &picture));
    OK(lumat_relight_preview(ctx, s.T, s.lighting, NULL, &preview));
    assert_true(same_image(preview, picture));
}

static bool turn(void *user, uint32_t frame, lumat_lighting *lighting) {
    Studio *studio = user;
    lumat_lighting_set_background(lighting, frame % 2 == 0);
    return lumat_lighting_set_rotation(&studio->ctx, lighting,
                                       frame == FRAMES ? NAN : (float)frame) == LUMAT_OK;
}

static bool compare_with_still(void *user, uint32_t frame, const lumat_image *picture) {
    Studio *studio = user;
    SCOPED_IMAGE Image *still = NULL;
    assert_int_equal(frame, studio->delivered++);
    lumat_lighting *alone;
    OK(lumat_lighting_new(&studio->ctx, &alone));
    lumat_lighting_use_panorama(alone, studio->sky);
    lumat_lighting_set_background(alone, frame % 2 == 0);
    OK(lumat_lighting_set_rotation(&studio->ctx, alone, (float)frame));
    OK(lumat_relight(&studio->ctx, studio->T, alone, &still));
    lumat_lighting_free(alone);
    assert_int_equal(picture->channels, still->channels);
    for (size_t k = 0; k < pixel_count(CAMERA) * still->channels; k++)
        assert_near(picture->pixels[k], still->pixels[k],
                    1e-6); /* A batch sums in another order. */
    return studio->delivered != studio->stop_at;
}

static lumat_status run_sequence(Studio *studio, uint32_t frames) {
    studio->delivered = 0;
    return lumat_relight_sequence(&studio->ctx, studio->T, studio->lighting, frames, turn,
                                  compare_with_still, studio, NULL);
}

TEST(a_sequence_gives_each_frames_still_and_stops_when_told) {
    STUDIO(s);
    lumat_context_set_threads(ctx, 1);
    lumat_lighting_use_panorama(s.lighting, s.sky);
    OK(run_sequence(&s, FRAMES));
    assert_int_equal(s.delivered, FRAMES);

    assert_int_equal(run_sequence(&s, FRAMES + 1), LUMAT_ERROR_ARGUMENT);
    assert_non_null(strstr(lumat_context_error(ctx), "rotation"));
    assert_int_equal(s.delivered, 0);

    s.stop_at = 2;
    assert_int_equal(run_sequence(&s, 5), LUMAT_ERROR_CANCELLED);
    assert_int_equal(s.delivered, 2);
}

TEST(bad_parts_are_refused_and_change_nothing) {
    STUDIO(s);
    const float dark[VALUES] = {0}, endless[3] = {1, INFINITY, 1};
    assert_int_equal(lumat_lighting_add_lamp(ctx, s.lighting, (double[3]){0}, NULL),
                     LUMAT_ERROR_ARGUMENT);
    assert_int_equal(lumat_lighting_add_lamp(ctx, s.lighting, LAMP,
                                             LUMAT_OPTS(lumat_lamp_opts, .irradiance = endless)),
                     LUMAT_ERROR_ARGUMENT);
    assert_int_equal(lumat_lighting_set_weights(ctx, s.lighting, endless, 1), LUMAT_ERROR_ARGUMENT);
    assert_weights(&s, dark);

    Image *picture = NULL;
    lumat_lighting_set_background(s.lighting, true);
    assert_int_equal(lumat_relight(ctx, s.T, s.lighting, &picture), LUMAT_ERROR_ARGUMENT);
    assert_non_null(strstr(lumat_context_error(ctx), "no panorama"));
    OK(lumat_lighting_set_weights(ctx, s.lighting, dark, 12));
    assert_int_equal(lumat_relight(ctx, s.T, s.lighting, &picture), LUMAT_ERROR_ARGUMENT);
    assert_non_null(strstr(lumat_context_error(ctx), "weights for 12"));
    assert_null(picture);
}

RUN_TESTS(cmocka_unit_test(its_parts_add_up_and_can_be_taken_away),
          cmocka_unit_test(a_rotation_turns_lamps_unless_they_are_fixed),
          cmocka_unit_test(the_panorama_follows_the_position_the_size_and_the_set),
          cmocka_unit_test(a_preview_has_the_pictures_pixels),
          cmocka_unit_test(a_sequence_gives_each_frames_still_and_stops_when_told),
          cmocka_unit_test(bad_parts_are_refused_and_change_nothing))
