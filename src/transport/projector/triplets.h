/* Builds a sparse matrix from entries that come in any order. */
#pragma once

#include "transport/projector/matrix.h"

typedef struct {
    uint32_t row;
    Entry entry;
} Triplet;

typedef LIST(Triplet) Triplets;

static inline void triplets_free(Triplets *list) {
    free(list->items);
    *list = (Triplets){0};
}

/* Adds up entries that share a place, in the order of the lists. Empties the lists. */
bool matrix_from_triplets(Context *ctx, Triplets *lists, size_t list_count, uint32_t rows,
                          uint32_t columns, Matrix *matrix);
