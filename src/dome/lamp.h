/* One distant lamp as weights for a dome's lights. */
#pragma once

#include "dome/dome.h"

/* w_i = b_i / Omega_i, for a white lamp of irradiance 1 in the unit direction `d`. A lamp outside
 * the dome moves to the nearest point of its rim. Returns how far it moved, in radians. */
float lamp_weights(const Dome *dome, Vec3 d, float *weights);
