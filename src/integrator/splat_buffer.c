#include "integrator/splat_buffer.h"

#include "integrator/path.h"

enum { PILOT_RAYS = 256 };

bool splat_buffer_new(Context *ctx, size_t pixels, double typical, SplatBuffer *tally) {
    tally->counts_per_unit = typical > 0 ? 0x1p32 / typical : 1;
    tally->sums = allocate(ctx, 3 * pixels, sizeof *tally->sums);
    return tally->sums != NULL;
}

void splat_buffer_free(SplatBuffer *tally) { free((void *)tally->sums); }

double typical_radiance(const World *world, const Pinhole *camera, double flux) {
    const size_t pixels = pixel_count(camera->size);
    double log_sum = 0;
    int hits = 0;
    for (uint32_t k = 0; k < PILOT_RAYS; k++) {
        Sampler sampler = sampler_at(0, STREAM_GBUFFER, 0, k);
        const Vec2 u = next_2d(&sampler);
        const Vec2 film = {u.x * (float)camera->size.width, u.y * (float)camera->size.height};
        Path path;
        path_start(&path, world, camera, min_size(pixel_index(camera->size, film), pixels - 1),
                   sampler, false);
        if (path_advance(&path)) {
            log_sum += log(length(path.point.position - camera->position) + 1e-30);
            hits++;
        }
    }
    const double distance = hits ? exp(log_sum / hits) : 1;
    return flux / (distance * distance * pixel_area(camera) * (double)pixels);
}
