/* Adaptive multiplexed illumination (Sen et al. 2005).
 *
 * It starts from the floodlight, and splits every block that the camera sees in four, round after
 * round. Blocks whose parents light no common camera pixel are lit together, and the parents' table
 * says whose light each camera pixel has. Light too faint to follow stays where it was last seen.
 */
#include "acquire/adaptive/schedule.h"
#include "acquire/bounce/residuals.h"
#include "acquire/codes/gray_code.h"
#include "acquire/session/session.h"

/* Light is followed into the next level if it exceeds this many standard deviations of the noise,
 * and clearly exceeds this fraction of white. */
static const float DEVIATIONS = 4.5f, FAINTEST = 0.005f;

typedef struct {
    Session *session;
    int level; /* Of the blocks being lit. */
    LightTable parents, children;
    Residuals residuals;
    Triplets direct;
    Rgb *unfollowed; /* Each camera pixel's light that is not in the parents' table. */
    Rgb *followed;   /* And that which is in the children's. */
    float faintest;
    ptrdiff_t blurred; /* The last blocks whose corners are lost in blur, less the others. */
} Adaptive;

static void adaptive_free(Adaptive *a) {
    light_table_free(&a->parents);
    light_table_free(&a->children);
    residuals_free(&a->residuals);
    triplets_free(&a->direct);
    free(a->unfollowed);
    free(a->followed);
}

/* False if the parent is cut short, and has no such child. */
static bool child_of(const Adaptive *a, const Block *parent, uint32_t corner, uint32_t *child) {
    const Size above = a->residuals.grids[a->level - 1].squares,
               here = a->residuals.grids[a->level].squares;
    const uint32_t x = parent->square % above.width * 2 + corner % 2,
                   y = parent->square / above.width * 2 + corner / 2;
    *child = y * here.width + x;
    return x < here.width && y < here.height;
}

/* To follow noise would only put it into T, so no threshold goes below it. */
static float threshold_at(const Adaptive *a, uint32_t pixel, float crosstalk) {
    const Session *session = a->session;
    const float noise = session_noise(session, pixel, crosstalk),
                asked = session->plan->opts.threshold;
    return max_f(DEVIATIONS * noise,
                 asked > 0 ? asked * session->white : a->faintest + DEVIATIONS / 2 * noise);
}

/* Gives a child the light of one camera pixel. The other lit blocks add faint light that no table
 * has, in about the share of the projector that they cover. */
static bool attribute(Context *ctx, Adaptive *a, const Corner *corner, uint32_t child,
                      uint32_t pixel, float others_share) {
    const Rgb crosstalk = others_share * a->unfollowed[pixel],
              light = image_rgb(corner->photo, pixel) - crosstalk;
    const bool is_last = a->level == a->residuals.levels - 1;
    const bool follow = brightness(light) > threshold_at(a, pixel, brightness(crosstalk));
    if (follow || !is_last)
        residuals_accumulate(&a->residuals, pixel, light);
    if (!follow)
        return true;
    a->followed[pixel] += light;
    return is_last ? LIST_PUSH(ctx, &a->direct, (Triplet){child, entry_of(pixel, light)})
                   : LIST_PUSH(ctx, &a->children.lit, (Lit){pixel, brightness(light)});
}

/* A block that is lit alone needs no table: the whole photograph is its own. */
static bool read_child(Context *ctx, Adaptive *a, const Corner *corner, const Block *parent,
                       uint32_t child) {
    const bool alone = corner->blocks == 1;
    const size_t first = a->children.lit.count,
                 count = alone ? pixel_count(a->session->camera) : parent->count;
    for (size_t k = 0; k < count; k++)
        if (!attribute(ctx, a, corner, child,
                       alone ? (uint32_t)k : a->parents.lit.items[parent->first + k].pixel,
                       alone ? 0 : corner->coverage))
            return false;
    const Block block = {.square = child, .first = first, .count = a->children.lit.count - first};
    return residuals_move_to_child(ctx, &a->residuals, a->level, child) &&
           (block.count == 0 || LIST_PUSH(ctx, &a->children.blocks, block));
}

/* Lights one corner of each of these parents, which have one colour. */
static Corner draw_corner(const Adaptive *a, const Block *parents, size_t count, uint32_t which) {
    Session *session = a->session;
    memset(session->slide, 0, pixel_count(session->projector));
    size_t lit_pixels = 0, lit_blocks = 0;
    uint32_t child;
    for (size_t k = 0; k < count; k++)
        if (child_of(a, &parents[k], which, &child)) {
            lit_pixels += grid_light(&a->residuals.grids[a->level], child, session->slide);
            lit_blocks++;
        }
    return (Corner){NULL, lit_blocks, (float)lit_pixels / (float)pixel_count(session->projector)};
}

static bool shoot_children(Context *ctx, Adaptive *a, const Block *parents, size_t count) {
    SCOPED(corners_free) Corners corners = {0};
    for (uint32_t k = 0; k < 4; k++) {
        corners.of[k] = draw_corner(a, parents, count, k);
        if (corners.of[k].blocks > 0 && !session_shoot(ctx, a->session))
            return false;
        corners.of[k].photo = TAKE(a->session->photo);
    }
    if (a->session->samples.flicker > 0)
        steady_corners(a->session, &a->parents, parents, count, a->unfollowed, &corners);
    for (size_t k = 0; a->level == a->residuals.levels - 1 && k < count; k++)
        a->blurred += is_lost_in_blur(a->session, &a->parents, &parents[k], &corners) ? 1 : -1;
    uint32_t child;
    for (uint32_t which = 0; which < 4; which++)
        for (size_t k = 0; k < count; k++)
            if (child_of(a, &parents[k], which, &child) &&
                !read_child(ctx, a, &corners.of[which], &parents[k], child))
                return false;
    return true;
}

/* The first round's photographs are taken ahead, to calibrate the rig. If they show a curve or
 * flicker, some stripes and their inverses measure it better. */
static bool calibrate_rig(Context *ctx, Session *session) {
    const Size size = session->projector;
    const uint32_t whole = 1u << bits_for(size.width > size.height ? size.width : size.height);
    const Grid quarters = grid_of(size, whole > 1 ? whole / 2 : 1);
    for (uint32_t row = 0; row < quarters.squares.height; row++)
        for (uint32_t column = 0; column < quarters.squares.width; column++) {
            memset(session->slide, 0, pixel_count(size));
            grid_light(&quarters, row * quarters.squares.width + column, session->slide);
            if (!session_take(ctx, session))
                return false;
        }
    if (!session_calibrate(ctx, session))
        return false;
    const SampleGrid *samples = &session->samples;
    if (samples->tone.strength == 0 && samples->flicker == 0 && samples->ambient_flicker == 0)
        return true;
    const GrayCode code = {{3, 3}, 0};
    for (size_t index = 0; index < gray_slide_count(code); index++) {
        gray_draw(code, size, index, session->slide);
        if (!session_take(ctx, session))
            return false;
    }
    return session_calibrate(ctx, session);
}

static bool shoot_round(Context *ctx, Adaptive *a) {
    Session *session = a->session;
    const size_t pixels = pixel_count(session->camera), rounds = (size_t)a->residuals.levels - 1;

    /* It never takes more photographs than brute force would. Each round but the last may use half
     * of those that remain. */
    const size_t left = OPENING_FRAMES + pixel_count(session->projector) - session->next;
    size_t colours;
    if (!colour_blocks(ctx, &a->parents, pixels, left / ((size_t)a->level == rounds ? 4 : 8),
                       &colours))
        return false;
    session->progress = (double)(a->level - 1) / (double)rounds;
    session->progress_per_shot = 1 / (4.0 * (double)colours * (double)rounds + 1);

    const Block *blocks = a->parents.blocks.items;
    for (size_t first = 0, end = 0; first < a->parents.blocks.count; first = end) {
        while (end < a->parents.blocks.count && blocks[end].colour == blocks[first].colour)
            end++;
        if (!shoot_children(ctx, a, blocks + first, end - first))
            return false;
    }
    session->next = session->taken;

    light_table_free(&a->parents);
    a->parents = a->children;
    a->children = (LightTable){0};
    for (size_t j = 0; j < pixels; j++) {
        a->unfollowed[j] = max3(image_rgb(session->flood, j) - a->followed[j], BLACK);
        a->followed[j] = BLACK;
    }
    return true;
}

/* Light that blur has spread too thin to follow stays in blocks of 2 x 2, which show as steps. A
 * last factor of each term evens them out, by 1 2 1 along each axis. */
static bool smooth_steps(Context *ctx, Size size, ProjectorTransport *T) {
    const uint32_t pixels = (uint32_t)pixel_count(size);
    for (Term *term = T->terms; term < T->terms + T->term_count; term++) {
        Matrix *K = &term->factors[term->count++].matrix;
        if (!matrix_new_sparse(ctx, pixels, pixels, 9 * (size_t)pixels, K))
            return false;
        for (uint32_t i = 0; i < pixels; i++) {
            Entry row[9];
            for (int k = 0; k < 9; k++) {
                const int across = k % 3 - 1, down = k / 3 - 1;
                const int x = clamp_i((int)(i % size.width) + across, 0, (int)size.width - 1),
                          y = clamp_i((int)(i / size.width) + down, 0, (int)size.height - 1);
                row[k] = entry_of((uint32_t)y * size.width + (uint32_t)x,
                                  splat3((across ? 0.25f : 0.5f) * (down ? 0.25f : 0.5f)));
            }
            matrix_set_row(K, i, row, entries_combine(row, 9));
        }
    }
    return true;
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const size_t pixels = pixel_count(session->camera);
    if (!calibrate_rig(ctx, session))
        return false;
    SCOPED(adaptive_free)
    Adaptive a = {.session = session,
                  .faintest = FAINTEST * session->white,
                  .unfollowed = allocate(ctx, pixels, sizeof(Rgb)),
                  .followed = allocate(ctx, pixels, sizeof(Rgb))};
    if (!a.unfollowed || !a.followed || !residuals_new(ctx, session, &a.residuals) ||
        !LIST_PUSH(ctx, &a.parents.blocks, (Block){0}))
        return false;
    for (a.level = 1; a.level < a.residuals.levels; a.level++)
        if (!shoot_round(ctx, &a))
            return false;

    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    Matrix *direct = &T->terms[0].factors[0].matrix;
    return matrix_from_triplets(ctx, &a.direct, 1, (uint32_t)pixel_count(session->projector),
                                (uint32_t)pixels, direct) &&
           residuals_finish(ctx, &a.residuals, session, T) &&
           (a.blurred <= 0 || smooth_steps(ctx, session->projector, T));
}

const Method ADAPTIVE_METHOD = {.name = "adaptive", .has_threshold = true, .measure = measure};
