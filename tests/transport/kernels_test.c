/* The AVX2 kernels against their portable twins. */
#include "support/unit.h"

#include "transport/kernels.h"

enum { MOST = 21, PIXELS = 64 };

static const Kernels *fast_kernels(void) {
    if (!avx2_kernels())
        skip();
    return avx2_kernels();
}

static void fill_halves(Half *values, size_t count, uint64_t *state) {
    for (size_t i = 0; i < count; i++)
        values[i] = float_to_half(2 * random_unit(state) - 1);
}

TEST(weighted_sums_agree) {
    static Half planes[MOST * TILE_VALUES];
    uint64_t state = 0;
    fill_halves(planes, (size_t)MOST * TILE_VALUES, &state);
    for (size_t lights = 0; lights <= MOST; lights++) {
        float scales[MOST], weights[3 * MOST], plain[TILE_VALUES],
            fast[TILE_VALUES + 1] = {[TILE_VALUES] = 7};
        for (size_t i = 0; i < 3 * lights; i++) {
            scales[i / 3] = random_unit(&state);
            weights[i] = i / 3 % 4 == 2 || i % 7 == 0 ? 0 : random_unit(&state) - 0.3f;
        }
        PORTABLE_KERNELS.weighted_sum(planes, scales, weights, lights, plain);
        fast_kernels()->weighted_sum(planes, scales, weights, lights, fast);
        for (size_t i = 0; i < TILE_VALUES; i++)
            assert_near(fast[i], plain[i], 1e-5);
        assert_near(fast[TILE_VALUES], 7, 0);
    }
}

static void assert_runs_agree(const Run *run, uint64_t *state) {
    Rgb x[PIXELS], plain[PIXELS] = {0}, fast[PIXELS] = {0};
    for (size_t i = 0; i < PIXELS; i++)
        x[i] = (Rgb){random_unit(state), random_unit(state), random_unit(state)};
    assert_near(length(fast_kernels()->gather(run, x) - PORTABLE_KERNELS.gather(run, x)), 0, 1e-5);
    PORTABLE_KERNELS.scatter(run, x[0], plain);
    fast_kernels()->scatter(run, x[0], fast);
    for (size_t i = 0; i < PIXELS; i++)
        assert_near(length(fast[i] - plain[i]), 0, 1e-6);
}

TEST(gathers_and_scatters_agree) {
    Half values[3 * MOST + 1];
    uint32_t indices[MOST];
    uint64_t state = 0;
    fill_halves(values, 3 * MOST + 1, &state);
    for (uint32_t k = 0; k < MOST; k++)
        indices[k] = 3 * k + k % 2;
    for (size_t count = 0; count <= MOST; count++) {
        assert_runs_agree(&(Run){values, indices, count}, &state);
        assert_runs_agree(&(Run){values, NULL, count}, &state);
    }
}

RUN_TESTS(cmocka_unit_test(weighted_sums_agree), cmocka_unit_test(gathers_and_scatters_agree))
