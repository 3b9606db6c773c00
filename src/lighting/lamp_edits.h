/* Changes to a panorama's own lamps: each is cut out, and put back with another colour or place. */
#pragma once

#include "image/panorama/lamps.h"
#include "lighting/grade.h"
#include "lighting/set/set.h"

/* Where one of a lighting's panoramas was shot, beside the first. With no set, both are the same.
 */
typedef struct {
    const Set *set;
    lumat_viewpoint first, own;
} PanoramaPlace;

/* One that changes nothing. */
static inline lumat_lamp_edit no_lamp_edit(void) {
    return (lumat_lamp_edit){.gain = 1, .tint = {1, 1, 1}};
}

bool check_lamp_edits(Context *ctx, const lumat_lighting_value *value);

/* A new panorama. With `must_find`, it fails if an edit has no lamp near it. */
Image *edit_lamps(Context *ctx, const Image *panorama, const PanoramaPlace *place,
                  const lumat_lighting_value *value, bool must_find);

/* As lumat_lighting_env_lamps(), for the first panorama. The subject is at `place->own`. */
bool list_env_lamps(Context *ctx, const Image *panorama, const PanoramaPlace *place,
                    const lumat_lighting_value *value, lumat_env_lamp *lamps, size_t *count);
