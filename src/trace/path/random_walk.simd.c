#include "trace/path/random_walk.h"

#include "trace/path/segment.h"

enum {
    WALKER_WORDS = sizeof(Walkers) / sizeof(UInt),
    CHANGING_WORDS = offsetof(Walkers, normal) / sizeof(UInt)
};
enum { MOST_STEPS = 512 };

static const float GUIDED_SHARE = 0.625f;

/* A guided walk that is this many diffusion lengths above its start has left by a hole. */
static const float LOST = 6;

/* A path from a light has yet to learn the albedo, so it is steered by a high one. */
static const float UNKNOWN_ALBEDO = 0.98f;

INLINE Spectrum albedo_of(Spectrum reflectance) {
    return (Spectrum){single_scattering_albedo(reflectance.x),
                      single_scattering_albedo(reflectance.y),
                      single_scattering_albedo(reflectance.z)};
}

/* Deep in a half-space, light fades by exp(-kappa) for each mean free path. This is a fit. */
INLINE Float kappa_of(Float albedo) {
    return lanes_clamp(sqrt_or_zero(1 - sqr(albedo) * albedo), 0.01f, 0.95f);
}

/* Guided directions have the density kappa / ((1 - kappa mu) span) in the cosine mu. */
INLINE Float span_of(Float kappa) { return lanes_log((1 + kappa) / (1 - kappa)); }

INLINE Float free_flight(const Walkers *w, Float mu, Float u) {
    return at_least(-lanes_log(1 - u), 0) / (w->sigma * (1 - w->kappa * mu));
}

INLINE Float channel(Spectrum c, Float u) {
    return where(u < 1.f / 3, c.x, where(u < 2.f / 3, c.y, c.z));
}

INLINE Rgb sigma_of(const Material *material) {
    return 1 / load3(material->numbers + SUBSURFACE_RADIUS);
}

void walks_start(Walks *walks, const Vertex *v, Mask lanes) {
    const Bsdf *node = subsurface_node(v->bsdf);
    Paths *paths = v->paths;
    const bool unknown =
        v->mode == IMPORTANCE && texture_varies(node->material->textures[SUBSURFACE_REFLECTANCE]);
    const Spectrum albedo = albedo_of(node->values[SUBSURFACE_REFLECTANCE]);
    walks->lanes = lanes;
    walks->albedo = unknown ? v_splat(splat3(UNKNOWN_ALBEDO))
                            : (Spectrum){at_least(albedo.x, 1e-3f), at_least(albedo.y, 1e-3f),
                                         at_least(albedo.z, 1e-3f)};
    walks->side = with_sign(splat(1), -v_dot(paths->ray.direction, v->surface.geometric));

    walks->shading = v_scale(v->surface.shading, walks->side);

    const Point2 u = next_2d(&paths->sampler);
    const Float hero_albedo = channel(walks->albedo, u.x), thirds = 3 * u.x;
    const Mask guided = thirds - to_float(to_int(thirds)) < GUIDED_SHARE;
    Walkers *w = &walks->walkers;
    *w = (Walkers){paths->ray,
                   paths->hit,
                   paths->sampler,
                   .normal = v_scale(v->surface.geometric, walks->side),
                   .start = v->surface.position,
                   .material = splat_uint(v->bsdf->material->index),
                   .sigma = channel(v_splat(sigma_of(node->material)), u.x),
                   .kappa = only(guided, kappa_of(hero_albedo)),
                   .survival = where(guided, splat(1), hero_albedo)};
    walks->first_cosine = v_dot(w->ray.direction, w->normal);
    w->ray.far = free_flight(w, walks->first_cosine, u.y);
}

/* Moves walkers to the ends of their rays, and gives them new ones. Returns those that survive. */
INLINE Mask scatter(Walkers *w, Mask lanes) {
    const Point2 turn = next_2d_of(&w->sampler, lanes), u = next_2d_of(&w->sampler, lanes);
    const Float kappa = w->kappa;
    const Float mu = where(
        kappa > 0, (1 - (1 + kappa) * lanes_exp(-turn.x * span_of(kappa))) / kappa, 2 * turn.x - 1);
    const Basis frame = basis_around(w->normal);
    const Rays next = {v_add_scaled(w->ray.origin, w->ray.direction, w->ray.far),
                       v_to_world(&frame, spherical(sqrt_or_zero(1 - mu * mu), mu, turn.y)), ZERO,
                       free_flight(w, mu, u.x)};
    w->length += only(lanes, w->ray.far), w->steps += only(lanes, splat(1));
    merge_lanes(&w->ray, &next, lanes, sizeof next / sizeof(UInt));
    return lanes & (u.y < w->survival);
}

/* Takes one step. Returns the walkers that go on. Of the others, `out` are those not absorbed. */
static Mask step(const World *world, Walkers *w, Mask lanes, Mask *out) {
    Hits hits;
    const Mask hit = rays_intersect(world, &w->ray, lanes, INCOHERENT, &hits);
    const Mask exits = hit & (materials_hit(world, &hits, hit) == w->material);
    merge_lanes(&w->hit, &hits, exits, HIT_WORDS);
    w->length += only(exits, hits.distance);
    w->ray.origin = v_add_scaled(w->ray.origin, w->ray.direction, only(exits, hits.distance));
    w->ray.near =
        where(hit, just_past(hits.distance) + 1e-30f, w->ray.near); /* Past other shapes. */

    const Mask scattered = scatter(w, lanes & ~hit);
    const Float height = w->sigma * w->kappa * v_dot(v_sub(w->ray.origin, w->start), w->normal);
    const Mask lost = scattered & ((w->steps >= MOST_STEPS) | (height > LOST));
    w->ray.origin = v_where(lost, w->start, w->ray.origin);
    w->ray.direction =
        v_where(lost, v_scale(w->normal, splat(2.f / 3)), w->ray.direction); /* A typical cosine. */
    *out = exits | lost;
    return (hit | scattered) & ~*out;
}

/* Walks differ much in length, so a lane takes up the next as soon as its own has ended. */
void walks_trace(const World *world, Walks *walks, size_t count) {
    Walkers w = {0};
    size_t next = 0, source[LANES];
    for (uint32_t busy = 0;;) {
        for (; busy != (1u << LANES) - 1 && next < count * LANES; next++) {
            if (!walks[next / LANES].lanes[next % LANES])
                continue;
            const int k = __builtin_ctz(~busy);
            copy_lane(&w, (size_t)k, &walks[next / LANES].walkers, next % LANES, WALKER_WORDS);
            source[k] = next, busy |= 1u << k;
        }
        if (busy == 0)
            return;
        Mask out;
        const uint32_t going_on = mask_bits(step(world, &w, mask_of_bits(busy), &out));
        FOR_BITS (k, busy & ~going_on) {
            Walks *own = &walks[source[k] / LANES];
            copy_lane(&own->walkers, source[k] % LANES, &w, k, CHANGING_WORDS);
            own->lanes[source[k] % LANES] = out[k];
        }
        busy = going_on;
    }
}

/* The logarithm of a walk's value in one channel, which is its density if it is not guided too. */
INLINE Float log_value(const Walkers *w, float sigma, Float albedo) {
    return w->steps * lanes_log(sigma * at_least(albedo, 1e-6f)) - sigma * w->length;
}

/* What guiding adds to that. All but the first and last directions cancel. */
INLINE Float log_guiding(const Walks *walks, float sigma, Float albedo) {
    const Walkers *w = &walks->walkers;
    const Float kappa = kappa_of(albedo), last_cosine = v_dot(w->ray.direction, w->normal);
    return w->steps * lanes_log(2 * kappa / (span_of(kappa) * albedo)) +
           sigma * kappa * v_dot(v_sub(w->ray.origin, w->start), w->normal) +
           lanes_log((1 - kappa * walks->first_cosine) / (1 - kappa * last_cosine));
}

static Spectrum walk_weight(const Walks *walks, Rgb sigma, Spectrum albedo) {
    const Float steering[] = {walks->albedo.x, walks->albedo.y, walks->albedo.z},
                actual[] = {albedo.x, albedo.y, albedo.z};
    Float plain[3], guided[3], values[3], most = splat(-INFINITY), pdf = ZERO;
    for (int c = 0; c < 3; c++) {
        values[c] = log_value(&walks->walkers, sigma[c], actual[c]);
        plain[c] = log_value(&walks->walkers, sigma[c], steering[c]);
        guided[c] = plain[c] + log_guiding(walks, sigma[c], steering[c]);
        most = lanes_max(lanes_max(most, values[c]), lanes_max(plain[c], guided[c]));
    }
    for (int c = 0; c < 3; c++)
        pdf += ((1 - GUIDED_SHARE) * lanes_exp(plain[c] - most) +
                GUIDED_SHARE * lanes_exp(guided[c] - most)) /
               3;
    return v_scale(v_exp((Spectrum){values[0] - most, values[1] - most, values[2] - most}),
                   1 / pdf);
}

/* How far the smooth surface lies outside the triangles at a walk's far end, if the two touch at
 * its end nearer the eye. Over a step d, a surface whose normal turns by t sags by d . t / 2. */
static Float missing_thickness(const Walks *walks, const Surface *exit, TransportMode mode) {
    const Walkers *w = &walks->walkers;
    const Vector d = v_sub(w->ray.origin, w->start), normal = v_scale(exit->geometric, walks->side);
    const Float sag = v_dot(d, v_sub(normal, w->normal)) / 2,
                smooth_sag =
                    v_dot(d, v_sub(v_scale(exit->shading, walks->side), walks->shading)) / 2;
    const Float depth = mode == RADIANCE ? -v_dot(d, w->normal) : v_dot(d, normal);

    /* All of the triangles' turn is at their edge, which need not lie halfway. */
    const Float lever =
        where(lanes_abs(sag) > 1e-4f * v_length(d), lanes_clamp(depth / sag, 0, 2), splat(1));
    const Float same_side = lanes_clamp(2 * v_dot(normal, w->normal), 0, 1);
    return (sag - smooth_sag) * lever * same_side;
}

/* By diffusion theory, a thin layer more leaves exp(-kappa sigma thickness) of the light. */
static Float left_by_layer(Float thickness, float sigma, Float albedo) {
    const float most = 0.7f;
    return expf(most) *
           lanes_exp(lanes_clamp(-kappa_of(albedo) * sigma * thickness, -most, most) - most);
}

void face_outwards(Vertex *v, const Material *material) {
    Surface *surface = &v->surface;
    const Float side = with_sign(splat(1), -v_dot(v->paths->ray.direction, surface->geometric));
    surface->geometric = v_scale(surface->geometric, side);
    surface->shading = v_scale(surface->shading, side);
    surface->lift = v->mode == RADIANCE ? surface->bulge : ZERO;
    v->flags = BSDF_CONTINUOUS | QUEUE_EXIT;
    v->frame = basis_around(surface->shading);
    v->wo = v_splat((Vec3){0, 0, 1});
    v->cos_geometric = splat(1);
    v->media[0] = v->media[1] = v->paths->medium;
    subsurface_exit_at(material, v->bsdf);
}

void vertex_at_known_exit(Vertex *v, uint32_t material) {
    surface_at(v->world, &v->paths->hit, &v->paths->ray.origin, 0, &v->surface);
    face_outwards(v, v->world->scene->materials.items[material]);
}

void vertex_at_exit(Vertex *v, Walks *walks) {
    Paths *paths = v->paths;
    pad_lanes(&walks->walkers, walks->lanes, WALKER_WORDS);
    const Walkers *w = &walks->walkers;
    const Material *material = v->world->scene->materials.items[w->material[0]];
    if (material->model != BSDF_SUBSURFACE)
        material = material->nested[0];

    Surface *surface = &v->surface;
    const Texture *reflectance = material->textures[SUBSURFACE_REFLECTANCE];
    const bool looks_up = v->mode == IMPORTANCE && texture_varies(reflectance);
    surface_at(v->world, &w->hit, &w->ray.origin, looks_up ? BSDF_TEXTURED : 0, surface);
    const Spectrum albedo =
        looks_up ? albedo_of(texture_value(reflectance, &surface->texture)) : walks->albedo;

    const Rgb sigma = sigma_of(material);
    const Float missing = missing_thickness(walks, surface, v->mode);
    const Spectrum left = {left_by_layer(missing, sigma[0], albedo.x),
                           left_by_layer(missing, sigma[1], albedo.y),
                           left_by_layer(missing, sigma[2], albedo.z)};
    paths->beta = v_mul(v_mul(paths->beta, walk_weight(walks, sigma, albedo)), left);
    v->walked = v_length(v_sub(w->ray.origin, w->start));
    paths->sampler = w->sampler, paths->hit = w->hit;
    paths->ray.origin = w->ray.origin;
    paths->ray.direction = v_scale(surface->geometric, -walks->side);
    v->active = walks->lanes & has_light(paths->beta);
    face_outwards(v, material);
}
