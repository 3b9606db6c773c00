#include "base/isa.h"

#include <stdlib.h>
#include <string.h>

static Isa widest_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

bool isa_choose(Context *ctx, Isa *isa) {
    static const char *const NAMES[] = {"portable", "avx2", "avx512"};
    const char *limit = getenv("LUMAT_SIMD");
    *isa = widest_isa();
    if (!limit || !*limit)
        return true;
    for (Isa named = ISA_PORTABLE; named <= ISA_AVX512; named++)
        if (strcmp(limit, NAMES[named]) == 0) {
            *isa = named < *isa ? named : *isa;
            return true;
        }
    return fail(ctx, LUMAT_ERROR_ARGUMENT,
                "LUMAT_SIMD is \"%s\", but must be portable, avx2 or avx512", limit);
}
