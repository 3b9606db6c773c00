#include "acquire/acquire.h"

#include <stdio.h>

/* One row for each method, in the order of the help text. */
#define EACH_METHOD(ROW)                                                                           \
    ROW(BRUTE_METHOD)                                                                              \
    ROW(ADAPTIVE_METHOD)                                                                           \
    ROW(FIXED_METHOD)                                                                              \
    ROW(GRAY_METHOD)                                                                               \
    ROW(HYBRID_METHOD)

#define DECLARE(method) extern const Method method;
#define ADDRESS(method) &method,
EACH_METHOD(DECLARE)
static const Method *const METHODS[] = {EACH_METHOD(ADDRESS)};

/* Up to here, finding the noise and the blocks would take more photographs than it saves. */
enum { TOO_SMALL_TO_ADAPT = 64 };

const Method *method_at(size_t index) { return index < COUNT_OF(METHODS) ? METHODS[index] : NULL; }

const Method *find_method(Context *ctx, const char *name) {
    char names[MESSAGE_BYTES] = "";
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        if (name ? strcmp(name, METHODS[i]->name) == 0 : METHODS[i]->is_default)
            return METHODS[i];
        const char *separator = i == 0 ? "" : i + 1 < COUNT_OF(METHODS) ? ", " : " and ";
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", separator, METHODS[i]->name);
    }
    record_failure(ctx, LUMAT_ERROR_ARGUMENT, "\"%s\" is not a method; there are %s",
                   name ? name : "", names);
    return NULL;
}

static bool check_options(Context *ctx, const lumat_acquire_opts *opts) {
    if (!(opts->threshold >= 0 && opts->threshold < 1))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a threshold is a fraction of white, from 0 to 1");
    if (!(opts->camera_fov >= 0 && opts->camera_fov < 180 && opts->projector_fov >= 0 &&
          opts->projector_fov < 180))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a field of view must be between 0 and 180 degrees");
    return (opts->camera_fov > 0) == (opts->projector_fov > 0) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "give the field of view of both the camera and the projector, or of neither");
}

static Pinhole device_of(const Pinhole *known, Size size, float fov) {
    Pinhole device =
        known ? *known
              : (Pinhole){.size = size, .centre = {(float)size.width / 2, (float)size.height / 2}};
    if (fov > 0)
        device.pitch = (float)(2 * tan(radians(fov) / 2) / size.width);
    return device;
}

bool acquire(Context *ctx, Rig *rig, const lumat_acquire_opts *opts, ProjectorTransport *T) {
    const Method *asked = find_method(ctx, opts->method);
    if (!asked || !check_options(ctx, opts) || (rig->begin && !rig->begin(ctx, rig, asked)))
        return false;
    const Method *method =
        !asked->draw && pixel_count(rig->projector) <= TOO_SMALL_TO_ADAPT ? &BRUTE_METHOD : asked;

    SCOPED(session_free)
    Session session = {.rig = rig,
                       .projector = rig->projector,
                       .threshold = opts->threshold,
                       .draw = method->draw};
    if (method->draw)
        session.progress_per_shot =
            1.0 / (double)(OPENING_FRAMES + method->slide_count(rig->projector));
    if (!session_open(ctx, &session, !method->draw) || !method->measure(ctx, &session, T))
        return false;
    session_warn_of_saturation(ctx, &session);

    T->camera = device_of(rig->known_camera, session.camera, opts->camera_fov);
    T->projector = device_of(rig->known_projector, session.projector, opts->projector_fov);
    T->provenance = (Provenance){
        .method = asked->name, .patterns = session.taken, .primaries = session.primaries};
    T->ambient = TAKE(session.black);
    return report_progress(ctx, "Photographing", 1);
}
