#include "lighting/set/proxy.h"

#include "base/text/number.h"
#include "scene/bare/mesh_file.h"

typedef float PacketFloats __attribute__((vector_size(PACKET_RAYS * sizeof(float))));
typedef uint32_t PacketUInts __attribute__((vector_size(PACKET_RAYS * sizeof(uint32_t))));

typedef struct {
    RAY_PACKET(PacketFloats, PacketUInts) rays;
    _Alignas(sizeof(PacketFloats)) int valid[PACKET_RAYS];
} Packet;

static const char BOX[] = "box:";
static const double FARTHEST = 1e9;

/* A shadow ray stops short by this fraction of its length. */
static const float CLEARANCE = 5e-4f;

bool set_name_is_box(const char *name) { return strncmp(name, BOX, strlen(BOX)) == 0; }

static bool make_box(Context *ctx, const char *name, Vec3 *size, Mesh *mesh) {
    double sides[3];
    if (parse_numbers(name + strlen(BOX), sides, 3) != 3 ||
        !(fmin(sides[X], fmin(sides[Y], sides[Z])) > 1 / FARTHEST))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: a box needs a width, height and depth above 0, as in box:6,3,8", name);
    *size = (Vec3){(float)sides[X], (float)sides[Y], (float)sides[Z]};
    if (!mesh_cube(ctx, mesh))
        return false;
    for (Vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++)
        *p = (*p + (Vec3){0, 1, 0}) * *size / 2;
    return true;
}

/* It keeps only their positions and triangles. */
static bool join(Context *ctx, Mesh *whole, const Mesh *part, Vec3 offset) {
    SCOPED(mesh_free) Mesh first = *whole;
    *whole = (Mesh){0};
    if (!mesh_new(ctx, first.vertex_count + part->vertex_count,
                  first.triangle_count + part->triangle_count, 0, whole))
        return false;
    const size_t corners = 3 * (size_t)first.triangle_count;
    memcpy(whole->positions, first.positions, first.vertex_count * sizeof(Vec3));
    for (size_t v = 0; v < part->vertex_count; v++)
        whole->positions[first.vertex_count + v] = part->positions[v] + offset;
    memcpy(whole->corners, first.corners, corners * sizeof(uint32_t));
    for (size_t k = 0; k < 3 * (size_t)part->triangle_count; k++)
        whole->corners[corners + k] = first.vertex_count + part->corners[k];
    return true;
}

static bool add_part(Context *ctx, const char *name, bool is_first, ProxyMesh *proxy) {
    SCOPED(mesh_free) Mesh part = {0};
    Mesh *mesh = is_first ? &proxy->mesh : &part;
    Point origin = {{0}};
    if (!(set_name_is_box(name) ? make_box(ctx, name, &proxy->box_size, mesh)
                                : mesh_read(ctx, name, mesh, &origin)))
        return false;
    if (is_first)
        proxy->origin = origin;
    return is_first || join(ctx, &proxy->mesh, &part, offset_between(proxy->origin, origin));
}

bool proxy_open(Context *ctx, const char *const *names, size_t count, ProxyMesh *proxy) {
    const char *name = proxy->name =
        format_text(ctx, count > 1 ? "%s and the rest" : "%s", names[0]);
    if (!name)
        return false;
    for (size_t k = 0; k < count; k++)
        if (!add_part(ctx, names[k], k == 0, proxy))
            return false;
    proxy->low = splat3(FARTHEST), proxy->high = splat3(-FARTHEST);
    for (size_t v = 0; v < proxy->mesh.vertex_count; v++) {
        const Vec3 p = proxy->mesh.positions[v];
        if (!(largest(abs3(p + vector_of(proxy->origin))) <= FARTHEST))
            return fail(ctx, LUMAT_ERROR_LIMIT, "%s: the set reaches past the limit of 1e9 units",
                        name);
        proxy->low = min3(p, proxy->low), proxy->high = max3(p, proxy->high);
    }
    return accel_build(ctx, name, &(Geometry){.mesh = &proxy->mesh}, 1, true, &proxy->accel);
}

void proxy_free(ProxyMesh *proxy) {
    accel_free(&proxy->accel);
    mesh_free(&proxy->mesh);
    free(proxy->name);
}

bool proxy_position(Context *ctx, const ProxyMesh *proxy, lumat_position position,
                    const char *whose, Vec3 *place) {
    const double *p = position.at;
    if (!(fabs(p[X]) <= FARTHEST && fabs(p[Y]) <= FARTHEST && fabs(p[Z]) <= FARTHEST))
        return fail(ctx, LUMAT_ERROR_LIMIT, "%s position is past the limit of 1e9 units", whose);
    const Point point = {{p[X], p[Y], p[Z]}};
    *place = offset_between(proxy->origin, point);
    const Vec3 half = proxy->box_size / 2;
    return is_black(half) || largest(abs3(vector_of(point) - half * (Vec3){0, 1, 0}) - half) < 0 ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s: %s position is not inside the box, which has the centre of its floor at 0,0,0",
                proxy->name, whose);
}

/* Inactive lanes repeat an active ray, which keeps the packet coherent. */
static PacketQuery load_packet(Vec3 origin, const ProxyHit hits[PACKET_RAYS], unsigned rays,
                               Packet *packet) {
    *packet = (Packet){0};
    for (unsigned k = 0; k < PACKET_RAYS; k++) {
        const Vec3 d = hits[rays >> k & 1 ? k : (unsigned)__builtin_ctz(rays)].direction;
        packet->valid[k] = -(int)(rays >> k & 1);
        for (int axis = X; axis <= Z; axis++) {
            packet->rays.origin[axis][k] = origin[axis];
            packet->rays.direction[axis][k] = d[axis];
        }
        packet->rays.far[k] = INFINITY;
        packet->rays.mask[k] = ~0u, packet->rays.shape[k] = NO_SHAPE;
    }
    return (PacketQuery){
        .lanes = PACKET_RAYS, .coherent = true, .valid = packet->valid, .rays = &packet->rays};
}

void proxy_intersect(const ProxyMesh *proxy, Vec3 origin, ProxyHit hits[PACKET_RAYS],
                     unsigned rays) {
    if (!rays)
        return;
    Packet packet;
    accel_intersect_packet(&proxy->accel, load_packet(origin, hits, rays, &packet));
    FOR_RAYS (k, rays) {
        const PacketFloats *normals = packet.rays.normal;
        const Vec3 normal = {normals[X][k], normals[Y][k], normals[Z][k]};
        const float scale = 1 / max_f(length(normal), 1e-30f);
        hits[k].normal = normal * copysignf(scale, -dot(normal, hits[k].direction));
        hits[k].distance = max_f(packet.rays.far[k], 1e-9f);
    }
}

unsigned proxy_visible(const ProxyMesh *proxy, Vec3 origin, const ProxyHit hits[PACKET_RAYS],
                       unsigned rays) {
    FOR_RAYS (k, rays) {
        rays &= ~((unsigned)!(hit_jacobian(&hits[k]) > 0) << k);
    }
    if (!rays)
        return 0;
    Packet packet;
    const PacketQuery query = load_packet(origin, hits, rays, &packet);
    FOR_RAYS (k, rays) {
        packet.rays.far[k] = hits[k].distance * (1 - CLEARANCE);
    }
    accel_occlude_packet(&proxy->accel, query);
    FOR_RAYS (k, rays) {
        rays &= ~((unsigned)(packet.rays.far[k] < 0) << k);
    }
    return rays;
}
