#include "lighting/set/probe.h"

/* The layers part at this multiple of the dim layer's mean. More leaves fewer virtual lights, and
 * more noise in what rays gather. */
static const float HEADROOM = 4;

/* No light has more than this share of the energy, since one shadow ray decides for all of it. */
static const float LARGEST_SHARE = 1.0f / 4096;

bool probe_new(Context *ctx, const Image *panorama, Vec3 position, LightProbe *probe) {
    *probe = (LightProbe){position, image_resample(ctx, panorama, panorama->size, false)};
    return probe->panorama &&
           split_new(ctx, probe->panorama, threshold_above_mean(panorama, HEADROOM), &probe->split);
}

void probe_free(LightProbe *probe) {
    image_free(probe->panorama);
    split_free(&probe->split);
}

static bool add_lights(Context *ctx, const SkyPatch *patches, size_t count, uint32_t probe,
                       VirtualLights *lights) {
    for (size_t k = 0; k < count; k++)
        if (!LIST_PUSH(ctx, lights, (VirtualLight){.patch = patches[k], .probe = probe}))
            return false;
    return true;
}

bool virtual_light_split(Context *ctx, const LightProbe *probe, const VirtualLight *light,
                         bool by_width, VirtualLights *parts) {
    SkyPatch patches[4];
    return add_lights(ctx, patches, patch_split(&probe->split, &light->patch, by_width, patches),
                      light->probe, parts);
}

void virtual_lights_intersect(const ProxyMesh *proxy, const LightProbe *probe, VirtualLight *lights,
                              size_t count) {
    for (size_t first = 0; first < count; first += PACKET_RAYS) {
        VirtualLight *packet = lights + first;
        const unsigned rays = first_rays(count - first);
        ProxyHit hits[PACKET_RAYS];
        FOR_RAYS (k, rays) {
            hits[k].direction = patch_direction(&probe->split, &packet[k].patch);
        }
        proxy_intersect(proxy, probe->position, hits, rays);
        FOR_RAYS (k, rays) {
            packet[k].hit = hits[k];
        }
    }
}

bool virtual_lights_of_probe(Context *ctx, const ProxyMesh *proxy, const LightProbe *probe,
                             uint32_t index, VirtualLights *lights) {
    SCOPED(sky_patches_free) SkyPatches patches = {0};
    if (!split_into_patches(ctx, &probe->split, (PatchLimits){.share = LARGEST_SHARE}, &patches) ||
        !add_lights(ctx, patches.items, patches.count, index, lights))
        return false;
    if (patches.count > 0)
        virtual_lights_intersect(proxy, probe, lights->items + lights->count - patches.count,
                                 patches.count);
    return true;
}
