/* What a request says about a stage's picture, but for its quality, exposure, plate and frame.
 *
 * The query has sky=on|off, rotate, at, background=on, sharp=on|off, and draft=on while the subject
 * is being dragged. The first lamp has lamp=X,Y,Z, strength in stops, size in degrees, and
 * colour=R,G,B in linear Rec.709. The others have lamp2, strength2, size2, colour2, and so on. */
#pragma once

#include "app/viewer/setup.h"

enum { MOST_LAMPS = 8 };

static const lumat_size DRAFT_PANORAMA = {256, 128};

typedef struct {
    lumat_position direction;
    float irradiance[3]; /* In the stage's colour space. */
    float degrees;
} LampSettings;

typedef struct {
    lumat_position at;
    float rotate;
    bool sky, background, sharp;
    LampSettings lamps[MOST_LAMPS];
    size_t lamp_count;
    lumat_size localized;
} FrameSettings;

lumat_status read_settings(lumat_context *ctx, const ViewSetup *setup, const Request *request,
                           FrameSettings *settings);
bool same_settings(const FrameSettings *a, const FrameSettings *b);
lumat_status set_lighting(lumat_context *ctx, const FrameSettings *settings,
                          lumat_lighting *lighting);

lumat_position subject_of(const ViewSetup *setup, const Request *request);

/* How finely a set is seen. A saved picture has it in full. */
lumat_size localized_size(const Request *request);
