/* Gray codes. All of a camera pixel's light is assigned to the one projector pixel that it decodes.
 * T = S K, where S names that pixel, and K spreads it over what the camera pixel covers. */
#include "acquire/codes/gray_code.h"
#include "acquire/session/sanity.h"
#include "acquire/session/session.h"

/* A position with more unsure bits than this comes from bounced light, or from noise. */
enum { MOST_UNSURE = 4, AGREEING_NEIGHBOURS = 2 };

/* Neighbours that are further apart in the projector than this are on different surfaces. */
static const float WIDEST_STEP = 12;

static size_t slide_count(Size projector) { return gray_slide_count(full_gray_code(projector)); }

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size projector = window_size(plan);
    gray_draw(full_gray_code(projector), projector, index, slide);
}

typedef struct {
    const Session *session;
    const Reading *readings;
    float scale; /* Projector pixels per camera pixel, if both cover the same field. At least 1. */
} Map;

static bool is_located(const Map *map, size_t j) {
    const Reading *r = &map->readings[j];
    const Size size = map->session->projector;
    const GrayCode code = full_gray_code(size);
    const int most = MOST_UNSURE + bits_for((uint32_t)map->scale);
    for (int axis = X; axis <= Y; axis++)
        if (r->unsure[axis] > most || (r->unsure[axis] == code.bits[axis] && code.bits[axis] > 0))
            return false;
    return brightness_at(map->session->flood, j) > 0 &&
           (uint32_t)(r->position[X] >> r->unsure[X] << r->unsure[X]) < size.width &&
           (uint32_t)(r->position[Y] >> r->unsure[Y] << r->unsure[Y]) < size.height;
}

static float centre_along(const Reading *reading, int axis) {
    return middle_of(reading->position[axis], reading->unsure[axis]);
}

/* One of the positions that the unsure bits leave open. Neighbours choose different ones. */
static float any_position(const Reading *reading, int axis, size_t pixel, uint32_t extent) {
    const int unsure = reading->unsure[axis];
    const uint32_t first = (uint32_t)reading->position[axis] >> unsure << unsure;
    const uint64_t open = min_size((size_t)1 << unsure, extent - first);
    const uint32_t fraction =
        (uint32_t)pixel * (axis == X ? 0xC13FA9A9u : 0x91E10DA5u); /* Roberts's R2 sequence. */
    return (float)(first + (uint32_t)(open * fraction >> 32));
}

/* A footprint's radius is the distance to the neighbours on the same surface, or the uncertainty of
 * its position if that is larger. False if too few neighbours are on the same surface. */
static bool find_footprint(const Map *map, int x, int y, Footprint *footprint) {
    const Size size = map->session->camera;
    const Reading *own = &map->readings[(size_t)y * size.width + (size_t)x];
    const Vec2 centre = {centre_along(own, X), centre_along(own, Y)};
    const Vec2 vague = {(float)(1 << own->unsure[X]), (float)(1 << own->unsure[Y])};
    Vec2 reach = vague;
    int agreeing = 0, present = 0;
    for (int k = 0; k < 9; k++) {
        const uint32_t u = (uint32_t)(x + k % 3 - 1), v = (uint32_t)(y + k / 3 - 1);
        if (k == 4 || u >= size.width || v >= size.height)
            continue;
        present++;
        const size_t j = (size_t)v * size.width + u;
        const Vec2 step = {centre_along(&map->readings[j], X) - centre.x,
                           centre_along(&map->readings[j], Y) - centre.y};
        if (!is_located(map, j) || fabsf(step.x) > WIDEST_STEP * map->scale + vague.x ||
            fabsf(step.y) > WIDEST_STEP * map->scale + vague.y)
            continue;
        reach = (Vec2){max_f(fabsf(step.x), reach.x), max_f(fabsf(step.y), reach.y)};
        agreeing++;
    }

    const Size projector = map->session->projector;
    const size_t pixel = (size_t)y * size.width + (size_t)x;
    const Vec2 inside = {any_position(own, X, pixel, projector.width),
                         any_position(own, Y, pixel, projector.height)};
    *footprint = (Footprint){pixel_index(projector, inside), reach,
                             own->unsure[X] == 0 && own->unsure[Y] == 0};
    return agreeing >= AGREEING_NEIGHBOURS || agreeing == present;
}

/* At the edge of a bit's stripes, the next bit is lit on both sides. Other patterns, and these in
 * another order, show that at none of the bits. */
static bool reads_as_gray_code(const Reading *readings, Size camera) {
    enum { BITS = 16, FEWEST_EDGES = 24, FEWEST_BITS = 5 };
    size_t judged = 0;
    for (int axis = X; axis <= Y; axis++) {
        size_t edges[BITS] = {0}, lit[BITS] = {0};
        for (size_t k = 0; k < 2 * pixel_count(camera); k++) {
            const size_t j = k / 2, beside = j + (k % 2 ? camera.width : 1);
            if (beside >= pixel_count(camera) || (k % 2 == 0 && beside % camera.width == 0))
                continue;
            const uint32_t p = readings[j].position[axis], q = readings[beside].position[axis];
            const int bit = bits_for((p ^ q) + 1) - 1;
            if (bit > readings[j].unsure[axis] && bit > readings[beside].unsure[axis])
                edges[bit]++, lit[bit] += ((p ^ p >> 1) & (q ^ q >> 1)) >> (bit - 1) & 1;
        }
        for (int bit = 0; bit < BITS; bit++) {
            if (edges[bit] >= FEWEST_EDGES && 8 * lit[bit] > 5 * edges[bit])
                return true;
            judged += edges[bit] >= FEWEST_EDGES;
        }
    }
    return judged < FEWEST_BITS;
}

static bool accepts(Context *ctx, const Plan *plan, Size camera) {
    const size_t pixels = pixel_count(camera);
    return pixels == 0 || pixels > 4 || pixels >= pixel_count(window_size(plan)) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "gray finds one projector pixel for each camera pixel, so a %ux%u camera shows "
                "nothing; use the method hadamard, with a window if the projector is large",
                camera.width, camera.height);
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const Size camera = session->camera;
    const uint32_t pixels = (uint32_t)pixel_count(camera),
                   sources = (uint32_t)pixel_count(session->projector);
    SCOPED_MEMORY Reading *readings = gray_read(ctx, session, full_gray_code(session->projector));
    SCOPED_MEMORY Footprint *footprints = allocate(ctx, pixels, sizeof(Footprint));
    Term *term = &T->terms[T->term_count++];
    *term = (Term){.count = 2};
    if (!readings || !footprints ||
        !matrix_new_sparse(ctx, pixels, sources, pixels, &term->factors[0].matrix))
        return false;

    const bool is_simulated = session->device.rig->known_camera != NULL;
    if (!is_simulated && !reads_as_gray_code(readings, camera))
        return refuse_misfit(ctx, &session->device);

    const Map map = {session, readings, max_f(sqrtf((float)sources / (float)pixels), 1)};
    size_t located = 0;
    for (uint32_t j = 0; j < pixels; j++) {
        const bool found =
            is_located(&map, j) && find_footprint(&map, (int)(j % camera.width),
                                                  (int)(j / camera.width), &footprints[located]);
        const Entry entry =
            entry_of(footprints[located].site, max3(image_rgb(session->flood, j), BLACK));
        matrix_set_row(&term->factors[0].matrix, j, &entry, found);
        located += found;
    }
    if (located == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "no pixel of the photographs reads as a Gray code of a %ux%u projector",
                    session->projector.width, session->projector.height);
    return footprint_matrix(ctx, footprints, located, map.scale, session->projector,
                            &term->factors[1].matrix);
}

const Method GRAY_METHOD = {.name = "gray",
                            .accepts = accepts,
                            .slide_count = slide_count,
                            .draw = draw,
                            .measure = measure};
