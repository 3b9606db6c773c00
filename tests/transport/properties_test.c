/* What holds for every T, checked on the stored files with seeded random input. */
#include "support/unit.h"
#include "transport/file/container.h"

#include <lumat/lumat.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_VALUES = 3 * 1024, TRIALS = 20 };

static const char *const FILES[] = {FORMATS "/v1/traced.lmt", FORMATS "/v1/measured.lmt",
                                    FORMATS "/v1/stage.lmt", FORMATS "/v1/compressed.lmt"};

typedef struct {
    float at[MOST_VALUES];
} Values;

static Values random_values(uint64_t *seed) {
    Values values;
    for (size_t k = 0; k < MOST_VALUES; k++)
        values.at[k] = 2 * random_unit(seed) - 1;
    return values;
}

/* Past the product's length it is zero. */
static Values product(const lumat_transport *T, bool transpose, const Values *x, uint32_t threads) {
    Values y = {0};
    assert_int_equal(lumat_multiply(&(Context){.threads = threads}, T, transpose, x->at, 1, y.at),
                     LUMAT_OK);
    return y;
}

static double inner(const Values *a, const Values *b) {
    double sum = 0;
    for (size_t k = 0; k < MOST_VALUES; k++)
        sum += (double)a->at[k] * b->at[k];
    return sum;
}

static void for_each_file(void (*check)(const lumat_transport *T, uint64_t *seed)) {
    uint64_t seed = 0;
    for (size_t f = 0; f < COUNT_OF(FILES); f++) {
        lumat_transport *T = NULL;
        assert_int_equal(lumat_transport_open(&(Context){0}, FILES[f], &T), LUMAT_OK);
        for (int trial = 0; trial < TRIALS; trial++)
            check(T, &seed);
        lumat_transport_free(T);
    }
}

static void check_linear(const lumat_transport *T, uint64_t *seed) {
    const bool transpose = random_unit(seed) < 0.5f;
    const float a = 8 * random_unit(seed) - 4;
    const Values p = random_values(seed), q = random_values(seed);
    Values mixed;
    for (size_t k = 0; k < MOST_VALUES; k++)
        mixed.at[k] = a * p.at[k] + q.at[k];
    const Values Tp = product(T, transpose, &p, 1), Tq = product(T, transpose, &q, 1),
                 whole = product(T, transpose, &mixed, 1);
    const double size = sqrt(inner(&whole, &whole));
    assert_true(size > 0);
    for (size_t k = 0; k < MOST_VALUES; k++)
        assert_near(whole.at[k], a * Tp.at[k] + Tq.at[k], 1e-5 * size);
}

static void check_adjoint(const lumat_transport *T, uint64_t *seed) {
    const Values p = random_values(seed), c = random_values(seed);
    const Values Tp = product(T, false, &p, 1), Tc = product(T, true, &c, 1);
    assert_near(inner(&Tp, &c), inner(&p, &Tc), 1e-5 * sqrt(inner(&Tp, &Tp)));
}

static void check_threads(const lumat_transport *T, uint64_t *seed) {
    const bool transpose = random_unit(seed) < 0.5f;
    const Values x = random_values(seed), alone = product(T, transpose, &x, 1);
    const Values shared = product(T, transpose, &x, 2 + (uint32_t)(6 * random_unit(seed)));
    assert_memory_equal(&alone, &shared, sizeof alone);
}

TEST(products_are_linear) { for_each_file(check_linear); }
TEST(the_transpose_is_the_adjoint) { for_each_file(check_adjoint); }
TEST(products_do_not_depend_on_threads) { for_each_file(check_threads); }

static double weights_energy(const lumat_dome *dome, const lumat_image *sky, float rotate) {
    float weights[3 * 642];
    Context ctx = {.threads = 1};
    lumat_lighting *lighting;
    assert_int_equal(lumat_lighting_new(&ctx, &lighting), LUMAT_OK);
    lumat_lighting_use_panorama(lighting, sky);
    assert_int_equal(lumat_lighting_set_rotation(&ctx, lighting, rotate), LUMAT_OK);
    assert_int_equal(lumat_lighting_weights(&ctx, lighting, dome, NULL, weights), LUMAT_OK);
    lumat_lighting_free(lighting);
    double energy = 0;
    for (uint32_t k = 0; k < 3 * lumat_dome_light_count(dome); k++)
        energy += weights[k] * lumat_dome_solid_angle(dome, k / 3);
    return energy;
}

TEST(rotation_keeps_the_energy_of_weights) {
    static const uint32_t LIGHTS[] = {12, 42, 162, 642};
    Context ctx = {0};
    uint64_t seed = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        const uint32_t height = 1 + (uint32_t)(70 * random_unit(&seed));
        lumat_dome *dome = NULL;
        lumat_image *sky = NULL;
        assert_false(lumat_dome_new(&ctx, LIGHTS[trial % 4], &dome) ||
                     lumat_image_new(&ctx, (Size){2 * height, height}, 3, &sky));
        for (size_t k = 0; k < 6 * (size_t)height * height; k++) /* A few are suns. */
            lumat_image_pixels(sky)[k] = 1 / (square(random_unit(&seed)) + 1e-6f);
        assert_near(weights_energy(dome, sky, 1440 * random_unit(&seed) - 720) /
                        weights_energy(dome, sky, 0),
                    1, 1e-4);
        lumat_image_free(sky);
        lumat_dome_free(dome);
    }
}

static bool is_intact(const char *path) {
    Context ctx = {0};
    SCOPED(container_close) Container file = {0};
    return container_open(&ctx, path, &file) && container_verify(&ctx, &file);
}

/* One bit of every byte of the header's text, and all of every 61st byte of the file. */
TEST(any_flipped_bit_is_found) {
    Bytes whole = {0};
    assert_true(file_map(&(Context){0}, FILES[2], &whole));
    const int copy = memfd_create("copy", 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    assert_int_equal(write(copy, whole.data, whole.size), whole.size);
    const size_t text_end =
        (size_t)((const uint8_t *)memmem(whole.data, whole.size, "}  ", 3) - whole.data) + 2;
    for (size_t bit = 0; bit < 8 * whole.size; bit++) {
        const size_t at = bit / 8;
        if (!(at < 8 || at % 61 == 0 || at + 1 == whole.size ||
              (at < text_end && bit % 8 == mix_bits(at) % 8)))
            continue;
        const uint8_t flipped = whole.data[at] ^ (uint8_t)(1 << bit % 8);
        assert_int_equal(pwrite(copy, &flipped, 1, (off_t)at), 1);
        assert_false(is_intact(path));
        assert_int_equal(pwrite(copy, whole.data + at, 1, (off_t)at), 1);
    }
    assert_true(is_intact(path));
    close(copy);
    file_unmap(&whole);
}

RUN_TESTS(cmocka_unit_test(products_are_linear), cmocka_unit_test(the_transpose_is_the_adjoint),
          cmocka_unit_test(products_do_not_depend_on_threads),
          cmocka_unit_test(rotation_keeps_the_energy_of_weights),
          cmocka_unit_test(any_flipped_bit_is_found))
