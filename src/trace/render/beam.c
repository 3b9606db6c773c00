/* A camera's paths find a projector's light with little noise, except where it first meets glass or
 * gloss, or where little of what the camera sees is lit. Light paths go mostly there. */
#include "trace/render/beam.h"

#include "base/math/hash.h"
#include "trace/path/gbuffer.h"

/* As a share of the camera's paths. */
static const float FEWEST_PATHS = 1.f / 32;

/* A bounce that is more peaked than this is glossy. */
static const float GLOSSY = 2;

enum { CAMERA_SAMPLES = 512, MOST_CELLS = 32, CELL_SAMPLES = 16 };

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
    const Image *slide = beam->slide.image;
    SCOPED_IMAGE Image *floats = slide->codes ? image_expanded(ctx, slide) : NULL;
    if (slide->codes && !floats)
        return false;
    beam->slide.image = beam->pattern = image_as_pattern(ctx, floats ? floats : slide, size);
    return beam->pattern != NULL;
}

bool beam_new(Context *ctx, const Pinhole *device, Rgb scale, const Texture *own_slide,
              const Image *pattern, Beam *beam) {
    const size_t pixels = pixel_count(device->size);
    *beam = (Beam){.device = *device,
                   .intensity = PI * scale,
                   .paths = allocate(ctx, pixels, sizeof(float)),
                   .first_path = allocate(ctx, pixels + 1, sizeof(uint64_t))};
    return beam->paths && beam->first_path && choose_slide(ctx, own_slide, pattern, beam);
}

void beam_free(Beam *beam) {
    free(beam->paths);
    free(beam->first_path);
    image_free(beam->pattern);
    mirror_map_free(&beam->mirrors);
}

/* Summed over the channels. It looks near the four corners, where an interpolated slide shows the
 * neighbours too. Returns the total. */
static double find_brightness(const Beam *beam, float *brightness) {
    const Size size = beam->device.size;
    const int corners = beam->slide.kind == TEXTURE_CONSTANT ? 1 : 4;
    double total = 0;
    for (uint32_t y = 0; y < size.height; y++)
        for (uint32_t x = 0; x < size.width; x += LANES) {
            Float sum = ZERO;
            for (int corner = 0; corner < corners; corner++) {
                const Spectrum light = beam_light(
                    beam, (Point2){to_float((Int)(x + lane_numbers())) + (corner & 1 ? 0.8f : 0.2f),
                                   splat((float)y + (corner & 2 ? 0.8f : 0.2f))});
                sum += lanes_abs(light.x) + lanes_abs(light.y) + lanes_abs(light.z);
            }
            FOR_LANES (k, first_lanes(size.width - x))
                total += brightness[(size_t)y * size.width + x + k] = sum[k] / (float)corners;
        }
    return total;
}

/* The share of the camera's view that the beam would light, if nothing cast a shadow. Uneven light
 * counts for less: this is mean^2 / mean square. */
static bool find_lit_share(Context *ctx, const World *world, const Pinhole *camera,
                           const Beam *beam, const float *brightness, double *share) {
    SCOPED_MEMORY SurfaceSample *samples = sample_film(ctx, world, camera, CAMERA_SAMPLES);
    double sum = 0, squares = 0, hits = 0;
    for (size_t k = 0; samples && k < CAMERA_SAMPLES; k++) {
        const GPixel *seen = &samples[k].surface;
        const Vec3 offset = seen->position - beam->device.position;
        Vec2 film;
        hits += seen->footprint > 0;
        if (seen->footprint > 0 && dot(offset, seen->normal) < 0 &&
            pinhole_project(&beam->device, to_local(&beam->device.axes, offset), &film)) {
            const double light = brightness[pixel_index(beam->device.size, film)];
            sum += light, squares += light * light;
        }
    }
    *share = squares > 0 ? sum * sum / squares / hits : 0;
    return samples != NULL;
}

/* The slide in a coarse grid, and how much of each cell's light first meets glass or gloss. */
typedef struct {
    uint32_t side;
    float glossy[MOST_CELLS + 2][MOST_CELLS + 2]; /* With an empty border. */
} Cells;

static bool find_glossy_cells(Context *ctx, const World *world, const Beam *beam, Cells *cells) {
    const Size size = beam->device.size;
    const size_t side = cells->side, across = 4 * side, count = across * across;
    SCOPED_MEMORY uint32_t *pixels = allocate(ctx, count, sizeof(uint32_t));
    SCOPED_MEMORY SurfaceSample *samples = allocate(ctx, count, sizeof(SurfaceSample));
    if (!pixels || !samples)
        return false;
    for (size_t k = 0; k < count; k++)
        pixels[k] = (uint32_t)((2 * (k / across) + 1) * size.height / (2 * across) * size.width +
                               (2 * (k % across) + 1) * size.width / (2 * across));
    if (!sample_surfaces(ctx, &(SurfaceSampling){world, &beam->device, pixels, count, 1, true},
                         samples))
        return false;
    for (size_t k = 0; k < count; k++)
        if (samples[k].peakedness > GLOSSY)
            cells->glossy[1 + k / across / 4][1 + k % across / 4] += 1.f / CELL_SAMPLES;
    return true;
}

/* Samples can miss an outline, so the cells around count too. */
static float glossy_need(const Cells *cells, size_t x, size_t y) {
    float most = 0;
    for (size_t k = 0; k < 9; k++)
        most = max_f(cells->glossy[y + k / 3][x + k % 3], most);
    return sqrtf(most);
}

/* The square of the share of the view below which a beam gets its full light paths. More is slower.
 */
static const double SMALL_BEAM = 0.01;

bool beam_plan_paths(Context *ctx, const World *world, const Pinhole *camera,
                     const Sampling *sampling, Beam *beam) {
    const Size size = beam->device.size;
    const double total = find_brightness(beam, beam->paths);
    const double budget = (double)pixel_count(camera->size) * sampling->spp;
    Cells cells = {(uint32_t)clamp_f((float)sqrt(budget / (64 * CELL_SAMPLES)), 1, MOST_CELLS)};
    double lit = 0;
    if (!find_lit_share(ctx, world, camera, beam, beam->paths, &lit) ||
        (world->bsdf_flags & BSDF_PEAKED && !find_glossy_cells(ctx, world, beam, &cells)))
        return false;
    beam->flux = total * pixel_area(&beam->device);
    const float everywhere = clamp_f((float)(SMALL_BEAM / (lit * lit + 1e-9)), FEWEST_PATHS, 1);
    const double per_brightness = total > 0 && total < INFINITY ? budget / total : 0;

    /* Systematic sampling turns the expected counts into whole ones. */
    double so_far = unit_float((uint32_t)mix_bits(sampling->seed + 1ull));
    for (size_t y = 0, i = 0; y < size.height; y++) {
        float needs[MOST_CELLS] = {0};
        for (size_t cell = 0; cell < cells.side; cell++)
            needs[cell] =
                max_f(glossy_need(&cells, cell, y * cells.side / size.height), everywhere);
        for (uint32_t x = 0; x < size.width; x++, i++) {
            const double paths =
                beam->paths[i] * per_brightness * needs[x * cells.side / size.width];
            so_far += beam->paths[i] = paths > 0 ? (float)fmin(paths, 4e9) : 0;
            beam->first_path[i + 1] = (uint64_t)so_far;
        }
    }
    return true;
}
