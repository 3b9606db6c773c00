#include "integrator/gbuffer.h"

#include "integrator/path.h"

enum { SURVEY_RAYS = 16, MOST_MIRRORS = 8 };

typedef struct {
    const World *world;
    const Pinhole *device;
    GPixel *gbuffer;
} Survey;

static GPixel look(const Survey *survey, size_t pixel, uint32_t sample) {
    Path path;
    path_start(&path, survey->world, survey->device, pixel,
               sampler_at(0, STREAM_GBUFFER, pixel, sample), false);
    float distance = 0;
    while (path_advance(&path)) {
        distance += length(path.point.position - path.ray.origin);
        if (!lobes_only_delta(&path.bsdf.lobes))
            return (GPixel){path.point.position, path.bsdf.frame.n,
                            path.bsdf.from[Z] > 0 ? path.beta * lobes_albedo(&path.bsdf.lobes)
                                                  : BLACK,
                            distance * survey->device->pitch};
        if (path.vertices > MOST_MIRRORS || !path_bounce(&path))
            break;
    }
    return (GPixel){0};
}

static bool survey_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Survey *survey = job;
    const size_t width = survey->device->size.width;
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        GPixel sum = {0};
        float hits = 0;
        for (uint32_t sample = 0; sample < SURVEY_RAYS; sample++) {
            const GPixel surface = look(survey, pixel, sample);
            sum = (GPixel){sum.position + surface.position, sum.normal + surface.normal,
                           sum.albedo + surface.albedo, sum.footprint + surface.footprint};
            hits += surface.footprint > 0 ? 1 : 0;
        }
        if (hits > 0)
            survey->gbuffer[pixel] = (GPixel){sum.position / hits, sum.normal / hits,
                                              sum.albedo / SURVEY_RAYS, sum.footprint / hits};
    }
    return true;
}

GPixel *gbuffer_trace(Context *ctx, const World *world, const Pinhole *device, Progress progress) {
    SCOPED_MEMORY GPixel *gbuffer = allocate(ctx, pixel_count(device->size), sizeof(GPixel));
    Survey job = {world, device, gbuffer};
    return gbuffer && parallel_for(ctx, progress, device->size.height, survey_row, &job)
               ? TAKE(gbuffer)
               : NULL;
}
