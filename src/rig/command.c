/* A rig that is the user's program. Each photograph is kept under a name that says which command
 * and slide it came from, so the same capture finds it again after an interruption. */
#include "base/folder.h"
#include "image/codec.h"
#include "rig/child.h"
#include "rig/rigs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct {
    Rig rig;
    char *command, *folder;
    bool keep;
    Names photographs; /* The paths of this capture's. */
    size_t reused;
    PhotoSet set;
    bool linear;
    int lock; /* The folder, while a capture has it, or -1. */
} CommandRig;

static Image *read_photograph(Context *ctx, CommandRig *own, const char *path) {
    return image_read(
        ctx, path,
        (Decoding){AS_CAMERA, .linear = own->linear, .no_alpha = true, .set = &own->set});
}

/* The paths are arguments of the shell, so they stay text. The command's output goes to stderr. */
static bool run(Context *ctx, const CommandRig *own, char *pattern, char *photograph, int stops) {
    SCOPED_MEMORY char *script =
        format_text(ctx, "export LUMAT_EXPOSURE=%d; %s \"$@\"", stops, own->command);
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
static Image *take(Context *ctx, CommandRig *own, Shot shot, const char *path) {
    const uint64_t index = shot.index;
    SCOPED_MEMORY char *pattern_path =
        format_text(ctx, "%s/%06" PRIu64 "-pattern.png", own->folder, index);
    SCOPED_MEMORY char *new_path = format_text(ctx, "%s/lumat-new.exr", own->folder);
    SCOPED_IMAGE Image *pattern = slide_image(ctx, shot.slide, own->rig.projector);
    if (!pattern_path || !new_path || !pattern ||
        !image_write(ctx, pattern, pattern_path, (Encoding){0}))
        return NULL;
    unlink(new_path);
    if (!run(ctx, own, pattern_path, new_path, shot.stops)) {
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

static Image *shoot(Context *ctx, Rig *rig, Shot shot) {
    CommandRig *own = (CommandRig *)rig;
    if (shot.index < own->photographs.count)
        return read_photograph(ctx, own, own->photographs.items[shot.index]);
    const uint64_t origin =
        XXH3_64bits_withSeed(own->command, strlen(own->command), rig->projector.width);
    const uint64_t hash = XXH3_64bits_withSeed(shot.slide, pixel_count(rig->projector),
                                               origin + (uint64_t)shot.stops);
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%06" PRIu64 "-%016" PRIx64 ".exr", own->folder, shot.index, hash);
    if (!path || !LIST_PUSH(ctx, &own->photographs, path))
        return NULL;
    const char *kept = TAKE(path);
    if (access(kept, F_OK) != 0)
        return take(ctx, own, shot, kept);
    own->reused++;
    return read_photograph(ctx, own, kept);
}

static void unlock(CommandRig *own) {
    if (own->lock >= 0)
        close(own->lock);
    own->lock = -1;
}

static bool begin(Context *ctx, Rig *rig, Plan *plan) {
    CommandRig *own = (CommandRig *)rig;
    names_free(&own->photographs);
    own->reused = 0;
    own->set = (PhotoSet){0};
    own->linear = plan->opts.linear;
    unlock(own);
    if (!folder_make(ctx, own->folder))
        return false;
    own->lock = open(own->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (own->lock < 0)
        return system_failure(ctx, own->folder, "open");
    return flock(own->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           fail(ctx, LUMAT_ERROR_FILE, "%s: another capture is using this folder", own->folder);
}

/* They get another name, so nothing is lost and the next capture does not find them. */
static void reject(Rig *rig, uint64_t first, uint64_t count) {
    const CommandRig *own = (CommandRig *)rig;
    Context quiet = {0};
    for (size_t i = first; i < own->photographs.count && i - first < count; i++) {
        SCOPED_MEMORY char *path = format_text(&quiet, "%s.rejected", own->photographs.items[i]);
        if (path)
            rename(own->photographs.items[i], path);
    }
}

/* Only what this capture made, used or retook is removed. */
static void finish(Context *ctx, Rig *rig) {
    CommandRig *own = (CommandRig *)rig;
    if (own->reused > 0)
        warn(ctx, "%zu of the %zu photographs were reused from %s; to retake them, %s", own->reused,
             own->photographs.count, own->folder,
             own->keep ? "empty that folder or name another" : "capture again");
    unlock(own);
    if (own->keep)
        return;
    for (size_t i = 0; i < own->photographs.count; i++) {
        SCOPED_MEMORY char *rejected = format_text(ctx, "%s.rejected", own->photographs.items[i]);
        unlink(own->photographs.items[i]);
        if (rejected)
            unlink(rejected);
    }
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
    unlock(own);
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
                                .reject = reject,
                                .finish = finish,
                                .name = name,
                                .free = release,
                                .projector = projector,
                                .has_files = true},
                        .command = copy_text(ctx, command),
                        .folder = format_text(ctx, "%s%s", *folder == '-' ? "./" : "", folder),
                        .keep = keep,
                        .lock = -1};
    SCOPED(rig_release) Rig *rig = &own->rig;
    return own->command && own->folder ? TAKE(rig) : NULL;
}
