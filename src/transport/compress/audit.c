#include "transport/compress/audit.h"

#include "base/math/isa.h"

/* Shares of the estimated white. The last takes in every value that is lit. */
static const float LEVELS[AUDIT_LEVELS] = {1,    0.95f, 0.9f, 0.8f,  0.65f,
                                           0.5f, 0.25f, 0.1f, 0.01f, 0};

HOT_LOOP(void, count_above, (const Plane picture, float white, Half counts[AUDIT_LEVELS]), picture,
         white, counts) {
    for (size_t level = 0; level < AUDIT_LEVELS; level++) {
        const float least = max_f(LEVELS[level] * white, 1e-37f);
        uint32_t count = 0;
        for (size_t i = 0; i < TILE_VALUES; i++)
            count += fabsf(picture[i]) >= least;
        counts[level] = float_to_half((float)count); /* Exact up to 2048. */
    }
}

void count_levels(Planes exact, const float *normalisation, Half *levels) {
    for (size_t light = 0; light <= exact.count; light++) {
        Plane picture;
        tile_under_light(exact, light, picture);
        count_above(picture, normalisation[light], levels + light * AUDIT_LEVELS);
    }
}

void audit_add_errors(Audit *audits, size_t lights, const float *errors) {
    for (size_t light = 0; light <= lights; light++)
        audits[light].error += errors[light];
}

void audit_add_levels(Audit *audits, size_t lights, const Half *levels) {
    for (size_t light = 0; light <= lights; light++)
        for (size_t level = 0; level < AUDIT_LEVELS; level++)
            audits[light].counts[level] += half_to_float(levels[light * AUDIT_LEVELS + level]);
}

/* In units of the true white, or of the estimate if that is lower. */
static double bound_error(const Audit *audit, double values) {
    const double lit = audit->counts[AUDIT_LEVELS - 1];
    if (lit <= BRIGHT_SHARE * values) /* The white is then the peak. */
        return audit->error;
    size_t level = 0;
    while (audit->counts[level] <= BRIGHT_SHARE * values)
        level++;
    /* No clipped value is out by more than the white. */
    return LEVELS[level] > 0 ? fmin(audit->error / square(LEVELS[level]), values) : values;
}

double audited_psnr(const Audit *audits, size_t lights, Size size) {
    const double values = 3 * (double)pixel_count(size);
    double worst = 0;
    for (size_t light = 0; light <= lights; light++)
        worst = fmax(worst, bound_error(&audits[light], values));
    return -10 * log10(worst / values);
}
