#include "accel/accel.h"

#include "base/parallel.h"

#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define ARGUMENTS(Type, coherent)                                                                  \
    (&(struct Type){.flags = (coherent) ? RTC_RAY_QUERY_FLAG_COHERENT : 0,                         \
                    .feature_mask = RTC_FEATURE_FLAG_ALL})
#define INTERSECT(rays, coherent) rays, ARGUMENTS(RTCIntersectArguments, coherent)
#define OCCLUDE(rays, coherent) rays, ARGUMENTS(RTCOccludedArguments, coherent)
#else
#include <embree3/rtcore.h>
#define INTERSECT(rays, coherent)                                                                  \
    &(struct RTCIntersectContext){.flags = (coherent) ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : 0,   \
                                  .instID = {RTC_INVALID_GEOMETRY_ID}},                            \
        rays
#define OCCLUDE INTERSECT
#endif

typedef float Floats4 __attribute__((vector_size(16)));
typedef RAY_PACKET(Floats4, Floats4) Packet4;
_Static_assert(offsetof(Packet4, shape) == offsetof(struct RTCRayHit4, hit.geomID) &&
                   sizeof(Packet4) >= offsetof(struct RTCRayHit4, hit.instID[1]),
               "RAY_PACKET has Embree's layout");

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

static void attach(const Accel *accel, const Geometry *geometry, uint32_t index) {
    const Mesh *mesh = geometry->mesh;
    RTCGeometry handle =
        rtcNewGeometry(accel->device, mesh ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_USER);
    if (mesh) {
        /* A Vec3's fourth lane is the padding that Embree reads. */
        rtcSetSharedGeometryBuffer(handle, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh->positions, 0, sizeof(Vec3), mesh->vertex_count);
        rtcSetSharedGeometryBuffer(handle, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh->corners, 0, 3 * sizeof(uint32_t), mesh->triangle_count);
    } else {
        rtcSetGeometryUserPrimitiveCount(handle, 1);
        rtcSetGeometryUserData(handle, (void *)geometry->quadric);
        rtcSetGeometryBoundsFunction(handle, bound_quadric, NULL);
        rtcSetGeometryIntersectFunction(handle, intersect_quadric);
        rtcSetGeometryOccludedFunction(handle, occlude_quadric);
    }
    rtcCommitGeometry(handle);
    rtcAttachGeometryByID(accel->scene, handle, index);
    rtcReleaseGeometry(handle);
}

bool accel_build(Context *ctx, const char *name, const Geometry *geometries, size_t count,
                 bool watertight, Accel *accel) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", thread_count(ctx));
    accel->device = rtcNewDevice(settings);
    accel->scene = accel->device ? rtcNewScene(accel->device) : NULL;
    if (accel->scene) {
        for (uint32_t i = 0; i < count; i++)
            if (geometries[i].mesh || geometries[i].quadric)
                attach(accel, &geometries[i], i);
        rtcSetSceneFlags(accel->scene, watertight ? RTC_SCENE_FLAG_ROBUST : RTC_SCENE_FLAG_NONE);
        rtcSetSceneBuildQuality(accel->scene, RTC_BUILD_QUALITY_HIGH);
        rtcCommitScene(accel->scene);
    }
    const enum RTCError error = rtcGetDeviceError(accel->device);
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return fail(ctx, LUMAT_ERROR_MEMORY, "%s: not enough memory to trace rays in it", name);
    return (error == RTC_ERROR_NONE && accel->scene) ||
           fail(ctx, LUMAT_ERROR_UNSUPPORTED, "%s: Embree failed with error %d", name, (int)error);
}

void accel_free(Accel *accel) {
    if (accel->scene)
        rtcReleaseScene(accel->scene);
    if (accel->device)
        rtcReleaseDevice(accel->device);
}

bool accel_intersect(const Accel *accel, const Ray *ray, Hit *hit) {
    const Vec3 o = ray->origin, d = ray->direction;
    struct RTCRayHit query = {{o[X], o[Y], o[Z], ray->near, d[X], d[Y], d[Z], 0, ray->far, ~0u},
                              {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(accel->scene, INTERSECT(&query, false));
    *hit = (Hit){query.hit.geomID, query.hit.primID, {query.hit.u, query.hit.v}, query.ray.tfar};
    return hit->shape != NO_SHAPE;
}

void accel_intersect_packet(const Accel *accel, PacketQuery query) {
    if (query.lanes == 16)
        rtcIntersect16(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
    else if (query.lanes == 8)
        rtcIntersect8(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
    else
        rtcIntersect4(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
}

void accel_occlude_packet(const Accel *accel, PacketQuery query) {
    if (query.lanes == 16)
        rtcOccluded16(query.valid, accel->scene, OCCLUDE(query.rays, query.coherent));
    else if (query.lanes == 8)
        rtcOccluded8(query.valid, accel->scene, OCCLUDE(query.rays, query.coherent));
    else
        rtcOccluded4(query.valid, accel->scene, OCCLUDE(query.rays, query.coherent));
}
