#include "app/cli/cli.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static lumat_stage_opts options_of(const Arguments *args) {
    return *LUMAT_OPTS(lumat_stage_opts, .sampling = sampling_of(args),
                       .size = size_of(args, "size"), .lights = count_of(args, "lights"),
                       .soft = says(args, "light-shape", "soft"), .psnr = number_of(args, "psnr"),
                       .no_denoise = given(args, "no-denoise"),
                       .dome_only = given(args, "dome-only"), .passes = given(args, "passes"));
}

static bool still_failed(lumat_context *ctx, const Arguments *args, lumat_shard shard,
                         const char *path) {
    OWNED(scene) lumat_scene *scene = NULL;
    lumat_stage_opts opts = options_of(args);
    opts.shard = shard;
    return open_scene(ctx, args, args->operands[0], NULL, &scene) ||
           lumat_stage(ctx, scene, &opts, path);
}

static FileName record_of(const Arguments *args, uint32_t number) {
    return format_name("%s.done", with_number(text_of(args, "output"), number).text);
}

static bool frame_failed(lumat_context *ctx, const Arguments *args, uint32_t number,
                         uint32_t before, lumat_scene **scene) {
    const char *output = text_of(args, "output");
    const FileName record = record_of(args, number), earlier = with_number(output, before),
                   earlier_record = record_of(args, before);
    lumat_stage_opts opts = options_of(args);
    opts.record = record.text, opts.earlier = earlier.text,
    opts.earlier_record = earlier_record.text;
    return open_scene(ctx, args, args->operands[0], &number, scene) ||
           lumat_stage(ctx, *scene, &opts, with_number(output, number).text);
}

static Exit check_sequence(const Arguments *args) {
    enum { MOST_FRAMES = 1000000 };
    const Numbers range = numbers_of(args, "frames");
    if (!has_number(text_of(args, "output")))
        return misuse("a sequence needs #### in its name for the frame's number, and %s has none",
                      text_of(args, "output"));
    if (range.at[1] - range.at[0] >= MOST_FRAMES || texts_of(args, "define").count == MOST_TEXTS)
        return failure("a sequence is limited to %d frames and %d definitions", MOST_FRAMES,
                       MOST_TEXTS - 1);
    return EXIT_OK;
}

/* A shard takes whole frames. Each finished one has a record until all of them are done. */
static Exit stage_sequence(lumat_context *ctx, const Arguments *args) {
    lumat_shard shard;
    Exit status = check_sequence(args);
    if (status != EXIT_OK || (status = choose_shard(args, &shard)) != EXIT_OK)
        return status;
    const uint32_t step = shard.count ? shard.count : 1,
                   last = (uint32_t)numbers_of(args, "frames").at[1],
                   first = count_of(args, "frames") + (shard.count ? shard.index - 1 : 0);
    for (uint32_t number = first; number <= last; number += step) {
        const FileName file = with_number(args->operands[0], number);
        if (lumat_is_sequence(args->operands[0]) && access(file.text, R_OK) != 0)
            return failure("%s: cannot open: %s", file.text, strerror(errno));
        if (claim_output(ctx, args, with_number(text_of(args, "output"), number).text))
            return outcome(ctx, true);
    }
    OWNED(scene) lumat_scene *scene = NULL;
    for (uint32_t number = first; number <= last; number += step)
        if (frame_failed(ctx, args, number, number == first ? first : number - step, &scene))
            return failure("frame %u: %s", number, lumat_context_error(ctx));
    for (uint32_t number = first; number <= last; number += step)
        unlink(record_of(args, number).text);
    return EXIT_OK;
}

/* Whoever is given the file is given the asset. */
static void say_what_it_holds(const Arguments *args, const char *path) {
    if (given(args, "dome-only"))
        note("%s holds the subject's pictures, and not its mesh or textures", path);
    else
        note("%s holds the subject's mesh and textures too, for sharp light; --dome-only leaves "
             "them out",
             path);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!given(args, "frames") && lumat_is_sequence(args->operands[0]) &&
        has_number(text_of(args, "output")))
        return misuse("%s is a sequence, so it needs --frames FIRST-LAST", args->operands[0]);
    lumat_shard shard;
    FileName path = format_name("%s", text_of(args, "output"));
    Exit status =
        given(args, "frames") ? stage_sequence(ctx, args) : read_shard(ctx, args, &shard, &path);
    if (status == EXIT_OK && !given(args, "frames"))
        status = outcome(ctx, still_failed(ctx, args, shard, path.text));
    if (status == EXIT_OK)
        say_what_it_holds(args, path.text);
    return status;
}

static const Option OPTIONS[] = {
    OUTPUT("FILE.lmt", "the stage to write"),
    {"size", &SIZE, "WxH", "size of the picture"},
    {"lights", &COUNT, "N", "12, 42, 162, 642 or 2562", "162"},
    {"light-shape", &CHOICE, "point|soft", "soft lights tile the sphere", "point"},
    {"psnr", &POSITIVE, "DB", "compress, and keep this quality"},
    {"no-denoise", .help = "leave bounced and subsurface light unfiltered"},
    {"dome-only", .help = "leave out the scene, which makes shadows sharp"},
    {"passes", .help = "keep diffuse, specular and subsurface light apart"},
    {"frames", &RANGE, "FIRST-LAST", "make a stage for each of these frames"},
    {"shard", &TEXT, "K/N|auto", "do only part K of N of the work"},
    GROUP("The subject", SUBJECT_OPTIONS),
    GROUP("Tracing", TRACING_OPTIONS),
    {0}};

const Command STAGE_COMMAND = {
    .name = "stage",
    .usage = "SCENE|MESH [--lights N] [--light-shape point|soft] [--size WxH] -o FILE.lmt",
    .summary = "Trace a subject under each light of a dome",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
