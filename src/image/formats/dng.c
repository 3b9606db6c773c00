/* The numbers and layouts are those of the DNG specification, 1.7. Opcodes are big-endian. */

#include "image/formats/tiff_open.h"

enum { LOSSY_JPEG = 34892, JPEG_XL = 52546, MOST_SUBIFDS = 16 };
enum { MAP_POLYNOMIAL = 8, GAIN_MAP = 9, OPCODE_HEADER_BYTES = 16, OPTIONAL_FLAG = 1 };

static const uint32_t OPCODE_LISTS[] = {51008, 51009, 51022};
static const char *const OPCODE_NAMES[] = {
    "an unknown opcode",    "WarpRectilinear",  "WarpFisheye",     "FixVignetteRadial",
    "FixBadPixelsConstant", "FixBadPixelsList", "TrimBounds",      "MapTable",
    "MapPolynomial",        "GainMap",          "DeltaPerRow",     "DeltaPerColumn",
    "ScalePerRow",          "ScalePerColumn",   "WarpRectilinear2"};

#define EXPORT_IT "export it from a raw converter as a linear TIFF or EXR"

static uint32_t long_at(const uint8_t *data) {
    uint32_t value;
    memcpy(&value, data, sizeof value);
    return __builtin_bswap32(value);
}

static float float_at(const uint8_t *data) {
    float value;
    memcpy(&value, &(uint32_t){long_at(data)}, sizeof value);
    return value;
}

static double double_at(const uint8_t *data) {
    double value;
    memcpy(&value, &(uint64_t){(uint64_t)long_at(data) << 32 | long_at(data + 4)}, sizeof value);
    return value;
}

/* Each pair is down, and then across. */
typedef struct {
    uint32_t first[2], end[2], plane, planes, pitch[2], points[2];
    double spacing[2], origin[2]; /* As fractions of the picture. */
    uint32_t map_planes;
    const uint8_t *gains;
    double bytes; /* Of all its parameters. */
} GainMap;

enum { GAIN_MAP_HEADER_BYTES = 76, MOST_GAIN_MAPS = 16 };

static GainMap gain_map_at(const uint8_t *data) {
    GainMap map = {.plane = long_at(data + 16),
                   .planes = long_at(data + 20),
                   .map_planes = long_at(data + 72),
                   .gains = data + GAIN_MAP_HEADER_BYTES};
    for (size_t axis = 0; axis < 2; axis++) {
        map.first[axis] = long_at(data + 4 * axis), map.end[axis] = long_at(data + 8 + 4 * axis);
        map.pitch[axis] = long_at(data + 24 + 4 * axis);
        map.points[axis] = long_at(data + 32 + 4 * axis);
        map.spacing[axis] = double_at(data + 40 + 8 * axis);
        map.origin[axis] = double_at(data + 56 + 8 * axis);
    }
    map.bytes = GAIN_MAP_HEADER_BYTES + 4.0 * map.points[0] * map.points[1] * map.map_planes;
    return map;
}

/* It must cover every pixel, or those of one place in a Bayer pattern. */
static bool can_apply(Bytes parameters) {
    if (parameters.size <= GAIN_MAP_HEADER_BYTES)
        return false;
    const GainMap map = gain_map_at(parameters.data);
    bool ok = map.bytes == (double)parameters.size && map.pitch[0] == map.pitch[1] &&
              (map.pitch[0] == 1 || map.pitch[0] == 2);
    for (const uint8_t *gain = map.gains; ok && gain < parameters.data + parameters.size; gain += 4)
        ok = float_at(gain) >= 0 && float_at(gain) < 1e3f;
    return ok;
}

static bool read_opcodes(Context *ctx, Bytes list, bool is_linear, bool is_lossy, GainMaps *maps) {
    size_t at = sizeof(uint32_t), gain_maps = 0;
    for (uint32_t left = list.size >= at ? long_at(list.data) : 0; left > 0; left--) {
        if (list.size - at < OPCODE_HEADER_BYTES ||
            long_at(list.data + at + 12) > list.size - at - OPCODE_HEADER_BYTES)
            return fail(ctx, LUMAT_ERROR_FORMAT, "the DNG's list of corrections is cut off");
        const uint32_t id = long_at(list.data + at), flags = long_at(list.data + at + 8);
        const Bytes parameters = {list.data + at + OPCODE_HEADER_BYTES,
                                  long_at(list.data + at + 12)};
        at += OPCODE_HEADER_BYTES + parameters.size;
        if (id == GAIN_MAP && is_linear && can_apply(parameters) && gain_maps++ < MOST_GAIN_MAPS) {
            if (!LIST_APPEND(ctx, maps, parameters.data, parameters.size))
                return false;
        } else if (!(flags & OPTIONAL_FLAG) && !(id == MAP_POLYNOMIAL && is_lossy)) {
            return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                        "the DNG needs the correction %s, which lumat does not apply; " EXPORT_IT,
                        OPCODE_NAMES[id < COUNT_OF(OPCODE_NAMES) ? id : 0]);
        }
    }
    return true;
}

static bool inspect_directory(Context *ctx, TIFF *tiff, GainMaps *maps) {
    if (tiff_long(tiff, TIFFTAG_SUBFILETYPE) != 0) /* It is a preview or a mask. */
        return true;
    const uint16_t compression = tiff_short(tiff, TIFFTAG_COMPRESSION);
    if (tiff_short(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "the DNG has floating-point samples, as an HDR merge does, and lumat does not "
                    "read those; " EXPORT_IT);
    if (compression == JPEG_XL || compression == COMPRESSION_ADOBE_DEFLATE)
        return fail(ctx, LUMAT_ERROR_UNSUPPORTED,
                    "the DNG is compressed with %s, which lumat does not read; " EXPORT_IT,
                    compression == JPEG_XL ? "JPEG XL" : "Deflate");
    for (size_t k = 0; k < COUNT_OF(OPCODE_LISTS); k++) {
        uint32_t size = 0;
        const uint8_t *list = NULL;
        if (TIFFGetField(tiff, OPCODE_LISTS[k], &size, &list) &&
            !read_opcodes(ctx, (Bytes){list, size}, k > 0, compression == LOSSY_JPEG, maps))
            return false;
    }
    return true;
}

bool dng_inspect(Context *ctx, Bytes file, GainMaps *maps) {
    TiffSource source = {file};
    SCOPED(tiff_close) TIFF *tiff = tiff_open_source(&source);
    if (!tiff || !TIFFGetField(tiff, TIFFTAG_DNGVERSION, &(void *){0}))
        return true;
    uint16_t count = 0;
    const uint64_t *offsets = NULL;
    uint64_t children[MOST_SUBIFDS] = {0};
    if (TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets))
        memcpy(children, offsets, min_size(count, MOST_SUBIFDS) * sizeof *offsets);
    bool ok = inspect_directory(ctx, tiff, maps);
    for (size_t k = 0; ok && k < MOST_SUBIFDS && children[k]; k++)
        ok = !TIFFSetSubDirectory(tiff, children[k]) || inspect_directory(ctx, tiff, maps);
    return ok;
}

/* Bilinear. `place` is down and across, as fractions of the picture. */
static float gain_at(const GainMap *map, const double place[2], size_t plane) {
    size_t low[2], high[2];
    float past[2];
    for (size_t axis = 0; axis < 2; axis++) {
        const float at = clamp_f((float)((place[axis] - map->origin[axis]) / map->spacing[axis]), 0,
                                 (float)map->points[axis] - 1);
        low[axis] = (size_t)at, high[axis] = min_size(low[axis] + 1, map->points[axis] - 1);
        past[axis] = at - (float)low[axis];
    }
    float gain = 0;
    for (size_t corner = 0; corner < 4; corner++) {
        const size_t row = corner / 2 ? high[0] : low[0], column = corner % 2 ? high[1] : low[1],
                     index = (row * map->points[1] + column) * map->map_planes +
                             min_size(plane, map->map_planes - 1);
        gain += (corner / 2 ? past[0] : 1 - past[0]) * (corner % 2 ? past[1] : 1 - past[1]) *
                float_at(map->gains + 4 * index);
    }
    return gain;
}

/* The power to which a map's gain counts in each channel. A Bayer pattern has two greens. */
static Rgb powers_of(const GainMap *map, const int *colours) {
    Rgb powers = BLACK;
    for (uint32_t c = 0; c < 3; c++)
        if (!colours)
            powers[c] = c >= map->plane && c - map->plane < map->planes;
        else if (map->pitch[0] == 1)
            powers[c] = 1;
        else if (colours[2 * (map->first[0] % 2) + map->first[1] % 2] == (int)c)
            powers[c] = c == 1 ? 0.5f : 1;
    return powers;
}

void dng_apply_gains(const GainMaps *maps, const int *colours, Image *image) {
    const Size size = image->size;
    for (size_t at = 0; at < maps->count;) {
        const GainMap map = gain_map_at(maps->items + at);
        const Rgb powers = powers_of(&map, colours);
        at += (size_t)map.bytes;
        const size_t top = map.first[0] - map.first[0] % map.pitch[0],
                     left = map.first[1] - map.first[1] % map.pitch[1];
        for (size_t y = top; y < min_size(map.end[0], size.height); y++)
            for (size_t x = left; x < min_size(map.end[1], size.width); x++)
                for (size_t c = 0; c < 3; c++) {
                    if (powers[c] == 0)
                        continue;
                    const double place[2] = {((double)y + 0.5) / size.height,
                                             ((double)x + 0.5) / size.width};
                    const float gain = gain_at(&map, place, colours ? 0 : c - map.plane);
                    image_pixel(image, y * size.width + x)[c] *= powers[c] < 1 ? sqrtf(gain) : gain;
                }
    }
}
