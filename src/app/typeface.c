#include "app/typeface.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void drop_typeface(Typeface *typeface) {
    free(typeface->file);
    typeface->file = NULL;
}

/* A relative path starts from the program's own folder. */
static FILE *open_font(void) {
    char program[PATH_MAX] = "", path[2 * PATH_MAX];
    if (*LUMAT_FONT == '/' || readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return fopen(LUMAT_FONT, "rbe");
    snprintf(path, sizeof path, "%s/%s", dirname(program), LUMAT_FONT);
    return fopen(path, "rbe");
}

bool typeface_open(Typeface *typeface) {
    *typeface = (Typeface){0};
    FILE *file = open_font();
    if (!file)
        return false;
    struct stat facts;
    const size_t size = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    typeface->file = size > 0 ? malloc(size) : NULL;
    const bool ok = typeface->file && fread(typeface->file, 1, size, file) == size &&
                    stbtt_GetFontOffsetForIndex(typeface->file, 0) == 0 &&
                    stbtt_InitFont(&typeface->font, typeface->file, 0);
    fclose(file);
    if (!ok)
        drop_typeface(typeface);
    else if (typeface->font
                 .kern) /* stb would prefer the GPOS table, which Open Sans leaves empty. */
        typeface->font.gpos = 0;
    return ok;
}

/* The image is linear, so a pixel's light is in proportion to its coverage. */
static void blend(lumat_image *image, int x, int y, float coverage, float grey) {
    const lumat_size size = lumat_image_size(image);
    if (x < 0 || y < 0 || x >= (int)size.width || y >= (int)size.height)
        return;
    float *rgb = lumat_image_pixels(image) + 3 * ((size_t)y * size.width + (size_t)x);
    for (int c = 0; c < 3; c++)
        rgb[c] += coverage * (grey - rgb[c]);
}

static void draw_letter(const stbtt_fontinfo *font, float scale, lumat_image *image,
                        TextStyle style, int letter) {
    const float column = floorf(style.left);
    int width, height, left, top;
    unsigned char *coverage = stbtt_GetCodepointBitmapSubpixel(
        font, scale, scale, style.left - column, 0, letter, &width, &height, &left, &top);
    for (int y = 0; coverage && y < height; y++)
        for (int x = 0; x < width; x++)
            blend(image, (int)column + left + x, (int)style.baseline + top + y,
                  (float)coverage[y * width + x] / 255, style.grey);
    stbtt_FreeBitmap(coverage, NULL);
}

void typeface_draw(const Typeface *typeface, lumat_image *image, TextStyle style,
                   const char *text) {
    if (!typeface->file)
        return;
    const stbtt_fontinfo *font = &typeface->font;
    const float scale = stbtt_ScaleForMappingEmToPixels(font, style.em);
    for (; *text; text++) {
        const int letter = (unsigned char)*text < 128 ? *text : '?';
        draw_letter(font, scale, image, style, letter);
        int advance;
        stbtt_GetCodepointHMetrics(font, letter, &advance, NULL);
        style.left +=
            scale * (float)(advance + stbtt_GetCodepointKernAdvance(font, letter, text[1] & 127));
    }
}
