#include "trace/beam.h"

#include "trace/flock.h"
#include "trace/link.h"

enum { WALKS_PER_STEP = 4096 };

static bool choose_slide(Context *ctx, const Texture *own_slide, const Image *pattern, Beam *beam) {
    const Size size = beam->device.size;
    if (pattern) {
        beam->slide = texture_of(TEXTURE_BITMAP, WHITE);
        beam->slide.nearest = true;
        beam->slide.wrap = WRAP_CLAMP;
        beam->slide.image = pattern;
    } else {
        beam->slide = own_slide ? *own_slide : texture_of(TEXTURE_CONSTANT, WHITE);
    }
    if (beam->slide.kind != TEXTURE_BITMAP || same_size(beam->slide.image->size, size))
        return true;
    beam->slide.image = beam->pattern = image_as_pattern(ctx, beam->slide.image, size);
    return beam->pattern != NULL;
}

/* Near its four corners, where an interpolated slide shows the neighbours too. */
static float pixel_brightness(const Beam *beam, size_t pixel) {
    const uint32_t x = (uint32_t)pixel % beam->device.size.width,
                   y = (uint32_t)pixel / beam->device.size.width;
    float sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += sum3(abs3(beam_light(
            beam,
            point_in_pixel(x, y, (Vec2){corner & 1 ? 0.8f : 0.2f, corner & 2 ? 0.8f : 0.2f}))));
    return sum / 4;
}

bool beam_new(Context *ctx, const Pinhole *device, Rgb scale, const Texture *own_slide,
              const Image *pattern, double walks, Beam *beam) {
    const size_t pixels = pixel_count(device->size);
    *beam = (Beam){.device = *device,
                   .intensity = PI * scale,
                   .first_walk = allocate(ctx, pixels + 1, sizeof(uint64_t))};
    if (!beam->first_walk || !choose_slide(ctx, own_slide, pattern, beam))
        return false;
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += pixel_brightness(beam, i);
    beam->flux = total * pixel_area(device);
    for (size_t i = 0; i < pixels && total > 0 && total < INFINITY; i++) {
        const double share = walks * pixel_brightness(beam, i) / total;
        beam->first_walk[i + 1] =
            beam->first_walk[i] +
            (share > 0 ? (uint64_t)fmin(fmax(round(share), 1), UINT32_MAX) : 0);
    }
    return true;
}

void beam_free(Beam *beam) {
    free(beam->first_walk);
    image_free(beam->pattern);
}

/* What each walk of a flock carries. */
typedef struct {
    Rgb light;
    float walks, start;
    Vec2 film, filter_numbers; /* Of its latest link. */
} Cargo;

static void splat_vertices(const BeamTrace *trace, Flock *flock, Cargo *cargo) {
    Shadows shadows;
    shadows.count = 0;
    for (size_t k = 0; k < flock->live.count; k++) {
        Walk *walk = flock->live.items[k];
        Cargo *own = &cargo[flock_index(flock, walk)];
        if (walk->vertices == 1)
            own->start = start_density(walk, own->walks);
        if (trace->film->filter.kind != FILTER_BOX)
            own->filter_numbers = next_2d(&walk->sampler);
        Link link;
        if (!link_to(walk, trace->camera, &link))
            continue;
        own->film = link.film;
        shadows_add(&shadows, walk, link_ray(walk, trace->camera),
                    own->light * link.value *
                        link_share(walk, own->start, &link, (float)trace->sampling.spp));
    }
    shadows_test(trace->world, &shadows);
    for (size_t k = 0; k < shadows.count; k++) {
        const Cargo *own = &cargo[flock_index(flock, shadows.prospects[k].walk)];
        film_add_splat(trace->film, own->film, shadows.prospects[k].light, own->filter_numbers);
    }
}

HOT_LOOP static void splat_flock(const BeamTrace *trace, Flock *flock, Cargo *cargo) {
    for (int32_t vertex = 1; vertex < trace->sampling.max_depth && flock->live.count > 0;
         vertex++) {
        if (vertex > 1)
            flock_bounce(flock);
        for (size_t k = 0; vertex == 2 && k < flock->live.count; k++)
            cargo[flock_index(flock, flock->live.items[k])].start *=
                bounce_peakedness(flock->live.items[k]);
        flock_advance(flock);
        splat_vertices(trace, flock, cargo);
    }
}

static Cargo launch(const BeamTrace *trace, size_t pixel, uint32_t sample, Walk *walk) {
    const Beam *beam = trace->beam;
    const float walks = beam_walks(beam, pixel);
    walk_start(walk, trace->world, &beam->device, pixel,
               sampler_at(trace->sampling.seed, STREAM_PROJECTOR, pixel, sample), trace->adjoint);
    return (Cargo){beam_light(beam, walk->film) *
                       (square(beam->device.pitch / trace->camera->pitch) / walks),
                   walks};
}

static size_t pixel_of_walk(const Beam *beam, uint64_t walk) {
    size_t first = 0;
    for (size_t count = pixel_count(beam->device.size); count > 1; count -= count / 2)
        first += beam->first_walk[first + count / 2] <= walk ? count / 2 : 0;
    return first;
}

static uint64_t walk_total(const Beam *beam) {
    return beam->first_walk[pixel_count(beam->device.size)];
}

static bool splat_step(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const BeamTrace *trace = job;
    const uint64_t *first_walk = trace->beam->first_walk;
    const uint64_t begin = step * WALKS_PER_STEP,
                   end = min_size(begin + WALKS_PER_STEP, walk_total(trace->beam));
    size_t pixel = pixel_of_walk(trace->beam, begin);
    Flock flock;
    Cargo cargo[FLOCK_WALKS];
    for (uint64_t first = begin; first < end; first += FLOCK_WALKS) {
        flock_gather(&flock, min_size(FLOCK_WALKS, end - first));
        for (size_t k = 0; k < flock.live.count; k++) {
            while (first_walk[pixel + 1] <= first + k)
                pixel++;
            cargo[k] =
                launch(trace, pixel, (uint32_t)(first + k - first_walk[pixel]), &flock.walks[k]);
        }
        splat_flock(trace, &flock, cargo);
    }
    return true;
}

bool beam_trace(Context *ctx, BeamTrace *trace, Progress progress) {
    const size_t steps =
        trace->sampling.max_depth < 2 ? 0 : divide_up(walk_total(trace->beam), WALKS_PER_STEP);
    return parallel_for(ctx, progress, steps, splat_step, trace);
}
