/* A rig that is a function of the host program. */
#include "rig/rigs.h"

#include <inttypes.h>

typedef struct {
    Rig rig;
    lumat_shoot_fn shoot;
    void *user;
} FunctionRig;

static Image *shoot(Context *ctx, Rig *rig, Shot shot) {
    const FunctionRig *own = (FunctionRig *)rig;
    SCOPED_IMAGE Image *pattern = slide_image(ctx, shot.slide, rig->projector);
    SCOPED_IMAGE Image *photo = NULL;
    if (!pattern)
        return NULL;
    if (!own->shoot(own->user, pattern, &photo) || !photo) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "the rig's function failed to take photograph %" PRIu64, shot.index);
        return NULL;
    }
    for (size_t k = 0; k < pixel_count(photo->size) * photo->channels; k++)
        if (!isfinite(photo->pixels[k])) {
            record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                           "photograph %" PRIu64 " has NaN or infinite values", shot.index);
            return NULL;
        }
    return TAKE(photo);
}

static void release(Rig *rig) { free(rig); }

Rig *function_rig(Context *ctx, Size projector, lumat_shoot_fn function, void *user) {
    FunctionRig *own = check_size(ctx, projector) ? allocate(ctx, 1, sizeof(FunctionRig)) : NULL;
    if (own)
        *own = (FunctionRig){
            {.shoot = shoot, .free = release, .projector = projector}, function, user};
    return (Rig *)own;
}
