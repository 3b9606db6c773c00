#include "trace/bsdf/material.h"
#include "trace/bsdf/microfacet.h"
#include "trace/bsdf/models.h"

static const float SMOOTHEST_ALPHA = 0.01f; /* Of a coat. */
static const float POLISHED = 0.04f;        /* Glass of less roughness is taken as smooth. */
static const float POLISHED_SHEET = 0.1f;   /* A sheet blurs less than a solid. */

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

/* Its first `count` textures are 0 where it has none. */
static const Material *add_with_zeros(Import *import, Material material, size_t count) {
    const Texture *zero = constant(import, BLACK);
    for (size_t i = 0; i < count; i++)
        if (!material.textures[i])
            material.textures[i] = zero;
    return add(import, material);
}

static const Material *principled(Import *import, const Texture *transmission) {
    const Pbr *pbr = import->pbr;
    return add_with_zeros(import,
                          (Material){BSDF_PRINCIPLED,
                                     {[PRINCIPLED_BASE_COLOR] = pbr->base,
                                      [PRINCIPLED_ROUGHNESS] = pbr->roughness,
                                      [PRINCIPLED_METALLIC] = pbr->metalness,
                                      [PRINCIPLED_SPEC_TRANS] = transmission,
                                      [PRINCIPLED_SPECULAR_WEIGHT] = pbr->specular,
                                      [PRINCIPLED_SPECULAR_F0] = pbr->specular_f0},
                                     {[PRINCIPLED_ETA] = pbr->ior, [PRINCIPLED_NO_RETRO] = true}},
                          PRINCIPLED_CLEARCOAT_GLOSS + 1);
}

static const Material *frosted_sheet(Import *import) {
    const Pbr *pbr = import->pbr;
    return add_with_zeros(import,
                          (Material){BSDF_PRINCIPLED_THIN,
                                     {[PRINCIPLED_BASE_COLOR] = pbr->base,
                                      [PRINCIPLED_ROUGHNESS] = pbr->roughness,
                                      [PRINCIPLED_SPEC_TRANS] = constant(import, WHITE)},
                                     {[PRINCIPLED_ETA] = pbr->ior}},
                          PRINCIPLED_FLATNESS + 1);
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

static const Material *tilted(Import *import, const Texture *normal, NormalFacing facing,
                              const Material *inner) {
    if (!normal)
        return inner;
    return add(import, (Material){BSDF_NORMAL_MAP,
                                  {[NORMAL_MAP_TEXTURE] = normal},
                                  {[NORMAL_MAP_KIND] = MAP_OF_GLTF_NORMALS,
                                   [NORMAL_MAP_FACES_VIEWER] = facing,
                                   [NORMAL_MAP_SELF_SHADOWS] = true},
                                  {inner}});
}

static const Material *with_normal_map(Import *import, const Material *inner) {
    return tilted(import, import->pbr->normal, NORMAL_FLIPS, inner);
}

static const Material *two_sided(Import *import, const Material *front) {
    return add(import, (Material){BSDF_TWO_SIDED, .nested = {front}});
}

static const Material *layer(Import *import, uint32_t model, const Texture *weight,
                             const Texture *roughness) {
    return add(import, (Material){model, {[LAYER_WEIGHT] = weight, [LAYER_ROUGHNESS] = roughness}});
}

static const Material *over(Import *import, const Material *top, const Material *base) {
    return add(import,
               (Material){BSDF_LAYERED, .nested = {[LAYERED_TOP] = top, [LAYERED_BASE] = base}});
}

/* A metal has no diffuse light, and would be black wherever its reflection went under the surface.
 */
static const Material *opaque(Import *import) {
    const Pbr *pbr = import->pbr;
    const Material *front =
        pbr->model == PBR_METALLIC_ROUGHNESS ? principled(import, NULL)
        : pbr->model == PBR_PLASTIC
            ? plastic(import)
            : add(import, (Material){BSDF_DIFFUSE, {[DIFFUSE_REFLECTANCE] = pbr->base}});
    if (pbr->sheen)
        front = over(import, layer(import, BSDF_SHEEN, pbr->sheen, pbr->sheen_roughness), front);
    const bool has_metal = pbr->metalness && !texture_is(pbr->metalness, 0);
    return tilted(import, pbr->normal, has_metal ? NORMAL_BENDS : NORMAL_FLIPS,
                  two_sided(import, front));
}

/* Light crosses a solid's surface twice, and takes its colour once. */
static const Material *solid(Import *import) {
    const Pbr *pbr = import->pbr;
    const bool clear = !pbr->specular && texture_is(pbr->transmission, 1) &&
                       texture_is(pbr->metalness, 0) && !texture_varies(pbr->base) &&
                       !texture_varies(pbr->roughness) && pbr->roughness->colour[0] < POLISHED;
    return with_normal_map(import, clear ? smooth_glass(import, BSDF_DIELECTRIC,
                                                        constant(import, sqrt3(pbr->base->colour)))
                                         : principled(import, pbr->transmission));
}

static const Material *sheet(Import *import) {
    const Pbr *pbr = import->pbr;
    const Material *glass = pbr->roughness->colour[0] > POLISHED_SHEET
                                ? with_normal_map(import, frosted_sheet(import))
                                : smooth_glass(import, BSDF_THIN_DIELECTRIC, pbr->base);
    if (texture_is(pbr->transmission, 1))
        return glass;
    return add(import, (Material){BSDF_BLEND,
                                  {[BLEND_WEIGHT] = pbr->transmission},
                                  .nested = {opaque(import), glass}});
}

/* A solid's coat is on its outside only. */
static const Material *coated(Import *import) {
    const Pbr *pbr = import->pbr;
    const Material *base = !pbr->transmission ? opaque(import)
                           : pbr->is_solid    ? solid(import)
                                              : sheet(import);
    if (!pbr->coat)
        return base;
    const Material *coat = layer(import, BSDF_CLEARCOAT, pbr->coat, pbr->coat_roughness);
    return over(import,
                tilted(import, pbr->coat_normal, NORMAL_BENDS,
                       pbr->is_solid ? coat : two_sided(import, coat)),
                base);
}

static const Material *replaced(Import *import) {
    const Material *given = import->pbr->replacement;
    return given->flags & BSDF_TILTED ? given : with_normal_map(import, given);
}

const Material *import_material(Context *ctx, Scene *scene, const Pbr *pbr) {
    Import import = {ctx, scene, pbr};
    const Material *surface = pbr->replacement ? replaced(&import) : coated(&import);
    return pbr->opacity && surface && !(surface->flags & BSDF_WALKS)
               ? add(&import,
                     (Material){BSDF_MASK, {[MASK_OPACITY] = pbr->opacity}, .nested = {surface}})
               : surface;
}
