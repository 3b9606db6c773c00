/* spot: a lamp with no size, which shines along +Z.
 *     intensity      colour, 1
 *     cutoff_angle   20: degrees from the axis, past which it is dark
 *     beam_width     3/4 of that: where it starts to fade, evenly with the angle
 *     texture        a picture to project, on the square round its cone
 *     to_world */
#include "image/panorama/panorama.h"
#include "trace/light/emitter.h"

typedef struct {
    Frame to_local;
    float tan_cutoff;
} Spot;

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = get_transform(loader, plugin, "to_world");
    if (!transform_inverse_rows(&emitter->to_world, &(Frame){0}))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "a spot's transform must not flatten it");
    emitter->colour = get_colour(loader, plugin, "intensity", WHITE);
    emitter->texture = get_texture(loader, plugin, "texture", WHITE);
    const double cutoff = get_bounded(loader, plugin, "cutoff_angle", 20, 0, 180);
    emitter->numbers[SPOT_CUTOFF_ANGLE] = (float)radians(cutoff);
    emitter->numbers[SPOT_BEAM_WIDTH] =
        (float)radians(get_bounded(loader, plugin, "beam_width", 0.75 * cutoff, 0, 180));
    return true;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    (void)world;
    Spot *own = light->data = allocate(ctx, 1, sizeof(Spot));
    if (!own)
        return false;
    const float cutoff = light->emitter.numbers[SPOT_CUTOFF_ANGLE];
    transform_inverse_rows(&light->emitter.to_world, &own->to_local);
    own->tan_cutoff = tanf(cutoff);
    light->power = 4 * PI * square(sinf(cutoff / 2)) * sum3(light->emitter.colour);
    return true;
}

INLINE Float falloff(const Emitter *spot, Vector w) {
    const float cutoff = spot->numbers[SPOT_CUTOFF_ANGLE], beam = spot->numbers[SPOT_BEAM_WIDTH];
    const Float ring = lanes_sqrt(w.x * w.x + w.y * w.y);
    Float angle = ZERO;
    for (int k = 0; k < LANES; k++)
        angle[k] = quick_atan2(ring[k], w.z[k]);
    return only(angle < cutoff, where(angle <= beam, splat(1), (cutoff - angle) / (cutoff - beam)));
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u) {
    (void)world, (void)u;
    const Emitter *spot = &light->emitter;
    const Spot *own = light->data;
    const Basis to_local = basis_splat(&own->to_local);
    const Vector position = v_splat(transform_column(&spot->to_world, 3));
    const Vector offset = v_sub(position, *lit), wi = v_normalize(offset);
    const Vector w = v_to_local(&to_local, v_negate(wi));

    const Float side = 2 * own->tan_cutoff * w.z;
    const TexturePoint at = {.uv = {0.5f + w.x / side, 0.5f + w.y / side}};
    const Spectrum intensity = v_mul(v_splat(spot->colour), texture_value(spot->texture, &at));
    return (LightSample){wi, position, v_scale(intensity, falloff(spot, w) / v_dot(offset, offset)),
                         splat(INFINITY), NO_LANES};
}

const EmitterModel PER_ISA(SPOT_EMITTER) = {{"spot"}, false, read, prepare, sample};
