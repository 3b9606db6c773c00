#include "acquire/acquire.h"
#include "base/jobs/parallel.h"
#include "base/os/folder.h"
#include "image/formats/codec.h"

bool check_has_slides(Context *ctx, const Method *method) {
    return method->draw || fail(ctx, LUMAT_ERROR_ARGUMENT,
                                "%s chooses each pattern from the photographs so far, so it has no "
                                "slides; use %s",
                                method->name, find_method(ctx, NULL)->name);
}

typedef struct {
    const Plan *plan;
    const char *folder;
    int digits;
} SlideJob;

static bool write_slide(Context *ctx, void *job, size_t index) {
    const SlideJob *own = job;
    SCOPED_MEMORY uint8_t *slide = allocate(ctx, pixel_count(window_size(own->plan)), 1);
    SCOPED_MEMORY uint8_t *whole = allocate(ctx, pixel_count(own->plan->projector), 1);
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%0*zu.png", own->folder, own->digits, index);
    if (!slide || !whole || !path)
        return false;
    plan_draw(own->plan, index, slide);
    plan_paste(own->plan, slide, whole);
    SCOPED_IMAGE Image *image = slide_image(ctx, whole, own->plan->projector);
    return image && image_write(ctx, image, path, (Encoding){0});
}

bool write_slides(Context *ctx, const Plan *plan, const char *folder, uint64_t *count) {
    SCOPED(names_free) Names present = {0};
    if (!check_has_slides(ctx, plan->method) || !folder_make(ctx, folder) ||
        !folder_images(ctx, folder, &present))
        return false;
    if (present.count > 0) /* A slide show would mix them in. */
        return fail(ctx, LUMAT_ERROR_FILE, "%s: the folder already has pictures, such as %s",
                    folder, present.items[0]);
    const size_t slides = plan_slides(plan);
    SlideJob job = {plan, folder, snprintf(NULL, 0, "%03zu", slides - 1)};
    if (!parallel_for(ctx, (Progress){"Writing slides", 0, 1}, slides, write_slide, &job))
        return false;
    if (count)
        *count = slides;
    return true;
}
