#include "photo/sphere/lights.h"

#include "base/jobs/parallel.h"
#include "image/compare.h"

enum { PANEL = 176, CAPTION = 20, LEAST_COLUMNS = 6, MOST_PANELS = 1024 };

static const Rgb FOUND = {0.05f, 0.9f, 0.1f}, LEFT_OUT = {1, 0.03f, 0.02f};

/* A panel is this many radii from its middle to its edge. */
static const float REACH = 1.25f;

static void draw_ring(Image *sheet, lumat_rect within, const Outline *ring, Rgb colour) {
    for (int k = 0, dots = (int)min_f(8 * ring->radius, 1e4f); k < dots; k++) {
        const Vec2 at = outline_point(ring, polar(1, 2 * PI * (float)k / (float)dots));
        if (at.x >= 0 && at.x < (float)within.width && at.y >= 0 && at.y < (float)within.height)
            store3(image_pixel(sheet, (within.y + (size_t)at.y) * sheet->size.width + within.x +
                                          (size_t)at.x),
                   colour);
    }
}

static void draw_panel(Image *sheet, lumat_rect panel, const SheetContents *contents, size_t i) {
    const Grey *crop = &contents->crops->items[i];
    const Outline *sphere = &contents->in_crops;
    const float scale = 2 * REACH * sphere->radius / PANEL;
    const Vec2 origin = {sphere->centre.x - REACH * sphere->radius,
                         sphere->centre.y - REACH * sphere->radius};
    for (size_t y = 0; y < PANEL; y++)
        for (size_t x = 0; x < PANEL; x++) {
            const float value = grey_at(crop, (Vec2){origin.x + scale * ((float)x + 0.5f),
                                                     origin.y + scale * ((float)y + 0.5f)});
            store3(image_pixel(sheet, (panel.y + y) * sheet->size.width + panel.x + x),
                   splat3(value / (value + 6 * crop->mean)));
        }
    const Highlight *highlight = &contents->highlights[i];
    const Outline shown = outline_within(*sphere, origin, scale);
    draw_ring(sheet, panel, &shown, highlight->is_clear ? FOUND : LEFT_OUT);
    for (int k = 0; highlight->is_clear && k < 2; k++)
        draw_ring(sheet, panel, &(Outline){outline_point(&shown, highlight->place), (float)(9 + k)},
                  FOUND);
}

static bool draw_overview(Context *ctx, Image *sheet, Size size, const SheetContents *contents) {
    SCOPED_IMAGE Image *picture = image_resample(ctx, contents->overview, size, false);
    const float white = picture ? image_white(ctx, picture) : NAN;
    if (!picture || isnan(white))
        return false;
    for (size_t i = 0; i < pixel_count(size); i++)
        store3(image_pixel(sheet, i / size.width * sheet->size.width + i % size.width),
               image_rgb(picture, i) / max_f(white, 1e-15f));
    Outline ring = outline_within(contents->in_overview, (Vec2){0},
                                  (float)contents->overview->size.width / (float)size.width);
    for (int k = 0; k < 2; k++, ring.radius++)
        draw_ring(sheet, (lumat_rect){0, 0, size.width, size.height}, &ring, FOUND);
    return true;
}

Image *sphere_sheet(Context *ctx, const SheetContents *contents, const lumat_sphere_opts *opts) {
    const size_t count = min_size(contents->crops->count, MOST_PANELS);
    if (count < contents->crops->count)
        warn(ctx, "the sheet shows only the first %d photographs", MOST_PANELS);
    const uint32_t columns = (uint32_t)fmax(LEAST_COLUMNS, ceil(sqrt((double)count)));
    const Size whole = contents->overview->size;
    const double scale = fmin((double)columns / whole.width, 3.0 / whole.height) * PANEL;
    const Size top = {(uint32_t)fmax(scale * whole.width, 1),
                      (uint32_t)fmax(scale * whole.height, 1)};
    const uint32_t rows = (uint32_t)divide_up(count, columns);
    SCOPED_IMAGE Image *sheet =
        image_new(ctx, (Size){columns * PANEL, top.height + rows * (PANEL + CAPTION)}, 3);
    if (!sheet || !draw_overview(ctx, sheet, top, contents))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t x = i % columns * PANEL, y = top.height + i / columns * (PANEL + CAPTION);
        draw_panel(sheet, (lumat_rect){x, y, PANEL, PANEL}, contents, i);
        if (opts->caption)
            opts->caption(opts->user, sheet, (lumat_rect){x, y + PANEL, PANEL, CAPTION},
                          contents->names[i]);
    }
    return TAKE(sheet);
}
