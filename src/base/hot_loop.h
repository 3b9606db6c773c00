/* Marks a function that is worth compiling twice, with all that it calls: plain, and for AVX2.
 * Neither uses FMA, so both round alike. */
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define HOT_LOOP __attribute__((target_clones("avx2", "default"), flatten))
#else
#define HOT_LOOP
#endif
