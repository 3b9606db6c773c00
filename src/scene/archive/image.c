#include "scene/archive/fields.h"

#include "base/math/hash.h"

enum { LARGEST_PALETTE = 1 << 16, SLOTS = 2 * LARGEST_PALETTE };

typedef struct {
    uint32_t count; /* 0 if there are too many values. A pixel's code is then its float's bits. */
    uint32_t values[LARGEST_PALETTE]; /* The floats' bits, in rising order. */
    uint32_t slots[SLOTS];            /* A hash table of places in `values`, from 1. */
    uint32_t places[PALETTE_SIZE];    /* Of a coded image's own codes. */
} Palette;

static size_t code_size(uint32_t palette_count) {
    return palette_count == 0 ? 4 : palette_count <= 256 ? 1 : 2;
}

/* Green's codes are stored less red's, and blue's less green's. */
static bool has_base(uint32_t channel) { return channel == 1 || channel == 2; }

static Grid grid_of(uint32_t *words, Size size) {
    return (Grid){words, sizeof *words, size.width, size.height};
}

static uint32_t bits_at(const Image *floats, size_t pixel, uint32_t channel) {
    uint32_t bits;
    memcpy(&bits, image_pixel(floats, pixel) + channel, sizeof bits);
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
    bool is_used[PALETTE_SIZE] = {0};
    for (size_t i = 0; image->codes && i < pixel_count(image->size); i++)
        is_used[image->codes[i * image->channels + channel]] = true;
    const Image *floats = values_of(image);
    memset(palette->slots, 0, sizeof palette->slots);
    palette->count = 0;
    for (size_t i = 0; i < pixel_count(floats->size); i++) {
        const uint32_t bits = bits_at(floats, i, channel);
        uint32_t *slot = slot_of(palette, bits);
        if (*slot || (image->codes && !is_used[i]))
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
    for (size_t code = 0; image->codes && code < PALETTE_SIZE; code++)
        palette->places[code] = *slot_of(palette, bits_at(floats, code, channel)) - 1;
}

static uint32_t code_at(const Image *image, size_t pixel, uint32_t channel, Palette *palette) {
    if (image->codes)
        return palette->places[image->codes[pixel * image->channels + channel]];
    const uint32_t bits = bits_at(image, pixel, channel);
    return palette->count ? *slot_of(palette, bits) - 1 : bits;
}

/* A scene's identity is that of its values, however they are held. */
static void hash_values(Packer *out, const Image *image) {
    enum { RUN = 1024 };
    float room[4 * RUN];
    for (size_t first = 0; first < pixel_count(image->size); first += RUN) {
        const size_t count = min_size(RUN, pixel_count(image->size) - first);
        put_bytes(out, image_run(image, first, count, room),
                  count * image->channels * sizeof(float));
    }
}

void put_image(Packer *out, const Image *image) {
    const size_t pixels = pixel_count(image->size);
    put_u32(out, image->size.width);
    put_u32(out, image->size.height);
    put_u8(out, image->channels);
    if (out->hash) {
        hash_values(out, image);
        return;
    }
    SCOPED_MEMORY Palette *palettes = allocate(out->ctx, 2, sizeof(Palette));
    SCOPED_MEMORY uint32_t *stored = allocate(out->ctx, pixels, sizeof(uint32_t));
    out->failed |= !palettes || !stored;
    for (uint32_t c = 0; c < image->channels && !out->failed; c++) {
        Palette *own = &palettes[c % 2], *last = &palettes[1 - c % 2];
        find_palette(image, c, own);
        for (size_t i = 0; i < pixels; i++)
            stored[i] =
                code_at(image, i, c, own) - (has_base(c) ? code_at(image, i, c - 1, last) : 0);
        put_u32(out, own->count);
        put_grid(out, grid_of(own->values, (Size){own->count, 1}), 4);
        put_grid(out, grid_of(stored, image->size), code_size(own->count));
    }
}

/* The image stays coded until a channel has too many values. From then on `codes` holds the last
 * channel's. It has room for as many again. */
static void take_channel(Unpacker *in, uint32_t channel, uint32_t *codes, Image **held) {
    const uint32_t count = take_u32(in);
    if (!expect(in, count <= LARGEST_PALETTE, "has a palette that is too long"))
        return;
    SCOPED_MEMORY uint32_t *palette = allocate(in->ctx, count, sizeof(uint32_t));
    const size_t pixels = pixel_count((*held)->size), channels = (*held)->channels;
    const bool expands = (*held)->codes && code_size(count) > 1;
    if (expands && has_base(channel))
        for (size_t i = 0; i < pixels; i++)
            codes[i] = (*held)->codes[i * channels + channel - 1];
    if (!went_well(in, palette && (!expands || image_expand(in->ctx, held))))
        return;
    const Image *image = *held;
    const uint32_t mask = low_bytes(code_size(count));
    uint32_t *stored = codes + pixels;
    take_grid(in, grid_of(palette, (Size){count, 1}), 4);
    take_grid(in, grid_of(stored, image->size), code_size(count));
    for (size_t code = 0; image->codes && code < count; code++)
        memcpy(image_pixel(image->palette, code) + channel, &palette[code], sizeof(float));
    for (size_t i = 0; i < pixels && !in->failed; i++) {
        const uint32_t base = !has_base(channel) ? 0
                              : image->codes     ? image->codes[i * channels + channel - 1]
                                                 : codes[i],
                       code = (stored[i] + base) & mask;
        if (count > 0 && code >= count) {
            expect(in, false, "has a pixel that is not in its palette");
        } else if (image->codes) {
            image->codes[i * channels + channel] = (uint8_t)code;
        } else {
            codes[i] = code;
            memcpy(image_pixel(image, i) + channel, count ? &palette[code] : &code, sizeof(float));
        }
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
    SCOPED_IMAGE Image *image = coded_image_new(in->ctx, size, channels);
    SCOPED_MEMORY uint32_t *codes = allocate(in->ctx, 2 * pixels, sizeof(uint32_t));
    if (!went_well(in, image && codes))
        return NULL;
    for (uint32_t c = 0; c < channels && !in->failed; c++)
        take_channel(in, c, codes, &image);
    return in->failed ? NULL : TAKE(image);
}
