#include "acquire/check/check.h"

#include "base/math/cholesky.h"
#include "image/compare.h"

enum { FEWEST_PIXELS = 8, MOST_PAIRS = 256 };

/* Movement changes the floodlit picture by this much of white. */
static const float MOVED = 0.015f;

/* As it was photographed, since a ghost misleads calibration. */
static float raw_light(const SampleGrid *samples, size_t frame, size_t pixel) {
    return sum3(sampled_frame(samples, frame)[pixel] - sampled_frame(samples, 0)[pixel]);
}

/* How much of `from` shows in `to`, on the pixels that `from` lights. The lower quartile leaves out
 * most bounced light. NaN if there are too few. */
static float carried_over(const SampleGrid *samples, size_t from, size_t to, float *ratios) {
    const size_t white = samples->groups.items[0].first;
    size_t count = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const float lit = raw_light(samples, from, k), other = raw_light(samples, to, k);
        if (is_well_lit(samples, k) && lit > 0.5f * raw_light(samples, white, k) && lit > other)
            ratios[count++] = other / (lit + other);
    }
    return count >= FEWEST_PIXELS ? percentile(ratios, count, 0.25) : NAN;
}

/* Room for the black level to flicker. More misses faint ghosts. */
static const float BLACK_MARGIN = 1.1f;

/* Of a white frame in the black one after it, against a clean black one, whose room may differ. */
static float ghost_of_white(const SampleGrid *samples, size_t white, size_t clean, float *ratios) {
    size_t count = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const float black = sum3(sampled_frame(samples, clean)[k]);
        if (is_well_lit(samples, k))
            ratios[count++] = (sum3(sampled_frame(samples, white + 1)[k]) - BLACK_MARGIN * black) /
                              max_f(sum3(sampled_frame(samples, white)[k]) - black, 1e-30f);
    }
    return count > 0 ? max_f(percentile(ratios, count, 0.5), 0) : 0;
}

/* Bounced light only raises an estimate, so a low one is taken. Lower still is swayed by noise. */
static const double GHOST_PERCENTILE = 0.35;

/* Blur and bounced light carry light both ways between two disjoint slides, but a ghost only
 * forwards. */
static float find_ghost(const SampleGrid *samples, float *scratch) {
    const Exposure *frames = samples->frames.items;
    for (size_t frame = 0; frame + 1 < samples->frames.count; frame++)
        if (frames[frame].coverage == 1 && frames[frame + 1].coverage == 0 &&
            sample_count(samples) >= FEWEST_PIXELS) {
            const bool has_second =
                frame + 2 < samples->frames.count && frames[frame + 2].coverage == 0;
            return ghost_of_white(samples, frame, has_second ? frame + 2 : 0, scratch);
        }
    float ghosts[MOST_PAIRS];
    size_t count = 0;
    for (size_t frame = 1; frame < samples->frames.count && count < MOST_PAIRS; frame++) {
        const float ghost = frames[frame].is_disjoint
                                ? carried_over(samples, frame - 1, frame, scratch) -
                                      carried_over(samples, frame, frame - 1, scratch)
                                : NAN;
        if (!isnan(ghost))
            ghosts[count++] = ghost;
    }
    return count >= 3 ? max_f(percentile(ghosts, count, count < 8 ? 0 : GHOST_PERCENTILE), 0) : 0;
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
    const SampleGrid *samples = &session->samples;
    double A[N * N] = {0}, b[N] = {0}, squares = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const size_t j = samples->pixels[k];
        const double change = brightness(after[k] - before[k]),
                     row[N] = {flood_at(session, j, 0, 0),
                               brightness(samples->black[k]),
                               flood_at(session, j, 1, 0) - flood_at(session, j, -1, 0),
                               flood_at(session, j, 0, 1) - flood_at(session, j, 0, -1),
                               flood_at(session, j, 4, 0) - flood_at(session, j, -4, 0),
                               flood_at(session, j, 0, 4) - flood_at(session, j, 0, -4)};
        add_equation(A, b, N, row, change, !samples->saturated[k]);
        squares += samples->saturated[k] ? 0 : change * change;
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
               ? (float)sqrt(explained / (double)sample_count(samples)) / samples->white
               : 0;
}

/* Two white frames differ only by noise, so any more is movement, even of one object. */
static float change_between(const Session *session, const Rgb *before, const Rgb *after,
                            const Rgb *again) {
    const SampleGrid *samples = &session->samples;
    double sum = 0, squares = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const double excess = brightness(after[k] - before[k]) * brightness(again[k] - before[k]) -
                              square(brightness(after[k] - again[k]));
        sum += excess, squares += excess * excess;
    }
    /* A renderer's noise has a few very bright pixels, which could make up the whole sum. */
    return sum > 3 * sqrt(squares)
               ? sqrtf((float)(sum / (double)sample_count(samples))) / samples->white
               : 0;
}

static bool has_moved(const Session *session, Rgb *floods) {
    const SampleGrid *samples = &session->samples;
    const size_t pixels = sample_count(samples), groups = samples->groups.count;
    if (groups < 2 || pixels < 64)
        return false;
    const Group *first = samples->groups.items, *last = first + groups - 1;
    sampled_sum(samples, first, floods);
    sampled_sum(samples, last, floods + pixels);
    sampled_sum(samples, last - 1, floods + 2 * pixels);
    if (groups > 2 && last[0].count == 1 && last[-1].count == 1)
        return change_between(session, floods, floods + pixels, floods + 2 * pixels) > MOVED;
    return max_f(shift_between(session, floods, floods + pixels),
                 shift_between(session, floods, floods + 2 * pixels)) > MOVED;
}

/* Of the logarithms of the white frames' gains. */
static float white_range(const SampleGrid *samples) {
    float least = INFINITY, most = 0;
    for (const Exposure *frame = samples->frames.items;
         frame < samples->frames.items + samples->frames.count; frame++)
        if (frame->coverage == 1)
            least = min_f(frame->gain, least), most = max_f(frame->gain, most);
    return logf(most / least);
}

/* An automatic exposure changes most slides. A higher percentile would blame it for a few odd ones.
 */
static const double EXPOSURE_PERCENTILE = 0.7;

bool find_symptoms(Context *ctx, const Session *session, Symptoms *symptoms) {
    const SampleGrid *samples = &session->samples;
    SCOPED_MEMORY Rgb *floods = sampled_pictures(ctx, samples, 3);
    SCOPED_MEMORY float *scratch =
        allocate(ctx, sample_count(samples) + samples->frames.count, sizeof(float));
    if (!floods || !scratch)
        return false;
    *symptoms = (Symptoms){find_ghost(samples, scratch), has_moved(session, floods)};
    for (size_t frame = 0; frame < samples->frames.count; frame++)
        scratch[frame] = fabsf(logf(samples->frames.items[frame].gain));
    symptoms->exposure = percentile(scratch, samples->frames.count, EXPOSURE_PERCENTILE);
    if (2 * white_range(samples) >
        symptoms->exposure) /* No camera exposes one slide in two ways. */
        symptoms->exposure = 0;

    float saturated = 0, lit = 0;
    for (size_t k = 0; k < sample_count(samples); k++)
        saturated += samples->saturated[k], lit += is_well_lit(samples, k);
    symptoms->saturated = saturated / max_f(saturated + lit, 1);
    return true;
}
