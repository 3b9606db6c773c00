#include "relight/match/lamp_search.h"

/* In radians. Anything wider is left to the sky. */
static const float FIRST_STEP = 0.06f, LAST_STEP = 0.003f, WIDEST = 0.26f;

/* A lamp shows clearly if it explains this much of what is left, and gives this much of the
 * picture, whose length is 1.
 */
static const float LEAST_EXPLAINED = 0.1f, LEAST_GIVEN = 0.03f;
enum { MOST_UNASKED = 5, COLUMNS_OF_LAMP = 3 };

/* It takes a channel at a time, so that the column stays in the nearest cache. */
HOT_LOOP(void, project_out, (const LampSearch *search, size_t count, float *column), search, count,
         column) {
    const size_t rows = search->A->rows;
    for (size_t c = 0; c < 3; c++)
        for (size_t k = 0; k < count; k++) {
            const float *q = search->basis + k * column_floats(search->A) + c * rows;
            add_scaled(column + c * rows, -inner_product(q, column + c * rows, rows), q, rows);
        }
}

/* The new column is the basis's next. A channel that adds nothing is left as zeros. */
static void extend_basis(LampSearch *search, const float *column) {
    const LightResponse *A = search->A;
    float *q = search->basis + search->basis_count * column_floats(A);
    const Rgb before = column_product(A, column, column);
    memmove(search->column, column, column_floats(A) * sizeof(float));
    for (int twice = 0; twice < 2; twice++)
        project_out(search, search->basis_count, search->column);
    const Rgb left = column_product(A, search->column, search->column);
    Rgb factor = BLACK;
    for (size_t c = 0; c < 3; c++)
        factor[c] = left[c] > 1e-9f * before[c] + 1e-35f ? 1 / sqrtf(left[c]) : 0;
    memset(q, 0, column_floats(A) * sizeof(float));
    add_column(A, q, factor, search->column);
    search->basis_count++;
}

bool lamp_search_new(Context *ctx, const LightResponse *A, const float *sky, size_t sky_count,
                     LampSearch *search) {
    *search = (LampSearch){
        A,
        new_columns(ctx, A, sky_count + (size_t)COLUMNS_OF_LAMP * LUMAT_MOST_FOUND_LAMPS),
        sky_count,
        0,
        new_columns(ctx, A, 1),
        new_columns(ctx, A, 1)};
    const bool ok = search->basis && search->residual && search->column;
    for (size_t k = 0; ok && k < sky_count; k++)
        extend_basis(search, sky + k * column_floats(A));
    return ok;
}

void lamp_search_free(LampSearch *search) {
    free(search->basis);
    free(search->residual);
    free(search->column);
}

static bool white_column(Context *ctx, LampSearch *search, DistantLamp lamp) {
    lamp.irradiance = WHITE;
    return lamp_column(ctx, search->A, &lamp, search->column);
}

/* The residual becomes what neither the sky nor any other lamp can explain, even by moving a
 * little. So lamps whose light overlaps need not creep toward their places in turns. */
static bool leave_out(Context *ctx, LampSearch *search, const float *wanted, size_t left_out,
                      bool others_move) {
    search->basis_count = search->sky_count;
    for (size_t n = 0; n < COLUMNS_OF_LAMP * search->count; n++) {
        DistantLamp lamp = search->lamps[n / COLUMNS_OF_LAMP];
        const Frame frame = frame_around(lamp.direction);
        const Vec3 moves[COLUMNS_OF_LAMP] = {BLACK, frame.s, frame.t};
        lamp.direction = normalize(lamp.direction + FIRST_STEP / 2 * moves[n % COLUMNS_OF_LAMP]);
        if (n / COLUMNS_OF_LAMP == left_out ||
            (n % COLUMNS_OF_LAMP > 0 && (!others_move || search->A->dome->has_rim)))
            continue;
        if (!white_column(ctx, search, lamp))
            return false;
        extend_basis(search, search->column);
    }
    memcpy(search->residual, wanted, column_floats(search->A) * sizeof(float));
    project_out(search, search->basis_count, search->residual);
    return true;
}

static float explained_by(const LampSearch *search, const float *column, Rgb *irradiance) {
    *irradiance = nearest_factor(search->A, column, search->residual);
    return dot(*irradiance, column_product(search->A, column, search->residual));
}

typedef struct {
    DistantLamp lamp;
    float explained;
} Trial;

/* It replaces the best if it explains more than `margin` times as much. */
static bool try_lamp(Context *ctx, LampSearch *search, DistantLamp lamp, float margin,
                     Trial *best) {
    if (!white_column(ctx, search, lamp))
        return false;
    project_out(search, search->basis_count, search->column);
    const float explained = explained_by(search, search->column, &lamp.irradiance);
    if (explained > margin * best->explained)
        *best = (Trial){lamp, explained};
    return true;
}

/* Tries a step either way: across, up or in size. It grows only for a clear gain. */
static bool step_lamp(Context *ctx, LampSearch *search, int axis, float step, Trial *best) {
    const Trial start = *best;
    const Frame frame = frame_around(start.lamp.direction);
    for (int sign = -1; sign <= 1 && best->explained == start.explained; sign += 2) {
        DistantLamp lamp = start.lamp;
        if (axis < 2)
            lamp.direction =
                normalize(lamp.direction + (float)sign * step * (axis ? frame.s : frame.t));
        else if ((lamp.radius = clamp_f(lamp.radius + (float)sign * step, 0, WIDEST)) ==
                 start.lamp.radius)
            continue;
        if (!try_lamp(ctx, search, lamp, lamp.radius > start.lamp.radius ? 1.0005f : 1, best))
            return false;
    }
    return true;
}

/* A compass search. A dome with no fine lights cannot tell a lamp's size. */
static bool move_lamp(Context *ctx, LampSearch *search, float step, Trial *best) {
    const bool has_size = search->A->dome->lights >= BASE_LIGHTS;
    best->explained = -1;
    bool ok = try_lamp(ctx, search, best->lamp, 1, best);
    for (int n = 0; ok && step > LAST_STEP && n < 40; n++) {
        const float before = best->explained;
        for (int axis = 0; ok && axis < (has_size && step > 2 * LAST_STEP ? 3 : 2); axis++)
            ok = step_lamp(ctx, search, axis, step, best);
        step /= best->explained > before ? 1 : 2;
    }
    return ok;
}

bool polish_lamps(Context *ctx, LampSearch *search, const float *wanted, float step) {
    for (size_t k = 0; k < search->count; k++) {
        Trial best = {search->lamps[k]};
        if (!leave_out(ctx, search, wanted, k, true) || !move_lamp(ctx, search, step, &best))
            return false;
        search->lamps[k] = best.lamp;
    }
    return true;
}

typedef struct {
    const LampSearch *search;
    const LightResponse *coarse;
    Rgb *sizes; /* Each light's squared length, less what the sky can explain. */
} Candidates;

static bool measure_candidate(Context *ctx, void *job, size_t light) {
    (void)ctx;
    const Candidates *all = job;
    const LightResponse *A = all->search->A;
    const float *column = column_at(all->coarse, light);
    const Rgb whole = column_product(A, column, column);
    all->sizes[light] = whole;
    for (size_t k = 0; k < all->search->sky_count; k++) {
        const Rgb along = column_product(A, all->search->basis + k * column_floats(A), column);
        all->sizes[light] -= along * along;
    }
    all->sizes[light] = max3(all->sizes[light], 1e-4f * whole);
    return true;
}

/* The light that a lamp would put where the picture has less, or a little below 0 if there is none.
 */
static bool find_excess(Context *ctx, LampSearch *search, const DistantLamp *lamp,
                        const float *wanted, float *excess) {
    if (!lamp_column(ctx, search->A, lamp, search->column))
        return false;
    *excess = 0;
    for (size_t i = 0; i < column_floats(search->A); i++)
        *excess +=
            square(max_f(search->column[i] - wanted[i], 0)) - 0.01f * search->column[i] * wanted[i];
    return true;
}

/* On a matte ball, lamps from opposite sides have the same terminator, and differ only smoothly. */
static bool choose_side(Context *ctx, LampSearch *search, const float *wanted, Trial *best) {
    Trial opposite = {best->lamp, -1};
    opposite.lamp.direction *= -1;
    float own = 0, other = 0;
    if (!try_lamp(ctx, search, opposite.lamp, 1, &opposite) ||
        (opposite.explained > 0.3f * best->explained &&
         !(find_excess(ctx, search, &best->lamp, wanted, &own) &&
           find_excess(ctx, search, &opposite.lamp, wanted, &other))))
        return false;
    if (other < own)
        *best = opposite;
    return other >= own || move_lamp(ctx, search, FIRST_STEP / 4, best);
}

/* Lamp k starts again from the best of all directions, and stays there if that is better. */
static bool place_lamp(Context *ctx, LampSearch *search, const Candidates *all, const float *wanted,
                       size_t k, Trial *best) {
    if (!leave_out(ctx, search, wanted, k, false))
        return false;
    float most = -1;
    for (size_t light = 0; light < all->coarse->dome->lights; light++) {
        const Rgb along = positive_part(
            column_product(search->A, column_at(all->coarse, light), search->residual));
        const float explained = sum3(safe_divide(along * along, all->sizes[light]));
        if (explained > most)
            most = explained, best->lamp = (DistantLamp){dome_direction(all->coarse->dome, light)};
    }
    best->explained = -1;
    return try_lamp(ctx, search, best->lamp, 1, best) &&
           (k == search->count || try_lamp(ctx, search, search->lamps[k], 1, best)) &&
           move_lamp(ctx, search, FIRST_STEP, best) && choose_side(ctx, search, wanted, best);
}

static bool shows_clearly(Context *ctx, LampSearch *search, const Trial *trial, bool *shows) {
    const LightResponse *A = search->A;
    if (!lamp_column(ctx, A, &trial->lamp, search->column))
        return false;
    *shows = trial->explained >
                 LEAST_EXPLAINED * sum3(column_product(A, search->residual, search->residual)) &&
             sum3(column_product(A, search->column, search->column)) > square(LEAST_GIVEN);
    return true;
}

bool find_lamps(Context *ctx, LampSearch *search, const LightResponse *coarse, const float *wanted,
                size_t count) {
    SCOPED_MEMORY Rgb *sizes = allocate(ctx, coarse->dome->lights, sizeof(Rgb));
    Candidates all = {search, coarse, sizes};
    if (!sizes || !parallel_for(ctx, NO_PROGRESS, coarse->dome->lights, measure_candidate, &all))
        return false;
    Trial best;
    for (bool shows = true; shows && search->count < (count ? count : MOST_UNASKED);) {
        if (!place_lamp(ctx, search, &all, wanted, search->count, &best) ||
            (count == 0 && !shows_clearly(ctx, search, &best, &shows)))
            return false;
        if (shows)
            search->lamps[search->count++] = best.lamp;
    }

    /* An early lamp may have settled between two true ones. */
    for (size_t n = 0; count > 1 && n < 2 * count; n++) {
        if ((n % count == 0 && !polish_lamps(ctx, search, wanted, FIRST_STEP)) ||
            !place_lamp(ctx, search, &all, wanted, n % count, &best))
            return false;
        search->lamps[n % count] = best.lamp;
    }
    return true;
}
