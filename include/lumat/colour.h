/* Colour spaces, and how a context reads and writes image files.
 *
 * A colour space is "rec709" or "acescg", and is always linear. An image that was read or rendered
 * knows its own. One from lumat_image_new() is in the space of whatever it is used with. */
#ifndef LUMAT_COLOUR_H
#define LUMAT_COLOUR_H

#include <lumat/image.h>

/* The working space: images and scenes are converted to it as they are read, and a new T records
 * it. At first it is "rec709". To light a stored T, give it lumat_transport_info.colour_space. */
LUMAT_API lumat_status lumat_context_set_colour_space(lumat_context *ctx, const char *name);

/* The space of float images that state none. At first, or with NULL, that is "rec709". */
LUMAT_API lumat_status lumat_context_set_untagged(lumat_context *ctx, const char *name);

/* The layer or part to read from an EXR that is not a texture. NULL takes the beauty. */
LUMAT_API lumat_status lumat_context_set_layer(lumat_context *ctx, const char *name);

/* Whether photographs are read as they are stored, whatever their EXIF orientation says. */
LUMAT_API void lumat_context_set_ignore_exif(lumat_context *ctx, bool ignore);

/* The display transform of PNG, JPEG, TIFF and lumat_image_display(): "srgb" or NULL, which clips;
 * "aces", which rolls highlights off; or "DISPLAY/VIEW" from the configuration that $OCIO names. */
LUMAT_API lumat_status lumat_context_set_view(lumat_context *ctx, const char *name);

/* Converts the pixels in place. A slide or a data pass stays as it is. */
LUMAT_API lumat_status lumat_image_convert(lumat_context *ctx, lumat_image *image,
                                           const char *colour_space);

/* States the image's space, as the CIE x and y of red, green, blue and white. No pixel changes. */
LUMAT_API lumat_status lumat_image_tag(lumat_context *ctx, lumat_image *image,
                                       const float primaries[8]);

#endif
