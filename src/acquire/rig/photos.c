/* A rig that is a folder of photographs, taken of a method's slides or of others that are given. */
#include "acquire/acquire.h"
#include "acquire/rig/rigs.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"

typedef struct {
    Rig rig;
    char *folder;
    bool opencv_order;
    SlideFolder slides;
    Names names;
    size_t brackets;
    PhotoSet set;
    Decoding decoding;
} PhotosRig;

static bool begin(Context *ctx, Rig *rig, const Plan *plan) {
    PhotosRig *own = (PhotosRig *)rig;
    names_free(&own->names);
    own->set = (PhotoSet){0};
    own->brackets = plan->opts.brackets;
    own->decoding = (Decoding){AS_CAMERA, .linear = plan->opts.linear, .no_alpha = true};
    if (!check_has_slides(ctx, plan->method) || !folder_images(ctx, own->folder, &own->names))
        return false;
    if (rig->given.slides)
        return own->names.count == own->slides.names.count * own->brackets ||
               fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: there are %zu photographs, but the %zu slides need %zu", own->folder,
                    own->names.count, own->slides.names.count,
                    own->slides.names.count * own->brackets);
    return (own->names.count == photographs_of(plan) ||
            refuse_photo_count(ctx, own->folder, &own->names, plan,
                               plan->opts.method || rig->method)) &&
           (!own->opencv_order ||
            order_gray_codes(ctx, own->folder, own->decoding, plan, &own->names));
}

/* Which file a photograph is. Given slides have black and white anywhere, or not at all. */
static size_t file_of(const PhotosRig *own, uint64_t index) {
    if (!own->rig.given.slides)
        return index;
    const size_t *flats = own->slides.flats, frame = index / own->brackets;
    size_t slide = frame < OPENING_FRAMES ? flats[frame] : frame - OPENING_FRAMES;
    for (size_t k = 0; frame >= OPENING_FRAMES && k < 2; k++)
        slide += flats[k ^ (flats[1] < flats[0])] <= slide;
    return slide == NO_SLIDE ? NO_SLIDE : slide * own->brackets + index % own->brackets;
}

static Image *read_file(Context *ctx, PhotosRig *own, size_t file) {
    own->decoding.set = &own->set;
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", own->folder, own->names.items[file]);
    return path ? image_read(ctx, path, own->decoding) : NULL;
}

/* Each pixel at its darkest or its brightest. A photograph of another size is refused in its turn.
 */
static Image *envelope(Context *ctx, PhotosRig *own, uint64_t index) {
    const bool is_white = index >= own->brackets;
    SCOPED_IMAGE Image *extreme = read_file(ctx, own, index % own->brackets);
    for (size_t file = index % own->brackets;
         extreme && (file += own->brackets) < own->names.count;) {
        SCOPED_IMAGE Image *photo = read_file(ctx, own, file);
        if (!photo)
            return NULL;
        for (size_t j = 0; same_size(photo->size, extreme->size) && j < pixel_count(photo->size);
             j++) {
            const Rgb light = (is_white ? max3 : min3)(image_rgb(extreme, j), image_rgb(photo, j));
            for (uint32_t c = 0; c < min_size(extreme->channels, 3); c++)
                image_pixel(extreme, j)[c] = light[c];
        }
    }
    return TAKE(extreme);
}

static Image *shoot(Context *ctx, Rig *rig, PhotoRequest request) {
    PhotosRig *own = (PhotosRig *)rig;
    const size_t file = file_of(own, request.index);
    return file == NO_SLIDE ? envelope(ctx, own, request.index) : read_file(ctx, own, file);
}

static PhotographName name(const Rig *rig, uint64_t index) {
    const PhotosRig *own = (const PhotosRig *)rig;
    const size_t length = strlen(own->folder), file = file_of(own, index);
    PhotographName result; /* Of a long folder's name, the end says most. */
    snprintf(result.text, sizeof result.text, "%s/%s",
             own->folder + (length > 160 ? length - 160 : 0),
             own->names.items[file == NO_SLIDE ? 0 : file]);
    return result;
}

static void release(Rig *rig) {
    PhotosRig *own = (PhotosRig *)rig;
    free(own->folder);
    names_free(&own->names);
    slide_folder_free(&own->slides);
    free(own);
}

/* The slides' size is the projector's. */
static bool read_slides(Context *ctx, const lumat_photos_opts *opts, Size *projector,
                        SlideFolder *slides) {
    if (opts->opencv_order)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "give either the slides or OpenCV's order, not both");
    if (!slide_folder_read(ctx, opts->slides, slides))
        return false;
    if (pixel_count(*projector) > 0 && !same_size(*projector, slides->size))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: the slides are %ux%u, but the projector is given as %ux%u", opts->slides,
                    slides->size.width, slides->size.height, projector->width, projector->height);
    *projector = slides->size;
    return true;
}

Rig *photos_rig(Context *ctx, Size projector, const char *folder, const lumat_photos_opts *opts) {
    SCOPED(slide_folder_free) SlideFolder slides = {0};
    if (opts->slides && !read_slides(ctx, opts, &projector, &slides))
        return NULL;
    SCOPED_MEMORY char *copy = check_size(ctx, projector) ? copy_text(ctx, folder) : NULL;
    SCOPED(names_free) Names names = {0};
    PhotosRig *own =
        copy && folder_images(ctx, folder, &names) ? allocate(ctx, 1, sizeof(PhotosRig)) : NULL;
    if (!own)
        return NULL;
    *own = (PhotosRig){{.shoot = shoot,
                        .begin = begin,
                        .name = name,
                        .free = release,
                        .projector = projector,
                        .method = opts->opencv_order ? "gray" : NULL,
                        .given = slides.given,
                        .waiting = names.count,
                        .has_files = true},
                       TAKE(copy),
                       opts->opencv_order,
                       slides};
    slides = (SlideFolder){0};
    return (Rig *)own;
}
