/* EXT_meshopt_compression, through meshoptimizer. That asserts what this checks first. */
#include "base/limits.h"
#include "scene/gltf/file.h"

#include <meshoptimizer.h>

static bool decode_attributes(const json_t *filter, void *items, size_t count, size_t stride,
                              Bytes packed) {
    if (stride % 4 != 0 || stride > 256 ||
        meshopt_decodeVertexBuffer(items, count, stride, packed.data, packed.size) != 0)
        return false;
    if (string_is(filter, "OCTAHEDRAL") && stride <= 8)
        meshopt_decodeFilterOct(items, count, stride);
    else if (string_is(filter, "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(items, count, stride);
    else if (string_is(filter, "EXPONENTIAL"))
        meshopt_decodeFilterExp(items, count, stride);
    else
        return !filter || string_is(filter, "NONE");
    return true;
}

static bool decode(const json_t *compression, void *items, size_t count, size_t stride,
                   Bytes packed) {
    const json_t *mode = member(compression, "mode");
    if (string_is(mode, "ATTRIBUTES"))
        return decode_attributes(member(compression, "filter"), items, count, stride, packed);
    if (stride != 2 && stride != 4)
        return false;
    if (string_is(mode, "TRIANGLES"))
        return count % 3 == 0 &&
               meshopt_decodeIndexBuffer(items, count, stride, packed.data, packed.size) == 0;
    return string_is(mode, "INDICES") &&
           meshopt_decodeIndexSequence(items, count, stride, packed.data, packed.size) == 0;
}

bool meshopt_decode(Gltf *gltf, const json_t *compression, Bytes packed, GltfBuffer *view) {
    enum { MOST_SHRINKING = 128 };
    Asset *asset = gltf->asset;
    const size_t count = gltf_size(gltf, compression, "count"),
                 stride = gltf_size(gltf, compression, "byteStride");
    if (asset->failed || stride == 0 ||
        count * stride > min_size(MOST_SHRINKING * packed.size, MAX_MESH_BYTES))
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "a meshopt buffer has an impossible size");
    uint8_t *items = allocate(asset->ctx, count, stride);
    *view = (GltfBuffer){{items, count * stride}, BYTES_DECODED};
    return asset_check(asset, items != NULL) &&
           (decode(compression, items, count, stride, packed) ||
            asset_fail(asset, LUMAT_ERROR_FORMAT, "a meshopt buffer is damaged"));
}
