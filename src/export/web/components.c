/* A block's principal components over its lights. */
#include "export/web/block.h"

#include "base/math/cholesky.h"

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

/* The products of the lights are L L'. So the rows of L' have the block's components over the
 * lights, and are as short as a tile's. They are scaled so that the weakest to keep has a gain
 * of 1. */
static size_t find_mixes(TileSvd *svd, double *products, double weakest) {
    enum { ROUNDS = 4 }; /* More would sort the components better, which saves a few bytes. */
    const size_t n = svd->rows;
    cholesky_factor(products, n);
    memset(svd->A, 0, n * sizeof(Plane));
    for (size_t row = 0; row < n; row++)
        for (size_t light = row; light < n && isfinite(products[row * n + row]); light++)
            svd->A[row][light] = (float)(products[light * n + row] / weakest);
    size_t count = 0;
    for (int round = 0; round < ROUNDS; round++)
        count = svd_refine(svd);
    return count;
}

bool find_components(Context *ctx, const Block *block, float least, size_t most,
                     Components *components) {
    const size_t n = block->rows, tile_rows = divide_up(block->size.height, TILE_SIDE);
    SCOPED_MEMORY double *products = allocate(ctx, tile_rows * n * n, sizeof(double));
    SCOPED(svd_free) TileSvd svd = {0};
    Analysis job = {block, best_kernels(), products, components};
    if (!products || !svd_new(ctx, n, n, &svd) ||
        !(components->mixes = allocate(ctx, n * n, sizeof(float))) ||
        !parallel_for(ctx, NO_PROGRESS, tile_rows, add_products, &job))
        return false;
    for (size_t i = n * n; i < tile_rows * n * n; i++)
        products[i % (n * n)] += products[i];
    const double weakest = least * sqrt(3 * (double)pixel_count(block->size));
    components->count = min_size(find_mixes(&svd, products, weakest), most);
    for (size_t k = 0; k < components->count; k++)
        memcpy(components->mixes + k * n, svd.V[k], n * sizeof(float));
    return block_new(ctx, block->size, components->count, &components->planes) &&
           parallel_for(ctx, NO_PROGRESS, tile_rows, project_row, &job);
}

void components_free(Components *components) {
    free(components->mixes);
    block_free(&components->planes);
}
