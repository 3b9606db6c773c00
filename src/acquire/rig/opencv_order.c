/* OpenCV's Gray codes are lumat's, but programs put the black and white frames where they like. */
#include "acquire/codes/gray_code.h"
#include "acquire/rig/rigs.h"
#include "base/jobs/parallel.h"
#include "image/formats/codec.h"

enum { MOST_FRAMES = 72 };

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
    return true;
}

/* A bit looks flat too, if the camera sees only one of its stripes, and its inverse then looks the
 * opposite. At the edge of a bit's stripes the next bit is lit and the lower ones are not, and
 * below two striped bits all are striped. Counts the pairs that break this. */
static float count_inconsistent_pairs(const FrameList *frames, size_t black, size_t white,
                                      size_t column_pairs) {
    const float *means = frames->means, step = means[white] - means[black];
    float shares[MOST_FRAMES], odd = 0;
    size_t count = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (i != black && i != white)
            shares[count++] = (means[i] - means[black]) / step;
    size_t striped = 0, last_striped = 0;
    for (size_t k = 0; k + 1 < count; k += 2) {
        const float contrast = shares[k] - shares[k + 1];
        striped = k == 2 * column_pairs ? 0 : striped;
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

static void move_to_front(Names *names, size_t frame, size_t brackets) {
    char *moved[MOST_BRACKETS];
    memcpy((void *)moved, (const void *)(names->items + frame * brackets),
           brackets * sizeof(char *));
    memmove((void *)(names->items + brackets), (const void *)names->items,
            frame * brackets * sizeof(char *));
    memcpy((void *)names->items, (const void *)moved, brackets * sizeof(char *));
}

bool move_flat_frames_first(Context *ctx, const char *folder, Decoding decoding, const Plan *plan,
                            Names *names) {
    FrameList frames = {folder, names, decoding, plan_slides(plan), plan->opts.brackets};
    if (!parallel_for(ctx, (Progress){"Finding black and white", 0, 1}, frames.count, measure_frame,
                      &frames))
        return false;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < frames.count; i++)
        low = min_f(frames.means[i], low), high = max_f(frames.means[i], high);

    const size_t column_pairs = (size_t)bits_for(window_size(plan).width);
    size_t black = 0, white = 1;
    float best = INFINITY;
    for (size_t b = 0; b < frames.count; b++)
        for (size_t w = 0; w < frames.count; w++) {
            if (!(frames.means[w] - frames.means[b] > FLAT * (high - low)))
                continue;
            const float cost = count_inconsistent_pairs(&frames, b, w, column_pairs) +
                               oddness_of_place(b, w, frames.count, column_pairs) -
                               (frames.means[w] - frames.means[b]) / (high - low);
            if (cost < best)
                best = cost, black = b, white = w;
        }
    move_to_front(names, white, frames.brackets);
    move_to_front(names, black + (black < white), frames.brackets);
    return true;
}
