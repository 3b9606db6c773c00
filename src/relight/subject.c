#include "relight/subject.h"

/* A sun on the horizon lights the subject, and the ground by way of it alone. */
static const float BRIGHTEST_SHADOW = 100;

/* Of level ground, under soft lights. It samples the middles of small triangles. */
static Rgb soft_irradiance(const Dome *dome, const float *weights) {
    enum { CUTS = 8 };
    Rgb sum = BLACK;
    for (size_t t = 0; t < dome->triangle_count; t++)
        for (int k = 0; k < CUTS * CUTS; k++) {
            const int i = k / CUTS, j = k % CUTS;
            const bool flips = i + j >= CUTS;
            const float u = ((float)(flips ? CUTS - 1 - i : i) + (flips ? 2.f : 1.f) / 3) / CUTS,
                        v = ((float)(flips ? CUTS - 1 - j : j) + (flips ? 2.f : 1.f) / 3) / CUTS;
            const Corners corners = corners_of(dome, t);
            const Vec3 hats = {1 - u - v, u, v}, p = point_between(corners, hats);
            const float measure =
                max_f(p[Y], 0) * determinant(corners) / (2 * CUTS * CUTS * square(dot(p, p)));
            for (size_t corner = 0; corner < 3; corner++)
                sum += load3(weights + 3 * (size_t)dome->triangles[3 * t + corner]) *
                       (hats[corner] * measure);
        }
    return sum;
}

static Rgb dome_irradiance(LightStage stage, const float *weights) {
    const Dome *dome = stage.dome;
    if (stage.T->setup.provenance.soft_lights)
        return soft_irradiance(dome, weights);
    Rgb sum = BLACK;
    for (size_t light = 0; light < dome->lights; light++)
        sum += load3(weights + 3 * light) *
               (float)(dome->solid_angles[light] * max_f(dome_direction(dome, light)[Y], 0));
    return sum;
}

typedef struct {
    const StageTransport *T;
    Image *picture, *shadow;
    const Image *edges; /* The ground's light, where it shares a pixel with the subject. */
    Rgb even;           /* The open ground's radiance, less any of `near`. */
    const Image *near;  /* What near lamps add to that, times the ground's alpha. It may be NULL. */
} Parting;

static void part_pixel(const Parting *p, size_t pixel, float ground) {
    const Rgb whole = image_rgb(p->picture, pixel);
    const float alpha = max_f(image_alpha(p->picture, pixel) - ground, 0);
    const Rgb on_ground =
        alpha > 0 ? min3(positive_part(image_rgb(p->edges, pixel)), whole) : whole;
    const Rgb open = ground * p->even + (p->near ? image_rgb(p->near, pixel) : BLACK);
    Rgb ratio = WHITE;
    for (int c = 0; c < 3; c++)
        ratio[c] = open[c] > 0 ? clamp_f(on_ground[c] / open[c], 0, BRIGHTEST_SHADOW) : 1;
    store3(image_pixel(p->shadow, pixel), 1 + (ratio - 1) * (ground / max_f(1 - alpha, ground)));
    store3(image_pixel(p->picture, pixel), whole - on_ground);
    image_pixel(p->picture, pixel)[3] = alpha;
}

static bool part_tile(Context *ctx, void *job, size_t k) {
    (void)ctx;
    const Parting *p = job;
    const Size size = p->picture->size;
    const Window window = tile_window(size, p->T->tile_ids[k]);
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++) {
            const float ground = ground_alpha(p->T, k, y * TILE_SIDE + x);
            if (ground > 0)
                part_pixel(p, (window.y + y) * size.width + window.x + x, ground);
        }
    return true;
}

bool fill_subject(Context *ctx, Relighter *relighter, const Lighting *lighting,
                  FrameOptions options, Image *subject, Image **shadow) {
    const LightStage stage = relighter->stage;
    const StageSetup *setup = &stage.T->setup;
    if (!has_pass(setup, PASS_GROUND))
        return fill_frame(ctx, relighter, lighting, options, subject);
    SCOPED_MEMORY float *weights = allocate(ctx, setup->lights, sizeof(float[3]));
    SCOPED_IMAGE Image *edges = options.passes[PASS_GROUND] = stage_picture(ctx, stage, 4);
    OpenGround open = {weights};
    options.open = &open;
    if (!weights || !edges || !fill_frame(ctx, relighter, lighting, options, subject))
        return false;

    SCOPED_IMAGE Image *near = NULL;
    options = (FrameOptions){options.draft, options.step, options.keep_hits, .unshadowed = true};
    if (open.varies && !((near = stage_picture(ctx, stage, 4)) &&
                         fill_frame(ctx, relighter, lighting, options, near)))
        return false;

    const Rgb irradiance = dome_irradiance(stage, weights) + (near ? BLACK : open.irradiance);
    *shadow = image_tagged(image_filled(ctx, subject->size, WHITE), subject->primaries);
    Parting parting = {stage.T, subject, *shadow, edges, setup->ground_albedo / PI * irradiance,
                       near};
    return *shadow && parallel_for(ctx, NO_PROGRESS, stage.T->stored_count, part_tile, &parting);
}
