/* Sharp direct light and smooth bounced light, from a fixed list of slides.
 *
 * 1. A lattice, at each of its shifts. Bounced light hardly changes between them, so what stands
 *    out of a camera pixel's 36 values is its direct light (after Nayar et al. 2006).
 * 2. Fine Gray codes, which bounced light cannot mislead. They repeat every block or two.
 * 3. Blocks, one at a time. The brightest says which period a camera pixel sees. What is left of
 *    their photographs without the direct light is the bounced light. */
#include "acquire/bounce/bounce.h"
#include "acquire/codes/gray_code.h"
#include "acquire/session/session.h"
#include "image/compare.h"
#include "transport/projector/triplets.h"

enum { SPACING = 6, SHIFTS = SPACING * SPACING, MOST_BLOCKS = 196 };

/* Direct light stands out by this many standard deviations. Next to the peak, fewer will do. */
static const float PEAK_DEVIATIONS = 6, FLANK_DEVIATIONS = 3;

static Grid blocks_of(Size projector) { return grid_of_at_most(projector, MOST_BLOCKS); }

/* The lattice gives the last bit. */
static GrayCode code_of(Size projector) {
    const int bits = bits_for(blocks_of(projector).step * 3 / 2 + SPACING);
    return (GrayCode){{bits, bits}, 1};
}

static size_t slide_count(const Plan *plan) {
    const Size projector = window_size(plan);
    const Grid blocks = blocks_of(projector);
    return SHIFTS + gray_slide_count(code_of(projector)) + grid_count(&blocks);
}

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size projector = window_size(plan);
    const Grid blocks = blocks_of(projector);
    const size_t first_block = SHIFTS + gray_slide_count(code_of(projector));
    if (index < SHIFTS) {
        lattice_draw(SPACING, projector, index, slide);
    } else if (index < first_block) {
        gray_draw(code_of(projector), projector, index - SHIFTS, slide);
    } else {
        memset(slide, 0, pixel_count(projector));
        grid_light(&blocks, (uint32_t)(index - first_block), slide);
    }
}

/* Only the signs of the codes go into T. */
static Frames spare_frames(const Plan *plan) {
    return (Frames){OPENING_FRAMES + SHIFTS, gray_slide_count(code_of(window_size(plan)))};
}

typedef struct {
    float light;
    uint32_t block;
} Brightest;

typedef struct {
    Session *session;
    Half *lattice; /* [shift][camera pixel][channel], over white. */
    Reading *readings;
    Brightest *brightest;
    Bounce bounce;
    Triplets *direct; /* A list for each row of the camera. */
} Hybrid;

static void hybrid_free(Hybrid *hybrid) {
    free(hybrid->lattice);
    free(hybrid->readings);
    free(hybrid->brightest);
    bounce_free(&hybrid->bounce);
    for (size_t y = 0; hybrid->direct && y < hybrid->session->camera.height; y++)
        triplets_free(&hybrid->direct[y]);
    free(hybrid->direct);
}

static bool shoot_lattice(Context *ctx, Hybrid *hybrid) {
    Session *session = hybrid->session;
    const size_t values = 3 * pixel_count(session->camera);
    hybrid->lattice = allocate(ctx, SHIFTS * values, sizeof(Half));
    for (size_t shift = 0; shift < SHIFTS; shift++) {
        if (!hybrid->lattice || !session_shoot(ctx, session))
            return false;
        const float gain = 1 / session->white;
        for (size_t k = 0; k < values; k++)
            hybrid->lattice[shift * values + k] = float_to_half(session->photo->pixels[k] * gain);
    }
    return true;
}

static bool shoot_blocks(Context *ctx, Hybrid *hybrid) {
    Session *session = hybrid->session;
    Bounce *bounce = &hybrid->bounce;
    hybrid->brightest = allocate(ctx, pixel_count(session->camera), sizeof(Brightest));
    if (!hybrid->brightest ||
        !bounce_new(ctx, blocks_of(session->projector), session->camera, bounce))
        return false;
    for (uint32_t block = 0; block < grid_count(&bounce->blocks); block++) {
        if (!session_shoot(ctx, session))
            return false;
        for (size_t j = 0; j < pixel_count(session->camera); j++) {
            const Rgb light = image_rgb(session->photo, j);
            bounce_row(bounce, block)[grid_square(&bounce->cells, j)] += light;
            if (sum3(light) > hybrid->brightest[j].light)
                hybrid->brightest[j] = (Brightest){sum3(light), block};
        }
    }
    return true;
}

/* A camera pixel's direct light at each shift. */
typedef struct {
    Rgb light[SHIFTS];
    size_t peak;
    float noise;
} LatticeFootprint;

static void separate_direct(const Hybrid *hybrid, size_t j, LatticeFootprint *footprint) {
    const size_t pixels = pixel_count(hybrid->session->camera);
    float levels[SHIFTS], sorted[SHIFTS];
    footprint->peak = 0;
    for (size_t shift = 0; shift < SHIFTS; shift++) {
        const Half *stored = hybrid->lattice + 3 * (shift * pixels + j);
        footprint->light[shift] =
            hybrid->session->white *
            (Rgb){half_to_float(stored[0]), half_to_float(stored[1]), half_to_float(stored[2])};
        sorted[shift] = levels[shift] = brightness(footprint->light[shift]);
        footprint->peak = levels[shift] > levels[footprint->peak] ? shift : footprint->peak;
    }
    const float median = percentile(sorted, SHIFTS, 0.5);
    for (size_t shift = 0; shift < SHIFTS; shift++)
        sorted[shift] = fabsf(levels[shift] - median);
    footprint->noise =
        max_f(1.48f * percentile(sorted, SHIFTS, 0.5), 1e-4f * hybrid->session->white);

    /* The shifts that do not stand out have only the bounced light. Half are within this bound. */
    Rgb bounced = BLACK;
    float count = 0;
    for (size_t shift = 0; shift < SHIFTS; shift++)
        if (fabsf(levels[shift] - median) <= FLANK_DEVIATIONS * footprint->noise) {
            bounced += footprint->light[shift];
            count++;
        }
    for (size_t shift = 0; shift < SHIFTS; shift++)
        footprint->light[shift] -= bounced / count;
}

/* The block says roughly where the peak is, the code says to within a pixel or two, and the lattice
 * says exactly. The code and the lattice are periodic, and the coarser one picks the period. */
static float peak_along(const Hybrid *hybrid, size_t j, int axis, size_t phase, int code_bits) {
    const Grid *blocks = &hybrid->bounce.blocks;
    const uint32_t block = hybrid->brightest[j].block, index = axis == X
                                                                   ? block % blocks->squares.width
                                                                   : block / blocks->squares.width;
    const float rough = ((float)index + 0.5f) * (float)blocks->step - 0.5f;
    const int coded = lattice_nearest(1u << code_bits, hybrid->readings[j].position[axis], rough);
    return (float)lattice_nearest(SPACING, phase, (float)coded + 0.5f);
}

static bool find_direct_in_row(Context *ctx, void *job, size_t row) {
    const Hybrid *hybrid = job;
    const Size projector = hybrid->session->projector, camera = hybrid->session->camera;
    const int code_bits = code_of(projector).bits[X];
    for (size_t j = row * camera.width; j < (row + 1) * camera.width; j++) {
        LatticeFootprint footprint;
        separate_direct(hybrid, j, &footprint);
        if (!(brightness(footprint.light[footprint.peak]) > PEAK_DEVIATIONS * footprint.noise))
            continue;
        const Vec2 peak = {peak_along(hybrid, j, X, footprint.peak % SPACING, code_bits),
                           peak_along(hybrid, j, Y, footprint.peak / SPACING, code_bits)};
        for (size_t shift = 0; shift < SHIFTS; shift++) {
            const uint32_t x = (uint32_t)lattice_nearest(SPACING, shift % SPACING, peak.x);
            const uint32_t y = (uint32_t)lattice_nearest(SPACING, shift / SPACING, peak.y);
            if (x < projector.width && y < projector.height &&
                brightness(footprint.light[shift]) > FLANK_DEVIATIONS * footprint.noise &&
                !LIST_PUSH(ctx, &hybrid->direct[row],
                           (Triplet){y * projector.width + x,
                                     entry_of((uint32_t)j, footprint.light[shift])}))
                return false;
        }
    }
    return true;
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const Size camera = session->camera;
    SCOPED(hybrid_free)
    Hybrid hybrid = {.session = session, .direct = allocate(ctx, camera.height, sizeof(Triplets))};
    if (!hybrid.direct || !shoot_lattice(ctx, &hybrid))
        return false;
    hybrid.readings = gray_read(ctx, session, code_of(session->projector));
    if (!hybrid.readings || !shoot_blocks(ctx, &hybrid) ||
        !bounce_match_flood(ctx, session, &hybrid.bounce) ||
        !parallel_for(ctx, NO_PROGRESS, camera.height, find_direct_in_row, &hybrid))
        return false;
    release_memory(&hybrid.lattice);
    return direct_and_bounce(ctx, session, hybrid.direct, camera.height, &hybrid.bounce, T);
}

const Method HYBRID_METHOD = {.name = "hybrid",
                              .judges_dual = true,
                              .most_flicker = 0.05f,
                              .most_ambient_flicker = 0.005f,
                              .spare_frames = spare_frames,
                              .slide_count = slide_count,
                              .draw = draw,
                              .measure = measure};
