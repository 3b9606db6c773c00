#include "image/panorama/lamps.h"

#include "image/panorama/panorama.h"

/* A lamp has this share of the energy. */
static const double LEAST_SHARE = 0.03;

/* The cosine of the most that a lamp can move between frames. */
static const float SAME_LAMP = 0.9f;

enum { DIM = 0, UNVISITED = 254, VISITED = 255 };

typedef struct {
    size_t seed; /* One of its texels. */
    double energy;
    Vec3 direction;
} Patch;

typedef struct {
    const Image *panorama;
    uint8_t *labels;
    LIST(uint32_t) stack;
    LIST(Patch) patches;
} Search;

static void search_free(Search *search) {
    free(search->labels);
    free(search->stack.items);
    free(search->patches.items);
}

static bool reach(Context *ctx, Search *search, size_t texel, uint8_t from, uint8_t to) {
    if (search->labels[texel] != from)
        return true;
    search->labels[texel] = to;
    return LIST_PUSH(ctx, &search->stack, (uint32_t)texel);
}

/* Gives the texels that touch the patch's seed a new label, and measures them. */
static bool flood(Context *ctx, Search *search, uint8_t to, Patch *patch) {
    const Size size = search->panorama->size;
    const uint8_t from = search->labels[patch->seed];
    bool ok = reach(ctx, search, patch->seed, from, to);
    while (ok && search->stack.count > 0) {
        const size_t texel = search->stack.items[--search->stack.count], x = texel % size.width,
                     y = texel / size.width;
        const double energy =
            sum3(panorama_texel(search->panorama, texel)) * texel_solid_angle(size, y);
        patch->energy += energy;
        patch->direction += (float)energy * texel_direction(size, texel);
        for (size_t row = y - (y > 0); row <= min_size(y + 1, size.height - 1); row++)
            for (size_t column = x + size.width - 1; ok && column <= x + size.width + 1; column++)
                ok = reach(ctx, search, row * size.width + column % size.width, from, to);
    }
    return ok;
}

static int brightest_first(const void *a, const void *b) {
    const double first = ((const Patch *)a)->energy, second = ((const Patch *)b)->energy;
    return (first < second) - (first > second);
}

/* The nearest place in the track that is not taken, or a new one. MOST_PANORAMA_LAMPS if it is
 * full. */
static size_t place_in_track(LampTrack *track, const bool *taken, Vec3 direction) {
    size_t place = track->count;
    float nearest = SAME_LAMP;
    for (size_t k = 0; k < track->count; k++)
        if (!taken[k] && dot(direction, track->directions[k]) > nearest)
            place = k, nearest = dot(direction, track->directions[k]);
    if (place < MOST_PANORAMA_LAMPS)
        track->directions[place] = direction, track->count += place == track->count;
    return place;
}

uint8_t *label_lamps(Context *ctx, const Image *panorama, LampTrack *track) {
    const size_t texels = pixel_count(panorama->size);
    const double energy = panorama_energy(panorama);
    SCOPED(search_free) Search search = {panorama, allocate(ctx, texels, 1)};
    if (!search.labels)
        return NULL;
    for (size_t i = 0; i < texels; i++)
        search.labels[i] = sum3(panorama_texel(panorama, i)) > LAMP_BRIGHTNESS * energy / (4 * M_PI)
                               ? UNVISITED
                               : DIM;
    for (size_t i = 0; i < texels; i++) {
        Patch patch = {i};
        if (search.labels[i] == UNVISITED &&
            (!flood(ctx, &search, VISITED, &patch) ||
             (patch.energy >= LEAST_SHARE * energy && !LIST_PUSH(ctx, &search.patches, patch))))
            return NULL;
    }
    if (search.patches.count > 1)
        qsort(search.patches.items, search.patches.count, sizeof(Patch), brightest_first);

    bool taken[MOST_PANORAMA_LAMPS + 1] = {0};
    for (size_t k = 0; k < search.patches.count; k++) {
        Patch *patch = &search.patches.items[k];
        const size_t place =
            place_in_track(track, taken, normalize(patch->direction / (float)patch->energy));
        taken[place] = true;
        if (place < MOST_PANORAMA_LAMPS && !flood(ctx, &search, (uint8_t)(place + 1), patch))
            return NULL;
    }
    for (size_t i = 0; i < texels; i++)
        search.labels[i] = search.labels[i] == VISITED ? DIM : search.labels[i];
    return TAKE(search.labels);
}
