#include "image/colour/screen.h"

#include "base/jobs/parallel.h"
#include "image/colour/ocio.h"

enum { PIXELS_AT_ONCE = 1024 };

typedef struct {
    const Image *image;
    float gain;
    const OcioView *view; /* NULL for the sRGB curve. */
    bool converts;
    Frame matrix;
    CodeLayout layout;
    void *codes;
    Isa isa;
} Screen;

static Primaries primaries_of(const Context *ctx, const Image *image) {
    return image->is_data ? REC709 : image_primaries(ctx, image);
}

bool check_exposure(Context *ctx, float exposure) {
    return isfinite(exposure) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the exposure is not a finite number");
}

bool has_plain_view(const Context *ctx, const Image *image) {
    return image->is_data || (!ctx->files.view && same_primaries(primaries_of(ctx, image), REC709));
}

bool is_tagged_srgb(const Context *ctx, const Image *image) {
    return !image->is_data && (!ctx->files.view || ctx->files.view->is_srgb);
}

static bool encode_run(Context *ctx, void *job, size_t run) {
    (void)ctx;
    const Screen *screen = job;
    const CodeLayout layout = screen->layout;
    const size_t first = run * PIXELS_AT_ONCE;
    const size_t count = min_size(PIXELS_AT_ONCE, pixel_count(screen->image->size) - first);
    Vec3 pixels[PIXELS_AT_ONCE + 4];
    memset(pixels + count, 0, 4 * sizeof(Vec3));
    for (size_t i = 0; i < count; i++) {
        const bool has_alpha = layout.channels == 4 && !layout.is_opaque;
        const float alpha = has_alpha ? image_alpha(screen->image, first + i) : 1;
        pixels[i] =
            image_rgb(screen->image, first + i) * (alpha > 0 ? screen->gain / alpha : screen->gain);
        pixels[i] = screen->converts ? convert_colour(&screen->matrix, pixels[i]) : pixels[i];
        pixels[i][3] = alpha;
    }
    if (screen->view)
        ocio_view_apply(screen->view, pixels, count);
    FOR_ISA(screen->isa, quantise)
    ((float *)pixels, count, !screen->view, layout,
     (uint8_t *)screen->codes + first * layout.channels * (size_t)layout.bits / 8);
    return true;
}

bool screen_codes(Context *ctx, const Image *image, float exposure, CodeLayout layout,
                  void *codes) {
    const OcioView *view = image->is_data ? NULL : ctx->files.view;
    const Primaries from = primaries_of(ctx, image), to = view ? view->input : REC709;
    Screen screen = {
        image,  exp2f(exposure), view,        !same_primaries(from, to), colour_matrix(from, to),
        layout, codes,           isa_in_use()};
    return parallel_for(ctx, NO_PROGRESS, divide_up(pixel_count(image->size), PIXELS_AT_ONCE),
                        encode_run, &screen);
}

void *new_screen_codes(Context *ctx, const Image *image, float exposure, CodeLayout layout) {
    SCOPED_MEMORY void *codes =
        allocate(ctx, pixel_count(image->size), layout.channels * (size_t)layout.bits / 8);
    return codes && screen_codes(ctx, image, exposure, layout, codes) ? TAKE(codes) : NULL;
}
