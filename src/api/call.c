#include "api/call.h"

#include "base/math/vector.h"

bool read_options(Context *ctx, const void *given, void *known, size_t known_size) {
    memset(known, 0, known_size);
    if (!given)
        return true;
    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the options have no struct_size; make them with LUMAT_OPTS");
    for (size_t i = known_size; i < given_size; i++)
        if (((const uint8_t *)given)[i] != 0)
            return fail(ctx, LUMAT_ERROR_UNSUPPORTED, "the options need a newer lumat than %s",
                        lumat_version());
    memcpy(known, given, min_size(given_size, known_size));
    return true;
}

void write_result(void *wanted, const void *known, size_t known_size) {
    const size_t size = min_size(*(const size_t *)wanted, known_size);
    if (size > sizeof(size_t))
        memcpy((size_t *)wanted + 1, (const size_t *)known + 1, size - sizeof(size_t));
}

bool check_turn(Context *ctx, float degrees) {
    return isfinite(degrees) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "the rotation is not a finite number");
}
