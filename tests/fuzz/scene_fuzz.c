/* An input is a scene's XML. Whatever loads is rendered, and must give finite light. */
#include "fuzz.h"

#include <lumat/lumat.h>
#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Context ctx = {.threads = 1};
    const char *path = input_name(".xml");
    write_pieces(path, &(Bytes){data, size}, 1);
    lumat_scene *scene = NULL;
    lumat_image *picture = NULL;
    if (lumat_scene_open(&ctx, path, NULL, &scene) ||
        lumat_render(&ctx, scene,
                     LUMAT_OPTS(lumat_render_opts, .sampling = {.spp = 1, .max_depth = 4},
                                .size = {4, 4}, .projector = {4, 4}),
                     &picture))
        check_refusal(&ctx);
    for (size_t k = 0; picture && k < 16 * (size_t)lumat_image_channels(picture); k++)
        if (!isfinite(lumat_image_pixels(picture)[k]))
            abort();
    lumat_image_free(picture);
    lumat_scene_free(scene);
    unlink(path);
    return 0;
}
