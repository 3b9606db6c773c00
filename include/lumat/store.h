/* New .lmt files from old ones. These calls report progress and can be cancelled. */
#ifndef LUMAT_STORE_H
#define LUMAT_STORE_H

#include <lumat/scene.h>
#include <lumat/transport.h>

typedef struct lumat_compress_opts {
    size_t struct_size;
    double psnr;    /* In dB, for each light alone and for all together. 0 means 45. */
    bool dome_only; /* Leave out the scene and the bounced light, which sharp relighting needs. */
} lumat_compress_opts;

/* Writes an exact stage at low rank. Every call that takes a stage takes the result too. */
LUMAT_API lumat_status lumat_compress(lumat_context *ctx, const lumat_transport *transport,
                                      const lumat_compress_opts *opts, const char *path);

/* Joins all the shards of one stage or capture, in any order, into the file that one machine would
 * have written. */
LUMAT_API lumat_status lumat_merge(lumat_context *ctx, const char *const *parts, size_t count,
                                   const char *path);

/* Which shard a .lmt file is. A whole file gives zeros. */
LUMAT_API lumat_status lumat_shard_of_file(lumat_context *ctx, const char *path,
                                           lumat_shard *shard);

#endif
