#include "rig/opencv_order.h"

#include "acquire/gray_code.h"
#include "base/parallel.h"
#include "image/codec.h"

enum { MOST_FRAMES = 64 };

/* A frame counts as black or white if its mean is within this fraction of the range of either. */
static const float FLAT = 0.05f;

typedef struct {
    const char *folder;
    const Names *names;
    float means[MOST_FRAMES];
    int looks[MOST_FRAMES]; /* -1 black, 1 white, and 0 striped. */
} Frames;

static bool measure_frame(Context *ctx, void *job, size_t index) {
    Frames *frames = job;
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%s", frames->folder, frames->names->items[index]);
    SCOPED_IMAGE Image *photo =
        path ? image_read(ctx, path, (Decoding){AS_CAMERA, .no_alpha = true}) : NULL;
    if (!photo)
        return false;
    double sum = 0;
    for (size_t j = 0; j < pixel_count(photo->size); j++)
        sum += brightness_at(photo, j);
    frames->means[index] = (float)(sum / (double)pixel_count(photo->size));
    return true;
}

/* A high bit looks flat too, if the camera sees only one of its stripes. But its inverse then looks
 * the opposite, and no higher bit is striped. Counts the pairs that break this. */
static int count_inconsistent_pairs(const Frames *frames, size_t black, size_t white,
                                    size_t column_pairs) {
    int looks[MOST_FRAMES], odd = 0;
    size_t count = 0;
    for (size_t i = 0; i < frames->names->count; i++)
        if (i != black && i != white)
            looks[count++] = frames->looks[i];
    bool striped = false;
    for (size_t k = 0; k + 1 < count; k += 2) {
        striped = (striped && k != 2 * column_pairs) || (looks[k] == 0 && looks[k + 1] == 0);
        odd += looks[k] != -looks[k + 1] || (striped && looks[k] != 0);
    }
    return odd;
}

static void move_to_front(Names *names, size_t index) {
    char *name = names->items[index];
    memmove(names->items + 1, names->items, index * sizeof(char *));
    names->items[0] = name;
}

bool move_flat_frames_first(Context *ctx, const char *folder, Names *names, Size projector) {
    Frames frames = {folder, names};
    if (!parallel_for(ctx, (Progress){"Finding black and white", 0, 1}, names->count, measure_frame,
                      &frames))
        return false;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < names->count; i++)
        low = min_f(frames.means[i], low), high = max_f(frames.means[i], high);
    for (size_t i = 0; i < names->count; i++)
        frames.looks[i] = (frames.means[i] > high - FLAT * (high - low)) -
                          (frames.means[i] < low + FLAT * (high - low));

    size_t black = 0, white = 1;
    float best = INFINITY;
    for (size_t b = 0; b < names->count; b++)
        for (size_t w = 0; w < names->count; w++) {
            if (frames.looks[b] != -1 || frames.looks[w] != 1)
                continue;
            const float cost =
                (float)count_inconsistent_pairs(&frames, b, w, (size_t)bits_for(projector.width)) -
                (frames.means[w] - frames.means[b]) / (high - low);
            if (cost < best)
                best = cost, black = b, white = w;
        }
    move_to_front(names, white);
    move_to_front(names, black + (black < white));
    return true;
}
