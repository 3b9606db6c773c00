#include "set/shell.h"

#include "base/number.h"
#include "base/parallel.h"
#include "scene/mesh_file.h"

#include <stdio.h>
#include <string.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define QUERY_FAN(function, Arguments, valid, scene, rays)                                         \
    function(valid, scene, rays,                                                                   \
             &(struct Arguments){.flags = RTC_RAY_QUERY_FLAG_COHERENT,                             \
                                 .feature_mask = RTC_FEATURE_FLAG_ALL})
#else
#include <embree3/rtcore.h>
#define QUERY_FAN(function, Arguments, valid, scene, rays)                                         \
    function(valid, scene,                                                                         \
             &(struct RTCIntersectContext){.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT,           \
                                           .instID = {RTC_INVALID_GEOMETRY_ID}},                   \
             rays)
#endif

static const char BOX[] = "box:";
static const double FARTHEST = 1e9;

/* A ray to a spot stops this much of the way short. */
static const float CLEARANCE = 5e-4f;

static bool make_box(Context *ctx, Shell *shell) {
    double sides[3];
    if (parse_numbers(shell->name + strlen(BOX), sides, 3) != 3 ||
        !(fmin(sides[X], fmin(sides[Y], sides[Z])) > 1 / FARTHEST))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: a box needs a width, height and depth above 0, as in box:6,3,8",
                    shell->name);
    shell->room = (Vec3){(float)sides[X], (float)sides[Y], (float)sides[Z]};
    if (!mesh_cube(ctx, &shell->mesh))
        return false;
    for (Vec3 *p = shell->mesh.positions; p < shell->mesh.positions + shell->mesh.vertex_count; p++)
        *p = (*p + (Vec3){0, 1, 0}) * shell->room / 2;
    return true;
}

static bool accelerate(Context *ctx, Shell *shell) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", thread_count(ctx));
    shell->embree = rtcNewDevice(settings);
    shell->accelerator = shell->embree ? rtcNewScene(shell->embree) : NULL;
    if (shell->accelerator) {
        const Mesh *mesh = &shell->mesh;
        RTCGeometry surfaces = rtcNewGeometry(shell->embree, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(surfaces, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh->corners, 0, 3 * sizeof(uint32_t), mesh->triangle_count);
        rtcSetSharedGeometryBuffer(surfaces, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   mesh->positions, 0, sizeof(Vec3), mesh->vertex_count);
        rtcCommitGeometry(surfaces);
        rtcAttachGeometry(shell->accelerator, surfaces);
        rtcReleaseGeometry(surfaces);
        rtcSetSceneFlags(shell->accelerator, RTC_SCENE_FLAG_ROBUST);
        rtcSetSceneBuildQuality(shell->accelerator, RTC_BUILD_QUALITY_HIGH);
        rtcCommitScene(shell->accelerator);
    }
    const enum RTCError error = rtcGetDeviceError(shell->embree);
    return (error == RTC_ERROR_NONE && shell->accelerator) ||
           fail(ctx,
                error == RTC_ERROR_OUT_OF_MEMORY ? LUMAT_ERROR_MEMORY : LUMAT_ERROR_UNSUPPORTED,
                "%s: Embree cannot take the set: error %d", shell->name, (int)error);
}

bool shell_open(Context *ctx, const char *name, Shell *shell) {
    shell->name = copy_text(ctx, name);
    if (!shell->name ||
        !(strncmp(name, BOX, strlen(BOX)) == 0 ? make_box(ctx, shell)
                                               : mesh_read(ctx, name, false, &shell->mesh)))
        return false;
    shell->low = splat3(FARTHEST), shell->high = splat3(-FARTHEST);
    for (size_t v = 0; v < shell->mesh.vertex_count; v++) {
        const Vec3 p = shell->mesh.positions[v];
        if (!(largest(abs3(p)) <= FARTHEST))
            return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the set reaches past the limit of 1e9 units",
                        name);
        shell->low = min3(p, shell->low), shell->high = max3(p, shell->high);
    }
    return accelerate(ctx, shell);
}

void shell_free(Shell *shell) {
    if (shell->accelerator)
        rtcReleaseScene(shell->accelerator);
    if (shell->embree)
        rtcReleaseDevice(shell->embree);
    mesh_free(&shell->mesh);
    free(shell->name);
}

bool shell_place(Context *ctx, const Shell *shell, lumat_position position, const char *whose,
                 Vec3 *place) {
    const double *p = position.at;
    if (!(fabs(p[X]) <= FARTHEST && fabs(p[Y]) <= FARTHEST && fabs(p[Z]) <= FARTHEST))
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s position is past the limit of 1e9 units", whose);
    *place = (Vec3){(float)p[X], (float)p[Y], (float)p[Z]};
    const Vec3 half = shell->room / 2;
    return is_black(half) || largest(abs3(*place - half * (Vec3){0, 1, 0}) - half) < 0 ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s: %s position is not inside the box, which has the centre of its floor at 0,0,0",
                shell->name, whose);
}

static void aim(Vec3 observer, const Spot spots[FAN_RAYS], unsigned rays, int valid[FAN_RAYS],
                struct RTCRay8 *fan) {
    for (unsigned k = 0; k < FAN_RAYS; k++) {
        const Vec3 d = spots[rays >> k & 1 ? k : (unsigned)__builtin_ctz(rays)].direction;
        valid[k] = -(int)(rays >> k & 1);
        fan->org_x[k] = observer[X], fan->org_y[k] = observer[Y], fan->org_z[k] = observer[Z];
        fan->dir_x[k] = d[X], fan->dir_y[k] = d[Y], fan->dir_z[k] = d[Z];
        fan->tfar[k] = INFINITY, fan->mask[k] = ~0u;
    }
}

void shell_land(const Shell *shell, Vec3 observer, Spot spots[FAN_RAYS], unsigned rays) {
    if (!rays)
        return;
    _Alignas(32) int valid[FAN_RAYS];
    struct RTCRayHit8 fan = {0};
    aim(observer, spots, rays, valid, &fan.ray);
    memset(fan.hit.geomID, 0xFF, sizeof fan.hit.geomID);
    QUERY_FAN(rtcIntersect8, RTCIntersectArguments, valid, shell->accelerator, &fan);
    FOR_RAYS (k, rays) {
        const Vec3 normal = {fan.hit.Ng_x[k], fan.hit.Ng_y[k], fan.hit.Ng_z[k]};
        const float scale = 1 / max_f(length(normal), 1e-30f);
        spots[k].normal = normal * copysignf(scale, -dot(normal, spots[k].direction));
        spots[k].distance = max_f(fan.ray.tfar[k], 1e-9f);
    }
}

unsigned shell_sees(const Shell *shell, Vec3 observer, const Spot spots[FAN_RAYS], unsigned rays) {
    FOR_RAYS (k, rays) {
        rays &= ~((unsigned)!(spot_density(&spots[k]) > 0) << k);
    }
    if (!rays)
        return 0;
    _Alignas(32) int valid[FAN_RAYS];
    struct RTCRay8 fan = {0};
    aim(observer, spots, rays, valid, &fan);
    FOR_RAYS (k, rays) {
        fan.tfar[k] = spots[k].distance * (1 - CLEARANCE);
    }
    QUERY_FAN(rtcOccluded8, RTCOccludedArguments, valid, shell->accelerator, &fan);
    FOR_RAYS (k, rays) {
        rays &= ~((unsigned)(fan.tfar[k] < 0) << k);
    }
    return rays;
}
