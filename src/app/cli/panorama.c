#include "app/cli/cli.h"

static void list_env_lamps(const lumat_env_lamp *lamps, size_t count) {
    for (size_t k = 0; k < count; k++)
        note("the panorama has a lamp of its own near [%.3f, %.3f, %.3f]", lamps[k].edit.near[0],
             lamps[k].edit.near[1], lamps[k].edit.near[2]);
}

static Exit bake(lumat_context *ctx, const Arguments *args) {
    const char *output = text_of(args, "output");
    OWNED(shot) lumat_shot *shot = NULL;
    const Exit status = open_shot_to_write(ctx, args, NULL, &shot);
    if (status != EXIT_OK)
        return status;
    lumat_env_lamp lamps[LUMAT_MOST_ENV_LAMPS];
    size_t count = 0;
    const lumat_shot_info frames = frames_of(shot);
    if (lumat_image_check_path(ctx, frame_file(shot, output, 0).text) ||
        (frames.count > 1 && lumat_shot_check(ctx, shot)))
        return outcome(ctx, true);
    for (uint32_t frame = 0; frame < frames.count; frame++) {
        OWNED(image) lumat_image *panorama = NULL;
        if (report_frame("Baking", frame, frames.count) != EXIT_OK)
            return EXIT_FAILED;
        if (lumat_shot_go_to(ctx, shot, frame, NULL) ||
            lumat_lighting_bake(ctx, args->lighting, size_of(args, "size"), &panorama) ||
            write_panorama(ctx, args, panorama, frame_file(shot, output, frame).text) ||
            (frames.count == 1 && !given(args, "quiet") &&
             lumat_lighting_env_lamps(ctx, args->lighting, lamps, &count)))
            return outcome(ctx, true);
    }
    list_env_lamps(lamps, count);
    return EXIT_OK;
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (given(args, "lighting"))
        return args->operands[0] ? misuse("give either pictures or --lighting, and not both")
                                 : bake(ctx, args);
    if (!args->operands[0])
        return misuse("a file is missing; usage: lumat panorama %s", PANORAMA_COMMAND.usage);
    const Numbers circle = numbers_of(args, "circle");
    const Texts names = texts_of(args, "image");
    const lumat_unwrap_opts opts = {sizeof opts,
                                    .mapping =
                                        says(args, "mapping", "latlong")   ? LUMAT_MAPPING_LATLONG
                                        : says(args, "mapping", "ball")    ? LUMAT_MAPPING_BALL
                                        : says(args, "mapping", "angular") ? LUMAT_MAPPING_ANGULAR
                                        : says(args, "mapping", "cube")    ? LUMAT_MAPPING_CUBE
                                                                           : LUMAT_MAPPING_BY_SHAPE,
                                    .rotate = (float)number_of(args, "rotate"),
                                    .size = size_of(args, "size"),
                                    .circle = any_of(&circle),
                                    .fov = number_of(args, "camera-fov")};
    OWNED(image) lumat_image *picture = NULL;
    OWNED(image) lumat_image *panorama = NULL;
    return outcome(ctx,
                   lumat_image_check_path(ctx, text_of(args, "output")) ||
                       (names.count > 1 ? lumat_image_merge(ctx, names.items, names.count, &picture)
                                        : lumat_image_read(ctx, names.items[0], &picture)) ||
                       lumat_unwrap(ctx, names.items[0], picture, &opts, &panorama) ||
                       write_panorama(ctx, args, panorama, text_of(args, "output")));
}

static const Option OPTIONS[] = {
    OUTPUT("PANORAMA", "the lat-long to write"),
    {"mapping", &CHOICE, "latlong|ball|angular|cube",
     "what the picture is (default: tell by its shape)"},
    {"circle", &CIRCLE, "X,Y,R", "the sphere, in pixels from the top left (default: find it)"},
    {"camera-fov", &POSITIVE, "DEGREES", "the camera's horizontal field of view"},
    {"rotate", &NUMBER, "DEGREES", "turn it about +Y, counter-clockwise from above"},
    {"size", &SIZE, "WxH", "size of the picture"},
    {"lighting", &TEXT, "FILE.json",
     "bake this whole lighting, with its lamps, for another renderer",
     .excludes = "mapping circle camera-fov"},
    {.help = "Baking a sequence", .group = MOVEMENT_OPTIONS, .needs = "lighting"},
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command PANORAMA_COMMAND = {
    .name = "panorama",
    .usage = "(IMAGE... [--mapping latlong|ball|angular|cube] | --lighting FILE) -o PANORAMA",
    .summary = "Make a lat-long panorama from a mirror ball, a cube, exposures or a lighting",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS,
    .takes_images = true,
    .options = OPTIONS,
    .operand_option = "image",
    .run = run,
};
