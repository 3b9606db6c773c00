#include "lighting/set/reproject.h"

#include "image/panorama/panorama.h"

/* In widths and heights of a panorama: corners stay this far from the poles, where they would have
 * no longitude, and snap to texel edges from twice as far, so that rounding spills nothing. */
static const float INSET = 2e-6f;

/* In texels. It starts with at most seven corners, and each of four clips adds at most half. */
typedef struct {
    double at[40][2];
    int count;
} Polygon;

static void add_corner(Polygon *polygon, double x, double y) {
    polygon->at[polygon->count][X] = x;
    polygon->at[polygon->count++][Y] = y;
}

static double snapped(double place, double texels) {
    const double exact = place * texels, edge = rint(exact);
    return fabs(exact - edge) < 2 * INSET * texels ? edge : exact;
}

/* Where the subject sees a light's corner, on the tangent plane at the light's centre. */
static Vec2 reproject_corner(const View *view, const VirtualLight *light, int corner) {
    const LightProbe *probe = &view->set->projection.probes[light->probe];
    const Size size = probe->panorama->size;
    const float x =
        light->patch.centre.x + (corner == 1 || corner == 2 ? 0.5f : -0.5f) * light->patch.extent.x;
    const float y = light->patch.centre.y + (corner >= 2 ? 0.5f : -0.5f) * light->patch.extent.y;
    ProxyHit hit = light->hit;
    hit.direction = latlong_direction(
        (Vec2){x / (float)size.width, clamp_f(y / (float)size.height, INSET, 1 - INSET)});
    if (!is_sky(&hit))
        hit.distance /=
            max_f(dot(hit.normal, hit.direction) / dot(hit.normal, light->hit.direction), 0.25f);
    return latlong_position(hit_from(&hit, probe->position - view->position).direction);
}

/* The outline runs on past the panorama's right edge, and takes in a pole that it goes round. */
static void outline_of(const View *view, const VirtualLight *light, Size size, Polygon *outline) {
    const double width = size.width;
    outline->count = 0;
    for (int corner = 0; corner < 4; corner++) {
        const Vec2 uv = reproject_corner(view, light, corner);
        const double x = snapped(uv.x, width) + 3 * width;
        const double turns = corner ? rint((outline->at[corner - 1][X] - x) / width) : 0;
        add_corner(outline, x + turns * width, snapped(uv.y, size.height));
    }
    const double x = outline->at[0][X], y = outline->at[0][Y];
    const double round_pole = rint((outline->at[3][X] - x) / width) * width;
    if (round_pole != 0) {
        const double pole = 2 * y < size.height ? 0 : size.height;
        add_corner(outline, x + round_pole, y);
        add_corner(outline, x + round_pole, pole);
        add_corner(outline, x, pole);
    }
}

/* The part where side * (coordinate - limit) is not negative (Sutherland and Hodgman 1974). */
static void clip(const Polygon *whole, int axis, double limit, double side, Polygon *part) {
    part->count = 0;
    for (int k = 0, before = whole->count - 1; k < whole->count; before = k++) {
        const double *a = whole->at[before], *b = whole->at[k];
        const double depth_a = side * (a[axis] - limit), depth_b = side * (b[axis] - limit);
        if (depth_a * depth_b < 0) {
            const double t = depth_a / (depth_a - depth_b);
            add_corner(part, a[X] + t * (b[X] - a[X]), a[Y] + t * (b[Y] - a[Y]));
        }
        if (depth_b >= 0)
            add_corner(part, b[X], b[Y]);
    }
}

static void slice(const Polygon *whole, int axis, long cell, Polygon *part) {
    Polygon beyond;
    clip(whole, axis, (double)cell, 1, &beyond);
    clip(&beyond, axis, (double)cell + 1, -1, part);
}

static double area_of(const Polygon *polygon) {
    double twice = 0;
    for (int k = 0, before = polygon->count - 1; k < polygon->count; before = k++)
        twice += (polygon->at[k][X] - polygon->at[before][X]) *
                 (polygon->at[k][Y] + polygon->at[before][Y] - 2 * polygon->at[0][Y]);
    return fabs(twice) / 2;
}

typedef struct {
    double low, high;
} Span;

static Span span_of(const Polygon *polygon, int axis) {
    Span span = {INFINITY, -INFINITY};
    for (int k = 0; k < polygon->count; k++) {
        const double value = polygon->at[k][axis];
        span = (Span){value < span.low ? value : span.low, value > span.high ? value : span.high};
    }
    return span;
}

/* Each splat holds, for now, its part of the outline over its texel's solid angle. */
static bool splat_row(Context *ctx, const Polygon *outline, Size size, long y, double *covered,
                      TexelSplats *splats) {
    Polygon row, cell;
    slice(outline, Y, y, &row);
    if (row.count < 3)
        return true;
    const Span across = span_of(&row, X), down = span_of(&row, Y);
    const double ring = sin(M_PI * (down.low + down.high) / 2 / size.height);
    const double solid_angle = texel_solid_angle(size, (size_t)y);
    for (long x = (long)across.low; (double)x < across.high; x++) {
        slice(&row, X, x, &cell);
        const double part = ring * area_of(&cell);
        const TexelSplat splat = {(size_t)(y * size.width + x % size.width),
                                  splat3((float)(part / solid_angle))};
        *covered += part;
        if (!LIST_PUSH(ctx, splats, splat))
            return false;
    }
    return true;
}

bool splat_reprojected_light(Context *ctx, const View *view, const ReprojectedLight *light,
                             Size size, TexelSplats *splats) {
    Polygon outline;
    outline_of(view, &light->source, size, &outline);
    const Span across = span_of(&outline, X), down = span_of(&outline, Y);
    const bool in_one_texel =
        across.high <= floor(across.low) + 1 && down.high <= floor(down.low) + 1;
    const size_t first = splats->count;
    double covered = 0;
    if (!in_one_texel && area_of(&outline) > 1e-9)
        for (long y = (long)down.low; (double)y < down.high && y < size.height; y++)
            if (!splat_row(ctx, &outline, size, y, &covered, splats))
                return false;
    if (covered > 0) {
        for (size_t i = first; i < splats->count; i++)
            splats->items[i].radiance = light->flux * (splats->items[i].radiance / (float)covered);
        return true;
    }
    const size_t texel = panorama_cell(size, light->direction);
    return LIST_PUSH(
        ctx, splats,
        (TexelSplat){texel, light->flux / (float)texel_solid_angle(size, texel / size.width)});
}
