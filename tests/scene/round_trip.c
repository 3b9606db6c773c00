/* Packs each scene that the arguments name, into NAME.stored in this folder. Its copy must give the
 * same picture under a panorama, to the bit, and must pack to the same bytes. */
#include "base/memory.h"
#include "bsdf/stored.h"
#include "scene/archive.h"
#include "scene/archive_blocks.h"

#include <lumat/lumat.h>

static bool same_bytes(Bytes a, Bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static Bytes bytes_of(const Image *image) {
    return (Bytes){(const uint8_t *)image->pixels,
                   pixel_count(image->size) * image->channels * sizeof(float)};
}

static Image *picture_of(Context *ctx, const World *world) {
    SCOPED_IMAGE Image *sky = image_filled(ctx, (Size){8, 4}, WHITE);
    if (!sky)
        return NULL;
    store3(image_pixel(sky, 9), (Rgb){40, 30, 20});
    Image *picture = NULL;
    lumat_render(
        ctx, world,
        LUMAT_OPTS(lumat_render_opts, .sampling = {.spp = 2}, .size = {24, 20}, .panorama = sky),
        &picture);
    return picture;
}

static bool save(Context *ctx, const char *name, Bytes bytes) {
    const char *slash = strrchr(name, '/');
    SCOPED_MEMORY char *path = format_text(ctx, "%s.stored", slash ? slash + 1 : name);
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (!file)
        return system_failure(ctx, name, "write its copy");
    fwrite(bytes.data, 1, bytes.size, file);
    return fclose(file) == 0;
}

static bool round_trip(Context *ctx, const char *name) {
    SCOPED(world_release) World *world = NULL;
    SCOPED(bytes_free) Bytes bytes = {0};
    SCOPED(bytes_free) Bytes again = {0};
    if (lumat_scene_open(ctx, name, NULL, &world) || !scene_pack(ctx, world->scene, &bytes))
        return false;
    SCOPED(world_release) World *copy = world_unpack(ctx, name, bytes);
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
    return save(ctx, name, bytes);
}

int main(int argc, char **argv) {
    int failures = 0;
    for (int k = 1; k < argc; k++) {
        Context ctx = {0};
        if (!round_trip(&ctx, argv[k]))
            failures++, fprintf(stderr, "%s\n", ctx.message);
    }
    return failures > 0;
}
