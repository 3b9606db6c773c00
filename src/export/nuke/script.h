/* What the group's script and the node's have in common. A Nuke script builds its graph on a stack:
 * each node pops its inputs, and pushes itself. */
#pragma once

#include "base/text/numbering.h"
#include "export/nuke/nuke.h"

/* Declare it SCOPED(script_free). */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Script;

/* It starts with the shot's range, and its camera if that moves. */
bool script_start(Context *ctx, const Shot *shot, const Keys *keys, Script *script);
bool script_finish(Context *ctx, Script *script, const ExportFolder *folder, const char *name);
void script_free(Script *script);

bool write_beside(Context *ctx, const ExportFolder *folder, const char *name, const char *heading,
                  const char *text, size_t size);

static inline bool has_panoramas(const Shot *shot) {
    const LightingValue *value = &shot->recipe->value;
    return value->env_count > 0 && shot->info.is_numbered && is_sequence(*value->env);
}

static inline char *absolute_stage(Context *ctx, const Shot *shot) {
    return absolute_path(ctx, shot->stages ? shot->stages : shot->info.transport->file.path,
                         shot->stages);
}

/* A ColorMatrix to the project's space, with these knobs too. It needs end_node(). */
void print_conversion(FILE *script, Primaries from, const char *knobs);

/* A Read's frames. */
void print_range(FILE *script, KeyRange range);

/* The lighting's first panorama, in the project's space. */
bool print_panorama(Context *ctx, FILE *script, const Shot *shot, KeyRange range);
