/* Finding a file that another file names, perhaps as it lay on another computer. */
#pragma once

#include "base/memory.h"

/* It remembers the folders that it has listed. Declare it SCOPED(finder_free). */
typedef struct {
    struct json_t *folders;
} Finder;

void finder_free(Finder *finder);

/* Tries `name` from the folder of `referrer`, then without its leading folders, one by one.
 * Backslashes separate folders too, and the case of the last part may differ. For free(). */
char *find_named_file(Context *ctx, Finder *finder, const char *referrer, const char *name);

/* What `referrer` must put before a name in `folder`: "", or such as "../photos/". For free(). */
char *way_to_folder(Context *ctx, const char *referrer, const char *folder);

/* What `referrer` must call a file, which need not exist. With no referrer, it is the path from the
 * root. For free(). */
char *way_to_file(Context *ctx, const char *referrer, const char *path);
