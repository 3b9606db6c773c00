/* Finding a mirror ball in one photograph. */
#pragma once

#include "image/unwrap.h"

/* It takes the options' circle and field of view, if they have them. A square picture in which no
 * ball stands out is taken to be filled by one. With `tells`, it warns of what it has found. */
bool find_mirror_ball(Context *ctx, const char *name, const Image *picture,
                      const lumat_unwrap_opts *opts, bool tells, MirrorBall *ball);
