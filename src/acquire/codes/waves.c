/* Few slides, for scenes whose light is mostly diffuse.
 *
 * 1. A cosine and a sine of three periods along each axis. Bounced light hardly follows them.
 * 2. The signs of the lowest cosine modes, for bounced light. Dark dots or lines in them show their
 *    gains. Those with lines vary along one axis, so they help to tell the waves' crests apart.
 * 3. Random squares for T to predict, and white and black again. */
#include "acquire/decode/decode.h"
#include "base/jobs/parallel.h"

enum { WAVES = 12, FEWEST = 16, USUAL = 32, MOST = 96, DOT_PERIOD = 11, DOT = 5, LINE = 3 };

/* In tenths of a pixel. Of all such threes, these keep places the furthest from looking alike. */
static const uint32_t PERIODS[] = {71, 117, 190};

/* Past this, too many places look nearly alike, so a longer side has longer waves. */
enum { LONGEST_SIDE = 1400 };

/* Where each part of the slides starts, and where they end. */
typedef struct {
    size_t checks, white, end;
} Parts;

static Parts parts_of(const Plan *plan) {
    const size_t end = (plan->opts.photographs ? plan->opts.photographs : USUAL) - OPENING_FRAMES,
                 each = end < 22 ? 1 : 2;
    return (Parts){end - 2 * each, end - each, end};
}

static size_t slide_count(const Plan *plan) { return parts_of(plan).end; }

static Frames spare_frames(const Plan *plan) {
    const Parts parts = parts_of(plan);
    return (Frames){OPENING_FRAMES + parts.checks, parts.white - parts.checks};
}

static uint32_t scale_of(uint32_t side) { return (uint32_t)divide_up(side, LONGEST_SIDE); }

static void draw_wave(Size size, size_t index, uint8_t *slide) {
    const int axis = index < WAVES / 2 ? X : Y;
    const uint32_t extent = axis == X ? size.width : size.height,
                   period = PERIODS[index % (WAVES / 2) / 2] * scale_of(extent);
    for (uint32_t x = 0; x < extent; x++) {
        const double phase =
            2 * M_PI * ((double)(10 * x % period) / period - (double)(index % 2) / 4);
        const uint8_t colour = palette_grey((float)(1 + cos(phase)) / 2);
        memset(slide + (axis == X ? x : (size_t)x * size.width), colour,
               axis == X ? 1 : size.width);
    }
    for (size_t y = 1; axis == X && y < size.height; y++)
        memcpy(slide + y * size.width, slide, size.width);
}

/* Modes are in the order of their frequencies, and then of `across`. The first is plain white. */
static void find_mode(Size size, size_t index, uint32_t *across, uint32_t *down) {
    uint64_t last = 0;
    for (size_t found = 0; found <= index; found++) {
        uint64_t next = UINT64_MAX;
        for (uint64_t u = 0; u <= index + 1; u++)
            for (uint64_t v = 0; v <= index + 1; v++) {
                const uint64_t key =
                    (u * size.height * u * size.height + v * size.width * v * size.width) * MOST +
                    u;
                if (key > last && key < next)
                    next = key, *across = (uint32_t)u, *down = (uint32_t)v;
            }
        last = next;
    }
}

/* Whether a cosine with this many half waves is negative at a pixel. */
static bool is_negative(uint32_t halves, uint32_t x, uint32_t extent) {
    return ((uint64_t)halves * (2 * x + 1) + extent) / (2 * (uint64_t)extent) % 2;
}

static void draw_mode(Size size, size_t index, uint8_t *slide) {
    uint32_t across = 0, down = 0;
    find_mode(size, index, &across, &down);
    const uint32_t scale = scale_of(size.width), period = DOT_PERIOD * scale,
                   width = across == 0 ? period : (down == 0 ? LINE : DOT) * scale,
                   height = down == 0 ? period : (across == 0 ? LINE : DOT) * scale;
    for (uint32_t y = 0; y < size.height; y++, slide += size.width) {
        const bool sign = is_negative(down, y, size.height);
        if (y >= period && sign == is_negative(down, y - period, size.height)) {
            memcpy(slide, slide - (size_t)period * size.width, size.width);
            continue;
        }
        for (uint32_t x = 0; x < size.width; x++)
            slide[x] = is_negative(across, x, size.width) == sign &&
                       !(y % period < height && x % period < width);
    }
}

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size size = window_size(plan);
    const Parts parts = parts_of(plan);
    if (index < WAVES)
        draw_wave(size, index, slide);
    else if (index < parts.checks)
        draw_mode(size, index - WAVES, slide);
    else if (index < parts.white)
        draw_random_squares(size, CHECK_FRAMES - 1 - (parts.white - 1 - index), slide);
    else
        memset(slide, index == parts.white ? LIT : UNLIT, pixel_count(size));
}

const Method WAVES_METHOD = {.name = "waves",
                             .judges_dual = true,
                             .fewest_photographs = FEWEST,
                             .most_photographs = MOST,
                             .is_quick = true,
                             .reads_bands = true,
                             .accepts = can_decode,
                             .spare_frames = spare_frames,
                             .slide_count = slide_count,
                             .draw = draw,
                             .measure = decode_slides};
