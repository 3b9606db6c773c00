#include "bsdf/normal_map.h"

static Vec3 mapped_normal(const Relief *relief, const SurfacePoint *point, const Frame *frame) {
    Vec3 normal = 2 * texture_value(relief->map, &point->texture) - 1;
    if (relief->green_is_up && dot(frame->t, point->dp_dv) > 0)
        normal[Y] = -normal[Y];
    return normal;
}

static Vec3 bumped_normal(const Relief *relief, const SurfacePoint *point, const Frame *frame) {
    const Vec2 slope = texture_slope(relief->map, point->texture.uv);
    Vec3 along_u = to_local(frame, point->dp_du), along_v = to_local(frame, point->dp_dv);
    along_u[Z] = relief->height * slope.x;
    along_v[Z] = relief->height * slope.y;
    const Vec3 normal = cross(along_u, along_v);
    return normal[Z] < 0 ? -normal : normal;
}

Vec3 relief_normal(const Relief *relief, const SurfacePoint *point, const Frame *frame) {
    const Vec3 normal = relief->kind == RELIEF_NORMAL_MAP ? mapped_normal(relief, point, frame)
                                                          : bumped_normal(relief, point, frame);
    const float size = largest(abs3(normal));
    if (!(size > 0 && size < INFINITY))
        return (Vec3){0, 0, 1};
    return normalize((relief->from_behind ? leaning_back(normal) : normal) / size);
}

static float tangent_squared(Vec3 w) { return (w[X] * w[X] + w[Y] * w[Y]) / (w[Z] * w[Z]); }

float relief_exposure(const Relief *relief, Vec3 normal, Vec3 to_light) {
    if (!(to_light[Z] * dot(to_light, normal) > 1e-12f))
        return 0;
    if (!relief->self_shadows)
        return 1;
    const float roughness2 = min_f(tangent_squared(normal) / 8, 1);
    return 2 / (1 + sqrtf(1 + roughness2 * tangent_squared(to_light)));
}
