#include "transport/stage/halves.h"

#include "base/math/lanes_math.h"

float PER_ISA(pack_halves)(const float *values, Half *planes) {
    Float peaks = ZERO;
    for (size_t i = 0; i < TILE_VALUES; i += LANES)
        peaks = lanes_max(lanes_abs(load_floats(values + i)), peaks);
    float peak = 0;
    for (int k = 0; k < LANES; k++)
        peak = max_f(peaks[k], peak);
    const float scale = half_scale(peak);
    for (size_t i = 0; i < TILE_VALUES; i += LANES)
        store_halves(planes + i, scale > 0 ? load_floats(values + i) * (1 / scale) : ZERO);
    return scale;
}

void PER_ISA(unpack_halves)(const Half *planes, const Rgb *scale, float *values) {
    for (size_t i = 0; i < TILE_VALUES; i += LANES)
        store_floats(values + i, (*scale)[i / TILE_PIXELS] * load_halves(planes + i));
}
