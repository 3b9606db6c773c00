#include "trace/render/splat_buffer.h"

#include "trace/path/gbuffer.h"

enum { PILOT_RAYS = 256 };

bool splat_buffer_new(Context *ctx, size_t pixels, double typical, SplatBuffer *tally) {
    tally->counts_per_unit = typical > 0 ? 0x1p32 / typical : 1;
    tally->sums = allocate(ctx, 3 * pixels, sizeof *tally->sums);
    return tally->sums != NULL;
}

void splat_buffer_free(SplatBuffer *tally) { free((void *)tally->sums); }

bool typical_radiance(Context *ctx, const World *world, const Pinhole *camera, double flux,
                      double *radiance) {
    SCOPED_MEMORY SurfaceSample *samples = sample_film(ctx, world, camera, PILOT_RAYS);
    double log_sum = 0, hits = 0;
    for (size_t k = 0; samples && k < PILOT_RAYS; k++)
        if (samples[k].distance > 0)
            log_sum += log((double)samples[k].distance), hits++;
    const double distance = hits > 0 ? exp(log_sum / hits) : 1;
    *radiance =
        flux / (distance * distance * pixel_area(camera) * (double)pixel_count(camera->size));
    return samples != NULL;
}
