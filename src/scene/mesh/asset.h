/* What a mesh file holds, whatever its format, and what the formats' readers have in common.
 *
 * The first failure sticks: later calls give harmless values, so a reader is a plain list of steps,
 * and the asset is checked once at the end. */
#pragma once

#include "base/text/lookup.h"
#include "image/formats/codec.h"
#include "image/srgb.h"
#include "scene/opening.h"

typedef struct {
    Mesh mesh;
    uint32_t material; /* From 1 in the asset's list. With 0, it has its vertex colours, or grey. */
} Part;

/* Parts that show together, once for each placement. */
typedef struct {
    LIST(Part) parts;
    LIST(Transform) placements;
} Object;

typedef struct {
    const char *names[2]; /* Its node's, and its own. The asset owns them. */
    size_t number;        /* Among the file's cameras. */
    Lens lens;
} AssetCamera;

/* Declare it SCOPED(asset_free). */
typedef struct {
    Context *ctx;
    const char *path;

    /* It takes the textures. Without one, only shapes are read, and missing normals stay missing.
     */
    Scene *scene;
    bool flip_v;      /* Turns v from the upward of every format but glTF to a bitmap's downward. */
    Opening *opening; /* It gives the frame that the file is posed in. With NULL it is at rest. */
    bool images_are_srgb; /* Whatever they say of themselves. */

    Point origin; /* A reader that has taken this from its positions notes it here. */

    LIST(Object) objects;
    LIST(Pbr) materials;
    bool has_looks; /* The file has materials or colours, whether or not they were read. */
    LIST(AssetCamera) cameras;
    LIST(Lamp) lamps;
    Names names;
    struct json_t *moved; /* The set of what the animations that play have moved. */
    Finder finder;
    LIST(char *) warnings;
    bool failed;
} Asset;

void asset_free(Asset *asset);

/* Fails with "PATH: ...", unless the asset has failed already. It is false. */
#define asset_fail(...) (asset_reject(__VA_ARGS__), false)
void asset_reject(Asset *asset, lumat_status status, const char *format, ...) PRINTF_LIKE(3);

/* Makes the context's failure the asset's, unless `ok`. True if nothing has failed. */
bool asset_check(Asset *asset, bool ok);

/* Fails if a mesh of this many triangles is past the limit. */
bool asset_check_triangles(Asset *asset, double triangles);

/* Adds to `warnings`, once. Only a bare mesh that loads passes them on. */
void asset_warn(Asset *asset, const char *format, ...) PRINTF_LIKE(2);

/* An object with no parts or placements. The pointer holds until the next call. NULL on failure. */
Object *asset_add_object(Asset *asset);

/* Files hide things by scaling them to a point. Those are left out. */
bool asset_place(Asset *asset, Object *object, const Transform *to_world);

/* Takes the mesh, and leaves it empty. One with no triangles is left out. */
bool asset_add_part(Asset *asset, Object *object, Mesh *mesh, uint32_t material);

/* Takes a format's one mesh as an object at the asset's origin, with a part for each material.
 * `materials` has a number for each triangle, and is NULL if they have none. */
bool asset_add_whole(Asset *asset, Mesh *mesh, const uint32_t *materials);

/* Returns its number. Its colours are in Rec.709, and its textures are no other material's. */
uint32_t asset_add_material(Asset *asset, Pbr material);

/* A copy that lasts as long as the asset. NULL gives "". */
const char *asset_name(Asset *asset, const char *name);

/* `lens` looks along -Z of its node, with +X to the right, as files have it. */
void asset_add_camera(Asset *asset, AssetCamera camera, const Transform *node);

/* Likewise. Its colour is in Rec.709. */
void asset_add_lamp(Asset *asset, Lamp lamp, const Transform *node);

const Texture *asset_texture(Asset *asset, Texture texture);
const Texture *asset_constant(Asset *asset, Rgb colour);

/* A normal map whose x and y are multiplied by `strength`. */
const Texture *asset_normal_map(Asset *asset, Texture bitmap, float strength);

/* Each name is decoded once. NULL on failure. */
const Image *asset_decode_image(Asset *asset, const char *name, Bytes bytes, bool raw);

/* Gives a bitmap its image, and any tiles. A file is found as find_named_file() finds it. Unless
 * the map is `needed`, failure is only a warning. It leaves the bitmap with no image. */
void asset_read_map(Asset *asset, const char *referrer, const char *name, bool raw, bool needed,
                    Texture *bitmap);

/* glTF's vertex colours are linear. Scanners write sRGB in every other format. */
static inline Rgb colour_of_codes(Rgb codes) {
    return (Rgb){srgb_to_linear(codes[0]), srgb_to_linear(codes[1]), srgb_to_linear(codes[2]), 1};
}

/* Colours from 0 to 1 can overshoot a little, but those above this are codes of 8 or 16 bits. */
#define LEAST_CODE 2.0f

/* White, among codes that reach `peak`. */
static inline float white_code(float peak) {
    return peak <= LEAST_CODE ? 1 : peak < 256 ? 255 : 65535;
}

/* Each of these fills an asset from a file's bytes. */

bool read_gltf(Asset *asset, Bytes bytes);
bool read_obj(Asset *asset, Bytes bytes);
bool read_ply(Asset *asset, Bytes bytes);

/* Any other format. Assimp opens the file again, to find those that it names. */
bool read_through_assimp(Asset *asset, Bytes bytes);

/* For the readers. */

#define LINES_ARE_LEFT_OUT "lines and points are left out"
