/* The command that writes what the page shows. The query is a frame's. The reply has the command,
 * and the names in it that are uploads and so have no path. */
#include "app/handles.h"
#include "app/viewer/sequence.h"
#include "app/viewer/shell_line.h"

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
    draft->has_sequence = names_a_sequence(setup, setup->path);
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
    line_text(&draft->line, option, source->path ? source->path : source->name);
    draft->has_sequence |= names_a_sequence(draft->setup, source->path);
    if (!source->path)
        json_array_append_new(draft->uploads, json_text(source->name));
}

static void add_environment(Draft *draft, const Viewer *viewer, const FrameSettings *settings) {
    const ViewSetup *setup = draft->setup;
    ShellLine *line = &draft->line;
    for (size_t i = 0; i < viewer->source_count; i++) {
        add_source(draft, "--env", &viewer->sources[i]);
        if (!setup->set)
            continue;
        const double *from = setup->from[i].at, turn = setup->turns[i];
        line_doubles(line, "--from", (double[]){from[0], from[1], from[2], turn}, turn ? 4 : 3);
    }
    for (size_t i = 0; i < setup->set_name_count; i++)
        line_text(line, "--set", setup->set_names[i]);
    if (setup->set)
        line_doubles(line, "--at", settings->at.at, 3);
    if (setup->scale > 0)
        line_doubles(line, "--scale", &setup->scale, 1);
    if (settings->rotate != 0)
        line_floats(line, "--rotate", &settings->rotate, 1);
}

/* relight's --rotate turns the lamps too, and the viewer's does not. So they start turned back. */
static void add_lamp(ShellLine *line, const LampSettings *lamp, double rotate) {
    const double *d = lamp->direction.at;
    const double c = cos(rotate * M_PI / 180), s = sin(rotate * M_PI / 180);
    const float x = (float)(c * d[0] - s * d[2]), z = (float)(s * d[0] + c * d[2]);
    const float *E = lamp->irradiance;
    line_floats(line, "--light", (float[]){x, (float)d[1], z, E[0], E[1], E[2], lamp->degrees},
                lamp->degrees > 0 ? 7 : 6);
}

static void add_frame(ShellLine *line, double frame) {
    char range[32];
    snprintf(range, sizeof range, "%u-%u", (uint32_t)frame, (uint32_t)frame);
    line_text(line, "--frames", range);
}

/* Why relight cannot make this picture, or NULL. */
static const char *obstacle(const Viewer *viewer, const FrameSettings *settings, bool has_plate) {
    if (settings->sky && !viewer->sources[0].image)
        return "no command can use the built-in sunset; open a panorama, or choose Lamps";
    if (!settings->sky && settings->lamp_count == 0)
        return "no command makes a picture with no light";
    if (!settings->sky && settings->background && !has_plate)
        return "no command shows a panorama that does not light the subject";
    return NULL;
}

Reply stage_command(Viewer *viewer, const Request *request) {
    const bool has_plate = shows_plate(viewer, request);
    const char *problem = open_frame(viewer, request, has_plate);
    if (problem)
        return reply_text(MHD_HTTP_BAD_REQUEST, problem);
    FrameSettings settings;
    OWNED(lighting) lumat_lighting *trial = NULL; /* It refuses what a frame would. */
    if (read_settings(viewer->ctx, &viewer->setup, request, &settings) ||
        lumat_lighting_new(viewer->ctx, &trial) || set_lighting(viewer->ctx, &settings, trial))
        return reply_failure(viewer->ctx);
    if (!isfinite(settings.at.at[0] + settings.at.at[1] + settings.at.at[2]))
        return reply_text(MHD_HTTP_BAD_REQUEST, "the subject's place is not three finite numbers");
    problem = obstacle(viewer, &settings, has_plate);
    if (problem)
        return reply_text(MHD_HTTP_CONFLICT, problem);

    Draft draft;
    if (!draft_open(&draft, &viewer->setup, "lumat relight"))
        return reply_no_memory();
    if (settings.sky)
        add_environment(&draft, viewer, &settings);
    for (size_t i = 0; i < settings.lamp_count; i++)
        add_lamp(&draft.line, &settings.lamps[i], settings.sky ? settings.rotate : 0);
    if (has_plate)
        add_source(&draft, "--plate", &viewer->plate);
    line_flag(&draft.line, "--background", settings.background && !has_plate);
    line_flag(&draft.line, "--dome-only",
              !settings.sharp && (viewer->info.scene_bytes > 0 || is_photographed(viewer)));
    if (draft.has_sequence)
        add_frame(&draft.line, requested_frame(&viewer->setup, request));
    return draft_finish(&draft, request, draft.has_sequence ? "relit.####.png" : "relit.png");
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
