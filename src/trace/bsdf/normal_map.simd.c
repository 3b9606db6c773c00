/* normalmap, bumpmap: the bsdf inside it, about a normal that a texture tilts.
 *     normalmap                the texture of a normalmap; a bumpmap's has any name
 *     scale                    1, the height of a bumpmap's white
 *     flip_invalid_normals     true; mirror a normal that would face away from the viewer
 *     use_shadowing_function   true; soften the terminator (Estevez et al. 2019)
 *     bend_normals             false; tilt less wherever a reflection would go under the surface */
#include "trace/bsdf/bsdf.h"
#include "trace/bsdf/material.h"
#include "trace/bsdf/microfacet.h"

enum {
    NORMAL = NORMAL_MAP_TEXTURE
}; /* The tilted normal takes the place of the texture's value. */

/* The normal depends on the eye's direction, which a path from a light has yet to choose. It
 * supposes this often that the eye will be behind the normal. */
static const float FLIP_CHANCE = 0.125f;

/* A bent normal mirrors the eye at least this far above the surface, as a cosine. */
static const float LOWEST_REFLECTION = 0.2f;

static bool can_bend(const Material *inner) {
    return !(inner->flags & (BSDF_TRANSMITS | BSDF_SEE_THROUGH | BSDF_MIRRORS | BSDF_WALKS));
}

static void read(Loader *loader, const Element *plugin, Material *material) {
    const bool bumps = has_type(plugin, "bumpmap");
    float *numbers = material->numbers;
    material->nested[0] = read_nested_bsdf(loader, plugin);
    numbers[NORMAL_MAP_KIND] = bumps ? MAP_OF_HEIGHTS : MAP_OF_NORMALS;
    numbers[NORMAL_MAP_FACES_VIEWER] = get_boolean(loader, plugin, "flip_invalid_normals", true);
    if (get_boolean(loader, plugin, "bend_normals", false))
        numbers[NORMAL_MAP_FACES_VIEWER] = NORMAL_BENDS;
    numbers[NORMAL_MAP_SELF_SHADOWS] = get_boolean(loader, plugin, "use_shadowing_function", true);
    numbers[NORMAL_MAP_HEIGHT] = bumps ? (float)get_number(loader, plugin, "scale", 1) : 0;

    Element *map =
        bumps ? next_nested(loader, plugin, "texture") : find_property(loader, plugin, "normalmap");
    finish_plugin(loader, plugin);
    if (!map)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "this bsdf needs a texture");
    else
        material->textures[NORMAL_MAP_TEXTURE] =
            bumps ? read_texture(loader, map) : get_texture(loader, plugin, "normalmap", BLACK);
    if (material->nested[0]->flags & BSDF_TILTED)
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "one normal or bump map inside another is not supported");
    if (numbers[NORMAL_MAP_FACES_VIEWER] == NORMAL_BENDS && !can_bend(material->nested[0]))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "normals can bend only on a rough, opaque bsdf");
}

static bool is_sound(const Material *material) {
    const float *numbers = material->numbers;
    return has_parts(material, 1, 1) && !(material->nested[0]->flags & BSDF_TILTED) &&
           is_choice(numbers[NORMAL_MAP_KIND], MAP_OF_NORMALS, MAP_OF_HEIGHTS) &&
           is_choice(numbers[NORMAL_MAP_FACES_VIEWER], NORMAL_STAYS,
                     can_bend(material->nested[0]) ? NORMAL_BENDS : NORMAL_FLIPS) &&
           is_choice(numbers[NORMAL_MAP_SELF_SHADOWS], 0, 1);
}

static unsigned flags(const Material *material) {
    (void)material;
    return BSDF_TILTED | BSDF_NEEDS_TANGENTS;
}

INLINE Vector mapped_normal(const Bsdf *bsdf, const Surface *surface, const Basis *frame) {
    const Spectrum colour = bsdf->values[NORMAL_MAP_TEXTURE];
    Vector normal = {2 * colour.x - 1, 2 * colour.y - 1, 2 * colour.z - 1};
    if (bsdf->material->numbers[NORMAL_MAP_KIND] == MAP_OF_GLTF_NORMALS)
        normal.y = where(v_dot(frame->t, surface->dp_dv) > 0, -normal.y, normal.y);
    return normal;
}

INLINE Vector bumped_normal(const Material *material, const Surface *surface, const Basis *frame) {
    const Point2 slope = texture_slope(material->textures[NORMAL_MAP_TEXTURE], &surface->texture);
    Vector along_u = v_to_local(frame, surface->dp_du), along_v = v_to_local(frame, surface->dp_dv);
    along_u.z = material->numbers[NORMAL_MAP_HEIGHT] * slope.x;
    along_v.z = material->numbers[NORMAL_MAP_HEIGHT] * slope.y;
    const Vector normal = v_cross(along_u, along_v);
    return v_where(normal.z < 0, v_negate(normal), normal);
}

static void prepare(Bsdf *bsdf, const Surface *surface, const Basis *frame) {
    const Vector n = bsdf->material->numbers[NORMAL_MAP_KIND] == MAP_OF_HEIGHTS
                         ? bumped_normal(bsdf->material, surface, frame)
                         : mapped_normal(bsdf, surface, frame);
    const Float size = v_largest((Vector){lanes_abs(n.x), lanes_abs(n.y), lanes_abs(n.z)});
    bsdf->values[NORMAL] = v_where((size > 0) & (size < INFINITY),
                                   v_normalize(v_scale(n, 1 / size)), v_splat((Vec3){0, 0, 1}));
}

INLINE bool faces_viewer(const Bsdf *bsdf) {
    return bsdf->material->numbers[NORMAL_MAP_FACES_VIEWER] == NORMAL_FLIPS;
}

/* Where the eye is behind the tilted normal, which then leans the other way. */
INLINE Mask flips(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    const Vector *to_eye = mode == RADIANCE ? wo : wi;
    return faces_viewer(bsdf) ? to_eye->z * v_dot(*to_eye, bsdf->values[NORMAL]) <= 0 : NO_LANES;
}

INLINE Float chance_of(const Bsdf *bsdf, Mask flipped, TransportMode mode) {
    return mode == IMPORTANCE && faces_viewer(bsdf)
               ? where(flipped, splat(FLIP_CHANCE), splat(1 - FLIP_CHANCE))
               : splat(1);
}

INLINE Basis tilted_frame(const Bsdf *bsdf, Mask flipped) {
    const Vector n = bsdf->values[NORMAL];
    return basis_along(v_where(flipped, (Vector){-n.x, -n.y, n.z}, n), v_splat((Vec3){1, 0, 0}));
}

INLINE Float tan2(Vector w) { return (w.x * w.x + w.y * w.y) / (w.z * w.z); }

/* The share of the light from a direction that reaches the tilted surface. */
INLINE Float shadowing(const Bsdf *bsdf, Vector normal, const Vector *to_light) {
    const Float roughness2 = at_most(tan2(normal) / 8, 1);
    return only(to_light->z * v_dot(*to_light, normal) > 1e-12f,
                bsdf->material->numbers[NORMAL_MAP_SELF_SHADOWS] != 0
                    ? 2 / (1 + lanes_sqrt(1 + roughness2 * tan2(*to_light)))
                    : splat(1));
}

INLINE BsdfValue eval_about(const Bsdf *bsdf, Basis tilted, const Vector *wo, const Vector *wi,
                            TransportMode mode) {
    const BsdfValue inner =
        bsdf_eval(bsdf->nested[0], v_to_local(&tilted, *wo), v_to_local(&tilted, *wi), mode);
    return (BsdfValue){v_scale(inner.value, shadowing(bsdf, tilted.n, towards_light(wo, wi, mode))),
                       inner.pdf};
}

INLINE bool bends(const Bsdf *bsdf) {
    return bsdf->material->numbers[NORMAL_MAP_FACES_VIEWER] == NORMAL_BENDS;
}

/* The nearest normal that mirrors `w` clear of the surface. */
INLINE Basis bent_frame(const Bsdf *bsdf, const Vector *w) {
    const Vector n = bsdf->values[NORMAL], up = as_from_above(*w, *w), R = reflect(up, n);
    const Float lowest = at_most(up.z / 2, LOWEST_REFLECTION);
    const Float reach = lanes_sqrt((1 - sqr(lowest)) / at_least(sqr(R.x) + sqr(R.y), 1e-12f));
    const Mask hidden = v_dot(up, n) <= 0;
    const Vector raised = {R.x * reach, R.y * reach, lowest};
    const Vector bent = v_add(v_add(up, raised), v_splat((Vec3){0, 0, 1e-6f}));
    return basis_along(v_where(hidden | (R.z < lowest), v_normalize(bent), n),
                       v_splat((Vec3){1, 0, 0}));
}

/* A path from a light samples about the normal that is bent for itself, or now and then diffusely.
 */
static BsdfValue eval_bent(const Bsdf *bsdf, const Vector *wo, const Vector *wi,
                           TransportMode mode) {
    const BsdfValue own = eval_about(bsdf, bent_frame(bsdf, wo), wo, wi, mode);
    if (mode == RADIANCE)
        return own;
    const Float diffuse = only(wo->z * wi->z > 0, lanes_abs(wi->z) * (1 / PI));
    return (BsdfValue){eval_about(bsdf, bent_frame(bsdf, wi), wo, wi, mode).value,
                       own.pdf + (diffuse - own.pdf) * FLIP_CHANCE};
}

static BsdfSample sample_bent(const Bsdf *bsdf, const Vector *wo, Point2 u, TransportMode mode) {
    const Mask diffuse = mode == IMPORTANCE ? choose(splat(FLIP_CHANCE), &u.y) : NO_LANES;
    const Basis tilted = bent_frame(bsdf, wo);
    BsdfSample result = bsdf_sample(bsdf->nested[0], v_to_local(&tilted, *wo), u, mode);
    result.wi =
        v_where(diffuse, as_from_above(cosine_direction(u), *wo), v_to_world(&tilted, result.wi));
    result.valid |= diffuse;
    return result;
}

static BsdfValue eval(const Bsdf *bsdf, const Vector *wo, const Vector *wi, TransportMode mode) {
    if (bends(bsdf))
        return eval_bent(bsdf, wo, wi, mode);
    const Mask flipped = flips(bsdf, wo, wi, mode);
    const BsdfValue own = eval_about(bsdf, tilted_frame(bsdf, flipped), wo, wi, mode);
    return (BsdfValue){own.value, own.pdf * chance_of(bsdf, flipped, mode)};
}

static BsdfSample sample(const Bsdf *bsdf, const Vector *wo, const Point2 *numbers,
                         TransportMode mode) {
    if (bends(bsdf))
        return sample_bent(bsdf, wo, *numbers, mode);
    Point2 u = *numbers;
    const Mask flipped = mode == IMPORTANCE && faces_viewer(bsdf) ? choose(splat(FLIP_CHANCE), &u.y)
                                                                  : flips(bsdf, wo, wo, RADIANCE);
    const Basis tilted = tilted_frame(bsdf, flipped);
    BsdfSample result = bsdf_sample(bsdf->nested[0], v_to_local(&tilted, *wo), u, mode);
    result.wi = v_to_world(&tilted, result.wi);
    result.valid &= flips(bsdf, wo, &result.wi, mode) == flipped;
    result.delta_weight = v_scale(result.delta_weight,
                                  shadowing(bsdf, tilted.n, towards_light(wo, &result.wi, mode)) /
                                      chance_of(bsdf, flipped, mode));
    return result;
}

static BsdfSummary summary(const Bsdf *bsdf, const Vector *wo) {
    return bsdf_summary(bsdf->nested[0], *wo);
}

static Spectrum pass(const Bsdf *bsdf, const Vector *wo) { return bsdf_pass(bsdf->nested[0], *wo); }

const BsdfModel PER_ISA(NORMAL_MAP_BSDF) = {
    {"normalmap", "bumpmap"}, read,         flags,
    .prepare = prepare,       .eval = eval, .sample = sample,
    .summary = summary,       .pass = pass, .is_sound = is_sound};
