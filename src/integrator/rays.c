#include "integrator/rays.h"

bool first_hit(const World *world, const Ray *ray, SurfacePoint *point) {
    Hit hit;
    if (!accel_intersect(&world->accel, ray, &hit))
        return false;
    point_of_hit(world, ray, &hit, point);
    return true;
}

enum { WIDE = 16 };
typedef float Floats __attribute__((vector_size(4 * WIDE)));
typedef uint32_t UInts __attribute__((vector_size(4 * WIDE)));
typedef RAY_PACKET(Floats, UInts) Packet;

#define SET_LANE(packet, k, ray)                                                                   \
    for (int axis = 0; axis < 3; axis++)                                                           \
        (packet).origin[axis][k] = (ray).origin[axis],                                             \
        (packet).direction[axis][k] = (ray).direction[axis];                                       \
    (packet).near[k] = (ray).near, (packet).far[k] = (ray).far, (packet).mask[k] = ~0u,            \
    (packet).shape[k] = NO_SHAPE

void first_hits(const World *world, const Ray *const *rays, size_t count, Hit *hits) {
    for (size_t first = 0; first < count; first += WIDE) {
        const size_t lanes = min_size(WIDE, count - first);
        _Alignas(64) int valid[WIDE] = {0};
        Packet packet = {0};
        for (size_t k = 0; k < lanes; k++) {
            SET_LANE(packet, k, *rays[first + k]);
            valid[k] = -1;
        }
        accel_intersect_packet(&world->accel, (PacketQuery){WIDE, false, valid, &packet});
        for (size_t k = 0; k < lanes; k++)
            hits[first + k] = (Hit){
                packet.shape[k], packet.triangle[k], {packet.u[k], packet.v[k]}, packet.far[k]};
    }
}

void are_blocked(const World *world, const Ray *rays, size_t count, bool *blocked) {
    for (size_t first = 0; first < count; first += WIDE) {
        const size_t lanes = min_size(WIDE, count - first);
        _Alignas(64) int valid[WIDE] = {0};
        Packet packet = {0};
        for (size_t k = 0; k < lanes; k++) {
            SET_LANE(packet, k, rays[first + k]);
            valid[k] = -1;
        }
        accel_occlude_packet(&world->accel, (PacketQuery){WIDE, false, valid, &packet});
        for (size_t k = 0; k < lanes; k++)
            blocked[first + k] = packet.far[k] < 0;
    }
}

unsigned open_to_sky(const World *world, const Vec3 origins[PACKET_RAYS], Vec3 direction,
                     unsigned active) {
    typedef float Eight __attribute__((vector_size(4 * PACKET_RAYS)));
    typedef uint32_t EightInts __attribute__((vector_size(4 * PACKET_RAYS)));
    _Alignas(32) int valid[PACKET_RAYS];
    RAY_PACKET(Eight, EightInts) packet = {0};
    for (unsigned k = 0; k < PACKET_RAYS; k++) {
        const Ray ray = {origins[k], direction, 0, INFINITY};
        SET_LANE(packet, k, ray);
        valid[k] = active >> k & 1 ? -1 : 0;
    }
    accel_occlude_packet(&world->accel, (PacketQuery){PACKET_RAYS, false, valid, &packet});
    for (unsigned k = 0; k < PACKET_RAYS; k++)
        active &= ~((unsigned)(packet.far[k] < 0) << k);
    return active;
}
