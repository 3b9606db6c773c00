/* Glow is gathered along a lattice of rays in each of the dome's triangles, where the hats are
 * known without a search. Glare is carried in gleams that are small beside a triangle. */
#include "set/set_weights.h"

#include "base/parallel.h"
#include "set/glare.h"

/* Parts are summed apart and then in order, so threads do not change the result. */
enum { PARTS = 16, LEAST_CUTS = 2 };

/* In radians: the lattice's longest step, and a gleam's longest edge. */
static const float STEP = 0.056f, WIDEST_GLEAM = 0.05f;

typedef struct {
    Rgb glow; /* Under a light's hat. The fourth lane is the hat's own sum over the lattice. */
    Rgb glare;
} Sums;

typedef struct {
    const View *view;
    const Dome *dome;
    Frame turn;
    Sums *sums; /* [part][light] */
    double unseen[PARTS];
} Integral;

typedef struct {
    Vec3 directions[FAN_RAYS], hats[FAN_RAYS];
    float solid_angles[FAN_RAYS];
    const uint32_t *lights[FAN_RAYS];
    size_t count;
} Fan;

static void gather_fan(Integral *integral, size_t part, Fan *fan) {
    Sums *sums = integral->sums + part * integral->dome->lights;
    const unsigned rays = first_rays(fan->count);
    Rgb glow[FAN_RAYS];
    FOR_RAYS (k, view_glow(integral->view, fan->directions, fan->solid_angles, rays, glow)) {
        integral->unseen[part] += fan->solid_angles[k];
    }
    FOR_RAYS (k, rays) {
        glow[k][3] = 1;
        for (int corner = 0; corner < 3; corner++)
            sums[fan->lights[k][corner]].glow +=
                glow[k] * (fan->hats[k][corner] * fan->solid_angles[k]);
    }
    fan->count = 0;
}

/* One ray through the centre of each of the cuts^2 equal parts of the flat triangle. */
static void gather_triangle(Integral *integral, size_t part, size_t triangle, Fan *fan) {
    const Corners corners = corners_of(integral->dome, triangle);
    const int cuts = (int)max_f(ceilf(longest_edge(corners) / STEP), LEAST_CUTS);
    const float volume = determinant(corners) / (float)(2 * cuts * cuts), third = 1 / (3.0f * cuts);
    for (int i = 0; i < cuts; i++)
        for (int j = 0; j < 2 * (cuts - i) - 1; j++) {
            const int along = i % 2 ? 2 * (cuts - i) - 2 - j : j; /* To and fro keeps fans tight. */
            const int thirds_u = 3 * i + 1 + along % 2, thirds_v = along / 2 * 3 + 1 + along % 2;
            const float u = (float)thirds_u * third, v = (float)thirds_v * third;
            const size_t k = fan->count++;
            fan->hats[k] = (Vec3){1 - u - v, u, v};
            const Vec3 p = point_between(corners, fan->hats[k]);
            const float shrink = 1 / length(p);
            fan->directions[k] = to_local(&integral->turn, p * shrink);
            fan->solid_angles[k] = volume * shrink * shrink * shrink;
            fan->lights[k] = integral->dome->triangles + 3 * triangle;
            if (fan->count == FAN_RAYS)
                gather_fan(integral, part, fan);
        }
}

static bool catch_glare(Context *ctx, Integral *integral, size_t part) {
    const Dome *dome = integral->dome;
    const size_t count = integral->view->set->projection.glints.count;
    const float spacing = sqrtf(4 * PI / (float)dome->lights);
    SCOPED(gleams_free) Gleams gleams = {0};
    if (!carry_glare(ctx, integral->view, part * count / PARTS, (part + 1) * count / PARTS,
                     (Fineness){min_f(WIDEST_GLEAM, 0.4f * spacing)}, &gleams))
        return false;
    Sums *sums = integral->sums + part * dome->lights;
    int32_t triangle = 0;
    for (size_t i = 0; i < gleams.count; i++) {
        const Gleam *gleam = &gleams.items[i];
        Vec3 hats;
        if (dome_locate(dome, to_world(&integral->turn, gleam->direction), &triangle, &hats))
            for (size_t k = 0; k < 3; k++)
                sums[dome->triangles[3 * (size_t)triangle + k]].glare += gleam->flux * hats[k];
    }
    return true;
}

static bool integrate_part(Context *ctx, void *job, size_t part) {
    Integral *integral = job;
    const size_t triangles = integral->dome->triangle_count;
    Fan fan = {0};
    for (size_t t = part * triangles / PARTS; t < (part + 1) * triangles / PARTS; t++)
        gather_triangle(integral, part, t, &fan);
    gather_fan(integral, part, &fan);
    return catch_glare(ctx, integral, part);
}

bool set_weights(Context *ctx, const View *view, const Dome *dome, float rotate, float *weights,
                 double *unseen) {
    SCOPED_MEMORY Sums *sums = allocate(ctx, (size_t)PARTS * dome->lights, sizeof(Sums));
    Integral integral = {view, dome, frame_turned(rotate), sums};
    if (!sums || !parallel_for(ctx, NO_PROGRESS, PARTS, integrate_part, &integral))
        return false;
    double covered = 0;
    for (size_t light = 0; light < dome->lights; light++) {
        Rgb glow = BLACK, glare = BLACK;
        for (size_t part = 0; part < PARTS; part++) {
            glow += sums[part * dome->lights + light].glow;
            glare += sums[part * dome->lights + light].glare;
        }
        covered += glow[3];
        store3(weights + 3 * light,
               glow[3] > 0 ? glow / glow[3] + glare / (float)dome->solid_angles[light] : BLACK);
    }
    *unseen = 0;
    for (size_t part = 0; part < PARTS && covered > 0; part++)
        *unseen += integral.unseen[part] / covered;
    return true;
}
