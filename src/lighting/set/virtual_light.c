#include "lighting/set/virtual_light.h"

#include "image/panorama/panorama.h"

/* No light has more than this share of the energy, since one shadow ray decides for all of it. */
static const double LARGEST_SHARE = 1.0 / 4096;

void virtual_lights_free(VirtualLights *lights) { free(lights->items); }

static bool add_block(Context *ctx, const LightProbe *probe, uint32_t index, int level, size_t x,
                      size_t y, VirtualLights *lights) {
    const Size size = probe->levels[level].size;
    if (x >= size.width || y >= size.height)
        return true;
    const MipBlock block = probe_block(probe, level, x, y);
    const float side = (float)(1 << level);
    return is_black(block.bright) || LIST_PUSH(ctx, lights,
                                               (VirtualLight){.flux = block.bright,
                                                              .centre = block.centre,
                                                              .extent = {side, side},
                                                              .probe = index,
                                                              .level = level});
}

bool virtual_light_split(Context *ctx, const LightProbe *probe, const VirtualLight *light,
                         bool by_width, VirtualLights *parts) {
    if (light->level > 0) {
        const size_t x = (size_t)light->centre.x >> light->level << 1;
        const size_t y = (size_t)light->centre.y >> light->level << 1;
        for (size_t k = 0; k < 4; k++)
            if (!add_block(ctx, probe, light->probe, light->level - 1, x + k % 2, y + k / 2, parts))
                return false;
        return true;
    }
    VirtualLight first = *light, second = *light;
    float share = 0.5f;
    if (by_width) {
        first.extent.x = second.extent.x = light->extent.x / 2;
        first.centre.x -= first.extent.x / 2, second.centre.x += first.extent.x / 2;
    } else {
        first.extent.y = second.extent.y = light->extent.y / 2;
        first.centre.y -= first.extent.y / 2, second.centre.y += first.extent.y / 2;
        const float per_row = PI / (float)probe->panorama->size.height;
        const float upper = fabsf(sinf(first.centre.y * per_row));
        share = upper / (upper + fabsf(sinf(second.centre.y * per_row)));
    }
    first.flux *= share, second.flux *= 1 - share;
    return LIST_PUSH(ctx, parts, first) && LIST_PUSH(ctx, parts, second);
}

void virtual_lights_intersect(const ProxyMesh *proxy, const LightProbe *probe, VirtualLight *lights,
                              size_t count) {
    const Size size = probe->panorama->size;
    for (size_t first = 0; first < count; first += PACKET_RAYS) {
        VirtualLight *packet = lights + first;
        const unsigned rays = first_rays(count - first);
        ProxyHit hits[PACKET_RAYS];
        FOR_RAYS (k, rays) {
            hits[k].direction = latlong_direction((Vec2){packet[k].centre.x / (float)size.width,
                                                         packet[k].centre.y / (float)size.height});
        }
        proxy_intersect(proxy, probe->position, hits, rays);
        FOR_RAYS (k, rays) {
            packet[k].hit = hits[k];
        }
    }
}

bool virtual_lights_of_probe(Context *ctx, const ProxyMesh *proxy, const LightProbe *probe,
                             uint32_t index, VirtualLights *lights) {
    SCOPED(virtual_lights_free) VirtualLights pending = {0};
    const Size top = probe->levels[probe->top].size;
    for (size_t band = 0; band < top.height; band += 4)
        for (size_t i = 0; i < 4 * (size_t)top.width; i++)
            if (!add_block(ctx, probe, index, probe->top, i / 4, band + i % 4, &pending))
                return false;

    const size_t first = lights->count;
    while (pending.count > 0) {
        const VirtualLight light = pending.items[--pending.count];
        const bool by_width = light.extent.x > light.extent.y;
        const bool splits = sum3(light.flux) > LARGEST_SHARE * probe->energy &&
                            virtual_light_can_split(&light, by_width);
        if (!(splits ? virtual_light_split(ctx, probe, &light, by_width, &pending)
                     : LIST_PUSH(ctx, lights, light)))
            return false;
    }
    if (lights->count > first)
        virtual_lights_intersect(proxy, probe, lights->items + first, lights->count - first);
    return true;
}
