/* Folders, and the names in them. */
#pragma once

#include "base/os/file.h"

typedef LIST(char *) Names;

void names_free(Names *names);

/* Appends "folder/name". */
bool add_path(Context *ctx, Names *paths, const char *folder, const char *name);

/* It may exist already. */
bool folder_make(Context *ctx, const char *path);

/* The wanted names in a folder, with 2 before 10. Hidden files are left out, unless
 * `is_wanted` is NULL. */
bool folder_list(Context *ctx, const char *path, bool (*is_wanted)(const char *name), Names *names);

/* Makes a new folder whose name ends in six letters, which replace the path's XXXXXX. */
bool folder_make_unique(char *path);

/* Does nothing unless the folder is empty. */
void folder_remove(const char *path);

/* Keeps other jobs out of a folder until the watch is closed. */
bool folder_lock(Context *ctx, const char *path, FileWatch *lock);

bool file_exists(const char *path);
bool is_folder(const char *path);

/* It changes whenever the file is written to. It is 0 if there is none. */
uint64_t file_stamp(const char *path);

/* On failure these leave the cause for system_failure(). */
bool file_remove(const char *path);
bool file_rename(const char *from, const char *to);

/* From the root, with no links in it. It is for free(). */
char *whole_path(Context *ctx, const char *path);

/* By the patterns of the Korn shell, such as +([0-9]).exr. */
bool name_matches(const char *pattern, const char *name);
