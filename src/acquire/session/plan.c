#include "acquire/session/plan.h"

#include "acquire/calibrate/grid.h"
#include "base/math/hash.h"
#include "base/os/resources.h"

#include <inttypes.h>

static bool check_numbers(Context *ctx, const lumat_acquire_opts *opts) {
    if (!(opts->threshold >= 0 && opts->threshold < 1))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a threshold is a fraction of white, from 0 to 1");
    if (!(opts->camera_fov >= 0 && opts->camera_fov < 180 && opts->projector_fov >= 0 &&
          opts->projector_fov < 180))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a field of view must be between 0 and 180 degrees");
    if (opts->brackets > MOST_BRACKETS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "there can be at most %d brackets, not %u",
                    MOST_BRACKETS, opts->brackets);
    return (opts->camera_fov > 0) == (opts->projector_fov > 0) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "give the field of view of both the camera and the projector, or of neither");
}

static bool check_budget(Context *ctx, const Method *method, uint64_t photographs) {
    if (photographs == 0)
        return true;
    if (method->most_photographs == 0)
        return fail(
            ctx, LUMAT_ERROR_ARGUMENT,
            "%s takes as many photographs as it needs; only hadamard and waves can be given "
            "a number",
            method->name);
    if (photographs > method->most_photographs)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s takes at most %" PRIu64 " photographs, not %" PRIu64, method->name,
                    method->most_photographs, photographs);
    return photographs >= method->fewest_photographs ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s needs at least %" PRIu64 " photographs, not %" PRIu64, method->name,
                method->fewest_photographs, photographs);
}

bool make_plan(Context *ctx, const Method *method, const lumat_acquire_opts *opts, Size projector,
               Plan *plan) {
    *plan = (Plan){method, projector, *opts};
    plan->opts.bin += opts->bin == 0;
    plan->opts.brackets += opts->brackets == 0;
    return plan->method && check_size(ctx, projector) && check_numbers(ctx, opts) &&
           check_budget(ctx, plan->method, opts->photographs) &&
           settle_rect(ctx, "window", "projector", projector, &plan->opts.window) &&
           (!plan->method->accepts || plan->method->accepts(ctx, plan, (Size){0}));
}

size_t plan_own_slides(const Plan *plan) { return plan->method->slide_count(plan); }

size_t plan_slides(const Plan *plan) {
    return OPENING_FRAMES + plan_own_slides(plan) + (plan->method->is_checked ? CLOSING_FRAMES : 0);
}

void draw_random_squares(Size size, size_t which, uint8_t *slide) {
    const uint32_t side = (uint32_t)sqrt((double)pixel_count(size));
    const uint32_t steps[CHECK_FRAMES] = {3 + side / 256, 4 + side / 16, 5 + side / 4};
    const Grid grid = grid_of(size, steps[which]);
    FOR_GRID_RUNS (run, &grid)
        memset(slide + run.first,
               (int)(mix_bits((uint64_t)run.square * CHECK_FRAMES + which + 1) & 1),
               run.end - run.first);
}

void plan_draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size size = window_size(plan);
    const size_t closing = OPENING_FRAMES + plan_own_slides(plan),
                 checks = closing + CLOSING_WHITES + CLOSING_BLACKS;
    if (index < OPENING_FRAMES)
        memset(slide, (int)index, pixel_count(size));
    else if (index < closing)
        plan->method->draw(plan, index - OPENING_FRAMES, slide);
    else if (index < checks)
        memset(slide, index < closing + CLOSING_WHITES, pixel_count(size));
    else
        draw_random_squares(size, index - checks, slide);
}

void plan_paste(const Plan *plan, const uint8_t *slide, uint8_t *whole) {
    const lumat_rect window = plan->opts.window;
    for (size_t y = 0; y < window.height; y++)
        memcpy(whole + (window.y + y) * plan->projector.width + window.x, slide + y * window.width,
               window.width);
}

bool check_dense(Context *ctx, const Plan *plan, double entries) {
    const double bytes = 3 * sizeof(Half) * entries, memory = memory_limit();
    return bytes <= memory || fail(ctx, LUMAT_ERROR_MEMORY,
                                   "%s needs %.0f GB for these sizes, and this machine has %.0f "
                                   "GB; take a window, crop or bin the photographs, or use robust",
                                   plan->method->name, bytes / 1e9, memory / 1e9);
}
