/* A rig whose photographs are kept in a folder until a T that passed its check has been stored.
 *
 * A photograph's name says which rig and slide it came from, so the same capture finds it again
 * after an interruption. One that must be taken again gets another name, and is never overwritten.
 */
#pragma once

#include "acquire/session/rig.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"

/* A rig that keeps its photographs starts with this struct. */
typedef struct Album {
    Rig rig;

    /* Takes a photograph that the folder lacks, and leaves it in the file at `path`. */
    Image *(*take)(Context *ctx, struct Album *album, PhotoRequest request, const char *path);
    uint64_t origin; /* A hash of whatever else decides a photograph, besides its slide. */
    char *folder;
    bool keep; /* The photographs stay even when the capture has succeeded. */

    Names photographs; /* The paths of this capture's. */
    size_t found;      /* How many of them an earlier capture took. */
    PhotoSet set;
    bool linear;
    FileWatch lock; /* On the folder, while a capture has it. */
} Album;

/* Fills in the rig's functions, but for `begin`, which must call album_begin(), and `free`. */
Album album_new(Size projector);
void album_free(Album *album);

bool album_begin(Context *ctx, Album *album, const Plan *plan);

Image *album_read(Context *ctx, Album *album, const char *path);

/* Gives a file the ending .rejected, with a number after it if that name is taken. */
bool mark_rejected(Context *ctx, const char *path);
