#include "app/cli/cli.h"

static void print_as_json(const lumat_dome *dome, const float *weights,
                          const lumat_shot_info *still) {
    json_t *lights = json_array();
    for (uint32_t i = 0; i < lumat_dome_light_count(dome); i++) {
        float d[3];
        lumat_dome_direction(dome, i, d);
        const float *w = weights + 3 * (size_t)i;
        json_array_append_new(
            lights, json_pack("{s:[fff],s:f,s:[fff]}", "direction", d[0], d[1], d[2], "solid_angle",
                              lumat_dome_solid_angle(dome, i), "weight", w[0], w[1], w[2]));
    }
    print_json(json_pack("{s:o,s:f,s:f}", "lights", lights, "outside", still->outside, "unseen",
                         still->unseen));
}

static Exit draw_map(lumat_context *ctx, const Arguments *args, const lumat_dome *dome) {
    const lumat_lighting_value *lighting = lumat_lighting_get(args->lighting);
    const lumat_image *panorama;
    OWNED(image) lumat_image *map = NULL;
    return outcome(ctx, lumat_lighting_panorama(ctx, args->lighting, NULL, &panorama) ||
                            lumat_dome_map(ctx, dome, panorama,
                                           (float)(lighting->rotate - lighting->heading), &map) ||
                            write_picture(ctx, args, map, AS_IT_IS, text_of(args, "map")));
}

static Exit report_weights(lumat_context *ctx, const Arguments *args, const lumat_dome *dome) {
    const size_t lights = lumat_dome_light_count(dome);
    OWNED(floats) float *weights = calloc(lights, 3 * sizeof(float));
    lumat_shot_info still = {.count = 1};
    if (!weights)
        return failure("out of memory");
    if (lumat_lighting_weights(ctx, args->lighting, dome,
                               LUMAT_OPTS(lumat_lighting_weights_opts, .unseen = &still.unseen,
                                          .outside = &still.outside),
                               weights))
        return outcome(ctx, true);
    if (given(args, "map") && draw_map(ctx, args, dome) != EXIT_OK)
        return EXIT_FAILED;
    if (given(args, "json")) {
        print_as_json(dome, weights, &still);
        return EXIT_OK;
    }
    for (const float *w = weights; w < weights + 3 * lights; w += 3)
        printf("%.9g %.9g %.9g\n", w[0], w[1], w[2]);
    report_coverage(args, &still);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!has_light(args))
        return misuse("a file is missing; usage: lumat weights %s", WEIGHTS_COMMAND.usage);
    OWNED(chosen_dome) ChosenDome chosen = {0};
    OWNED(shot) lumat_shot *shot = NULL;
    Exit status = choose_dome(ctx, args, &chosen);
    if (status == EXIT_OK)
        status = open_shot(ctx, args, NULL, &shot);
    return status == EXIT_OK ? report_weights(ctx, args, chosen.dome) : status;
}

static const Option OPTIONS[] = {
    {"lights", &COUNT, "N", "12, 42, 162, 642 or 2562", "162"},
    {"stage", &TEXT, "FILE.lmt", "use this stage's lights and colour space",
     .excludes = "lights colour-space"},
    {"json", .help = "print JSON"},
    {"map", &TEXT, "IMAGE", "draw the dome and its weights over the panorama", .needs = "env"},
    GROUP("The lighting", LIGHTING_OPTIONS),
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command WEIGHTS_COMMAND = {
    .name = "weights",
    .usage =
        "(PANORAMA... | --lighting FILE) [--lights N | --stage FILE.lmt] [--json] [--map IMAGE]",
    .summary = "Print a lighting as r g b weights for a dome's lights",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS,
    .takes_images = true,
    .options = OPTIONS,
    .operand_option = "env",
    .run = run,
};
