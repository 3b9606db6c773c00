/* A stage's first hits, kept from frame to frame for as many tiles as a budget of memory allows. */
#pragma once

#include "trace/stage/first_hits.h"

#include <stdatomic.h>

/* Start it zeroed. Threads may use it at once, for different tiles. */
typedef struct {
    uint64_t key; /* Stands for the stage, and for how it is traced. */
    FirstHits **tiles;
    size_t count;
    atomic_llong room; /* Bytes. */
} HitCache;

/* Empties it if it was filled under another key. */
bool hit_cache_open(Context *ctx, uint64_t key, size_t tiles, double budget, HitCache *cache);
void hit_cache_free(HitCache *cache);

/* Takes `*hits` if there is room, and leaves NULL. */
void hit_cache_offer(HitCache *cache, size_t tile, FirstHits **hits);

/* For hits that are on the heap. */
void first_hits_release(FirstHits **hits);
