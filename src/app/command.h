/* A command of the program. Each has a file, and main.c lists them. */
#pragma once

#include "app/arguments.h"

typedef enum { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 } Exit;

typedef struct {
    const char *name, *usage, *summary;
    int operand_count, optional_operands; /* The last few of them may be left out. */
    bool needs_output;
    bool takes_images;      /* It may read some that no option names. */
    bool may_replace_input; /* Its output may be one of its operands. */
    bool only_slide_methods;
    const char *options; /* Their long names, each with a space before and after it. */
    Exit (*run)(lumat_context *ctx, const Arguments *args);
} Command;

#define TRACING_OPTIONS " spp seed max-depth define colour-space untagged "
#define MESH_OPTIONS " eye fov "
#define SET_OPTIONS " set from at "
#define READING_OPTIONS " layer ignore-exif untagged "
#define WRITING_OPTIONS " exposure half view colour-space "
#define PICTURE_OPTIONS " output " READING_OPTIONS WRITING_OPTIONS

extern const Command CAPTURE_COMMAND, COMPARE_COMMAND, COMPRESS_COMMAND, DEMO_COMMAND, DOME_COMMAND,
    DUAL_COMMAND, EXPORT_COMMAND, VIEW_COMMAND, IMPORT_COMMAND, INFO_COMMAND, LOCALIZE_COMMAND,
    MERGE_COMMAND, PATTERNS_COMMAND, RELIGHT_COMMAND, RENDER_COMMAND, STAGE_COMMAND,
    WEIGHTS_COMMAND, SEPARATE_COMMAND, COMPENSATE_COMMAND, PANORAMA_COMMAND;
