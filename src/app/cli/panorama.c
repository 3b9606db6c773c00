#include "app/cli/cli.h"

static Exit run(lumat_context *ctx, const Arguments *args) {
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
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command PANORAMA_COMMAND = {
    .name = "panorama",
    .usage = "IMAGE... [--mapping latlong|ball|angular|cube] -o PANORAMA",
    .summary = "Make a lat-long panorama from a mirror ball, a cube or several exposures",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .takes_images = true,
    .options = OPTIONS,
    .operand_option = "image",
    .run = run,
};
