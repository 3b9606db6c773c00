#include "acquire/session/session.h"

#include "acquire/session/sanity.h"
#include "base/math/isa.h"
#include "image/compare.h"

enum { BLACK_REPEATS = 4, WHITE_REPEATS = 2, ADAPTIVE_KEPT = 32 };

static bool expose(Context *ctx, Session *session, Brackets *brackets) {
    plan_paste(session->plan, session->slide, session->whole_slide);
    if (!report_progress(ctx, "Photographing", fmin(session->progress, 0.999)) ||
        !camera_shoot(ctx, &session->device, session->whole_slide, session->taken, brackets))
        return false;
    session->taken++;
    session->progress += session->progress_per_shot;
    return true;
}

static Image *take_picture(Context *ctx, Session *session) {
    SCOPED(brackets_free) Brackets brackets = {0};
    return expose(ctx, session, &brackets)
               ? camera_develop(ctx, &session->device, &brackets, session->saturated)
               : NULL;
}

static bool keep(Context *ctx, Session *session, const Image *picture) {
    return sample_grid_add(ctx, &session->samples, session->slide, picture) &&
           spool_append(ctx, &session->spool, picture);
}

static bool check_lag(Context *ctx, Session *session, const Image *picture) {
    const int ago = lag_watch_check(&session->lag, session->slide, picture);
    return ago == NO_LAG || refuse_repeat(ctx, &session->device, session->taken - 1 - (size_t)ago);
}

bool session_take(Context *ctx, Session *session) {
    SCOPED_IMAGE Image *picture = take_picture(ctx, session);
    return picture && check_lag(ctx, session, picture) && keep(ctx, session, picture);
}

/* One more photograph tells a late camera from a dark projector. */
static bool refuse_dark(Context *ctx, Session *session, const Image *white) {
    const Plan *plan = session->plan;
    const size_t frame = session->taken - 1;
    const bool has_more = !plan->method->draw || session->taken < plan_slides(plan);
    if (has_more && plan->method->draw)
        plan_draw(plan, session->taken, session->slide);
    SCOPED_IMAGE Image *after = has_more ? take_picture(ctx, session) : NULL;
    return (after || !has_more) &&
           refuse_unlit(ctx, &session->device, frame, after && is_lit(after, white));
}

static bool make_room(Context *ctx, Session *session, const Image *black) {
    const Method *method = session->plan->method;
    const size_t frames = method->draw ? plan_slides(session->plan) : ADAPTIVE_KEPT;
    const bool can_reread = session->device.rig->has_files && method->draw && !method->reads_bands;
    return (!method->accepts || method->accepts(ctx, session->plan, session->camera)) &&
           sample_grid_new(ctx, session->camera, pixel_count(session->projector), frames,
                           &session->samples) &&
           spool_open(ctx, can_reread ? NULL : session->plan->path, black, frames, &session->spool);
}

/* The black frames wait for the white one, which shows where the camera saturates. */
typedef struct {
    Brackets frames[BLACK_REPEATS + 1];
} Opening;

static void opening_free(Opening *opening) {
    for (size_t k = 0; k < COUNT_OF(opening->frames); k++)
        brackets_free(&opening->frames[k]);
}

static bool take_opening(Context *ctx, Session *session, size_t blacks) {
    SCOPED(opening_free) Opening opening = {0};
    for (size_t k = 0; k <= blacks; k++) {
        memset(session->slide, k == blacks, pixel_count(session->projector));
        if (!expose(ctx, session, &opening.frames[k]))
            return false;
    }
    if (!camera_meter(ctx, &session->device, &opening.frames[blacks]))
        return false;
    session->camera = session->device.size;
    session->saturated = allocate(ctx, pixel_count(session->camera), 1);
    for (size_t k = 0; session->saturated && k <= blacks; k++) {
        memset(session->slide, k == blacks, pixel_count(session->projector));
        image_release(&session->photo);
        session->photo =
            camera_develop(ctx, &session->device, &opening.frames[k], session->saturated);
        if (!session->photo || (k == 0 && !make_room(ctx, session, session->photo)) ||
            !keep(ctx, session, session->photo))
            return false;
    }
    return session->saturated != NULL;
}

bool session_open(Context *ctx, Rig *rig, const Plan *plan, Session *session) {
    const bool has_slides = plan->method->draw != NULL;
    *session = (Session){.plan = plan,
                         .device = {rig, plan},
                         .projector = window_size(plan),
                         .progress_per_shot = has_slides ? 1 / (double)plan_slides(plan) : 0,
                         .slide = allocate(ctx, pixel_count(window_size(plan)), 1),
                         .whole_slide = allocate(ctx, pixel_count(plan->projector), 1)};
    if (!session->slide || !session->whole_slide ||
        !take_opening(ctx, session, has_slides ? 1 : BLACK_REPEATS))
        return false;
    SCOPED_IMAGE Image *white = TAKE(session->photo);
    if (!is_lit(white, session->spool.base))
        return refuse_dark(ctx, session, white);
    for (int k = 1; !has_slides && k < WHITE_REPEATS; k++)
        if (!session_take(ctx, session))
            return false;
    session->next = session->taken;
    return lag_watch_new(ctx, white, session->spool.base, session->saturated,
                         pixel_count(session->projector), &session->lag);
}

void session_free(Session *session) {
    free(session->slide);
    image_free(session->photo);
    image_free(session->black);
    image_free(session->flood);
    free(session->saturated);
    free(session->whole_slide);
    sample_grid_free(&session->samples);
    spool_free(&session->spool);
    lag_watch_free(&session->lag);
}

/* As it was photographed. */
static Image *kept_picture(Context *ctx, Session *session, size_t frame) {
    if (session->spool.file.stream) {
        SCOPED_IMAGE Image *picture = image_new(ctx, session->camera, 3);
        return picture && spool_read(ctx, &session->spool, frame, 0, pixel_count(session->camera),
                                     picture->pixels)
                   ? TAKE(picture)
                   : NULL;
    }
    SCOPED(brackets_free) Brackets brackets = {0};
    plan_draw(session->plan, frame, session->slide);
    plan_paste(session->plan, session->slide, session->whole_slide);
    Image *picture = camera_shoot(ctx, &session->device, session->whole_slide, frame, &brackets)
                         ? camera_develop(ctx, &session->device, &brackets, session->saturated)
                         : NULL;
    if (picture)
        spool_round(&session->spool, picture);
    return picture;
}

/* The places are found apart, since compilers vectorise that loop and not the other. */
HOT_LOOP(void, undo_tone, (const Tone *shared, float *values, size_t count), shared, values,
         count) {
    enum { RUN = 256 };
    const Tone tone = *shared;
    for (size_t first = 0; first < count; first += RUN) {
        const size_t length = min_size(RUN, count - first);
        float places[RUN], *run = values + first;
#pragma omp simd
        for (size_t k = 0; k < length; k++)
            places[k] = tone_place(&tone, run[k]);
        for (size_t k = 0; k < length; k++)
            run[k] *= tone_gain(&tone, places[k]);
    }
}

static void correct(const Session *session, const Exposure *exposure, size_t first, size_t count,
                    float *rgb) {
    if (session->samples.tone.strength > 0)
        undo_tone(&session->samples.tone, rgb, 3 * count);
    const float *black = session->black->pixels + 3 * first,
                ambient_gain = 1 + exposure->ambient_gain, scale = 1 / exposure->gain;
#pragma omp simd
    for (size_t k = 0; k < 3 * count; k++)
        rgb[k] = (rgb[k] - ambient_gain * black[k]) * scale;
}

/* The mean of the black frames, or of the white ones. */
static Image *mean_flat(Context *ctx, Session *session, bool is_white) {
    const SampleGrid *samples = &session->samples;
    const size_t pixels = pixel_count(session->camera);
    SCOPED_IMAGE Image *mean = image_new(ctx, session->camera, 3);
    float count = 0;
    for (size_t frame = 0; mean && frame < samples->frames.count; frame++) {
        const Exposure *exposure = &samples->frames.items[frame];
        if (exposure->coverage != (float)is_white)
            continue;
        SCOPED_IMAGE Image *picture = kept_picture(ctx, session, frame);
        if (!picture)
            return NULL;
        correct(session, is_white ? exposure : &(Exposure){.gain = 1, .ambient_gain = -1}, 0,
                pixels, picture->pixels);
        count++;
        for (size_t k = 0; k < 3 * pixels; k++)
            mean->pixels[k] += (picture->pixels[k] - mean->pixels[k]) / count;
    }
    return TAKE(mean);
}

bool session_calibrate(Context *ctx, Session *session) {
    SampleGrid *samples = &session->samples;
    for (size_t k = 0; k < sample_count(samples); k++)
        samples->saturated[k] = session->saturated[samples->pixels[k]];
    samples->tone = (Tone){0};
    samples->flicker = samples->ambient_flicker = 0;
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        samples->frames.items[frame].gain = 1, samples->frames.items[frame].ambient_gain = 0;
    if (!update_flats(ctx, samples) || !check_sanity(ctx, &session->device, samples) ||
        (!session->plan->given.lacks_flats && !calibrate(ctx, samples)))
        return false;
    return session_update_flats(ctx, session);
}

bool session_update_flats(Context *ctx, Session *session) {
    session->noise = measure_noise(&session->samples);
    image_release(&session->black);
    image_release(&session->flood);
    session->black = image_new(ctx, session->camera, 3);
    Image *black = session->black ? mean_flat(ctx, session, false) : NULL;
    image_free(session->black);
    session->black = black;
    session->flood = black ? mean_flat(ctx, session, true) : NULL;
    session->white = session->flood ? image_white(ctx, session->flood) : NAN;
    return !isnan(session->white);
}

bool session_shoot(Context *ctx, Session *session) {
    const SampleGrid *samples = &session->samples;
    const size_t frame = session->next++;
    const bool is_kept = frame < samples->frames.count;
    Exposure exposure = is_kept ? samples->frames.items[frame] : (Exposure){.gain = 1};
    image_release(&session->photo);
    if (session->plan->method->draw &&
        !report_progress(ctx, "Finding T", (double)frame / (double)session->taken))
        return false;
    session->photo = is_kept ? kept_picture(ctx, session, frame) : take_picture(ctx, session);
    if (!session->photo ||
        (!is_kept && !(check_lag(ctx, session, session->photo) &&
                       find_ambient_gain(ctx, samples, session->photo, &exposure.ambient_gain))))
        return false;
    correct(session, &exposure, 0, pixel_count(session->camera), session->photo->pixels);
    return true;
}

bool session_read(Context *ctx, const Session *session, size_t frame, size_t first, size_t count,
                  float *rgb) {
    if (!spool_read(ctx, &session->spool, frame, first, count, rgb))
        return false;
    correct(session, &session->samples.frames.items[frame], first, count, rgb);
    return true;
}

float session_noise(const Session *session, size_t pixel, float light) {
    return sqrtf(noise_variance(&session->noise, brightness_at(session->black, pixel) + light));
}
