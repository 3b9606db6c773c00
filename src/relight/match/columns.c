/* Products with A: the columns of skies, hats and lamps. */
#include "relight/match/response.h"

#include "base/math/cholesky.h"

/* Cells are then smaller than the fine dome's triangles. */
enum { CELL_ROWS = 64 };

/* In radians: how far past its rim a dome's response is extended. */
static const float FURTHEST_OUTSIDE = 0.35f;

HOT_LOOP(Rgb, product_of, (size_t rows, const float *a, const float *b), rows, a, b) {
    Rgb product = BLACK;
    for (size_t c = 0; c < 3; c++)
        product[c] = inner_product(a + c * rows, b + c * rows, rows);
    return product;
}

HOT_LOOP(bool, add_times, (size_t rows, float *sum, Rgb factor, const float *column), rows, sum,
         factor, column) {
    for (size_t c = 0; c < 3; c++)
        add_scaled(sum + c * rows, factor[c], column + c * rows, rows);
    return true;
}

Rgb column_product(const LightResponse *A, const float *a, const float *b) {
    return product_of(A->rows, a, b);
}

void add_column(const LightResponse *A, float *sum, Rgb factor, const float *column) {
    add_times(A->rows, sum, factor, column);
}

typedef struct {
    const LightResponse *A;
    const float *factors;
    float *last;
} Scaling;

static bool scale_column(Context *ctx, void *own_job, size_t light) {
    (void)ctx;
    const Scaling *job = own_job;
    float *column = light < job->A->dome->lights ? column_at(job->A, light) : job->last;
    for (size_t i = 0; i < column_floats(job->A); i++)
        column[i] *= job->factors[i];
    return true;
}

bool scale_rows(Context *ctx, const LightResponse *A, const float *factors, float *column) {
    return parallel_for(ctx, NO_PROGRESS, A->dome->lights + 1, scale_column,
                        &(Scaling){A, factors, column});
}

void light_column(const LightResponse *A, const Rgb *E, float *column) {
    memset(column, 0, column_floats(A) * sizeof(float));
    for (size_t light = 0; light < A->dome->lights; light++)
        if (!is_black(E[light]))
            add_column(A, column, E[light], column_at(A, light));
}

bool match_cells(Context *ctx, const Image *panorama, SkyCells *cells) {
    SCOPED_IMAGE Image *white = panorama ? NULL : image_filled(ctx, (Size){2, 1}, WHITE);
    return (panorama || white) && sky_cells_new(ctx, panorama ? panorama : white, CELL_ROWS, cells);
}

bool cells_column(Context *ctx, const LightResponse *A, const SkyCells *cells, double degrees,
                  float *column) {
    SCOPED_MEMORY Rgb *E = allocate(ctx, A->dome->lights, sizeof(Rgb));
    if (!E)
        return false;
    const Frame turn = frame_turned(degrees);
    add_dome_irradiance(cells->lamps, pixel_count(cells->size), &turn, A->dome, E);
    light_column(A, E, column);
    return true;
}

/* A lamp outside the dome is its nearest lights, plus what a matte surface would add for the rest
 * of the way. That is linear in the direction, so it is a mixture of all the lights. */
static void add_past_rim(const Dome *dome, const DistantLamp *lamp, Rgb *E) {
    const Mixture nearest = lamp_mixture(dome, lamp->direction);
    if (mixture_shift(nearest) > FURTHEST_OUTSIDE)
        return;
    Vec3 rest = lamp->direction;
    for (size_t k = 0; k < 3; k++) {
        E[nearest.lights[k]] += nearest.hats[k] * lamp->irradiance;
        rest -= nearest.hats[k] * dome_direction(dome, nearest.lights[k]);
    }
    double moments[9] = {0}, unused[3] = {0}, x[3], d[3];
    for (size_t light = 0; light < dome->lights; light++)
        store_doubles(d, dome_direction(dome, light)), add_equation(moments, unused, 3, d, 0, 1);
    store_doubles(x, rest);
    cholesky_factor(moments, 3);
    cholesky_solve(moments, 3, x);
    for (size_t light = 0; light < dome->lights; light++)
        E[light] += dot(rgb_of(x), dome_direction(dome, light)) * lamp->irradiance;
}

bool lamp_column(Context *ctx, const LightResponse *A, const DistantLamp *lamp, float *column) {
    SCOPED_MEMORY Rgb *E = allocate(ctx, A->dome->lights, sizeof(Rgb));
    if (!E)
        return false;
    if (A->dome->has_rim && lamp->radius == 0)
        add_past_rim(A->dome, lamp, E);
    else
        add_lamp_irradiance(lamp, 1, A->dome, E);
    light_column(A, E, column);
    return true;
}

typedef struct {
    const LightResponse *A, *hats;
    const SkyCells *cells;
    const Mixture *in_A, *in_hats;    /* For each cell. */
    const uint32_t *starts, *members; /* Each hat's cells, as 3 cell + corner. */
    Rgb *irradiances;
} Hats;

static Mixture *locate_cells(Context *ctx, const SkyCells *cells, double degrees,
                             const Dome *dome) {
    const Frame turn = frame_turned(degrees);
    Mixture *places = allocate(ctx, pixel_count(cells->size), sizeof(Mixture));
    int32_t triangle = 0;
    for (size_t i = 0; places && i < pixel_count(cells->size); i++)
        if (dome_locate(dome, to_world(&turn, cells->lamps[i].direction), &triangle,
                        &places[i].hats))
            memcpy(places[i].lights, dome->triangles + 3 * (size_t)triangle,
                   sizeof places[i].lights);
    return places;
}

static bool fill_hat(Context *ctx, void *own_job, size_t hat) {
    const Hats *job = own_job;
    SCOPED_MEMORY Rgb *E = allocate(ctx, job->A->dome->lights, sizeof(Rgb));
    if (!E)
        return false;
    Rgb whole = BLACK;
    for (size_t n = job->starts[hat]; n < job->starts[hat + 1]; n++) {
        const size_t cell = job->members[n] / 3;
        const Rgb own =
            job->cells->lamps[cell].irradiance * job->in_hats[cell].hats[job->members[n] % 3];
        for (size_t k = 0; k < 3; k++)
            E[job->in_A[cell].lights[k]] += own * job->in_A[cell].hats[k];
        whole += own;
    }
    light_column(job->A, E, column_at(job->hats, hat));
    if (job->irradiances)
        job->irradiances[hat] = whole;
    return true;
}

bool hat_columns(Context *ctx, const LightResponse *A, const SkyCells *cells, double degrees,
                 uint32_t lights, LightResponse *hats, Rgb *irradiances) {
    const size_t corners = 3 * pixel_count(cells->size);
    Dome *dome = dome_geodesic(ctx, lights);
    *hats = (LightResponse){dome, A->rows,
                            allocate_lines(ctx, lights * column_floats(A) * sizeof(float)), dome};
    SCOPED_MEMORY Mixture *in_A = locate_cells(ctx, cells, degrees, A->dome);
    SCOPED_MEMORY Mixture *in_hats = dome ? locate_cells(ctx, cells, 0, dome) : NULL;
    SCOPED_MEMORY uint32_t *starts = allocate(ctx, lights + 2, sizeof(uint32_t));
    SCOPED_MEMORY uint32_t *members = allocate(ctx, corners, sizeof(uint32_t));
    if (!hats->columns || !in_A || !in_hats || !starts || !members)
        return false;

    /* A counting sort, after which each hat's start has moved down by one place. */
    for (size_t n = 0; n < corners; n++)
        starts[in_hats[n / 3].lights[n % 3] + 2]++;
    for (size_t hat = 2; hat < lights + 2; hat++)
        starts[hat] += starts[hat - 1];
    for (uint32_t n = 0; n < corners; n++)
        members[starts[in_hats[n / 3].lights[n % 3] + 1]++] = n;
    return parallel_for(ctx, NO_PROGRESS, lights, fill_hat,
                        &(Hats){A, hats, cells, in_A, in_hats, starts, members, irradiances});
}
