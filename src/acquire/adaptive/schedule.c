#include "acquire/adaptive/schedule.h"

#include "base/math/vector.h"

void light_table_free(LightTable *table) {
    free(table->blocks.items);
    free(table->lit.items);
    *table = (LightTable){0};
}

static int by_size(const void *a, const void *b) {
    const Block *first = a, *second = b;
    if (first->count != second->count)
        return first->count < second->count ? 1 : -1;
    return (first->square > second->square) - (first->square < second->square);
}

static int by_colour(const void *a, const void *b) {
    const Block *first = a, *second = b;
    return first->colour != second->colour
               ? (first->colour > second->colour) - (first->colour < second->colour)
               : by_size(a, b);
}

enum { WORD = 64 };
static const uint32_t UNCOLOURED = UINT32_MAX;

/* A new colour only if no old one is free. Even loads keep the crosstalk low in every photograph.
 */
static int least_loaded(uint64_t free_colours, const size_t loads[WORD]) {
    int best = __builtin_ctzll(free_colours);
    for (int bit = best + 1; bit < WORD && loads[bit] > 0; bit++)
        if (free_colours >> bit & 1 && loads[bit] < loads[best])
            best = bit;
    return best;
}

/* Gives each uncoloured block one of 64 colours that none of its pixels has, if there is one.
 * Returns how many blocks are left. */
static size_t colour_with_word(LightTable *table, uint32_t first_colour, uint64_t *colours_at,
                               size_t *colours) {
    size_t left = 0, loads[WORD] = {0};
    for (Block *block = table->blocks.items; block < table->blocks.items + table->blocks.count;
         block++) {
        if (block->colour != UNCOLOURED)
            continue;
        const Lit *lit = table->lit.items + block->first;
        uint64_t used = 0;
        for (size_t k = 0; k < block->count && ~used; k++)
            used |= colours_at[lit[k].pixel];
        if (!~used) {
            left++;
            continue;
        }
        const int bit = least_loaded(~used, loads);
        loads[bit]++;
        for (size_t k = 0; k < block->count; k++)
            colours_at[lit[k].pixel] |= 1ull << bit;
        block->colour = first_colour + (uint32_t)bit;
        *colours = block->colour < *colours ? *colours : block->colour + 1;
    }
    return left;
}

/* Drops all light below twice the faintest, and the blocks that have none left. */
static void drop_faintest(LightTable *table) {
    float faintest = INFINITY;
    for (const Block *block = table->blocks.items;
         block < table->blocks.items + table->blocks.count; block++)
        for (size_t k = 0; k < block->count; k++)
            faintest = min_f(table->lit.items[block->first + k].light, faintest);
    size_t blocks = 0;
    for (size_t b = 0; b < table->blocks.count; b++) {
        Block block = table->blocks.items[b];
        Lit *lit = table->lit.items + block.first;
        size_t kept = 0;
        for (size_t k = 0; k < block.count; k++)
            if (lit[k].light > 2 * faintest)
                lit[kept++] = lit[k];
        block.count = kept;
        if (kept > 0)
            table->blocks.items[blocks++] = block;
    }
    table->blocks.count = blocks;
}

bool colour_blocks(Context *ctx, LightTable *table, size_t camera_pixels, size_t most,
                   size_t *colours) {
    SCOPED_MEMORY uint64_t *colours_at = allocate(ctx, camera_pixels, sizeof(uint64_t));
    if (!colours_at)
        return false;
    for (; table->blocks.count > 0; drop_faintest(table)) {
        qsort(table->blocks.items, table->blocks.count, sizeof(Block), by_size);
        for (size_t b = 0; b < table->blocks.count; b++)
            table->blocks.items[b].colour = UNCOLOURED;
        *colours = 0;
        size_t left = table->blocks.count;
        for (uint32_t first = 0; left > 0 && *colours <= most; first += WORD) {
            memset(colours_at, 0, camera_pixels * sizeof(uint64_t));
            left = colour_with_word(table, first, colours_at, colours);
        }
        if (*colours <= most) {
            qsort(table->blocks.items, table->blocks.count, sizeof(Block), by_colour);
            return true;
        }
    }
    *colours = 0;
    return true;
}
