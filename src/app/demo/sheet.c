#include "app/demo/sheet.h"

#include "app/report.h"

#include <math.h>

enum { MARGIN = 12, CAPTION_HEIGHT = 30, CAPTION_BASELINE = 23, CAPTION_EM = 17 };
enum { PANEL_WIDTH = PANEL_SIDE + MARGIN, PANEL_HEIGHT = PANEL_SIDE + CAPTION_HEIGHT + MARGIN };
enum { WIDTH = MARGIN + SHEET_COLUMNS * PANEL_WIDTH, HEIGHT = MARGIN + SHEET_ROWS * PANEL_HEIGHT };

lumat_status sheet_new(lumat_context *ctx, Sheet *sheet) {
    if (!typeface_open(&sheet->typeface))
        note("the sheet will have no captions: %s",
             *LUMAT_FONT ? "cannot read the font " LUMAT_FONT
                         : "install fonts-open-sans, and build lumat again");
    const lumat_status status = lumat_image_new(ctx, (lumat_size){WIDTH, HEIGHT}, 3, &sheet->image);
    for (size_t i = 0; status == LUMAT_OK && i < 3 * (size_t)WIDTH * HEIGHT; i++)
        lumat_image_pixels(sheet->image)[i] = 0.012f;
    return status;
}

void drop_sheet(Sheet *sheet) {
    lumat_image_free(sheet->image);
    drop_typeface(&sheet->typeface);
}

/* Highlights roll off, as on film, and do not clip. */
static float shoulder(float value) {
    const float knee = 0.6f;
    return value < knee ? value : knee + (1 - knee) * tanhf((value - knee) / (1 - knee));
}

/* Adds up to half an sRGB code either way, in an even pattern, so that gradients show no bands. */
static float dither(float value, size_t x, size_t y) {
    const double offset = fmod(0.7548777 * (double)x + 0.5698403 * (double)y, 1) - 0.5;
    const double slope = fmax(2.4 / 1.055 * pow(fmaxf(value, 0), 1.4 / 2.4), 1 / 12.92);
    return value + (float)(offset * slope / 255);
}

void sheet_place(Sheet *sheet, unsigned panel, lumat_image *picture, const char *caption) {
    const size_t left = MARGIN + panel % SHEET_COLUMNS * PANEL_WIDTH,
                 top = MARGIN + panel / SHEET_COLUMNS * PANEL_HEIGHT;
    const float *value = lumat_image_pixels(picture);
    for (size_t y = 0; y < PANEL_SIDE; y++) {
        float *row = lumat_image_pixels(sheet->image) + 3 * ((top + y) * WIDTH + left);
        for (size_t i = 0; i < 3 * (size_t)PANEL_SIDE; i++)
            row[i] = dither(shoulder(*value++), i / 3, y);
    }
    const TextStyle style = {(float)left, (float)(top + PANEL_SIDE + CAPTION_BASELINE), CAPTION_EM,
                             0.7f};
    typeface_draw(&sheet->typeface, sheet->image, style, caption);
}
