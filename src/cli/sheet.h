/* A grid of square pictures with captions. */
#pragma once

#include <lumat/lumat.h>

enum { SHEET_COLUMNS = 3, SHEET_ROWS = 2, PANEL_SIDE = 400 };

lumat_status sheet_new(lumat_context *ctx, lumat_image **sheet);

/* `picture` is RGB, PANEL_SIDE square. Panels are numbered in rows. */
void sheet_place(lumat_image *sheet, unsigned panel, lumat_image *picture, const char *caption);
