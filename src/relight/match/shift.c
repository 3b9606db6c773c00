/* Registration by edges. The subject's outline and its texture stay where they are under any light,
 * so the stage under a white sky shows where the target must have them. */
#include "relight/match/target.h"

#include "base/os/threads.h"
#include "image/compare.h"

enum { MOST_EDGES = 6000 };

/* A shift must make the edges this much stronger than none does. */
static const float CLEARLY_BETTER = 1.03f;

/* The pixels before and after it are `step` away. */
typedef struct {
    uint32_t pixel, step;
    float contrast;
} Edge;

typedef LIST(Edge) Edges;

static void edges_free(Edges *edges) { free(edges->items); }

/* Past a half it does not grow, so that a lamp behind the subject counts no more than its outline.
 */
static float contrast_at(const Image *picture, size_t pixel, size_t step) {
    const float a = sum3(image_rgb(picture, pixel - step)),
                b = sum3(image_rgb(picture, pixel + step));
    return min_f(max_f(fabsf(a - b) / (fabsf(a) + fabsf(b)), 0), 0.5f);
}

static Image *evenly_lit(Context *ctx, Relighter *relighter) {
    const LightStage stage = relighter->stage;
    SCOPED_IMAGE Image *white = image_filled(ctx, (Size){2, 1}, WHITE);
    SCOPED_IMAGE Image *picture = white ? stage_picture(ctx, stage, 4) : NULL;
    const Lighting lighting = {{white, .stamp = new_stamp()},
                               .dome_only = !stage.T->setup.has_fine};
    return picture && fill_frame(ctx, relighter, &lighting, (FrameOptions){.draft = true}, picture)
               ? TAKE(picture)
               : NULL;
}

/* Those that some of the rows and columns run across. */
static bool find_edges(Context *ctx, const Image *picture, uint32_t margin, Edges *edges) {
    const Size size = picture->size;
    const uint32_t gap = 1 + (uint32_t)(pixel_count(size) / (32 * (size_t)MOST_EDGES));
    for (uint32_t y = margin; y + margin < size.height; y++)
        for (uint32_t x = margin; x + margin < size.width; x++)
            for (uint32_t axis = X; axis <= Y; axis++) {
                if ((axis == X ? y : x) % gap != 0)
                    continue;
                Edge edge = {y * size.width + x, axis == X ? 1 : size.width};
                edge.contrast = contrast_at(picture, edge.pixel, edge.step);
                if (edge.contrast > 0.03f && !LIST_PUSH(ctx, edges, edge))
                    return false;
            }
    return true;
}

static bool keep_strongest(Context *ctx, Edges *edges) {
    if (edges->count <= MOST_EDGES)
        return true;
    SCOPED_MEMORY float *contrasts = allocate(ctx, edges->count, sizeof(float));
    if (!contrasts)
        return false;
    for (size_t k = 0; k < edges->count; k++)
        contrasts[k] = edges->items[k].contrast;
    const float least =
        percentile(contrasts, edges->count, 1 - (double)MOST_EDGES / (double)edges->count);
    size_t kept = 0;
    for (size_t k = 0; k < edges->count; k++)
        if (edges->items[k].contrast >= least)
            edges->items[kept++] = edges->items[k];
    edges->count = kept;
    return true;
}

typedef struct {
    const Image *picture;
    const Edges *edges;
    size_t reach;
    float *scores; /* For each shift, in rows of 2 reach + 1. */
} Scoring;

static bool score_row(Context *ctx, void *own_job, size_t row) {
    (void)ctx;
    const Scoring *job = own_job;
    const size_t side = 2 * job->reach + 1, width = job->picture->size.width;
    for (size_t k = 0; k < job->edges->count; k++) {
        const Edge *edge = &job->edges->items[k];
        const size_t first = edge->pixel + row * width - job->reach * (width + 1);
        for (size_t column = 0; column < side; column++)
            job->scores[row * side + column] +=
                edge->contrast * contrast_at(job->picture, first + column, edge->step);
    }
    return true;
}

bool find_shift(Context *ctx, Relighter *relighter, const Image *picture, int shift[2]) {
    const size_t reach = (size_t)clamp_i(
                     (int)min_size(picture->size.width, picture->size.height) / 100, 4, 16),
                 side = 2 * reach + 1;
    SCOPED_IMAGE Image *own = evenly_lit(ctx, relighter);
    SCOPED_MEMORY float *scores = own ? allocate(ctx, side * side, sizeof(float)) : NULL;
    SCOPED(edges_free) Edges edges = {0};
    if (!scores || !find_edges(ctx, own, (uint32_t)reach + 1, &edges) ||
        !keep_strongest(ctx, &edges) ||
        !parallel_for(ctx, NO_PROGRESS, side, score_row,
                      &(Scoring){picture, &edges, reach, scores}))
        return false;
    size_t best = reach * side + reach;
    scores[best] *= CLEARLY_BETTER;
    for (size_t k = 0; k < side * side; k++)
        best = scores[k] > scores[best] ? k : best;
    shift[X] = (int)(best % side) - (int)reach, shift[Y] = (int)(best / side) - (int)reach;

    /* A best at the search's own edge is a slope of the shading, and no peak. */
    if ((size_t)abs(shift[X]) == reach || (size_t)abs(shift[Y]) == reach)
        shift[X] = shift[Y] = 0;
    return true;
}
