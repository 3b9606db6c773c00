#include "photo/sphere/highlight.h"

#include "image/compare.h"

/* The sphere is searched in a grid of cells, REACH from its middle to its edge. */
enum { REACH = 20, CELLS = 2 * REACH + 1, NEAR_RING = 4, FAR_RING = 8, RING_CELLS = 24 };

/* A highlight has at least these shares of the usual strength, and of its own and its rival's. */
static const float LEAST_STRENGTH = 0.15f, LEAST_LEAD = 0.65f;

/* A lamp on the camera's side shows within this share of the radius. The table and the subject's
 * own glints are mirrored outside it. */
static const float FRONT = 0.72f, WHOLE = 0.95f;

typedef float Grid[CELLS][CELLS];

static Vec2 place_of(int x, int y) {
    return (Vec2){(float)(x - REACH) / REACH, (float)(y - REACH) / REACH};
}

static bool is_within(float reach, int x, int y) {
    return (float)((x - REACH) * (x - REACH) + (y - REACH) * (y - REACH)) < square(reach * REACH);
}

/* Each cell is the mean over twice its width. */
static void fill_grid(const Grey *photograph, const Outline *outline, Grid grid) {
    const int taps = 2 + (int)(2 * outline->radius / REACH);
    const float gap = 2.f / REACH / (float)taps, start = (gap - 2.f / REACH) / 2;
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++) {
            const Vec2 middle = place_of(x, y);
            float sum = 0;
            for (int j = 0; j < taps && is_within(WHOLE, x, y); j++)
                for (int i = 0; i < taps; i++)
                    sum +=
                        grey_at(photograph,
                                outline_point(outline, (Vec2){middle.x + start + gap * (float)i,
                                                              middle.y + start + gap * (float)j}));
            grid[y][x] = sum / (float)(taps * taps);
        }
}

typedef struct {
    int x[RING_CELLS], y[RING_CELLS];
} Ring;

static Ring ring_of(float radius) {
    Ring ring;
    for (int k = 0; k < RING_CELLS; k++) {
        const Vec2 offset = polar(radius, 2 * PI * (float)k / RING_CELLS);
        ring.x[k] = (int)lrintf(offset.x), ring.y[k] = (int)lrintf(offset.y);
    }
    return ring;
}

static float brightest_of(Grid grid, const Ring *ring, float reach, int x, int y) {
    float most = 0;
    for (int k = 0; k < RING_CELLS; k++)
        if (is_within(reach, x + ring->x[k], y + ring->y[k]))
            most = max_f(grid[y + ring->y[k]][x + ring->x[k]], most);
    return most;
}

static bool is_summit(Grid grid, int x, int y) {
    bool is_highest = true;
    for (int k = 0; k < 9; k++)
        is_highest &= grid[y + k / 3 - 1][x + k % 3 - 1] <= grid[y][x];
    return is_highest;
}

/* Edges and streaks run on into a ring round a cell, and a spot does not. */
static Highlight strongest_spot(Grid grid, float reach) {
    const Ring near = ring_of(NEAR_RING), far = ring_of(FAR_RING);
    Grid spots = {0};
    Highlight best = {0};
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++) {
            if (is_within(reach, x, y) && is_summit(grid, x, y))
                spots[y][x] = grid[y][x] - min_f(brightest_of(grid, &near, reach, x, y),
                                                 brightest_of(grid, &far, reach, x, y));
            if (spots[y][x] > best.strength)
                best = (Highlight){place_of(x, y), spots[y][x]};
        }
    for (int y = 0; y < CELLS; y++)
        for (int x = 0; x < CELLS; x++) {
            const Vec2 place = place_of(x, y);
            if (hypotf(place.x - best.place.x, place.y - best.place.y) * REACH > NEAR_RING + 1)
                best.rival = max_f(spots[y][x], best.rival);
        }
    return best;
}

static float middle_level(Grid grid) {
    float values[REACH * REACH];
    for (int k = 0; k < REACH * REACH; k++)
        values[k] = grid[REACH / 2 + k / REACH][REACH / 2 + k % REACH];
    return percentile(values, COUNT_OF(values), 0.5);
}

/* Less what the photographs share there. A few of them are enough to tell. */
static float own_light(const Greys *photographs, const Grey *photograph, Vec2 pixel) {
    const float value = grey_at(photograph, pixel);
    float least = value;
    for (size_t i = 0; i < photographs->count; i += 1 + photographs->count / 8)
        least = min_f(grey_at(&photographs->items[i], pixel), least);
    return value - least;
}

/* The window's ring beyond this gives the background. A wider ring takes in the highlight's glow.
 */
static const float EDGE_START = 0.85f;

/* The centroid takes what is above this share of the peak. Less is steadier, but drifts toward
 * reflections. */
static const float CORE_LEVEL = 0.4f;

/* The window's size in the highlight's radii. More takes in its neighbours. */
static const float WINDOW_RADII = 1.8f;

/* The centroid of its brighter part, in the photograph's own pixels. The window closes in on it. */
static Vec2 centre_of(const Greys *photographs, const Grey *photograph, const Outline *outline,
                      Vec2 place) {
    enum { TAPS = 33, ROUNDS = 6 };
    const float limit = hypotf(place.x, place.y) < FRONT - 1.f / REACH ? FRONT : 1;
    float reach = (float)NEAR_RING / REACH;
    for (int round = 0; round < ROUNDS; round++) {
        float values[TAPS * TAPS], peak = 0, edge = 0, edges = 0;
        Vec2 offsets[TAPS * TAPS];
        for (int k = 0; k < TAPS * TAPS; k++) {
            const int column = k % TAPS, row = k / TAPS;
            const Vec2 unit = {2.f * (float)column / (TAPS - 1) - 1,
                               2.f * (float)row / (TAPS - 1) - 1};
            const float distance = hypotf(unit.x, unit.y);
            offsets[k] = (Vec2){reach * unit.x, reach * unit.y};
            const Vec2 at = {place.x + offsets[k].x, place.y + offsets[k].y};
            values[k] = distance > 1 || hypotf(at.x, at.y) > limit
                            ? 0
                            : own_light(photographs, photograph, outline_point(outline, at));
            peak = max_f(values[k], peak);
            if (distance > EDGE_START && distance <= 1)
                edge += values[k], edges++;
        }
        const float floor = edge / edges + CORE_LEVEL * (peak - edge / edges);
        float total = 0, area = 0;
        Vec2 sum = {0};
        for (int k = 0; k < TAPS * TAPS; k++) {
            const float weight = max_f(values[k] - floor, 0);
            total += weight, area += weight > 0 ? square(2 * reach / (TAPS - 1)) : 0;
            sum.x += weight * offsets[k].x, sum.y += weight * offsets[k].y;
        }
        if (!(total > 0))
            break;
        place = (Vec2){place.x + sum.x / total, place.y + sum.y / total};
        reach = clamp_f(WINDOW_RADII * sqrtf(area / PI), 0.6f * reach, (float)FAR_RING / REACH);
    }
    return place;
}

bool find_highlights(Context *ctx, const Greys *photographs, const Outline *outline,
                     Highlight *highlights) {
    const size_t count = photographs->count;
    SCOPED_MEMORY Grid *grids = allocate(ctx, count, sizeof(Grid));
    SCOPED_MEMORY float *strengths = allocate(ctx, count, sizeof(float));
    if (!grids || !strengths)
        return false;
    Grid shared;
    for (size_t i = 0; i < count; i++) {
        fill_grid(&photographs->items[i], outline, grids[i]);
        for (int k = 0; k < CELLS * CELLS; k++) {
            float *least = &shared[k / CELLS][k % CELLS];
            *least = min_f(grids[i][k / CELLS][k % CELLS], i == 0 ? INFINITY : *least);
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < CELLS * CELLS; k++)
            grids[i][k / CELLS][k % CELLS] -= shared[k / CELLS][k % CELLS];
        const Highlight front = strongest_spot(grids[i], FRONT),
                        any = strongest_spot(grids[i], WHOLE);
        highlights[i] = front.strength > any.strength / 2 ? front : any;
        highlights[i].level = middle_level(grids[i]);
        strengths[i] = highlights[i].strength;
    }
    const float usual = percentile(strengths, count, 0.5);
    for (size_t i = 0; i < count; i++) {
        Highlight *h = &highlights[i];
        h->is_clear = h->strength > max_f(LEAST_STRENGTH * usual, h->level / 2) &&
                      h->strength > LEAST_LEAD * (h->strength + h->rival);
        if (h->is_clear)
            h->place = centre_of(photographs, &photographs->items[i], outline, h->place);
    }
    return true;
}

/* A sphere has a clear highlight in this share of the photographs. Less admits shiny subjects. */
static const float LEAST_CLEAR = 0.6f;

/* A sphere's highlights move by this share of its radius or more. Less admits fixed glints. */
static const float FULL_SPREAD = 0.08f;

float sphere_likeness(const Highlight *highlights, size_t count) {
    float sum = 0, clear = 0, squares = 0;
    Vec2 mean = {0};
    for (const Highlight *h = highlights; h < highlights + count; h++)
        if (h->is_clear) {
            sum += (h->strength - h->rival) / (h->strength + 4 * h->level), clear++;
            mean.x += h->place.x, mean.y += h->place.y;
            squares += square(h->place.x) + square(h->place.y);
        }
    if (clear < 3 || clear < LEAST_CLEAR * (float)count)
        return 0;
    const float spread =
        safe_sqrt(squares / clear - square(mean.x / clear) - square(mean.y / clear));
    return sum / (float)count * min_f(spread / FULL_SPREAD, 1);
}
