/* Every way of making T puts the sharp light in its first term. A pixel on a silhouette sees two
 * surfaces, so a lobe that starts near a neighbour's peak is direct light too. */
#include "transport/projector/projector.h"

#include "base/jobs/parallel.h"
#include "image/compare.h"
#include "transport/projector/matrix.h"

enum { NO_PEAK = UINT32_MAX, NEAR = 2, RUN = 4096 };

/* In a dense row, a peak and its flanks exceed these multiples of the median, which is bounced
 * light or noise. A flank also has this much of the peak. */
static const float PEAK = 20, FLANK = 5, FAINTEST = 0.01f;

/* Light from a nearby surface forms a lobe too, but a blunter one. A peak's share of its pixel's
 * light must be this much of the usual share. A traced T keeps such light out of its first term. */
static const float BLUNTEST = 0.15f;

typedef struct {
    const ProjectorTransport *T;
    TermRows rows;
    bool is_dense;
    const Image *pattern;
    uint32_t *peaks;
    float *heights; /* Of the peaks. */
    float *floors;  /* What each pixel's lobe stands above. */
    Separation *result;
    size_t workers; /* Each takes runs of pixels in turn, since its row needs much memory. */
} Separating;

static void separating_free(Separating *s) {
    term_rows_free(&s->rows);
    free(s->peaks);
    free(s->heights);
    free(s->floors);
}

static size_t next_pixel(const Separating *s, size_t j) {
    return (j + 1) % RUN ? j + 1 : j + 1 + (s->workers - 1) * RUN;
}

static bool find_peaks(Context *ctx, void *job, size_t worker) {
    const Separating *s = job;
    SCOPED(row_free) Row row = {0};
    SCOPED_MEMORY float *sizes = allocate(ctx, s->rows.longest, sizeof(float));
    if (!sizes || !row_new(ctx, &s->rows, &row))
        return false;
    for (size_t j = worker * RUN; j < pixel_count(s->T->camera.size); j = next_pixel(s, j)) {
        if (j % RUN == 0 && !keep_going(ctx))
            return false;
        term_row(&s->rows, (uint32_t)j, &row);
        float most = 0;
        for (size_t k = 0; k < row.count; k++) {
            const float light = sum3(row.values[row.columns[k]]);
            sizes[k] = fabsf(light);
            if (light > most)
                most = light, s->peaks[j] = row.columns[k];
        }
        const float median = s->is_dense && row.count > 2 ? percentile(sizes, row.count, 0.5) : 0;
        s->peaks[j] = most > PEAK * median ? s->peaks[j] : NO_PEAK;
        s->heights[j] = most;
        s->floors[j] = max_f(FLANK * median, FAINTEST * most);
    }
    return true;
}

static bool drop_blunt_peaks(Context *ctx, const Separating *s) {
    const size_t pixels = pixel_count(s->T->camera.size);
    SCOPED_IMAGE Image *white = image_filled(ctx, s->T->projector.size, WHITE);
    SCOPED_IMAGE Image *flood = image_new(ctx, s->T->camera.size, 3);
    SCOPED_MEMORY float *shares = allocate(ctx, pixels, sizeof(float));
    if (!white || !flood || !shares ||
        !projector_multiply(ctx, s->T, false, white->pixels, flood->pixels))
        return false;
    double mean = 0;
    size_t count = 0;
    for (size_t j = 0; j < pixels; j++)
        mean += sum3(image_rgb(flood, j)) / (double)pixels;
    for (size_t j = 0; j < pixels; j++)
        if (sum3(image_rgb(flood, j)) > fmax(mean, 0))
            shares[count++] = s->heights[j] / sum3(image_rgb(flood, j));
    const float least = count > 0 ? BLUNTEST * percentile(shares, count, 0.5) : 0;
    for (size_t j = 0; j < pixels; j++)
        s->peaks[j] = s->heights[j] > least * sum3(image_rgb(flood, j)) ? s->peaks[j] : NO_PEAK;
    return true;
}

/* Moves the entries within `reach` of a projector pixel to the lobe, if they exceed the floor. */
static void claim_around(Row *row, Size size, uint32_t pixel, int reach, float floor, Entry *lobe,
                         size_t *count) {
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++) {
            const uint32_t x = pixel % size.width + (uint32_t)across,
                           y = pixel / size.width + (uint32_t)down, i = y * size.width + x;
            if (x < size.width && y < size.height && sum3(row->values[i]) > floor) {
                lobe[(*count)++] = entry_of(i, row->values[i]);
                row->values[i] = BLACK;
            }
        }
}

/* Adds the lobe that starts near a peak to the `count` entries so far, and returns the new count.
 */
static size_t fill_lobe(Row *row, Size size, uint32_t peak, int reach, float floor, Entry *lobe,
                        size_t count) {
    size_t next = count;
    claim_around(row, size, peak, reach, floor, lobe, &count);
    for (; next < count; next++)
        claim_around(row, size, lobe[next].column, 1, floor, lobe, &count);
    return count;
}

static Rgb centre_of(const Entry *lobe, size_t count, uint32_t width) {
    double x = 0, y = 0, total = 0;
    for (const Entry *entry = lobe; entry < lobe + count; entry++) {
        const double light = sum3(load3(entry->rgb));
        const uint32_t column = entry->column % width, line = entry->column / width;
        x += light * column, y += light * line, total += light;
    }
    return count > 0 ? (Rgb){(float)(x / total), (float)(y / total)} : (Rgb){-1, -1};
}

static void separate_pixel(const Separating *s, size_t j, Row *row) {
    const Size camera = s->T->camera.size, projector = s->T->projector.size;
    term_row(&s->rows, (uint32_t)j, row);
    Entry *lobe = row->scratch;
    size_t count = s->peaks[j] == NO_PEAK
                       ? 0
                       : fill_lobe(row, projector, s->peaks[j], 0, s->floors[j], lobe, 0);
    store3(image_pixel(s->result->projector, j), centre_of(lobe, count, projector.width));
    size_t above_floor = 0;
    for (size_t k = 0; k < row->count; k++)
        above_floor += sum3(row->values[row->columns[k]]) > s->floors[j];
    for (uint32_t k = 0; count > 0 && above_floor > 0 && k < 9; k++) {
        const size_t x = j % camera.width + k % 3 - 1, y = j / camera.width + k / 3 - 1;
        if (x < camera.width && y < camera.height && s->peaks[y * camera.width + x] != NO_PEAK)
            count = fill_lobe(row, projector, s->peaks[y * camera.width + x], NEAR, s->floors[j],
                              lobe, count);
    }
    for (const Entry *entry = lobe; entry < lobe + count; entry++)
        image_add(s->result->direct, j, load3(entry->rgb) * image_rgb(s->pattern, entry->column));
    image_add(s->result->bounced, j, -image_rgb(s->result->direct, j));
}

static bool separate_share(Context *ctx, void *job, size_t worker) {
    const Separating *s = job;
    SCOPED(row_free) Row row = {0};
    if (!row_new(ctx, &s->rows, &row))
        return false;
    for (size_t j = worker * RUN; j < pixel_count(s->T->camera.size); j = next_pixel(s, j)) {
        if (j % RUN == 0 && !keep_going(ctx))
            return false;
        separate_pixel(s, j, &row);
    }
    return true;
}

bool separate(Context *ctx, const ProjectorTransport *T, const Image *pattern, Separation *result) {
    const Size camera = T->camera.size;
    *result = (Separation){image_new(ctx, camera, 3), image_new(ctx, camera, 3),
                           image_new(ctx, camera, 3)};
    SCOPED_IMAGE Image *slide = image_as_pattern(ctx, pattern, T->projector.size);
    SCOPED(separating_free)
    Separating s = {.T = T,
                    .pattern = slide,
                    .peaks = allocate(ctx, pixel_count(camera), sizeof(uint32_t)),
                    .heights = allocate(ctx, pixel_count(camera), sizeof(float)),
                    .floors = allocate(ctx, pixel_count(camera), sizeof(float)),
                    .result = result,
                    .workers = min_size(thread_count(ctx), divide_up(pixel_count(camera), RUN))};
    if (!result->direct || !result->bounced || !result->projector || !slide || !s.peaks ||
        !s.heights || !s.floors)
        return false;
    result->projector->is_data = true;
    const Matrix *first = &T->terms[0].factors[0].matrix;
    s.is_dense = 2 * (double)matrix_entries(first) > (double)first->rows * first->columns;
    return projector_multiply(ctx, T, false, slide->pixels, result->bounced->pixels) &&
           term_rows_new(ctx, &T->terms[0], &s.rows) &&
           parallel_for(ctx, (Progress){"Separating", 0, 0.5}, s.workers, find_peaks, &s) &&
           (T->provenance.spp > 0 || drop_blunt_peaks(ctx, &s)) &&
           parallel_for(ctx, (Progress){"Separating", 0.5, 1}, s.workers, separate_share, &s);
}

void separation_free(Separation *separation) {
    image_free(separation->direct);
    image_free(separation->bounced);
    image_free(separation->projector);
}
