/* Pictures on their way between the shared memory and the library, and so between the host's
 * working space and the stage's. */
#pragma once

#include "app/handles.h"
#include "app/ofx/protocol.h"

/* Each column is what one channel becomes. */
typedef struct {
    float columns[3][4];
} ColourMatrix;

extern const ColourMatrix SAME_COLOURS;

/* From a stage's space to one that is named, and back. */
lumat_status find_conversions(lumat_context *ctx, const lumat_transport_info *stage,
                              const char *space, ColourMatrix *to_host, ColourMatrix *to_stage);
ColourMatrix times_gain(ColourMatrix matrix, float gain);

/* Makes `*image` the RGB of a shared picture, or NULL if there is none. `is_new` is set if that
 * changed it. As in a file, NaN becomes 0, and infinity the largest half float. */
lumat_status take_picture(lumat_context *ctx, const SharedPicture *shared, const char *memory,
                          ColourMatrix matrix, bool uses_alpha, lumat_image **image, bool *is_new);

/* Fills the shared picture, in which these lie at `place`. Alpha is that of `coverage`, which has
 * the same size. Without `colour` it is black. */
void give_picture(const lumat_image *colour, const lumat_image *coverage, Box place,
                  ColourMatrix matrix, const SharedPicture *shared, char *memory);
