/* The slides that vary along one axis alone, and what a lobe of direct light reads from them.
 *
 * Along an axis, a lobe is a tent round its place, blurred by a kernel whose variance is its
 * spread. With no spread and a whole place, it is one pixel. */
#pragma once

#include "acquire/session/plan.h"

enum { MOST_STRIPES = 48, SPREAD_LEVELS = 13, LONGEST_KERNEL = 65 };

/* A projector's errors in a wave of this period, or a longer one, can move a lobe by a pixel. */
enum { LONG_WAVE = 16 };

static const float SPREADS[SPREAD_LEVELS] = {0,    0.3f, 0.6f, 1,  1.6f, 2.5f, 4,
                                             6.5f, 10,   16,   25, 40,   64};

/* What the tent adds to a lobe's spread. */
static inline float tent_variance(float place) {
    const float part = place - floorf(place);
    return part * (1 - part);
}

/* Returns the radius. The middle tap is taps[radius]. */
int spread_kernel(float spread, float taps[LONGEST_KERNEL]);

/* Light that a blur would take off the projector is folded back. */
static inline int folded(int place, int extent) {
    return clamp_i(place < 0         ? -1 - place
                   : place >= extent ? 2 * extent - 1 - place
                                     : place,
                   0, extent - 1);
}

typedef struct {
    uint32_t extent;
    size_t first, count; /* Its slides among the stripes of both axes. */
    size_t period;       /* Of its shortest wave, in pixels, or 0 if it has none. */
    uint8_t *colours;    /* [slide][place], as in a slide. */
    float *light;        /* [level][place][slide], less the slide's mean. */
    float *templates;    /* [slide][place]: weighted, and of unit length at each place. */

    /* Places in a row that no slide tells apart are a run. Each place has its run's. */
    float *run_centres, *run_lengths;
} Axis;

/* Declare it SCOPED(stripes_free). */
typedef struct {
    Axis axes[2];
    size_t count;
    size_t frames[2 * MOST_STRIPES];
    float means[2 * MOST_STRIPES];
    float coarseness[2 * MOST_STRIPES]; /* The variance that is left to bounced light. */
    bool has_greys;

    /* Among waves, a black and white slide tells only which crest. Its edges are not trusted. */
    bool is_rough[2 * MOST_STRIPES];
    float gamma; /* The projector raises a slide's light to this power. */
} Stripes;

/* From the plan's first `frames` slides. It fails if they cannot locate a pixel. */
bool stripes_new(Context *ctx, const Plan *plan, size_t frames, Stripes *stripes);
void stripes_free(Stripes *stripes);

void stripes_set_gamma(Stripes *stripes, float gamma);

/* Sets what stripes_search() looks for: lobes of this spread, with this weight for each slide. */
void stripes_aim(Stripes *stripes, const float spread[2], const float *weights);

/* The place whose stripes are most like these contrasts. `scores` has room for every place. */
float stripes_search(const Axis *axis, const float *contrasts, float *scores);

/* A lobe's light under each of an axis's slides, less the slide's mean, and its derivatives. */
typedef struct {
    float value[MOST_STRIPES], by_place[MOST_STRIPES], by_spread[MOST_STRIPES];
} Trace;

static inline void trace_lobe(const Axis *axis, float place, float spread, Trace *trace) {
    size_t level = 0;
    while (level + 2 < SPREAD_LEVELS && spread >= SPREADS[level + 1])
        level++;
    const size_t count = axis->count,
                 x = min_size((size_t)place, axis->extent - 1 - (axis->extent > 1));
    const float per_spread = 1 / (SPREADS[level + 1] - SPREADS[level]), s = place - (float)x,
                t = (spread - SPREADS[level]) * per_spread;
    const float *sharp = axis->light + (level * (axis->extent + 1) + x) * count,
                *soft = sharp + (axis->extent + 1) * count;
    for (size_t k = 0; k < count; k++) {
        const float sharp_step = sharp[count + k] - sharp[k], soft_step = soft[count + k] - soft[k],
                    from = sharp[k] + s * sharp_step, change = soft[k] + s * soft_step - from;
        trace->value[k] = from + t * change;
        trace->by_place[k] = sharp_step + t * (soft_step - sharp_step);
        trace->by_spread[k] = change * per_spread;
    }
}
