#include "bsdf/bsdf.h"

#include "base/sampler.h"
#include "bsdf/normal_map.h"

/* How often an adjoint path supposes that the eye will be behind a tilted normal. */
static const float LEAN_BACK_CHANCE = 0.125f;

void bsdf_at(const World *world, const SurfacePoint *point, Vec3 from, bool adjoint, Bsdf *bsdf) {
    const Body *body = &world->bodies[point->shape];
    const Material *material = &body->shape->material;
    const int side = material->two_sided && dot(from, point->shading) < 0 ? BACK : FRONT;
    const Finish *finish = &material->sides[side];
    lobes_at(finish, body->coats[side], &point->texture, &bsdf->lobes);

    bsdf->frame = body->needs_tangents ? frame_along(point->shading, point->dp_du)
                                       : frame_around(point->shading);
    bsdf->relief = finish->relief.kind == RELIEF_NONE ? NULL : &finish->relief;
    if (bsdf->relief)
        bsdf->tilt = relief_normal(bsdf->relief, point, &bsdf->frame);
    if (side == BACK)
        bsdf->frame.n = -bsdf->frame.n;
    bsdf->from = to_local(&bsdf->frame, from);
    bsdf->geometric = point->geometric;
    bsdf->geometric_cosine = max_f(fabsf(dot(from, point->geometric)), 1e-7f);
    bsdf->adjoint = adjoint;
}

static Frame tilted_frame(const Bsdf *bsdf, bool leans_back) {
    return frame_along(leans_back ? leaning_back(bsdf->tilt) : bsdf->tilt, (Vec3){1, 0, 0});
}

/* The relief as the eye finds it, for a path that leaves along `to`. */
static bool eye_is_behind(const Bsdf *bsdf, Vec3 to) {
    return relief_leans_back(bsdf->relief, bsdf->tilt, bsdf->adjoint ? to : bsdf->from);
}

static float exposure(const Bsdf *bsdf, const Frame *tilted, Vec3 to) {
    return relief_exposure(bsdf->relief, tilted->n, bsdf->adjoint ? bsdf->from : to);
}

/* The shading cosine belongs to the light's direction, and the geometric ones to the rays. */
static float foreshortening(const Bsdf *bsdf, Vec3 from, Vec3 to, Vec3 direction) {
    if (!bsdf->adjoint)
        return fabsf(to[Z]);
    return fabsf(from[Z] * dot(direction, bsdf->geometric)) / bsdf->geometric_cosine;
}

Scattering bsdf_towards(const Bsdf *bsdf, Vec3 direction) {
    Vec3 from = bsdf->from, to = to_local(&bsdf->frame, direction);
    float exposed = 1;
    if (bsdf->relief) {
        const Frame tilted = tilted_frame(bsdf, eye_is_behind(bsdf, to));
        exposed = exposure(bsdf, &tilted, to);
        from = to_local(&tilted, from);
        to = to_local(&tilted, to);
    }
    Scattering result = {.cosine = foreshortening(bsdf, from, to, direction)};
    result.f = exposed * lobes_value(&bsdf->lobes, from, to, &result.pdf);
    return result;
}

/* Samples in the tilted frame. `to` receives the direction in the shading frame. Returns the
 * relief's exposure over the chance of the frame, or 0. */
static float sample_tilted(const Bsdf *bsdf, Vec2 u, Vec3 *from, Vec3 *to, LobeSample *sample) {
    /* The frame depends on the eye's direction, which an adjoint path has yet to choose. */
    const bool guessing = bsdf->adjoint && bsdf->relief->faces_viewer;
    const bool leans_back =
        guessing ? choose(LEAN_BACK_CHANCE, &u.y) : eye_is_behind(bsdf, bsdf->from);
    const float chance = !guessing ? 1 : leans_back ? LEAN_BACK_CHANCE : 1 - LEAN_BACK_CHANCE;

    const Frame tilted = tilted_frame(bsdf, leans_back);
    *from = to_local(&tilted, bsdf->from);
    if (!lobes_sample(&bsdf->lobes, *from, u, sample))
        return 0;
    *to = to_world(&tilted, sample->to);
    return eye_is_behind(bsdf, *to) == leans_back ? exposure(bsdf, &tilted, *to) / chance : 0;
}

bool bsdf_sample(const Bsdf *bsdf, Vec2 u, Bounce *bounce) {
    LobeSample sample;
    Vec3 from = bsdf->from, to;
    float gain = 1;
    if (bsdf->relief)
        gain = sample_tilted(bsdf, u, &from, &to, &sample);
    else if (lobes_sample(&bsdf->lobes, from, u, &sample))
        to = sample.to;
    else
        return false;
    if (gain == 0)
        return false;

    bounce->direction = to_world(&bsdf->frame, to);
    bounce->eta = sample.eta;
    gain *= foreshortening(bsdf, from, sample.to, bounce->direction);
    if (sample.is_delta) {
        /* Radiance crowds into a denser medium. Flux does not. */
        const float crowding = bsdf->adjoint ? 1 : square(sample.eta);
        bounce->pdf = INFINITY;
        bounce->weight = sample.delta_weight * (gain / (fabsf(sample.to[Z]) * crowding));
    } else {
        const Rgb f = lobes_value(&bsdf->lobes, from, sample.to, &bounce->pdf);
        bounce->weight = f * (gain / bounce->pdf);
        bounce->f = bsdf->relief ? bsdf_towards(bsdf, bounce->direction).f : f;
    }
    const float total = sum3(bounce->weight);
    return total > 0 && total < INFINITY;
}
