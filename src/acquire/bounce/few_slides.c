/* Bounced light from a few coarse slides P. With Y their photographs less the direct light, the
 * likeliest bounced light is Y (P K P')^-1 P K. The prior is K = diag(b) S diag(b), where b is the
 * guide and S says that near blocks of the projector are alike. */
#include "acquire/bounce/bounce.h"

#include "acquire/calibrate/calibrate.h"
#include "base/math/cholesky.h"
#include "image/compare.h"

enum { MOST_BLOCKS = 400, MOST_SLIDES = 96 };

/* S falls by e over this share of the projector's side. */
static const float REACH = 0.26f;

/* A slide whose blocks vary less than this says nothing of bounced light. */
static const float LEAST_VARIANCE = 0.01f;

/* The share of the bounced light that each photograph may be wrong by, and how much of the guide is
 * right where the camera sees no direct light. The photographs choose among these. */
static const double SLACKS[] = {0.004, 0.012, 0.04, 0.12, 0.4};
static const float UNSEEN_SHARES[] = {1, 0.3f, 0.1f, 0.02f};

typedef struct {
    Session *session;
    const Term *direct;
    const uint8_t *skipped;
    float gamma;
    Bounce *bounce;
    size_t count;
    float *P; /* [slide][block] */
    Rgb *Y;   /* [slide][cell] */
    Image *pattern, *predicted;
} FewSlides;

static void few_slides_free(FewSlides *few) {
    free(few->P);
    free(few->Y);
    image_free(few->pattern);
    image_free(few->predicted);
}

/* Sets each block's mean light under the session's slide. Returns their variance. */
static float block_means(const FewSlides *few, const float *light, float *means) {
    const Grid *blocks = &few->bounce->blocks;
    const uint8_t *slide = few->session->slide;
    float counts[MOST_BLOCKS] = {0}, sum = 0, squares = 0;
    memset(means, 0, grid_count(blocks) * sizeof(float));
    FOR_GRID_RUNS (run, blocks) {
        float total = 0;
        for (size_t i = run.first; i < run.end; i++)
            total += light[slide[i]];
        means[run.square] += total, counts[run.square] += (float)(run.end - run.first);
    }
    for (size_t b = 0; b < grid_count(blocks); b++)
        sum += means[b] /= counts[b], squares += square(means[b]);
    return squares / (float)grid_count(blocks) - square(sum / (float)grid_count(blocks));
}

/* Direct light changes sharply where the slide does, and bounced light does not. So the frame's
 * gain is the usual ratio of the photograph's steps to the direct light's. */
static float gain_of(const FewSlides *few) {
    enum { APART = 5, MOST_STEPS = 30000, FEWEST_STEPS = 50 };
    const Session *session = few->session;
    const size_t width = session->camera.width, pixels = pixel_count(session->camera);
    float ratios[MOST_STEPS];
    size_t count = 0;
    for (size_t k = 0; k < 2 * pixels && count < MOST_STEPS;
         k += pixels / (2 * (size_t)MOST_STEPS) | 1) {
        const size_t j = k % pixels, other = j + (k < pixels ? APART : APART * width);
        if (other >= pixels || session->saturated[j] || session->saturated[other])
            continue;
        const float flood = brightness_at(session->flood, j),
                    step = brightness_at(few->predicted, j) - brightness_at(few->predicted, other);
        if (fabsf(flood - brightness_at(session->flood, other)) < 0.05f * flood &&
            fabsf(step) > 0.4f * flood && flood > WELL_LIT * session->white)
            ratios[count++] =
                (brightness_at(session->photo, j) - brightness_at(session->photo, other)) / step;
    }
    return count >= FEWEST_STEPS ? clamp_f(percentile(ratios, count, 0.5), 0.5f, 2) : 1;
}

static bool add_slide(Context *ctx, FewSlides *few, size_t frame) {
    Session *session = few->session;
    const Grid *cells = &few->bounce->cells;
    float light[UINT8_MAX + 1];
    palette_light(few->gamma, light);
    plan_draw(session->plan, frame, session->slide);
    if (block_means(few, light, few->P + few->count * grid_count(&few->bounce->blocks)) <
            LEAST_VARIANCE &&
        frame != 1)
        return true;
    for (size_t i = 0; i < pixel_count(session->projector); i++)
        store3(image_pixel(few->pattern, i), splat3(light[session->slide[i]]));
    session->next = frame;
    if (!multiply_direct(ctx, session, few->direct, false, few->pattern, few->predicted) ||
        (frame != 1 && !session_shoot(ctx, session)))
        return false;
    const bool has_own_gain =
        frame != 1 && session->samples.flicker > 0 && !is_paired(&session->samples, frame);
    const float gain = has_own_gain ? gain_of(few) : 1;
    session->samples.frames.items[frame].gain *= gain;
    const Image *photo = frame == 1 ? session->flood : session->photo;
    Rgb *sums = few->Y + few->count++ * grid_count(cells);
    FOR_GRID_RUNS (run, cells)
        for (size_t j = run.first; j < run.end; j++)
            if (!few->skipped[j])
                sums[run.square] += image_rgb(photo, j) * (1 / gain) - image_rgb(few->predicted, j);
    return true;
}

/* One channel's P K and P K P'. */
typedef struct {
    float *S;
    double *PK, *PKP, *L;
} Prior;

static void set_prior(const FewSlides *few, const Rgb *b, int c, const Prior *prior) {
    const size_t blocks = grid_count(&few->bounce->blocks), n = few->count;
    for (size_t k = 0; k < n; k++) {
        float row[MOST_BLOCKS] = {0};
        for (size_t i = 0; i < blocks; i++) {
            const float weight = few->P[k * blocks + i] * b[i][c];
#pragma omp simd
            for (size_t j = 0; j < blocks; j++)
                row[j] += weight * prior->S[i * blocks + j];
        }
        for (size_t j = 0; j < blocks; j++)
            prior->PK[k * blocks + j] = (double)row[j] * b[j][c];
    }
    memset(prior->PKP, 0, n * n * sizeof(double));
    for (size_t k = 0; k < n * n; k++)
        for (size_t i = 0; i < blocks; i++)
            prior->PKP[k] += prior->PK[k / n * blocks + i] * few->P[k % n * blocks + i];
}

/* The flood comes first, and is met exactly. */
static void factor_prior(const Prior *prior, size_t n, double slack) {
    memcpy(prior->L, prior->PKP, n * n * sizeof(double));
    for (size_t k = 1; k < n; k++)
        prior->L[k * (n + 1)] += slack * slack * prior->PKP[0];
    cholesky_factor(prior->L, n);
}

/* Minus twice the logarithm of the likelihood of one channel's totals, at the prior's best scale.
 */
static double surprise(const Prior *prior, size_t n, const Rgb *totals, int c) {
    double x[MOST_SLIDES], squares = 1e-60, volume = 0;
    for (size_t k = 0; k < n; k++)
        x[k] = totals[k][c];
    cholesky_solve(prior->L, n, x);
    for (size_t k = 0; k < n; k++)
        squares += x[k] * totals[k][c], volume += 2 * log(prior->L[k * (n + 1)] + 1e-60);
    return (double)n * log(squares) + volume;
}

/* The guide's fourth lane is how well the camera sees each pixel. */
static Rgb dimmed(Rgb guide, float unseen_share) {
    return guide * (unseen_share + (1 - unseen_share) * guide[3]);
}

/* Sets b, and dims the guide to match. Returns the slack. */
static double choose_prior(const FewSlides *few, const Prior *prior, Rgb *guide, Rgb *b) {
    static const double STEP_COST = 6, HAZE_COST = 1;
    const Grid *blocks = &few->bounce->blocks;
    const size_t cells = grid_count(&few->bounce->cells);
    Rgb totals[MOST_SLIDES] = {0}, all[MOST_BLOCKS], seen[MOST_BLOCKS] = {0};
    for (size_t k = 0; k < few->count * cells; k++)
        totals[k / cells] += few->Y[k];
    grid_totals(blocks, guide, all);
    FOR_GRID_RUNS (run, blocks)
        for (size_t i = run.first; i < run.end; i++)
            seen[run.square] += dimmed(guide[i], 0);
    double least = INFINITY, slack = SLACKS[0];
    float share = 1;
    for (size_t u = 0; u < COUNT_OF(UNSEEN_SHARES); u++) {
        double surprises[COUNT_OF(SLACKS)] = {0};
        for (size_t block = 0; block < grid_count(blocks); block++)
            b[block] = lerp(seen[block], all[block], UNSEEN_SHARES[u]);
        for (int c = 0; c < 3; c++) {
            set_prior(few, b, c, prior);
            for (size_t s = 0; s < COUNT_OF(SLACKS); s++)
                factor_prior(prior, few->count, SLACKS[s]),
                    surprises[s] += surprise(prior, few->count, totals, c);
        }
        for (size_t s = 0; s < COUNT_OF(SLACKS); s++) {
            /* At the loosest fit, errors would pass for unseen light, and show as a haze. */
            const double per_share = s + 1 == COUNT_OF(SLACKS) ? -HAZE_COST : STEP_COST,
                         cost = surprises[s] + STEP_COST * (double)s + per_share * (double)u;
            if (cost < least)
                least = cost, slack = SLACKS[s], share = UNSEEN_SHARES[u];
        }
    }
    for (size_t i = 0; share < 1 && i < pixel_count(blocks->pixels); i++)
        guide[i] = dimmed(guide[i], share);
    grid_totals(blocks, guide, b);
    return slack;
}

static void set_likeness(Size squares, float *S) {
    const size_t blocks = pixel_count(squares);
    const float reach = REACH * sqrtf((float)blocks);
    for (size_t k = 0; k < blocks * blocks; k++) {
        const size_t i = k / blocks, j = k % blocks, row_i = i / squares.width,
                     row_j = j / squares.width;
        S[k] = expf(-hypotf((float)(i % squares.width) - (float)(j % squares.width),
                            (float)row_i - (float)row_j) /
                    reach);
    }
}

static bool solve(Context *ctx, const FewSlides *few, Rgb *guide) {
    const Bounce *bounce = few->bounce;
    const size_t blocks = grid_count(&bounce->blocks), cells = grid_count(&bounce->cells),
                 n = few->count;
    SCOPED_MEMORY float *S = allocate(ctx, blocks * blocks, sizeof(float));
    SCOPED_MEMORY double *numbers = allocate(ctx, n * (blocks + 2 * n), sizeof(double));
    SCOPED_MEMORY Rgb *W = allocate(ctx, n * blocks, sizeof(Rgb)); /* (P K P')^-1 P K */
    if (!S || !numbers || !W)
        return false;
    const Prior prior = {S, numbers, numbers + n * blocks, numbers + n * (blocks + n)};
    Rgb b[MOST_BLOCKS];
    set_likeness(bounce->blocks.squares, S);
    const double slack = choose_prior(few, &prior, guide, b);
    for (int c = 0; c < 3; c++) {
        set_prior(few, b, c, &prior);
        factor_prior(&prior, n, slack);
        for (size_t i = 0; i < blocks; i++) {
            double column[MOST_SLIDES];
            for (size_t k = 0; k < n; k++)
                column[k] = prior.PK[k * blocks + i];
            cholesky_solve(prior.L, n, column);
            for (size_t k = 0; k < n; k++)
                W[k * blocks + i][c] = (float)column[k];
        }
    }
    for (size_t block = 0; block < blocks; block++)
        for (size_t k = 0; k < n; k++)
            for (size_t cell = 0; cell < cells; cell++)
                bounce_row(bounce, block)[cell] += W[k * blocks + block] * few->Y[k * cells + cell];
    return true;
}

bool bounce_from_few_slides(Context *ctx, Session *session, size_t frames, float gamma,
                            const uint8_t *skipped, ProjectorTransport *T) {
    SCOPED(bounce_free) Bounce bounce = {0};
    SCOPED(upsampling_free) Upsampling upsampling = {0};
    if (!bounce_new(ctx, grid_of_at_most(session->projector, MOST_BLOCKS), session->camera,
                    &bounce))
        return false;
    const size_t most = min_size(frames, MOST_SLIDES);
    SCOPED(few_slides_free)
    FewSlides few = {session,
                     &T->terms[0],
                     skipped,
                     gamma,
                     &bounce,
                     .P = allocate(ctx, most * grid_count(&bounce.blocks), sizeof(float)),
                     .Y = allocate(ctx, most * grid_count(&bounce.cells), sizeof(Rgb)),
                     .pattern = image_new(ctx, session->projector, 3),
                     .predicted = image_new(ctx, session->camera, 3)};
    if (!few.P || !few.Y || !few.pattern || !few.predicted)
        return false;
    for (size_t frame = 1; frame < frames && few.count < most; frame++)
        if (!add_slide(ctx, &few, frame))
            return false;
    return upsampling_new(ctx, session, &T->terms[0], &upsampling) &&
           solve(ctx, &few, upsampling.guide) &&
           bounce_term(ctx, &bounce, &upsampling, &T->terms[T->term_count++]);
}
