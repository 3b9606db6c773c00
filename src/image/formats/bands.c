/* Reading a float picture a band of rows at a time. */
#include "image/formats/reading.h"

#include "base/jobs/parallel.h"

/* At this width the sun is 12 texels across, which is plenty for its shadow. */
enum { WIDEST_LIGHT = 8192 };

/* A codec may have to open the file anew for each band. */
enum { MOST_BANDS = 64, FEWEST_PIXELS = 1 << 16 };

/* Bins must fill the panorama exactly, or its directions would shift. */
static uint32_t bin_for(Size size) {
    const uint32_t least = (uint32_t)divide_up(size.width, WIDEST_LIGHT);
    for (uint32_t bin = least; bin <= 2 * least; bin++)
        if (size.width % bin == 0 && size.height % bin == 0)
            return bin;
    return 1;
}

typedef struct {
    const Bands *bands;
    size_t bin, height; /* Of a band, in the file's rows. */
    Image *image;
    Mended *mended;
} BandJob;

static bool read_band(Context *ctx, void *job, size_t index) {
    const BandJob *own = job;
    const Bands *bands = own->bands;
    const size_t top = index * own->height, width = own->image->size.width;
    const Size size = {bands->size.width,
                       (uint32_t)min_size(own->height, bands->size.height - top)};
    Image part = {{(uint32_t)width, (uint32_t)(size.height / own->bin)},
                  bands->channels,
                  image_pixel(own->image, top / own->bin * width)};
    if (own->bin == 1)
        return bands->read(ctx, bands->file, top, &part);
    SCOPED_IMAGE Image *rows = image_new(ctx, size, bands->channels);
    if (!rows || !bands->read(ctx, bands->file, top, rows))
        return false;
    mend_non_finite(rows, own->mended);
    SCOPED_IMAGE Image *binned =
        image_binned(ctx, rows, (lumat_rect){0, 0, size.width, size.height}, (uint32_t)own->bin);
    if (binned)
        memcpy(part.pixels, binned->pixels, pixel_count(part.size) * part.channels * sizeof(float));
    return binned != NULL;
}

Image *read_bands(ImageReading *reading, const Bands *bands) {
    const Size size = bands->size;
    if (!check_size(reading->ctx, size))
        return NULL;
    const uint32_t bin = reading->decoding.only_lights ? bin_for(size) : 1;
    const size_t unit = bands->block % bin ? bands->block * bin : bands->block,
                 wanted = min_size(divide_up(pixel_count(size), FEWEST_PIXELS), MOST_BANDS),
                 least = divide_up(size.height, wanted);
    SCOPED_IMAGE Image *image =
        image_new(reading->ctx, (Size){size.width / bin, size.height / bin}, bands->channels);
    BandJob job = {bands, bin, divide_up(least, unit) * unit, image, &reading->mended};
    if (!image || !parallel_for(reading->ctx, NO_PROGRESS, divide_up(size.height, job.height),
                                read_band, &job))
        return NULL;
    image->is_binned = bin > 1;
    return TAKE(image);
}
