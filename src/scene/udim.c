/* A texture in several files. Tile 1001 + u + 10 v covers the unit square at (u, v), with v upward.
 */
#include "scene/scene.h"

#include <ctype.h>

enum { FIRST_TILE = 1001, TILES_ACROSS = 10, MOST_TILES = 200 };

/* Where a name has 1001 as a word of its own, just before its extension. */
static const char *first_number_in(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && dot - name >= 4 && strncmp(dot - 4, "1001", 4) == 0 &&
                   (dot - name == 4 || !isalnum((unsigned char)dot[-5]))
               ? dot - 4
               : NULL;
}

static bool add_tile(Context *ctx, Scene *scene, const Image *image, int number, Texture *bitmap) {
    const int column = number % TILES_ACROSS, row = number / TILES_ACROSS;
    Texture tile = texture_of(TEXTURE_BITMAP, WHITE);
    tile.to_uv[X][2] = (float)-column, tile.to_uv[Y][2] = (float)row;
    tile.image = bitmap->image = image, tile.squares[0] = bitmap->squares[0];
    return image && (bitmap->squares[0] = scene_add_texture(ctx, scene, tile));
}

bool scene_read_bitmap(Context *ctx, Scene *scene, Finder *finder, const char *referrer,
                       const char *name, bool by_number, Decoding decoding, Texture *bitmap) {
    const char *token = strcasestr(name, UDIM_TOKEN),
               *place = token || !by_number ? token : first_number_in(name);
    bitmap->image = NULL, bitmap->squares[0] = NULL;
    for (int k = MOST_TILES - 1; place && k >= 0 && (k > 0 || token || bitmap->image); k--) {
        SCOPED_MEMORY char *own =
            format_text(ctx, "%.*s%d%s", (int)(place - name), name, FIRST_TILE + k,
                        place + strlen(token ? UDIM_TOKEN : "1001"));
        SCOPED_MEMORY char *path =
            own ? find_named_file(&(Context){0}, finder, referrer, own) : NULL;
        if (!own || (path && !add_tile(ctx, scene,
                                       scene_decode_image(ctx, scene, path, (Bytes){0}, decoding),
                                       k, bitmap)))
            return false;
    }
    SCOPED_MEMORY char *path = bitmap->image ? NULL : find_named_file(ctx, finder, referrer, name);
    if (path)
        bitmap->image = scene_decode_image(ctx, scene, path, (Bytes){0}, decoding);
    return bitmap->image != NULL;
}
