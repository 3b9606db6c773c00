#include "bsdf/lobes.h"

#include "base/sampler.h"
#include "bsdf/fresnel.h"

static const Vec3 NORMAL = {0, 0, 1};

void lobes_at(const Finish *finish, const Coat *coat, const TexturePoint *at, Lobes *lobes) {
    lobes->model = finish->model;
    lobes->facets.kind = finish->roughness;
    lobes->ior = finish->ior;
    lobes->coat = coat;
    if (finish->model != MODEL_DIFFUSE)
        lobes->specular = texture_value(finish->specular, at);

    switch (finish->model) {
    case MODEL_DIFFUSE:
        lobes->diffuse = texture_value(finish->diffuse, at);
        break;
    case MODEL_CONDUCTOR:
        lobes->eta = texture_value(finish->eta, at);
        lobes->k = texture_value(finish->k, at);
        if (finish->roughness != ROUGHNESS_NONE)
            lobes->facets =
                facets_of(finish->roughness, luminance(texture_value(finish->alpha_u, at)),
                          luminance(texture_value(finish->alpha_v, at)));
        break;
    case MODEL_DIELECTRIC:
        lobes->transmittance = texture_value(finish->transmittance, at);
        break;
    case MODEL_PLASTIC: {
        const Rgb body = texture_value(finish->diffuse, at);
        const Rgb returned = coat->internal_reflectance * (finish->nonlinear ? body : WHITE);
        lobes->diffuse = safe_divide(body, (1 - returned) * square(finish->ior));
        lobes->facets = coat->facets;
        break;
    }
    }
}

Rgb lobes_albedo(const Lobes *lobes) {
    switch (lobes->model) {
    case MODEL_DIFFUSE:
        return lobes->diffuse;
    case MODEL_CONDUCTOR:
        return lobes->specular * conductor_reflectance(0.7f, lobes->eta, lobes->k);
    case MODEL_PLASTIC: {
        const float t = coat_transmittance(lobes->coat, 0.5f);
        return lobes->diffuse * t * t + lobes->specular * (1 - t);
    }
    default:
        return WHITE;
    }
}

/* The chance of sampling a plastic's coat, when it lets `t` through to the body. */
static float coat_chance(const Lobes *lobes, float t) {
    const float coat = (1 - t) * sum3(lobes->specular), body = t * sum3(lobes->diffuse);
    return coat > 0 ? coat / (coat + max_f(body, 0)) : 0;
}

/* D G / (4 cos cos): microfacet reflection at the half vector `m`, apart from Fresnel's factor. */
static float glossy_value(const Facets *facets, Vec3 from, Vec3 to, Vec3 m, float *pdf) {
    const float D = facet_density(facets, m);
    const float G = facet_visibility(facets, from) * facet_visibility(facets, to);
    *pdf = D * facet_sample_ratio(facets, from, m) / (4 * dot(from, m));
    return D * G / (4 * from[Z] * to[Z]);
}

static Rgb plastic_value(const Lobes *lobes, Vec3 from, Vec3 to, float *pdf) {
    const float t_from = coat_transmittance(lobes->coat, from[Z]),
                chance = coat_chance(lobes, t_from);
    const Rgb body = lobes->diffuse * (t_from * coat_transmittance(lobes->coat, to[Z]) / PI);
    *pdf = (1 - chance) * to[Z] / PI;
    if (lobes->facets.kind == ROUGHNESS_NONE)
        return body;
    const Vec3 m = normalize(from + to);
    float glossy_pdf;
    const float glossy = glossy_value(&lobes->facets, from, to, m, &glossy_pdf);
    *pdf += chance * glossy_pdf;
    return body +
           lobes->specular * (glossy * dielectric_boundary(dot(from, m), lobes->ior).reflectance);
}

Rgb lobes_value(const Lobes *lobes, Vec3 from, Vec3 to, float *pdf) {
    *pdf = 0;
    if (!(from[Z] > 1e-7f && to[Z] > 1e-7f) || lobes_only_delta(lobes))
        return BLACK;
    if (lobes->model == MODEL_DIFFUSE) {
        *pdf = to[Z] * (1 / PI);
        return lobes->diffuse * (1 / PI);
    }
    if (lobes->model == MODEL_PLASTIC)
        return plastic_value(lobes, from, to, pdf);
    const Vec3 m = normalize(from + to);
    return lobes->specular * conductor_reflectance(dot(from, m), lobes->eta, lobes->k) *
           glossy_value(&lobes->facets, from, to, m, pdf);
}

static LobeSample spread(Vec3 to) { return (LobeSample){.to = to, .eta = 1}; }

/* Off a rough surface's facets, or else as a mirror that keeps `weight`. */
static LobeSample reflection(const Lobes *lobes, Vec3 from, Vec2 u, Rgb weight) {
    if (lobes->facets.kind != ROUGHNESS_NONE)
        return spread(reflect(from, facet_sample(&lobes->facets, from, u)));
    return (LobeSample){reflect(from, NORMAL), true, weight, 1};
}

bool lobes_sample(const Lobes *lobes, Vec3 from, Vec2 u, LobeSample *sample) {
    if (lobes->model == MODEL_DIELECTRIC) {
        const Boundary boundary = dielectric_boundary(from[Z], lobes->ior);
        *sample = u.x < boundary.reflectance ? reflection(lobes, from, u, lobes->specular)
                                             : (LobeSample){refract(from, NORMAL, boundary), true,
                                                            lobes->transmittance, boundary.eta};
        return true;
    }
    if (!(from[Z] > 0))
        return false;

    if (lobes->model == MODEL_DIFFUSE) {
        *sample = spread(cosine_direction(u));
    } else if (lobes->model == MODEL_CONDUCTOR) {
        *sample = reflection(
            lobes, from, u, lobes->specular * conductor_reflectance(from[Z], lobes->eta, lobes->k));
    } else {
        const float t = coat_transmittance(lobes->coat, from[Z]), chance = coat_chance(lobes, t);
        const bool off_coat = choose(chance, &u.x);
        *sample = off_coat ? reflection(lobes, from, u, lobes->specular * ((1 - t) / chance))
                           : spread(cosine_direction(u));
    }
    return sample->to[Z] > 0;
}
