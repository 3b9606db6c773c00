#include "scene/archive/fields.h"

#include "base/os/resources.h"

#include <xxhash.h>

/* Asking the system is slow, and any machine has this much. */
static const double MEMORY_BETWEEN_CHECKS = 16e6;

void packer_free(Packer *out) {
    release_memory(&out->bytes.items);
    for (size_t i = 0; i < out->blocks.count; i++)
        bytes_free(&out->blocks.items[i]);
    release_memory(&out->blocks.items);
    XXH3_freeState(out->hash);
}

bool packer_finish(Packer *out, Bytes *bytes) {
    if (out->failed || !reallocate(out->ctx, &out->bytes.items, out->bytes.count, 1))
        return false;
    *bytes = (Bytes){TAKE(out->bytes.items), out->bytes.count};
    return true;
}

/* The place of `size` more bytes, or NULL. */
static uint8_t *extend(Packer *out, size_t size) {
    if (out->shrinks)
        blocks_deflate(out);
    const size_t end = out->bytes.count + size;
    if (!out->failed && end >= out->bytes.capacity) {
        out->bytes.capacity = end + end / 4 + 1;
        out->failed = !reallocate(out->ctx, &out->bytes.items, out->bytes.capacity, 1);
    }
    if (out->failed)
        return NULL;
    out->bytes.count = end;
    return out->bytes.items + end - size;
}

void put_bytes(Packer *out, const void *data, size_t size) {
    if (out->hash) {
        XXH3_64bits_update(out->hash, data, size);
        return;
    }
    uint8_t *place = extend(out, size);
    if (place)
        memcpy(place, data, size);
}

void put_number(Packer *out, uint64_t number, size_t size) {
    uint8_t bytes[sizeof number];
    for (size_t k = 0; k < size; k++)
        bytes[k] = (uint8_t)(number >> 8 * k);
    put_bytes(out, bytes, size);
}

void put_float(Packer *out, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_number(out, bits, sizeof bits);
}

void put_double(Packer *out, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_number(out, bits, sizeof bits);
}

void put_colour(Packer *out, Rgb colour) {
    for (int c = 0; c < 3; c++)
        put_float(out, colour[c]);
}

void put_transform(Packer *out, const Transform *transform) {
    for (int i = 0; i < 12; i++)
        put_double(out, transform->m[i / 4][i % 4]);
}

void put_text(Packer *out, const char *text) {
    put_u8(out, strlen(text));
    put_bytes(out, text, strlen(text));
}

static uint32_t word_at(const Grid *grid, size_t index) {
    uint32_t word;
    memcpy(&word, (const char *)grid->first + index * grid->stride, sizeof word);
    return word;
}

static void hash_grid(Packer *out, const Grid *grid, size_t count) {
    enum { RUN = 1024 };
    uint32_t words[RUN];
    for (size_t first = 0; first < count; first += RUN) {
        const size_t length = min_size(RUN, count - first);
        for (size_t i = 0; i < length; i++)
            words[i] = word_at(grid, first + i);
        put_bytes(out, words, length * sizeof *words);
    }
}

/* A word's rise from the one above it is stored as its change from the last word's rise. */
void put_grid(Packer *out, Grid grid, size_t size) {
    const size_t count = grid.width * grid.height;
    if (out->hash) {
        hash_grid(out, &grid, count);
        return;
    }
    uint8_t *planes = extend(out, count * size);
    for (size_t y = 0, i = 0; planes && y < grid.height; y++) {
        uint32_t last_rise = 0;
        for (size_t x = 0; x < grid.width; x++, i++) {
            const uint32_t rise = word_at(&grid, i) - (y ? word_at(&grid, i - grid.width) : 0);
            const uint32_t change = rise - last_rise, sign = change >> (8 * size - 1) & 1;
            const uint32_t code = change << 1 ^ -sign; /* 0, -1, 1, -2 become 0, 1, 2, 3. */
            for (size_t k = 0; k < size; k++)
                planes[k * count + i] = (uint8_t)(code >> 8 * k);
            last_rise = rise;
        }
    }
}

bool expect(Unpacker *in, bool holds, const char *flaw) {
    if (!holds && !in->failed)
        record_failure(in->ctx, LUMAT_ERROR_FORMAT, "%s: the file is damaged: its scene %s",
                       in->name, flaw);
    return went_well(in, holds);
}

bool expect_bytes(Unpacker *in, uint64_t size) {
    return expect(in, size <= bytes_left(in), "is cut off");
}

bool expect_end(Unpacker *in) { return expect(in, bytes_left(in) == 0, "has bytes past its end"); }

bool reserve_memory(Unpacker *in, double bytes) {
    in->memory += bytes;
    if (in->failed || in->memory < in->checked_memory + MEMORY_BETWEEN_CHECKS)
        return !in->failed;
    in->checked_memory = in->memory;
    return went_well(in, check_memory(in->ctx, in->name, in->memory));
}

const uint8_t *take_bytes(Unpacker *in, size_t size) {
    if (!expect_bytes(in, size) || (size > in->rest.size && !blocks_inflate(in, size)))
        return NULL;
    const uint8_t *data = in->rest.data;
    in->rest = (Bytes){data + size, in->rest.size - size};
    return data;
}

uint64_t take_number(Unpacker *in, size_t size) {
    const uint8_t *data = take_bytes(in, size);
    uint64_t number = 0;
    for (size_t k = 0; data && k < size; k++)
        number |= (uint64_t)data[k] << 8 * k;
    return number;
}

uint32_t take_choice(Unpacker *in, uint32_t last, const char *flaw) {
    const uint32_t choice = (uint32_t)take_number(in, 1);
    return expect(in, choice <= last, flaw) ? choice : 0;
}

bool take_flag(Unpacker *in) { return take_choice(in, 1, "has a flag that is neither 0 nor 1"); }

float take_float(Unpacker *in) {
    const uint32_t bits = take_u32(in);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

double take_double(Unpacker *in) {
    const uint64_t bits = take_number(in, sizeof bits);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

Rgb take_colour(Unpacker *in) {
    Rgb colour = BLACK;
    for (int c = 0; c < 3; c++)
        colour[c] = take_float(in);
    return colour;
}

Transform take_transform(Unpacker *in) {
    Transform transform;
    for (int i = 0; i < 12; i++)
        transform.m[i / 4][i % 4] = take_double(in);
    return transform;
}

void take_text(Unpacker *in, char *text, size_t room) {
    const size_t size = take_choice(in, (uint32_t)room - 1, "has a name that is too long");
    const uint8_t *data = take_bytes(in, size);
    memset(text, 0, room);
    if (data && expect(in, !memchr(data, 0, size), "has a name with a zero byte"))
        memcpy(text, data, size);
}

void take_grid(Unpacker *in, Grid grid, size_t size) {
    const size_t count = grid.width * grid.height;
    const uint8_t *planes = take_bytes(in, count * size);
    for (size_t y = 0, i = 0; planes && y < grid.height; y++) {
        uint32_t rise = 0;
        for (size_t x = 0; x < grid.width; x++, i++) {
            uint32_t code = 0;
            for (size_t k = 0; k < size; k++)
                code |= (uint32_t)planes[k * count + i] << 8 * k;
            rise += code >> 1 ^ -(code & 1);
            const uint32_t above = y ? word_at(&grid, i - grid.width) : 0;
            const uint32_t word = (above + rise) & low_bytes(size);
            memcpy((char *)grid.first + i * grid.stride, &word, sizeof word);
        }
    }
}

uint32_t take_count(Unpacker *in, size_t item_memory) {
    const uint32_t count = take_u32(in);
    return expect_bytes(in, count) && reserve_memory(in, (double)count * (double)item_memory)
               ? count
               : 0;
}
