#include "export/web/components.h"

#include "base/math/eigen.h"

typedef struct {
    const Block *block;
    Kernels kernels;
    double *products; /* Of each two lights, for each row of tiles. */
    Components *components;
} Analysis;

static bool add_products(Context *ctx, void *user, size_t row) {
    const Analysis *job = user;
    const size_t n = job->block->rows;
    SCOPED_MEMORY float *own = allocate(ctx, n * n, sizeof(float));
    for (size_t column = 0; own && column < tiles_across(job->block->size); column++) {
        const float *lights = *block_tile(job->block, column, row);
        job->kernels.inner_products(lights, n, lights, n, own, n);
        for (size_t i = 0; i < n * n; i++)
            job->products[row * n * n + i] += own[i];
    }
    return own != NULL;
}

static bool project_row(Context *ctx, void *user, size_t row) {
    (void)ctx;
    const Analysis *job = user;
    const Block *block = job->block, *planes = &job->components->planes;
    for (size_t column = 0; column < tiles_across(block->size); column++)
        job->kernels.add_product((Coefficients){job->components->mixes, block->rows, 1},
                                 *block_tile(block, column, row), block->rows,
                                 *block_tile(planes, column, row), planes->rows);
    return true;
}

bool find_components(Context *ctx, const Block *block, float least, size_t most,
                     Components *components) {
    const size_t n = block->rows, tile_rows = divide_up(block->size.height, TILE_SIDE);
    SCOPED_MEMORY double *products = allocate(ctx, tile_rows * n * n, sizeof(double));
    SCOPED_MEMORY double *vectors = allocate(ctx, n * n, sizeof(double));
    SCOPED_MEMORY double *values = allocate(ctx, n, sizeof(double));
    Analysis job = {block, best_kernels(), products, components};
    if (!products || !vectors || !values ||
        !(components->mixes = allocate(ctx, n * n, sizeof(float))) ||
        !parallel_for(ctx, NO_PROGRESS, tile_rows, add_products, &job))
        return false;
    for (size_t i = n * n; i < tile_rows * n * n; i++)
        products[i % (n * n)] += products[i];
    symmetric_eigen(products, n, values, vectors);

    size_t count = 0;
    while (count < min_size(n, most) &&
           values[count] > 3 * (double)pixel_count(block->size) * square(least))
        count++;
    components->count = count;
    for (size_t i = 0; i < count * n; i++)
        components->mixes[i] = (float)vectors[i];
    return block_new(ctx, block->size, count, &components->planes) &&
           parallel_for(ctx, NO_PROGRESS, tile_rows, project_row, &job);
}

void components_free(Components *components) {
    free(components->mixes);
    block_free(&components->planes);
}
