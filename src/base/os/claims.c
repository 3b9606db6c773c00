/* Files that a job is going to replace, and which it therefore must not read. */
#include "base/os/file.h"

#include "base/memory.h"

#include <search.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    dev_t device;
    ino_t inode;
    char path[];
} Claim;

static int by_identity(const void *first, const void *second) {
    const Claim *a = first, *b = second;
    return a->inode != b->inode ? (a->inode > b->inode) - (a->inode < b->inode)
                                : (a->device > b->device) - (a->device < b->device);
}

static const Claim *claim_on(const Context *ctx, const struct stat *status) {
    Claim *const *found =
        tfind(&(Claim){status->st_dev, status->st_ino}, &ctx->files.claims, by_identity);
    return found ? *found : NULL;
}

bool claim_output(Context *ctx, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || claim_on(ctx, &status))
        return true;
    Claim *claim = allocate(ctx, 1, sizeof(Claim) + strlen(path) + 1);
    if (!claim)
        return false;
    claim->device = status.st_dev, claim->inode = status.st_ino;
    memcpy(claim->path, path, strlen(path) + 1);
    if (tsearch(claim, &ctx->files.claims, by_identity))
        return true;
    free(claim);
    return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
}

void claims_free(void **claims) { tdestroy(TAKE(*claims), free); }

bool check_unclaimed(Context *ctx, const char *path, const struct stat *status) {
    const Claim *claim = claim_on(ctx, status);
    return !claim || fail(ctx, LUMAT_ERROR_ARGUMENT,
                          "%s is an input, and the output %s would replace it; choose another name",
                          path, claim->path);
}
