/* An input is a header's JSON, a zero byte, and the arrays. It is given true checksums, or else no
 * change would get past them. Whatever opens is then used. */
#include "fuzz.h"
#include "transport/file/container_layout.h"

#include <lumat/lumat.h>
#include <xxhash.h>

enum { MOST_PIXELS = 1 << 14, ALIGNMENT = 64 };

static void checksum_arrays(json_t *header, json_t *metadata, Bytes arrays) {
    const char *name;
    json_t *entry;
    json_object_foreach(header, name, entry) {
        json_int_t from, to;
        char key[KEY_BYTES], checksum[CHECKSUM_TEXT];
        if (json_unpack(entry, "{s:[II]}", "data_offsets", &from, &to) != 0 || from < 0 ||
            from > to || (size_t)to > arrays.size)
            continue;
        checksum_key(name, key);
        checksum_text(XXH3_64bits(arrays.data + from, (size_t)(to - from)), checksum);
        json_object_set_new(metadata, key, json_string(checksum));
    }
}

static void write_sealed(Context *ctx, const char *path, const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, 0, size);
    json_auto_t *header =
        end ? json_loadb((const char *)data, (size_t)(end - data), 0, NULL) : NULL;
    json_t *metadata = json_object_get(header, "__metadata__");
    if (!end || !metadata) {
        write_pieces(path, &(Bytes){data, size}, 1);
        return;
    }
    const Bytes arrays = {end + 1, size - (size_t)(end + 1 - data)};
    char checksum[CHECKSUM_TEXT], blanks[ALIGNMENT];
    checksum_arrays(header, metadata, arrays);
    json_object_del(metadata, "xxh3");
    header_checksum(ctx, header, checksum);
    json_object_set_new(metadata, "xxh3", json_string(checksum));
    SCOPED_MEMORY char *text = json_dumps(header, JSON_COMPACT);
    const uint64_t length = strlen(text), gap = -(length + sizeof length) % ALIGNMENT,
                   padded = length + gap;
    memset(blanks, ' ', sizeof blanks);
    write_pieces(path,
                 (Bytes[]){{(const uint8_t *)&padded, sizeof padded},
                           {(uint8_t *)text, length},
                           {(uint8_t *)blanks, gap},
                           arrays},
                 4);
}

static void use(Context *ctx, const lumat_transport *T) {
    lumat_transport_info info = {sizeof info};
    lumat_transport_describe(T, &info);
    if (pixel_count(info.camera) > MOST_PIXELS || pixel_count(info.projector) > MOST_PIXELS)
        return;
    static float x[3 * MOST_PIXELS] = {1, 1, 1}, y[3 * MOST_PIXELS];
    lumat_multiply(ctx, T, false, x, 1, y);
    lumat_multiply(ctx, T, true, x, 1, y);

    lumat_image *sky = NULL, *pictures[3] = {0};
    lumat_image_new(ctx, (Size){8, 4}, 3, &sky);
    lumat_image_pixels(sky)[30] = 1000; /* A sun, which is traced in the stage's own scene. */
    lumat_dual(ctx, T, sky, &pictures[0]);
    lumat_basis_image(ctx, T, 0, &pictures[1]);
    lumat_lighting *lighting = NULL;
    lumat_lighting_new(ctx, &lighting);
    lumat_lighting_use_panorama(lighting, sky);
    lumat_lighting_set_background(lighting, true);
    lumat_relight(ctx, T, lighting, &pictures[2]);
    lumat_lighting_free(lighting);
    for (size_t k = 0; k < COUNT_OF(pictures); k++)
        lumat_image_free(pictures[k]);
    lumat_image_free(sky);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Context ctx = {.threads = 1};
    const char *path = input_name(".lmt");
    write_sealed(&ctx, path, data, size);
    lumat_transport *T = NULL;
    if (lumat_transport_open(&ctx, path, &T) == LUMAT_OK ||
        (lumat_merge(&ctx, &path, 1, path) == LUMAT_OK &&
         lumat_transport_open(&ctx, path, &T) == LUMAT_OK))
        use(&ctx, T);
    else
        check_refusal(&ctx);
    lumat_transport_free(T);
    unlink(path);
    return 0;
}
