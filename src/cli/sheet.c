#include "sheet.h"

#include <stb_easy_font.h>
#include <stdio.h>

enum { MARGIN = 12, CAPTION_HEIGHT = 30, LETTER_SCALE = 2 };
enum { PANEL_WIDTH = PANEL_SIDE + MARGIN, PANEL_HEIGHT = PANEL_SIDE + CAPTION_HEIGHT + MARGIN };
enum { WIDTH = MARGIN + SHEET_COLUMNS * PANEL_WIDTH, HEIGHT = MARGIN + SHEET_ROWS * PANEL_HEIGHT };

static void fill(lumat_image *sheet, size_t left, size_t top, size_t right, size_t bottom,
                 float grey) {
    for (size_t y = top; y < bottom && y < HEIGHT; y++)
        for (size_t i = 3 * left; i < 3 * right && i < 3 * (size_t)WIDTH; i++)
            lumat_image_pixels(sheet)[3 * y * WIDTH + i] = grey;
}

lumat_status sheet_new(lumat_context *ctx, lumat_image **sheet) {
    const lumat_status status = lumat_image_new(ctx, (lumat_size){WIDTH, HEIGHT}, 3, sheet);
    if (status == LUMAT_OK)
        fill(*sheet, 0, 0, WIDTH, HEIGHT, 0.012f);
    return status;
}

/* The font's letters are rectangles, each given as four corners. */
static void write_caption(lumat_image *sheet, size_t left, size_t top, const char *caption) {
    struct {
        float x, y, z;
        unsigned char colour[4];
    } corners[512][4];
    const int count = stb_easy_font_print(0, 0, (char *)caption, NULL, corners, sizeof corners);
    for (int k = 0; k < count; k++)
        fill(sheet, left + LETTER_SCALE * (size_t)corners[k][0].x,
             top + LETTER_SCALE * (size_t)corners[k][0].y,
             left + LETTER_SCALE * (size_t)corners[k][2].x,
             top + LETTER_SCALE * (size_t)corners[k][2].y, 0.8f);
}

void sheet_place(lumat_image *sheet, unsigned panel, lumat_image *picture, const char *caption) {
    const size_t left = MARGIN + panel % SHEET_COLUMNS * PANEL_WIDTH,
                 top = MARGIN + panel / SHEET_COLUMNS * PANEL_HEIGHT;
    const size_t row_values = 3 * (size_t)PANEL_SIDE;
    for (size_t y = 0; y < PANEL_SIDE; y++)
        for (size_t i = 0; i < row_values; i++)
            lumat_image_pixels(sheet)[3 * ((top + y) * WIDTH + left) + i] =
                lumat_image_pixels(picture)[y * row_values + i];
    write_caption(sheet, left, top + PANEL_SIDE + MARGIN / 2 + 2, caption);
}
