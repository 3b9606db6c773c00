/* Sharp and bounced light from a fixed list of slides, which all light half of the projector. So
 * they are bright, and an unsteady or unfocused rig does them little harm.
 *
 * 1. The 169 shifts of a lattice, multiplexed. They give each camera pixel's lobes of sharp light.
 * 2. Blocks, multiplexed. They say where each lobe is, and what is left of them is bounced light.
 * 3. If a block is wider than the lattice's tile, Gray codes that say which of its tiles.
 * 4. Grey and coloured squares, for the projector's response. */
#include "acquire/bounce/bounce.h"
#include "acquire/check/check.h"
#include "acquire/codes/gray_code.h"
#include "acquire/multiplex/locate.h"
#include "acquire/multiplex/multiplex.h"

/* A run of 256 pixels would put all of one pixel's values in a few sets of the cache. */
enum { MOST_PHOTOGRAPHS = 300, RUN = 240 };

/* Where each part of the slides starts, and where they end. */
typedef struct {
    size_t blocks, codes, response, end;
} Parts;

static Parts parts_of(const Layout *layout) {
    const size_t blocks = s_order(TILE_PIXELS),
                 codes = blocks + s_order(grid_count(&layout->blocks)),
                 response = codes + 4 * (size_t)layout->bits;
    return (Parts){blocks, codes, response, response + response_slide_count(layout->blocks.pixels)};
}

/* The finest blocks that the budget allows. */
static Layout layout_of(Size projector) {
    for (uint32_t step = grid_of_at_most(projector, MOST_BLOCKS).step;; step++) {
        const Layout layout = {grid_of(projector, step),
                               step > TILE ? bits_for((step + 1) / TILE + 1) : 0};
        if (OPENING_FRAMES + parts_of(&layout).end + CLOSING_FRAMES <= MOST_PHOTOGRAPHS)
            return layout;
    }
}

static size_t slide_count(const Plan *plan) {
    const Layout layout = layout_of(window_size(plan));
    return parts_of(&layout).end;
}

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size size = window_size(plan);
    const Layout layout = layout_of(size);
    const Parts parts = parts_of(&layout);
    if (index >= parts.response) {
        response_draw(size, index - parts.response, slide);
        return;
    }
    const bool is_lattice = index < parts.blocks;
    const uint32_t order = (uint32_t)(is_lattice ? parts.blocks : parts.codes - parts.blocks),
                   step = layout.blocks.step;
    bool lit[MOST_BLOCKS] = {0};
    for (uint32_t source = 0; index < parts.codes && source < order; source++)
        lit[source] =
            s_lights(order, (uint32_t)(is_lattice ? index : index - parts.blocks), source);
    const int code = (int)index - (int)parts.codes, pair = code / 2;
    for (uint32_t y = 0; y < size.height; y++)
        for (uint32_t x = 0; x < size.width; x++)
            *slide++ = is_lattice ? lit[y % TILE * TILE + x % TILE]
                       : code < 0 ? lit[y / step * layout.blocks.squares.width + x / step]
                                  : code_lights(&layout, (int)(pair % 2 == X ? x : y), pair / 2) ^
                                        (code & 1);
}

typedef struct {
    const Session *session;
    Layout layout;
    Multiplex lattice, blocks;
    Bounce bounce;
    Triplets *direct; /* A list for each row of cells. */
} Robust;

static void robust_free(Robust *robust) {
    multiplex_free(&robust->lattice);
    multiplex_free(&robust->blocks);
    for (size_t y = 0; robust->direct && y < robust->bounce.cells.squares.height; y++)
        triplets_free(&robust->direct[y]);
    free(robust->direct);
    bounce_free(&robust->bounce);
}

static bool add_lobe(Context *ctx, Size size, uint32_t j, const Lobe *lobe, const Place places[2],
                     Triplets *direct) {
    for (const Tap *tap = lobe->taps; tap < lobe->taps + lobe->count; tap++) {
        const float first = first_share(places, tap->light),
                    shares[2] = {first, places[0].share + places[1].share - first};
        for (int k = 0; k < 2; k++) {
            const uint32_t x = (uint32_t)(places[k].at[X] + tap->offset[X]),
                           y = (uint32_t)(places[k].at[Y] + tap->offset[Y]);
            if (shares[k] > 0 && x < size.width && y < size.height &&
                !LIST_PUSH(ctx, direct,
                           (Triplet){y * size.width + x, entry_of(j, shares[k] * tap->light)}))
                return false;
        }
    }
    return true;
}

static bool add_direct(Context *ctx, const Robust *robust, size_t j, const Rgb *shifts,
                       Evidence *evidence, Triplets *direct) {
    Lobe lobes[MOST_LOBES];
    Place places[MOST_LOBES][2];
    const size_t count = find_lobes(shifts, 1e-4f * robust->session->white, lobes);
    locate_lobes(&robust->layout, lobes, count, evidence, places);
    for (size_t k = 0; k < count; k++)
        if (!add_lobe(ctx, robust->session->projector, (uint32_t)j, &lobes[k], places[k], direct))
            return false;
    return true;
}

static bool solve_run(Context *ctx, const Robust *robust, size_t first, size_t count,
                      Triplets *direct) {
    const Session *session = robust->session;
    const Parts parts = parts_of(&robust->layout);
    SCOPED_MEMORY float *shifts = multiplex_read(ctx, session, &robust->lattice, first, count);
    SCOPED_MEMORY float *blocks = multiplex_read(ctx, session, &robust->blocks, first, count);
    SCOPED_MEMORY float *codes =
        allocate(ctx, (parts.response - parts.codes + 1) * count, sizeof(float[3]));
    if (!shifts || !blocks || !codes)
        return false;
    for (size_t code = 0; code < parts.response - parts.codes; code++)
        if (!session_read(ctx, session, OPENING_FRAMES + parts.codes + code, first, count,
                          codes + 3 * code * count))
            return false;

    Rgb in_cell[MOST_BLOCKS] = {0};
    for (size_t k = 0; k < count; k++) {
        Rgb own_shifts[TILE_PIXELS];
        Evidence evidence;
        const uint32_t cell = grid_square(&robust->bounce.cells, first + k);
        for (size_t shift = 0; shift < TILE_PIXELS; shift++)
            own_shifts[shift] = load3(shifts + 3 * (shift * count + k));
        for (size_t block = 0; block < robust->blocks.sources; block++)
            in_cell[block] += evidence.blocks[block] = load3(blocks + 3 * (block * count + k));
        const bool ends_cell =
            k + 1 == count || grid_square(&robust->bounce.cells, first + k + 1) != cell;
        for (size_t block = 0; ends_cell && block < robust->blocks.sources; block++)
            bounce_row(&robust->bounce, block)[cell] += in_cell[block], in_cell[block] = BLACK;
        for (size_t pair = 0; pair < 2 * (size_t)robust->layout.bits; pair++)
            evidence.codes[pair % 2][pair / 2] = load3(codes + 3 * (2 * pair * count + k)) -
                                                 load3(codes + 3 * ((2 * pair + 1) * count + k));
        if (!add_direct(ctx, robust, first + k, own_shifts, &evidence, direct))
            return false;
    }
    return true;
}

static bool solve_row_of_cells(Context *ctx, void *job, size_t row) {
    const Robust *robust = job;
    const Size camera = robust->session->camera;
    const size_t length = (size_t)robust->bounce.cells.step * camera.width,
                 end = min_size((row + 1) * length, pixel_count(camera));
    for (size_t first = row * length; first < end; first += RUN)
        if (!solve_run(ctx, robust, first, min_size(RUN, end - first), &robust->direct[row]))
            return false;
    return true;
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    SCOPED(robust_free) Robust robust = {session, layout_of(session->projector)};
    const Parts parts = parts_of(&robust.layout);
    if (!multiplex_new(ctx, session, OPENING_FRAMES, TILE_PIXELS, true, &robust.lattice) ||
        !multiplex_new(ctx, session, OPENING_FRAMES + parts.blocks,
                       grid_count(&robust.layout.blocks), false, &robust.blocks) ||
        !bounce_new(ctx, robust.layout.blocks, session->camera, &robust.bounce))
        return false;
    const size_t rows = robust.bounce.cells.squares.height;
    robust.direct = allocate(ctx, rows, sizeof(Triplets));
    return robust.direct &&
           parallel_for(ctx, (Progress){"Finding T", 0, 0.9}, rows, solve_row_of_cells, &robust) &&
           direct_and_bounce(ctx, session, robust.direct, rows, &robust.bounce, T) &&
           fit_response(ctx, session, OPENING_FRAMES + parts.response, T);
}

const Method ROBUST_METHOD = {.name = "robust",
                              .judges_dual = true,
                              .is_default = true,
                              .is_checked = true,
                              .reads_bands = true,
                              .most_flicker = 0.1f,
                              .most_ambient_flicker = 0.02f,
                              .slide_count = slide_count,
                              .draw = draw,
                              .measure = measure};
