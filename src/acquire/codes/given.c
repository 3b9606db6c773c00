#include "acquire/codes/given.h"

#include "acquire/decode/decode.h"

static size_t slide_count(const Plan *plan) { return plan->given.count; }

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const size_t pixels = pixel_count(plan->projector);
    memcpy(slide, plan->given.slides + index * pixels, pixels);
}

static const Method GIVEN_METHOD = {.name = "slides",
                                    .reads_bands = true,
                                    .accepts = can_decode,
                                    .slide_count = slide_count,
                                    .draw = draw,
                                    .measure = decode_slides};

bool plan_given_slides(Context *ctx, const Rig *rig, const lumat_acquire_opts *opts, Plan *plan) {
    if (opts->method || opts->window.width > 0 || opts->photographs > 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "photographs that come with their slides take no method, window or number of "
                    "photographs");
    if (!make_plan(ctx, &GIVEN_METHOD, opts, rig->projector, plan))
        return false;
    plan->given = rig->given, plan->name = GIVEN_METHOD.name;
    return true;
}
