#include "trace/rays.h"

#include "base/parallel.h"

#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define QUERY(function, scene, ray) function(scene, ray, NULL)
#define QUERY_PACKET(function, valid, scene, rays) function(valid, scene, rays, NULL)
#else
#include <embree3/rtcore.h>
#define QUERY_CONTEXT (&(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}})
#define QUERY(function, scene, ray) function(scene, QUERY_CONTEXT, ray)
#define QUERY_PACKET(function, valid, scene, rays) function(valid, scene, QUERY_CONTEXT, rays)
#endif

/* Embree hands a callback `count` rays, as one array for each field of RTCRay. */
#define LANE(rays, count, field, k)                                                                \
    (((float *)(rays))[offsetof(struct RTCRay, field) / sizeof(float) * (count) + (k)])

static Ray ray_in_lane(void *rays, size_t count, size_t k) {
    return (Ray){
        {LANE(rays, count, org_x, k), LANE(rays, count, org_y, k), LANE(rays, count, org_z, k)},
        {LANE(rays, count, dir_x, k), LANE(rays, count, dir_y, k), LANE(rays, count, dir_z, k)},
        LANE(rays, count, tnear, k),
        LANE(rays, count, tfar, k)};
}

static void bound_quadric(const struct RTCBoundsFunctionArguments *args) {
    const Quadric *quadric = args->geometryUserPtr;
    const Vec3 reach = quadric->reach + (abs3(quadric->centre) + quadric->reach) * 1e-6f;
    const Vec3 low = quadric->centre - reach, high = quadric->centre + reach;
    *args->bounds_o = (struct RTCBounds){low[X], low[Y], low[Z], 0, high[X], high[Y], high[Z], 0};
}

static void intersect_quadric(const struct RTCIntersectFunctionNArguments *args) {
    const size_t shape_field =
        (sizeof(struct RTCRay) + offsetof(struct RTCHit, geomID)) / sizeof(uint32_t);
    for (size_t k = 0; k < args->N; k++) {
        if (!args->valid[k])
            continue;
        const Ray ray = ray_in_lane(args->rayhit, args->N, k);
        const float distance = quadric_distance(args->geometryUserPtr, &ray);
        if (distance < INFINITY) {
            LANE(args->rayhit, args->N, tfar, k) = distance;
            ((uint32_t *)args->rayhit)[shape_field * args->N + k] = args->geomID;
        }
    }
}

static void occlude_quadric(const struct RTCOccludedFunctionNArguments *args) {
    for (size_t k = 0; k < args->N; k++) {
        if (!args->valid[k])
            continue;
        const Ray ray = ray_in_lane(args->ray, args->N, k);
        if (quadric_distance(args->geometryUserPtr, &ray) < INFINITY)
            LANE(args->ray, args->N, tfar, k) = -INFINITY;
    }
}

static void attach_body(const World *world, uint32_t index) {
    Body *body = &world->bodies[index];
    const bool is_mesh = body->shape->kind == SHAPE_MESH;
    RTCGeometry geometry = rtcNewGeometry(world->embree, is_mesh ? RTC_GEOMETRY_TYPE_TRIANGLE
                                                                 : RTC_GEOMETRY_TYPE_USER);
    if (is_mesh) {
        /* A Vec3's fourth lane is the padding that Embree reads. */
        const Mesh *mesh = &body->shape->mesh;
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh->positions, 0, sizeof(Vec3), mesh->vertex_count);
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh->corners, 0, 3 * sizeof(uint32_t), mesh->triangle_count);
    } else {
        rtcSetGeometryUserPrimitiveCount(geometry, 1);
        rtcSetGeometryUserData(geometry, &body->quadric);
        rtcSetGeometryBoundsFunction(geometry, bound_quadric, NULL);
        rtcSetGeometryIntersectFunction(geometry, intersect_quadric);
        rtcSetGeometryOccludedFunction(geometry, occlude_quadric);
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(world->accelerator, geometry, index);
    rtcReleaseGeometry(geometry);
}

bool rays_prepare(Context *ctx, World *world) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", thread_count(ctx));
    world->embree = rtcNewDevice(settings);
    world->accelerator = world->embree ? rtcNewScene(world->embree) : NULL;
    if (world->accelerator) {
        for (uint32_t i = 0; i < world->scene->shapes.count; i++)
            attach_body(world, i);
        rtcSetSceneBuildQuality(world->accelerator, RTC_BUILD_QUALITY_HIGH);
        rtcCommitScene(world->accelerator);
    }
    const enum RTCError error = rtcGetDeviceError(world->embree);
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return fail(ctx, LUMAT_ERROR_MEMORY, "%s: not enough memory to trace the scene",
                    world->scene->name);
    if (error != RTC_ERROR_NONE || !world->accelerator)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "%s: Embree failed with error %d",
                    world->scene->name, (int)error);
    return true;
}

void rays_release(World *world) {
    if (world->accelerator)
        rtcReleaseScene(world->accelerator);
    if (world->embree)
        rtcReleaseDevice(world->embree);
}

static struct RTCRay embree_ray(const Ray *ray) {
    return (struct RTCRay){.org_x = ray->origin[X],
                           .org_y = ray->origin[Y],
                           .org_z = ray->origin[Z],
                           .tnear = ray->near,
                           .dir_x = ray->direction[X],
                           .dir_y = ray->direction[Y],
                           .dir_z = ray->direction[Z],
                           .tfar = ray->far,
                           .mask = ~0u};
}

bool first_hit(const World *world, const Ray *ray, SurfacePoint *point) {
    struct RTCRayHit query = {embree_ray(ray), {.geomID = RTC_INVALID_GEOMETRY_ID}};
    QUERY(rtcIntersect1, world->accelerator, &query);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    body_point(world, query.hit.geomID, query.hit.primID, (Vec2){query.hit.u, query.hit.v},
               ray->origin + ray->direction * query.ray.tfar, point);
    return true;
}

enum { WIDE_PACKET = 16 };

static void set_lane(struct RTCRay16 *packet, size_t k, const Ray *ray) {
    packet->org_x[k] = ray->origin[X], packet->org_y[k] = ray->origin[Y],
    packet->org_z[k] = ray->origin[Z];
    packet->dir_x[k] = ray->direction[X], packet->dir_y[k] = ray->direction[Y],
    packet->dir_z[k] = ray->direction[Z];
    packet->tnear[k] = ray->near, packet->tfar[k] = ray->far;
}

/* Makes the first `count` lanes valid, and sets the fields that lumat does not use. */
static void open_packet(struct RTCRay16 *packet, int valid[WIDE_PACKET], size_t count) {
    for (int k = 0; k < WIDE_PACKET; k++) {
        valid[k] = -(k < (int)count);
        packet->time[k] = 0, packet->mask[k] = ~0u, packet->id[k] = packet->flags[k] = 0;
    }
    for (size_t k = count; k < WIDE_PACKET; k++)
        set_lane(packet, k, &(Ray){.direction = WHITE, .far = -1});
}

void first_hits(const World *world, const Ray *const *rays, size_t count, Hit *hits) {
    for (size_t first = 0; first < count; first += WIDE_PACKET) {
        const size_t lanes = min_size(WIDE_PACKET, count - first);
        _Alignas(64) int valid[WIDE_PACKET];
        struct RTCRayHit16 query;
        open_packet(&query.ray, valid, lanes);
        for (size_t k = 0; k < lanes; k++)
            set_lane(&query.ray, k, rays[first + k]);
        for (size_t k = 0; k < WIDE_PACKET; k++)
            query.hit.geomID[k] = NO_SHAPE, query.hit.primID[k] = 0,
            query.hit.u[k] = query.hit.v[k] = 0;
        QUERY_PACKET(rtcIntersect16, valid, world->accelerator, &query);
        for (size_t k = 0; k < lanes; k++)
            hits[first + k] = (Hit){query.hit.geomID[k],
                                    query.hit.primID[k],
                                    {query.hit.u[k], query.hit.v[k]},
                                    query.ray.tfar[k]};
    }
}

void are_blocked(const World *world, const Ray *rays, size_t count, bool *blocked) {
    for (size_t first = 0; first < count; first += WIDE_PACKET) {
        const size_t lanes = min_size(WIDE_PACKET, count - first);
        _Alignas(64) int valid[WIDE_PACKET];
        struct RTCRay16 query;
        open_packet(&query, valid, lanes);
        for (size_t k = 0; k < lanes; k++)
            set_lane(&query, k, &rays[first + k]);
        QUERY_PACKET(rtcOccluded16, valid, world->accelerator, &query);
        for (size_t k = 0; k < lanes; k++)
            blocked[first + k] = query.tfar[k] < 0;
    }
}

unsigned open_to_sky(const World *world, const Vec3 origins[PACKET_RAYS], Vec3 direction,
                     unsigned active) {
    _Alignas(32) int valid[PACKET_RAYS];
    struct RTCRay8 rays;
    for (unsigned k = 0; k < PACKET_RAYS; k++) {
        valid[k] = active >> k & 1 ? -1 : 0;
        rays.org_x[k] = origins[k][X], rays.org_y[k] = origins[k][Y], rays.org_z[k] = origins[k][Z];
        rays.dir_x[k] = direction[X], rays.dir_y[k] = direction[Y], rays.dir_z[k] = direction[Z];
        rays.tnear[k] = rays.time[k] = 0, rays.tfar[k] = INFINITY;
        rays.mask[k] = ~0u, rays.id[k] = rays.flags[k] = 0;
    }
    QUERY_PACKET(rtcOccluded8, valid, world->accelerator, &rays);
    for (unsigned k = 0; k < PACKET_RAYS; k++)
        active &= ~((unsigned)(rays.tfar[k] < 0) << k);
    return active;
}
