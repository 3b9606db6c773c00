/* JPEG, through libjpeg-turbo. */
#include "image/colour/screen.h"
#include "image/formats/codec.h"
#include "image/formats/icc.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

enum { QUALITY = 95, MOST_SCANS = 500, ICC_MARKER = JPEG_APP0 + 2 };

/* libjpeg fails by longjmp, so all that needs freeing lives here, outside the frame it leaves. */
typedef struct {
    union {
        struct jpeg_decompress_struct in;
        struct jpeg_compress_struct out;
    };
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    char complaint[JMSG_LENGTH_MAX];
    bool has_stray_bytes;
    uint8_t *codes, *profile;
    Image *image;
} JpegSession;

static void job_free(JpegSession *job) {
    jpeg_destroy((j_common_ptr)job);
    free(job->codes);
    free(job->profile);
    image_free(job->image);
}

static void on_error(j_common_ptr jpeg) {
    JpegSession *job = (JpegSession *)jpeg;
    job->errors.format_message(jpeg, job->complaint);
    longjmp(job->escape, 1);
}

/* After any other warning, libjpeg invents pixels. */
static void on_message(j_common_ptr jpeg, int level) {
    JpegSession *job = (JpegSession *)jpeg;
    const int code = job->errors.msg_code;
    if (level >= 0 || code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR ||
        code == JWRN_ADOBE_XFORM || code == JWRN_BOGUS_ICC)
        return;
    if (code != JWRN_EXTRANEOUS_DATA)
        on_error(jpeg);
    job->has_stray_bytes |= job->in.input_scan_number > 0;
}

static void limit_scans(j_common_ptr jpeg) {
    JpegSession *job = (JpegSession *)jpeg;
    if (job->in.input_scan_number <= MOST_SCANS)
        return;
    snprintf(job->complaint, sizeof job->complaint, "it has more than %d scans", MOST_SCANS);
    longjmp(job->escape, 1);
}

static struct jpeg_error_mgr *own_errors(JpegSession *job) {
    jpeg_std_error(&job->errors);
    job->errors.error_exit = on_error, job->errors.emit_message = on_message;
    return &job->errors;
}

/* Ultra HDR, ISO 21496-1 and Apple each name it in their own way. */
static bool has_gain_map(Bytes bytes) {
    static const char *const NAMES[] = {"hdrgm:", "urn:iso:std:iso:ts:21496", "HDRGainMap"};
    for (size_t k = 0; k < COUNT_OF(NAMES); k++)
        if (memmem(bytes.data, bytes.size, NAMES[k], strlen(NAMES[k])))
            return true;
    return false;
}

static bool read_codes(ImageReading *reading, JpegSession *job) {
    Context *ctx = reading->ctx;
    struct jpeg_decompress_struct *in = &job->in;
    in->err = own_errors(job);
    if (setjmp(job->escape))
        return fail(ctx, LUMAT_ERROR_FORMAT, "the JPEG image is %s: %s",
                    job->errors.msg_code == JERR_BAD_PRECISION ||
                            job->errors.msg_code == JERR_SOF_UNSUPPORTED
                        ? "of a kind that libjpeg does not read"
                        : "cut off or damaged",
                    job->complaint);
    jpeg_create_decompress(in);
    job->progress.progress_monitor = limit_scans, in->progress = &job->progress;
    jpeg_mem_src(in, reading->bytes.data, reading->bytes.size);
    jpeg_save_markers(in, ICC_MARKER, 0xffff);
    jpeg_read_header(in, TRUE);
    if (in->num_components == 4)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "the JPEG image is CMYK, for print; save it as RGB");
    unsigned profile_size = 0;
    if (jpeg_read_icc_profile(in, &job->profile, &profile_size) &&
        !LIST_APPEND(ctx, &reading->tags.profile, job->profile, profile_size))
        return false;

    job->image = coded_image_new(ctx, (Size){in->image_width, in->image_height}, 3);
    if (!job->image)
        return false;
    in->out_color_space = JCS_RGB;
    jpeg_start_decompress(in);
    for (uint8_t *row = job->image->codes; in->output_scanline < in->output_height;
         row += 3 * (size_t)in->image_width)
        jpeg_read_scanlines(in, &row, 1);
    return jpeg_finish_decompress(in);
}

static Image *decode_jpeg(ImageReading *reading) {
    SCOPED(job_free) JpegSession job = {0};
    if (!read_codes(reading, &job))
        return NULL;
    if (job.has_stray_bytes)
        reading_warn(reading, "the JPEG image has stray bytes among its pixels, which are skipped");
    reading->tags.bits = 8;
    reading->tags.has_gain_map = reading->decoding.is_panorama && has_gain_map(reading->bytes);
    read_exif(reading->bytes, &reading->tags);
    return TAKE(job.image);
}

static void use_one_step(struct jpeg_compress_struct *out, unsigned step) {
    unsigned table[DCTSIZE2];
    for (int k = 0; k < DCTSIZE2; k++)
        table[k] = step;
    for (int slot = 0; slot < 2; slot++)
        jpeg_add_quant_table(out, slot, table, 100, TRUE);
    jpeg_simple_progression(out);
}

/* With a `step` of 0 it is quantised for the eye. */
static bool write_codes(Context *ctx, JpegSession *job, const uint8_t *codes, Size size,
                        unsigned step, uint32_t profile_size, FILE *stream) {
    struct jpeg_compress_struct *out = &job->out;
    out->err = own_errors(job);
    if (setjmp(job->escape))
        return fail(ctx, LUMAT_ERROR_FILE, "cannot encode the JPEG image: %s", job->complaint);
    jpeg_create_compress(out);
    jpeg_stdio_dest(out, stream);
    out->image_width = size.width, out->image_height = size.height;
    out->input_components = 3, out->in_color_space = JCS_RGB;
    jpeg_set_defaults(out);
    jpeg_set_quality(out, QUALITY, TRUE);
    if (step > 0)
        use_one_step(out, step);
    out->comp_info[0].h_samp_factor = out->comp_info[0].v_samp_factor = 1; /* Full chroma. */
    jpeg_start_compress(out, TRUE);
    if (job->profile)
        jpeg_write_icc_profile(out, job->profile, profile_size);
    while (out->next_scanline < size.height)
        jpeg_write_scanlines(
            out, (JSAMPROW[]){(uint8_t *)codes + 3 * (size_t)size.width * out->next_scanline}, 1);
    jpeg_finish_compress(out);
    return true;
}

static bool encode_jpeg(Context *ctx, const Image *image, Encoding encoding, FILE *stream) {
    SCOPED(job_free) JpegSession job = {0};
    uint32_t profile_size = 0;
    job.codes = new_screen_codes(ctx, image, encoding.exposure, (CodeLayout){3, 8});
    return job.codes &&
           (!is_tagged_srgb(ctx, image) || (job.profile = icc_srgb_profile(ctx, &profile_size))) &&
           write_codes(ctx, &job, job.codes, image->size, 0, profile_size, stream);
}

uint8_t *jpeg_of_data(Context *ctx, const uint8_t *codes, Size size, unsigned step, size_t *bytes) {
    SCOPED(job_free) JpegSession job = {0};
    SCOPED_MEMORY char *file = NULL;
    FILE *stream = open_memstream(&file, bytes);
    const bool is_encoded = stream && write_codes(ctx, &job, codes, size, step, 0, stream);
    if (!stream || fclose(stream) != 0)
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    else if (is_encoded)
        return (uint8_t *)TAKE(file);
    return NULL;
}

static bool is_jpeg(Bytes bytes) { return has_signature(bytes, "\xff\xd8"); }

const Codec JPEG_CODEC = {"JPEG",      (const char *const[]){".jpg", ".jpeg", NULL},
                          is_jpeg,     decode_jpeg,
                          encode_jpeg, .is_for_screens = true};
