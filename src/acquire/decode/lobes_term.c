/* The direct light is S Kx Ky. S lays each lobe over the pixels that its camera pixel covers, so
 * that neighbours meet with no gap or overlap. The blur that nearly all lobes share is in the Ks.
 */
#include "acquire/decode/lobe_map.h"

#include "base/jobs/parallel.h"
#include "image/compare.h"

enum { BAND = 8, WIDEST_BOX = 32, MOST_TAPS = WIDEST_BOX + 16 };

/* A lobe keeps only a little spread of its own, which bounds the size of S. It may keep more if its
 * camera pixel covers many of the projector's, or if it is one of the few that are much blunter
 * than the rest. */
static float own_spread(float spread, float shared, float box_width) {
    static const float LITTLE = 0.4f, MOST = 5;
    const bool is_rare = is_rare_spread(spread, shared);
    return min_f(spread - shared,
                 is_rare ? MOST : clamp_f(0.8f * square(box_width) - LITTLE, LITTLE, MOST));
}

/* Entries below this share of a lobe's largest are left out. */
static const float NEGLIGIBLE = 0.03f;

typedef struct {
    const LobeMap *map;
    float shared[2];
    Matrix *bands;
} Laying;

/* A lobe along one axis. */
typedef struct {
    int first, count;
    float taps[MOST_TAPS], peak;
    float centre, variance;
} Profile;

static Profile box_profile(const Axis *axis, float place, float width) {
    const size_t x = (size_t)place, next = min_size(x + 1, axis->extent - 1);
    const float part = place - (float)x;
    Profile box = {.centre = axis->run_centres[x] +
                             part * (axis->run_centres[next] - axis->run_centres[x])};
    width = min_f(max_f(width, axis->run_lengths[x]), WIDEST_BOX);
    const float left = box.centre - width / 2, right = left + width;
    box.first = (int)floorf(left + 0.5f);
    for (; (float)(box.first + box.count) - 0.5f < right; box.count++) {
        const float pixel = (float)(box.first + box.count),
                    share = (min_f(pixel + 0.5f, right) - max_f(pixel - 0.5f, left)) / width;
        box.taps[box.count] = share;
        box.variance += share * square(pixel - box.centre);
    }
    return box;
}

/* The spread that a lobe has beyond its box. */
static float spread_beyond(const DirectLobe *lobe, int a, const Profile *box) {
    return lobe->spread[a] + tent_variance(lobe->at[a]) - box->variance;
}

static float box_width(const Jacobian *J, int a) {
    return a == X ? sqrtf(square(J->across.x) + square(J->down.x))
                  : sqrtf(square(J->across.y) + square(J->down.y));
}

static Profile profile_of(const Laying *laying, const DirectLobe *lobe, const Jacobian *J, int a) {
    const Axis *axis = &laying->map->model->stripes.axes[a];
    const Profile box = box_profile(axis, lobe->at[a], box_width(J, a));
    const float own = own_spread(spread_beyond(lobe, a, &box), laying->shared[a], box_width(J, a));
    float kernel[LONGEST_KERNEL];
    const int radius = spread_kernel(own > 0.02f ? own : 0, kernel), extent = (int)axis->extent;
    Profile profile = {.first = clamp_i(box.first - radius, 0, extent - 1),
                       .centre = box.centre,
                       .variance = box.variance + max_f(own, 0)};
    const int last = clamp_i(box.first + box.count - 1 + radius, 0, extent - 1);
    profile.count = last + 1 - profile.first;
    for (int k = 0; k < box.count; k++)
        for (int tap = -radius; tap <= radius; tap++)
            profile.taps[clamp_i(folded(box.first + k + tap, extent), profile.first, last) -
                         profile.first] += box.taps[k] * kernel[radius + tap];
    for (int k = 0; k < profile.count; k++)
        profile.peak = max_f(profile.taps[k], profile.peak);
    return profile;
}

typedef LIST(Entry) Entries;

static void entries_free(Entries *entries) { free(entries->items); }

static bool lay_lobe(Context *ctx, const Laying *laying, size_t j, const DirectLobe *lobe,
                     Rgb light, Entries *entries) {
    const LobeMap *map = laying->map;
    const Jacobian J = jacobian_at(map, j % map->size.width, j / map->size.width, lobe);
    const Profile across = profile_of(laying, lobe, &J, X), down = profile_of(laying, lobe, &J, Y);
    const size_t start = entries->count, width = map->model->stripes.axes[X].extent;
    const float least = NEGLIGIBLE * across.peak * down.peak;
    float total = 0;
    for (int v = 0; v < down.count; v++)
        for (int u = 0; u < across.count; u++) {
            const float weight = across.taps[u] * down.taps[v];
            const size_t column = (size_t)(down.first + v) * width + (size_t)(across.first + u);
            if (weight > least && !LIST_PUSH(ctx, entries, (Entry){(uint32_t)column, {weight}}))
                return false;
            total += weight > least ? weight : 0;
        }
    for (Entry *entry = entries->items + start; entry < entries->items + entries->count; entry++)
        store3(entry->rgb, light * (entry->rgb[0] / total));
    return true;
}

/* `rgb` is [stripe][pixel of the row]. The lobe's fit gives its brightness, and this its colour. */
static bool lay_pixel(Context *ctx, const Laying *laying, size_t j, const float *rgb,
                      Entries *entries) {
    const LobeMap *map = laying->map;
    const size_t slides = map->model->stripes.count, start = entries->count;
    const DirectLobe lobes[2] = {map->lobes[j], map->seconds[j]};
    const size_t count = 1 + (lobes[1].direct > 0);
    Signal signal;
    LobeFilter filter;
    read_signal(map, j, &signal);
    ignore_rough(map->model, &signal);
    lobe_filter(map->model, &signal, lobes, count, &filter);
    const Rgb flood = image_rgb(map->session->flood, j);
    for (size_t lobe = 0; lobe < count; lobe++) {
        Rgb light = filter.weights[lobe][slides] * flood;
        for (size_t k = 0; k < slides; k++)
            light += filter.weights[lobe][k] * load3(rgb + 3 * k * map->size.width);
        light += flood * ((lobes[lobe].direct * map->session->white - brightness(light)) /
                          brightness(flood));
        if (!lay_lobe(ctx, laying, j, &lobes[lobe], max3(light, BLACK), entries))
            return false;
    }
    if (count > 1)
        entries->count = start + entries_combine(entries->items + start, entries->count - start);
    return true;
}

static bool lay_band(Context *ctx, void *job, size_t band) {
    const Laying *laying = job;
    const LobeMap *map = laying->map;
    const Stripes *stripes = &map->model->stripes;
    const size_t width = map->size.width, first = band * BAND * width,
                 pixels = min_size(BAND * width, pixel_count(map->size) - first);
    SCOPED(entries_free) Entries entries = {0};
    SCOPED_MEMORY size_t *starts = allocate(ctx, pixels + 1, sizeof(size_t));
    SCOPED_MEMORY float *rgb = allocate(ctx, (stripes->count + 1) * width, sizeof(float[3]));
    if (!starts || !rgb || !LIST_PUSH(ctx, &entries, (Entry){0}))
        return false;
    entries.count = 0;
    for (size_t j = first; j < first + pixels; j++) {
        for (size_t k = 0; j % width == 0 && k < stripes->count; k++)
            if (!session_read(ctx, map->session, stripes->frames[k], j, width, rgb + 3 * k * width))
                return false;
        if (map->lobes[j].direct > 0 && !lay_pixel(ctx, laying, j, rgb + 3 * (j % width), &entries))
            return false;
        starts[j - first + 1] = entries.count;
    }
    Matrix *S = &laying->bands[band];
    if (!matrix_new_sparse(ctx, (uint32_t)pixels, (uint32_t)pixel_count(map->session->projector),
                           entries.count, S))
        return false;
    for (uint32_t row = 0; row < pixels; row++)
        matrix_set_row(S, row, entries.items + starts[row], starts[row + 1] - starts[row]);
    return true;
}

/* Lobes that are sharper than the shared blur are widened to it, so it is a low percentile. */
static float shared_spread(const LobeMap *map, int a, float *spreads) {
    static const float LEAST = 0.1f;
    const SampleGrid *samples = &map->session->samples;
    size_t count = 0;
    for (size_t k = 0; k < sample_count(samples); k++) {
        const size_t j = samples->pixels[k];
        const DirectLobe *lobe = &map->lobes[j];
        if (map->states[j] != SURE_PIXEL || !is_well_lit(samples, k))
            continue;
        const Jacobian J = jacobian_at(map, j % map->size.width, j / map->size.width, lobe);
        const Profile box =
            box_profile(&map->model->stripes.axes[a], lobe->at[a], box_width(&J, a));
        spreads[count++] = spread_beyond(lobe, a, &box);
    }
    const float spread = count > 0 ? percentile(spreads, count, 0.2) : 0;
    return spread > LEAST ? spread : 0;
}

static bool blur_matrix(Context *ctx, Size size, int a, float spread, Matrix *K) {
    float kernel[LONGEST_KERNEL];
    const int radius = spread_kernel(spread, kernel),
              extent = (int)(a == X ? size.width : size.height),
              stride = a == X ? 1 : (int)size.width;
    const uint32_t pixels = (uint32_t)pixel_count(size);
    if (!matrix_new_sparse(ctx, pixels, pixels, (2 * (size_t)radius + 1) * pixels, K))
        return false;
    for (uint32_t i = 0; i < pixels; i++) {
        const int place = (int)(a == X ? i % size.width : i / size.width);
        Entry row[LONGEST_KERNEL];
        for (int tap = -radius; tap <= radius; tap++)
            row[radius + tap] =
                entry_of(i + (uint32_t)((folded(place + tap, extent) - place) * stride),
                         splat3(kernel[radius + tap]));
        const size_t count = 2 * (size_t)radius + 1;
        matrix_set_row(K, i, row,
                       place < radius || place + radius >= extent ? entries_combine(row, count)
                                                                  : count);
    }
    return true;
}

bool lobes_term(Context *ctx, const LobeMap *map, Term *term) {
    const size_t bands = divide_up(map->size.height, BAND);
    SCOPED_MEMORY Matrix *parts = allocate(ctx, bands, sizeof(Matrix));
    SCOPED_MEMORY float *spreads =
        allocate(ctx, sample_count(&map->session->samples), sizeof(float));
    if (!parts || !spreads)
        return false;
    Laying laying = {map, {shared_spread(map, X, spreads), shared_spread(map, Y, spreads)}, parts};
    *term = (Term){.count = 1};
    bool is_made = parallel_for(ctx, (Progress){"Finding T", 0.5, 0.7}, bands, lay_band, &laying) &&
                   matrix_stack(ctx, parts, bands, &term->factors[0].matrix);
    for (size_t band = 0; band < bands; band++)
        matrix_free(&parts[band]);
    for (int a = X; is_made && a <= Y; a++)
        is_made =
            laying.shared[a] == 0 || blur_matrix(ctx, map->session->projector, a, laying.shared[a],
                                                 &term->factors[term->count++].matrix);
    return is_made;
}
