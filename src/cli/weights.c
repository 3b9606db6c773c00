#include "files.h"
#include "report.h"

static void print_as_json(const lumat_dome *dome, const float *weights) {
    json_t *lights = json_array();
    for (uint32_t i = 0; i < lumat_dome_light_count(dome); i++) {
        float d[3];
        lumat_dome_direction(dome, i, d);
        const float *w = weights + 3 * (size_t)i;
        json_array_append_new(
            lights, json_pack("{s:[fff],s:f,s:[fff]}", "direction", d[0], d[1], d[2], "solid_angle",
                              lumat_dome_solid_angle(dome, i), "weight", w[0], w[1], w[2]));
    }
    print_json(json_pack("{s:o}", "lights", lights));
}

static Exit report_weights(lumat_context *ctx, const Arguments *args, const lumat_dome *dome) {
    const lumat_panorama_opts *opts =
        LUMAT_OPTS(lumat_panorama_opts, .rotate = (float)args->rotate);
    const size_t lights = lumat_dome_light_count(dome);
    OWNED(image) lumat_image *panorama = NULL;
    OWNED(image) lumat_image *map = NULL;
    OWNED(floats) float *weights = calloc(lights, 3 * sizeof(float));
    if (!weights)
        return failure("out of memory");
    if (lumat_panorama_read(ctx, args->operands[0], &panorama) ||
        lumat_dome_weights(ctx, dome, panorama, opts, weights) ||
        (args->map && (lumat_dome_map(ctx, dome, panorama, opts, &map) ||
                       write_picture(ctx, args, map, AS_IT_IS, args->map))))
        return outcome(ctx, true);

    if (args->json)
        print_as_json(dome, weights);
    else
        for (const float *w = weights; w < weights + 3 * lights; w += 3)
            printf("%.9g %.9g %.9g\n", w[0], w[1], w[2]);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (args->stage && args->lights)
        return misuse("give only one of --lights and --stage");
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(dome) lumat_dome *geodesic = NULL;
    const lumat_dome *stage_dome = NULL;
    if (args->stage ? lumat_transport_open(ctx, args->stage, &T) ||
                          lumat_transport_dome(ctx, T, &stage_dome)
                    : lumat_dome_new(ctx, args->lights, &geodesic) != LUMAT_OK)
        return outcome(ctx, true);
    return report_weights(ctx, args, stage_dome ? stage_dome : geodesic);
}

const Command WEIGHTS_COMMAND = {
    .name = "weights",
    .usage = "PANORAMA [--lights N | --stage FILE.lmt] [--json] [--map IMAGE]",
    .summary = "Print a panorama as r g b weights for a dome's lights",
    .operand_count = 1,
    .options = " lights stage rotate json map exposure half ",
    .run = run,
};
