/* What the page shows, as a command or as a lighting file. The query is a frame's. The reply has
 * the text, and the names in it that are uploads and so have no path. */
#include "app/handles.h"
#include "app/viewer/shell_line.h"
#include "app/viewer/viewer.h"

#include <math.h>

typedef struct {
    ShellLine line;
    const ViewSetup *setup;
    json_t *uploads;
    bool has_sequence;
} Draft;

static bool draft_open(Draft *draft, const ViewSetup *setup, const char *start) {
    if (!line_open(&draft->line, start))
        return false;
    draft->setup = setup;
    draft->uploads = json_array();
    draft->has_sequence = lumat_is_sequence(setup->path);
    line_operand(&draft->line, setup->path);
    return true;
}

static Reply draft_finish(Draft *draft, const Request *request, const char *output) {
    const ViewSetup *setup = draft->setup;
    ShellLine *line = &draft->line;
    const float exposure = request_number(request, "exposure");
    line_text(line, "--layer", setup->layer);
    line_text(line, "--untagged", setup->untagged);
    line_flag(line, "--ignore-exif", setup->ignore_exif);
    line_text(line, "--view", setup->view);
    if (exposure != 0)
        line_floats(line, "--exposure", &exposure, 1);
    line_text(line, "-o", output);
    char *text = line_close(line);
    json_t *answer = json_pack("{s:s,s:o}", "command", text, "uploads", draft->uploads);
    free(text);
    if (isfinite(exposure))
        return reply_json(answer);
    json_decref(answer);
    return reply_text(MHD_HTTP_BAD_REQUEST, "the exposure is not a finite number");
}

static void add_source(Draft *draft, const char *option, const Source *source) {
    line_text(&draft->line, option, source_name(source));
    draft->has_sequence |= source->path && lumat_is_sequence(source->path);
    if (!source->path)
        json_array_append_new(draft->uploads, json_text(source->name));
}

static void add_environment(Draft *draft, const Viewer *viewer,
                            const lumat_lighting_value *lighting) {
    ShellLine *line = &draft->line;
    const float rotate = (float)(lighting->rotate - lighting->heading);
    for (size_t i = 0; i < viewer->source_count; i++) {
        add_source(draft, "--env", &viewer->sources[i]);
        if (lighting->set_count == 0)
            continue;
        const double *from = lighting->from[i].position.at, turn = lighting->from[i].turn;
        line_doubles(line, "--from", (double[]){from[0], from[1], from[2], turn}, turn ? 4 : 3);
    }
    for (size_t i = 0; i < lighting->set_count; i++)
        line_text(line, "--set", lighting->set[i]);
    if (lighting->set_count > 0 && lighting->at)
        line_doubles(line, "--at", lighting->at->at, 3);
    if (lighting->set_count > 0 && lighting->scale > 0)
        line_doubles(line, "--scale", &lighting->scale, 1);
    if (lighting->gain)
        line_doubles(line, "--gain", lighting->gain, 1);
    if (lighting->tint)
        line_doubles(line, "--tint", lighting->tint, 3);
    if (rotate != 0)
        line_floats(line, "--rotate", &rotate, 1);
}

/* --rotate turns every --light, so one that is fixed starts turned back. */
static void add_lamp(ShellLine *line, const lumat_lamp *lamp,
                     const lumat_lighting_value *lighting) {
    const double *d = lamp->direction, *E = lamp->irradiance;
    const double turn =
        (lamp->fixed - lighting->env_off) * (lighting->rotate - lighting->heading) * M_PI / 180;
    const double x = cos(turn) * d[0] - sin(turn) * d[2], z = sin(turn) * d[0] + cos(turn) * d[2];
    line_floats(line, "--light",
                (float[]){(float)x, (float)d[1], (float)z, (float)E[0], (float)E[1], (float)E[2],
                          (float)lamp->degrees},
                lamp->degrees > 0 ? 7 : 6);
}

/* Why relight cannot make this picture, or NULL. */
static const char *obstacle(const Viewer *viewer, const lumat_lighting_value *lighting) {
    if (!lighting->env_off && !viewer->sources[0].image)
        return "no command can use the built-in sunset; open a panorama, or choose Lamps";
    if (lighting->fill_count > 0 ||
        (!lighting->env_off && lighting->gel_count + lighting->env_lamp_count > 0))
        return "painted or edited light has no options; press Save lighting, and give that file to "
               "--lighting";
    if (lighting->env_off && lighting->lamp_count == 0 && !lighting->weights)
        return "no command makes a picture with no light";
    if (lighting->env_off && lighting->background && !lighting->plate)
        return "no command shows a panorama that does not light the subject";
    return NULL;
}

Reply stage_command(Viewer *viewer, const Request *request) {
    const lumat_lighting_value *lighting = lumat_lighting_get(viewer->setup.lighting);
    if (obstacle(viewer, lighting))
        return reply_text(MHD_HTTP_CONFLICT, obstacle(viewer, lighting));
    Draft draft;
    if (!draft_open(&draft, &viewer->setup, "lumat relight"))
        return reply_no_memory();
    if (!lighting->env_off)
        add_environment(&draft, viewer, lighting);
    for (size_t i = 0; i < lighting->lamp_count; i++)
        add_lamp(&draft.line, &lighting->lamps[i], lighting);
    line_text(&draft.line, "--weights", lighting->weights);
    if (lighting->plate)
        add_source(&draft, "--plate", &viewer->plate);
    line_flag(&draft.line, "--background", lighting->background && !lighting->plate);
    line_flag(&draft.line, "--dome-only",
              lighting->dome_only && (viewer->info.scene_bytes > 0 || is_photographed(viewer)));
    if (viewer->info.scene_bytes > 0 && !lighting->dome_only && lighting->quality &&
        strcmp(lighting->quality, "normal") != 0)
        line_text(&draft.line, "--quality", lighting->quality);
    double frame = frames_of(viewer->setup.shot).first;
    request_numbers(request, "frame", &frame, 1);
    char range[32];
    snprintf(range, sizeof range, "%.0f-%.0f", frame, frame);
    line_text(&draft.line, "--frames", draft.has_sequence ? range : NULL);
    return draft_finish(&draft, request, draft.has_sequence ? "relit.####.png" : "relit.png");
}

Reply stage_lighting(Viewer *viewer, const Request *request) {
    lumat_lighting_value value = *lumat_lighting_get(viewer->setup.lighting);
    if (!viewer->sources[0].image && !value.env_off)
        return reply_text(MHD_HTTP_CONFLICT,
                          "no file can name the built-in sunset; open a panorama, or choose Lamps");
    if (!viewer->sources[0].image)
        value.env_count = value.env_lamp_count = 0, value.env_off = value.background = false;
    OWNED(text) char *text = NULL;
    if (lumat_lighting_set(viewer->ctx, viewer->setup.lighting, &value) ||
        lumat_lighting_format(viewer->ctx, viewer->setup.lighting, &text))
        return reply_failure(viewer->ctx);
    json_t *uploads = json_array();
    if (value.env_count > 0 && !viewer->sources[0].path)
        json_array_append_new(uploads, json_text(viewer->sources[0].name));
    if (shows_plate(viewer, request) && !viewer->plate.path)
        json_array_append_new(uploads, json_text(viewer->plate.name));
    return reply_json(json_pack("{s:s,s:o}", "text", text, "uploads", uploads));
}

Reply projector_command(Viewer *viewer, const Request *request) {
    const int side = side_of(request);
    Draft draft;
    if (!draft_open(&draft, &viewer->setup, side == CAMERA_SIDE ? "lumat relight" : "lumat dual"))
        return reply_no_memory();
    if (viewer->sources[!side].image)
        add_source(&draft, "--pattern", &viewer->sources[!side]);
    return draft_finish(&draft, request, side == CAMERA_SIDE ? "relit.png" : "dual.png");
}
