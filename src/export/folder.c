#include "export/folder.h"

#include "base/os/folder.h"
#include "image/formats/codec.h"

#include <inttypes.h>
#include <xxhash.h>

ChecksumLine checksum_line(CommentStyle kind, const void *rest, size_t size) {
    ChecksumLine checksum;
    snprintf(checksum.text, sizeof checksum.text, "%s Made by lumat: %016" PRIx64 "%s\n",
             kind == HTML_COMMENT ? "<!--" : "#", (uint64_t)XXH3_64bits(rest, size),
             kind == HTML_COMMENT ? " -->" : "");
    return checksum;
}

FrameTag frame_tag(bool numbered, uint32_t number) {
    FrameTag tag = {""};
    if (numbered)
        snprintf(tag.text, sizeof tag.text, ".%04u", number);
    return tag;
}

static bool is_like(const char *pattern, const char *name) { return name_matches(pattern, name); }

/* From 1, or 0 for any other name. */
static size_t light_number(const char *name) {
    return is_like("light_?([1-9]*([0-9]))[0-9][0-9][0-9][0-9]?(.+([0-9])).exr", name)
               ? strtoul(name + 6, NULL, 10)
               : 0;
}

static bool is_basis_name(const char *name) { return light_number(name) > 0; }
static bool is_traced_name(const char *name) { return is_like("traced?(.+([0-9])).exr", name); }
static bool is_any_name(const char *name) { return *name != '\0'; }

/* These two read with a context of their own, since their caller may have claimed the file. */

static bool is_exported(const char *path, bool is_basis) {
    LightNote note;
    return image_read_light_note(&(Context){0}, path, &note) && note.calibrated &&
           note.has_direction == is_basis;
}

bool is_unedited(CommentStyle kind, const char *path) {
    SCOPED(file_unmap) Bytes bytes = {0};
    const size_t length = strlen(checksum_line(kind, "", 0).text);
    return file_map(&(Context){0}, path, &bytes) && bytes.size > length &&
           has_signature(bytes, checksum_line(kind, bytes.data + length, bytes.size - length).text);
}

LightingName lighting_name(const void *text, size_t size) {
    LightingName name;
    snprintf(name.text, sizeof name.text, "lighting-%08" PRIx32 ".json",
             (uint32_t)XXH3_64bits(text, size));
    return name;
}

static bool is_exported_lighting(const char *path, const char *name) {
    SCOPED(file_unmap) Bytes bytes = {0};
    return is_like("lighting-*.json", name) && file_map(&(Context){0}, path, &bytes) &&
           strcmp(name, lighting_name(bytes.data, bytes.size).text) == 0;
}

bool export_folder_start(Context *ctx, const char *path, ExportFolder *folder) {
    *folder = (ExportFolder){path, .is_new = !file_exists(path)};
    SCOPED_MEMORY char *hidden = format_text(ctx, "%s/.lumat-XXXXXX", path);
    if (!hidden || !folder_make(ctx, path) ||
        !(folder_make_unique(hidden) || system_failure(ctx, path, "write")))
        return false;
    folder->unfinished = TAKE(hidden);
    return true;
}

bool export_folder_open(Context *ctx, const char *path, size_t lights, bool numbered,
                        ExportFolder *folder) {
    SCOPED(names_free) Names present = {0};
    if (!export_folder_start(ctx, path, folder) || !folder_list(ctx, path, is_basis_name, &present))
        return false;
    for (size_t i = 0; i < present.count; i++) {
        SCOPED_MEMORY char *file = format_text(ctx, "%s/%s", path, present.items[i]);
        if (!file)
            return false;
        if (light_number(present.items[i]) <= lights &&
            is_like("*.*.exr", present.items[i]) == numbered && !is_exported(file, true))
            return fail(ctx, LUMAT_ERROR_FILE,
                        "%s is not from an export, and would be lost; choose another folder", file);
    }
    return true;
}

bool set_aside(Context *ctx, const char *path, const char *why) {
    const char *dot = strrchr(path, '.');
    for (unsigned k = 1;; k++) {
        SCOPED_MEMORY char *kept =
            format_text(ctx, "%.*s.kept-%u%s", (int)(dot - path), path, k, dot);
        if (!kept)
            return false;
        if (file_exists(kept))
            continue;
        warn(ctx, "%s %s, so it is kept as %s", path, why, kept);
        return file_rename(path, kept) || system_failure(ctx, path, "rename");
    }
}

/* What the new export has no file for goes. The rest is about to be replaced. */
static bool clear_older(Context *ctx, const ExportFolder *folder, const char *name,
                        bool had_export) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", folder->path, name);
    SCOPED_MEMORY char *newer = format_text(ctx, "%s/%s", folder->unfinished, name);
    if (!path || !newer)
        return false;
    const bool is_script = strcmp(name, SCRIPT_NAME) == 0 ||
                           (strcmp(name, NODE_SCRIPT_NAME) == 0 && file_exists(newer)),
               is_replaced = file_exists(newer);
    if (is_script && !is_unedited(NUKE_COMMENT, path))
        return set_aside(ctx, path, "may have been edited");
    const bool is_ours = is_script ||
                         (strcmp(name, NODE_SCRIPT_NAME) == 0 && is_unedited(NUKE_COMMENT, path)) ||
                         (had_export && strcmp(name, LIST_NAME) == 0) ||
                         (is_basis_name(name) && is_exported(path, true)) ||
                         (is_traced_name(name) && is_exported(path, false)) ||
                         (is_replaced && is_exported_lighting(path, name));
    if (is_replaced)
        return is_ours || set_aside(ctx, path, "is not from an export");
    return !is_ours || file_remove(path) || system_failure(ctx, path, "remove");
}

bool export_folder_commit(Context *ctx, ExportFolder *folder) {
    SCOPED(names_free) Names older = {0};
    SCOPED_MEMORY char *first = format_text(ctx, "%s/" BASIS_NAME, folder->path, (size_t)1, "");
    if (!first || !folder_list(ctx, folder->path, is_any_name, &older))
        return false;
    const bool had_export = is_exported(first, true);
    for (size_t i = 0; i < older.count; i++)
        if (!clear_older(ctx, folder, older.items[i], had_export))
            return false;
    return export_folder_move_in(ctx, folder);
}

bool export_folder_move_in(Context *ctx, const ExportFolder *folder) {
    SCOPED(names_free) Names made = {0};
    if (!folder_list(ctx, folder->unfinished, is_any_name, &made))
        return false;
    for (size_t i = 0; i < made.count; i++) {
        SCOPED_MEMORY char *from = format_text(ctx, "%s/%s", folder->unfinished, made.items[i]);
        SCOPED_MEMORY char *to = format_text(ctx, "%s/%s", folder->path, made.items[i]);
        if (!from || !to || !(file_rename(from, to) || system_failure(ctx, to, "write")))
            return false;
    }
    return true;
}

void export_folder_discard(ExportFolder *folder) {
    Context quiet = {0};
    SCOPED(names_free) Names left = {0};
    if (folder->unfinished && folder_list(&quiet, folder->unfinished, is_any_name, &left)) {
        for (size_t i = 0; i < left.count; i++) {
            SCOPED_MEMORY char *path =
                format_text(&quiet, "%s/%s", folder->unfinished, left.items[i]);
            if (path)
                file_remove(path);
        }
        folder_remove(folder->unfinished);
    }
    if (folder->is_new)
        folder_remove(folder->path); /* Only if it is empty. */
    free(folder->unfinished);
}
