#include "scene/gltf/file.h"

#include "base/os/folder.h"
#include "base/text/lookup.h"

#include <ctype.h>
#include <nettle/base64.h>

static uint32_t word_at(Bytes bytes, size_t offset) {
    const uint8_t *b = bytes.data + offset;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

/* After a header of 12 bytes, each chunk is its length, its type and its bytes. */
static bool split_glb(Gltf *gltf, Bytes bytes, Bytes *json) {
    *json = (Bytes){bytes.data, 0};
    bool whole = bytes.size >= 20 && word_at(bytes, 8) <= bytes.size;
    for (size_t at = 12; whole && at + 8 <= word_at(bytes, 8);) {
        const Bytes chunk = {bytes.data + at + 8, word_at(bytes, at)};
        whole = chunk.size <= bytes.size - at - 8;
        if (at == 12)
            *json = chunk;
        else if (memcmp(bytes.data + at + 4, "BIN", 4) == 0)
            gltf->chunk = chunk;
        at += 8 + chunk.size;
    }
    return whole || asset_fail(gltf->asset, LUMAT_ERROR_FORMAT, "the file is cut off");
}

bool gltf_open(Asset *asset, Bytes bytes, Gltf *gltf) {
    *gltf = (Gltf){asset};
    Bytes json = bytes;
    if (has_signature(bytes, "glTF") && !split_glb(gltf, bytes, &json))
        return false;
    if (has_signature(json, "\xEF\xBB\xBF"))
        json = (Bytes){json.data + 3, json.size - 3};
    json_error_t error;
    gltf->root =
        json_loadb((const char *)json.data, json.size,
                   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!gltf->root)
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "not a glTF file: line %d: %s", error.line,
                          error.text);
    gltf->buffers =
        allocate(asset->ctx, json_array_size(member(gltf->root, "buffers")), sizeof(GltfBuffer));
    gltf->views = allocate(asset->ctx, json_array_size(member(gltf->root, "bufferViews")),
                           sizeof(GltfBuffer));
    gltf->to_world =
        allocate(asset->ctx, json_array_size(member(gltf->root, "nodes")), sizeof(Transform));
    return asset_check(asset, gltf->buffers && gltf->views && gltf->to_world);
}

static void buffer_free(GltfBuffer *buffer) {
    if (buffer->origin == BYTES_MAPPED)
        file_unmap(&buffer->bytes);
    else if (buffer->origin == BYTES_DECODED)
        free((void *)buffer->bytes.data);
}

void gltf_close(Gltf *gltf) {
    for (size_t i = 0; gltf->buffers && i < json_array_size(member(gltf->root, "buffers")); i++)
        buffer_free(&gltf->buffers[i]);
    for (size_t i = 0; gltf->views && i < json_array_size(member(gltf->root, "bufferViews")); i++)
        buffer_free(&gltf->views[i]);
    free(gltf->buffers);
    free(gltf->views);
    free(gltf->to_world);
    json_decref(gltf->root);
}

Vec3 vector_or(const json_t *array, Vec3 fallback) {
    for (size_t k = 0; k < 4; k++)
        fallback[k] = (float)number_or(json_array_get(array, k), fallback[k]);
    return fallback;
}

size_t gltf_size(Gltf *gltf, const json_t *object, const char *key) {
    const double size = member(object, key) ? number_or(member(object, key), -1) : 0;
    if (size >= 0 && size <= UINT32_MAX)
        return (size_t)size;
    asset_reject(gltf->asset, LUMAT_ERROR_FORMAT, "a \"%s\" is not a number from 0 to %u", key,
                 UINT32_MAX);
    return 0;
}

const json_t *gltf_item(Gltf *gltf, const char *list, const json_t *index) {
    const json_t *items = member(gltf->root, list);
    const double i = number_or(index, -1);
    if (i >= 0 && i < (double)json_array_size(items))
        return json_array_get(items, (size_t)i);
    if (index)
        asset_reject(gltf->asset, LUMAT_ERROR_FORMAT, "there is no item %g among the %zu \"%s\"", i,
                     json_array_size(items), list);
    return NULL;
}

static bool is_data_uri(const char *uri) { return strncmp(uri, "data:", 5) == 0; }

static bool decode_data_uri(Asset *asset, const char *uri, GltfBuffer *buffer) {
    const char *mark = strstr(uri, ";base64,"), *text = mark ? mark + strlen(";base64,") : "";
    uint8_t *data = allocate(asset->ctx, BASE64_DECODE_LENGTH(strlen(text)), 1);
    *buffer = (GltfBuffer){{data}, BYTES_DECODED};
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    return asset_check(asset, data != NULL) &&
           ((mark &&
             base64_decode_update(&decoder, &buffer->bytes.size, data, strlen(text), text)) ||
            asset_fail(asset, LUMAT_ERROR_FORMAT, "a data URI is not in base64"));
}

/* "my%20map.png" is "my map.png", unless a file has that very name. For free(). */
static char *file_name(Asset *asset, const char *uri) {
    SCOPED_MEMORY char *as_written = path_beside(asset->ctx, asset->path, uri);
    char *name = as_written ? copy_text(asset->ctx, uri) : NULL, *to = name;
    if (!asset_check(asset, name != NULL) || !name || file_exists(as_written))
        return name;
    for (; *uri; uri++) {
        const bool escaped =
            uri[0] == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *to++ = (char)(escaped ? strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri);
        uri += escaped ? 2 : 0;
    }
    *to = '\0';
    return name;
}

static bool load_buffer(Gltf *gltf, const json_t *source, GltfBuffer *buffer) {
    Asset *asset = gltf->asset;
    const char *uri = json_string_value(member(source, "uri"));
    if (!uri) {
        buffer->bytes = gltf->chunk;
        return gltf->chunk.data || asset_fail(asset, LUMAT_ERROR_FORMAT, "a buffer has no data");
    }
    if (is_data_uri(uri))
        return decode_data_uri(asset, uri, buffer);
    SCOPED_MEMORY char *name = file_name(asset, uri);
    SCOPED_MEMORY char *path =
        name ? find_named_file(asset->ctx, &asset->finder, asset->path, name) : NULL;
    buffer->origin = BYTES_MAPPED;
    return asset_check(asset, path && file_map(asset->ctx, path, &buffer->bytes));
}

static Bytes part_of_buffer(Gltf *gltf, const json_t *view) {
    const json_t *source = gltf_item(gltf, "buffers", member(view, "buffer"));
    const size_t number = gltf_size(gltf, view, "buffer"),
                 offset = gltf_size(gltf, view, "byteOffset"),
                 length = gltf_size(gltf, view, "byteLength");
    if (!source)
        asset_reject(gltf->asset, LUMAT_ERROR_FORMAT, "a buffer view is missing, or has no buffer");
    if (gltf->asset->failed)
        return (Bytes){0};
    GltfBuffer *buffer = &gltf->buffers[number];
    if (!buffer->bytes.data && !load_buffer(gltf, source, buffer))
        return (Bytes){0};
    if (offset + length <= buffer->bytes.size)
        return (Bytes){buffer->bytes.data + offset, length};
    asset_reject(gltf->asset, LUMAT_ERROR_FORMAT,
                 "buffer %zu is cut off: it has %zu bytes, and needs %zu", number,
                 buffer->bytes.size, offset + length);
    return (Bytes){0};
}

Bytes gltf_view(Gltf *gltf, const json_t *index) {
    const json_t *view = gltf_item(gltf, "bufferViews", index),
                 *compression = extension_of(view, "EXT_meshopt_compression");
    if (!compression)
        return part_of_buffer(gltf, view);
    GltfBuffer *decoded = &gltf->views[(size_t)json_number_value(index)];
    if (!decoded->bytes.data)
        meshopt_decode(gltf, compression, part_of_buffer(gltf, compression), decoded);
    return gltf->asset->failed ? (Bytes){0} : decoded->bytes;
}

void gltf_image(Gltf *gltf, const json_t *index, bool raw, Texture *bitmap) {
    Asset *asset = gltf->asset;
    asset->images_are_srgb = true;
    const json_t *image = gltf_item(gltf, "images", index);
    const char *uri = json_string_value(member(image, "uri"));
    if (uri && !is_data_uri(uri)) {
        SCOPED_MEMORY char *name = asset->failed ? NULL : file_name(asset, uri);
        if (name)
            asset_read_map(asset, asset->path, name, raw, true, bitmap);
        return;
    }
    SCOPED(buffer_free) GltfBuffer inside = {0};
    if (uri)
        decode_data_uri(asset, uri, &inside);
    else
        inside.bytes = gltf_view(gltf, member(image, "bufferView"));
    char name[64];
    snprintf(name, sizeof name, "embedded image %.0f", number_or(index, 0));
    bitmap->image = asset_decode_image(asset, name, inside.bytes, raw);
}
