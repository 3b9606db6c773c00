/* A block's principal components over its lights. */
#include "export/web/block.h"

#include "base/math/cholesky.h"

static size_t segments_of(size_t lights) { return divide_up(lights, TILE_VALUES); }

bool components_new(Context *ctx, Size size, size_t count, size_t lights, Components *components) {
    const size_t bytes = (segments_of(lights) * round_up(count, ROW_GROUP) + 1) * sizeof(Plane);
    *components = (Components){count, lights, allocate_lines(ctx, bytes)};
    if (components->mixes)
        memset(components->mixes, 0, bytes);
    return components->mixes && block_new(ctx, size, count, &components->planes);
}

void components_free(Components *components) {
    free(components->mixes);
    block_free(&components->planes);
}

static double weakest_of(Size size, float least) {
    return least * sqrt(3 * (double)pixel_count(size));
}

/* Takes the mixes from an SVD whose rows are as long as the lights. */
static bool start_components(Context *ctx, TileSvd *svd, Size size, size_t lights, size_t most,
                             Components *components) {
    enum { ROUNDS = 4 }; /* More would sort the components better, which saves a few bytes. */
    size_t count = 0;
    for (size_t round = 0; svd->rows > 0 && round < divide_up(ROUNDS, svd->segments); round++)
        count = svd_refine(svd);
    if (!components_new(ctx, size, min_size(count, most), lights, components))
        return false;
    for (size_t s = 0; s < svd->segments; s++)
        memcpy(mix_of(components, 0, s * TILE_VALUES), svd->V + s * svd->pitch,
               components->count * sizeof(Plane));
    return true;
}

/* Adds the product of some coefficients and a row of tiles of a block to a row of another. */
static void project_row(Coefficients shares, const Block *from, size_t row, const Block *to,
                        size_t to_column, size_t to_row) {
    const Kernels kernels = best_kernels();
    for (size_t column = 0; column < tiles_across(from->size); column++) {
        Plane *own = block_tile(from, column, row),
              *sums = block_tile(to, to_column + column, to_row);
        kernels.add_product(shares, *own, from->rows, *sums, to->rows);
        memcpy(sums + to->rows, own + from->rows, OTHER_PLANES * sizeof(Plane));
    }
}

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

static bool project_lights(Context *ctx, void *user, size_t row) {
    (void)ctx;
    const Analysis *job = user;
    project_row((Coefficients){*job->components->mixes, TILE_VALUES, 1}, job->block, row,
                &job->components->planes, 0, row);
    return true;
}

/* The products of the lights are L L'. So the rows of L' have the block's components over the
 * lights, and are as short as a tile's. They are scaled so that the weakest to keep has a gain
 * of 1. */
static void factor_products(TileSvd *svd, double *products, double weakest) {
    const size_t n = svd->rows;
    cholesky_factor(products, n);
    memset(svd->A, 0, n * sizeof(Plane));
    for (size_t row = 0; row < n; row++)
        for (size_t light = row; light < n && isfinite(products[row * n + row]); light++)
            svd->A[row][light] = (float)(products[light * n + row] / weakest);
}

bool find_components(Context *ctx, const Block *block, size_t lights, Keeping keeping,
                     Components *components) {
    const size_t n = block->rows, tile_rows = divide_up(block->size.height, TILE_SIDE);
    SCOPED_MEMORY double *products = allocate(ctx, tile_rows * n * n, sizeof(double));
    SCOPED(svd_free) TileSvd svd = {0};
    Analysis job = {block, best_kernels(), products, components};
    if (!products || !svd_new(ctx, n, n, &svd) ||
        !parallel_for(ctx, NO_PROGRESS, tile_rows, add_products, &job))
        return false;
    for (size_t i = n * n; i < tile_rows * n * n; i++)
        products[i % (n * n)] += products[i];
    factor_products(&svd, products, weakest_of(block->size, keeping.least));
    return start_components(ctx, &svd, block->size, lights, keeping.most, components) &&
           parallel_for(ctx, NO_PROGRESS, tile_rows, project_lights, &job);
}

typedef struct {
    const Components *parts;
    Components *whole;
} Joining;

static bool project_part(Context *ctx, void *user, size_t index) {
    const Joining *job = user;
    const Components *part = &job->parts[index], *whole = job->whole;
    const size_t rows = part->planes.rows, count = rows * whole->planes.rows;
    SCOPED_MEMORY float *shares = allocate(ctx, 2 * count + 1, sizeof(float));
    if (!shares)
        return false;
    for (size_t light = 0; count > 0 && light < whole->lights; light += TILE_VALUES) {
        best_kernels().inner_products(mix_of(whole, 0, light), whole->planes.rows,
                                      mix_of(part, 0, light), rows, shares + count, rows);
        add_scaled(shares, 1, shares + count, count);
    }
    for (size_t row = 0; row * TILE_SIDE < part->planes.size.height; row++)
        project_row((Coefficients){shares, rows, 1}, &part->planes, row, &whole->planes,
                    part->column, part->row + row);
    return true;
}

/* A part's planes are nearly orthogonal. So its mixes, times the planes' lengths, have the same
 * components over the lights as its pixels have. */
static void add_rows(const Components *part, double weakest, size_t first, TileSvd *svd) {
    for (size_t k = 0; k < part->count; k++) {
        const float gain = (float)(plane_length(&part->planes, k) / weakest);
        for (size_t s = 0; s < svd->segments; s++) {
            float *row = svd->A[s * svd->pitch + first + k];
            memset(row, 0, sizeof(Plane));
            add_scaled(row, gain, mix_of(part, k, s * TILE_VALUES), TILE_VALUES);
        }
    }
}

bool join_components(Context *ctx, const Components *parts, size_t count, Size size,
                     Keeping keeping, Components *components) {
    size_t rows = 0, lights = 0;
    for (size_t k = 0; k < count; k++)
        rows += parts[k].count, lights = parts[k].lights > 0 ? parts[k].lights : lights;
    if (lights == 0)
        return true;
    SCOPED(svd_free) TileSvd svd = {0};
    if (!svd_of_segments(ctx, rows, segments_of(lights),
                         min_size(lights, keeping.most + LEAST_SPARES), &svd))
        return false;
    for (size_t k = 0, first = 0; k < count; first += parts[k++].count)
        add_rows(&parts[k], weakest_of(size, keeping.least), first, &svd);
    return start_components(ctx, &svd, size, lights, keeping.most, components) &&
           parallel_for(ctx, NO_PROGRESS, count, project_part, &(Joining){parts, components});
}
