/* What the page shows, and the requests that it can make. They are answered one at a time. */
#pragma once

#include "app/handles.h"
#include "app/viewer/exchange.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A panorama, pattern or plate that the user gave: a file that is watched, or an upload. */

enum { FILE_BYTES = PATH_MAX + 16 };

typedef enum { SOURCE_PANORAMA, SOURCE_PATTERN, SOURCE_PLATE } SourceKind;

typedef struct {
    SourceKind kind;
    lumat_image *image;
    char name[256];
    const char *path;      /* It may name a sequence. NULL once an upload has replaced it. */
    char file[FILE_BYTES]; /* The one that is watched. */
    struct stat seen;
    char problem[1024]; /* Why the file on disk is not shown, or a warning about the image. */
} Source;

typedef enum { UNCHANGED, CHANGED, UNREADABLE } Change;

/* Reads the file if it differs from when it was last tried. The old image stays if that fails. */
Change source_refresh(lumat_context *ctx, Source *source);

/* Reads this file and watches it, unless it does already. On failure the source stays as it was. */
Change source_switch(lumat_context *ctx, Source *source, const char *file, char cause[CAUSE_BYTES]);

/* From the request's body. On failure the source stays as it was. */
lumat_status source_upload(lumat_context *ctx, Source *source, const Request *request);

static inline const char *source_name(const Source *source) {
    return source->path ? source->path : source->name;
}

enum { CAMERA_SIDE, PROJECTOR_SIDE };

/* A shot refuses a lighting with more. */
enum { MOST_PANORAMAS = 64 };

/* What the command line tells the viewer. What it names must outlive the server. */
typedef struct {
    const char *path;
    const lumat_transport *T; /* The first frame's. */
    double exposure;
    const char *pattern; /* For a projector. */

    /* For a stage. The viewer changes the lighting, which is the shot's. */
    lumat_lighting *lighting;
    lumat_shot *shot;
    const lumat_image *default_panorama; /* If the lighting has none, until the user gives one. */

    /* The context has these already. A copied command repeats them. */
    const char *view, *layer, *untagged;
    bool ignore_exif;
} ViewSetup;

typedef struct {
    lumat_context *ctx;
    ViewSetup setup;
    const lumat_transport *T; /* The frame that is open. */
    lumat_transport_info info;

    /* A stage's panoramas, or the pattern that each side sends. */
    Source *sources;
    size_t source_count;
    Source plate, reference;
    unsigned version; /* Counts their changes, but not those from frame to frame. */

    /* For a stage. */
    lumat_lighting *start;    /* As the command line had it. */
    float *weights;           /* The latest frame's. */
    const lumat_image *exact; /* That frame, if it is exact and the lighting still holds it. */
    char *exact_query;        /* All that it was made from. */

    char cause[CAUSE_BYTES];
} Viewer;

/* Returns the cause of a failure, or NULL. Close the viewer either way. */
const char *viewer_open(lumat_context *ctx, const ViewSetup *setup, Viewer *viewer);
void viewer_close(Viewer *viewer);

/* Sets the stage and the lighting as a request says, or returns why it cannot. The query has
 * frame=N, plate=on|off, and lighting=JSON. That changes the command line's lighting, but may name
 * no file. */
const char *open_frame(Viewer *viewer, const Request *request);

typedef Reply Answer(Viewer *viewer, const Request *request);

/* For both kinds. */
Answer describe_file, report_changes, take_upload;

/* For a stage. */
Answer stage_frame, stage_panorama, stage_plan, stage_normals, stage_command, stage_lighting,
    check_lighting, stage_paint, stage_highlight, stage_match, stage_reference, stage_env_lamps,
    stage_baked;

/* A lighting as the page keeps it. */
json_t *without_files(lumat_context *ctx, lumat_lighting_value v);

/* It has light of its own, so the built-in sunset must not add to it. */
static inline bool shines_without_panorama(const lumat_lighting_value *v) {
    return v->env_count == 0 && (v->lamp_count > 0 || v->weights || v->fill_count > 0);
}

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
