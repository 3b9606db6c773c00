/* For test_stored.py. It writes in the current folder, and prints a line for each file that fails.
 *     stored_scene pack SCENE...   writes SCENE.stored, and checks that its copy gives the same
 *                                  picture to the bit, and packs to the same bytes
 *     stored_scene draw FILE...    writes a stored scene's picture as FILE.exr */
#include "scene/archive/archive.h"
#include "support/stored_picture.h"

static bool same_bytes(Bytes a, Bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static Bytes bytes_of(const Image *image) {
    return (Bytes){(const uint8_t *)image->pixels,
                   pixel_count(image->size) * image->channels * sizeof(float)};
}

static Image *picture_of(Context *ctx, const World *world) {
    return picture_under_sky(ctx, world, (Size){40, 30}, (lumat_sampling){.spp = 2});
}

static char *output_name(Context *ctx, const char *input, const char *extension) {
    const char *slash = strrchr(input, '/');
    return format_text(ctx, "%s%s", slash ? slash + 1 : input, extension);
}

static bool pack(Context *ctx, const char *name) {
    SCOPED(world_release) World *world = NULL;
    SCOPED(bytes_free) Bytes bytes = {0};
    SCOPED(bytes_free) Bytes again = {0};
    if (lumat_scene_open(ctx, name, NULL, &world) || !scene_pack(ctx, world->scene, &bytes))
        return false;
    SCOPED(world_release) World *copy = world_unpack(ctx, name, bytes, false);
    if (!copy || !scene_pack(ctx, copy->scene, &again))
        return false;
    if (!same_bytes(bytes, again))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: its copy packs to other bytes", name);
    SCOPED_IMAGE Image *expected = picture_of(ctx, world);
    SCOPED_IMAGE Image *picture = picture_of(ctx, copy);
    if (!expected || !picture)
        return false;
    if (!same_bytes(bytes_of(expected), bytes_of(picture)))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: its copy gives another picture", name);
    SCOPED_MEMORY char *path = output_name(ctx, name, ".stored");
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (!file)
        return system_failure(ctx, name, "write its copy");
    fwrite(bytes.data, 1, bytes.size, file);
    return fclose(file) == 0;
}

static bool draw(Context *ctx, const char *name) {
    SCOPED(file_unmap) Bytes bytes = {0};
    SCOPED(world_release)
    World *world = file_map(ctx, name, &bytes) ? world_unpack(ctx, name, bytes, false) : NULL;
    SCOPED_IMAGE Image *picture = world ? picture_of(ctx, world) : NULL;
    SCOPED_MEMORY char *path = output_name(ctx, name, ".exr");
    return picture && path && lumat_image_write(ctx, picture, path, NULL) == LUMAT_OK;
}

int main(int argc, char **argv) {
    for (int k = 2; k < argc; k++) {
        Context ctx = {.threads = 1};
        if (!(strcmp(argv[1], "pack") == 0 ? pack : draw)(&ctx, argv[k]))
            puts(ctx.message);
    }
    return 0;
}
