/* The options of a lighting and of a shot, which several commands share. */
#include "app/cli/cli.h"

#include <string.h>

const Option SET_OPTIONS[] = {
    {"set", &TEXT, "MESH|box:W,H,D", "project the panoramas on this set", .needs = "env",
     .repeats = true},
    {"from", &VIEWPOINT, "X,Y,Z[,DEGREES]", "where each panorama was shot, and its turn",
     .needs = "set", .repeats = true},
    {"at", &TRIPLE, "X,Y,Z", "the subject's place in the set", .needs = "set", .excludes = "path"},
    {0}};

const Option LIGHTING_OPTIONS[] = {
    {"lighting", &TEXT, "FILE.json", "start from this lighting; the other options override it"},
    {"env", &TEXT, "PANORAMA", "light with a lat-long panorama", .repeats = true},
    {"light", &LAMP, "X,Y,Z[,R,G,B[,DEGREES]]",
     "a distant lamp: its direction, irradiance and diameter", .repeats = true},
    {"weights", &TEXT, "FILE", "light with one \"r g b\" line for each of the dome's lights"},
    {"rotate", &NUMBER, "DEGREES", "turn the lighting about +Y, counter-clockwise from above",
     .needs = "env|light"},
    {"heading", &NUMBER, "DEGREES", "turn the subject and its camera about +Y",
     .needs = "env|light"},
    {"gain", &AMOUNT, "FACTOR", "multiply the panorama by this", .needs = "env"},
    {"tint", &TRIPLE, "R,G,B", "multiply it by this colour", .needs = "env"},
    {.group = SET_OPTIONS},
    {"scale", &POSITIVE, "S", "set units per scene unit: lamps then shine from their own places",
     .needs = "set"},
    {0}};

const Option BACKGROUND_OPTIONS[] = {{"background", .help = "show the panorama behind the subject",
                                      .needs = "env", .excludes = "plate"},
                                     {"plate", &TEXT, "IMAGE",
                                      "put the subject and its shadow on this picture",
                                      .needs = "env|light|weights"},
                                     {0}};

const Option QUALITY_OPTIONS[] = {
    {"quality", &CHOICE, "draft|normal|best", "how much to trace; best is many times slower",
     .excludes = "dome-only"},
    {"dome-only", .help = "use the stage's own lights alone, with no sharp shadows"},
    {0}};

const Option MOVEMENT_OPTIONS[] = {
    {"frames", &RANGE, "FIRST-LAST", "the numbers that #### in a name stands for"},
    {"path", &TEXT, "FILE", "the subject's place in each frame, as \"x y z [heading]\" lines",
     .needs = "set"},
    {"turntable", &COUNT, "N", "make N frames, in which the lighting turns once round",
     .needs = "env|light"},
    {0}};

static void override_number(const Arguments *args, const char *name, double *number) {
    *number = given(args, name) ? number_of(args, name) : *number;
}

static lumat_status override(lumat_context *ctx, const Arguments *args) {
    lumat_lighting_value v = *lumat_lighting_get(args->lighting);
    const Texts env = texts_of(args, "env"), set = texts_of(args, "set"),
                from = texts_of(args, "from"), light = texts_of(args, "light");
    lumat_viewpoint viewpoints[MOST_TEXTS];
    lumat_lamp lamps[MOST_TEXTS];
    for (size_t k = 0; k < from.count; k++) {
        const Numbers n = numbers_in(&VIEWPOINT, from.items[k]);
        viewpoints[k] = (lumat_viewpoint){{{n.at[0], n.at[1], n.at[2]}}, n.at[3]};
        v.from = viewpoints, v.from_count = from.count;
    }
    for (size_t k = 0; k < light.count; k++) {
        const Numbers n = numbers_in(&LAMP, light.items[k]);
        lamps[k] = (lumat_lamp){{n.at[0], n.at[1], n.at[2]}, {1, 1, 1}, n.at[6]};
        if (n.count > 3)
            memcpy(lamps[k].irradiance, n.at + 3, sizeof lamps[k].irradiance);
        v.lamps = lamps, v.lamp_count = light.count;
    }
    if (env.count > 0)
        v.env = env.items, v.env_count = env.count, v.env_off = false;
    if (set.count > 0)
        v.set = set.items, v.set_count = set.count;
    const Numbers at = numbers_of(args, "at");
    const lumat_position place = {{at.at[0], at.at[1], at.at[2]}};
    v.at = at.count > 0 && !(v.at && given(args, "latlong")) ? &place : v.at;
    override_number(args, "rotate", &v.rotate);
    override_number(args, "heading", &v.heading);
    override_number(args, "scale", &v.scale);
    const Numbers gain = numbers_of(args, "gain"), tint = numbers_of(args, "tint");
    v.gain = gain.count ? gain.at : v.gain;
    v.tint = tint.count ? tint.at : v.tint;
    v.weights = given(args, "weights") ? text_of(args, "weights") : v.weights;
    v.plate = given(args, "plate") || given(args, "background") ? text_of(args, "plate") : v.plate;
    v.background |= given(args, "background");
    v.dome_only |= given(args, "dome-only");
    v.quality = given(args, "quality") ? text_of(args, "quality") : v.quality;
    return lumat_lighting_set(ctx, args->lighting, &v);
}

Exit open_lighting(lumat_context *ctx, Arguments *args) {
    const char *file = text_of(args, "lighting");
    if ((file ? lumat_lighting_open(ctx, file, &args->lighting)
              : lumat_lighting_new(ctx, &args->lighting)) ||
        override(ctx, args))
        return outcome(ctx, true);
    const lumat_lighting_value *v = lumat_lighting_get(args->lighting);
    const char *const names[] = {v->env_count || v->fill_count ? "env" : "",
                                 v->lamp_count ? "light" : "", v->weights ? "weights" : "",
                                 v->set_count ? "set" : ""};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        args->said[args->count++] = (Said){names[k]};
    return file && !has_light(args)
               ? failure("%s has no \"env\", \"lamps\" or \"weights\", so it gives no light", file)
               : EXIT_OK;
}

bool has_light(const Arguments *args) {
    const lumat_lighting_value *v = lumat_lighting_get(args->lighting);
    return v->env_count > 0 || v->lamp_count > 0 || v->weights || v->fill_count > 0;
}

/* The name of any input that is a sequence, or NULL. */
static const char *find_sequence(const lumat_lighting_value *v, const char *stage) {
    for (size_t k = 0; k < v->env_count; k++)
        if (lumat_is_sequence(v->env[k]))
            return v->env[k];
    return v->plate && lumat_is_sequence(v->plate) ? v->plate
           : stage && lumat_is_sequence(stage)     ? stage
                                                   : NULL;
}

static bool moves(const Arguments *args) { return given(args, "path") || given(args, "turntable"); }

static Exit new_shot(lumat_context *ctx, const Arguments *args, const char *stage, bool can_number,
                     lumat_shot **shot) {
    const lumat_lighting_value *v = lumat_lighting_get(args->lighting);
    const char *sequence = find_sequence(v, stage);
    const Numbers range = numbers_of(args, "frames");
    if (v->set_count > 0 && !v->at && !given(args, "path"))
        return misuse("--set needs the subject's place: either --at X,Y,Z or a --path");
    if (sequence && !moves(args) && !range.count && can_number)
        return misuse("%s is a sequence, so it needs --frames FIRST-LAST", sequence);
    if (range.count && !sequence && !moves(args) && args->command != &RENDER_COMMAND)
        return misuse("--frames needs a sequence: a stage, panorama or plate with #### in its "
                      "name, or a movement");
    if ((range.count || moves(args)) && !can_number)
        return misuse("a sequence needs #### in its name for the frame's number, and %s has none",
                      text_of(args, "output"));
    const uint32_t frames[] = {(uint32_t)range.at[0], (uint32_t)range.at[1]};
    const lumat_status status = lumat_shot_new(
        ctx, args->lighting,
        LUMAT_OPTS(lumat_shot_opts, .stage = stage, .path = text_of(args, "path"),
                   .turntable = count_of(args, "turntable"), .frames = range.count ? frames : NULL),
        shot);
    return status == LUMAT_ERROR_ARGUMENT && v->env_count > 0
               ? misuse("%s", lumat_context_error(ctx))
               : outcome(ctx, status);
}

Exit open_shot(lumat_context *ctx, const Arguments *args, const char *stage, lumat_shot **shot) {
    return new_shot(ctx, args, stage, find_option(args->command, "frames"), shot);
}

FileName frame_file(const lumat_shot *shot, const char *name, uint32_t frame) {
    const lumat_shot_info frames = frames_of(shot);
    return frames.is_numbered ? with_number(name, frames.first + frame) : format_name("%s", name);
}

/* A frame of localize may replace its own panorama, but not one that serves every frame. */
static bool replaces_its_own(const Arguments *args, const lumat_shot *shot, uint32_t frame,
                             const char *path) {
    for (char **name = args->operands; args->command->may_replace_input && *name; name++)
        if (lumat_is_sequence(*name) && is_same_file(path, frame_file(shot, *name, frame).text))
            return true;
    return false;
}

static bool is_one_render(const Arguments *args) {
    const Numbers range = numbers_of(args, "frames");
    return args->command == &RENDER_COMMAND && range.count && range.at[0] == range.at[1];
}

Exit open_shot_to_write(lumat_context *ctx, const Arguments *args, const char *stage,
                        lumat_shot **shot) {
    const char *output = text_of(args, "output"), *const opened[] = {stage, text_of(args, "path")};
    const Exit status = new_shot(ctx, args, stage, has_number(output) || is_one_render(args), shot);
    for (uint32_t frame = 0;
         status == EXIT_OK && frames_of(*shot).is_numbered && frame < frames_of(*shot).count;
         frame++) {
        const FileName file = frame_file(*shot, output, frame);
        for (size_t k = 0; k < 2; k++)
            if (opened[k] && is_same_file(file.text, frame_file(*shot, opened[k], 0).text))
                return failure("%s is an input, and the output %s would replace it", opened[k],
                               file.text);
        if (!replaces_its_own(args, *shot, frame, file.text) && claim_output(ctx, args, file.text))
            return outcome(ctx, true);
    }
    return status;
}

void report_coverage(const Arguments *args, const lumat_shot_info *frames) {
    const char *bound = frames->count > 1 ? "up to " : "";
    if (lumat_lighting_get(args->lighting)->set_count > 0)
        note("%s%.1f%% of the subject's view was seen by no panorama, and has a smooth fill", bound,
             100 * frames->unseen);
    if (frames->outside > 0)
        note("%s%.1f%% of the panorama's energy falls where the dome has no light", bound,
             100 * frames->outside);
}
