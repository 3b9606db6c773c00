/* Which Layer a path's light belongs to, and the Guide that its pixel gets from it. */
#pragma once

#include "trace/path/denoise.h"
#include "trace/path/glass.h"

/* The last word of the payload. */
enum { HISTORY = 3 };

typedef enum {
    UNSEEN,           /* The path has met only mirrors and glass. */
    SEEN,             /* It has a place in the G-buffer, but has still only taken delta lobes. */
    AFTER_DIRECT,     /* Its ray is one along which direct light could come. */
    AFTER_SUBSURFACE, /* The same, from the end of a walk. */
    AFTER_BOUNCE
} History;

INLINE Mask is_direct(const Paths *paths) { return paths->payload[HISTORY] <= (float)SEEN; }

/* Of the light that is connected to the vertices. */
INLINE UInt layers_at(const Vertex *v) {
    return select_uint(is_direct(v->paths),
                       splat_uint(v->flags & QUEUE_EXIT ? LAYER_SUBSURFACE : LAYER_DIRECT),
                       splat_uint(LAYER_BOUNCED));
}

/* Of the light that the paths' rays meet. */
INLINE UInt layers_met(const Paths *paths) {
    const Float history = paths->payload[HISTORY];
    return select_uint(history <= (float)AFTER_DIRECT, splat_uint(LAYER_DIRECT),
                       select_uint(history == (float)AFTER_SUBSURFACE, splat_uint(LAYER_SUBSURFACE),
                                   splat_uint(LAYER_BOUNCED)));
}

/* Call these at every vertex and at every bounce. Each lane adds to guides[pixels[lane]], which a
 * bounce can do without. Light that comes through glass is direct only in the lanes whose shadow
 * ray `bends` to look for it. */
#define layers_note_vertex PER_ISA(layers_note_vertex)
void layers_note_vertex(Vertex *v, Guide *guides, const UInt *pixels);
#define layers_note_bounce PER_ISA(layers_note_bounce)
void layers_note_bounce(Vertex *v, const Bounce *bounce, Mask bends, Guide *guides,
                        const UInt *pixels);
