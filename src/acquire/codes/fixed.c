/* Fixed-pattern scanning (Sen et al. 2005): a lattice of pixels is lit together. Gray codes say
 * which of them a camera pixel sees, and that one takes all its light. Light from the others, which
 * includes all bounced light, is put in the wrong place. */
#include "acquire/codes/gray_code.h"
#include "acquire/session/session.h"
#include "transport/projector/triplets.h"

enum { SPACING = 8, SHIFTS = SPACING * SPACING };

/* Light below this share of a pixel's flood is left out. */
static const float NEGLIGIBLE = 1e-3f;

static size_t slide_count(const Plan *plan) {
    return gray_slide_count(full_gray_code(window_size(plan))) + SHIFTS;
}

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size projector = window_size(plan);
    const GrayCode code = full_gray_code(projector);
    if (index < gray_slide_count(code))
        gray_draw(code, projector, index, slide);
    else
        lattice_draw(SPACING, projector, index - gray_slide_count(code), slide);
}

static uint32_t lit_along(const Reading *reading, int axis, size_t phase, uint32_t extent) {
    const int position =
        lattice_nearest(SPACING, phase, min_f((float)reading->position[axis], (float)extent - 1));
    return (uint32_t)(position < 0              ? position + SPACING
                      : position >= (int)extent ? position - SPACING
                                                : position);
}

static bool measure(Context *ctx, Session *session, ProjectorTransport *T) {
    const Size projector = session->projector;
    const uint32_t pixels = (uint32_t)pixel_count(session->camera);
    SCOPED_MEMORY Reading *readings = gray_read(ctx, session, full_gray_code(projector));
    SCOPED(triplets_free) Triplets found = {0};
    for (size_t shift = 0; readings && shift < SHIFTS; shift++) {
        if (!session_shoot(ctx, session))
            return false;
        for (uint32_t j = 0; j < pixels; j++) {
            const Rgb light = image_rgb(session->photo, j);
            const float flood = brightness_at(session->flood, j);
            const uint32_t x = lit_along(&readings[j], X, shift % SPACING, projector.width);
            const uint32_t y = lit_along(&readings[j], Y, shift / SPACING, projector.height);
            if (x < projector.width && y < projector.height &&
                flood > NEGLIGIBLE * session->white &&
                fabsf(brightness(light)) > NEGLIGIBLE * flood &&
                !LIST_PUSH(ctx, &found, (Triplet){y * projector.width + x, entry_of(j, light)}))
                return false;
        }
    }
    T->terms[T->term_count++] = (Term){.count = 1, .factors = {{.transposed = true}}};
    return readings && matrix_from_triplets(ctx, &found, 1, (uint32_t)pixel_count(projector),
                                            pixels, &T->terms[0].factors[0].matrix);
}

const Method FIXED_METHOD = {.name = "fixed",
                             .most_flicker = 0.05f,
                             .most_ambient_flicker = 0.001f,
                             .slide_count = slide_count,
                             .draw = draw,
                             .measure = measure};
