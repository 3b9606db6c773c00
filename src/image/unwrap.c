/* A texel is the mean of the picture over its solid angle, so energy is kept. */
#include "image/unwrap.h"

#include "base/parallel.h"
#include "image/panorama.h"

/* Samples across one of the picture's pixels: enough to meet each, and enough to weigh a sun. */
static const float COARSE = 2, FINE = 16;

/* A sun is this many times as bright as the mean. */
static const float SUN = 10;
enum { MOST_ACROSS = 1024 };

typedef struct {
    const Image *picture;
    lumat_mapping mapping;
    float turn;        /* In revolutions. */
    float pixel_angle; /* The square root of a small pixel's solid angle. */
    Image *panorama;
    const uint8_t *near_sun; /* For each of the picture's pixels. */
} Unwrapping;

/* `radius` is from 0 to 1. The last pixel of it is part background, and is not read. */
static Vec2 on_disc(Size size, Vec3 d, float radius) {
    const float half = (float)size.width / 2, across = hypotf(d[X], d[Y]),
                reach = min_f(radius, max_f(1 - 0.75f / half, 0)) / max_f(across, 1e-20f);
    return (Vec2){0.5f + 0.5f * reach * d[X], 0.5f - 0.5f * reach * d[Y]};
}

/* The faces are seen from inside, and the middle row runs as a lat-long does. */
static Vec2 on_cross(Size size, Vec3 d) {
    const bool is_wide = size.width > size.height;
    const float most = largest(abs3(d)), right = -d[X] / most, down = -d[Y] / most,
                ahead = d[Z] / most;
    const struct {
        Vec2 face, within;
    } at = fabsf(down) == 1    ? (typeof(at)){{1, 1 + down}, {right, -down * ahead}}
           : fabsf(right) == 1 ? (typeof(at)){{1 + right, 1}, {-right * ahead, down}}
           : ahead > 0         ? (typeof(at)){{1, 1}, {right, down}}
           : is_wide           ? (typeof(at)){{3, 1}, {-right, down}}
                               : (typeof(at)){{1, 3}, {right, -down}};
    return (Vec2){(at.face.x + 0.5f + 0.4999f * at.within.x) / (is_wide ? 4 : 3),
                  (at.face.y + 0.5f + 0.4999f * at.within.y) / (is_wide ? 3 : 4)};
}

/* From 0 to 1 across and down the picture. */
static Vec2 place_of(const Unwrapping *own, float u, float height) {
    const Size size = own->picture->size;
    if (own->mapping == LUMAT_MAPPING_LATLONG)
        return (Vec2){u - floorf(u), acosf(height) / PI};
    const float ring = safe_sqrt(1 - square(height));
    const Vec3 d = {ring * sinf(2 * PI * u), height, -ring * cosf(2 * PI * u)};
    if (own->mapping == LUMAT_MAPPING_CUBE)
        return on_cross(size, d);
    return on_disc(size, d,
                   own->mapping == LUMAT_MAPPING_BALL ? safe_sqrt((1 - d[Z]) / 2)
                                                      : acosf(clamp_f(d[Z], -1, 1)) / PI);
}

static Rgb texel_mean(const Unwrapping *own, size_t x, size_t y, float density, bool *near_sun) {
    const Size size = own->panorama->size, from = own->picture->size;
    const float step = PI / (float)size.height, top = cosf((float)y * step),
                bottom = cosf((float)(y + 1) * step);
    const int down = clamp_i((int)ceilf(density * step / own->pixel_angle), 1, MOST_ACROSS),
              across = clamp_i((int)ceilf(density * 2 * PI / (float)size.width / own->pixel_angle),
                               1, MOST_ACROSS);
    Rgb sum = BLACK;
    for (int row = 0; row < down; row++) {
        const float lead = (float)fmod(0.618034 * (double)(y * (size_t)down + (size_t)row), 1);
        Rgb line = BLACK;
        for (int column = 0; column < across; column++) {
            /* Rows and columns are shifted by the golden ratio, so that the samples do not beat. */
            const float shift = fmodf(0.5f + 0.618034f * (float)column, 1),
                        u = ((float)x + ((float)column + lead) / (float)across) / (float)size.width;
            const Vec2 at = place_of(own, u + own->turn,
                                     top + (bottom - top) * ((float)row + shift) / (float)down);
            const size_t pixel =
                (size_t)clamp_i((int)(at.y * (float)from.height), 0, (int)from.height - 1) *
                    from.width +
                (size_t)clamp_i((int)(at.x * (float)from.width), 0, (int)from.width - 1);
            line += positive_part(image_rgb(own->picture, pixel));
            *near_sun |= own->near_sun[pixel];
        }
        sum += line / (float)across;
    }
    return sum / (float)down;
}

static bool unwrap_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Unwrapping *own = job;
    for (size_t x = 0; x < own->panorama->size.width; x++) {
        bool near_sun = false;
        const Rgb mean = texel_mean(own, x, y, COARSE, &near_sun);
        store3(image_pixel(own->panorama, y * own->panorama->size.width + x),
               near_sun ? texel_mean(own, x, y, FINE, &near_sun) : mean);
    }
    return true;
}

/* Marks their pixels, and those beside them. For free(). */
static uint8_t *find_suns(Context *ctx, const Image *picture) {
    const Size size = picture->size;
    uint8_t *marks = allocate(ctx, pixel_count(size), 1);
    double mean = 0;
    for (size_t i = 0; i < pixel_count(size); i++)
        mean += sum3(positive_part(image_rgb(picture, i))) / (double)pixel_count(size);
    for (size_t i = 0; marks && i < pixel_count(size); i++)
        for (size_t k = 0; k < 9 && sum3(image_rgb(picture, i)) > SUN * mean; k++) {
            const size_t x = i % size.width + k % 3 - 1, y = i / size.width + k / 3 - 1;
            if (x < size.width && y < size.height)
                marks[y * size.width + x] = true;
        }
    return marks;
}

static bool has_shape(Size size, double ratio, double within) {
    return fabs(size.width / (ratio * size.height) - 1) <= within;
}

static bool settle_mapping(Context *ctx, const char *name, Size size, lumat_mapping *mapping) {
    const bool is_square = has_shape(size, 1, 0.05),
               is_cross = 3 * size.width == 4 * size.height || 4 * size.width == 3 * size.height;
    if (*mapping == LUMAT_MAPPING_BY_SHAPE && (is_square || is_cross))
        warn(ctx, "%s is taken for %s; --mapping says otherwise", name,
             is_square ? "a mirror ball that fills it" : "a cube's cross");
    if (*mapping == LUMAT_MAPPING_BY_SHAPE)
        *mapping = is_square                  ? LUMAT_MAPPING_BALL
                   : is_cross                 ? LUMAT_MAPPING_CUBE
                   : has_shape(size, 2, 0.02) ? LUMAT_MAPPING_LATLONG
                                              : LUMAT_MAPPING_BY_SHAPE;
    const bool is_disc = *mapping == LUMAT_MAPPING_BALL || *mapping == LUMAT_MAPPING_ANGULAR;
    return *mapping == LUMAT_MAPPING_LATLONG || (is_disc && is_square) ||
           (*mapping == LUMAT_MAPPING_CUBE && is_cross) ||
           fail(
               ctx, LUMAT_ERROR_ARGUMENT,
               "%s is %ux%u, but a ball or an angular map is cropped square, a cube's cross is 4:3 "
               "or 3:4, and a lat-long is 2:1",
               name, size.width, size.height);
}

Image *unwrap(Context *ctx, const char *name, const Image *picture, const lumat_unwrap_opts *opts) {
    const Size from = picture->size;
    Unwrapping job = {picture, opts->mapping, fmodf(opts->rotate, 360) / 360};
    if (!settle_mapping(ctx, name, from, &job.mapping))
        return NULL;
    const bool is_cube = job.mapping == LUMAT_MAPPING_CUBE;
    const uint32_t side = (uint32_t)min_size(from.width, from.height),
                   height = is_cube ? 2 * side / 3 : side;
    job.pixel_angle = (is_cube ? 2.6f : PI) / (float)side;
    SCOPED_MEMORY uint8_t *near_sun = find_suns(ctx, picture);
    job.near_sun = near_sun;
    SCOPED_IMAGE Image *panorama = job.panorama =
        image_new(ctx, opts->size.width ? opts->size : (Size){2 * height, height}, 3);
    return near_sun && panorama &&
                   parallel_for(ctx, (Progress){"Unwrapping", 0, 1}, panorama->size.height,
                                unwrap_row, &job)
               ? image_tagged(TAKE(panorama), picture->primaries)
               : NULL;
}
