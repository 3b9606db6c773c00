#include "export/basis.h"

#include "base/os/resources.h"
#include "image/formats/codec.h"
#include "photo/light_file.h"

typedef struct {
    const StageTransport *T;
    bool half;
    const char *folder;
    FrameTag frame;
} Export;

static bool write_light(Context *ctx, void *job, size_t light) {
    const Export *own = job;
    const float *d = own->T->setup.directions + 3 * light;
    const LightNote note = {.has_direction = true, .calibrated = true, {d[X], d[Y], d[Z]}};
    SCOPED_MEMORY char *path =
        format_text(ctx, "%s/" BASIS_NAME, own->folder, light + 1, own->frame.text);
    SCOPED_IMAGE Image *image = image_tagged(stage_basis_image(ctx, own->T, (uint32_t)light),
                                             own->T->setup.provenance.primaries);
    return path && image &&
           image_write(ctx, image, path, (Encoding){.half = own->half, .note = &note});
}

bool export_basis(Context *ctx, const StageTransport *T, const Dome *dome, bool half,
                  const char *folder, FrameTag frame) {
    SCOPED_MEMORY char *list = format_text(ctx, "%s/" LIST_NAME, folder);
    /* EXR's compression seldom halves what is not empty, and half of a basis image is in shadow. */
    const double bytes = (double)T->stored_count * dome->lights * TILE_VALUES * (half ? 2 : 4) / 4;
    return list && check_disk(ctx, folder, bytes) &&
           parallel_for(ctx, (Progress){"Exporting", 0, 1}, dome->lights, write_light,
                        &(Export){T, half, folder, frame}) &&
           (*frame.text || light_file_write(ctx, dome, "light_####.exr", list));
}
