#include "image/formats/icc.h"

#include "image/srgb.h"

#include <lcms2.h>

static void close_profile(cmsHPROFILE *profile) {
    if (*profile)
        cmsCloseProfile(*profile);
}

typedef struct {
    const cmsToneCurve *channels[3];
} Curves;

static float evaluate(const void *curves, size_t channel, float code) {
    return cmsEvalToneCurveFloat(((const Curves *)curves)->channels[channel], code);
}

static Curve name_of(const Curves *curves) {
    float from_linear = 0, from_srgb = 0;
    for (size_t c = 0; c < 3; c++)
        for (int step = 0; step <= 32; step++) {
            const float code = (float)step / 32, light = evaluate(curves, c, code);
            from_linear = max_f(fabsf(light - code), from_linear);
            from_srgb = max_f(fabsf(light - srgb_to_linear(code)), from_srgb);
        }
    return from_linear < 5e-4f ? CURVE_LINEAR : from_srgb < 5e-4f ? CURVE_SRGB : CURVE_UNSTATED;
}

/* False if the profile is not three curves and a matrix, or one curve for grey. */
static bool read_shaper(cmsHPROFILE profile, Curves *curves, Primaries *primaries) {
    static const cmsTagSignature CURVES[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag},
                                 COLORANTS[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                                cmsSigBlueColorantTag};
    const bool is_grey = cmsGetColorSpace(profile) == cmsSigGrayData;
    double colorants[3][3];
    for (size_t c = 0; c < 3; c++) {
        const cmsCIEXYZ *xyz = is_grey ? cmsD50_XYZ() : cmsReadTag(profile, COLORANTS[c]);
        curves->channels[c] = cmsReadTag(profile, is_grey ? cmsSigGrayTRCTag : CURVES[c]);
        if (!xyz || !curves->channels[c])
            return false;
        memcpy(colorants[c], (double[]){xyz->X, xyz->Y, xyz->Z}, sizeof colorants[c]);
    }
    *primaries = is_grey ? REC709 : primaries_of_xyz(colorants);
    return primaries_are_valid(*primaries);
}

/* A profile of lookup tables has no primaries, so it leads to a wide space. */
static bool apply_tables(cmsHPROFILE profile, Image *image) {
    SCOPED(close_profile) cmsHPROFILE connection = cmsCreateXYZProfile();
    cmsHTRANSFORM transform =
        connection ? cmsCreateTransform(profile, TYPE_RGB_FLT, connection, TYPE_XYZ_FLT,
                                        INTENT_RELATIVE_COLORIMETRIC, 0)
                   : NULL;
    if (!transform)
        return false;
    const cmsCIEXYZ *d50 = cmsD50_XYZ();
    const Rgb white = {(float)d50->X, (float)d50->Y, (float)d50->Z, 1};
    for (size_t i = 0; i < pixel_count(image->size); i++) {
        float xyz[3];
        cmsDoTransform(transform, image_pixel(image, i), xyz, 1);
        store3(image_pixel(image, i), load3(xyz) / white);
    }
    cmsDeleteTransform(transform);
    const double axes[3][3] = {{d50->X, 0, 0}, {0, d50->Y, 0}, {0, 0, d50->Z}};
    image_converted(image, primaries_of_xyz(axes), ACESCG);
    return true;
}

bool icc_interpret(ImageReading *reading, int bits, Image **image) {
    Tags *tags = &reading->tags;
    SCOPED(close_profile)
    cmsHPROFILE profile = cmsOpenProfileFromMem(tags->profile.items, (uint32_t)tags->profile.count);
    Curves curves;
    Primaries primaries;
    if (profile && read_shaper(profile, &curves, &primaries)) {
        tags->primaries = primaries, tags->curve = name_of(&curves);
        if (tags->curve != CURVE_UNSTATED || reading->decoding.linear)
            return true;
        tags->curve = CURVE_LINEAR;
        return image_apply_curve(reading->ctx, values_of(*image), bits, evaluate, &curves);
    }
    if (!image_expand(reading->ctx, image))
        return false;
    if (profile && !reading->decoding.linear && apply_tables(profile, *image))
        tags->primaries = ACESCG, tags->curve = CURVE_LINEAR;
    else
        reading_warn(reading, "its ICC profile cannot be used, and is ignored");
    return true;
}

uint8_t *icc_srgb_profile(Context *ctx, uint32_t *size) {
    enum { DATE_AT = 24 };
    static const uint8_t DATE[12] = {2000 >> 8, 2000 & 255, 0, 1, 0, 1};
    SCOPED(close_profile) cmsHPROFILE profile = cmsCreate_sRGBProfile();
    SCOPED_MEMORY uint8_t *bytes =
        profile && cmsSaveProfileToMem(profile, NULL, size) ? allocate(ctx, *size, 1) : NULL;
    if (!bytes || !cmsSaveProfileToMem(profile, bytes, size)) {
        record_failure(ctx, LUMAT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    memcpy(bytes + DATE_AT, DATE, sizeof DATE);
    return TAKE(bytes);
}
