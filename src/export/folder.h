/* An export's folder. Its files are made in a hidden one, and take an older export's place only
 * once all are whole. */
#pragma once

#include "base/memory.h"

/* The %s is a FrameTag's text. */
#define BASIS_NAME "light_%04zu%s.exr"
#define TRACED_NAME "traced%s.exr"
#define LIST_NAME "lights.lp"
#define SCRIPT_NAME "relight.nk"
#define NODE_SCRIPT_NAME "node.nk"

/* ".0012" for frame 12, ".####" for them all, or "" for a file that every frame shares. */
typedef struct {
    char text[16];
} FrameTag;

FrameTag frame_tag(bool numbered, uint32_t number);

/* Declare it SCOPED(export_folder_discard). */
typedef struct {
    const char *path;
    char *unfinished; /* Write here. */
    bool is_new;
} ExportFolder;

bool export_folder_start(Context *ctx, const char *path, ExportFolder *folder);
bool export_folder_move_in(Context *ctx, const ExportFolder *folder);

/* The same two for basis images. The first fails if a basis image would take the place of a picture
 * that lumat did not export, and the second clears an older export. */
bool export_folder_open(Context *ctx, const char *path, size_t lights, bool numbered,
                        ExportFolder *folder);
bool export_folder_commit(Context *ctx, ExportFolder *folder);
void export_folder_discard(ExportFolder *folder);

/* A script's first line holds a checksum of the others, which tells if it has been edited. */
typedef struct {
    char text[48];
} ChecksumLine;

typedef enum { NUKE_COMMENT, HTML_COMMENT } CommentStyle;

ChecksumLine checksum_line(CommentStyle kind, const void *rest, size_t size);
bool is_unedited(CommentStyle kind, const char *path);

/* The node's lighting file is named by its checksum, since JSON has no place for one. */
typedef struct {
    char text[32];
} LightingName;

LightingName lighting_name(const void *text, size_t size);

/* Renames a user's file, with a warning that says "PATH WHY". */
bool set_aside(Context *ctx, const char *path, const char *why);
