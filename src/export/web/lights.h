/* A page's lights, and a stage's blocks under them. */
#pragma once

#include "export/web/block.h"
#include "lighting/lighting.h"
#include "photo/fit/photographs.h"

/* Declare it SCOPED(page_lights_free). */
typedef struct {
    Photographed stage;
    bool with_normals;
    Dome *fine;             /* If the page has the fine dome's lights, and not the stage's own. */
    StageTransport bounced; /* With that. */
    float *whites;          /* Each light's unit. */
} PageLights;

static inline const Dome *page_dome(const PageLights *lights) {
    return lights->fine ? lights->fine : lights->stage.dome;
}

/* Fills in all that follows the stage. */
bool page_lights_open(Context *ctx, const Lighting *lighting, PageLights *lights);
void page_lights_free(PageLights *lights);

/* Whether a tile that starts in the window is mostly glossy. The page must have the fine dome. */
bool shows_a_mirror(const PageLights *lights, Window window);

/* Of a window of the picture that starts at a tile's corner. */
bool read_components(Context *ctx, const PageLights *lights, Window window, Keeping keeping,
                     Components *components);
