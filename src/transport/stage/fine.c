#include "transport/stage/fine.h"

FineTile fine_tile_in(const void *entry) {
    const FineHead *head = entry;
    const float *scales = (const float *)(head + 1);
    const uint16_t *lights = (const uint16_t *)(scales + head->rank);
    const int8_t *mixes = (const int8_t *)(lights + head->count);
    return (FineTile){{mixes + (size_t)head->count * head->rank, scales, head->rank, true},
                      {lights, mixes, head->count, head->rank}};
}

static bool is_sound(Bytes entry) {
    const FineHead *head = (const FineHead *)entry.data;
    if (entry.size < sizeof *head || head->rank > MOST_FINE_RANK ||
        fine_entry_bytes(*head) != entry.size)
        return false;
    const uint16_t *lights = fine_tile_in(head).listed.lights;
    uint16_t last = 0;
    for (size_t l = 0; l < head->count; l++)
        last = lights[l] > last ? lights[l] : last;
    return last < FINE_LIGHTS;
}

bool fine_tile(Context *ctx, const StageTransport *T, Pass pass, size_t k, FineTile *tile) {
    const Bytes entry = stage_tile_entry(T, k, ARRAY_FINE + pass);
    *tile = (FineTile){0};
    if (entry.size == 0)
        return true;
    if (!is_sound(entry))
        return fail_damaged(ctx, T->file, "a tile of its fine dome is impossible");
    *tile = fine_tile_in(entry.data);
    return true;
}

void fine_product(const Kernels *kernels, const FineTile *tile, const Rgb irradiance[FINE_LIGHTS],
                  float sum[TILE_VALUES]) {
    if (tile->planes.count == 0) {
        memset(sum, 0, sizeof(Plane));
        return;
    }
    float mixed[MOST_FINE_RANK][3];
    kernels->mix_listed(&tile->listed, irradiance, mixed[0]);
    kernels->weighted_sum(&tile->planes, mixed[0], sum);
}

HOT_LOOP(bool, add_transposed, (const FineTile *tile, const float *picture, Rgb *sums), tile,
         picture, sums) {
    const ListedMixes *listed = &tile->listed;
    Rgb products[MOST_FINE_RANK];
    best_kernels().plane_products(&tile->planes, picture, products);
    for (size_t l = 0; l < listed->count; l++) {
        Rgb sum = BLACK;
        for (size_t k = 0; k < tile->planes.count; k++)
            sum += (float)listed->mixes[l * listed->rank + k] * products[k];
        sums[listed->lights[l]] += sum;
    }
    return true;
}

void fine_transposed(const FineTile *tile, const Plane picture, Rgb sums[FINE_LIGHTS]) {
    add_transposed(tile, picture, sums);
}
