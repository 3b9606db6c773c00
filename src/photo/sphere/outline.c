/* The edge that is nearest to a circle, to a fraction of a pixel. */
#include "photo/sphere/highlight.h"

enum { ANGLES = 48 };

/* In pixels. */
static const float FINEST_GAP = 0.6f;

typedef struct {
    float inside, outside;
} Sides;

typedef struct {
    Vec2 inside, outside;
} Crossing;

static Crossing crossing_at(const Outline *outline, float angle, float gap) {
    return (Crossing){outline_point(outline, polar(1 - gap / outline->radius, angle)),
                      outline_point(outline, polar(1 + gap / outline->radius, angle))};
}

static Sides sides_of(const Grey *photograph, Crossing crossing) {
    return (Sides){grey_at(photograph, crossing.inside) / photograph->mean,
                   grey_at(photograph, crossing.outside) / photograph->mean};
}

/* The root keeps a short, strong edge from outweighing the rest. */
static float edge_strength(const Greys *photographs, const Outline *outline, float gap) {
    float sum = 0;
    for (int k = 0; k < ANGLES; k++) {
        const Crossing crossing = crossing_at(outline, 2 * PI * (float)k / ANGLES, gap);
        float steps = 0;
        for (size_t i = 0; i < photographs->count; i++) {
            const Sides sides = sides_of(&photographs->items[i], crossing);
            steps += square(min_f(fabsf(sides.inside - sides.outside), 2));
        }
        sum += sqrtf(sqrtf(steps));
    }
    return sum;
}

static Outline climb(const Greys *photographs, Outline outline, float gap, float step) {
    float best = edge_strength(photographs, &outline, gap);
    for (int tries = 0, failures = 0; tries < 36 && failures < 6; tries++) {
        Outline next = outline;
        float *const numbers[] = {&next.centre.x, &next.centre.y, &next.radius};
        *numbers[tries / 2 % 3] += tries % 2 ? step : -step;
        const float strength = next.radius > 2 ? edge_strength(photographs, &next, gap) : 0;
        failures = strength > best ? 0 : failures + 1;
        if (strength > best)
            best = strength, outline = next;
    }
    return outline;
}

static Outline fit_from(const Greys *photographs, Outline outline, float step) {
    const float least_gap = max_f(FINEST_GAP, outline.radius / 100);
    for (int round = 0; round < 5; round++, step /= 2)
        outline = climb(photographs, outline, max_f(step, least_gap), step);
    return outline;
}

Outline fit_outline(const Greys *photographs, Outline outline) {
    return fit_from(photographs, outline, outline.radius / 20);
}

/* A ball is dark if most of its rim has less than this share of the light beside it. */
static const float DARK_RIM = 0.35f;

Outline settle_dark_outline(const Greys *photographs, Outline outline) {
    size_t dark = 0;
    for (int k = 0; k < ANGLES; k++) {
        const Crossing crossing = crossing_at(&outline, 2 * PI * (float)k / ANGLES, 1.5f);
        for (size_t i = 0; i < photographs->count; i++) {
            const Sides sides = sides_of(&photographs->items[i], crossing);
            dark += sides.inside < DARK_RIM * sides.outside;
        }
    }
    return 2 * dark > ANGLES * photographs->count ? fit_from(photographs, outline, 0.5f) : outline;
}
