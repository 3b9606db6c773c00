/* A rig that is the user's program. Each photograph is kept under a name that says which command
 * and slide it came from, so the same capture finds it again after an interruption. */
#include "base/folder.h"
#include "image/codec.h"
#include "rig/child.h"
#include "rig/rigs.h"

#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    Rig rig;
    char *command, *folder;
    bool keep;
    Names photographs; /* The paths of this capture's. */
    PhotoSet set;
} CommandRig;

static Image *read_photograph(Context *ctx, CommandRig *own, const char *path) {
    return image_read(ctx, path, (Decoding){AS_CAMERA, .no_alpha = true, .set = &own->set});
}

/* The paths are arguments of the shell, so they stay text. The command's output goes to stderr. */
static bool run(Context *ctx, const CommandRig *own, char *pattern, char *photograph) {
    SCOPED_MEMORY char *script = format_text(ctx, "%s \"$@\"", own->command);
    if (!script)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    const int error =
        posix_spawn(&child, "/bin/sh", &actions, NULL,
                    (char *[]){"sh", "-c", script, "sh", pattern, photograph, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return fail(ctx, LUMAT_ERROR_FILE, "cannot be started: %s", strerror(error));

    int status = 0;
    if (!await_child(ctx, child, &status))
        return fail(ctx, LUMAT_ERROR_CANCELLED, "was cancelled");
    if (WIFSIGNALED(status))
        return fail(ctx, LUMAT_ERROR_FILE, "was killed by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return fail(ctx, LUMAT_ERROR_FILE, "exited with status %d", WEXITSTATUS(status));
    return access(photograph, F_OK) == 0 ||
           fail(ctx, LUMAT_ERROR_FILE, "did not write %s", photograph);
}

/* The photograph gets its name once it has been read whole. */
static Image *take(Context *ctx, CommandRig *own, const uint8_t *slide, uint64_t index,
                   const char *path) {
    SCOPED_MEMORY char *pattern_path =
        format_text(ctx, "%s/%06" PRIu64 "-pattern.png", own->folder, index);
    SCOPED_MEMORY char *new_path = format_text(ctx, "%s/new.exr", own->folder);
    SCOPED_IMAGE Image *pattern = slide_image(ctx, slide, own->rig.projector);
    if (!pattern_path || !new_path || !pattern ||
        !image_write(ctx, pattern, pattern_path, (Encoding){0}))
        return NULL;
    unlink(new_path);
    if (!run(ctx, own, pattern_path, new_path)) {
        record_failure(ctx, ctx->status,
                       "for photograph %" PRIu64
                       ", the rig command \"%s\" %s; run the same capture again to resume",
                       index, own->command, ctx->message);
        return NULL;
    }
    SCOPED_IMAGE Image *photo = read_photograph(ctx, own, new_path);
    if (!photo)
        return NULL;
    if (rename(new_path, path) != 0) {
        record_failure(ctx, LUMAT_ERROR_FILE, "%s: cannot write: %s", path, strerror(errno));
        return NULL;
    }
    if (!own->keep)
        unlink(pattern_path);
    return TAKE(photo);
}

static Image *shoot(Context *ctx, Rig *rig, const uint8_t *slide, uint64_t index) {
    CommandRig *own = (CommandRig *)rig;
    const uint64_t origin =
        XXH3_64bits_withSeed(own->command, strlen(own->command), rig->projector.width);
    const uint64_t hash = XXH3_64bits_withSeed(slide, pixel_count(rig->projector), origin);
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%06" PRIu64 "-%016" PRIx64 ".exr", own->folder, index, hash);
    if (!path || !LIST_PUSH(ctx, &own->photographs, path))
        return NULL;
    const char *kept = TAKE(path);
    return access(kept, F_OK) == 0 ? read_photograph(ctx, own, kept)
                                   : take(ctx, own, slide, index, kept);
}

static bool begin(Context *ctx, Rig *rig, const struct Method *method) {
    (void)method;
    CommandRig *own = (CommandRig *)rig;
    names_free(&own->photographs);
    own->set = (PhotoSet){0};
    return folder_make(ctx, own->folder);
}

/* Only what this capture made or used is removed. */
static void finish(Rig *rig) {
    const CommandRig *own = (CommandRig *)rig;
    if (own->keep)
        return;
    for (size_t i = 0; i < own->photographs.count; i++)
        unlink(own->photographs.items[i]);
    rmdir(own->folder);
}

static PhotographName name(const Rig *rig, uint64_t index) {
    PhotographName result;
    snprintf(result.text, sizeof result.text, "%s",
             ((const CommandRig *)rig)->photographs.items[index]);
    return result;
}

static void release(Rig *rig) {
    CommandRig *own = (CommandRig *)rig;
    free(own->command);
    free(own->folder);
    names_free(&own->photographs);
    free(own);
}

Rig *command_rig(Context *ctx, Size projector, const char *command, const char *folder, bool keep) {
    CommandRig *own = check_size(ctx, projector) ? allocate(ctx, 1, sizeof(CommandRig)) : NULL;
    if (!own)
        return NULL;
    /* A path that starts with a dash would read as an option. */
    *own = (CommandRig){.rig = {.shoot = shoot,
                                .begin = begin,
                                .finish = finish,
                                .name = name,
                                .free = release,
                                .projector = projector},
                        .command = copy_text(ctx, command),
                        .folder = format_text(ctx, "%s%s", *folder == '-' ? "./" : "", folder),
                        .keep = keep};
    SCOPED(rig_release) Rig *rig = &own->rig;
    return own->command && own->folder ? TAKE(rig) : NULL;
}
