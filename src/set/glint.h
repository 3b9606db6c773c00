/* A shot's glare, cut into small pieces that have each landed on the set. */
#pragma once

#include "set/shell.h"
#include "set/shot.h"

/* A block of the shot, or a part of one texel. */
typedef struct {
    Spot spot;           /* As the shot found it. */
    Rgb flux;            /* Radiance times solid angle, at the shot. */
    Vec2 centre, extent; /* In texels. */
    uint32_t shot;
    int level;
} Glint;

typedef LIST(Glint) Glints;

/* A list that frees itself, when declared SCOPED(glints_free). */
void glints_free(Glints *glints);

/* Appends all of the shot's glare, in glints that are each a small part of its energy.
 * Neighbours in the list are neighbours in the panorama. */
bool glints_of_shot(Context *ctx, const Shell *shell, const Shot *shot, uint32_t index,
                    Glints *glints);

/* Appends a block's quarters, or halves a part of a texel by width or by height. They have yet to
 * land. */
bool glint_split(Context *ctx, const Shot *shot, const Glint *glint, bool by_width, Glints *parts);

/* False for a part of a texel that is too narrow to halve again. */
static inline bool glint_can_split(const Glint *glint, bool by_width) {
    return (by_width ? glint->extent.x : glint->extent.y) > 1.0f / 256;
}

void glints_land(const Shell *shell, const Shot *shot, Glint *glints, size_t count);
