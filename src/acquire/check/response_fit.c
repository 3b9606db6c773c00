/* T gives each colour's squares their picture under white. The photograph is a sum of those, and
 * the weights are the light that the projector makes of each colour. */

#include "acquire/calibrate/grid.h"
#include "acquire/check/check.h"
#include "base/math/cholesky.h"
#include "base/math/hash.h"

enum { SLIDES = 2, MOST_SQUARES = 16 * FIRST_OTHER_GREY, LEAST_PIXELS = 256 };

/* The unknowns of one slide. The place of UNLIT holds the room's flicker. */
enum { N = FIRST_OTHER_GREY };

/* A colour is measured if its squares give as much as this many white pixels of the camera. */
static const double LEAST_SEEN = 2;

size_t response_slide_count(Size projector) {
    return pixel_count(projector) >= LEAST_PIXELS ? SLIDES : 0;
}

/* Each run of squares has every colour once, in an order of its own. */
void response_draw(Size projector, size_t index, uint8_t *slide) {
    const Grid grid = grid_of_at_most(projector, MOST_SQUARES);
    for (size_t i = 0; i < pixel_count(projector); i++) {
        const uint32_t square = grid_square(&grid, i);
        const uint64_t bits = mix_bits((uint64_t)square / N * SLIDES + index + 1);
        slide[i] = (uint8_t)(((1 + bits % (N - 1)) * (square % N) + (bits >> 32)) % N);
    }
}

typedef struct {
    Rgb light[N], seen[N]; /* Sums over the slides, the first weighted by the second. */
} Colours;

static void fit_channel(const SampleGrid *samples, size_t frame, const Rgb *pictures, int c,
                        Colours *colours) {
    double A[N * N] = {0}, x[N] = {0}, seen[N];
    for (size_t k = 0; k < sample_count(samples); k++) {
        double row[N];
        for (size_t m = 0; m < N; m++)
            row[m] = (m == UNLIT ? samples->black[k][c] * (samples->ambient_flicker > 0)
                                 : pictures[m * sample_count(samples) + k][c]) /
                     samples->white;
        add_equation(A, x, N, row, sampled_light(samples, frame, k)[c] / samples->white,
                     !samples->saturated[k]);
    }
    for (size_t m = 0; m < N; m++)
        seen[m] = A[m * N + m];
    cholesky_factor(A, N);
    cholesky_solve(A, N, x);
    const double gain = samples->flicker > 0 ? x[LIT] : 1;
    for (size_t m = 0; gain > 0 && m < N; m++) {
        colours->light[m][c] += (float)(seen[m] * x[m] / gain);
        colours->seen[m][c] += (float)seen[m];
    }
}

static Response response_of(const Colours *colours) {
    Response response = ideal_response();
    Rgb sum = BLACK;
    for (size_t m = FIRST_GREY; m < N; m++) {
        if (largest(-colours->seen[m]) > -LEAST_SEEN)
            return ideal_response();
        const Rgb light = min3(max3(colours->light[m] / colours->seen[m], BLACK), WHITE);
        if (m >= FIRST_PRIMARY) {
            sum += response.mixing[m - FIRST_PRIMARY] = light;
            continue;
        }
        const size_t level = m - FIRST_GREY + 1;
        response.curve[level] = max3(light, response.curve[level - 1]);
    }
    for (int primary = 0; primary < 3; primary++)
        response.mixing[primary] = safe_divide(response.mixing[primary], sum);
    response.is_known = true;
    return response;
}

bool fit_response(Context *ctx, Session *session, size_t first_frame, ProjectorTransport *T) {
    const SampleGrid *samples = &session->samples;
    SCOPED_MEMORY Rgb *pictures = sampled_pictures(ctx, samples, N);
    if (!pictures)
        return false;
    Colours colours = {0};
    for (size_t index = 0; index < response_slide_count(session->projector); index++) {
        response_draw(session->projector, index, session->slide);
        for (size_t m = LIT; m < N; m++)
            if (!predict(ctx, session, T, session->slide, (uint8_t)m,
                         pictures + m * sample_count(samples)))
                return false;
        for (int c = 0; c < 3; c++)
            fit_channel(samples, first_frame + index, pictures, c, &colours);
    }
    T->response = response_of(&colours);
    return true;
}
