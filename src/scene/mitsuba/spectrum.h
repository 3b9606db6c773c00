/* The colours of spectra, as Mitsuba's RGB variants find them. Wavelengths are in nanometres. */
#pragma once

#include "base/math/vector.h"

enum { SHORTEST_WAVELENGTH = 360, LONGEST_WAVELENGTH = 830 };

typedef struct {
    double wavelength, value;
} SpectralSample;

/* Linear sRGB, which may be out of gamut. The spectrum is linear between two or more samples of
 * rising wavelength, and 0 beyond them. Light of 1 has luminance 1. A reflectance is seen under
 * D65, so 1 is white. */
Rgb spectrum_to_rgb(const SpectralSample *samples, size_t count, bool is_reflectance);

/* Planck's law, in W / (m^2 sr nm). */
double blackbody_radiance(double wavelength, double kelvin);
