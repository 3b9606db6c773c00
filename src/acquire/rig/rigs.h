/* The kinds of rig. Free one with its own `free`. */
#pragma once

#include "acquire/session/plan.h"
#include "acquire/session/rig.h"
#include "acquire/session/session.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"
#include "trace/accel/world.h"
#include "transport/projector/projector.h"

Rig *function_rig(Context *ctx, Size projector, lumat_shoot_fn function, void *user);
Rig *command_rig(Context *ctx, Size projector, const char *command, const char *folder, bool keep);
Rig *photos_rig(Context *ctx, Size projector, const char *folder, const lumat_photos_opts *opts);

Rig *matrix_rig(Context *ctx, const ProjectorTransport *T, const lumat_device_opts *devices);
Rig *traced_matrix_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                       const lumat_device_opts *devices);
Rig *render_rig(Context *ctx, const World *world, const lumat_capture_opts *opts,
                const lumat_device_opts *devices);

static inline void rig_release(Rig **rig) {
    if (*rig)
        (*rig)->free(*rig);
}

#define NO_SLIDE SIZE_MAX

/* Declare it SCOPED(slide_folder_free). */
typedef struct {
    Names names;
    Size size;
    GivenSlides given;
    size_t flats[2]; /* Which files are the black slide and the white one, or NO_SLIDE. */
} SlideFolder;

bool slide_folder_read(Context *ctx, const char *folder, SlideFolder *found);
void slide_folder_free(SlideFolder *found);

/* Puts photographs of Gray codes in lumat's order: black, white, and each code before its inverse.
 */
bool order_gray_codes(Context *ctx, const char *folder, Decoding decoding, const Plan *plan,
                      Names *names);

/* It fails. */
bool refuse_photo_count(Context *ctx, const char *folder, const Names *names, const Plan *plan,
                        bool is_method_chosen);
