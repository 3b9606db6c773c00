/* The dim layer is gathered along a lattice of rays in each of the dome's triangles, where the
 * barycentric weights are known without a search. The bright layer is added as reprojected lights
 * that are small beside a triangle. */
#include "lighting/set/view.h"

#include "base/jobs/parallel.h"
#include "lighting/set/reproject.h"

/* Parts are summed apart and then in order, so threads do not change the result. */
enum { PARTS = 16, LEAST_CUTS = 2 };

/* In radians: the lattice's longest step, and a reprojected light's longest edge. */
static const float STEP = 0.056f, WIDEST_LIGHT = 0.05f;

typedef struct {
    Rgb dim; /* Weighted by the light's basis function. The fourth lane sums those weights. */
    Rgb bright;
} Sums;

typedef struct {
    const View *view;
    const Dome *dome;
    Frame turn;
    Sums *sums; /* [part][light] */
    double unseen[PARTS];
} Integral;

typedef struct {
    Vec3 directions[PACKET_RAYS], barycentrics[PACKET_RAYS];
    float solid_angles[PACKET_RAYS];
    const uint32_t *lights[PACKET_RAYS];
    size_t count;
} Packet;

static void gather_packet(Integral *integral, size_t part, Packet *packet) {
    Sums *sums = integral->sums + part * integral->dome->lights;
    const unsigned rays = first_rays(packet->count);
    Rgb dim[PACKET_RAYS];
    FOR_RAYS (
        k, view_dim_radiance(integral->view, packet->directions, packet->solid_angles, rays, dim)) {
        integral->unseen[part] += packet->solid_angles[k];
    }
    FOR_RAYS (k, rays) {
        dim[k][3] = 1;
        for (int corner = 0; corner < 3; corner++)
            sums[packet->lights[k][corner]].dim +=
                dim[k] * (packet->barycentrics[k][corner] * packet->solid_angles[k]);
    }
    packet->count = 0;
}

/* One ray through the centre of each of the cuts^2 equal parts of the flat triangle. */
static void gather_triangle(Integral *integral, size_t part, size_t triangle, Packet *packet) {
    const Corners corners = corners_of(integral->dome, triangle);
    const int cuts = (int)max_f(ceilf(longest_edge(corners) / STEP), LEAST_CUTS);
    const float volume = determinant(corners) / (float)(2 * cuts * cuts), third = 1 / (3.0f * cuts);
    for (int i = 0; i < cuts; i++)
        for (int j = 0; j < 2 * (cuts - i) - 1; j++) {
            const int along = i % 2 ? 2 * (cuts - i) - 2 - j : j; /* Zigzag, for coherence. */
            const int thirds_u = 3 * i + 1 + along % 2, thirds_v = along / 2 * 3 + 1 + along % 2;
            const float u = (float)thirds_u * third, v = (float)thirds_v * third;
            const size_t k = packet->count++;
            packet->barycentrics[k] = (Vec3){1 - u - v, u, v};
            const Vec3 p = point_between(corners, packet->barycentrics[k]);
            const float shrink = 1 / length(p);
            packet->directions[k] = to_local(&integral->turn, p * shrink);
            packet->solid_angles[k] = volume * shrink * shrink * shrink;
            packet->lights[k] = integral->dome->triangles + 3 * triangle;
            if (packet->count == PACKET_RAYS)
                gather_packet(integral, part, packet);
        }
}

/* A virtual light is split above this share of the dome's spacing. Less is more exact, and slower.
 */
static const float WIDEST_IN_SPACINGS = 0.4f;

static bool add_bright_layer(Context *ctx, Integral *integral, size_t part) {
    const Dome *dome = integral->dome;
    const size_t count = integral->view->set->projection.lights.count;
    const float spacing = sqrtf(4 * PI / (float)dome->lights);
    SCOPED(reprojected_lights_free) ReprojectedLights reprojected = {0};
    if (!reproject_lights(ctx, integral->view, part * count / PARTS, (part + 1) * count / PARTS,
                          (SplitLimits){min_f(WIDEST_LIGHT, WIDEST_IN_SPACINGS * spacing)},
                          &reprojected))
        return false;
    Sums *sums = integral->sums + part * dome->lights;
    int32_t triangle = 0;
    for (size_t i = 0; i < reprojected.count; i++) {
        const ReprojectedLight *light = &reprojected.items[i];
        Vec3 barycentrics;
        if (dome_locate(dome, to_world(&integral->turn, light->direction), &triangle,
                        &barycentrics))
            for (size_t k = 0; k < 3; k++)
                sums[dome->triangles[3 * (size_t)triangle + k]].bright +=
                    light->flux * barycentrics[k];
    }
    return true;
}

static bool integrate_part(Context *ctx, void *job, size_t part) {
    Integral *integral = job;
    const size_t triangles = integral->dome->triangle_count;
    Packet packet = {0};
    for (size_t t = part * triangles / PARTS; t < (part + 1) * triangles / PARTS; t++)
        gather_triangle(integral, part, t, &packet);
    gather_packet(integral, part, &packet);
    return add_bright_layer(ctx, integral, part);
}

bool set_weights(Context *ctx, const View *view, const Dome *dome, float rotate, float *weights,
                 double *unseen) {
    SCOPED_MEMORY Sums *sums = allocate(ctx, (size_t)PARTS * dome->lights, sizeof(Sums));
    Integral integral = {view, dome, frame_turned(rotate), sums};
    if (!sums || !parallel_for(ctx, NO_PROGRESS, PARTS, integrate_part, &integral))
        return false;
    double covered = 0;
    for (size_t light = 0; light < dome->lights; light++) {
        Rgb dim = BLACK, bright = BLACK;
        for (size_t part = 0; part < PARTS; part++) {
            dim += sums[part * dome->lights + light].dim;
            bright += sums[part * dome->lights + light].bright;
        }
        covered += dim[3];
        store3(weights + 3 * light,
               dim[3] > 0 ? dim / dim[3] + bright / (float)dome->solid_angles[light] : BLACK);
    }
    *unseen = 0;
    for (size_t part = 0; part < PARTS && covered > 0; part++)
        *unseen += integral.unseen[part] / covered;
    return true;
}
