#include "photo/card_folder.h"

#include "image/formats/series.h"

/* A card is averaged in this many cells each way, which hides its grain and the camera's noise. */
enum { CELLS = 32 };

typedef struct {
    const lumat_import_opts *opts;
    Size sensor;
    Image **cards;
} CardJob;

static bool shrink_card(Context *ctx, void *own_job, size_t index, const Image *photograph) {
    const CardJob *job = own_job;
    const lumat_rect crop = job->opts->crop;
    if (!same_size(photograph->size, job->sensor))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: the card's photographs are %ux%u, but the subject's are %ux%u",
                    job->opts->flat, photograph->size.width, photograph->size.height,
                    job->sensor.width, job->sensor.height);
    SCOPED_IMAGE Image *part = image_binned(ctx, photograph, crop, 1);
    const Size size = {(uint32_t)min_size(crop.width, CELLS),
                       (uint32_t)min_size(crop.height, CELLS)};
    return part && (job->cards[index] = image_resample(ctx, part, size, false));
}

bool read_cards(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                Size sensor, Image **cards) {
    SCOPED(names_free) Names names = {0};
    SCOPED(names_free) Names paths = {0};
    if (!folder_images(ctx, opts->flat, &names))
        return false;
    bool by_name = true;
    for (size_t i = 0; i < photographs->count; i++) {
        if (!add_path(ctx, &paths, opts->flat, basename(photographs->items[i].path)))
            return false;
        by_name &= file_exists(paths.items[i]);
    }
    if (!by_name && names.count != photographs->count)
        return fail(
            ctx, LUMAT_ERROR_FORMAT,
            "%s: it has %zu photographs of the card, but the subject has %zu under other names",
            opts->flat, names.count, photographs->count);
    for (size_t i = 0; !by_name && i < names.count; i++)
        if (!add_path(ctx, &paths, opts->flat, names.items[i]))
            return false;
    const Series series = {paths.items + (by_name ? 0 : photographs->count),
                           photographs->count,
                           {.linear = opts->linear, .set = &(PhotoSet){.must_match = true}},
                           shrink_card,
                           &(CardJob){opts, sensor, cards}};
    return read_series(ctx, &series, (Progress){"Reading the card", 0, 1});
}
