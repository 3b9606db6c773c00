#include "acquire/check/check.h"

#include "acquire/calibrate/calibrate.h"
#include "acquire/session/sanity.h"
#include "image/compare.h"

/* Errors as fractions of white, once noise is allowed for. The last is 30 dB. */
static const float NOISY = 0.06f, POOR = 0.032f;

/* A dual is worse than the photographs that T predicts, since it adds up the errors of many camera
 * pixels. It falls below about 29 dB when their error passes the first of these, or the second for
 * a quick method, whose bounced light is coarser. So it does when the typical pixel's passes the
 * third. */
static const float POOR_FOR_DUAL = 0.0145f, POOR_IF_QUICK = 0.0125f, TYPICALLY_POOR = 0.03f;

/* For a quick method, light that the camera sees only after a bounce counts as this share of such
 * an error. */
static const float UNSEEN_COST = 0.2f;

/* Bands whose gain varies by more than this spoil a dual, even if the check's slides miss them. */
static const float MOST_BANDS = 0.012f;

/* Shares of the lit pixels that saturate, and of a picture that is of the slide before. */
static const float MOST_SATURATED = 0.02f, MOST_GHOST = 0.03f;

bool predict(Context *ctx, const Session *session, const ProjectorTransport *T,
             const uint8_t *slide, uint8_t colour, Rgb *light) {
    SCOPED_IMAGE Image *pattern = image_new(ctx, session->projector, 3);
    for (size_t i = 0; pattern && i < pixel_count(session->projector); i++)
        store3(image_pixel(pattern, i), splat3(slide[i] == colour));
    SCOPED_IMAGE Image *picture = pattern ? primal_photograph(ctx, T, pattern) : NULL;
    if (picture)
        pick_samples(&session->samples, picture, light);
    return picture != NULL;
}

/* Each is a root mean square or a median, over white. */
typedef struct {
    float error, noise;
    float typical; /* The well-lit pixels' median error, beyond their noise. */
    float pattern; /* How far the photograph is from half of the flood. */
    float unseen;  /* The dual, where the camera sees no direct light, over its own white. */
} Score;

static float excess_of(Score score) { return safe_sqrt(square(score.error) - square(score.noise)); }

/* Flicker gives the frame a gain and a room light of its own, which no T could predict. */
static bool allow_for_flicker(Context *ctx, const SampleGrid *samples, const Rgb *predicted,
                              Rgb *errors) {
    PatchCoefficients fit;
    if (!fit_patches(ctx, samples,
                     &(PatchFit){errors,
                                 {predicted, samples->black},
                                 {samples->flicker, samples->ambient_flicker}},
                     &fit))
        return false;
    const float most = 4 * min_f(samples->flicker, EXPOSURE_SHIFT / 4),
                gain = clamp_f(fit.value[0], -most, most);
    for (size_t k = 0; k < sample_count(samples); k++)
        errors[k] -= gain * predicted[k] + fit.value[1] * samples->black[k];
    return true;
}

/* A pixel's mean squares over the frames, for the members of Score. */
typedef struct {
    float error, noise, pattern;
} Squares;

static bool add_frame(Context *ctx, Session *session, const ProjectorTransport *T, size_t frame,
                      float share, Squares *squares) {
    const SampleGrid *samples = &session->samples;
    const size_t pixels = sample_count(samples);
    SCOPED_MEMORY Rgb *predicted = sampled_pictures(ctx, samples, 2);
    plan_draw(session->plan, frame, session->slide);
    if (!predicted || !predict(ctx, session, T, session->slide, LIT, predicted))
        return false;
    Rgb *errors = predicted + pixels;
    for (size_t k = 0; k < pixels; k++)
        errors[k] = sampled_light(samples, frame, k) - predicted[k];
    if (!allow_for_flicker(ctx, samples, predicted, errors))
        return false;

    for (size_t k = 0; k < pixels; k++) {
        const Rgb off = errors[k] / samples->white,
                  contrast =
                      (sampled_light(samples, frame, k) - samples->flood[k] / 2) / samples->white;
        const float variance =
            session->noise.channel_ratio *
            noise_variance(&session->noise, brightness(samples->black[k] + predicted[k]));
        squares[k].error += share * dot(off, off) / 3;
        squares[k].noise += share * 2 * variance / square(samples->white); /* T has noise too. */
        squares[k].pattern += share * dot(contrast, contrast) / 3;
    }
    return true;
}

static Frames frames_to_predict(const Plan *plan) {
    const Method *method = plan->method;
    if (method->spare_frames)
        return method->spare_frames(plan);
    return method->is_checked ? (Frames){plan_slides(plan) - CHECK_FRAMES, CHECK_FRAMES}
                              : (Frames){0};
}

enum { FEWEST_WITH_DETAIL = 64 }; /* Projector pixels. */

/* No photograph shows the detail of what only bounced light reaches, so the dual has to guess it.
 */
static bool find_unseen(Context *ctx, const Session *session, const ProjectorTransport *T,
                        float *unseen) {
    const size_t pixels = pixel_count(session->projector);
    if (pixels < FEWEST_WITH_DETAIL)
        return true;
    SCOPED_IMAGE Image *direct = image_new(ctx, session->projector, 3);
    SCOPED_IMAGE Image *whole = image_new(ctx, session->projector, 3);
    ProjectorTransport first_term = *T;
    first_term.term_count = 1;
    if (!direct || !whole || !projector_multiply(ctx, &first_term, true, NULL, direct->pixels) ||
        !projector_multiply(ctx, T, true, NULL, whole->pixels))
        return false;
    double sum = 0;
    for (size_t i = 0; i < pixels; i++) {
        const Rgb own = image_rgb(whole, i);
        sum += sum3(image_rgb(direct, i)) < 0.1f * sum3(own) ? dot(own, own) / 3 : 0;
    }
    *unseen = (float)sqrt(sum / (double)pixels) /
              max_f(percentile(whole->pixels, 3 * pixels, 0.99), 1e-30f);
    return true;
}

static bool score_capture(Context *ctx, Session *session, const ProjectorTransport *T,
                          Score *score) {
    const Frames frames = frames_to_predict(session->plan);
    const size_t pixels = sample_count(&session->samples);
    SCOPED_MEMORY Squares *squares = allocate(ctx, pixels, sizeof(Squares));
    SCOPED_MEMORY float *excesses = allocate(ctx, pixels, sizeof(float));
    if (!squares || !excesses)
        return false;
    for (size_t frame = frames.first; frame < frames.first + frames.count; frame++)
        if (!add_frame(ctx, session, T, frame, 1 / (float)frames.count, squares))
            return false;

    double error = 0, noise = 0, pattern = 0;
    size_t lit = 0;
    for (size_t k = 0; k < pixels; k++) {
        error += squares[k].error;
        noise += squares[k].noise;
        pattern += squares[k].pattern;
        if (is_well_lit(&session->samples, k))
            excesses[lit++] = safe_sqrt(squares[k].error - squares[k].noise);
    }
    *score =
        (Score){(float)sqrt(error / (double)pixels), (float)sqrt(noise / (double)pixels),
                lit ? percentile(excesses, lit, 0.5) : 0, (float)sqrt(pattern / (double)pixels)};
    return !session->plan->method->is_quick || find_unseen(ctx, session, T, &score->unseen);
}

typedef struct {
    const char *name;
    char cause[256];
} Fault;

#define FAULT(fault, word, ...)                                                                    \
    ((fault)->name = (word), snprintf((fault)->cause, sizeof(fault)->cause, __VA_ARGS__))

static void describe_saturation(const Session *session, Fault *fault) {
    size_t count = 0;
    for (size_t j = 0; j < pixel_count(session->camera); j++)
        count += session->saturated[j];
    if (count > 0)
        FAULT(
            fault, "saturation",
            "%zu of %zu camera pixels are saturated, so T is too dim there; shorten the exposure, "
            "or take brackets",
            count, pixel_count(session->camera));
}

static void describe_noise(Score score, Fault *fault) {
    FAULT(fault, "noise",
          "the photographs' noise is %.0f%% of white; lengthen the exposure, or bin pixels",
          100 * score.noise / sqrtf(2));
}

static bool flicker_spoils(const Session *session) {
    const SampleGrid *samples = &session->samples;
    const Method *method = session->plan->method;
    return method->most_flicker > 0 &&
           (samples->flicker > method->most_flicker ||
            samples->ambient_flicker * sampled_mean(samples, samples->black) >
                method->most_ambient_flicker * samples->white);
}

/* A poor capture is blamed on flicker above this. Less would hide other causes. */
static const float BLAMED_FLICKER = 0.05f;

/* Blur spoils the typical pixel by this share of the whole error, and lost detail by less. */
static const float WIDESPREAD = 0.55f;

/* These spoil T even where it predicts the photographs, since those share the fault. */
static bool find_rig_fault(const Symptoms *symptoms, Score score, Fault *fault) {
    if (score.noise > 2 * NOISY) /* So much of it passes for other faults. */
        describe_noise(score, fault);
    else if (symptoms->ghost > MOST_GHOST)
        FAULT(fault, "timing",
              "each photograph has about %.0f%% of the slide before; wait longer before each one",
              100 * symptoms->ghost);
    else if (symptoms->has_moved)
        FAULT(fault, "movement",
              "the picture changed during the capture; keep the camera, the projector and the "
              "scene still");
    else if (symptoms->exposure > EXPOSURE_SHIFT)
        FAULT(fault, "auto-exposure",
              "the exposure changed by a factor of %.1f between photographs; set it by hand",
              expf(symptoms->exposure));
    return *fault->name;
}

static bool is_poor_for(const Method *method, Score score) {
    const float most = method->is_quick ? POOR_IF_QUICK : POOR_FOR_DUAL;
    const float guessed = UNSEEN_COST * score.unseen;
    return method->judges_dual
               ? hypotf(excess_of(score), guessed) > most || score.typical > TYPICALLY_POOR
               : excess_of(score) > POOR;
}

static void diagnose(const Session *session, const Symptoms *symptoms, Score score, Fault *fault) {
    const SampleGrid *samples = &session->samples;
    const Method *method = session->plan->method;
    const bool is_poor = is_poor_for(method, score),
               is_noisy =
                   score.noise > NOISY || (is_poor && score.noise > max_f(excess_of(score), POOR)),
               is_blurred = !method->is_quick && excess_of(score) > POOR_FOR_DUAL &&
                            score.typical > min_f(WIDESPREAD * excess_of(score), POOR);
    const char *or_robust = method->is_checked ? "" : ", or use the method robust";
    if (find_rig_fault(symptoms, score, fault))
        return;
    if (is_poor && symptoms->saturated > MOST_SATURATED)
        describe_saturation(session, fault);
    else if (session->noise.bands > MOST_BANDS && score.noise <= NOISY)
        FAULT(fault, "flicker",
              "bands or tints of %.1f%% change from one photograph to the next; fix the white "
              "balance, and expose for a whole number of "
              "the projector's frames, or for longer",
              100 * session->noise.bands);
    else if (is_noisy)
        describe_noise(score, fault);
    else if (flicker_spoils(session) ||
             (is_poor && max_f(samples->flicker, samples->ambient_flicker) > BLAMED_FLICKER))
        FAULT(fault, "flicker",
              "the projector's light varies by %.1f%% and the room's by %.1f%%; darken the room "
              "and lengthen the exposure%s",
              100 * samples->flicker, 100 * samples->ambient_flicker, or_robust);
    else if (is_poor && is_blurred)
        FAULT(fault, "focus",
              "the patterns are too blurred; focus the projector and the camera, or lower the "
              "projector's resolution%s",
              or_robust);
    else if (is_poor)
        FAULT(fault, "detail",
              "part of the scene, such as a mirror, a deep corner or a side that the camera cannot "
              "see, has light that %s cannot "
              "follow; use the "
              "method %s",
              method->name, method->is_checked ? "adaptive" : "robust or adaptive");
}

static bool refuse_capture(Context *ctx, const Rig *rig, const Fault *fault) {
    record_failure(ctx, LUMAT_ERROR_FORMAT, "the capture fails its check, on %s: %s", fault->name,
                   fault->cause);
    if (rig->must_name_folder)
        return fail(
            ctx, ctx->status,
            "%s. The photographs are kept in %s; to decode them anyway, give that folder as "
            "`photos`, and turn strict off as --no-strict does",
            ctx->message, rig->folder);
    return rig->folder
               ? fail(ctx, ctx->status,
                      "%s. The photographs are kept in %s; the same capture decodes them "
                      "anyway with --no-strict, and takes them again without it",
                      ctx->message, rig->folder)
               : fail(ctx, ctx->status, "%s. To store T anyway, add --no-strict", ctx->message);
}

/* With an error of this share of the pattern, T predicts nothing. Less would refuse captures that
 * are only poor. */
static const float NO_BETTER = 0.95f;

bool check_capture(Context *ctx, Session *session, ProjectorTransport *T) {
    Score score;
    Symptoms symptoms;
    Fault fault = {""};
    if (!score_capture(ctx, session, T, &score) || !find_symptoms(ctx, session, &symptoms))
        return false;
    diagnose(session, &symptoms, score, &fault);
    const bool is_unexplained =
        strcmp(fault.name, "focus") == 0 || strcmp(fault.name, "detail") == 0;
    const Rig *rig = session->device.rig;
    const bool may_predict_nothing =
        session->plan->method->is_quick && (rig->known_camera || can_go_on(rig, session->plan));
    if (is_unexplained && !may_predict_nothing && sample_count(&session->samples) > 1 &&
        excess_of(score) > NO_BETTER * score.pattern && excess_of(score) > 3 * POOR)
        return refuse_misfit(ctx, &session->device);
    T->check = (CaptureCheck){score.pattern > 0 ? -20 * log10(score.error + 1e-6) : 0,
                              session->samples.flicker, session->samples.tone.strength, fault.name};
    if (*fault.name && !session->plan->opts.no_strict)
        return refuse_capture(ctx, session->device.rig, &fault);
    Fault saturation = {""};
    describe_saturation(session, &saturation);
    if (*saturation.name && strcmp(saturation.name, fault.name) != 0)
        warn(ctx, "%s", saturation.cause);
    if (*fault.name)
        warn(ctx, "the capture fails its check, on %s: %s", fault.name, fault.cause);
    return true;
}
