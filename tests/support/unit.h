/* What the C tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* The library has its own. */

#include "base/math/hash.h"

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *file,
                              int line) {
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", value, tolerance, expected);
    _fail(file, line);
}

/* From 0 to 1, and the same in every run. */
static inline float random_unit(uint64_t *state) {
    return unit_float((uint32_t)mix_bits(++*state));
}

#define TEST(name) static void name(void **unused __attribute__((unused)))
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
