/* Least squares for A s = target - ambient, with 0 <= s <= 1. A is T times the projector's colour
 * mixing. It is not negative, so each pixel can step by the inverse of its row's sum in A'A. */
#include "transport/projector/projector.h"

#include "base/math/fista.h"

enum { ITERATIONS = 120 };

/* A pixel that the camera sees this much less than the mean moves slowly, and so stays smooth. */
static const float DAMPING = 0.01f;

typedef struct {
    const ProjectorTransport *T;
    Image *wanted;            /* The target, less the ambient light. */
    Image *light, *picture;   /* Scratch, for each device. */
    Image *steps, *strengths; /* For the projector. */
} Solver;

static void solver_free(Solver *s) {
    Image *images[] = {s->wanted, s->light, s->picture, s->steps, s->strengths};
    for (size_t k = 0; k < COUNT_OF(images); k++)
        image_free(images[k]);
}

/* picture = A x - wanted, where `wanted` may be NULL. */
static bool project(Context *ctx, const Solver *s, const Image *x, const Image *wanted) {
    for (size_t i = 0; i < pixel_count(x->size); i++)
        store3(image_pixel(s->light, i), response_mix(&s->T->response, image_rgb(x, i)));
    if (!projector_multiply(ctx, s->T, false, s->light->pixels, s->picture->pixels))
        return false;
    for (size_t j = 0; wanted && j < pixel_count(wanted->size); j++)
        image_add(s->picture, j, -image_rgb(wanted, j));
    return true;
}

/* x = A' picture. */
static bool project_back(Context *ctx, const Solver *s, const Image *picture, Image *x) {
    const Rgb *mixing = s->T->response.mixing;
    if (!projector_multiply(ctx, s->T, true, picture->pixels, x->pixels))
        return false;
    for (size_t i = 0; i < pixel_count(x->size); i++) {
        const Rgb light = image_rgb(x, i);
        store3(image_pixel(x, i),
               (Rgb){dot(mixing[0], light), dot(mixing[1], light), dot(mixing[2], light)});
    }
    return true;
}

/* Noise makes some of a measured T negative, so a step is less than the full one. Less converges
 * more slowly. */
static const float STEP_SHARE = 0.8f;

static bool find_steps(Context *ctx, const Solver *s) {
    const size_t pixels = pixel_count(s->steps->size);
    if (!project(ctx, s, s->steps, NULL) || !project_back(ctx, s, s->picture, s->steps))
        return false;
    double mean = 0;
    for (size_t k = 0; k < 3 * pixels; k++)
        mean += fabsf(s->steps->pixels[k]) / (3 * (double)pixels);
    if (!(mean > 0 && mean < INFINITY))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the camera sees none of the projector's light");
    for (size_t k = 0; k < 3 * pixels; k++)
        s->steps->pixels[k] = STEP_SHARE / (fabsf(s->steps->pixels[k]) + DAMPING * (float)mean);
    return true;
}

static bool find_gradient(Context *ctx, const void *solver, const float *x, float *gradient) {
    const Solver *s = solver;
    const Size size = s->steps->size;
    return project(ctx, s, &(Image){size, 3, (float *)x}, s->wanted) &&
           project_back(ctx, s, s->picture, &(Image){size, 3, gradient});
}

static bool descend(Context *ctx, const Solver *s) {
    return fista(ctx,
                 &(BoundedProblem){3 * pixel_count(s->steps->size), 1, s->steps->pixels,
                                   find_gradient, s, ITERATIONS, "Compensating"},
                 s->strengths->pixels);
}

static double sum_of_squares(const Image *image) {
    double sum = 0;
    for (size_t k = 0; k < 3 * pixel_count(image->size); k++)
        sum += (double)image->pixels[k] * image->pixels[k];
    return sum;
}

Image *compensating_slide(Context *ctx, const ProjectorTransport *T, const Image *target,
                          double *error) {
    const Size camera = T->camera.size, projector = T->projector.size;
    SCOPED(solver_free)
    Solver s = {T,
                image_resample(ctx, target, camera, false),
                image_new(ctx, projector, 3),
                image_new(ctx, camera, 3),
                image_filled(ctx, projector, WHITE),
                image_new(ctx, projector, 3)};
    if (!s.wanted || !s.light || !s.picture || !s.steps || !s.strengths)
        return NULL;
    for (size_t j = 0; T->ambient && j < pixel_count(camera); j++)
        image_add(s.wanted, j, -image_rgb(T->ambient, j));
    if (!find_steps(ctx, &s) || !descend(ctx, &s) || !project(ctx, &s, s.strengths, s.wanted))
        return NULL;
    *error = sqrt(sum_of_squares(s.picture) / (sum_of_squares(target) + 1e-60));
    for (size_t i = 0; T->response.is_known && i < pixel_count(projector); i++)
        store3(image_pixel(s.strengths, i),
               response_inverse_curve(&T->response, image_rgb(s.strengths, i)));
    s.strengths->is_data = true;
    return TAKE(s.strengths);
}
