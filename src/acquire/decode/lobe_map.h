/* The lobes of all the camera's pixels. A pixel's own stripes can mislead it, where it is dim or on
 * an outline, so neighbours vouch for each other, and lend each other their places. */
#pragma once

#include "acquire/decode/lobe_fit.h"
#include "acquire/session/session.h"

typedef enum {
    UNLIT_PIXEL,  /* It does not follow the stripes. */
    UNSURE_PIXEL, /* Its lobe, if it has one, does not fit, or its neighbours do not agree. */
    SURE_PIXEL,
    STRAY_PIXEL /* It follows the stripes sharply, but as no place on the projector would. */
} PixelState;

/* Declare it SCOPED(lobe_map_free). */
typedef struct {
    const LobeModel *model;
    const Session *session;
    Size size;
    float reach;         /* Places further apart than this are on different surfaces. */
    Half *light;         /* [pixel][stripe] */
    DirectLobe *lobes;   /* Each pixel's. */
    DirectLobe *seconds; /* A pixel on an outline sees two surfaces. */
    uint8_t *states, *is_vouched_for;
} LobeMap;

bool find_lobe_map(Context *ctx, const Session *session, const LobeModel *model, LobeMap *map);
void lobe_map_free(LobeMap *map);

void read_signal(const LobeMap *map, size_t pixel, Signal *signal);

/* The lobe of the pixel so far from this one, if it has one on the same surface as `own`. */
static inline const DirectLobe *lobe_beside(const LobeMap *map, size_t x, size_t y, int across,
                                            int down, const DirectLobe *own) {
    x += (size_t)across, y += (size_t)down;
    if (x >= map->size.width || y >= map->size.height)
        return NULL;
    const DirectLobe *other = &map->lobes[y * map->size.width + x];
    return other->direct > 0 && fabsf(other->at[X] - own->at[X]) < map->reach &&
                   fabsf(other->at[Y] - own->at[Y]) < map->reach
               ? other
               : NULL;
}

/* Whether a lobe is one of the few that are much blunter than the rest. */
static inline bool is_rare_spread(float spread, float usual) { return spread > 3 * usual + 2; }

/* How a lobe's place changes from one camera pixel to the next, across and down. */
typedef struct {
    Vec2 across, down;
} Jacobian;

Jacobian jacobian_at(const LobeMap *map, size_t x, size_t y, const DirectLobe *own);

/* Fits the sure lobes again with what their neighbours suggest, and takes noise out of places. */
bool polish_lobes(Context *ctx, LobeMap *map);

/* Whether places run evenly across the picture, as they do only under the right slides. */
bool runs_evenly(const LobeMap *map);

/* The direct light as a term of T. */
bool lobes_term(Context *ctx, const LobeMap *map, Term *term);

/* Gives that term a last factor, a gain for each projector pixel, that takes out its moire. */
bool even_out(Context *ctx, const LobeMap *map, Term *term);
