#include "image/formats/reading.h"

#include <libexif/exif-data.h>
#include <limits.h>
#include <stdatomic.h>

void reading_free(ImageReading *reading) {
    free(reading->tags.table);
    free(reading->tags.profile.items);
}

static bool is_news(PhotoSet *set, const char *format) {
    for (size_t k = 0; set && k < COUNT_OF(set->said); k++) {
        const char *said = NULL;
        if (atomic_compare_exchange_strong(&set->said[k], &said, format))
            break;
        if (said == format)
            return false;
    }
    return true;
}

void reading_warn(const ImageReading *reading, const char *format, ...) {
    FORMAT_LINE(text, format);
    if (is_news(reading->decoding.set, format))
        warn(reading->ctx, "%s: %s", reading->name, text);
}

/* 0 if it is absent. */
static float number_of(ExifData *exif, ExifIfd directory, ExifTag tag) {
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[directory], tag);
    const ExifByteOrder order = exif_data_get_byte_order(exif);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        return exif_get_short(entry->data, order);
    if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
        return (float)exif_get_long(entry->data, order);
    if (!entry || entry->format != EXIF_FORMAT_RATIONAL || entry->size < 8)
        return 0;
    const ExifRational value = exif_get_rational(entry->data, order);
    return value.denominator ? (float)value.numerator / (float)value.denominator : 0;
}

void read_exif(Bytes bytes, Tags *tags) {
    ExifData *exif = exif_data_new_from_data(bytes.data, (unsigned)min_size(bytes.size, UINT_MAX));
    if (!exif)
        return;
    const float orientation = number_of(exif, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
    tags->orientation = orientation >= 1 && orientation <= 8 ? (int)orientation : 0;
    tags->settings = (Vec3){number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_EXPOSURE_TIME),
                            number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_FNUMBER),
                            number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_ISO_SPEED_RATINGS)};
    tags->optics = (Optics){number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH),
                            number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM),
                            number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION),
                            number_of(exif, EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT)};

    /* A camera that is set to Adobe RGB says so here, and embeds no profile. */
    const ExifEntry *rules = exif_content_get_entry(exif->ifd[EXIF_IFD_INTEROPERABILITY],
                                                    EXIF_TAG_INTEROPERABILITY_INDEX);
    if (rules && has_signature((Bytes){rules->data, rules->size}, "R03"))
        tags->primaries = ADOBE_RGB, tags->curve = CURVE_POWER, tags->gamma = 563 / 256.0f;
    exif_data_unref(exif);
}

/* The equivalent length survives resizing, and the sensor's resolution survives cropping. A picture
 * that has a sensor's shape has probably not been cropped. */
float focal_length_of(Optics optics, Size size) {
    enum { CENTIMETRES = 3, MILLIMETRES = 4 };
    const float width = (float)size.width, height = (float)size.height,
                shape = max_f(width, height) / min_f(width, height),
                unit = optics.unit == CENTIMETRES   ? 10
                       : optics.unit == MILLIMETRES ? 1
                                                    : 25.4f;
    const float by_film = optics.equivalent * hypotf(width, height) / hypotf(36, 24),
                by_sensor = optics.millimetres * optics.resolution / unit;
    const bool is_whole = fabsf(shape - 3 / 2.0f) < 0.02f || fabsf(shape - 4 / 3.0f) < 0.02f;
    return by_sensor > 0 && !(is_whole && by_film > 0) ? by_sensor : by_film;
}
