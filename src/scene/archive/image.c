#include "scene/archive/fields.h"

#include "base/math/hash.h"

enum { LARGEST_PALETTE = 1 << 16, SLOTS = 2 * LARGEST_PALETTE };

typedef struct {
    uint32_t count; /* 0 if there are too many values. A pixel's code is then its float's bits. */
    uint32_t values[LARGEST_PALETTE]; /* The floats' bits, in rising order. */
    uint32_t slots[SLOTS];            /* A hash table of places in `values`, from 1. */
} Palette;

static size_t code_size(uint32_t palette_count) {
    return palette_count == 0 ? 4 : palette_count <= 256 ? 1 : 2;
}

/* Green's codes are stored less red's, and blue's less green's. */
static uint32_t base_code(uint32_t channel, uint32_t last_code) {
    return channel == 1 || channel == 2 ? last_code : 0;
}

static Grid grid_of(uint32_t *words, Size size) {
    return (Grid){words, sizeof *words, size.width, size.height};
}

static uint32_t bits_at(const Image *image, size_t pixel, uint32_t channel) {
    uint32_t bits;
    memcpy(&bits, image_pixel(image, pixel) + channel, sizeof bits);
    return bits;
}

/* The slot that holds this value, or the empty one that would. */
static uint32_t *slot_of(Palette *palette, uint32_t bits) {
    size_t slot = mix_bits(bits) % SLOTS;
    while (palette->slots[slot] && palette->values[palette->slots[slot] - 1] != bits)
        slot = (slot + 1) % SLOTS;
    return &palette->slots[slot];
}

static int rising(const void *a, const void *b) {
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static void find_palette(const Image *image, uint32_t channel, Palette *palette) {
    memset(palette->slots, 0, sizeof palette->slots);
    palette->count = 0;
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        const uint32_t bits = bits_at(image, i, channel);
        uint32_t *slot = slot_of(palette, bits);
        if (*slot)
            continue;
        if (palette->count == LARGEST_PALETTE) {
            palette->count = 0;
            return;
        }
        palette->values[palette->count] = bits;
        *slot = ++palette->count;
    }
    qsort(palette->values, palette->count, sizeof(uint32_t), rising);
    memset(palette->slots, 0, sizeof palette->slots);
    for (uint32_t k = 0; k < palette->count; k++)
        *slot_of(palette, palette->values[k]) = k + 1;
}

void put_image(Packer *out, const Image *image) {
    const size_t pixels = pixel_count(image->size);
    put_u32(out, image->size.width);
    put_u32(out, image->size.height);
    put_u8(out, image->channels);
    if (out->hash) {
        put_bytes(out, image->pixels, pixels * image->channels * sizeof(float));
        return;
    }
    SCOPED_MEMORY Palette *palette = allocate(out->ctx, 1, sizeof(Palette));
    SCOPED_MEMORY uint32_t *codes = allocate(out->ctx, 2 * pixels, sizeof(uint32_t));
    out->failed |= !palette || !codes;
    for (uint32_t c = 0; c < image->channels && !out->failed; c++) {
        uint32_t *stored = codes + pixels;
        find_palette(image, c, palette);
        for (size_t i = 0; i < pixels; i++) {
            const uint32_t bits = bits_at(image, i, c);
            const uint32_t code = palette->count ? *slot_of(palette, bits) - 1 : bits;
            stored[i] = code - base_code(c, codes[i]);
            codes[i] = code;
        }
        put_u32(out, palette->count);
        put_grid(out, grid_of(palette->values, (Size){palette->count, 1}), 4);
        put_grid(out, grid_of(stored, image->size), code_size(palette->count));
    }
}

/* `codes` holds the last channel's, and has room for as many again. */
static void take_channel(Unpacker *in, uint32_t channel, uint32_t *codes, Image *image) {
    const uint32_t count = take_u32(in);
    if (!expect(in, count <= LARGEST_PALETTE, "has a palette that is too long"))
        return;
    SCOPED_MEMORY uint32_t *palette = allocate(in->ctx, count, sizeof(uint32_t));
    if (!went_well(in, palette != NULL))
        return;
    const size_t pixels = pixel_count(image->size);
    const uint32_t mask = low_bytes(code_size(count));
    uint32_t *stored = codes + pixels;
    take_grid(in, grid_of(palette, (Size){count, 1}), 4);
    take_grid(in, grid_of(stored, image->size), code_size(count));
    for (size_t i = 0; i < pixels && !in->failed; i++) {
        const uint32_t code = codes[i] = (stored[i] + base_code(channel, codes[i])) & mask;
        if (count == 0 || code < count)
            memcpy(image_pixel(image, i) + channel, count ? &palette[code] : &code, sizeof(float));
        else
            expect(in, false, "has a pixel that is not in its palette");
    }
}

Image *take_image(Unpacker *in) {
    Size size;
    size.width = take_u32(in);
    size.height = take_u32(in);
    const uint32_t channels = (uint32_t)take_number(in, 1);
    const size_t pixels = pixel_count(size);
    if (!expect(in, is_allowed_size(size) && (channels == 3 || channels == 4),
                "has an image of a wrong size") ||
        !expect_bytes(in, pixels * channels) ||
        !reserve_memory(in, (double)pixels * channels * sizeof(float)))
        return NULL;
    SCOPED_IMAGE Image *image = image_new(in->ctx, size, channels);
    SCOPED_MEMORY uint32_t *codes = allocate(in->ctx, 2 * pixels, sizeof(uint32_t));
    if (!went_well(in, image && codes))
        return NULL;
    for (uint32_t c = 0; c < channels; c++)
        take_channel(in, c, codes, image);
    return in->failed ? NULL : TAKE(image);
}
