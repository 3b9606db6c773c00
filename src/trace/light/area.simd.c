/* area: the shape that it is inside emits from its front.
 *     radiance   texture, 1 */
#include "trace/bsdf/warp.h"
#include "trace/light/distribution.h"
#include "trace/light/emitter.h"

typedef struct {
    float area;
    bool is_panel; /* A flat parallelogram of one colour. Mapping the square to it keeps strata. */
    Parallelogram panel;
    float triangle_cdf[];
} Area;

static bool read(Loader *loader, const Element *plugin, Shape *shape, Emitter *emitter) {
    shape->emission = get_texture(loader, plugin, "radiance", WHITE);
    emitter->shape = (uint32_t)loader->scene->shapes.count;
    return true;
}

static bool prepare(Context *ctx, const World *world, Light *light) {
    const Body *body = &world->bodies[light->emitter.shape];
    const Mesh *mesh = &body->shape->mesh;
    Area *own = light->data =
        allocate(ctx, sizeof(Area) + (mesh->triangle_count + 1) * sizeof(float), 1);
    if (!own)
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        own->triangle_cdf[t + 1] = length(triangle_area_vector(mesh, t)) / 2;
    own->area = body->planes ? (float)make_cdf(own->triangle_cdf, mesh->triangle_count)
                             : body->quadric.area;
    own->is_panel = mesh->triangle_count == 2 && !mesh->normals &&
                    !texture_varies(body->shape->emission) &&
                    find_parallelogram(mesh, 0, &own->panel);
    light->power = PI * own->area * sum3(body->shape->emission->colour);
    return true;
}

/* 1 - cos of the cone that a sphere fills from outside. 0 from inside. */
INLINE Float cone_depth(const Quadric *sphere, const Vector *lit) {
    const Vector to_centre = v_sub(v_splat(sphere->centre), *lit);
    const Float sine2 = square(sphere->radius) / v_dot(to_centre, to_centre);
    return only(sine2 < 0.999f, sine2 / (1 + lanes_sqrt(1 - sine2)));
}

/* Where a uniform direction in that cone meets the unit sphere. From inside, any point of it. */
INLINE Vector sphere_normal(const Quadric *sphere, const Vector *lit, Point2 u) {
    const Float depth = cone_depth(sphere, lit);
    const Vector to_centre = v_sub(v_splat(sphere->centre), *lit);
    const Basis frame = basis_around(v_normalize(to_centre));
    const Vector w = cone_direction(where(depth > 0, depth, splat(2)), u);
    const Float radii = v_length(to_centre) / sphere->radius, sine2 = w.x * w.x + w.y * w.y;
    const Float half_chord = sqrt_or_zero(1 - sqr(radii) * sine2), t = radii * w.z - half_chord;
    const Vector met = {w.x * t, w.y * t, -radii * sine2 - half_chord * w.z};
    return v_where(depth > 0, v_to_world(&frame, met), w);
}

/* A point that needs no texture. */
INLINE void plain_point(const Body *body, Vector position, Vector normal, float error,
                        Surface *point) {
    point->position = position;
    point->geometric = point->shading = body->shape->flip_normals ? v_negate(normal) : normal;
    point->error = splat(error), point->lift = ZERO;
}

static void sample_point(const World *world, const Light *light, const Vector *lit, Point2 u,
                         Surface *point) {
    const Area *own = light->data;
    const Body *body = &world->bodies[light->emitter.shape];
    const Quadric *quadric = &body->quadric;
    const bool textured = texture_varies(body->shape->emission);
    Hits hits = {.shape = splat_uint(light->emitter.shape)};
    Vector near = v_splat(quadric->centre);
    if (own->is_panel) {
        const Parallelogram *p = &own->panel;
        near = v_add_scaled(v_splat(p->corner), v_splat(p->sides[0]), u.x);
        plain_point(body, v_add_scaled(near, v_splat(p->sides[1]), u.y), v_splat(body->planes[0]),
                    2 * body->planes[0][3], point);
        return;
    }
    if (body->shape->kind == SHAPE_MESH) {
        hits.triangle = (UInt)pick(own->triangle_cdf, body->shape->mesh.triangle_count, &u.x);
        hits.weights = triangle_point(u);
    } else if (body->shape->kind == SHAPE_DISK) {
        const Basis axes = basis_splat(&quadric->axes);
        near = v_add(near, v_to_world(&axes, spherical(lanes_sqrt(u.x), ZERO, u.y)));
    } else if (body->shape->kind == SHAPE_CYLINDER) {
        const Basis axes = basis_splat(&quadric->axes);
        near = v_add(near, v_to_world(&axes, spherical(splat(1), 2 * u.x - 1, u.y)));
    } else {
        const Vector normal = sphere_normal(quadric, lit, u);
        near = v_add_scaled(near, normal, splat(quadric->radius));
        if (!textured) {
            plain_point(body, near, normal,
                        rounding_error(WHITE, abs3(quadric->centre) + quadric->reach), point);
            return;
        }
    }
    surface_at(world, &hits, &near, textured ? BSDF_TEXTURED : 0, point);
}

/* What a point sends to `lit`, which lies along -wi. */
INLINE LightValue value_at(const World *world, const Light *light, const Vector *lit, Vector wi,
                           const Surface *point) {
    const Body *body = &world->bodies[light->emitter.shape];
    const Vector offset = v_sub(point->position, *lit);
    Float pdf = v_dot(offset, offset) /
                (((const Area *)light->data)->area * lanes_abs(v_dot(wi, point->geometric)));
    if (body->shape->kind == SHAPE_SPHERE) {
        const Float depth = cone_depth(&body->quadric, lit);
        pdf = where(depth > 0, 1 / (2 * PI * depth), pdf);
    }
    return (LightValue){v_only(v_dot(wi, point->shading) < 0,
                               texture_value(body->shape->emission, &point->texture)),
                        pdf};
}

static LightSample sample(const World *world, const Light *light, const Vector *lit,
                          const Point2 *u) {
    Surface point;
    sample_point(world, light, lit, *u, &point);
    const Vector wi = v_normalize(v_sub(point.position, *lit));
    const LightValue value = value_at(world, light, lit, wi, &point);
    return (LightSample){wi, spawn_point(&point, v_negate(wi)),
                         v_scale(value.radiance, 1 / value.pdf), value.pdf, NO_LANES};
}

static LightValue hit(const World *world, const Light *light, const Rays *rays,
                      const Surface *surface) {
    return value_at(world, light, &rays->origin, rays->direction, surface);
}

const EmitterModel PER_ISA(AREA_EMITTER) = {{"area"}, false, read, prepare, sample, hit};
