#include "base/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (Names){0};
}

bool folder_make(Context *ctx, const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail(ctx, LUMAT_ERROR_FILE, "%s: cannot make the folder: %s", path, strerror(errno));
}

static int is_image(const struct dirent *entry) {
    static const char *const EXTENSIONS[] = {".exr",  ".hdr", ".png", ".jpg",
                                             ".jpeg", ".tif", ".tiff"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (entry->d_name[0] != '.' && has_extension(entry->d_name, EXTENSIONS[i]))
            return true;
    return false;
}

bool folder_images(Context *ctx, const char *path, Names *names) {
    SCOPED_MEMORY struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_image, versionsort);
    if (count < 0)
        return fail(ctx, LUMAT_ERROR_FILE, "%s: cannot read the folder: %s", path, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && LIST_PUSH(ctx, names, copy_text(ctx, entries[i]->d_name)) &&
             names->items[names->count - 1];
        free(entries[i]);
    }
    return ok;
}
