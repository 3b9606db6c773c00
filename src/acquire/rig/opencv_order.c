/* OpenCV's Gray codes are lumat's, but programs put the black and white frames, and the inverses,
 * where they like. */
#include "acquire/codes/gray_code.h"
#include "acquire/rig/rigs.h"
#include "base/jobs/parallel.h"
#include "base/math/hash.h"
#include "image/formats/codec.h"

enum { MOST_FRAMES = 72, SAMPLES = 512 };

/* Fractions of the step from black to white. A pair of frames is flat if their means differ by more
 * than FLAT, and striped if by less than STRIPED. A camera's curve may put their sum off by SLACK.
 */
static const float FLAT = 0.85f, STRIPED = 0.6f, SLACK = 0.35f;

typedef struct {
    const char *folder;
    const Names *names;
    Decoding decoding;
    size_t count, brackets; /* The frames, and the photographs of each. */
    float means[MOST_FRAMES];
    float (*samples)[SAMPLES]; /* Some pixels of each frame. */
    size_t column_pairs;
} FrameList;

static bool measure_frame(Context *ctx, void *job, size_t index) {
    FrameList *frames = job;
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%s", frames->folder, frames->names->items[index * frames->brackets]);
    SCOPED_IMAGE Image *photo = path ? image_read(ctx, path, frames->decoding) : NULL;
    if (!photo)
        return false;
    double sum = 0;
    for (size_t j = 0; j < pixel_count(photo->size); j++)
        sum += brightness_at(photo, j);
    frames->means[index] = (float)(sum / (double)pixel_count(photo->size));
    for (size_t k = 0; k < SAMPLES; k++)
        frames->samples[index][k] =
            brightness_at(photo, (mix_bits(k + 1) >> 32) * pixel_count(photo->size) >> 32);
    return true;
}

typedef enum { IN_PAIRS, INVERSES_LAST, INVERSES_AFTER_EACH_AXIS, LAYOUTS } Layout;

/* Lists the frames in lumat's order. */
static void arrange(const FrameList *frames, size_t black, size_t white, Layout layout,
                    size_t *order) {
    size_t codes[MOST_FRAMES] = {0}, count = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (i != black && i != white)
            codes[count++] = i;
    order[0] = black, order[1] = white;
    for (size_t k = 0; k < count; k++) {
        const size_t pair = k / 2, columns = frames->column_pairs;
        const size_t places[LAYOUTS] = {k, pair + k % 2 * (count / 2),
                                        pair < columns
                                            ? pair + k % 2 * columns
                                            : columns + pair + k % 2 * (count / 2 - columns)};
        order[OPENING_FRAMES + k] = codes[places[layout]];
    }
}

/* A code and its inverse sum to the same picture as any other two do. */
static double pair_misfit(const FrameList *frames, const size_t *order) {
    double squares = 0;
    for (size_t i = OPENING_FRAMES; i + 1 < frames->count; i += 2)
        for (size_t k = 0; k < SAMPLES; k++)
            squares += square(frames->samples[order[i]][k] + frames->samples[order[i + 1]][k] -
                              frames->samples[order[0]][k] - frames->samples[order[1]][k]);
    return squares;
}

/* A bit looks flat too, if the camera sees only one of its stripes, and its inverse then looks the
 * opposite. At the edge of a bit's stripes the next bit is lit and the lower ones are not, and
 * below two striped bits all are striped. Counts the pairs that break this. */
static float count_inconsistent_pairs(const FrameList *frames, const size_t *order) {
    const float *means = frames->means, step = means[order[1]] - means[order[0]];
    float shares[MOST_FRAMES], odd = 0;
    const size_t count = frames->count - OPENING_FRAMES;
    for (size_t k = 0; k < count; k++)
        shares[k] = (means[order[OPENING_FRAMES + k]] - means[order[0]]) / step;
    size_t striped = 0, last_striped = 0;
    for (size_t k = 0; k + 1 < count; k += 2) {
        const float contrast = shares[k] - shares[k + 1];
        striped = k == 2 * frames->column_pairs ? 0 : striped;
        if (max_f(fabsf(2 * shares[k] - 1), fabsf(2 * shares[k + 1] - 1)) > FLAT)
            odd += 2 * max_f(fabsf(shares[k] + shares[k + 1] - 1) - SLACK, 0);
        if (fabsf(contrast) > FLAT && striped > 1)
            odd += 1;
        else if (fabsf(contrast) > FLAT && striped == 1 &&
                 (contrast > 0) != (k == last_striped + 2))
            odd += 0.5f;
        if (fabsf(contrast) < STRIPED)
            striped++, last_striped = k;
    }
    return odd;
}

/* Sets have them together, and mostly first or last, or else between the axes. */
static float oddness_of_place(size_t black, size_t white, size_t count, size_t column_pairs) {
    const size_t first = min_size(black, white), second = black + white - first;
    if (second != first + 1)
        return first == 0 && second == count - 1 ? 0.02f : 0.2f;
    return first == 0 || second == count - 1 ? 0 : first == 2 * column_pairs ? 0.01f : 0.03f;
}

/* Finds the black and white frames by their brightness. */
static void likeliest_order(const FrameList *frames, Layout layout, size_t *order) {
    float low = INFINITY, high = -INFINITY, best = INFINITY;
    for (size_t i = 0; i < frames->count; i++)
        low = min_f(frames->means[i], low), high = max_f(frames->means[i], high);
    size_t black = 0, white = 1;
    for (size_t b = 0; b < frames->count; b++)
        for (size_t w = 0; w < frames->count; w++) {
            if (!(frames->means[w] - frames->means[b] > FLAT * (high - low)))
                continue;
            arrange(frames, b, w, layout, order);
            const float cost = count_inconsistent_pairs(frames, order) +
                               oddness_of_place(b, w, frames->count, frames->column_pairs) -
                               (frames->means[w] - frames->means[b]) / (high - low);
            if (cost < best)
                best = cost, black = b, white = w;
        }
    arrange(frames, black, white, layout, order);
}

bool order_gray_codes(Context *ctx, const char *folder, Decoding decoding, const Plan *plan,
                      Names *names) {
    static const double CLEARLY_BETTER = 0.3;
    SCOPED_MEMORY void *samples = allocate(ctx, MOST_FRAMES, sizeof(float[SAMPLES]));
    FrameList frames = {folder,
                        names,
                        decoding,
                        plan_slides(plan),
                        plan->opts.brackets,
                        .samples = samples,
                        .column_pairs = (size_t)bits_for(window_size(plan).width)};
    if (!samples || !parallel_for(ctx, (Progress){"Finding black and white", 0, 1}, frames.count,
                                  measure_frame, &frames))
        return false;
    size_t orders[LAYOUTS][MOST_FRAMES] = {{0}};
    Layout best = IN_PAIRS;
    for (Layout layout = IN_PAIRS; layout < LAYOUTS; layout++) {
        likeliest_order(&frames, layout, orders[layout]);
        if (pair_misfit(&frames, orders[layout]) <
            CLEARLY_BETTER * pair_misfit(&frames, orders[best]))
            best = layout;
    }
    char *taken[MOST_FRAMES * MOST_BRACKETS];
    memcpy((void *)taken, (const void *)names->items, names->count * sizeof(char *));
    for (size_t k = 0; k < names->count; k++)
        names->items[k] =
            taken[orders[best][k / frames.brackets] * frames.brackets + k % frames.brackets];
    return true;
}
