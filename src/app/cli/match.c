#include "app/cli/cli.h"

#include <math.h>
#include <string.h>

/* With nothing given, the sky goes in a file of its own. */
static bool finds_panorama(const Arguments *args) {
    return !has_light(args) && !given(args, "lamps");
}

static FileName panorama_beside(const char *lighting) {
    const size_t length =
        strlen(lighting) - (has_extension(lighting, ".json") ? strlen(".json") : 0);
    return format_name("%.*s.sky.exr", (int)length, lighting);
}

static lumat_status write_sky(lumat_context *ctx, lumat_lighting *lighting, const char *path) {
    const lumat_image *sky;
    if (lumat_lighting_panorama(ctx, lighting, NULL, &sky) ||
        lumat_image_write(ctx, sky, path, NULL))
        return LUMAT_ERROR_FILE;
    lumat_lighting_value value = *lumat_lighting_get(lighting);
    value.env = &path, value.env_count = 1, value.fill_count = 0;
    return lumat_lighting_set(ctx, lighting, &value);
}

static void print_result(const Arguments *args, const lumat_match_result *result) {
    const lumat_lighting_value *found = lumat_lighting_get(args->lighting);
    if (given(args, "json")) {
        print_json(json_pack("{s:f,s:f,s:f,s:[ii]}", "psnr", fmin(result->psnr, 999), "error",
                             result->error, "used", result->used, "shift", result->shift[0],
                             result->shift[1]));
        return;
    }
    if (given(args, "quiet"))
        return;
    printf("the lighting comes within %.1f%% of the target, or %.1f dB with its noise, over %.0f%% "
           "of the subject\n",
           100 * result->error, result->psnr, 100 * result->used);
    if (result->shift[0] || result->shift[1])
        printf("the subject lies %d pixels to the right and %d down in the target\n",
               result->shift[0], result->shift[1]);
    if (text_of(args, "env"))
        printf("the panorama is turned by %g degrees, with a gain of %g and a tint of %g,%g,%g\n",
               found->rotate, *found->gain, found->tint[0], found->tint[1], found->tint[2]);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    const char *output = text_of(args, "output"), *mask_file = text_of(args, "mask");
    const FileName sky = panorama_beside(output);
    const bool writes_sky = finds_panorama(args);
    if (!has_extension(output, ".json"))
        return misuse("%s must end in .json, since match writes a lighting file", output);
    OWNED(transport) lumat_transport *T = NULL;
    OWNED(image) lumat_image *target = NULL;
    OWNED(image) lumat_image *mask = NULL;
    if ((writes_sky && claim_output(ctx, args, sky.text)) ||
        lumat_transport_open(ctx, args->operands[0], &T) || adopt_colour_space(ctx, T) ||
        lumat_image_read(ctx, text_of(args, "target"), &target) ||
        lumat_context_set_layer(ctx, NULL) ||
        (mask_file && lumat_image_read(ctx, mask_file, &mask)))
        return outcome(ctx, true);
    const lumat_match_opts opts = {sizeof opts,
                                   .find = given(args, "lighting") ? LUMAT_FIND_CHANGE
                                           : has_light(args)       ? LUMAT_FIND_TURN
                                                                   : LUMAT_FIND_SKY,
                                   .lamps = count_of(args, "lamps"), .mask = mask};
    lumat_match_result result = {sizeof result};
    if (lumat_match(ctx, T, target, &opts, args->lighting, &result) ||
        (writes_sky && write_sky(ctx, args->lighting, sky.text)) ||
        lumat_lighting_write(ctx, args->lighting, output))
        return outcome(ctx, true);
    print_result(args, &result);
    return EXIT_OK;
}

static const Option OPTIONS[] = {
    OUTPUT("LIGHTING.json", "the lighting to write"),
    {"target", &TEXT, "IMAGE", "a picture of the subject, from the stage's camera",
     .is_required = true},
    {"mask", &TEXT, "IMAGE", "match only where this is white"},
    {"env", &TEXT, "PANORAMA", "find this panorama's turn, gain and tint", .excludes = "lighting"},
    {"lighting", &TEXT, "FILE.json", "make the smallest change to this lighting"},
    {"lamps", &COUNT, "N", "find this many lamps; alone, with a smooth sky",
     .most = LUMAT_MOST_FOUND_LAMPS},
    {"json", .help = "print JSON"},
    GROUP("Reading the target", READING_OPTIONS),
    {0}};

const Command MATCH_COMMAND = {
    .name = "match",
    .usage =
        "FILE.lmt --target IMAGE [--env PANORAMA | --lighting FILE] [--lamps N] -o LIGHTING.json",
    .summary = "Find the lighting that makes a picture of the subject",
    .operand_count = 1,
    .takes_images = true,
    .options = OPTIONS,
    .run = run,
};
