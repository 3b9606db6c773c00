#include "trace/bsdf/material.h"
#include "trace/bsdf/microfacet.h"
#include "trace/bsdf/models.h"

static const float SMOOTHEST_ALPHA = 0.01f; /* Of a coat. */
static const float POLISHED = 0.04f;        /* Glass of less roughness is taken as smooth. */

/* The first failure sticks, and all that is made after it is NULL. */
typedef struct {
    Context *ctx;
    Scene *scene;
    const Pbr *pbr;
    bool failed;
} Import;

static const Texture *constant(Import *import, Rgb colour) {
    const Texture *texture =
        scene_add_texture(import->ctx, import->scene, texture_of(TEXTURE_CONSTANT, colour));
    import->failed |= !texture;
    return texture;
}

static const Material *add(Import *import, Material material) {
    const Material *added =
        import->failed ? NULL : material_add(import->ctx, import->scene, material);
    import->failed |= !added;
    return added;
}

static const Material *principled(Import *import, const Texture *transmission) {
    const Pbr *pbr = import->pbr;
    Material material = {BSDF_PRINCIPLED,
                         {[PRINCIPLED_BASE_COLOR] = pbr->base,
                          [PRINCIPLED_ROUGHNESS] = pbr->roughness,
                          [PRINCIPLED_METALLIC] = pbr->metalness,
                          [PRINCIPLED_SPEC_TRANS] = transmission},
                         {[PRINCIPLED_ETA] = pbr->ior}};
    const Texture *zero = constant(import, BLACK);
    for (int i = 0; i <= PRINCIPLED_CLEARCOAT_GLOSS; i++)
        if (!material.textures[i])
            material.textures[i] = zero;
    return add(import, material);
}

static const Material *plastic(Import *import) {
    const Pbr *pbr = import->pbr;
    return add(
        import,
        (Material){
            BSDF_PLASTIC,
            {[PLASTIC_DIFFUSE] = pbr->base, [PLASTIC_SPECULAR] = constant(import, WHITE)},
            {[PLASTIC_DISTRIBUTION] = GGX,
             [PLASTIC_ALPHA] = clamp_f(square(pbr->roughness->colour[0]), SMOOTHEST_ALPHA, 1),
             [PLASTIC_IOR] = pbr->ior,
             [PLASTIC_LOSSLESS] = true}});
}

static const Material *smooth_glass(Import *import, uint32_t model, const Texture *transmittance) {
    return add(import, (Material){model,
                                  {[DIELECTRIC_REFLECTANCE] = constant(import, WHITE),
                                   [DIELECTRIC_TRANSMITTANCE] = transmittance},
                                  {[DIELECTRIC_IOR] = import->pbr->ior}});
}

static const Material *with_normal_map(Import *import, const Material *inner) {
    if (!import->pbr->normal)
        return inner;
    return add(import, (Material){BSDF_NORMAL_MAP,
                                  {[NORMAL_MAP_TEXTURE] = import->pbr->normal},
                                  {[NORMAL_MAP_KIND] = MAP_OF_GLTF_NORMALS,
                                   [NORMAL_MAP_FACES_VIEWER] = true,
                                   [NORMAL_MAP_SELF_SHADOWS] = true},
                                  {inner}});
}

static const Material *opaque(Import *import) {
    const Pbr *pbr = import->pbr;
    const Material *front =
        pbr->model == PBR_METALLIC_ROUGHNESS ? principled(import, NULL)
        : pbr->model == PBR_PLASTIC
            ? plastic(import)
            : add(import, (Material){BSDF_DIFFUSE, {[DIFFUSE_REFLECTANCE] = pbr->base}});
    return with_normal_map(import, add(import, (Material){BSDF_TWO_SIDED, .nested = {front}}));
}

/* Light crosses a solid's surface twice, and takes its colour once. */
static const Material *solid(Import *import) {
    const Pbr *pbr = import->pbr;
    const bool clear = texture_is(pbr->transmission, 1) && texture_is(pbr->metalness, 0) &&
                       !texture_varies(pbr->base) && !texture_varies(pbr->roughness) &&
                       pbr->roughness->colour[0] < POLISHED;
    return with_normal_map(import, clear ? smooth_glass(import, BSDF_DIELECTRIC,
                                                        constant(import, sqrt3(pbr->base->colour)))
                                         : principled(import, pbr->transmission));
}

static const Material *sheet(Import *import) {
    const Pbr *pbr = import->pbr;
    const Material *glass = smooth_glass(import, BSDF_THIN_DIELECTRIC, pbr->base);
    if (texture_is(pbr->transmission, 1))
        return glass;
    return add(import, (Material){BSDF_BLEND,
                                  {[BLEND_WEIGHT] = pbr->transmission},
                                  .nested = {opaque(import), glass}});
}

const Material *import_material(Context *ctx, Scene *scene, const Pbr *pbr) {
    Import import = {ctx, scene, pbr};
    const Material *surface = !pbr->transmission ? opaque(&import)
                              : pbr->is_solid    ? solid(&import)
                                                 : sheet(&import);
    return pbr->opacity
               ? add(&import,
                     (Material){BSDF_MASK, {[MASK_OPACITY] = pbr->opacity}, .nested = {surface}})
               : surface;
}
