#include "scene/mitsuba/spectrum.h"

#include "scene/mitsuba/cie.h"

enum { STEPS = 1000 };

/* Mitsuba's scales, which give a flat spectrum and D65 a luminance of about 1. */
static const double Y_INTEGRAL = 106.75026, D65_LUMINANCE = 98.997418;

/* x, y, z and D65. */
static Vec3 cie_at(double wavelength) {
    const double place = (wavelength - SHORTEST_WAVELENGTH) / CIE_SPACING;
    const int row = clamp_i((int)place, 0, CIE_ROWS - 2);
    return lerp(CIE[row], CIE[row + 1], (float)(place - row));
}

Rgb spectrum_to_rgb(const SpectralSample *samples, size_t count, bool is_reflectance) {
    const double range = LONGEST_WAVELENGTH - SHORTEST_WAVELENGTH;
    const SpectralSample *s = samples, *last = samples + count - 1;
    double x = 0, y = 0, z = 0;
    for (int step = 0; step < STEPS; step++) {
        const double lambda = SHORTEST_WAVELENGTH + range * step / (STEPS - 1);
        if (lambda < samples->wavelength || lambda > last->wavelength)
            continue;
        while (s[1].wavelength < lambda)
            s++;
        const double t = (lambda - s[0].wavelength) / (s[1].wavelength - s[0].wavelength);
        const Vec3 cie = cie_at(lambda);
        const double light = (s[0].value + (s[1].value - s[0].value) * t) *
                             (is_reflectance ? cie[3] / D65_LUMINANCE : 1) * range / STEPS /
                             Y_INTEGRAL;
        x += cie[X] * light, y += cie[Y] * light, z += cie[Z] * light;
    }
    return (Rgb){(float)(3.240479 * x - 1.537150 * y - 0.498535 * z),
                 (float)(-0.969256 * x + 1.875991 * y + 0.041556 * z),
                 (float)(0.055648 * x - 0.204043 * y + 1.057311 * z)};
}

double blackbody_radiance(double wavelength, double kelvin) {
    const double h = 6.62607015e-34, c = 299792458, k = 1.380649e-23, lambda = wavelength * 1e-9;
    return 1e-9 * 2 * h * c * c / (pow(lambda, 5) * expm1(h * c / (lambda * k * kelvin)));
}
