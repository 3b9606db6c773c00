/* Text in the system font that the build found. */
#pragma once

#include <lumat/lumat.h>
#include <stb_truetype.h>

/* Declare it OWNED(typeface). */
typedef struct {
    unsigned char *file; /* NULL if there is no font. */
    stbtt_fontinfo font;
} Typeface;

/* False if the font is not installed. The typeface then draws nothing. */
bool typeface_open(Typeface *typeface);
void drop_typeface(Typeface *typeface);

typedef struct {
    float left, baseline, em; /* In pixels. */
    float grey;               /* Linear. */
} TextStyle;

/* One line of ASCII, on an RGB image. */
void typeface_draw(const Typeface *typeface, lumat_image *image, TextStyle style, const char *text);
