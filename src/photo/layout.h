/* The dome that a list of photographs makes. */
#pragma once

#include "photo/light_file.h"
#include "transport/dome/dome.h"

/* Declare it SCOPED(layout_free). */
typedef struct {
    Dome *dome;
    uint32_t *light_of;       /* For each photograph. Those in one direction share a light. */
    uint32_t *photographs_of; /* How many each light has. */

    /* Lights on one great circle enclose nothing, so they get its poles as further lights, which
     * stand for the mean of the first `measured`. */
    uint32_t measured;
} Layout;

/* `name` is for messages. */
bool layout_new(Context *ctx, const char *name, const Photographs *photographs, Layout *layout);
void layout_free(Layout *layout);

/* Tells of shared and added lights. */
void layout_warn(Context *ctx, const char *name, const Photographs *photographs,
                 const Layout *layout);
