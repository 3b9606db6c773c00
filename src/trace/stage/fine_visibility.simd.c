#include "trace/stage/fine_visibility.h"

/* The scouts are an even sample of the packets (Vitter 1985). */
void offer_scout(FineVisibility *visibility, const Vertex *v) {
    const uint32_t number = visibility->offered++, hash = (number + 1) * 0x9E3779B9u;
    const size_t slot =
        number < TILE_SCOUTS ? number : (size_t)((uint64_t)hash * (number + 1) >> 32);
    if (slot >= TILE_SCOUTS)
        return;
    const size_t k =
        v->active[hash / 256 % LANES] ? hash / 256 % LANES : (size_t)first_lane(v->active);
    visibility->scouts[slot] =
        (TileScout){v_lane(&v->surface.position, k) + (Vec3){0, 0, 0, v->surface.error[k]},
                    v_lane(&v->surface.geometric, k) + (Vec3){0, 0, 0, v->surface.lift[k]},
                    v->flags & BSDF_TRANSMITS ? BLACK : v_lane(&v->frame.n, k) * v->wo.z[k],
                    {v->media[0][k], v->media[1][k]}};
}

static uint8_t send_scouts(const FineVisibility *visibility, Vector direction) {
    const size_t count = min_size(visibility->offered, TILE_SCOUTS);
    const float *scouts = (const float *)visibility->scouts;
    uint8_t found = 0;
    for (uint32_t first = 0; first < count; first += LANES) {
        const UInt at = (first + lane_numbers()) * (uint32_t)(sizeof(TileScout) / 4);
        const Float4 position = gather4(scouts + offsetof(TileScout, position) / 4, at),
                     geometric = gather4(scouts + offsetof(TileScout, geometric) / 4, at),
                     media = gather4(scouts + offsetof(TileScout, media) / 4, at);
        Vertex v;
        v.world = visibility->job->world, v.media[0] = (UInt)media.x, v.media[1] = (UInt)media.y;
        v.surface.position = v_of(position), v.surface.error = position.w;
        v.surface.geometric = v_of(geometric), v.surface.lift = geometric.w;
        const Mask lanes =
            first_lanes(count - first) &
            (v_dot(direction, v_of(gather4(scouts + offsetof(TileScout, facing) / 4, at))) >= 0);
        const Rays rays = spawn_ray(&v.surface, direction);
        Spectrum passing = v_splat(WHITE);
        const Mask lit = transmit(&v, &rays, lanes, COHERENT, &passing);
        found |= (any(lit) ? SOME_LIT : 0) |
                 (any(lanes & (~lit | (v_sum(passing) < 3))) ? SOME_HIDDEN : 0);
    }
    return found;
}

void foresee_light(FineVisibility *visibility, size_t light) {
    if (light < DEFAULT_LIGHTS)
        return;
    const uint16_t *parents = visibility->dome->parents[light];
    const uint8_t found = visibility->found[parents[0]];
    if ((found == SOME_LIT || found == SOME_HIDDEN) && visibility->found[parents[1]] == found &&
        send_scouts(visibility, v_splat(dome_direction(visibility->dome, light))) == found)
        visibility->found[light] = found, visibility->is_foreseen[light] = true;
}
