/* What the page shows, and the requests that it can make. They are answered one at a time. */
#pragma once

#include "source.h"

/* What it names must outlive the server. */
typedef struct {
    const char *path;
    const lumat_transport *T;
    double exposure;

    const char *pattern; /* For a projector. */

    /* For a stage. */
    const char *const *panoramas;
    size_t panorama_count;
    const lumat_image *default_panorama; /* If there are none, until the user gives one. */
    double rotate;
    lumat_set *set;
    const lumat_position *from;
    lumat_position at;
    double scale;
    bool dome_only;      /* Unless a request says otherwise. */
    const double *turns; /* Of the panoramas on the set. */
} ViewSetup;

enum { CAMERA_SIDE, PROJECTOR_SIDE };

/* All that a request says about a stage's picture, but for its quality and exposure. */
typedef struct {
    lumat_position at;
    float rotate;
    bool sky, background, sharp, has_lamp;
    lumat_position lamp;
    float lamp_stops, lamp_degrees;
    lumat_size localized;
} FrameSettings;

typedef struct {
    lumat_context *ctx;
    ViewSetup setup;
    lumat_transport_info info;

    /* A stage's panoramas, or the pattern that each side sends. */
    Source *sources;
    size_t source_count;
    unsigned version; /* Counts their changes. */

    /* For a stage. */
    const lumat_dome *dome;
    lumat_lighting *lighting;
    float *weights;           /* The latest frame's. */
    const lumat_image *exact; /* That frame, if it is exact and the lighting still holds it. */
    FrameSettings exact_settings;
} Viewer;

/* Returns the cause of a failure, or NULL. Close the viewer either way. */
const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer);
void viewer_close(Viewer *viewer);

typedef Reply Answer(Viewer *viewer, const Request *request);

/* For both kinds. */
Answer describe_file, report_changes, take_upload;

/* For a stage. */
Answer stage_frame, stage_panorama, stage_plan;
json_t *stage_description(const Viewer *viewer);

/* For a projector. `side` is the view in question: "camera" or "projector". */
Answer projector_frame, projector_pattern, projector_probe;

/* The frame will be seen only in motion. */
static inline bool is_moving(const Request *request) {
    return request_says(request, "moving", "on") && request_says(request, "save", "");
}

static inline int side_of(const Request *request) {
    return request_says(request, "side", "projector") ? PROJECTOR_SIDE : CAMERA_SIDE;
}
