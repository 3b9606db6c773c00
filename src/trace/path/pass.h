/* Narrows a path's first vertex to one Pass. */
#pragma once

#include "trace/path/vertex.h"
#include "transport/stage/tile.h"

INLINE bool is_ground(const Vertex *v) {
    return !(v->flags & QUEUE_MEDIUM) && v->bsdf->material == v->world->scene->ground;
}

INLINE bool gives_light_to(const Vertex *v, Pass pass) {
    if (v->flags & QUEUE_MEDIUM)
        return pass == PASS_SUBSURFACE;
    if (is_ground(v))
        return pass == PASS_GROUND;
    return pass == PASS_SPECULAR ||
           pass == (v->flags & BSDF_WALKS ? PASS_SUBSURFACE : PASS_DIFFUSE);
}

/* False if nothing of it is left. */
INLINE bool keep_pass(Vertex *v, Pass pass) {
    if (pass == PASS_ALL || !v->is_first)
        return true;
    if (!gives_light_to(v, pass))
        return false;
    if (!(v->flags & QUEUE_MEDIUM))
        bsdf_keep_lobes(v->bsdf, pass != PASS_SPECULAR);
    v->coat_chance = splat(pass == PASS_SPECULAR ? 1 : 0);
    return true;
}
