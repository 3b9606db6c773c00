/* The four photographs in which adaptive splits some blocks: one for each corner of them. */
#pragma once

#include "acquire/schedule.h"
#include "acquire/session.h"

typedef struct {
    Image *photo; /* NULL if no block has this corner. */
    size_t blocks;
    float coverage; /* The share of the projector that they light. */
} Corner;

/* Declare it SCOPED(corners_free). */
typedef struct {
    Corner of[4];
} Corners;

void corners_free(Corners *corners);

/* The corners must add up to their parents' light, which gives the gains to divide them by.
 * `unfollowed` is each camera pixel's light that the table lacks. */
void steady_corners(const Session *session, const LightTable *table, const Block *parents,
                    size_t count, const Rgb *unfollowed, Corners *corners);

/* The block's corners light its camera pixels so much alike that noise hides their differences. */
bool is_lost_in_blur(const Session *session, const LightTable *table, const Block *parent,
                     const Corners *corners);
