/* What the commands share. Each command has a file, and main.c lists them. */
#pragma once

#include "app/files.h"
#include "app/report.h"
#include "app/viewer/server.h"

extern const Command CAPTURE_COMMAND, COMPARE_COMMAND, COMPENSATE_COMMAND, COMPRESS_COMMAND,
    DEMO_COMMAND, DOME_COMMAND, DUAL_COMMAND, EXPORT_COMMAND, IMPORT_COMMAND, INFO_COMMAND,
    LOCALIZE_COMMAND, MATCH_COMMAND, MERGE_COMMAND, PANORAMA_COMMAND, PATTERNS_COMMAND,
    RELIGHT_COMMAND, RENDER_COMMAND, SEPARATE_COMMAND, STAGE_COMMAND, VIEW_COMMAND, WEIGHTS_COMMAND;

/* Ends the program with a message if a mapped file is cut short while it is being read. */
void catch_bus_errors(void);

extern const Option SET_OPTIONS[], LIGHTING_OPTIONS[], BACKGROUND_OPTIONS[], QUALITY_OPTIONS[],
    MOVEMENT_OPTIONS[];

/* Sets args->lighting, from --lighting and then from the other options. */
Exit open_lighting(lumat_context *ctx, Arguments *args);
bool has_light(const Arguments *args);

/* The frames that the options ask for, of a stage that may be NULL. */
Exit open_shot(lumat_context *ctx, const Arguments *args, const char *stage, lumat_shot **shot);

/* The same for a command that writes each frame to -o, whose files it claims. */
Exit open_shot_to_write(lumat_context *ctx, const Arguments *args, const char *stage,
                        lumat_shot **shot);
FileName frame_file(const lumat_shot *shot, const char *name, uint32_t frame);

/* Says how much of the view was filled in, and how much light missed the dome. */
void report_coverage(const Arguments *args, const lumat_shot_info *frames);

/* An EXR has all the layers. Any other format has the shadow in its alpha. */
Exit write_layers(lumat_context *ctx, const Arguments *args, const lumat_image *picture,
                  const lumat_layer *list, size_t count, const char *path);

/* Writes each frame of the shot to -o, while the next is being relit. */
Exit relight_frames(lumat_context *ctx, const Arguments *args, lumat_shot *shot,
                    const lumat_layers_opts *opts);

Exit export_points(lumat_context *ctx, const Arguments *args);
Exit export_normals(lumat_context *ctx, const Arguments *args);
Exit export_web(lumat_context *ctx, const Arguments *args);

/* Without --shard, it is 0 of 0. */
Exit choose_shard(const Arguments *args, lumat_shard *shard);

/* It also names the shard's file, which without --shard is -o as it is. */
Exit read_shard(lumat_context *ctx, const Arguments *args, lumat_shard *shard, FileName *path);

/* The library's methods, with | between them. The first list has `trace` too. */
const char *all_methods(void);
const char *slide_methods(void);
bool method_has_budget(const Arguments *args);
bool method_has_threshold(const Arguments *args);

/* Where a real rig's photographs wait. */
FileName photos_folder(const Arguments *args);
lumat_status measure(lumat_context *ctx, const Arguments *args, const char *method, lumat_rig *rig);
Exit capture_in_browser(lumat_context *ctx, const Arguments *args);

/* The lines on a capture's check and calibration, if it has them. */
void print_check(const lumat_transport_info *info);

extern const Option SERVING_OPTIONS[];

/* Listens on --port, prints the address, and opens a browser unless --no-open. */
Exit start_serving(const Arguments *args, Http *http);

/* Waits for Ctrl-C, and then stops and closes both. */
void serve_until_stopped(Http *http, Server *viewer);

/* Of lumat_transport_info.lamps. */
FileName lamps_in_words(const char *lamps);
