/* An input is a stored scene's payload, as it is beneath zlib. Whatever unpacks is traced. */
#include "fuzz.h"
#include "support/stored_picture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Context ctx = {.threads = 1};
    SCOPED(bytes_free) Bytes stored = stored_plainly(&ctx, (Bytes){data, size});
    if (!trace_stored(&ctx, stored))
        check_refusal(&ctx);
    return 0;
}
