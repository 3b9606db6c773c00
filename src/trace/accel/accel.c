#include "trace/accel/accel.h"

#include "base/jobs/parallel.h"
#include "base/math/half.h"

#include <stdio.h>

/* Embree 4 renamed a query's context, and moved its flags to a struct of arguments. */
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext QueryContext;
#define CONTEXT(coherent)                                                                          \
    {                                                                                              \
        .instID = { RTC_INVALID_GEOMETRY_ID }                                                      \
    }
#define ARGUMENTS(Type, coherent, own)                                                             \
    (&(struct Type){.flags = (coherent) ? RTC_RAY_QUERY_FLAG_COHERENT : 0,                         \
                    .feature_mask = RTC_FEATURE_FLAG_ALL,                                          \
                    .context = (own)})
#define INTERSECT(rays, coherent) rays, ARGUMENTS(RTCIntersectArguments, coherent, NULL)
#define OCCLUDE(rays, coherent, context) rays, ARGUMENTS(RTCOccludedArguments, coherent, context)
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext QueryContext;
#define CONTEXT(coherent)                                                                          \
    {                                                                                              \
        .flags = (coherent) ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : 0, .instID = {                 \
            RTC_INVALID_GEOMETRY_ID                                                                \
        }                                                                                          \
    }
#define INTERSECT(rays, coherent) &(QueryContext)CONTEXT(coherent), rays
#define OCCLUDE(rays, coherent, context) context, rays
#endif

typedef float Floats4 __attribute__((vector_size(16)));
typedef RAY_PACKET(Floats4, Floats4) Packet4;
_Static_assert(offsetof(Packet4, shape) == offsetof(struct RTCRayHit4, hit.geomID) &&
                   offsetof(Packet4, instance) == offsetof(struct RTCRayHit4, hit.instID) &&
                   sizeof(Packet4) >= sizeof(struct RTCRayHit4),
               "RAY_PACKET has Embree's layout");

/* Embree hands a callback `count` rays, as one array for each field of RTCRay. */
#define LANE(rays, count, field, k)                                                                \
    (((float *)(rays))[offsetof(struct RTCRay, field) / sizeof(float) * (count) + (k)])

/* The same for RTCHit, whose arrays follow. */
#define HIT_LANE(rays, count, field, k)                                                            \
    (((uint32_t *)(rays))[offsetof(struct RTCRayHit, hit.field) / sizeof(uint32_t) * (count) + (k)])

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
    for (size_t k = 0; k < args->N; k++) {
        if (!args->valid[k])
            continue;
        const Ray ray = ray_in_lane(args->rayhit, args->N, k);
        const float distance = quadric_distance(args->geometryUserPtr, &ray);
        if (distance < INFINITY) {
            LANE(args->rayhit, args->N, tfar, k) = distance;
            HIT_LANE(args->rayhit, args->N, geomID, k) = args->geomID;
            HIT_LANE(args->rayhit, args->N, instID, k) = args->context->instID[0];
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

/* From Embree's numbers for a hit to ours. */
static void renumber(const Accel *accel, uint32_t *shape, uint32_t *instance) {
    if (*shape == NO_SHAPE || *instance == RTC_INVALID_GEOMETRY_ID) {
        *instance = 0;
        return;
    }
    const uint32_t index = *instance - accel->first_instance;
    *shape = accel->members[accel->first_member[accel->instances.items[index].group] + *shape];
    *instance = index + 1;
}

/* Embree hands its context on to the filter. */
typedef struct {
    QueryContext context;
    const Accel *accel;
    Crossings crossings;
} Occlusion;

static void filter_crossings(const struct RTCFilterFunctionNArguments *args) {
    const Occlusion *query = (const Occlusion *)args->context;
    const unsigned n = args->N;
    for (unsigned k = 0; query->crossings.lets_pass && k < n; k++) {
        if (!args->valid[k])
            continue;
#define FIELD(Type, field)                                                                         \
    (((const Type *)args->hit)[offsetof(struct RTCHit, field) / sizeof(Type) * n + k])
        Hit hit = {FIELD(uint32_t, geomID),
                   FIELD(uint32_t, primID),
                   {FIELD(float, u), FIELD(float, v)},
                   LANE(args->ray, n, tfar, k),
                   FIELD(uint32_t, instID)};
#undef FIELD
        renumber(query->accel, &hit.shape, &hit.instance);
        if (query->crossings.lets_pass(query->crossings.state,
                                       float_bits(LANE(args->ray, n, id, k)), &hit))
            args->valid[k] = 0;
    }
}

static void attach(RTCScene scene, RTCGeometry handle, uint32_t index) {
    rtcCommitGeometry(handle);
    rtcAttachGeometryByID(scene, handle, index);
    rtcReleaseGeometry(handle);
}

static RTCGeometry new_geometry(const Accel *accel, const Geometry *geometry) {
    const Mesh *mesh = geometry->mesh;
    RTCGeometry handle =
        rtcNewGeometry(accel->device, mesh ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_USER);
    if (mesh) {
        /* A Vec3's fourth lane is the padding that Embree reads. */
        rtcSetSharedGeometryBuffer(handle, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh->positions, 0, sizeof(Vec3), mesh->vertex_count);
        rtcSetSharedGeometryBuffer(handle, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh->corners, 0, 3 * sizeof(uint32_t), mesh->triangle_count);
        if (geometry->is_clear)
            rtcSetGeometryOccludedFilterFunction(handle, filter_crossings);
    } else {
        rtcSetGeometryUserPrimitiveCount(handle, 1);
        rtcSetGeometryUserData(handle, (void *)geometry->quadric);
        rtcSetGeometryBoundsFunction(handle, bound_quadric, NULL);
        rtcSetGeometryIntersectFunction(handle, intersect_quadric);
        rtcSetGeometryOccludedFunction(handle, occlude_quadric);
    }
    return handle;
}

static RTCGeometry new_instance(const Accel *accel, RTCScene group, const Placement *placement) {
    float columns[4][3];
    store3(columns[X], placement->columns.s), store3(columns[Y], placement->columns.t);
    store3(columns[Z], placement->columns.n), store3(columns[3], placement->origin);
    RTCGeometry handle = rtcNewGeometry(accel->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(handle, group);
    rtcSetGeometryTransform(handle, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    return handle;
}

static void commit(RTCScene scene, bool watertight) {
    rtcSetSceneFlags(scene, watertight ? RTC_SCENE_FLAG_ROBUST : RTC_SCENE_FLAG_NONE);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
}

/* A counting sort. */
static bool sort_by_group(Context *ctx, const Geometry *geometries, uint32_t count, Accel *accel) {
    const size_t groups = accel->instances.groups;
    uint32_t *first = accel->first_member = allocate(ctx, groups + 2, sizeof(uint32_t));
    accel->members = allocate(ctx, count, sizeof(uint32_t));
    if (!first || !accel->members)
        return false;
    for (uint32_t i = 0; i < count; i++)
        first[geometries[i].group]++;
    for (size_t group = 0; group <= groups; group++)
        first[group + 1] += first[group];
    for (uint32_t i = count; i-- > 0;)
        accel->members[--first[geometries[i].group]] = i;
    return true;
}

/* NULL if the group is empty. */
static RTCScene new_group(const Accel *accel, const Geometry *geometries, uint32_t group,
                          bool watertight) {
    const uint32_t first = accel->first_member[group], end = accel->first_member[group + 1];
    RTCScene scene = first < end ? rtcNewScene(accel->device) : NULL;
    if (!scene)
        return NULL;
    for (uint32_t k = first; k < end; k++)
        attach(scene, new_geometry(accel, &geometries[accel->members[k]]), k - first);
    commit(scene, watertight);
    return scene;
}

static bool attach_instances(Context *ctx, const Geometry *geometries, bool watertight,
                             Accel *accel) {
    const Instances *instances = &accel->instances;
    SCOPED_MEMORY RTCScene *groups = allocate(ctx, instances->groups + 1, sizeof(RTCScene));
    if (!groups || !sort_by_group(ctx, geometries, accel->first_instance, accel))
        return false;
    for (uint32_t i = 0; i < instances->count; i++) {
        const Placement *placement = &instances->items[i];
        RTCScene *group = &groups[placement->group];
        if (!*group)
            *group = new_group(accel, geometries, placement->group, watertight);
        if (*group)
            attach(accel->scene, new_instance(accel, *group, placement), accel->first_instance + i);
    }
    for (uint32_t group = 1; group <= instances->groups; group++)
        if (groups[group]) /* Its instances keep it. */
            rtcReleaseScene(groups[group]);
    return true;
}

bool accel_build(Context *ctx, const char *name, const Geometry *geometries, size_t count,
                 bool watertight, Accel *accel) {
    return accel_build_instanced(ctx, name, geometries, count, (Instances){0}, watertight, accel);
}

bool accel_build_instanced(Context *ctx, const char *name, const Geometry *geometries, size_t count,
                           Instances instances, bool watertight, Accel *accel) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", thread_count(ctx));
    *accel = (Accel){rtcNewDevice(settings), NULL, instances, (uint32_t)count};
    accel->scene = accel->device ? rtcNewScene(accel->device) : NULL;
    if (accel->scene) {
        for (uint32_t i = 0; i < count; i++)
            if ((geometries[i].mesh || geometries[i].quadric) && !geometries[i].group)
                attach(accel->scene, new_geometry(accel, &geometries[i]), i);
        if (instances.count > 0 && !attach_instances(ctx, geometries, watertight, accel))
            return false;
        commit(accel->scene, watertight);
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
    free(accel->members);
    free(accel->first_member);
}

bool accel_intersect(const Accel *accel, const Ray *ray, Hit *hit) {
    const Vec3 o = ray->origin, d = ray->direction;
    struct RTCRayHit query = {{o[X], o[Y], o[Z], ray->near, d[X], d[Y], d[Z], 0, ray->far, ~0u},
                              {.geomID = RTC_INVALID_GEOMETRY_ID}};
    rtcIntersect1(accel->scene, INTERSECT(&query, false));
    *hit = (Hit){query.hit.geomID,
                 query.hit.primID,
                 {query.hit.u, query.hit.v},
                 query.ray.tfar,
                 query.hit.instID[0]};
    renumber(accel, &hit->shape, &hit->instance);
    return hit->shape != NO_SHAPE;
}

void accel_intersect_packet(const Accel *accel, PacketQuery query) {
    if (query.lanes == 16)
        rtcIntersect16(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
    else if (query.lanes == 8)
        rtcIntersect8(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
    else
        rtcIntersect4(query.valid, accel->scene, INTERSECT(query.rays, query.coherent));
    for (size_t k = 0; accel->instances.count > 0 && k < query.lanes; k++)
        renumber(accel, &HIT_LANE(query.rays, query.lanes, geomID, k),
                 &HIT_LANE(query.rays, query.lanes, instID, k));
}

/* GCC 12 miscompiles Embree's coherent occlusion test of 16 rays, which then may never return. */
void accel_cross_packet(const Accel *accel, PacketQuery query, Crossings crossings) {
    const bool coherent = query.coherent && query.lanes < 16;
    Occlusion own = {CONTEXT(coherent), accel, crossings};
    if (query.lanes == 16)
        rtcOccluded16(query.valid, accel->scene, OCCLUDE(query.rays, coherent, &own.context));
    else if (query.lanes == 8)
        rtcOccluded8(query.valid, accel->scene, OCCLUDE(query.rays, coherent, &own.context));
    else
        rtcOccluded4(query.valid, accel->scene, OCCLUDE(query.rays, coherent, &own.context));
}

void accel_occlude_packet(const Accel *accel, PacketQuery query) {
    accel_cross_packet(accel, query, (Crossings){0});
}
