/* The one bounce loop. Paths start at a camera or a projector and advance together. At each depth
 * their hits are queued by material, and a consumer takes what it needs from each vertex. */
#pragma once

#include "trace/path/pass.h"

enum { WAVEFRONT_PATHS = 2048 };

typedef struct {
    const World *world;
    const Pinhole *device;
    bool latlong; /* The device has only a position and a size, and sees the whole sphere. */
    TransportMode mode;
    uint32_t seed;
    Stream stream;
    int32_t max_vertices;

    /* The consumer. `on_vertex` may end paths, by clearing their lanes. The others may be NULL. */
    void *state;
    void (*on_vertex)(void *state, Vertex *vertex);
    void (*on_bounce)(void *state, Vertex *vertex, const Bounce *bounce);
    void (*on_escape)(void *state, const Paths *paths, Mask escaped, int32_t depth);

    bool first_from_corner; /* Each pixel's path 0 leaves from its top left corner. */
    bool from_centre;       /* Every path leaves from its pixel's centre. */
    bool hides_lamps;       /* The device looks through shapes that emit. */
    Pass pass;
} PathJob;

/* Arrays by slot, which may be read a whole vector past `count`. */
typedef struct {
    PathJob job;
    uint32_t count;
    uint32_t pixel[WAVEFRONT_PATHS + LANES], sample[WAVEFRONT_PATHS + LANES];
    uint32_t seeds[WAVEFRONT_PATHS + LANES];
    float film_x[WAVEFRONT_PATHS + LANES], film_y[WAVEFRONT_PATHS + LANES];
    struct Queues *queues;
} Wavefront;

/* An empty one, for free(). It serves one thread. */
#define wavefront_new PER_ISA(wavefront_new)
Wavefront *wavefront_new(Context *ctx, PathJob job);

/* Adds paths from a pixel, numbered from `first` on, and returns how many had room. */
#define wavefront_add PER_ISA(wavefront_add)
uint32_t wavefront_add(Wavefront *wave, size_t pixel, uint32_t first, uint32_t count);

/* Follows every path to its end. Each one's place on the film is then in `film_x` and `film_y`.
 * Set `count` to 0 to use the wavefront again. */
#define wavefront_trace PER_ISA(wavefront_trace)
void wavefront_trace(Wavefront *wave);

/* Adds all of a pixel's paths from `first` to just before `end`, and traces the wavefront whenever
 * it is full. Each one's slot in `labels` gets `label`. */
INLINE void wavefront_feed(Wavefront *wave, size_t pixel, uint32_t first, uint32_t end,
                           uint32_t *labels, uint32_t label) {
    while (first < end) {
        uint32_t slot = wave->count;
        first += wavefront_add(wave, pixel, first, end - first);
        while (slot < wave->count)
            labels[slot++] = label;
        if (wave->count == WAVEFRONT_PATHS) {
            wavefront_trace(wave);
            wave->count = 0;
        }
    }
}

/* sums[index] += value, in each lane of a mask. */
INLINE void scatter_add(Rgb *sums, UInt index, Spectrum value, Mask mask) {
    FOR_LANES (k, mask)
        sums[index[k]] += v_lane(&value, k);
}
