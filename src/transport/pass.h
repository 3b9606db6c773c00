/* Parts of a stage's light, by what happens where the camera's ray first lands. */
#pragma once

#include <stdbool.h>

/* The last four sum to the first. Specular light includes refraction, and subsurface light that of
 * media. */
typedef enum {
    PASS_ALL,
    PASS_DIFFUSE,
    PASS_SPECULAR,
    PASS_SUBSURFACE,
    PASS_GROUND,
    PASS_COUNT
} Pass;

/* Sets of them have a bit for each. */
enum { LOBE_PASSES = 1 << PASS_DIFFUSE | 1 << PASS_SPECULAR | 1 << PASS_SUBSURFACE };

/* Whether a pass is needed in a pixel of this coverage, of which the ground has a part. The
 * ground's light is known without one, except where it shares a pixel with the subject. */
static inline bool pass_is_needed(Pass pass, float alpha, float ground) {
    return pass == PASS_GROUND ? ground > 0 && alpha > ground
                               : pass == PASS_ALL || ground == 0 || alpha > ground;
}
