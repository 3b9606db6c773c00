/* Multiplexing (Harwit and Sloane 1979). Each of p slides lights about half of p sources, and each
 * source's light is then found with about sqrt(p) / 2 times less noise than if it were lit alone.
 * The matrices are Paley's, so p is a prime that is 3 modulo 4. */
#include "acquire/multiplex/multiplex.h"

#include "base/math/isa.h"
#include "base/math/vector.h"

enum { RUN = 64 };

static bool is_prime(uint32_t odd) {
    for (uint32_t divisor = 3; divisor * divisor <= odd; divisor += 2)
        if (odd % divisor == 0)
            return false;
    return true;
}

uint32_t s_order(uint32_t sources) {
    uint32_t order = sources | 3;
    while (!is_prime(order))
        order += 4;
    return order;
}

/* Lit unless their sum is a square modulo the order, by Euler's criterion. */
bool s_lights(uint32_t order, uint32_t slide, uint32_t source) {
    uint64_t power = 1, base = (slide + source) % order;
    for (uint32_t exponent = order / 2; exponent; exponent /= 2, base = base * base % order)
        power = exponent & 1 ? power * base % order : power;
    return power != 1;
}

uint8_t *s_rows(Context *ctx, uint32_t order) {
    uint8_t *rows = allocate(ctx, order, 2);
    for (uint32_t k = 0; rows && k < 2 * order; k++)
        rows[k] = s_lights(order, 0, k);
    return rows;
}

/* The inverse of S is 2 (2 S' - 1) / (p + 1). */
HOT_LOOP(void, decode_run,
         (const uint8_t *rows, uint32_t order, uint32_t sources, const float *slides, size_t stride,
          size_t count, float *light),
         rows, order, sources, slides, stride, count, light) {
    const float weights[2] = {-2 / (float)(order + 1), 2 / (float)(order + 1)};
    for (uint32_t source = 0; source < sources; source++) {
        float sums[RUN] = {0};
        for (uint32_t slide = 0; slide < order; slide++) {
            const float weight = weights[rows[slide + source]], *values = slides + slide * stride;
#pragma omp simd
            for (size_t k = 0; k < count; k++)
                sums[k] += weight * values[k];
        }
        memcpy(light + source * stride, sums, count * sizeof(float));
    }
}

void s_decode(const uint8_t *rows, uint32_t order, uint32_t sources, const float *slides,
              size_t length, float *light) {
    for (size_t first = 0; first < length; first += RUN)
        decode_run(rows, order, sources, slides + first, length, min_size(RUN, length - first),
                   light + first);
}
