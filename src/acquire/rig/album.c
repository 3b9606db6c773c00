#include "acquire/rig/album.h"

#include <inttypes.h>
#include <xxhash.h>

/* While the folder has this file, its photographs are of a capture that failed its check. */
#define FAILURE_NOTE "%s/failed-check.txt"

static char *rejected_name(Context *ctx, const char *path, unsigned number) {
    return number == 1 ? format_text(ctx, "%s.rejected", path)
                       : format_text(ctx, "%s.rejected.%u", path, number);
}

bool mark_rejected(Context *ctx, const char *path) {
    for (unsigned number = 1; file_exists(path); number++) {
        SCOPED_MEMORY char *name = rejected_name(ctx, path, number);
        if (!name)
            return false;
        if (!file_exists(name))
            return file_rename(path, name) || system_failure(ctx, path, "rename");
    }
    return true;
}

Image *album_read(Context *ctx, Album *album, const char *path) {
    return image_read(
        ctx, path,
        (Decoding){AS_CAMERA, .linear = album->linear, .no_alpha = true, .set = &album->set});
}

static char *photograph_path(Context *ctx, const Album *album, PhotoRequest request) {
    const uint64_t hash = XXH3_64bits_withSeed(request.slide, pixel_count(album->rig.projector),
                                               album->origin + (uint64_t)request.stops);
    return format_text(ctx, "%s/%06" PRIu64 "-%016" PRIx64 ".exr", album->folder, request.index,
                       hash);
}

static Image *shoot(Context *ctx, Rig *rig, PhotoRequest request) {
    Album *album = (Album *)rig;
    SCOPED_MEMORY char *path = photograph_path(ctx, album, request);
    if (!path)
        return NULL;
    const bool is_there = file_exists(path);
    SCOPED_IMAGE Image *photo =
        is_there ? album_read(ctx, album, path) : album->take(ctx, album, request, path);
    if (!photo)
        return NULL;
    if (request.index < album->photographs.count) {
        free(album->photographs.items[request.index]);
        album->photographs.items[request.index] = TAKE(path);
        return TAKE(photo);
    }
    album->found += is_there;
    return LIST_PUSH(ctx, &album->photographs, TAKE(path)) ? TAKE(photo) : NULL;
}

static bool is_photograph_name(const char *name) {
    return name_matches("+([0-9])-+([0-9a-f]).exr", name);
}

/* They would only fail again. */
static bool set_aside_failed_capture(Context *ctx, const Album *album) {
    SCOPED_MEMORY char *note = format_text(ctx, FAILURE_NOTE, album->folder);
    SCOPED(names_free) Names names = {0};
    if (!note || !file_exists(note))
        return note != NULL;
    if (!folder_list(ctx, album->folder, is_photograph_name, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", album->folder, names.items[i]);
        if (!path || !mark_rejected(ctx, path))
            return false;
    }
    return file_remove(note) || system_failure(ctx, note, "remove");
}

bool album_begin(Context *ctx, Album *album, const Plan *plan) {
    names_free(&album->photographs);
    album->found = 0;
    album->set = (PhotoSet){0};
    album->linear = plan->opts.linear;
    album->rig.folder = album->folder;
    return folder_make(ctx, album->folder) && folder_lock(ctx, album->folder, &album->lock) &&
           (plan->opts.no_strict || set_aside_failed_capture(ctx, album));
}

static void reject(Rig *rig, uint64_t first, uint64_t count) {
    const Album *album = (Album *)rig;
    for (size_t i = first; i < album->photographs.count && i - first < count; i++)
        mark_rejected(&(Context){0}, album->photographs.items[i]);
}

static void note_outcome(const Album *album, Outcome outcome) {
    static const char TEXT[] =
        "These photographs failed their check. The same capture decodes them with --no-strict.\n"
        "Without it, they get the ending .rejected, and are taken again.\n";
    Context quiet = {0};
    SCOPED_MEMORY char *path = format_text(&quiet, FAILURE_NOTE, album->folder);
    SCOPED(output_discard) Output note = {0};
    if (path && outcome == STORED_AND_PASSED)
        file_remove(path);
    else if (path && outcome != UNFINISHED && output_open(&quiet, path, &note) &&
             output_write(&quiet, &note, TEXT, strlen(TEXT)))
        output_commit(&quiet, &note);
}

/* Only what this capture made, used or retook is removed. */
static void remove_photographs(Context *ctx, const Album *album) {
    for (size_t i = 0; i < album->photographs.count; i++)
        for (unsigned number = 1, removed = file_remove(album->photographs.items[i]); removed;
             number++) {
            SCOPED_MEMORY char *rejected = rejected_name(ctx, album->photographs.items[i], number);
            removed = rejected && file_remove(rejected);
        }
}

static void finish(Context *ctx, Rig *rig, Outcome outcome) {
    Album *album = (Album *)rig;
    const bool stay = album->keep || outcome != STORED_AND_PASSED;
    if (album->found > 0 && outcome == STORED_AND_PASSED)
        warn(ctx, "%zu of the %zu photographs were reused from %s; to retake them, %s",
             album->found, album->photographs.count, album->folder,
             stay ? "empty that folder or name another" : "capture again");
    if (outcome == STORED_THOUGH_FAILED ||
        (outcome == UNFINISHED && rig->must_name_folder && album->photographs.count > 0))
        warn(ctx, "the photographs stay in %s", album->folder);
    note_outcome(album, outcome);
    if (!stay)
        remove_photographs(ctx, album);
    if (!album->keep)
        folder_remove(album->folder); /* That does nothing unless it is empty. */
    file_watch_close(&album->lock);
}

static PhotographName name(const Rig *rig, uint64_t index) {
    PhotographName result;
    snprintf(result.text, sizeof result.text, "%s", ((const Album *)rig)->photographs.items[index]);
    return result;
}

Album album_new(Size projector) {
    return (Album){.rig = {.shoot = shoot,
                           .reject = reject,
                           .finish = finish,
                           .name = name,
                           .projector = projector,
                           .has_files = true}};
}

void album_free(Album *album) {
    file_watch_close(&album->lock);
    free(album->folder);
    names_free(&album->photographs);
}
