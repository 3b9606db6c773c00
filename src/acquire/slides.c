#include "acquire/acquire.h"
#include "base/jobs/parallel.h"
#include "base/os/folder.h"
#include "image/colour/screen.h"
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
    const uint8_t *palette; /* RGBA codes. */
} SlideJob;

static uint8_t *palette_codes(Context *ctx) {
    uint8_t indices[UINT8_MAX + 1];
    for (size_t index = 0; index < sizeof indices; index++)
        indices[index] = (uint8_t)index;
    SCOPED_IMAGE Image *colours = slide_image(ctx, indices, (Size){sizeof indices, 1});
    return colours ? new_screen_codes(ctx, colours, 0, (CodeLayout){4, 8}) : NULL;
}

static bool write_slide(Context *ctx, void *job, size_t index) {
    const SlideJob *own = job;
    SCOPED_MEMORY uint8_t *slide = allocate(ctx, pixel_count(window_size(own->plan)), 1);
    const size_t pixels = pixel_count(own->plan->projector);
    const uint8_t *palette = own->palette;
    SCOPED_MEMORY uint8_t *whole = allocate(ctx, pixels, 1);
    SCOPED_MEMORY uint8_t *codes = allocate_lines(ctx, 3 * pixels + 1);
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%0*zu.png", own->folder, own->digits, index);
    if (!slide || !whole || !codes || !path)
        return false;
    plan_draw(own->plan, index, slide);
    plan_paste(own->plan, slide, whole);
    for (size_t i = 0; i < pixels; i++) /* Four bytes are quicker to copy than three. */
        memcpy(codes + 3 * i, palette + 4 * (size_t)whole[i], 4);
    return png_file_write(ctx, &(PngCodes){codes, own->plan->projector, 3, 8, .is_slide = true},
                          path);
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
    SCOPED_MEMORY uint8_t *palette = palette_codes(ctx);
    SlideJob job = {plan, folder, snprintf(NULL, 0, "%03zu", slides - 1), palette};
    if (!palette ||
        !parallel_for(ctx, (Progress){"Writing slides", 0, 1}, slides, write_slide, &job))
        return false;
    if (count)
        *count = slides;
    return true;
}
