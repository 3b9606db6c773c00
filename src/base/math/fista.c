#include "base/math/fista.h"

#include "base/math/vector.h"
#include "base/memory.h"

bool fista(Context *ctx, const BoundedProblem *problem, float *x) {
    SCOPED_MEMORY float *ahead = allocate(ctx, problem->count + 1, sizeof(float));
    SCOPED_MEMORY float *gradient = allocate(ctx, problem->count + 1, sizeof(float));
    if (!ahead || !gradient)
        return false;
    memcpy(ahead, x, problem->count * sizeof(float));
    for (int n = 0; n < problem->iterations; n++) {
        if ((problem->task &&
             !report_progress(ctx, problem->task, (double)n / problem->iterations)) ||
            !problem->find_gradient(ctx, problem->job, ahead, gradient))
            return false;
        const float momentum = (float)n / (float)(n + 3);
        for (size_t k = 0; k < problem->count; k++) {
            const float next =
                clamp_f(ahead[k] - problem->steps[k] * gradient[k], 0, problem->most);
            ahead[k] = next + momentum * (next - x[k]);
            x[k] = next;
        }
    }
    return !problem->task || report_progress(ctx, problem->task, 1);
}
