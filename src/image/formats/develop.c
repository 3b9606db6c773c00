/* From a codec's values and tags to an upright image in linear light. */
#include "base/context.h"
#include "base/math/half.h"
#include "base/math/isa.h"
#include "image/formats/icc.h"
#include "image/formats/reading.h"
#include "image/srgb.h"

/* The eight ways in which EXIF and TIFF say that a picture is stored. 1 is upright, and 2 to 8 are
 * the other mirrorings and quarter turns. */
static inline Size upright_size(Size stored, int orientation) {
    return orientation >= 5 ? (Size){stored.height, stored.width} : stored;
}

/* The index in the upright picture of the stored pixel (x, y). */
static inline size_t upright_index(Size stored, int orientation, size_t x, size_t y) {
    const Size size = upright_size(stored, orientation);
    const size_t a = orientation >= 5 ? y : x, b = orientation >= 5 ? x : y;
    const bool flip_x = orientation % 4 >= 2, flip_y = (orientation + 1) % 4 < 2;
    return (flip_y ? size.height - 1 - b : b) * size.width + (flip_x ? size.width - 1 - a : a);
}

HOT_LOOP(bool, are_all_finite, (const float *values, size_t count), values, count) {
    int others = 0;
#pragma omp simd reduction(| : others)
    for (size_t k = 0; k < count; k++)
        others |= !(fabsf(values[k]) < INFINITY);
    return !others;
}

/* Infinity is what a half float becomes when it overflows, and that is usually the sun. */
void mend_non_finite(Image *image, Mended *mended) {
    const size_t count = pixel_count(image->size) * image->channels;
    if (are_all_finite(image->pixels, count))
        return;
    Mended own = {.peak = HALF_LARGEST};
    for (size_t k = 0; k < count; k++)
        own.peak = image->pixels[k] < INFINITY ? max_f(image->pixels[k], own.peak) : own.peak;
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        float *pixel = image_pixel(image, i);
        bool has_overflowed = false, is_undefined = false;
        for (uint32_t c = 0; c < image->channels; c++) {
            if (pixel[c] == INFINITY)
                pixel[c] = c < 3 ? own.peak : 1, has_overflowed = true;
            else if (!isfinite(pixel[c]))
                pixel[c] = 0, is_undefined = true;
        }
        own.overflowed += has_overflowed, own.undefined += is_undefined;
    }
#pragma omp critical
    *mended = (Mended){mended->overflowed + own.overflowed, mended->undefined + own.undefined,
                       max_f(mended->peak, own.peak)};
}

static void warn_of_mending(const ImageReading *reading) {
    const Mended *mended = &reading->mended;
    if (mended->overflowed)
        warn(reading->ctx, "%s: %zu pixels have overflowed to infinity, which counts as %g",
             reading->name, mended->overflowed, mended->peak);
    if (mended->undefined)
        warn(reading->ctx, "%s: %zu pixels hold NaN or minus infinity, which count as 0",
             reading->name, mended->undefined);
}

/* SMPTE ST 2084, with 203 cd/m2 as white (ITU-R BT.2408). */
static float pq_to_linear(float code) {
    const float root = powf(code, 1 / 78.84375f);
    return 10000 / 203.0f *
           powf(max_f(root - 0.8359375f, 0) / (18.8515625f - 18.6875f * root), 1 / 0.1593017578f);
}

static float named_curve(const void *own_tags, size_t channel, float code) {
    const Tags *tags = own_tags;
    const size_t top = ((size_t)1 << tags->bits) - 1;
    switch (tags->curve) {
    case CURVE_POWER:
        return powf(code, tags->gamma);
    case CURVE_PQ:
        return pq_to_linear(code);
    case CURVE_TABLE:
        return (float)tags
                   ->table[channel * (top + 1) + (size_t)lrintf(clamp_f(code, 0, 1) * (float)top)] /
               65535;
    default:
        return srgb_to_linear(code);
    }
}

static void scale_by_alpha(Image *image, bool divide) {
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        const float alpha = image_alpha(image, i);
        store3(image_pixel(image, i), !divide ? image_rgb(image, i) * alpha
                                              : image_rgb(image, i) / (alpha > 0 ? alpha : 1));
    }
}

static bool make_linear(ImageReading *reading, Image **image) {
    Context *ctx = reading->ctx;
    Tags *tags = &reading->tags;
    const Decoding *decoding = &reading->decoding;
    if (!heeds_tags(reading) || tags->is_data) {
        tags->curve = tags->bits ? CURVE_UNSTATED : CURVE_LINEAR;
        tags->primaries = (Primaries){0}, tags->profile.count = 0, tags->gain = BLACK;
    }
    if (decoding->linear && tags->bits == 0)
        reading_warn(reading, "it is linear already, so --linear has no effect");

    /* A curve is of the colour alone. */
    int bits = tags->bits;
    const bool has_alpha = (*image)->channels == 4;
    if (bits > 0 && has_alpha && !tags->is_straight)
        scale_by_alpha(*image, true), tags->is_straight = true, bits = 0;
    if (tags->profile.count > 0 && !icc_interpret(reading, bits, image))
        return false;
    if (decoding->linear || decoding->meaning == AS_DATA ||
        (tags->bits == 0 && tags->curve == CURVE_UNSTATED))
        tags->curve = CURVE_LINEAR;
    if (tags->curve != CURVE_LINEAR &&
        !image_apply_curve(ctx, values_of(*image), bits, named_curve, tags))
        return false;
    if (has_alpha && tags->is_straight && !decoding->straight_alpha) {
        if (!image_expand(ctx, image))
            return false;
        scale_by_alpha(*image, false);
    }
    Image *values = values_of(*image);
    const bool has_gain = !is_black(tags->gain) && !is_black(tags->gain - WHITE);
    for (size_t i = 0; has_gain && i < pixel_count(values->size); i++)
        store3(image_pixel(values, i), image_rgb(values, i) * tags->gain);
    return true;
}

static Primaries own_primaries(const ImageReading *reading) {
    const Tags *tags = &reading->tags;
    const FileSettings *files = &reading->ctx->files;
    if (is_stated(tags->primaries) && primaries_are_valid(tags->primaries))
        return tags->primaries;
    if (is_stated(tags->primaries))
        reading_warn(reading, "its primaries are impossible, and are ignored");
    Primaries assumed = REC709;
    if (files->untagged && tags->bits == 0 && heeds_tags(reading))
        primaries_by_name(reading->ctx, files->untagged, &assumed);
    else if (tags->could_be_aces && files->works_in_acescg &&
             reading->decoding.meaning == AS_COLOUR)
        reading_warn(reading, "it states no colour space, so it is taken as Rec.709; say which it "
                              "is with --untagged");
    return assumed;
}

/* Less light than this outside the gamut gives no warning, since noise puts some there. */
static const double NOTABLE_CLIPPING = 0.005;

/* What lies outside the working space's gamut is negative there. */
static void check_gamut(const ImageReading *reading, Image *image) {
    const bool clips = reading->decoding.is_texture;
    const Rgb most = splat3(reading->tags.bits > 0 ? 1 : INFINITY);
    double light = 0, outside = 0;
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        const Rgb colour = image_rgb(image, i);
        light += sum3(abs3(colour)), outside += sum3(positive_part(-colour));
        if (clips)
            store3(image_pixel(image, i), min3(positive_part(colour), most));
    }
    if (outside > NOTABLE_CLIPPING * light)
        reading_warn(
            reading, "%.1f%% of its light is outside the working colour space, and is clipped%s",
            100 * outside / light, reading->ctx->files.works_in_acescg ? "" : "; acescg is wider");
}

static bool convert(const ImageReading *reading, Image **image) {
    const Decoding *decoding = &reading->decoding;
    (*image)->is_data = reading->tags.is_data || decoding->meaning >= AS_SLIDE;
    if ((*image)->is_data)
        return true;
    const Primaries own = own_primaries(reading),
                    wanted = decoding->meaning != AS_CAMERA ? working_space(reading->ctx)
                             : decoding->set ? stated_or(decoding->set->primaries, own)
                                             : own;
    const bool differs = !same_primaries(own, wanted);
    if (differs && !image_expand(reading->ctx, image))
        return false;
    image_converted(*image, own, wanted);
    if (differs && (decoding->is_texture || decoding->is_panorama))
        check_gamut(reading, *image);
    return true;
}

static bool is_unlike(CameraSettings a, CameraSettings b) {
    for (int k = 0; k < 3; k++)
        if (a[k] > 0 && b[k] > 0 && fabsf(a[k] - b[k]) > 0.02f * a[k])
            return true;
    return false;
}

static bool join_set(const ImageReading *reading, int orientation, const Image *image,
                     PhotoSet *set) {
    const CameraSettings own = reading->tags.settings, first = set->settings;
    if (!set->has_first) {
        set->has_first = true;
        const size_t length = strlen(reading->name); /* Of a long name, the end says most. */
        snprintf(set->first, sizeof set->first, "%s",
                 reading->name + (length > 200 ? length - 200 : 0));
        set->orientation = orientation, set->primaries = image->primaries, set->settings = own;
    } else if (is_unlike(own, first) && !reading->ctx->files.ignores_exif) {
#define UNLIKE "it was exposed for %g s at f/%g and ISO %g, but %s for %g s at f/%g and ISO %g"
        if (set->must_match)
            return fail(reading->ctx, LUMAT_ERROR_FORMAT,
                        UNLIKE "; expose all alike, or add --ignore-exif if that changed nothing, "
                               "as with a flash's shutter",
                        own[0], own[1], own[2], set->first, first[0], first[1], first[2]);
        reading_warn(reading, UNLIKE, own[0], own[1], own[2], set->first, first[0], first[1],
                     first[2]);
    }
    return orientation == set->orientation ||
           fail(reading->ctx, LUMAT_ERROR_FORMAT,
                "its EXIF orientation is %d, but that of %s is %d; if the camera did not turn, add "
                "--ignore-exif",
                orientation, set->first, set->orientation);
}

static Image *turned_upright(Context *ctx, const Image *stored, int orientation) {
    const Size size = stored->size;
    Image *image = image_new(ctx, upright_size(size, orientation), stored->channels);
    for (size_t y = 0; image && y < size.height; y++)
        for (size_t x = 0; x < size.width; x++)
            memcpy(image_pixel(image, upright_index(size, orientation, x, y)),
                   image_pixel(stored, y * size.width + x), stored->channels * sizeof(float));
    if (image)
        image->is_data = stored->is_data;
    return image_tagged(image, stored->primaries);
}

Image *develop(ImageReading *reading, Image *stored) {
    SCOPED_IMAGE Image *image = stored;
    const Tags *tags = &reading->tags;
    const Decoding *decoding = &reading->decoding;
    const bool clips_lamps = decoding->is_panorama && tags->bits > 0 && tags->curve != CURVE_PQ;
    const bool turns =
        tags->orientation > 1 && !decoding->is_texture && !reading->ctx->files.ignores_exif;
    if (tags->bits == 0 && !image->is_binned)
        mend_non_finite(image, &reading->mended);
    warn_of_mending(reading);
    if (!make_linear(reading, &image) || !convert(reading, &image) ||
        ((turns || !decoding->may_stay_coded) && !image_expand(reading->ctx, &image)))
        return NULL;
    if (clips_lamps)
        reading_warn(reading,
                     "%s-bit panorama stops at white, so it has lost its lamps%s; use EXR or HDR",
                     tags->bits == 8 ? "an 8" : "a 16",
                     tags->has_gain_map ? ", and lumat does not read its gain map" : "");

    if (decoding->set && !join_set(reading, turns ? tags->orientation : 1, image, decoding->set))
        return NULL;
    Image *upright = turns ? turned_upright(reading->ctx, image, tags->orientation) : TAKE(image);
    if (upright) {
        upright->focal_length = focal_length_of(tags->optics, upright->size);
        upright->clips_at =
            tags->bits > 0 && tags->curve != CURVE_PQ ? 1 : tags->clips_at * tags->gain[0];
    }
    return upright;
}
