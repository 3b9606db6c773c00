/* Camera raw files, through LibRaw: linear, in the camera's own primaries, and with the white
 * balance and exposure of the first file of their set. */
#include "image/formats/codec.h"
#include "image/formats/tiff_open.h"

#include <libraw/libraw.h>

enum { BILINEAR = 0 };

static void close_raw(libraw_data_t **raw) { libraw_close(*raw); }
static void free_result(libraw_processed_image_t **result) { libraw_dcraw_clear_mem(*result); }

#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 22)
typedef INT64 RawOffset;
#else
typedef int RawOffset;
#endif

static void on_damage(void *is_damaged, const char *file, RawOffset offset) {
    (void)file, (void)offset;
    *(bool *)is_damaged = true;
}

static bool succeeded(Context *ctx, int status) {
    if (status == LIBRAW_UNSUFFICIENT_MEMORY)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    if (status == LIBRAW_FILE_UNSUPPORTED)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "LibRaw %s does not read this raw file; convert it to an uncompressed DNG",
                    libraw_version());
    return status == LIBRAW_SUCCESS ||
           fail(ctx, LUMAT_ERROR_FORMAT, "the raw file is cut off or damaged: %s",
                libraw_strerror(status));
}

static void choose_white_and_gain(const ImageReading *reading, const libraw_colordata_t *colour,
                                  PhotoSet *set) {
    const bool has_own = colour->cam_mul[0] > 0 && colour->cam_mul[1] > 0 && colour->cam_mul[2] > 0;
    if (!has_own)
        reading_warn(reading, "it gives no white balance, so daylight is taken");
    memcpy(set->white_balance, has_own ? colour->cam_mul : colour->pre_mul,
           sizeof set->white_balance);

    /* A rig needs the sensor's own white, to know where it saturates. */
    const float stops = colour->dng_levels.baseline_exposure;
    set->gain = fabsf(stops) < 20 && reading->decoding.meaning != AS_CAMERA ? exp2f(stops) : 1;
}

static void read_tags(ImageReading *reading, libraw_data_t *raw) {
    static const int ORIENTATIONS[8] = {1, 2, 4, 3, 5, 8, 6, 7}; /* By LibRaw's flip. */
    PhotoSet alone = {0}, *set = reading->decoding.set ? reading->decoding.set : &alone;
    if (set->gain == 0)
        choose_white_and_gain(reading, &raw->color, set);
    memcpy(raw->params.user_mul, set->white_balance, sizeof set->white_balance);

    Tags *tags = &reading->tags;
    tags->gain = splat3(set->gain);
    tags->orientation = ORIENTATIONS[raw->sizes.flip & 7];
    tags->settings = (Vec3){raw->other.shutter, raw->other.aperture, raw->other.iso_speed};
    tags->optics = (Optics){raw->other.focal_len, raw->lens.FocalLengthIn35mmFormat};
    Rgb colorants[3];
    for (int c = 0; c < 3; c++)
        colorants[c] =
            (Rgb){raw->color.rgb_cam[0][c], raw->color.rgb_cam[1][c], raw->color.rgb_cam[2][c]};
    tags->primaries = raw->idata.colors == 3 ? primaries_of_rec709(colorants) : REC709;
    if (raw->idata.colors == 3 && colorants[0][0] == 1 && colorants[0][1] == 0)
        reading_warn(reading,
                     "LibRaw has no colour matrix for its camera, so it is taken as Rec.709");
}

static bool check_sensor(Context *ctx, const libraw_data_t *raw) {
    return check_size(ctx, (Size){raw->sizes.raw_width, raw->sizes.raw_height}) &&
           (raw->idata.colors == 1 || raw->idata.colors == 3 ||
            fail(ctx, LUMAT_ERROR_UNSUPPORTED, "the raw file's sensor has %d colours, not 1 or 3",
                 raw->idata.colors));
}

/* The highest code, if the sensor has clipped there, or else 0. A flat patch in a file with no
 * noise has one highest code too, but in only one colour, and the codes beside it are flat as well.
 */
static unsigned plateau_of(libraw_data_t *raw) {
    enum { FEWEST_PIXELS = 8 };
    const libraw_image_sizes_t *sizes = &raw->sizes;
    unsigned top = 0, count = 0, colours = 0, least[4] = {0}, most[4] = {0};
    for (int y = 0; raw->rawdata.raw_image && y < sizes->height; y++) {
        const uint16_t *row = raw->rawdata.raw_image + sizes->left_margin +
                              (size_t)(y + sizes->top_margin) * sizes->raw_pitch / sizeof *row;
        for (int x = 0; x + 1 < sizes->width; x++) {
            if (row[x] < top)
                continue;
            if (row[x] > top) {
                top = row[x], count = colours = 0;
                memset(least, 0xFF, sizeof least), memset(most, 0, sizeof most);
            }
            const int place = 2 * (y % 2) + x % 2, colour = libraw_COLOR(raw, y, x);
            count++, colours |= 1u << (colour == 3 ? 1 : colour);
            least[place] = row[x + 1] < least[place] ? row[x + 1] : least[place];
            most[place] = row[x + 1] > most[place] ? row[x + 1] : most[place];
        }
    }
    bool is_clipped = __builtin_popcount(colours) > 1;
    for (int place = 0; place < 4; place++)
        is_clipped |= most[place] > 1.02 * least[place];
    return is_clipped && count >= FEWEST_PIXELS ? top : 0;
}

/* Where the sensor stops being linear, as a fraction of the white that the file states. Above that,
 * one channel has clipped and the others have not, which turns a lamp magenta. */
static float true_white(libraw_data_t *raw) {
    static const float LOWEST = 0.5f; /* Any lower limit is taken for a mistake. */
    const libraw_colordata_t *colour = &raw->color;
    const float black = (float)(colour->black + colour->cblack[1] +
                                (colour->cblack[4] && colour->cblack[5] ? colour->cblack[6] : 0));
    const float limits[] = {(float)plateau_of(raw), (float)colour->linear_max[0],
                            (float)colour->linear_max[1], (float)colour->linear_max[2]};
    float white = 1;
    for (size_t k = 0; k < COUNT_OF(limits); k++) {
        const float level = (limits[k] - black) / ((float)colour->maximum - black);
        white = level > LOWEST && level < 0.999f ? min_f(level - 1e-4f, white) : white;
    }
    return white;
}

static Image *light_of(Context *ctx, libraw_data_t *raw, const libraw_processed_image_t *result,
                       const GainMaps *maps, float white) {
    Image *image = image_new(ctx, (Size){result->width, result->height}, 3);
    if (!image)
        return NULL;
    for (size_t i = 0; i < 3 * pixel_count(image->size); i++) {
        uint16_t code;
        memcpy(&code, result->data + sizeof code * (result->colors == 3 ? i : i / 3), sizeof code);
        image->pixels[i] = min_f((float)code / 65535, white);
    }
    int colours[4];
    for (int place = 0; place < 4; place++)
        colours[place] = libraw_COLOR(raw, place / 2, place % 2) == 3
                             ? 1
                             : libraw_COLOR(raw, place / 2, place % 2);
    dng_apply_gains(maps, raw->rawdata.iparams.filters ? colours : NULL, image);
    for (size_t i = 0; maps->count > 0 && i < 3 * pixel_count(image->size); i++)
        image->pixels[i] = min_f(image->pixels[i], white);
    return image;
}

static void free_maps(GainMaps *maps) { free(maps->items); }

static Image *decode_raw(ImageReading *reading) {
    Context *ctx = reading->ctx;
    SCOPED(free_maps) GainMaps maps = {0};
    SCOPED(close_raw) libraw_data_t *raw = libraw_init(0);
    bool is_damaged = false;
    if (!dng_inspect(ctx, reading->bytes, &maps) ||
        !succeeded(ctx, raw ? LIBRAW_SUCCESS : LIBRAW_UNSUFFICIENT_MEMORY))
        return NULL;
    libraw_set_dataerror_handler(raw, on_damage, &is_damaged);
    if (!succeeded(ctx,
                   libraw_open_buffer(raw, (void *)reading->bytes.data, reading->bytes.size)) ||
        !check_sensor(ctx, raw))
        return NULL;
    read_tags(reading, raw);

    libraw_output_params_t *params = &raw->params;
    params->output_color = 0, params->output_bps = 16, params->gamm[0] = params->gamm[1] = 1;
    params->no_auto_bright = 1, params->adjust_maximum_thr = 0, params->user_flip = 0;
    if (reading->decoding.meaning == AS_CAMERA) /* Under any other, light would not add up. */
        params->user_qual = BILINEAR;
    int status = libraw_unpack(raw);
    reading->tags.clips_at = status ? 0 : true_white(raw);
    status = status ? status : is_damaged ? LIBRAW_DATA_ERROR : libraw_dcraw_process(raw);
    SCOPED(free_result)
    libraw_processed_image_t *result = status ? NULL : libraw_dcraw_make_mem_image(raw, &status);
    return succeeded(ctx, status) && result
               ? light_of(ctx, raw, result, &maps, reading->tags.clips_at)
               : NULL;
}

bool libraw_knows(Bytes bytes) {
    SCOPED(close_raw) libraw_data_t *raw = libraw_init(0);
    bool is_damaged = false;
    if (raw)
        libraw_set_dataerror_handler(raw, on_damage, &is_damaged);
    return raw && libraw_open_buffer(raw, (void *)bytes.data, bytes.size) == LIBRAW_SUCCESS;
}

/* The others start as a TIFF does, so that codec passes them on. */
static bool is_raw(Bytes bytes) {
    return has_signature_at(bytes, 4, "ftypcrx") || has_signature(bytes, "FUJIFILM") ||
           has_signature(bytes, "IIR") || has_signature(bytes, "MMOR") ||
           has_signature(bytes, "IIU") || has_signature_at(bytes, 6, "HEAPCCDR") ||
           has_signature_at(bytes, 8, "CR\x02") || has_signature_at(bytes, 8, "IIII");
}

const Codec RAW_CODEC = {"camera raw",
                         (const char *const[]){".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw",
                                               ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw",
                                               ".3fr", ".fff", ".iiq", ".rwl", NULL},
                         is_raw, decode_raw};
