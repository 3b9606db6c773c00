/* A rig that is the user's program. */
#include "acquire/rig/album.h"
#include "acquire/rig/rigs.h"
#include "base/os/child.h"
#include "base/os/folder.h"

#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    Album album;
    char *command;
} CommandRig;

/* The paths are arguments of the shell, so they stay text. */
static bool run(Context *ctx, const CommandRig *own, char *pattern, char *photograph, int stops) {
    SCOPED_MEMORY char *script =
        format_text(ctx, "export LUMAT_EXPOSURE=%d; %s \"$@\"", stops, own->command);
    if (!script || !run_shell(ctx, script, pattern, photograph))
        return false;
    return file_exists(photograph) || fail(ctx, LUMAT_ERROR_FILE, "did not write %s", photograph);
}

/* The photograph gets its name once it has been read whole. */
static Image *take(Context *ctx, Album *album, PhotoRequest request, const char *path) {
    const CommandRig *own = (CommandRig *)album;
    SCOPED_MEMORY char *pattern_path =
        format_text(ctx, "%s/%06" PRIu64 "-pattern.png", album->folder, request.index);
    SCOPED_MEMORY char *new_path = format_text(ctx, "%s/lumat-new.exr", album->folder);
    SCOPED_IMAGE Image *pattern = slide_image(ctx, request.slide, album->rig.projector);
    if (!pattern_path || !new_path || !pattern ||
        !image_write(ctx, pattern, pattern_path, (Encoding){0}) || !mark_rejected(ctx, new_path))
        return NULL;
    if (!run(ctx, own, pattern_path, new_path, request.stops)) {
        record_failure(ctx, ctx->status,
                       "for photograph %" PRIu64
                       ", the rig command \"%s\" %s; run the same capture again to resume",
                       request.index, own->command, ctx->message);
        return NULL;
    }
    SCOPED_IMAGE Image *photo = album_read(ctx, album, new_path);
    if (!photo || (!file_rename(new_path, path) && !system_failure(ctx, path, "write")))
        return NULL;
    if (!album->keep)
        file_remove(pattern_path);
    return TAKE(photo);
}

static bool begin(Context *ctx, Rig *rig, const Plan *plan) {
    return album_begin(ctx, (Album *)rig, plan);
}

static void release(Rig *rig) {
    album_free((Album *)rig);
    free(((CommandRig *)rig)->command);
    free(rig);
}

Rig *command_rig(Context *ctx, Size projector, const char *command, const char *folder, bool keep) {
    CommandRig *own = check_size(ctx, projector) ? allocate(ctx, 1, sizeof(CommandRig)) : NULL;
    if (!own)
        return NULL;
    *own = (CommandRig){album_new(projector), copy_text(ctx, command)};
    Album *album = &own->album;
    album->rig.begin = begin, album->rig.free = release, album->take = take;
    album->origin = XXH3_64bits_withSeed(command, strlen(command), projector.width);
    album->keep = keep;
    /* A path that starts with a dash would read as an option. */
    album->folder = format_text(ctx, "%s%s", *folder == '-' ? "./" : "", folder);
    SCOPED(rig_release) Rig *rig = &album->rig;
    return own->command && album->folder ? TAKE(rig) : NULL;
}
