/* A smooth guess at the radiance of what no panorama saw: the mean of the seen surfaces that are
 * near and face the same way, or of the seen sky nearby. Lamps are left out of it. */
#pragma once

#include "set/shell.h"
#include "set/shot.h"

typedef struct {
    Vec3 centre;
    float reach; /* The grid draws all of space into a ball, with this distance half way out. */
    Rgb *nodes;  /* [z][y][x][facing] */
    bool meets_set;
} Fill;

/* free() its nodes even if this fails. */
bool fill_new(Context *ctx, const Shell *shell, const Shot *shots, size_t count, Fill *fill);

Rgb fill_at(const Fill *fill, Vec3 observer, const Spot *spot);
