
#include "base/os/file.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (Names){0};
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
        if (ok && name[0] != '.' && is_wanted(name))
            ok = LIST_PUSH(ctx, names, copy_text(ctx, name)) && names->items[names->count - 1];
        free(entries[i]);
    }
    return ok;
}
