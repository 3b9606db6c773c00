#include "base/os/folder.h"

#include "base/math/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (Names){0};
}

bool add_path(Context *ctx, Names *paths, const char *folder, const char *name) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", folder, name);
    return path && LIST_PUSH(ctx, paths, TAKE(path));
}

bool folder_make(Context *ctx, const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           system_failure(ctx, path, "make the folder");
}

bool folder_list(Context *ctx, const char *path, bool (*is_wanted)(const char *name),
                 Names *names) {
    SCOPED_MEMORY struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        return system_failure(ctx, path, "read the folder");
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (ok && (!is_wanted || (name[0] != '.' && is_wanted(name))))
            ok = LIST_PUSH(ctx, names, copy_text(ctx, name)) && names->items[names->count - 1];
        free(entries[i]);
    }
    return ok;
}

bool folder_make_unique(char *path) { return mkdtemp(path) != NULL; }

void folder_remove(const char *path) { rmdir(path); }

bool folder_lock(Context *ctx, const char *path, FileWatch *lock) {
    if (!(lock->stream = fopen(path, "re")))
        return system_failure(ctx, path, "open");
    return flock(fileno(lock->stream), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           fail(ctx, LUMAT_ERROR_FILE, "%s: another capture is using this folder", path);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

uint64_t file_stamp(const char *path) {
    struct stat file = {0};
    stat(path, &file);
    return mix_bits((uint64_t)file.st_size) ^
           ((uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec);
}

bool file_remove(const char *path) { return unlink(path) == 0; }

bool file_rename(const char *from, const char *to) { return rename(from, to) == 0; }

char *whole_path(Context *ctx, const char *path) {
    char *whole = realpath(path, NULL);
    if (!whole)
        system_failure(ctx, path, "open");
    return whole;
}

bool name_matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}
