/* libdeflate's compressor, for SCOPED(compressor_free). */
#pragma once

#include "base/memory.h"

#include <libdeflate.h>

typedef struct libdeflate_compressor Compressor;

static inline Compressor *compressor_new(Context *ctx, int level) {
    Compressor *compressor = libdeflate_alloc_compressor(level);
    return compressor ? compressor : out_of_memory(ctx, 1e6);
}

static inline void compressor_free(Compressor **compressor) {
    libdeflate_free_compressor(*compressor);
}
