#include "app/cli/lighting.h"
#include "app/files.h"
#include "app/report.h"

#include <string.h>

static const char *const MAPPINGS[] = {[LUMAT_MAPPING_BY_SHAPE] = "",
                                       [LUMAT_MAPPING_LATLONG] = "latlong",
                                       [LUMAT_MAPPING_BALL] = "ball",
                                       [LUMAT_MAPPING_ANGULAR] = "angular",
                                       [LUMAT_MAPPING_CUBE] = "cube"};

static Exit run(lumat_context *ctx, const Arguments *args) {
    lumat_unwrap_opts opts = {sizeof opts, .rotate = (float)args->rotate, .size = args->size,
                              .circle = args->circle.given ? args->circle.at : NULL,
                              .fov = args->camera_fov};
    while (args->mapping && strcmp(args->mapping, MAPPINGS[opts.mapping]) != 0)
        if (opts.mapping++ == LUMAT_MAPPING_CUBE)
            return misuse("--mapping must be latlong, ball, angular or cube");
    const Texts names = operand_texts(args);
    OWNED(image) lumat_image *picture = NULL;
    OWNED(image) lumat_image *panorama = NULL;
    return outcome(ctx,
                   lumat_image_check_path(ctx, args->output) ||
                       (names.count > 1 ? lumat_image_merge(ctx, names.items, names.count, &picture)
                                        : lumat_image_read(ctx, names.items[0], &picture)) ||
                       lumat_unwrap(ctx, names.items[0], picture, &opts, &panorama) ||
                       write_panorama(ctx, args, panorama, args->output));
}

const Command PANORAMA_COMMAND = {
    .name = "panorama",
    .usage = "IMAGE... [--mapping latlong|ball|angular|cube] -o PANORAMA",
    .summary = "Make a lat-long panorama from a mirror ball, a cube or several exposures",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .needs_output = true,
    .takes_images = true,
    .options = " mapping circle camera-fov rotate size " PICTURE_OPTIONS,
    .run = run,
};
