#include "integrator/light_paths.h"

#include "integrator/connection.h"
#include "integrator/wavefront.h"

enum { PATHS_PER_STEP = 4096 };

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
              const Image *pattern, double paths, Beam *beam) {
    const size_t pixels = pixel_count(device->size);
    *beam = (Beam){.device = *device,
                   .intensity = PI * scale,
                   .first_path = allocate(ctx, pixels + 1, sizeof(uint64_t))};
    if (!beam->first_path || !choose_slide(ctx, own_slide, pattern, beam))
        return false;
    double total = 0;
    for (size_t i = 0; i < pixels; i++)
        total += pixel_brightness(beam, i);
    beam->flux = total * pixel_area(device);
    for (size_t i = 0; i < pixels && total > 0 && total < INFINITY; i++) {
        const double share = paths * pixel_brightness(beam, i) / total;
        beam->first_path[i + 1] =
            beam->first_path[i] +
            (share > 0 ? (uint64_t)fmin(fmax(round(share), 1), UINT32_MAX) : 0);
    }
    return true;
}

void beam_free(Beam *beam) {
    free(beam->first_path);
    image_free(beam->pattern);
}

/* What each path of a wavefront carries. */
typedef struct {
    Rgb light;
    float paths, start;
    Vec2 film, filter_numbers; /* Of its latest link. */
} Payload;

static void splat_vertices(const BeamTrace *trace, Wavefront *wavefront, Payload *payload) {
    Shadows shadows;
    shadows.count = 0;
    for (size_t k = 0; k < wavefront->live.count; k++) {
        Path *path = wavefront->live.items[k];
        Payload *own = &payload[wavefront_index(wavefront, path)];
        if (path->vertices == 1)
            own->start = start_density(path, own->paths);
        if (trace->film->filter.kind != FILTER_BOX)
            own->filter_numbers = next_2d(&path->sampler);
        Connection link;
        if (!connect_to(path, trace->camera, &link))
            continue;
        own->film = link.film;
        shadows_add(&shadows, path, shadow_ray_to(path, trace->camera),
                    own->light * link.value *
                        connection_weight(path, own->start, &link, (float)trace->sampling.spp));
    }
    shadows_test(trace->world, &shadows);
    for (size_t k = 0; k < shadows.count; k++) {
        const Payload *own = &payload[wavefront_index(wavefront, shadows.samples[k].path)];
        film_add_splat(trace->film, own->film, shadows.samples[k].light, own->filter_numbers);
    }
}

HOT_LOOP static void splat_wavefront(const BeamTrace *trace, Wavefront *wavefront,
                                     Payload *payload) {
    for (int32_t vertex = 1; vertex < trace->sampling.max_depth && wavefront->live.count > 0;
         vertex++) {
        if (vertex > 1)
            wavefront_bounce(wavefront);
        for (size_t k = 0; vertex == 2 && k < wavefront->live.count; k++)
            payload[wavefront_index(wavefront, wavefront->live.items[k])].start *=
                bounce_peakedness(wavefront->live.items[k]);
        wavefront_advance(wavefront);
        splat_vertices(trace, wavefront, payload);
    }
}

static Payload launch(const BeamTrace *trace, size_t pixel, uint32_t sample, Path *path) {
    const Beam *beam = trace->beam;
    const float paths = beam_paths(beam, pixel);
    path_start(path, trace->world, &beam->device, pixel,
               sampler_at(trace->sampling.seed, STREAM_PROJECTOR, pixel, sample), trace->adjoint);
    return (Payload){beam_light(beam, path->film) *
                         (square(beam->device.pitch / trace->camera->pitch) / paths),
                     paths};
}

static size_t pixel_of_path(const Beam *beam, uint64_t path) {
    size_t first = 0;
    for (size_t count = pixel_count(beam->device.size); count > 1; count -= count / 2)
        first += beam->first_path[first + count / 2] <= path ? count / 2 : 0;
    return first;
}

static uint64_t path_total(const Beam *beam) {
    return beam->first_path[pixel_count(beam->device.size)];
}

static bool splat_step(Context *ctx, void *job, size_t step) {
    (void)ctx;
    const BeamTrace *trace = job;
    const uint64_t *first_path = trace->beam->first_path;
    const uint64_t begin = step * PATHS_PER_STEP,
                   end = min_size(begin + PATHS_PER_STEP, path_total(trace->beam));
    size_t pixel = pixel_of_path(trace->beam, begin);
    Wavefront wavefront;
    Payload payload[WAVEFRONT_PATHS];
    for (uint64_t first = begin; first < end; first += WAVEFRONT_PATHS) {
        wavefront_gather(&wavefront, min_size(WAVEFRONT_PATHS, end - first));
        for (size_t k = 0; k < wavefront.live.count; k++) {
            while (first_path[pixel + 1] <= first + k)
                pixel++;
            payload[k] = launch(trace, pixel, (uint32_t)(first + k - first_path[pixel]),
                                &wavefront.paths[k]);
        }
        splat_wavefront(trace, &wavefront, payload);
    }
    return true;
}

bool beam_trace(Context *ctx, BeamTrace *trace, Progress progress) {
    const size_t steps =
        trace->sampling.max_depth < 2 ? 0 : divide_up(path_total(trace->beam), PATHS_PER_STEP);
    return parallel_for(ctx, progress, steps, splat_step, trace);
}
