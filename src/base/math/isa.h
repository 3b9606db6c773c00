/* The instruction sets that lumat has forms for.
 *
 * A file named *.simd.c is compiled once for each, with LANES set to its width. PER_ISA gives what
 * it exports a name of its own in each form. */
#pragma once

#include "base/context.h"

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512 } Isa;

/* The widest that the processor has, and that the variable LUMAT_SIMD allows. */
Isa isa_in_use(void);

/* Fails if that variable names no instruction set. */
bool check_isa_setting(Context *ctx);

#ifndef LANES
#define LANES 4
#endif

#if LANES == 16
#define PER_ISA(name) name##_avx512
#elif LANES == 8
#define PER_ISA(name) name##_avx2
#else
#define PER_ISA(name) name##_portable
#endif

/* For a function that plain code calls: its declarations, and its form for one instruction set. */
#define DECLARE_PER_ISA(Type, name) Type name##_portable, name##_avx2, name##_avx512
#ifdef __x86_64__
#define FOR_ISA(isa, name)                                                                         \
    ((isa) == ISA_AVX512 ? name##_avx512 : (isa) == ISA_AVX2 ? name##_avx2 : name##_portable)
#else
#define FOR_ISA(isa, name) ((void)(isa), name##_portable)
#endif

/* Starts the definition of a static function in plain C that is worth compiling for AVX2 too, with
 * all that it calls. After its parameters come their names. With no FMA, both forms round alike. */
#ifdef __x86_64__
#define HOT_LOOP(Result, name, parameters, ...)                                                    \
    static inline Result name##_portable parameters;                                               \
    __attribute__((target("avx2"), flatten)) static Result name##_avx2 parameters {                \
        return name##_portable(__VA_ARGS__);                                                       \
    }                                                                                              \
    static Result name parameters {                                                                \
        return (isa_in_use() >= ISA_AVX2 ? name##_avx2 : name##_portable)(__VA_ARGS__);            \
    }                                                                                              \
    static inline Result name##_portable parameters
#else
#define HOT_LOOP(Result, name, parameters, ...) static Result name parameters
#endif
