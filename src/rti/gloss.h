/* Whether a stage's subject needs a specular lobe. On a matte one, with few photographs or uneven
 * lamps, that lobe would make highlights out of noise. */
#pragma once

#include "rti/photographs.h"

/* Sets `isa`, and `is_glossy` if the lobe helps to predict photographs that it was not fitted to.
 */
bool choose_lobes(Context *ctx, Photographed *stage);
