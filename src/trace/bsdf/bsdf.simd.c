#include "trace/bsdf/bsdf.h"

#define BSDF_ROW(NAME) &PER_ISA(NAME##_BSDF),
const BsdfModel *const BSDFS[BSDF_MODEL_COUNT] = {BSDF_MODELS(BSDF_ROW)};

void bsdf_at(const Material *material, const Surface *surface, const Basis *frame, Bsdf *nodes) {
    Bsdf *bsdf = nodes++;
    bsdf->material = material;
    bsdf->model = BSDFS[material->model];
    for (size_t i = 0; i < MATERIAL_TEXTURES && material->textures[i]; i++) {
        bsdf->values[i] = texture_value(material->textures[i], &surface->texture);
        if (i < bsdf->model->reflectances && material->textures[i]->kind != TEXTURE_CONSTANT)
            bsdf->values[i] = v_min(bsdf->values[i], v_fill(splat(1)));
    }
    for (size_t i = 0; i < MATERIAL_NESTED && material->nested[i]; i++) {
        bsdf->nested[i] = nodes;
        bsdf_at(material->nested[i], surface, frame, nodes);
        nodes += material->nested[i]->nodes;
    }
    if (bsdf->model->prepare)
        bsdf->model->prepare(bsdf, surface, frame);
}
