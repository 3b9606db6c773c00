/* Reads a folder of slides that lumat did not draw. */
#include "acquire/rig/rigs.h"
#include "base/jobs/parallel.h"
#include "base/os/resources.h"

enum { MOST_SLIDES = 1024 };

/* The channels of a grey pixel differ by less than this, even in a JPEG. */
static const float COLOURED = 0.05f;

typedef struct {
    const char *folder;
    SlideFolder *found;
} Loading;

static Image *read_slide(Context *ctx, const Loading *loading, size_t index) {
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/%s", loading->folder, loading->found->names.items[index]);
    return path ? image_read(ctx, path, (Decoding){AS_SLIDE, .no_alpha = true}) : NULL;
}

static bool load_slide(Context *ctx, void *job, size_t index) {
    const Loading *loading = job;
    const Size size = loading->found->size;
    char *const *names = loading->found->names.items;
    SCOPED_IMAGE Image *image = read_slide(ctx, loading, index);
    if (!image)
        return false;
    if (!same_size(image->size, size))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s/%s is %ux%u, but %s is %ux%u", loading->folder,
                    names[index], image->size.width, image->size.height, names[0], size.width,
                    size.height);
    uint8_t *slide = loading->found->given.slides + index * pixel_count(size);
    for (size_t i = 0; i < pixel_count(size); i++) {
        const Rgb light = image_rgb(image, i);
        if (largest(light) + largest(-light) > COLOURED)
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s/%s has colour, but slides must be grey",
                        loading->folder, names[index]);
        const size_t like = i < size.width ? 0 : i - size.width;
        slide[i] = i > 0 && light[1] == image_rgb(image, i - 1)[1]     ? slide[i - 1]
                   : like < i && light[1] == image_rgb(image, like)[1] ? slide[like]
                                                                       : palette_grey(light[1]);
    }
    return true;
}

/* Moves the first slide of one colour out of the list. Returns where it was among the files. */
static size_t take_flat(SlideFolder *found, uint8_t colour, size_t taken) {
    GivenSlides *given = &found->given;
    const size_t pixels = pixel_count(found->size);
    for (size_t k = 0; k < given->count; k++) {
        uint8_t *slide = given->slides + k * pixels;
        if (slide[0] != colour || memcmp(slide, slide + 1, pixels - 1) != 0)
            continue;
        memmove(slide, slide + pixels, (--given->count - k) * pixels);
        return k + (taken <= k);
    }
    given->lacks_flats = true;
    return NO_SLIDE;
}

bool slide_folder_read(Context *ctx, const char *folder, SlideFolder *found) {
    if (!folder_images(ctx, folder, &found->names))
        return false;
    const size_t count = found->given.count = found->names.count;
    if (count == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the folder has no %s files", folder,
                    image_format_names().text);
    if (count > MOST_SLIDES)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: there are %zu slides, which is past the limit of %d", folder, count,
                    MOST_SLIDES);
    Loading loading = {folder, found};
    SCOPED_IMAGE Image *first = read_slide(ctx, &loading, 0);
    if (!first || !check_memory(ctx, folder, (double)count * (double)pixel_count(first->size)))
        return false;
    found->size = first->size;
    found->given.slides = allocate(ctx, count, pixel_count(found->size));
    if (!found->given.slides ||
        !parallel_for(ctx, (Progress){"Reading slides", 0, 1}, count, load_slide, &loading))
        return false;
    found->flats[UNLIT] = take_flat(found, UNLIT, NO_SLIDE);
    found->flats[LIT] = take_flat(found, LIT, found->flats[UNLIT]);
    return true;
}

void slide_folder_free(SlideFolder *found) {
    names_free(&found->names);
    free(found->given.slides);
}
