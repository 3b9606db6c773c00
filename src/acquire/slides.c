#include "acquire/slides.h"

#include "acquire/acquire.h"
#include "base/folder.h"
#include "base/parallel.h"
#include "image/codec.h"

bool count_slides(Context *ctx, const Method *method, Size projector, size_t *count) {
    if (!method->draw)
        return fail(
            ctx, LUMAT_ERROR_ARGUMENT,
            "%s chooses each pattern from the photographs so far, so it has no slides; use %s",
            method->name, find_method(ctx, NULL)->name);
    *count = OPENING_FRAMES + method->slide_count(projector);
    return true;
}

typedef struct {
    const Method *method;
    Size projector;
    const char *folder;
    int digits;
} SlideJob;

static bool write_slide(Context *ctx, void *job, size_t index) {
    const SlideJob *own = job;
    SCOPED_MEMORY uint8_t *slide = allocate(ctx, pixel_count(own->projector), 1);
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%0*zu.png", own->folder, own->digits, index);
    if (!slide || !path)
        return false;
    if (index < OPENING_FRAMES)
        memset(slide, (int)index, pixel_count(own->projector));
    else
        own->method->draw(own->projector, index - OPENING_FRAMES, slide);
    SCOPED_IMAGE Image *image = slide_image(ctx, slide, own->projector);
    return image && image_write(ctx, image, path, (Encoding){0});
}

bool write_slides(Context *ctx, const Method *method, Size projector, const char *folder,
                  uint64_t *count) {
    size_t slides;
    SCOPED(names_free) Names present = {0};
    if (!check_size(ctx, projector) || !count_slides(ctx, method, projector, &slides) ||
        !folder_make(ctx, folder) || !folder_images(ctx, folder, &present))
        return false;
    if (present.count > 0) /* A slide show would mix them in. */
        return fail(ctx, LUMAT_ERROR_FILE, "%s: the folder already has pictures, such as %s",
                    folder, present.items[0]);
    SlideJob job = {method, projector, folder, snprintf(NULL, 0, "%03zu", slides - 1)};
    if (!parallel_for(ctx, (Progress){"Writing slides", 0, 1}, slides, write_slide, &job))
        return false;
    if (count)
        *count = slides;
    return true;
}
