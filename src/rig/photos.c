/* A rig that is a folder of photographs, taken of a method's slides. */
#include "image/codec.h"
#include "rig/opencv_order.h"
#include "rig/photo_count.h"
#include "rig/rigs.h"

typedef struct {
    Rig rig;
    char *folder;
    bool opencv_order;
    Names names;
    PhotoSet set;
} PhotosRig;

static bool begin(Context *ctx, Rig *rig, const Method *method) {
    PhotosRig *own = (PhotosRig *)rig;
    if (own->opencv_order && strcmp(method->name, "gray") != 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "OpenCV's patterns are Gray codes, so the method must be gray, not %s",
                    method->name);
    names_free(&own->names);
    own->set = (PhotoSet){0};
    return folder_images(ctx, own->folder, &own->names) &&
           check_photo_count(ctx, own->folder, &own->names, method, rig->projector) &&
           (!own->opencv_order ||
            move_flat_frames_first(ctx, own->folder, &own->names, rig->projector));
}

static Image *shoot(Context *ctx, Rig *rig, const uint8_t *slide, uint64_t index) {
    (void)slide;
    PhotosRig *own = (PhotosRig *)rig;
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", own->folder, own->names.items[index]);
    return path ? image_read(ctx, path, (Decoding){AS_CAMERA, .no_alpha = true, .set = &own->set})
                : NULL;
}

static PhotographName name(const Rig *rig, uint64_t index) {
    const PhotosRig *own = (const PhotosRig *)rig;
    const size_t length = strlen(own->folder);
    PhotographName result; /* Of a long folder's name, the end says most. */
    snprintf(result.text, sizeof result.text, "%s/%s",
             own->folder + (length > 160 ? length - 160 : 0), own->names.items[index]);
    return result;
}

static void release(Rig *rig) {
    PhotosRig *own = (PhotosRig *)rig;
    free(own->folder);
    names_free(&own->names);
    free(own);
}

Rig *photos_rig(Context *ctx, Size projector, const char *folder, bool opencv_order) {
    SCOPED_MEMORY char *copy = check_size(ctx, projector) ? copy_text(ctx, folder) : NULL;
    PhotosRig *own = copy ? allocate(ctx, 1, sizeof(PhotosRig)) : NULL;
    if (own)
        *own = (PhotosRig){
            {.shoot = shoot, .begin = begin, .name = name, .free = release, .projector = projector},
            TAKE(copy),
            opencv_order};
    return (Rig *)own;
}
