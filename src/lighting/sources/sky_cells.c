#include "lighting/sources/sky_cells.h"

#include "base/math/isa.h"
#include "image/panorama/panorama.h"

typedef struct {
    const Image *panorama;
    SkyCells *cells;
    Vec3 *around; /* Each grid column's direction on the horizon. */
} Summing;

static uint32_t start_of(size_t cell, size_t cells, size_t parts) {
    return (uint32_t)(cell * parts / cells);
}

Window cell_window(const SkyCells *cells, size_t cell) {
    const size_t column = cell % cells->size.width, row = cell / cells->size.width;
    const uint32_t x = start_of(column, cells->size.width, cells->grid.width),
                   y = start_of(row, cells->size.height, cells->grid.height);
    return (Window){x, y, start_of(column + 1, cells->size.width, cells->grid.width) - x,
                    start_of(row + 1, cells->size.height, cells->grid.height) - y};
}

/* For each float of a row of texels, over some rows of the grid: the flux, and its parts along the
 * horizon and upwards. */
typedef struct {
    float *restrict flux, *restrict level, *restrict up;
    float solid_angle;
} Columns;

static void sum_columns(const Summing *job, Window rows, size_t floats, Columns *sums) {
    const SkyCells *cells = job->cells;
    for (size_t y = rows.y; y < rows.y + rows.height; y++) {
        const float *values = job->panorama->pixels + y / cells->parts.height * floats;
        const float theta = PI * ((float)y + 0.5f) / (float)cells->grid.height,
                    solid_angle = (float)texel_solid_angle(cells->grid, y);
        const float sine = sinf(theta), cosine = cosf(theta);
#pragma omp simd
        for (size_t i = 0; i < floats; i++) {
            const float E = max_f(values[i], 0) * solid_angle;
            sums->flux[i] += E, sums->level[i] += sine * E, sums->up[i] += cosine * E;
        }
        sums->solid_angle += solid_angle;
    }
}

HOT_LOOP(bool, sum_row, (Context * ctx, void *own_job, size_t row), ctx, own_job, row) {
    const Summing *job = own_job;
    const SkyCells *cells = job->cells;
    const size_t channels = job->panorama->channels, floats = job->panorama->size.width * channels;
    SCOPED_MEMORY float *memory = allocate(ctx, 3 * floats + 1, sizeof(float));
    if (!memory)
        return false;
    Columns sums = {memory, memory + floats, memory + 2 * floats};
    const size_t first = row * cells->size.width;
    sum_columns(job, cell_window(cells, first), floats, &sums);
    for (uint32_t column = 0, x = 0; column < cells->size.width; column++) {
        const uint32_t start = x, end = start_of(column + 1, cells->size.width, cells->grid.width);
        Rgb flux = BLACK;
        Vec3 flow = BLACK;
        for (; x < end; x++) {
            const size_t i = x / cells->parts.width * channels;
            flux += load3(sums.flux + i);
            flow += sum3(load3(sums.level + i)) * job->around[x] +
                    (Vec3){0, sum3(load3(sums.up + i)), 0};
        }
        const bool is_lit = sum3(flux) > 1e-30f && sum3(flux) < INFINITY;
        const Vec2 middle = {((float)column + 0.5f) / (float)cells->size.width,
                             ((float)row + 0.5f) / (float)cells->size.height};
        cells->lamps[first + column] =
            (VirtualLamp){is_lit ? normalize(flow / sum3(flux)) : latlong_direction(middle), flux,
                          .spacing = sums.solid_angle * (float)(end - start)};
    }
    return true;
}

bool sky_cells_new(Context *ctx, const Image *panorama, uint32_t rows, SkyCells *cells) {
    const Size size = {2 * rows, rows}, texels = panorama->size;
    const Size parts = {(uint32_t)divide_up(size.width, texels.width),
                        (uint32_t)divide_up(size.height, texels.height)};
    *cells = (SkyCells){size,
                        parts,
                        {parts.width * texels.width, parts.height * texels.height},
                        allocate_lines(ctx, pixel_count(size) * sizeof(VirtualLamp))};
    SCOPED_MEMORY Vec3 *around = horizon_directions(ctx, cells->grid.width);
    return cells->lamps && around &&
           parallel_for(ctx, NO_PROGRESS, rows, sum_row, &(Summing){panorama, cells, around});
}
