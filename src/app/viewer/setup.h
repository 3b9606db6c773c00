/* What the command line tells the viewer. */
#pragma once

#include "app/viewer/source.h"

#include <stdio.h>

/* The file that `name` stands for in a frame. That is `name` itself, unless it is a sequence. */
typedef void FrameNamer(const char *name, uint32_t frame, char file[FILE_BYTES]);

/* What it names must outlive the server. */
typedef struct {
    const char *path;
    const lumat_transport *T; /* The first frame's. */
    double exposure;

    const char *pattern; /* For a projector. */

    /* For a stage. */
    const char *const *panoramas;
    size_t panorama_count;
    const lumat_image *default_panorama; /* If there are none, until the user gives one. */
    const char *plate;
    double rotate;
    bool dome_only; /* Unless a request says otherwise. */

    lumat_set *set;
    const char *const *set_names;
    size_t set_name_count;
    const lumat_position *from;
    const double *turns; /* Of the panoramas on the set. */
    lumat_position at;
    double scale;

    FrameNamer *name_frame; /* NULL if there is no sequence. */
    uint32_t first_frame, last_frame;

    /* The context has these already. A copied command repeats them. */
    const char *view, *layer, *untagged;
    bool ignore_exif;
} ViewSetup;

static inline void frame_file_name(const ViewSetup *setup, const char *name, uint32_t frame,
                                   char file[FILE_BYTES]) {
    if (setup->name_frame)
        setup->name_frame(name, frame, file);
    else
        snprintf(file, FILE_BYTES, "%s", name);
}
