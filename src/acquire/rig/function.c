/* A rig that is a function of the host program. */
#include "acquire/rig/album.h"
#include "acquire/rig/rigs.h"
#include "base/os/folder.h"

#include <inttypes.h>

typedef struct {
    Album album;
    lumat_shoot_fn shoot;
    void *user;
} FunctionRig;

static bool check_finite(Context *ctx, const Image *photo, uint64_t index) {
    for (size_t k = 0; k < pixel_count(photo->size) * photo->channels; k++)
        if (!isfinite(photo->pixels[k]))
            return fail(ctx, LUMAT_ERROR_ARGUMENT,
                        "photograph %" PRIu64 " has NaN or infinite values", index);
    return true;
}

static Image *take(Context *ctx, Album *album, PhotoRequest request, const char *path) {
    const FunctionRig *own = (FunctionRig *)album;
    SCOPED_IMAGE Image *pattern = slide_image(ctx, request.slide, album->rig.projector);
    SCOPED_IMAGE Image *photo = NULL;
    if (!pattern)
        return NULL;
    if (!own->shoot(own->user, pattern, &photo) || !photo) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "the rig's function failed to take photograph %" PRIu64, request.index);
        return NULL;
    }
    return check_finite(ctx, photo, request.index) &&
                   image_write(ctx, photo, path, (Encoding){.uncompressed = true})
               ? TAKE(photo)
               : NULL;
}

/* Nothing tells one function from another, so photographs are reused only from a folder that the
 * caller has named. */
static char *unused_folder(Context *ctx, const char *path) {
    char *folder = format_text(ctx, "%s.photos", path);
    for (unsigned number = 2; folder && file_exists(folder); number++) {
        free(folder);
        folder = format_text(ctx, "%s.photos.%u", path, number);
    }
    return folder;
}

static bool begin(Context *ctx, Rig *rig, const Plan *plan) {
    Album *album = (Album *)rig;
    free(album->folder);
    album->folder =
        plan->opts.photos ? copy_text(ctx, plan->opts.photos) : unused_folder(ctx, plan->path);
    album->keep = plan->opts.keep_photos;
    rig->must_name_folder = !plan->opts.photos;
    return album->folder && album_begin(ctx, album, plan);
}

static void release(Rig *rig) {
    album_free((Album *)rig);
    free(rig);
}

Rig *function_rig(Context *ctx, Size projector, lumat_shoot_fn function, void *user) {
    FunctionRig *own = check_size(ctx, projector) ? allocate(ctx, 1, sizeof(FunctionRig)) : NULL;
    if (!own)
        return NULL;
    *own = (FunctionRig){album_new(projector), function, user};
    own->album.rig.begin = begin, own->album.rig.free = release, own->album.take = take;
    own->album.origin = projector.width;
    return &own->album.rig;
}
