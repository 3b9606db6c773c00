/* The projector's pose is the one that makes each camera ray meet its beam. Gauss-Newton finds it
 * from several starts, with weights that soon ignore light that came by a mirror. */
#include "transport/projector/shape.h"

#include "base/math/cholesky.h"

/* Three turns, two directions for the position, and then the projector's centre. */
enum { POSE = 5, WITH_CENTRE = 7, STEPS = 30, STARTS = 12, FEWEST_MATCHES = 24 };

/* A miss of this many pixels counts as half an outlier. */
static const float NEAR_MISS = 0.5f;

static Vec3 turned(Vec3 v, Vec3 turn) {
    const float angle = length(turn) + 1e-20f;
    const Vec3 side = cross(turn / angle, v);
    return v + sinf(angle) * side + (1 - cosf(angle)) * cross(turn / angle, side);
}

static StereoPair moved(StereoPair pair, const double *step) {
    Pinhole *projector = &pair.projector;
    const Vec3 turn = {(float)step[0], (float)step[1], (float)step[2]};
    const Frame around = frame_around(projector->position);
    projector->axes = (Frame){turned(projector->axes.s, turn), turned(projector->axes.t, turn),
                              turned(projector->axes.n, turn)};
    projector->position = normalize(to_world(&around, (Vec3){(float)step[3], (float)step[4], 1}));
    projector->centre.x += (float)step[5] / projector->pitch,
        projector->centre.y += (float)step[6] / projector->pitch;
    return pair;
}

static void improve(const Correspondence *matches, size_t count, size_t unknowns, float scale,
                    StereoPair *pair) {
    static const double NUDGE = 1e-3, DAMPING = 1e-6;
    StereoPair nudged[WITH_CENTRE];
    for (size_t m = 0; m < unknowns; m++) {
        double step[WITH_CENTRE] = {0};
        step[m] = NUDGE;
        nudged[m] = moved(*pair, step);
    }
    double A[WITH_CENTRE * WITH_CENTRE] = {0}, step[WITH_CENTRE] = {0}, row[WITH_CENTRE];
    for (const Correspondence *match = matches; match < matches + count; match++) {
        const float miss = meet(pair, *match).miss;
        for (size_t m = 0; m < unknowns; m++)
            row[m] = (meet(&nudged[m], *match).miss - miss) / NUDGE;
        add_equation(A, step, unknowns, row, -miss, 1 / (1 + square(miss / scale)));
    }
    for (size_t m = 0; m < unknowns; m++)
        A[m * (unknowns + 1)] *= 1 + DAMPING;
    cholesky_factor(A, unknowns);
    cholesky_solve(A, unknowns, step);
    double longest = 0.3;
    for (size_t m = 0; m < unknowns; m++)
        longest = fmax(fabs(step[m]), longest);
    for (size_t m = 0; m < unknowns; m++)
        step[m] *= 0.3 / longest;
    *pair = moved(*pair, step);
}

/* From 0 to 1: the share of the matches that the pose does not explain. */
static float badness(const Correspondence *matches, size_t count, const StereoPair *pair) {
    float sum = 0;
    for (const Correspondence *match = matches; match < matches + count; match++) {
        const Meeting meeting = meet(pair, *match);
        sum += meeting.is_in_front ? 1 - 1 / (1 + square(meeting.miss / NEAR_MISS)) : 1;
    }
    return sum / (float)count;
}

/* Misses are the same from the opposite position, so that is tried too. Returns the badness. */
static float settle(const Correspondence *matches, size_t count, size_t unknowns,
                    StereoPair *pair) {
    for (int step = 0; step < STEPS; step++)
        improve(matches, count, unknowns,
                max_f(0.2f / pair->projector.pitch * powf(0.7f, (float)step), NEAR_MISS), pair);
    StereoPair opposite = *pair;
    opposite.projector.position *= -1;
    if (badness(matches, count, &opposite) < badness(matches, count, pair))
        *pair = opposite;
    return badness(matches, count, pair);
}

/* The projector may be on its side or upside down, and beside, above or behind the camera. */
static StereoPair start_of(StereoPair pair, int start) {
    const Vec3 roll = {0, 0, PI / 2 * (float)(start % 4)};
    pair.projector.axes =
        (Frame){turned((Vec3){1, 0, 0}, roll), turned((Vec3){0, 1, 0}, roll), {0, 0, 1}};
    pair.projector.position = (Vec3){start / 4 == X, start / 4 == Y, start / 4 == Z};
    return pair;
}

bool find_pose(Context *ctx, const Correspondence *matches, size_t count, StereoPair *pair) {
    static const float WORST = 0.75f, SAME_WAY = 0.995f;
    if (count < FEWEST_MATCHES)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "there is no depth, because only %zu camera pixels have direct light", count);
    StereoPair found[STARTS];
    float scores[STARTS];
    int best = 0;
    for (int start = 0; start < STARTS; start++) {
        found[start] = start_of(*pair, start);
        scores[start] = settle(matches, count, POSE, &found[start]);
        best = scores[start] < scores[best] ? start : best;
    }
    /* Most projectors throw their picture above their axis. */
    StereoPair shifted = found[best];
    const float with_shift = settle(matches, count, WITH_CENTRE, &shifted);
    const bool is_shifted = with_shift < 0.5f * scores[best] - 0.01f;
    if (!((is_shifted ? with_shift : scores[best]) < WORST))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "there is no depth, because no pose of the projector explains its light; check "
                    "both fields of view");
    for (int start = 0; !is_shifted && start < STARTS; start++)
        if (scores[start] < 1.2f * scores[best] + 0.002f &&
            dot(found[start].projector.position, found[best].projector.position) < SAME_WAY)
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "there is no depth, because the scene is too flat to show where the "
                        "projector stands");
    *pair = is_shifted ? shifted : found[best];
    return true;
}
