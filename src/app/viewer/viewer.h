/* What the page shows, and the requests that it can make. They are answered one at a time. */
#pragma once

#include "app/viewer/frame_settings.h"
#include "app/viewer/setup.h"
#include "app/viewer/source.h"

#include <string.h>

enum { CAMERA_SIDE, PROJECTOR_SIDE };

typedef struct {
    lumat_context *ctx;
    ViewSetup setup;

    /* The frame that is open. */
    const lumat_transport *T;
    lumat_transport *own_T; /* The same, unless it is the setup's. */
    lumat_transport_info info;
    char file[FILE_BYTES];

    /* A stage's panoramas, or the pattern that each side sends. */
    Source *sources;
    size_t source_count;
    Source plate;
    unsigned version; /* Counts their changes, but not those from frame to frame. */

    /* For a stage. */
    const lumat_dome *dome;
    lumat_lighting *lighting;
    bool lighting_has_plate;
    float *weights;           /* The latest frame's. */
    const lumat_image *exact; /* That frame, if it is exact and the lighting still holds it. */
    FrameSettings exact_settings;

    char cause[CAUSE_BYTES];
} Viewer;

/* Returns the cause of a failure, or NULL. Close the viewer either way. */
const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer);
void viewer_close(Viewer *viewer);

/* Tell the lighting that these sources have changed. */
lumat_status apply_panoramas(Viewer *viewer);
void apply_plate(Viewer *viewer);

typedef Reply Answer(Viewer *viewer, const Request *request);

/* For both kinds. */
Answer describe_file, report_changes, take_upload;

/* For a stage. */
Answer stage_frame, stage_panorama, stage_plan, stage_normals, stage_command;

/* For a projector. `side` is the view in question: "camera" or "projector". */
Answer projector_frame, projector_pattern, projector_probe, projector_command;

static inline bool is_stage(const Viewer *viewer) { return viewer->info.kind == LUMAT_KIND_STAGE; }

static inline bool is_photographed(const Viewer *viewer) {
    return strcmp(viewer->info.method, "import") == 0;
}

/* The frame will be seen only in motion. */
static inline bool is_moving(const Request *request) {
    return request_says(request, "moving", "on") && request_says(request, "save", "");
}

static inline int side_of(const Request *request) {
    return request_says(request, "side", "projector") ? PROJECTOR_SIDE : CAMERA_SIDE;
}

static inline bool shows_plate(const Viewer *viewer, const Request *request) {
    return (viewer->plate.path || viewer->plate.image) && !request_says(request, "plate", "off");
}
