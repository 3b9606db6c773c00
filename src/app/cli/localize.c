#include "app/cli/cli.h"

#include <math.h>

static Exit write_frame(lumat_context *ctx, const Arguments *args, lumat_shot *shot, uint32_t frame,
                        double *unseen) {
    const FileName file = frame_file(shot, text_of(args, "output"), frame);
    const lumat_image *panorama;
    if (report_frame("Localizing", frame, frames_of(shot).count) != EXIT_OK)
        return EXIT_FAILED;
    return outcome(ctx, lumat_image_check_path(ctx, file.text) ||
                            lumat_shot_go_to(ctx, shot, frame, NULL) ||
                            lumat_lighting_panorama(ctx, args->lighting,
                                                    LUMAT_OPTS(lumat_lighting_panorama_opts,
                                                               .size = size_of(args, "size"),
                                                               .unseen = unseen),
                                                    &panorama) ||
                            write_panorama(ctx, args, panorama, file.text));
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!given(args, "set"))
        return misuse("--set is missing; usage: lumat localize %s", LOCALIZE_COMMAND.usage);
    OWNED(shot) lumat_shot *shot = NULL;
    Exit status = open_shot_to_write(ctx, args, NULL, &shot);
    if (status != EXIT_OK)
        return status;
    lumat_shot_info frames = frames_of(shot);
    if (frames.has_headings)
        warning("%s: its headings have no effect, since a panorama keeps the set's axes",
                text_of(args, "path"));
    status = outcome(ctx, frames.count > 1 && lumat_shot_check(ctx, shot));
    for (uint32_t frame = 0; status == EXIT_OK && frame < frames.count; frame++) {
        double unseen = 0;
        status = write_frame(ctx, args, shot, frame, &unseen);
        frames.unseen = fmax(unseen, frames.unseen);
    }
    if (status == EXIT_OK && given(args, "json"))
        print_json(json_pack("{s:f}", "unseen", frames.unseen));
    else if (status == EXIT_OK)
        report_coverage(args, &frames);
    return status;
}

static const Option OPTIONS[] = {
    OUTPUT("PANORAMA", "the lat-long to write"),
    {.group = SET_OPTIONS},
    {"path", &TEXT, "FILE", "the subject's place in each frame, as \"x y z\" lines"},
    {"frames", &RANGE, "FIRST-LAST", "the numbers that #### in a name stands for"},
    {"size", &SIZE, "WxH", "size of the picture"},
    {"json", .help = "print JSON"},
    GROUP("Pictures", PICTURE_OPTIONS),
    {0}};

const Command LOCALIZE_COMMAND = {
    .name = "localize",
    .usage = "PANORAMA... --set MESH --from X,Y,Z... (--at X,Y,Z | --path FILE) -o PANORAMA",
    .summary = "See a panorama again from another place in its set",
    .operand_count = MOST_TEXTS,
    .optional_operands = MOST_TEXTS - 1,
    .takes_images = true,
    .may_replace_input = true,
    .options = OPTIONS,
    .operand_option = "env",
    .run = run,
};
