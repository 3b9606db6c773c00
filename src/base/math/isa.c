#include "base/math/isa.h"

#include <stdlib.h>
#include <string.h>

static Isa widest_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) /* All those have F16C. */
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

/* Returns false if the variable names no instruction set. */
static bool read_setting(Isa *limit) {
    static const char *const NAMES[] = {"portable", "avx2", "avx512"};
    const char *setting = getenv("LUMAT_SIMD");
    for (*limit = ISA_PORTABLE; setting && *setting && *limit <= ISA_AVX512; ++*limit)
        if (strcmp(setting, NAMES[*limit]) == 0)
            return true;
    *limit = ISA_AVX512;
    return !setting || !*setting;
}

Isa isa_in_use(void) {
    Isa limit;
    read_setting(&limit);
    return limit < widest_isa() ? limit : widest_isa();
}

bool check_isa_setting(Context *ctx) {
    return read_setting(&(Isa){0}) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "LUMAT_SIMD is \"%s\", but must be portable, avx2 or avx512", getenv("LUMAT_SIMD"));
}
