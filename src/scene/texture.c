#include "scene/texture.h"

#include <xxhash.h>

uint64_t texture_extras_hash(const Texture *texture, uint64_t hash) {
    const float numbers[] = {texture->offset[0], texture->offset[1], texture->offset[2],
                             texture->cutoff};
    const uint32_t choices[] = {texture->factor ? texture->factor->index + 1 : 0, texture->channel,
                                texture->has_wrap_v, texture->wrap_v};
    hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
    hash = XXH3_64bits_withSeed(choices, sizeof choices, hash);
    return XXH3_64bits_withSeed(&texture->attribute, sizeof texture->attribute, hash);
}
