#include "app/cli/frames.h"
#include "app/cli/shards.h"
#include "app/files.h"
#include "app/report.h"
#include "app/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool stage_failed(lumat_context *ctx, const Arguments *args, lumat_shard shard,
                         const char *path, const char *record) {
    const bool soft = args->light_shape && strcmp(args->light_shape, "soft") == 0;
    OWNED(scene) lumat_scene *scene = NULL;
    return open_scene(ctx, args, &scene) ||
           lumat_stage(ctx, scene,
                       LUMAT_OPTS(lumat_stage_opts, .sampling = args->sampling, .size = args->size,
                                  .lights = args->lights, .soft = soft, .shard = shard,
                                  .psnr = args->psnr, .no_denoise = args->no_denoise,
                                  .dome_only = args->dome_only, .record = record,
                                  .passes = args->passes),
                       path);
}

static FileName record_of(const Arguments *args, uint32_t number) {
    FileName record = with_number(args->output, number);
    const size_t length = strlen(record.text);
    snprintf(record.text + length, sizeof record.text - length, ".done");
    return record;
}

/* Its scene is a numbered file, or else the one file with $frame defined. */
static bool frame_failed(lumat_context *ctx, const Arguments *args, uint32_t number) {
    FileName scene = with_number(args->operands[0], number);
    char definition[32];
    snprintf(definition, sizeof definition, "frame=%0*u", (int)args->frames.digits, number);
    Arguments own = *args;
    char *operands[] = {scene.text, NULL};
    if (is_sequence(args->operands[0]))
        own.operands = operands;
    else
        own.defines.items[own.defines.count++] = definition;
    return stage_failed(ctx, &own, (lumat_shard){0}, with_number(args->output, number).text,
                        record_of(args, number).text);
}

static Exit check_sequence(const Arguments *args) {
    const char *scene = args->operands[0], *extension = strrchr(scene, '.');
    const bool is_xml = extension && strcasecmp(extension, ".xml") == 0;
    if (!has_number(args->output))
        return misuse("a sequence needs #### in its name for the frame's number, and %s has none",
                      args->output);
    if (!is_sequence(scene) && !is_xml)
        return misuse("--frames needs #### in the scene's name, or $frame in its XML");
    if (args->frames.last - args->frames.first >= MOST_FRAMES || args->defines.count == MOST_TEXTS)
        return failure("a sequence is limited to %d frames and %d definitions", MOST_FRAMES,
                       MOST_TEXTS - 1);
    if (!is_xml)
        warning("each mesh is centred and framed on its own; for a fixed camera, name the meshes "
                "with $frame in one XML scene");
    return EXIT_OK;
}

/* A shard takes whole frames. Each finished one has a record until all of them are done. */
static Exit stage_sequence(lumat_context *ctx, const Arguments *args) {
    lumat_shard shard;
    Exit status = check_sequence(args);
    if (status != EXIT_OK || (status = choose_shard(args, &shard)) != EXIT_OK)
        return status;
    const uint32_t step = shard.count ? shard.count : 1, last = args->frames.last,
                   first = args->frames.first + (shard.count ? shard.index - 1 : 0);
    for (uint32_t number = first; number <= last; number += step) {
        const FileName scene = with_number(args->operands[0], number);
        if (is_sequence(args->operands[0]) && access(scene.text, R_OK) != 0)
            return failure("%s: cannot open: %s", scene.text, strerror(errno));
        if (claim_output(ctx, args, with_number(args->output, number).text))
            return outcome(ctx, true);
    }
    for (uint32_t number = first; number <= last; number += step)
        if (frame_failed(ctx, args, number))
            return failure("frame %u: %s", number, lumat_context_error(ctx));
    for (uint32_t number = first; number <= last; number += step)
        unlink(record_of(args, number).text);
    return EXIT_OK;
}

/* Whoever is given the file is given the asset. */
static void say_what_it_holds(const Arguments *args, const char *path) {
    if (args->dome_only)
        note("%s holds the subject's pictures, and not its mesh or textures", path);
    else
        note("%s holds the subject's mesh and textures too, for sharp light; --dome-only leaves "
             "them out",
             path);
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    if (!args->frames.given && is_sequence(args->operands[0]) && has_number(args->output))
        return misuse("%s is a sequence, so it needs --frames FIRST-LAST", args->operands[0]);
    ShardOutput output;
    Exit status = args->frames.given ? stage_sequence(ctx, args) : read_shard(ctx, args, &output);
    if (status == EXIT_OK && !args->frames.given)
        status = outcome(ctx, stage_failed(ctx, args, output.shard, output.path, NULL));
    if (status == EXIT_OK)
        say_what_it_holds(args, args->frames.given ? args->output : output.path);
    return status;
}

const Command STAGE_COMMAND = {
    .name = "stage",
    .usage = "SCENE|MESH [--lights N] [--light-shape point|soft] [--size WxH] -o FILE.lmt",
    .summary = "Trace a subject under each light of a dome",
    .operand_count = 1,
    .needs_output = true,
    .options = " output lights light-shape size shard frames psnr no-denoise dome-only passes "
               "ground " TRACING_OPTIONS MESH_OPTIONS,
    .run = run,
};
