/* One projector pixel at a time. Each photograph is a column of T. */
#include "acquire/session/session.h"

enum { MOST_PIXELS = 512 * 512 };

static size_t slide_count(const Plan *plan) { return pixel_count(window_size(plan)); }

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size projector = window_size(plan);
    memset(slide, 0, pixel_count(projector));
    slide[index] = 1;
}

static bool accepts(Context *ctx, const Plan *plan, Size camera) {
    const size_t pixels = pixel_count(window_size(plan));
    if (pixels > MOST_PIXELS)
        return fail(ctx, LUMAT_ERROR_LIMIT,
                    "brute takes a photograph for each projector pixel, and %zu are past its limit "
                    "of %d; give it a window, or use robust",
                    pixels, MOST_PIXELS);
    return check_dense(ctx, plan, (double)pixels * (double)pixel_count(camera));
}

/* Every photograph has the one black frame taken off, so its noise adds up over all of them. They
 * must sum to the flood, which shows that error. */
static bool find_excess(Context *ctx, Session *session, Rgb *excess) {
    const size_t sources = pixel_count(session->projector), pixels = pixel_count(session->camera);
    SCOPED_MEMORY double *sums = allocate(ctx, 3 * pixels, sizeof(double));
    for (size_t i = 0; sums && i < sources; i++) {
        if (!session_shoot(ctx, session))
            return false;
        for (size_t k = 0; k < 3 * pixels; k++)
            sums[k] += session->photo->pixels[k];
    }
    for (size_t k = 0; sums && k < 3 * pixels; k++)
        excess[k / 3][k % 3] = (float)((sums[k] - session->flood->pixels[k]) / (double)sources);
    session->next = OPENING_FRAMES;
    return sums != NULL;
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const size_t sources = pixel_count(session->projector), pixels = pixel_count(session->camera);
    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    Matrix *columns = &T->terms[0].factors[0].matrix;
    SCOPED_MEMORY Entry *entries = allocate(ctx, pixels, sizeof(Entry));
    SCOPED_MEMORY Rgb *excess = allocate(ctx, pixels, sizeof(Rgb));
    if (!entries || !excess || !find_excess(ctx, session, excess) ||
        !matrix_new_dense(ctx, (uint32_t)sources, (uint32_t)pixels, columns))
        return false;
    for (uint32_t i = 0; i < sources; i++) {
        if (!session_shoot(ctx, session))
            return false;
        for (uint32_t j = 0; j < pixels; j++)
            entries[j] = entry_of(j, image_rgb(session->photo, j) - excess[j]);
        matrix_set_row(columns, i, entries, pixels);
    }
    return true;
}

const Method BRUTE_METHOD = {.name = "brute",
                             .most_flicker = 0.03f,
                             .most_ambient_flicker = 1e-5f,
                             .accepts = accepts,
                             .slide_count = slide_count,
                             .draw = draw,
                             .measure = measure};
