#include "acquire/symptoms.h"

#include "base/cholesky.h"
#include "image/compare.h"

enum { FEWEST_PIXELS = 8, MOST_PAIRS = 256 };

/* Movement changes the floodlit picture by this much of white. */
static const float MOVED = 0.015f;

/* As it was photographed, since a ghost misleads calibration. */
static float raw_light(const Survey *survey, size_t frame, size_t pixel) {
    return sum3(survey_frame(survey, frame)[pixel] - survey_frame(survey, 0)[pixel]);
}

/* How much of `from` shows in `to`, on the pixels that `from` lights. The lower quartile leaves out
 * most bounced light. NaN if there are too few. */
static float carried_over(const Survey *survey, size_t from, size_t to, float *ratios) {
    const size_t white = survey->groups.items[0].first;
    size_t count = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        const float lit = raw_light(survey, from, k), other = raw_light(survey, to, k);
        if (is_well_lit(survey, k) && lit > 0.5f * raw_light(survey, white, k) && lit > other)
            ratios[count++] = other / (lit + other);
    }
    return count >= FEWEST_PIXELS ? percentile(ratios, count, 0.25) : NAN;
}

/* Of a white frame in the black one after it, against the next black one, whose room may differ. */
static float ghost_of_white(const Survey *survey, size_t white, float *ratios) {
    size_t count = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        const float black = sum3(survey_frame(survey, white + 2)[k]);
        if (is_well_lit(survey, k))
            ratios[count++] = (sum3(survey_frame(survey, white + 1)[k]) - 1.1f * black) /
                              max_f(sum3(survey_frame(survey, white)[k]) - black, 1e-30f);
    }
    return count > 0 ? max_f(percentile(ratios, count, 0.5), 0) : 0;
}

/* Blur and bounced light carry light both ways between two disjoint slides, but a ghost only
 * forwards. */
static float find_ghost(const Survey *survey, float *scratch) {
    const Exposure *frames = survey->frames.items;
    for (size_t frame = 0; frame + 2 < survey->frames.count; frame++)
        if (frames[frame].coverage == 1 && frames[frame + 1].coverage == 0 &&
            frames[frame + 2].coverage == 0 && survey_count(survey) >= FEWEST_PIXELS)
            return ghost_of_white(survey, frame, scratch);
    float ghosts[MOST_PAIRS];
    size_t count = 0;
    for (size_t frame = 1; frame < survey->frames.count && count < MOST_PAIRS; frame++) {
        const float ghost = frames[frame].is_disjoint
                                ? carried_over(survey, frame - 1, frame, scratch) -
                                      carried_over(survey, frame, frame - 1, scratch)
                                : NAN;
        if (!isnan(ghost))
            ghosts[count++] = ghost;
    }
    return count >= 3 ? max_f(percentile(ghosts, count, count < 8 ? 0 : 0.35), 0) : 0;
}

static float flood_at(const Session *session, size_t pixel, int across, int down) {
    const Size size = session->camera;
    return brightness(image_rgb_at(
        session->flood, clamp_i((int)(pixel % size.width) + across, 0, (int)size.width - 1),
        clamp_i((int)(pixel / size.width) + down, 0, (int)size.height - 1)));
}

/* A shift changes a picture by a multiple of its gradient. Returns the root mean square of what
 * gradients of two widths explain, over white, unless they leave most of the change unexplained. */
static float shift_between(const Session *session, const Rgb *before, const Rgb *after) {
    enum { N = 6, SMOOTH = 2 };
    const Survey *survey = &session->survey;
    double A[N * N] = {0}, b[N] = {0}, squares = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        const size_t j = survey->pixels[k];
        const double change = brightness(after[k] - before[k]),
                     row[N] = {flood_at(session, j, 0, 0),
                               brightness(survey->black[k]),
                               flood_at(session, j, 1, 0) - flood_at(session, j, -1, 0),
                               flood_at(session, j, 0, 1) - flood_at(session, j, 0, -1),
                               flood_at(session, j, 4, 0) - flood_at(session, j, -4, 0),
                               flood_at(session, j, 0, 4) - flood_at(session, j, 0, -4)};
        add_equation(A, b, N, row, change, !survey->saturated[k]);
        squares += survey->saturated[k] ? 0 : change * change;
    }
    /* With A = L L', the squares of L \ b are what each column explains after those before it. */
    cholesky_factor(A, N);
    double explained = 0;
    for (int m = 0; m < N; m++) {
        for (int n = 0; n < m; n++)
            b[m] -= A[m * N + n] * b[n];
        b[m] = A[m * N + m] > 0 ? b[m] / A[m * N + m] : 0;
        *(m < SMOOTH ? &squares : &explained) += (m < SMOOTH ? -1 : 1) * b[m] * b[m];
    }
    return explained > 0.25 * squares
               ? (float)sqrt(explained / (double)survey_count(survey)) / survey->white
               : 0;
}

/* Two white frames differ only by noise, so any more is movement, even of one object. */
static float change_between(const Session *session, const Rgb *before, const Rgb *after,
                            const Rgb *again) {
    const Survey *survey = &session->survey;
    double product = 0, noise = 0;
    for (size_t k = 0; k < survey_count(survey); k++) {
        product += brightness(after[k] - before[k]) * brightness(again[k] - before[k]);
        noise += square(brightness(after[k] - again[k]));
    }
    return safe_sqrt((float)((product - noise) / (double)survey_count(survey))) / survey->white;
}

static bool has_moved(const Session *session, Rgb *floods) {
    const Survey *survey = &session->survey;
    const size_t pixels = survey_count(survey), groups = survey->groups.count;
    if (groups < 2 || pixels < 64)
        return false;
    const Group *first = survey->groups.items, *last = first + groups - 1;
    survey_sum(survey, first, floods);
    survey_sum(survey, last, floods + pixels);
    survey_sum(survey, last - 1, floods + 2 * pixels);
    if (groups > 2 && last[0].count == 1 && last[-1].count == 1)
        return change_between(session, floods, floods + pixels, floods + 2 * pixels) > MOVED;
    return max_f(shift_between(session, floods, floods + pixels),
                 shift_between(session, floods, floods + 2 * pixels)) > MOVED;
}

/* Of the logarithms of the white frames' gains. */
static float white_range(const Survey *survey) {
    float least = INFINITY, most = 0;
    for (const Exposure *frame = survey->frames.items;
         frame < survey->frames.items + survey->frames.count; frame++)
        if (frame->coverage == 1)
            least = min_f(frame->gain, least), most = max_f(frame->gain, most);
    return logf(most / least);
}

bool find_symptoms(Context *ctx, const Session *session, Symptoms *symptoms) {
    const Survey *survey = &session->survey;
    SCOPED_MEMORY Rgb *floods = survey_pictures(ctx, survey, 3);
    SCOPED_MEMORY float *scratch =
        allocate(ctx, survey_count(survey) + survey->frames.count, sizeof(float));
    if (!floods || !scratch)
        return false;
    *symptoms = (Symptoms){find_ghost(survey, scratch), has_moved(session, floods)};
    for (size_t frame = 0; frame < survey->frames.count; frame++)
        scratch[frame] = fabsf(logf(survey->frames.items[frame].gain));
    symptoms->exposure = percentile(scratch, survey->frames.count, 0.7);
    if (2 * white_range(survey) > symptoms->exposure) /* No camera exposes one slide in two ways. */
        symptoms->exposure = 0;

    float saturated = 0, lit = 0;
    for (size_t k = 0; k < survey_count(survey); k++)
        saturated += survey->saturated[k], lit += is_well_lit(survey, k);
    symptoms->saturated = saturated / max_f(saturated + lit, 1);
    return true;
}
