#include "trace/survey.h"

#include "trace/walk.h"

enum { SURVEY_RAYS = 16, MOST_MIRRORS = 8 };

typedef struct {
    const World *world;
    const Pinhole *device;
    Sight *sights;
} Survey;

static Sight look(const Survey *survey, size_t pixel, uint32_t sample) {
    Walk walk;
    walk_start(&walk, survey->world, survey->device, pixel,
               sampler_at(0, STREAM_SURVEY, pixel, sample), false);
    float distance = 0;
    while (walk_advance(&walk)) {
        distance += length(walk.point.position - walk.ray.origin);
        if (!lobes_only_delta(&walk.bsdf.lobes))
            return (Sight){walk.point.position, walk.bsdf.frame.n,
                           walk.bsdf.from[Z] > 0 ? walk.beta * lobes_albedo(&walk.bsdf.lobes)
                                                 : BLACK,
                           distance * survey->device->pitch};
        if (walk.vertices > MOST_MIRRORS || !walk_bounce(&walk))
            break;
    }
    return (Sight){0};
}

static bool survey_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Survey *survey = job;
    const size_t width = survey->device->size.width;
    for (size_t pixel = y * width; pixel < (y + 1) * width; pixel++) {
        Sight sum = {0};
        float hits = 0;
        for (uint32_t sample = 0; sample < SURVEY_RAYS; sample++) {
            const Sight sight = look(survey, pixel, sample);
            sum = (Sight){sum.position + sight.position, sum.normal + sight.normal,
                          sum.albedo + sight.albedo, sum.footprint + sight.footprint};
            hits += sight.footprint > 0 ? 1 : 0;
        }
        if (hits > 0)
            survey->sights[pixel] = (Sight){sum.position / hits, sum.normal / hits,
                                            sum.albedo / SURVEY_RAYS, sum.footprint / hits};
    }
    return true;
}

Sight *survey(Context *ctx, const World *world, const Pinhole *device, Progress progress) {
    SCOPED_MEMORY Sight *sights = allocate(ctx, pixel_count(device->size), sizeof(Sight));
    Survey job = {world, device, sights};
    return sights && parallel_for(ctx, progress, device->size.height, survey_row, &job)
               ? TAKE(sights)
               : NULL;
}
