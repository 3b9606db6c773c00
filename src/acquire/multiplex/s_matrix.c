/* Multiplexing (Harwit and Sloane 1979). Each of p slides lights about half of p sources, and each
 * source's light is then found with about sqrt(p) / 2 times less noise than if it were lit alone.
 * The matrices are Paley's, so p is a prime that is 3 modulo 4. */
#include "acquire/multiplex/multiplex.h"

#include "base/math/isa.h"
#include "base/math/vector.h"

/* So many values of so many sources are summed at once, which fills eight vectors. */
enum { RUN = 16, SOURCES_AT_ONCE = 4 };
typedef float Eight __attribute__((vector_size(32), may_alias));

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

/* S is circulant. With the slides in a ring, last first, source s is lit in those at s + lit[k]. */
typedef struct {
    uint32_t order, sources;
    const uint32_t *lit;
    float (*ring)[RUN];
    size_t stride;
} Decoder;

static size_t ring_length(uint32_t order) { return 2 * (size_t)order + SOURCES_AT_ONCE; }

/* Each slide has their mean taken out, so that the sums stay small. */
static inline void fill_ring(const Decoder *d, const float *slides, size_t count, float mean[RUN]) {
    for (size_t at = 0; at < d->order; at++) {
        const float *slide = slides + (at ? d->order - at : 0) * d->stride;
        if (count == RUN)
            memcpy(d->ring[at], slide, sizeof *d->ring);
        else
            memcpy(d->ring[at], slide, count * sizeof(float));
        for (size_t k = 0; k < RUN; k++)
            mean[k] += d->ring[at][k];
    }
    for (size_t k = 0; k < RUN; k++)
        mean[k] /= (float)d->order;
    for (size_t at = 0; at < d->order; at++)
        for (size_t k = 0; k < RUN; k++)
            d->ring[at][k] -= mean[k];
    for (size_t at = d->order; at < ring_length(d->order); at++)
        memcpy(d->ring[at], d->ring[at - d->order], sizeof *d->ring);
}

/* The inverse of S is 2 (2 S' - 1) / (p + 1), and (p + 1) / 2 slides light each source. */
HOT_LOOP(void, decode_run, (const Decoder *d, const float *slides, size_t count, float *light), d,
         slides, count, light) {
    const float weight = 2 / (float)(d->order + 1);
    float mean[RUN] = {0};
    fill_ring(d, slides, count, mean);
    for (size_t first = 0; first < d->sources; first += SOURCES_AT_ONCE) {
        Eight vectors[SOURCES_AT_ONCE * RUN / 8] = {0};
        for (size_t n = 0; n < (d->order + 1) / 2; n++) {
            const Eight *values = (const Eight *)d->ring[first + d->lit[n]];
#pragma GCC unroll 8
            for (size_t k = 0; k < COUNT_OF(vectors); k++)
                vectors[k] += values[k];
        }
        float sums[SOURCES_AT_ONCE * RUN];
        memcpy(sums, vectors, sizeof sums);
        for (size_t s = 0; s < min_size(SOURCES_AT_ONCE, d->sources - first); s++)
            for (size_t k = 0; k < count; k++)
                light[(first + s) * d->stride + k] = weight * (2 * sums[s * RUN + k] + mean[k]);
    }
}

bool s_decode(Context *ctx, const uint8_t *rows, uint32_t order, uint32_t sources,
              const float *slides, size_t length, float *light) {
    SCOPED_MEMORY uint32_t *lit = allocate(ctx, order, sizeof(uint32_t));
    SCOPED_MEMORY void *ring = allocate_lines(ctx, ring_length(order) * sizeof(float[RUN]));
    if (!lit || !ring)
        return false;
    memset(ring, 0, order * sizeof(float[RUN]));
    for (uint32_t slide = 0, n = 0; slide < order; slide++)
        if (rows[slide])
            lit[n++] = order - slide;
    const Decoder decoder = {order, sources, lit, ring, length};
    for (size_t first = 0; first < length; first += RUN)
        decode_run(&decoder, slides + first, min_size(RUN, length - first), light + first);
    return true;
}
