/* A grid of square pictures with captions. */
#pragma once

#include "app/typeface.h"

enum { SHEET_COLUMNS = 3, SHEET_ROWS = 2, PANEL_SIDE = 400 };

/* Declare it OWNED(sheet). */
typedef struct {
    lumat_image *image;
    Typeface typeface;
} Sheet;

/* Without the font it says so, and the sheet has no captions. */
lumat_status sheet_new(lumat_context *ctx, Sheet *sheet);
void drop_sheet(Sheet *sheet);

/* `picture` is RGB, PANEL_SIDE square. Panels are numbered in rows. */
void sheet_place(Sheet *sheet, unsigned panel, lumat_image *picture, const char *caption);
