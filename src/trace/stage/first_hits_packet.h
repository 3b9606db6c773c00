/* How FirstHits keeps a packet of vertices: a header, and then the words of its Paths. A word that
 * all lanes share is kept once, which halves the memory. */
#pragma once

#include "trace/path/paths.h"

/* Such a path's slot is its pixel in the tile, plus this times its number in the pixel. */
enum { SLOTS_PER_PATH = 256 };

typedef struct {
    uint32_t material; /* Or medium_queue(). */
    int32_t depth;
    uint32_t at_exit; /* The vertices are the ends of walks. */
    uint32_t count;   /* The lanes after these repeat the first. */
    uint32_t varying; /* A bit for each word. */
} PacketHeader;

enum {
    HEADER_WORDS = sizeof(PacketHeader) / sizeof(uint32_t),
    MOST_PACKET_WORDS = HEADER_WORDS + PATH_WORDS * LANES
};
_Static_assert(PATH_WORDS <= 32, "a bit for each word");

/* Returns how many words it wrote. */
INLINE size_t packet_write(PacketHeader header, const Paths *paths,
                           uint32_t words[MOST_PACKET_WORDS]) {
    size_t count = HEADER_WORDS;
    for (size_t i = 0; i < PATH_WORDS; i++) {
        const UInt word = ((const Words *)paths)[i];
        const bool varies = any(word != word[0]);
        store_uints(words + count, word);
        count += varies ? LANES : 1;
        header.varying |= (uint32_t)varies << i;
    }
    memcpy(words, &header, sizeof header);
    return count;
}

/* Returns the next packet. */
INLINE const uint32_t *packet_read(const uint32_t *words, PacketHeader *header, Paths *paths) {
    memcpy(header, words, sizeof *header);
    words += HEADER_WORDS;
    for (size_t i = 0; i < PATH_WORDS; i++) {
        const bool varies = header->varying >> i & 1;
        ((Words *)paths)[i] = varies ? load_uints(words) : splat_uint(*words);
        words += varies ? LANES : 1;
    }
    return words;
}
