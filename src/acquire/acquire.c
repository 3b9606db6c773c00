#include "acquire/acquire.h"

#include "acquire/check/check.h"
#include "acquire/codes/given.h"
#include "base/os/resources.h"

#include <stdio.h>

/* One row for each method, in the order of the help text. */
#define EACH_METHOD(ROW)                                                                           \
    ROW(BRUTE_METHOD)                                                                              \
    ROW(ADAPTIVE_METHOD)                                                                           \
    ROW(FIXED_METHOD)                                                                              \
    ROW(GRAY_METHOD)                                                                               \
    ROW(WAVES_METHOD)                                                                              \
    ROW(HYBRID_METHOD)                                                                             \
    ROW(ROBUST_METHOD)                                                                             \
    ROW(HADAMARD_METHOD)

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

static Pinhole device_of(const Pinhole *known, Size size, float fov) {
    Pinhole device =
        known ? *known
              : (Pinhole){.size = size, .centre = {(float)size.width / 2, (float)size.height / 2}};
    if (fov > 0)
        device.pitch = (float)(2 * tan(radians(fov) / 2) / size.width);
    return device;
}

static uint32_t projector_pixel(const Plan *plan, uint32_t i) {
    const lumat_rect window = plan->opts.window;
    return (window.y + i / window.width) * plan->projector.width + window.x + i % window.width;
}

/* Gives a term a column for every pixel of the projector, by a last factor that is sparse. */
static bool embed_term(Context *ctx, const Plan *plan, Term *term) {
    const uint32_t pixels = (uint32_t)pixel_count(window_size(plan));
    Factor *last = &term->factors[term->count - 1];
    if (last->transposed || !last->matrix.starts) {
        last = &term->factors[term->count++];
        if (!matrix_new_sparse(ctx, pixels, pixels, pixels, &last->matrix))
            return false;
        for (uint32_t i = 0; i < pixels; i++)
            matrix_set_row(&last->matrix, i, &(Entry){i, {1, 1, 1}}, 1);
    }
    last->matrix.columns = (uint32_t)pixel_count(plan->projector);
    for (size_t k = 0; k < matrix_entries(&last->matrix); k++)
        last->matrix.indices[k] = projector_pixel(plan, last->matrix.indices[k]);
    return true;
}

static bool embed_window(Context *ctx, const Plan *plan, ProjectorTransport *T) {
    for (size_t t = 0; !same_size(window_size(plan), plan->projector) && t < T->term_count; t++)
        if (!embed_term(ctx, plan, &T->terms[t]))
            return false;
    return true;
}

static bool take_slides(Context *ctx, Session *session) {
    while (session->taken < plan_slides(session->plan)) {
        plan_draw(session->plan, session->taken, session->slide);
        if (!session_take(ctx, session))
            return false;
    }
    return session_calibrate(ctx, session);
}

static bool find_transport(Context *ctx, Session *session, Rig *rig, const Plan *plan,
                           ProjectorTransport *T) {
    if (!session_open(ctx, rig, plan, session) ||
        (plan->method->draw && !take_slides(ctx, session)))
        return false;
    T->camera.size = session->camera;
    T->projector.size = session->projector;
    if (!plan->method->measure(ctx, session, T) || !check_capture(ctx, session, T) ||
        !embed_window(ctx, plan, T))
        return false;
    T->camera = camera_device(&session->device, device_of(rig->known_camera, session->device.sensor,
                                                          plan->opts.camera_fov));
    T->projector = device_of(rig->known_projector, rig->projector, plan->opts.projector_fov);
    T->provenance =
        (Provenance){.patterns = plan->photographs_before + session->taken * plan->opts.brackets,
                     .primaries = session->device.primaries};
    T->ambient = TAKE(session->black);
    return report_progress(ctx, "Finding T", 1);
}

/* The rig has kept the good photographs, so starting again takes only those that it rejected. */
static bool find_with_retakes(Context *ctx, Rig *rig, const Plan *plan, ProjectorTransport *T) {
    for (uint32_t retakes = 0;; retakes++) {
        SCOPED(session_free) Session session = {0};
        if (find_transport(ctx, &session, rig, plan, T))
            return true;
        if (!session.device.wants_retake || retakes == plan->opts.retakes)
            return false;
        warn(ctx, "taking a photograph again, because %s", ctx->message);
        projector_transport_free(T);
        *T = (ProjectorTransport){0};
    }
}

/* A simulated rig's camera is known before anything has been traced. */
static bool accepts_camera(Context *ctx, const Rig *rig, const Plan *plan) {
    lumat_rect crop = plan->opts.crop;
    const uint32_t bin = plan->opts.bin;
    return !rig->known_camera ||
           (settle_rect(ctx, "crop", "camera", rig->known_camera->size, &crop) &&
            (!plan->method->accepts ||
             plan->method->accepts(ctx, plan, (Size){crop.width / bin, crop.height / bin})));
}

/* The options' method, or else the one that the rig's photographs show, or else the default. */
static bool choose_method(Context *ctx, const Rig *rig, const lumat_acquire_opts *opts,
                          Plan *plan) {
    if (rig->given.slides)
        return plan_given_slides(ctx, rig, opts, plan);
    const char *name = opts->method ? opts->method : rig->method;
    if (rig->method && strcmp(name, rig->method) != 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "for photographs in that order the method must be %s, not %s", rig->method,
                    name);
    if (!make_plan(ctx, find_method(ctx, name), opts, rig->projector, plan))
        return false;
    Plan hybrid = *plan;
    hybrid.method = &HYBRID_METHOD;
    if (!name && photographs_of(&hybrid) == rig->waiting) {
        if (photographs_of(plan) == rig->waiting)
            return fail(ctx, LUMAT_ERROR_ARGUMENT,
                        "robust and hybrid both take %zu photographs at this size; give --method",
                        rig->waiting);
        *plan = hybrid;
    }
    plan->name = plan->method->name;
    if (!plan->method->draw && !rig->waiting &&
        pixel_count(window_size(plan)) <= TOO_SMALL_TO_ADAPT)
        plan->method = &BRUTE_METHOD;
    return true;
}

/* A quick method that has failed its check gives way to the default, if the rig can go on. */
static bool find_or_go_on(Context *ctx, Rig *rig, Plan *plan, ProjectorTransport *T) {
    if (find_with_retakes(ctx, rig, plan, T))
        return true;
    if (!can_go_on(rig, plan) || !T->check.fault || !*T->check.fault)
        return false;
    const Method *next = find_method(ctx, NULL);
    warn(ctx, "going on to %s, because %s", next->name, ctx->message);
    projector_transport_free(T);
    *T = (ProjectorTransport){0};
    plan->photographs_before = photographs_of(plan);
    plan->method = next, plan->name = next->name, plan->opts.photographs = 0;
    return find_with_retakes(ctx, rig, plan, T);
}

static Outcome measure_and_store(Context *ctx, Rig *rig, Plan *plan, Writer *writer) {
    SCOPED(projector_transport_free) ProjectorTransport T = {0};
    const bool is_found = find_or_go_on(ctx, rig, plan, &T),
               has_fault = T.check.fault && *T.check.fault;
    T.provenance.method = plan->name;
    if (!is_found || !projector_transport_write(ctx, writer, &T))
        return has_fault ? FAILED_ITS_CHECK : UNFINISHED;
    return has_fault ? STORED_THOUGH_FAILED : STORED_AND_PASSED;
}

bool acquire(Context *ctx, Rig *rig, const lumat_acquire_opts *opts, const char *path) {
    enum { LEAST_FILE_BYTES = 40 }; /* For each projector pixel of a measured T. */
    Plan plan;
    SCOPED(writer_discard) Writer writer = {0};
    if (!choose_method(ctx, rig, opts, &plan) || !accepts_camera(ctx, rig, &plan) ||
        !writer_open(ctx, path, &writer) ||
        !check_disk(ctx, path, LEAST_FILE_BYTES * (double)pixel_count(rig->projector)))
        return false;
    plan.path = path;
    if (rig->begin && !rig->begin(ctx, rig, &plan))
        return false;
    const Outcome outcome = measure_and_store(ctx, rig, &plan, &writer);
    if (rig->finish)
        rig->finish(ctx, rig, outcome);
    return outcome >= STORED_THOUGH_FAILED;
}
