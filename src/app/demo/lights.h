/* The demo's pattern and panoramas. They are formulas, so that the demo needs no files. */
#pragma once

#include <lumat/lumat.h>

typedef enum { STAINED_GLASS, SUNSET, OVERCAST, NEON } DemoLight;

lumat_status paint_demo_light(lumat_context *ctx, DemoLight light, lumat_image **image);
