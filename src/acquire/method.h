/* A way to find T from photographs. Each has a file, and a row in the table in acquire.c. */
#pragma once

#include "transport/projector.h"

typedef struct Plan Plan;
typedef struct Session Session;

typedef struct {
    size_t first, count;
} Frames;

typedef struct {
    const char *name;
    bool is_default;
    bool has_threshold, has_budget; /* It reads the plan's threshold, or its photographs. */
    bool is_checked;                /* Its slides end with the closing frames. */

    bool reads_bands; /* It uses session_read(). */

    /* The flicker that spoils it, or 0 if none does: the projector's as a fraction of its own
     * light, and the room's as a fraction of white. */
    float most_flicker, most_room_flicker;

    /* Refuses a plan that is past its limits, first with a camera of no pixels. It may be NULL. */
    bool (*accepts)(Context *ctx, const Plan *plan, Size camera);

    /* Frames whose brightness T is not fitted to, if it has such and no closing frames. */
    Frames (*spare_frames)(Size projector);

    /* Its own slides. Both are NULL if it chooses them as it goes. */
    size_t (*slide_count)(Size projector);
    void (*draw)(const Plan *plan, size_t index, uint8_t *slide);

    /* Fills T's terms. If it has slides, all have been photographed and calibrated. */
    bool (*measure)(Context *ctx, Session *session, ProjectorTransport *T);
} Method;
