/* A rig that is a folder of photographs, taken of a method's slides. */
#include "acquire/acquire.h"
#include "acquire/rig/rigs.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"

typedef struct {
    Rig rig;
    char *folder;
    bool opencv_order;
    Names names;
    PhotoSet set;
    Decoding decoding;
} PhotosRig;

static bool begin(Context *ctx, Rig *rig, const Plan *plan) {
    PhotosRig *own = (PhotosRig *)rig;
    names_free(&own->names);
    own->set = (PhotoSet){0};
    own->decoding = (Decoding){AS_CAMERA, .linear = plan->opts.linear, .no_alpha = true};
    if (!check_has_slides(ctx, plan->method) || !folder_images(ctx, own->folder, &own->names))
        return false;
    Plan hybrid = *plan;
    hybrid.method = find_method(ctx, "hybrid");
    return (own->names.count == photographs_of(plan) ||
            refuse_photo_count(ctx, own->folder, &own->names, plan,
                               plan->opts.method || rig->method ? NULL : &hybrid)) &&
           (!own->opencv_order ||
            move_flat_frames_first(ctx, own->folder, own->decoding, plan, &own->names));
}

static Image *shoot(Context *ctx, Rig *rig, PhotoRequest request) {
    PhotosRig *own = (PhotosRig *)rig;
    own->decoding.set = &own->set;
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%s", own->folder, own->names.items[request.index]);
    return path ? image_read(ctx, path, own->decoding) : NULL;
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
    SCOPED(names_free) Names names = {0};
    PhotosRig *own =
        copy && folder_images(ctx, folder, &names) ? allocate(ctx, 1, sizeof(PhotosRig)) : NULL;
    if (own)
        *own = (PhotosRig){{.shoot = shoot,
                            .begin = begin,
                            .name = name,
                            .free = release,
                            .projector = projector,
                            .method = opencv_order ? "gray" : NULL,
                            .waiting = names.count,
                            .has_files = true},
                           TAKE(copy),
                           opencv_order};
    return (Rig *)own;
}
