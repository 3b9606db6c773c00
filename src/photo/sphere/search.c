#include "photo/sphere/search.h"

#include "base/jobs/parallel.h"
#include "photo/sphere/highlight.h"

enum { MOST_TRIED = 48, TRIED_RADIUS = 40 };

static const float LEAST_EDGE = 0.35f, LEAST_SCORE = 0.35f;

/* Its edge becomes its score. A large one is tried in smaller pictures. */
static bool try_circle(Context *ctx, const Greys *photographs, Circle *circle) {
    if (circle->outline.radius > TRIED_RADIUS) {
        SCOPED(greys_free) Greys halved = {0};
        circle->outline = outline_within(circle->outline, (Vec2){0}, 2);
        const bool ok = greys_halve(ctx, photographs, &halved) && try_circle(ctx, &halved, circle);
        circle->outline = outline_without(circle->outline, (Vec2){0}, 2);
        return ok;
    }
    SCOPED_MEMORY Highlight *highlights = allocate(ctx, photographs->count, sizeof(Highlight));
    circle->outline = fit_outline(photographs, circle->outline);
    if (!highlights || !find_highlights(ctx, photographs, &circle->outline, highlights))
        return false;
    circle->edge *= sphere_likeness(highlights, photographs->count);
    return true;
}

typedef struct {
    const Greys *photographs;
    Circles circles;
} Search;

static bool try_one(Context *ctx, void *job, size_t k) {
    const Search *search = job;
    return try_circle(ctx, search->photographs, &search->circles.items[k]);
}

bool search_for_sphere(Context *ctx, const Greys *photographs, Outline *sphere) {
    Search search = {photographs};
    bool ok = find_circles(ctx, photographs, LEAST_EDGE, &search.circles);
    const size_t count = min_size(search.circles.count, MOST_TRIED);
    ok = ok && parallel_for(ctx, NO_PROGRESS, count, try_one, &search);
    Circle best = {.edge = LEAST_SCORE};
    for (size_t k = 0; ok && k < count; k++)
        best = search.circles.items[k].edge > best.edge ? search.circles.items[k] : best;
    *sphere = best.outline;
    free(search.circles.items);
    return ok;
}
