/* A sphere's outline, to a fraction of a pixel. */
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

/* It keeps noise in the dark from passing for contrast, and hides faint edges there. */
static const float DARK_FLOOR = 0.05f;

/* From -1 to 1, and positive if the inside is brighter. */
static float contrast(Sides sides) {
    return (sides.inside - sides.outside) / (sides.inside + sides.outside + DARK_FLOOR);
}

/* Away from the lamp, a shadow starts at a sphere's outline, and can only end outside it. */
static float shadow_onset(const Greys *photographs, const Highlight *highlights,
                          const Outline *outline, float gap) {
    enum { RAYS = 9 };
    float sum = 0, count = 0;
    for (size_t i = 0; i < photographs->count; i++)
        for (int k = 0; highlights[i].is_clear && k < RAYS; k++, count++) {
            const float away = atan2f(-highlights[i].place.y, -highlights[i].place.x);
            const float angle = away + 2 * ((float)k / (RAYS - 1) - 0.5f);
            sum += contrast(sides_of(&photographs->items[i], crossing_at(outline, angle, gap)));
        }
    return sum / max_f(count, 1);
}

/* No angle counts for more than this, so that one cast shadow cannot pass for a rim. */
static const float MOST_DARKENING = 0.15f;

/* A sphere on a stick has no shadow beside it, but is darker than the table all the way round. A
 * holder would be too, but the sphere's shadow would fall on that. */
static float mirrored_ring(const Greys *photographs, const Highlight *highlights,
                           const Outline *outline, float gap) {
    float darkening = 0, toward = 0, away = 0;
    for (int k = 0; k < ANGLES; k++) {
        const float angle = 2 * PI * (float)k / ANGLES;
        const Crossing crossing = crossing_at(outline, angle, gap);
        const Vec2 unit = polar(1, angle);
        float sum = 0;
        for (size_t i = 0; i < photographs->count; i++) {
            const Sides sides = sides_of(&photographs->items[i], crossing);
            const bool faces_lamp =
                highlights[i].place.x * unit.x + highlights[i].place.y * unit.y > 0;
            sum -= contrast(sides), *(faces_lamp ? &toward : &away) += sides.inside;
        }
        darkening += min_f(sum / (float)photographs->count, MOST_DARKENING) / ANGLES;
    }
    return away > 0.75f * toward ? darkening : 0;
}

/* A wider rim needs this much. Less finds fainter rims, and false ones. */
static const float LEAST_DARKENING = 0.08f;

Outline look_past_horizon(const Greys *photographs, const Highlight *highlights, Outline found) {
    enum { STEPS = 40 };
    const float gap = max_f(FINEST_GAP, found.radius / 25);
    Outline best = found;
    float most = LEAST_DARKENING;
    for (int k = 0; k <= STEPS; k++) {
        Outline wider = found;
        wider.radius *= 1.12f + 0.4f * (float)k / STEPS;
        if (wider.radius < found.radius + 3 * gap)
            continue;
        const float evidence = max_f(shadow_onset(photographs, highlights, &wider, gap),
                                     mirrored_ring(photographs, highlights, &wider, gap));
        if (evidence > most)
            most = evidence, best = wider;
    }
    return fit_from(photographs, best, gap);
}
