/* All of T for a small window, from slides that each light half of it. It needs no direct light, so
 * it reads what the camera cannot see. With fewer photographs than pixels, T is smoothed. */
#include "acquire/multiplex/multiplex.h"
#include "acquire/session/session.h"
#include "base/jobs/parallel.h"

enum { MOST_PIXELS = 128 * 128, RUN = 64 };

static size_t all_slides(const Plan *plan) {
    return s_order((uint32_t)pixel_count(window_size(plan)));
}

static size_t slide_count(const Plan *plan) {
    const uint64_t budget = plan->opts.photographs;
    return budget ? min_size(all_slides(plan), budget - OPENING_FRAMES - CLOSING_FRAMES)
                  : all_slides(plan);
}

static bool is_complete(const Plan *plan) { return slide_count(plan) == all_slides(plan); }

/* Too few photographs cannot show the finer squares. */
static Frames spare_frames(const Plan *plan) {
    const size_t count = is_complete(plan) ? CHECK_FRAMES : 1;
    return (Frames){plan_slides(plan) - count, count};
}

static bool accepts(Context *ctx, const Plan *plan, Size camera) {
    const size_t pixels = pixel_count(window_size(plan));
    if (pixels > MOST_PIXELS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "hadamard measures at most %d projector pixels, not %zu; give it a window",
                    MOST_PIXELS, pixels);
    if (!is_complete(plan) && plan_own_slides(plan) > MOST_WALSH_PATTERNS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "hadamard takes at most %d photographs of this window, or else all %zu",
                    OPENING_FRAMES + MOST_WALSH_PATTERNS + CLOSING_FRAMES,
                    OPENING_FRAMES + all_slides(plan) + CLOSING_FRAMES);
    return check_dense(ctx, plan, (double)plan_own_slides(plan) * (double)pixel_count(camera));
}

/* A budget between the window's pixels and the S matrix's order shows some patterns twice. */
static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size size = window_size(plan);
    if (!is_complete(plan)) {
        walsh_draw(size, (index + 1) % pixel_count(size), slide);
        return;
    }
    const uint32_t order = (uint32_t)all_slides(plan);
    for (uint32_t i = 0; i < pixel_count(size); i++)
        slide[i] = s_lights(order, (uint32_t)index, i);
}

typedef struct {
    const Session *session;
    Multiplex pixels;
    Matrix *T;
} Decoding;

static bool decode_run(Context *ctx, void *job, size_t run) {
    const Decoding *own = job;
    const size_t first = run * RUN,
                 count = min_size(RUN, pixel_count(own->session->camera) - first);
    const uint32_t sources = own->pixels.sources;
    SCOPED_MEMORY float *light = multiplex_read(ctx, own->session, &own->pixels, first, count);
    SCOPED_MEMORY Entry *row = allocate(ctx, sources, sizeof(Entry));
    for (size_t k = 0; light && row && k < count; k++) {
        for (uint32_t i = 0; i < sources; i++)
            row[i] = entry_of(i, load3(light + 3 * (i * count + k)));
        matrix_set_row(own->T, (uint32_t)(first + k), row, sources);
    }
    return light && row;
}

static bool measure_all(Context *ctx, Session *session, Term *term) {
    const uint32_t sources = (uint32_t)pixel_count(session->projector),
                   pixels = (uint32_t)pixel_count(session->camera);
    *term = (Term){.count = 1};
    Decoding job = {session, .T = &term->factors[0].matrix};
    const bool ok =
        multiplex_new(ctx, session, OPENING_FRAMES, sources, false, &job.pixels) &&
        matrix_new_dense(ctx, pixels, sources, job.T) &&
        parallel_for(ctx, (Progress){"Finding T", 0, 1}, divide_up(pixels, RUN), decode_run, &job);
    multiplex_free(&job.pixels);
    return ok;
}

/* T = Y W, where Y has the patterns' pictures. A pattern of 1 and -1 is twice its slide, less
 * white. */
static bool measure_coarsest(Context *ctx, Session *session, Term *term) {
    const uint32_t pixels = (uint32_t)pixel_count(session->camera),
                   patterns = (uint32_t)min_size(plan_own_slides(session->plan) + 1,
                                                 pixel_count(session->projector));
    *term = (Term){.count = 2, .factors = {{.transposed = true}, {.transposed = true}}};
    SCOPED_MEMORY Entry *row = allocate(ctx, pixels, sizeof(Entry));
    if (!row || !matrix_new_dense(ctx, patterns, pixels, &term->factors[0].matrix))
        return false;
    for (uint32_t k = 0; k < patterns; k++) {
        if (k > 0 && !session_shoot(ctx, session))
            return false;
        for (uint32_t j = 0; j < pixels; j++)
            row[j] = entry_of(j, 2 * image_rgb(k > 0 ? session->photo : session->flood, j) -
                                     image_rgb(session->flood, j));
        matrix_set_row(&term->factors[0].matrix, k, row, pixels);
    }
    return walsh_inverse(ctx, session->projector, patterns, &term->factors[1].matrix);
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    return (is_complete(session->plan) ? measure_all : measure_coarsest)(
        ctx, session, &T->terms[T->term_count++]);
}

const Method HADAMARD_METHOD = {.name = "hadamard",
                                .fewest_photographs = OPENING_FRAMES + CLOSING_FRAMES + 2,
                                .most_photographs = UINT64_MAX,
                                .spare_frames = spare_frames,
                                .is_checked = true,
                                .reads_bands = true,
                                .most_flicker = 0.002f,
                                .most_ambient_flicker = 0.002f,
                                .accepts = accepts,
                                .slide_count = slide_count,
                                .draw = draw,
                                .measure = measure};
