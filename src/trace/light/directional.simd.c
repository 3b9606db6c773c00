/* directional: parallel light, such as a sun with no size.
 *     irradiance   colour, 1
 *     direction    in which it travels; or to_world, which turns +Z
 * A lighting's lamp is one too. It may be a disc, whose radius in radians is numbers[0]. */
#include "trace/bsdf/warp.h"
#include "trace/light/emitter.h"
#include "trace/light/read.h"

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    (void)shape;
    emitter->to_world = read_placement(loader, plugin, "direction", Z);
    emitter->colour = get_colour(loader, plugin, "irradiance", WHITE);
    if (is_black(transform_axes(&emitter->to_world).n))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "the light's direction is zero");
    return true;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    (void)ctx, (void)world;
    light->power = sum3(abs3(light->emitter.colour));
    return true;
}

/* The directions within a disc are a cap of the sphere. */
typedef struct {
    Vec3 axis;
    float height, pdf;
    Rgb weight; /* Radiance over pdf. The mean cosine over the cap is 1 - height / 2. */
} Cap;

static Cap cap_of(const Emitter *emitter) {
    const float height = 2 * square(sinf(emitter->numbers[0] / 2));
    return (Cap){-normalize(transform_column(&emitter->to_world, Z)), height, 1 / (2 * PI * height),
                 emitter->colour / (1 - height / 2)};
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u) {
    (void)world;
    const Cap cap = cap_of(&light->emitter);
    const Frame frame = frame_around(cap.axis);
    const Basis axes = basis_splat(&frame);
    const Float drop = cap.height * u->x, ring = sqrt_or_zero(drop * (2 - drop));
    const Point2 around = on_circle(u->y);
    const Vector wi = v_to_world(&axes, (Vector){ring * around.x, ring * around.y, 1 - drop});
    return (LightSample){wi, *lit, v_splat(cap.weight), splat(cap.pdf), ALL_LANES};
}

static LightValue escaped(const Light *light, const Vector *direction, Mask looked_at) {
    (void)looked_at;
    const Cap cap = cap_of(&light->emitter);
    const Vector chord = v_sub(*direction, v_splat(cap.axis));
    const Float pdf = only(v_dot(chord, chord) < 2 * cap.height, splat(cap.pdf));
    return (LightValue){v_scale(v_splat(cap.weight), pdf), pdf};
}

const EmitterModel PER_ISA(DIRECTIONAL_EMITTER) = {{"directional"}, true,   read,
                                                   prepare,         sample, .escaped = escaped};
