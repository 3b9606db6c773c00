/* An input is a .lp file. Whatever is read must make a dome that covers at most the sphere. */
#include "fuzz.h"
#include "photo/layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Context ctx = {.threads = 1};
    const char *path = input_name(".lp");
    write_pieces(path, &(Bytes){data, size}, 1);
    SCOPED(photographs_free) Photographs photographs = {0};
    SCOPED(layout_free) Layout layout = {0};
    if (photographs_list(&ctx, path, &(lumat_sphere_opts){0}, &photographs) &&
        layout_new(&ctx, path, &photographs, &layout)) {
        double covered = 0;
        for (size_t light = 0; light < layout.dome->lights; light++)
            covered += layout.dome->solid_angles[light];
        if (!(covered > 0 && covered < 4.01 * M_PI))
            abort();
    } else {
        check_refusal(&ctx);
    }
    unlink(path);
    return 0;
}
