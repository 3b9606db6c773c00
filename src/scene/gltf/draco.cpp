// Draco has no C API.
#include <draco/compression/decode.h>

#include <exception>
#include <lumat/context.h>
#include <memory>

extern "C" {
#include "scene/gltf/draco.h"
}

struct DracoMesh {
    std::unique_ptr<draco::Mesh> decoded;
};

DracoMesh *draco_decode(Context *ctx, Bytes bytes, uint32_t *vertices, uint32_t *triangles) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes.data), bytes.size);
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) {
        record_failure(ctx, LUMAT_ERROR_FORMAT, "a Draco mesh is damaged: %s",
                       result.status().error_msg());
        return nullptr;
    }
    auto *mesh = new DracoMesh{std::move(result).value()};
    *vertices = mesh->decoded->num_points();
    *triangles = mesh->decoded->num_faces();
    return mesh;
} catch (const std::exception &error) {
    record_failure(ctx, LUMAT_ERROR_MEMORY, "a Draco mesh cannot be decoded: %s", error.what());
    return nullptr;
}

void draco_release(DracoMesh **mesh) { delete *mesh; }

void draco_corners(const DracoMesh *mesh, uint32_t *corners) {
    for (draco::FaceIndex f(0); f < mesh->decoded->num_faces(); ++f)
        for (const draco::PointIndex &vertex : mesh->decoded->face(f))
            *corners++ = vertex.value();
}

bool draco_attribute(DracoMesh *mesh, uint32_t id, bool normalized, float *values) {
    const int place = mesh->decoded->GetAttributeIdByUniqueId(id);
    if (place < 0)
        return false;
    draco::PointAttribute *attribute = mesh->decoded->attribute(place);
    attribute->set_normalized(normalized);
    for (draco::PointIndex v(0); v < mesh->decoded->num_points(); ++v, values += 4) {
        if (!attribute->ConvertValue<float>(attribute->mapped_index(v), 4, values))
            return false;
        if (attribute->num_components() < 4)
            values[3] = 1;
    }
    return true;
}
