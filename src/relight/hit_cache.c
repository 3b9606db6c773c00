#include "relight/hit_cache.h"

void first_hits_release(FirstHits **hits) {
    if (*hits)
        first_hits_free(*hits);
    release_memory(hits);
}

void hit_cache_free(HitCache *cache) {
    for (size_t i = 0; cache->tiles && i < cache->count; i++)
        first_hits_release(&cache->tiles[i]);
    release_memory(&cache->tiles);
    cache->count = 0;
}

bool hit_cache_open(Context *ctx, uint64_t key, size_t tiles, double budget, HitCache *cache) {
    if (cache->tiles && cache->key == key && cache->count == tiles)
        return true;
    hit_cache_free(cache);
    cache->tiles = allocate(ctx, tiles, sizeof(FirstHits *));
    cache->key = key, cache->count = cache->tiles ? tiles : 0, cache->room = (long long)budget;
    return cache->tiles != NULL;
}

void hit_cache_offer(HitCache *cache, size_t tile, FirstHits **hits) {
    const long long bytes = (long long)first_hits_bytes(*hits);
    if (atomic_fetch_sub(&cache->room, bytes) >= bytes)
        cache->tiles[tile] = TAKE(*hits);
}
