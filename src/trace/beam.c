#include "trace/beam.h"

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

static void splat_walk(const BeamTrace *trace, size_t pixel, uint32_t sample) {
    const Beam *beam = trace->beam;
    const float walks = beam_walks(beam, pixel);
    Walk walk;
    walk_start(&walk, trace->world, &beam->device, pixel,
               sampler_at(trace->sampling.seed, STREAM_PROJECTOR, pixel, sample), trace->adjoint);
    const Rgb light =
        beam_light(beam, walk.film) * (square(beam->device.pitch / trace->camera->pitch) / walks);

    float start = 0;
    while (walk_advance(&walk)) {
        if (walk.vertices == 1)
            start = start_density(&walk, walks);
        const Vec2 u =
            trace->film->filter.kind == FILTER_BOX ? (Vec2){0, 0} : next_2d(&walk.sampler);
        Link link;
        if (link_to(&walk, trace->camera, &link) && link_is_clear(&walk, trace->camera))
            film_add_splat(trace->film, link.film,
                           light * link.value *
                               link_share(&walk, start, &link, (float)trace->sampling.spp),
                           u);
        if (walk.vertices >= trace->sampling.max_depth - 1 || !walk_bounce(&walk))
            break;
        if (walk.vertices == 1)
            start *= bounce_peakedness(&walk);
    }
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
    for (uint64_t walk = begin; walk < end; walk++) {
        while (first_walk[pixel + 1] <= walk)
            pixel++;
        splat_walk(trace, pixel, (uint32_t)(walk - first_walk[pixel]));
    }
    return true;
}

bool beam_trace(Context *ctx, BeamTrace *trace, Progress progress) {
    const size_t steps =
        trace->sampling.max_depth < 2 ? 0 : divide_up(walk_total(trace->beam), WALKS_PER_STEP);
    return parallel_for(ctx, progress, steps, splat_step, trace);
}
