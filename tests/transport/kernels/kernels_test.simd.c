/* The kernels of each width, against plain loops. */
#include "support/unit.h"

#include "base/context.h"
#include "transport/kernels/plain.h"

#include <stdlib.h>

enum { MOST = 21, PIXELS = 64 };

static const Kernels *fast_kernels(void) { return &PER_ISA(KERNELS); }

/* The form that must give the same bits. */
#if LANES == 16
#define TWIN KERNELS_avx2
#else
#define TWIN PER_ISA(KERNELS)
#endif

static void fill_halves(Half *values, size_t count, uint64_t *state) {
    for (size_t i = 0; i < count; i++)
        values[i] = float_to_half(2 * random_unit(state) - 1);
}

TEST(plane_products_are_the_transpose_of_a_weighted_sum) {
    static Half planes[MOST * TILE_VALUES];
    float scales[MOST], picture[TILE_VALUES];
    uint64_t state = 0;
    fill_halves(planes, (size_t)MOST * TILE_VALUES, &state);
    for (size_t i = 0; i < TILE_VALUES; i++)
        scales[i % MOST] = picture[i] = random_unit(&state);
    for (int bytes = 0; bytes < 2; bytes++) {
        const Planes tile = {planes, scales, MOST, bytes};
        Rgb products[MOST], twins[MOST];
        fast_kernels()->plane_products(&tile, picture, products);
        TWIN.plane_products(&tile, picture, twins);
        assert_memory_equal(products, twins, sizeof products);
        for (size_t k = 0; k < 3 * (size_t)MOST; k++) {
            double sum = 0;
            for (size_t i = 0; i < TILE_PIXELS; i++)
                sum += plane_value(&tile, k * TILE_PIXELS + i) * picture[k % 3 * TILE_PIXELS + i];
            assert_near(products[k / 3][k % 3], scales[k / 3] * sum, bytes ? 1e-2 : 1e-4);
        }
    }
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
        for (int bytes = 0; bytes < 2; bytes++) {
            const Planes tile = {planes, scales, lights, bytes};
            PLAIN.weighted_sum(&tile, weights, plain);
            fast_kernels()->weighted_sum(&tile, weights, fast);
            for (size_t i = 0; i < TILE_VALUES; i++)
                assert_near(fast[i], plain[i], bytes ? 1e-3 : 1e-5);
        }
        assert_near(fast[TILE_VALUES], 7, 0);
    }
}

TEST(sums_of_several_frames_agree) {
    enum { LIGHTS = 70, VALUES = FRAMES_AT_ONCE * TILE_VALUES };
    static Half planes[LIGHTS * TILE_VALUES];
    static float scales[LIGHTS], weights[FRAMES_AT_ONCE * 3 * LIGHTS], plain[VALUES], fast[VALUES];
    uint64_t state = 0;
    fill_halves(planes, (size_t)LIGHTS * TILE_VALUES, &state);
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++) {
        scales[i % LIGHTS] = i % LIGHTS % 9 == 4 ? 0 : random_unit(&state);
        weights[i] = random_unit(&state) - 0.3f;
    }
    for (size_t lights = 0; lights <= LIGHTS; lights += 7) {
        const Planes tile = {planes, scales, lights, lights % 2};
        PLAIN.weighted_sums(&tile, weights, plain);
        fast_kernels()->weighted_sums(&tile, weights, fast);
        for (size_t i = 0; i < VALUES; i++)
            assert_near(fast[i], plain[i], tile.are_bytes ? 1e-3 : 1e-5);
    }
}

TEST(wide_sums_have_the_bits_of_avx2) {
    enum { LIGHTS = 70, VALUES = FRAMES_AT_ONCE * TILE_VALUES };
    static Half planes[LIGHTS * TILE_VALUES];
    static float numbers[FRAMES_AT_ONCE * 3 * LIGHTS], sums[2][VALUES + TILE_VALUES];
    const Kernels both[] = {TWIN, *fast_kernels()};
    uint64_t state = 0;
    fill_halves(planes, (size_t)LIGHTS * TILE_VALUES, &state);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = i % 9 == 4 ? 0 : random_unit(&state) - 0.3f;
    for (size_t lights = 0; lights <= LIGHTS; lights += 5) {
        const Planes tile = {planes, numbers, lights, lights % 2};
        for (size_t k = 0; k < 2; k++) {
            both[k].weighted_sums(&tile, numbers, sums[k]);
            both[k].weighted_sum(&tile, numbers, sums[k] + VALUES);
        }
        assert_memory_equal(sums[0], sums[1], sizeof sums[0]);
    }
}

TEST(mixes_agree) {
    enum { RANK = 5, STRIDE = 24 };
    Half mixes[RANK * STRIDE];
    float weights[3 * STRIDE + MIX_GROUP], plain[3 * RANK], fast[3 * RANK];
    uint64_t state = 0;
    fill_halves(mixes, (size_t)RANK * STRIDE, &state);
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++)
        weights[i] = random_unit(&state);
    PLAIN.mix(mixes, RANK, STRIDE, weights, plain);
    fast_kernels()->mix(mixes, RANK, STRIDE, weights, fast);
    for (size_t i = 0; i < sizeof fast / sizeof *fast; i++)
        assert_near(fast[i], plain[i], 1e-5);
}

TEST(listed_mixes_agree) {
    enum { MOST_RANK = 37, COUNT = 7 };
    const uint16_t lights[COUNT] = {0, 3, 4, 9, 10, 11, 15};
    int8_t mixes[MOST_RANK * COUNT + 64];
    Rgb weights[16];
    uint64_t state = 0;
    for (size_t i = 0; i < sizeof mixes; i++)
        mixes[i] = (int8_t)(254 * random_unit(&state) - 127);
    for (size_t i = 0; i < 16; i++)
        weights[i] = (Rgb){random_unit(&state), 1, (float)i};
    for (size_t rank = 1; rank <= MOST_RANK; rank++) {
        const ListedMixes listed = {lights, mixes, COUNT, rank};
        float plain[3 * MOST_RANK], fast[3 * MOST_RANK];
        PLAIN.mix_listed(&listed, weights, plain);
        fast_kernels()->mix_listed(&listed, weights, fast);
        for (size_t i = 0; i < 3 * rank; i++)
            assert_near(fast[i], plain[i], 1e-3);
    }
}

TEST(streamed_tiles_agree) {
    enum { STRIDE = 8 * TILE_SIDE, VALUES = TILE_SIDE * STRIDE };
    static _Alignas(64) float pictures[2][VALUES];
    float sum[TILE_VALUES];
    Half alpha[TILE_PIXELS];
    uint64_t state = 0;
    fill_halves(alpha, TILE_PIXELS, &state);
    for (size_t i = 0; i < TILE_VALUES; i++)
        sum[i] = random_unit(&state) - 0.2f;
    for (size_t k = 0; k < 2; k++) {
        const Kernels *kernels = k ? fast_kernels() : &PLAIN;
        kernels->stream_tile(sum, alpha, 0, pictures[k] + 16, STRIDE);
        kernels->stream_zeros(pictures[k] + STRIDE, 48);
        kernels->end_streams();
    }
    assert_memory_equal(pictures[0], pictures[1], sizeof pictures[0]);
    assert_near(pictures[1][16 + 4 + 2], max_f(sum[2 * TILE_PIXELS + 1], 0), 0);
}

static void assert_products_agree(const Rows *rows, uint64_t *state) {
    Rgb x[PIXELS], plain[PIXELS] = {0}, fast[PIXELS] = {0};
    for (size_t i = 0; i < PIXELS; i++)
        x[i] = (Rgb){random_unit(state), random_unit(state), random_unit(state)};
    PLAIN.gather(rows, 1, 3, x, plain);
    fast_kernels()->gather(rows, 1, 3, x, fast);
    PLAIN.scatter(rows, 0, 3, x, plain);
    fast_kernels()->scatter(rows, 0, 3, x, fast);
    for (size_t i = 0; i < PIXELS; i++)
        assert_near(length(fast[i] - plain[i]), 0, 1e-5);

    _Alignas(64) Rgb bundle[PIXELS * BUNDLE], sums[PIXELS * BUNDLE] = {0};
    for (size_t i = 0; i < COUNT_OF(bundle); i++)
        bundle[i] = x[i / BUNDLE] * (float)(1 + i % BUNDLE);
    fast_kernels()->gather_bundle(rows, 1, 3, bundle, sums);
    fast_kernels()->scatter_bundle(rows, 0, 3, bundle, sums);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        assert_near(length(sums[i] / (float)(1 + i % BUNDLE) - plain[i / BUNDLE]), 0, 1e-5);
}

TEST(gathers_and_scatters_agree) {
    Half values[9 * MOST + 1];
    uint32_t indices[3 * MOST];
    const float scales[] = {0.5f, 2, 1};
    uint64_t state = 0;
    fill_halves(values, 9 * MOST + 1, &state);
    for (uint32_t k = 0; k < 3 * MOST; k++)
        indices[k] = 5 * k % PIXELS;
    for (size_t count = 1; count <= MOST; count++) {
        assert_products_agree(
            &(Rows){values, scales, (uint64_t[]){0, count, count, 3 * count}, indices, PIXELS},
            &state);
        assert_products_agree(&(Rows){values, scales, NULL, NULL, count}, &state);
    }
}

static void assert_dense_products_agree(const Kernels *fast) {
    enum { ROWS = 40, GROUPS = 2 * ROW_GROUP, STRIDE = ROWS + 3, VALUES = GROUPS * TILE_VALUES };
    static float a[VALUES], b[ROWS * TILE_VALUES], results[2][VALUES + 1];
    uint64_t state = 0;
    for (size_t i = 0; i < COUNT_OF(b); i++) {
        a[i % VALUES] = random_unit(&state) - 0.5f;
        b[i] = random_unit(&state) - 0.5f;
    }
    float products[2][GROUPS * STRIDE] = {0};
    for (size_t k = 0; k < 2; k++) {
        const Kernels *kernels = k ? fast : &PLAIN;
        kernels->inner_products(a, GROUPS, b, ROWS, products[k], STRIDE);
        memcpy(results[k], a, sizeof a);
        kernels->add_product((Coefficients){a, STRIDE, 1}, b, ROWS - 3, results[k], GROUPS);
        kernels->add_product((Coefficients){a, 1, STRIDE}, b, 5, results[k], ROW_GROUP);
    }
    for (size_t i = 0; i < COUNT_OF(products[0]); i++)
        assert_near(products[1][i], products[0][i], 1e-4);
    for (size_t i = 0; i <= VALUES; i++)
        assert_near(results[1][i], results[0][i], 1e-5);
}

TEST(dense_products_agree) { assert_dense_products_agree(fast_kernels()); }

/* A stage's bounced light is fitted with them, and shards come from unlike machines. */
TEST(inner_products_have_the_same_bits_at_every_width) {
    static float rows[ROW_GROUP * TILE_VALUES];
    uint64_t state = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = random_unit(&state) - 0.5f;
    float products[2][ROW_GROUP * ROW_GROUP];
    fast_kernels()->inner_products(rows, ROW_GROUP, rows, ROW_GROUP, products[0], ROW_GROUP);
    TWIN.inner_products(rows, ROW_GROUP, rows, ROW_GROUP, products[1], ROW_GROUP);
    assert_memory_equal(products[0], products[1], sizeof products[0]);
}

TEST(halves_are_packed_and_unpacked_alike) {
    enum { COUNT = 3 * VALUE_GROUP };
    const Kernels forms[] = {PLAIN, *fast_kernels(), best_kernels()};
    float values[COUNT], unpacked[3][COUNT + 1] = {0};
    Half halves[3][COUNT + 1] = {0};
    uint64_t state = 0;
    for (int i = 0; i < COUNT; i++)
        values[i] = ldexpf(random_unit(&state) - 0.5f, 14 - i);
    for (size_t k = 0; k < COUNT_OF(forms); k++) {
        forms[k].pack(values, COUNT, 3, halves[k]);
        forms[k].unpack(halves[k], COUNT, 0.25f, unpacked[k]);
        assert_memory_equal(halves[k], halves[0], sizeof halves[0]);
        assert_memory_equal(unpacked[k], unpacked[0], sizeof unpacked[0]);
    }
    assert_near(unpacked[0][0] / values[0], 0.75, 1e-3);
}

static void the_environment_limits_the_form(void **state) {
    (void)state;
    setenv("LUMAT_SIMD", LANES == 4 ? "portable" : LANES == 8 ? "avx2" : "avx512", true);
    assert_true(best_kernels().weighted_sum == fast_kernels()->weighted_sum);
    unsetenv("LUMAT_SIMD");
}

RUN_TESTS(cmocka_unit_test(the_environment_limits_the_form), cmocka_unit_test(dense_products_agree),
          cmocka_unit_test(inner_products_have_the_same_bits_at_every_width),
          cmocka_unit_test(halves_are_packed_and_unpacked_alike),
          cmocka_unit_test(weighted_sums_agree), cmocka_unit_test(sums_of_several_frames_agree),
          cmocka_unit_test(wide_sums_have_the_bits_of_avx2), cmocka_unit_test(mixes_agree),
          cmocka_unit_test(listed_mixes_agree), cmocka_unit_test(streamed_tiles_agree),
          cmocka_unit_test(gathers_and_scatters_agree),
          cmocka_unit_test(plane_products_are_the_transpose_of_a_weighted_sum))
