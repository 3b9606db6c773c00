/* Gray codes, each followed by its inverse, as OpenCV shows them. */
#include "acquire/codes/gray_code.h"
#include "acquire/decode/decode.h"

static size_t slide_count(const Plan *plan) {
    return gray_slide_count(full_gray_code(window_size(plan)));
}

static void draw(const Plan *plan, size_t index, uint8_t *slide) {
    const Size projector = window_size(plan);
    gray_draw(full_gray_code(projector), projector, index, slide);
}

const Method GRAY_METHOD = {.name = "gray",
                            .reads_bands = true,
                            .accepts = can_decode,
                            .slide_count = slide_count,
                            .draw = draw,
                            .measure = decode_slides};
