#include "app/cli/lighting.h"
#include "app/files.h"
#include "app/report.h"

static void print_as_json(const lumat_dome *dome, const float *weights, const LightingPlan *plan) {
    json_t *lights = json_array();
    for (uint32_t i = 0; i < lumat_dome_light_count(dome); i++) {
        float d[3];
        lumat_dome_direction(dome, i, d);
        const float *w = weights + 3 * (size_t)i;
        json_array_append_new(
            lights, json_pack("{s:[fff],s:f,s:[fff]}", "direction", d[0], d[1], d[2], "solid_angle",
                              lumat_dome_solid_angle(dome, i), "weight", w[0], w[1], w[2]));
    }
    print_json(json_pack("{s:o,s:f,s:f}", "lights", lights, "outside", plan->outside, "unseen",
                         plan->unseen));
}

static Exit draw_map(lumat_context *ctx, LightingPlan *plan, const lumat_dome *dome) {
    const Arguments *args = plan->args;
    const lumat_image *panorama;
    OWNED(image) lumat_image *map = NULL;
    if (frame_panorama(ctx, plan, 0, AS_IT_IS, &panorama) != EXIT_OK)
        return EXIT_FAILED;
    return outcome(
        ctx, lumat_dome_map(ctx, dome, panorama,
                            LUMAT_OPTS(lumat_panorama_opts, .rotate = (float)args->rotate), &map) ||
                 write_picture(ctx, args, map, AS_IT_IS, args->map));
}

static Exit report_weights(lumat_context *ctx, LightingPlan *plan, const lumat_dome *dome) {
    const size_t lights = lumat_dome_light_count(dome);
    OWNED(floats) float *weights = calloc(lights, 3 * sizeof(float));
    if (!weights)
        return failure("out of memory");
    if (frame_weights(ctx, plan, 0, dome, weights) != EXIT_OK ||
        (plan->args->map && draw_map(ctx, plan, dome) != EXIT_OK))
        return EXIT_FAILED;

    if (plan->args->json) {
        print_as_json(dome, weights, plan);
        return EXIT_OK;
    }
    for (const float *w = weights; w < weights + 3 * lights; w += 3)
        printf("%.9g %.9g %.9g\n", w[0], w[1], w[2]);
    report_coverage(plan);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const Texts names = operand_texts(args);
    OWNED(chosen_dome) ChosenDome chosen = {0};
    OWNED(lighting_plan) LightingPlan plan = {0};
    Exit status = choose_dome(ctx, args, &chosen);
    if (status == EXIT_OK)
        status = plan_lighting(ctx, args, &names, &plan);
    return status == EXIT_OK ? report_weights(ctx, &plan, chosen.dome) : status;
}

const Command WEIGHTS_COMMAND = {
    .name = "weights",
    .usage = "PANORAMA... [--lights N | --stage FILE.lmt] [--json] [--map IMAGE]",
    .summary = "Print a panorama as r g b weights for a dome's lights",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .takes_images = true,
    .options = " lights stage rotate json map " SET_OPTIONS READING_OPTIONS WRITING_OPTIONS,
    .run = run,
};
