/* One projector pixel at a time. Each photograph is a column of T. */
#include "acquire/method.h"

#include <unistd.h>

static size_t slide_count(Size projector) { return pixel_count(projector); }

static void draw(Size projector, size_t index, uint8_t *slide) {
    memset(slide, 0, pixel_count(projector));
    slide[index] = 1;
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const size_t sources = pixel_count(session->projector), pixels = pixel_count(session->camera);
    const double bytes = 3.0 * sizeof(Half) * (double)sources * (double)pixels;
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > memory)
        return fail(ctx, LUMAT_ERROR_MEMORY,
                    "brute force needs %.0f GB for these sizes, and this machine has %.0f GB; use "
                    "adaptive or hybrid",
                    bytes / 1e9, memory / 1e9);

    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    Matrix *columns = &T->terms[0].factors[0].matrix;
    SCOPED_MEMORY Entry *entries = allocate(ctx, pixels, sizeof(Entry));
    if (!entries || !matrix_new_dense(ctx, (uint32_t)sources, (uint32_t)pixels, columns))
        return false;
    for (uint32_t i = 0; i < sources; i++) {
        if (!session_shoot_next(ctx, session))
            return false;
        for (uint32_t j = 0; j < pixels; j++)
            entries[j] = entry_of(j, image_rgb(session->photo, j));
        matrix_set_row(columns, i, entries, pixels);
    }
    return true;
}

const Method BRUTE_METHOD = {
    .name = "brute", .slide_count = slide_count, .draw = draw, .measure = measure};
