#include "acquire/session/spool.h"

#include "base/math/isa.h"
#include "base/os/resources.h"

static size_t values_of(const Spool *spool) { return 3 * pixel_count(spool->base->size); }

bool spool_open(Context *ctx, const char *path, const Image *base, size_t pictures, Spool *spool) {
    spool->base = image_resample(ctx, base, base->size, false);
    spool->packed = spool->base ? allocate(ctx, values_of(spool), sizeof(Half)) : NULL;
    return spool->packed &&
           (!path ||
            (check_disk(ctx, path, (double)pictures * (double)values_of(spool) * sizeof(Half)) &&
             output_open_scratch(ctx, path, &spool->file)));
}

void spool_free(Spool *spool) {
    output_discard(&spool->file);
    image_free(spool->base);
    free(spool->packed);
    free(spool->scales.items);
}

/* Returns the scale. */
HOT_LOOP(float, pack, (const float *values, const float *base, size_t count, Half *packed), values,
         base, count, packed) {
    float peak = 1e-30f;
#pragma omp simd reduction(max : peak)
    for (size_t k = 0; k < count; k++)
        peak = max_f(fabsf(values[k] - base[k]), peak);
    const float scale = half_scale(peak), gain = 1 / scale;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        packed[k] = float_to_half((values[k] - base[k]) * gain);
    return scale;
}

HOT_LOOP(void, unpack,
         (const Half *packed, float scale, const float *base, size_t count, float *values), packed,
         scale, base, count, values) {
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        values[k] = base[k] + scale * half_to_float(packed[k]);
}

bool spool_append(Context *ctx, Spool *spool, const Image *picture) {
    if (!spool->file.stream)
        return true;
    const size_t bytes = values_of(spool) * sizeof(Half);
    const float scale = pack(picture->pixels, spool->base->pixels, values_of(spool), spool->packed);
    return LIST_PUSH(ctx, &spool->scales, scale) &&
           output_write(ctx, &spool->file, spool->packed, bytes) &&
           output_seek(ctx, &spool->file, spool->scales.count * bytes);
}

bool spool_read(Context *ctx, const Spool *spool, size_t index, size_t first, size_t count,
                float *rgb) {
    SCOPED_MEMORY Half *packed = allocate_lines(ctx, 3 * count * sizeof(Half));
    if (!packed ||
        !output_read_back(ctx, &spool->file, (index * values_of(spool) + 3 * first) * sizeof(Half),
                          packed, 3 * count * sizeof(Half)))
        return false;
    unpack(packed, spool->scales.items[index], spool->base->pixels + 3 * first, 3 * count, rgb);
    return true;
}

void spool_round(const Spool *spool, Image *picture) {
    const float scale = pack(picture->pixels, spool->base->pixels, values_of(spool), spool->packed);
    unpack(spool->packed, scale, spool->base->pixels, values_of(spool), picture->pixels);
}
