#include "app/ofx/node/clips.h"

#include "app/ofx/node/host.h"

#include <string.h>

const char *const CLIP_NAMES[PICTURES] = {"Source", "Plate", "Output"};

enum { PIXEL_BYTES = sizeof(float[4]), LONGEST_SIDE = 32768 };

static bool is_endless(OfxRegion region) {
    const double far = 1e8;
    return !(region.x1 > -far && region.y1 > -far && region.x2 < far && region.y2 < far);
}

static bool is_near(double side, double wanted) {
    return side > 0.8 * wanted && side < 1.25 * wanted;
}

/* A host gives the box of all the pixels, and not the picture's own frame, which starts at the
 * origin. A plate that has been moved or blurred has about the project's size, and keeps its frame.
 * Any other box that has grown past the origin has grown alike on every side. */
bool input_region(OfxEffect *effect, PictureRole role, double time, OfxRegion *region) {
    OfxClip *clip = NULL;
    OfxProperties *properties = NULL;
    if (suites.effects->find_clip(effect, CLIP_NAMES[role], &clip, &properties) != OFX_OK ||
        !int_of(properties, "OfxImageClipPropConnected"))
        return false;
    double project[2] = {0};
    suites.properties->get_doubles(properties_of(effect), "OfxImageEffectPropProjectSize", 2,
                                   project);
    OfxRegion box;
    if (suites.effects->region_of_clip(clip, time, &box) != OFX_OK || is_endless(box) ||
        (role == PICTURE_PLATE && (box.x1 != 0 || box.y1 != 0) &&
         is_near(box.x2 - box.x1, project[0]) && is_near(box.y2 - box.y1, project[1])))
        box = (OfxRegion){0, 0, project[0], project[1]};
    if (box.x1 <= 0 && box.y1 <= 0 && box.x2 > -2 * box.x1 && box.y2 > -2 * box.y1)
        box = (OfxRegion){0, 0, box.x2 + box.x1, box.y2 + box.y1};
    *region = box;
    return true;
}

double pixel_aspect(OfxProperties *image) {
    const double aspect = double_of(image, "OfxImagePropPixelAspectRatio");
    return aspect > 1e-3 && aspect < 1e3 ? aspect : 1;
}

static const char *fetch(OfxEffect *effect, PictureRole role, double time, const OfxRegion *region,
                         HostPicture *picture) {
    OfxClip *clip = NULL;
    OfxProperties *image = NULL;
    int bounds[4] = {0};
    void *pixels = NULL;
    suites.effects->find_clip(effect, CLIP_NAMES[role], &clip, NULL);
    const int status =
        clip ? suites.effects->get_image(clip, time, region, &image) : OFX_BAD_HANDLE;
    if (status != OFX_OK || !image)
        return status == OFX_FAILED && role != PICTURE_OUTPUT
                   ? NULL
                   : "the host could not give one of the node's pictures";
    suites.properties->get_pointer(image, "OfxImagePropData", 0, &pixels);
    suites.properties->get_ints(image, "OfxImagePropBounds", pixels ? 4 : 1, bounds);
    *picture = (HostPicture){image,
                             pixels,
                             int_of(image, "OfxImagePropRowBytes"),
                             {bounds[0], bounds[1], bounds[2], bounds[3]}};
    picture->shared.is_unpremultiplied =
        strcmp(string_of(image, "OfxImageEffectPropPreMultiplication"),
               "OfxImageAlphaUnPremultiplied") == 0;
    return strcmp(string_of(image, "OfxImageEffectPropPixelDepth"), "OfxBitDepthFloat") == 0 &&
                   strcmp(string_of(image, "OfxImageEffectPropComponents"),
                          "OfxImageComponentRGBA") == 0
               ? NULL
               : "the host gave a picture that is not float RGBA";
}

static const char *check_box(Box box) {
    return box_width(box) > LONGEST_SIDE || box_height(box) > LONGEST_SIDE
               ? "a picture is over 32768 pixels wide or high"
               : NULL;
}

/* An input that has no picture at this time counts as black. */
const char *fetch_input(OfxEffect *effect, PictureRole role, double time, const double scale[2],
                        HostPicture *picture) {
    OfxRegion region;
    if (!input_region(effect, role, time, &region))
        return NULL;
    const char *problem = fetch(effect, role, time, &region, picture);
    const double across = scale[0] / (picture->image ? pixel_aspect(picture->image) : 1);
    const OfxRegion own = {region.x1 * across, region.y1 * scale[1], region.x2 * across,
                           region.y2 * scale[1]};
    if (problem || is_endless(own))
        return problem ? problem : "an input has no size";
    const Box box = {-pixels_up_to(-own.x1), -pixels_up_to(-own.y1), pixels_up_to(own.x2),
                     pixels_up_to(own.y2)};

    /* A host that rounds down must not leave a black seam in the panorama. */
    const Box given = box_overlap(box, picture->bounds);
    const bool is_rounded = box_width(given) + 1 >= box_width(box) &&
                            box_height(given) + 1 >= box_height(box) && box_bytes(given) > 0;
    picture->shared.box = is_rounded ? given : box_bytes(box) > 0 ? box : (Box){0, 0, 2, 1};
    return check_box(box);
}

const char *fetch_output(OfxEffect *effect, double time, Box window, HostPicture *picture) {
    const char *problem = fetch(effect, PICTURE_OUTPUT, time, NULL, picture);
    picture->shared.box = box_overlap(window, picture->bounds);
    return problem ? problem : check_box(picture->shared.box);
}

void release_picture(HostPicture *picture) {
    if (picture->image)
        suites.effects->release_image(picture->image);
}

static char *host_pixel(const HostPicture *picture, int x, int y) {
    return picture->pixels + ((ptrdiff_t)y - picture->bounds.y1) * picture->row_bytes +
           ((ptrdiff_t)x - picture->bounds.x1) * PIXEL_BYTES;
}

static size_t shared_offset(const SharedPicture *shared, int x, int y) {
    return shared->offset +
           ((size_t)(y - shared->box.y1) * box_width(shared->box) + (size_t)(x - shared->box.x1)) *
               PIXEL_BYTES;
}

void copy_from_host(const HostPicture *picture, char *memory) {
    const SharedPicture *shared = &picture->shared;
    const Box given = box_overlap(shared->box, picture->bounds);
    if (box_bytes(given) < box_bytes(shared->box))
        memset(memory + shared->offset, 0, box_bytes(shared->box));
    for (int y = given.y1; box_bytes(given) > 0 && y < given.y2; y++)
        memcpy(memory + shared_offset(shared, given.x1, y), host_pixel(picture, given.x1, y),
               box_width(given) * PIXEL_BYTES);
}

void copy_to_host(const HostPicture *picture, const char *memory) {
    const Box box = picture->shared.box;
    for (int y = box.y1; box_bytes(box) > 0 && y < box.y2; y++)
        memcpy(host_pixel(picture, box.x1, y), memory + shared_offset(&picture->shared, box.x1, y),
               box_width(box) * PIXEL_BYTES);
}
