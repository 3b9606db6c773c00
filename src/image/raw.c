/* Camera raw files, through LibRaw: linear, in the camera's own primaries, and with the white
 * balance and exposure of the first file of their set. */
#include "image/codec.h"

#include <libraw/libraw.h>
#include <string.h>

enum { BILINEAR = 0 };

static void close_raw(libraw_data_t **raw) { libraw_close(*raw); }
static void free_result(libraw_processed_image_t **result) { libraw_dcraw_clear_mem(*result); }

static void on_damage(void *is_damaged, const char *file, int offset) {
    (void)file, (void)offset;
    *(bool *)is_damaged = true;
}

static bool succeeded(Context *ctx, int status) {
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

static Image *decode_raw(ImageReading *reading) {
    Context *ctx = reading->ctx;
    SCOPED(close_raw) libraw_data_t *raw = libraw_init(0);
    bool is_damaged = false;
    if (!succeeded(ctx, raw ? LIBRAW_SUCCESS : LIBRAW_UNSUFFICIENT_MEMORY))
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
    status = status ? status : is_damaged ? LIBRAW_DATA_ERROR : libraw_dcraw_process(raw);
    SCOPED(free_result)
    libraw_processed_image_t *result = status ? NULL : libraw_dcraw_make_mem_image(raw, &status);
    if (!succeeded(ctx, status) || !result)
        return NULL;

    Image *image = image_new(ctx, (Size){result->width, result->height}, 3);
    for (size_t i = 0; image && i < 3 * pixel_count(image->size); i++) {
        uint16_t code;
        memcpy(&code, result->data + sizeof code * (result->colors == 3 ? i : i / 3), sizeof code);
        image->pixels[i] = (float)code / 65535;
    }
    return image;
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
