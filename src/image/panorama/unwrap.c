/* A texel is the mean of the picture over its solid angle, so energy is kept. */
#include "image/panorama/unwrap.h"

#include "base/jobs/parallel.h"
#include "image/panorama/panorama.h"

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
    Cross cross;
    MirrorBall ball;
    Vec3 to_ball;   /* The unit direction of its centre. The camera looks along -Z. */
    float subtends; /* The sine of its angular radius. */
} Unwrapping;

/* A disc's last pixel is part background, and is not read. */
static float short_of_rim(float share, float radius) {
    return min_f(share, max_f(1 - 0.75f / radius, 0));
}

/* `share` is from 0 at the middle to 1 at the rim. */
static Vec2 on_disc(const Unwrapping *own, Vec3 d, float share) {
    const MirrorBall *disc = &own->ball;
    const float reach =
        disc->radius * short_of_rim(share, disc->radius) / max_f(hypotf(d[X], d[Y]), 1e-20f);
    return (Vec2){(disc->centre.x + reach * d[X]) / (float)own->picture->size.width,
                  (disc->centre.y - reach * d[Y]) / (float)own->picture->size.height};
}

/* A ray at an angle gamma from the ball's centre meets it at an angle of incidence i, where
 * sin gamma = subtends sin i. It leaves at 2 i - gamma from the way back to the camera. */
static Vec2 on_near_ball(const Unwrapping *own, Vec3 d) {
    const float cosine = clamp_f(-dot(d, own->to_ball), -1, 1), theta = acosf(cosine);
    float gamma = 0;
    for (int step = 0; step < 6; step++)
        gamma = asinf(own->subtends *
                      short_of_rim(sinf(min_f(theta + gamma, PI) / 2), own->ball.radius));
    const Vec3 aside = d + cosine * own->to_ball,
               ray =
                   cosf(gamma) * own->to_ball + sinf(gamma) / max_f(length(aside), 1e-20f) * aside;
    const float scale = own->ball.focal_length / -ray[Z];
    return (Vec2){0.5f + scale * ray[X] / (float)own->picture->size.width,
                  0.5f - scale * ray[Y] / (float)own->picture->size.height};
}

/* The ball fills a cone. On the film that is an ellipse, whose centre lies a little further from
 * the axis than the cone's own axis does. */
static void place_near_ball(Unwrapping *own) {
    const MirrorBall *ball = &own->ball;
    const Vec3 offset = {
        (ball->centre.x - (float)own->picture->size.width / 2) / ball->focal_length,
        ((float)own->picture->size.height / 2 - ball->centre.y) / ball->focal_length};
    const float away = length(offset), minor = ball->radius / ball->focal_length,
                major = minor * sqrtf(1 + square(away) / (1 + square(minor))),
                near = atanf(away - major), far = atanf(away + major);
    own->subtends = sinf((far - near) / 2);
    own->to_ball = offset * (sinf((far + near) / 2) / max_f(away, 1e-20f));
    own->to_ball[Z] = -cosf((far + near) / 2);
}

/* From 0 to 1 across and down the picture. */
static Vec2 place_of(const Unwrapping *own, float u, float height) {
    const float ring = safe_sqrt(1 - square(height));
    const Vec3 d = {ring * sinf(2 * PI * u), height, -ring * cosf(2 * PI * u)};
    if (own->mapping == LUMAT_MAPPING_CUBE)
        return cross_place(&own->cross, d);
    if (own->mapping == LUMAT_MAPPING_ANGULAR)
        return on_disc(own, d, acosf(clamp_f(d[Z], -1, 1)) / PI);
    return own->subtends > 0 ? on_near_ball(own, d) : on_disc(own, d, safe_sqrt((1 - d[Z]) / 2));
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

bool settle_mapping(Context *ctx, const char *name, const Image *picture, lumat_unwrap_opts *opts) {
    const Size size = picture->size;
    const bool is_of_ball = opts->circle || opts->fov > 0;
    if (opts->mapping == LUMAT_MAPPING_BY_SHAPE) {
        opts->mapping = is_of_ball                                           ? LUMAT_MAPPING_BALL
                        : looks_like_cross(picture)                          ? LUMAT_MAPPING_CUBE
                        : fabs(size.width / (2.0 * size.height) - 1) <= 0.02 ? LUMAT_MAPPING_LATLONG
                                                                             : LUMAT_MAPPING_BALL;
        if (opts->mapping == LUMAT_MAPPING_CUBE)
            warn(ctx, "%s is taken for a cube's cross; --mapping says otherwise", name);
    }
    if (is_of_ball && opts->mapping != LUMAT_MAPPING_BALL)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "a circle and a field of view are only for a mirror ball");
    if (opts->mapping == LUMAT_MAPPING_ANGULAR && !is_nearly_square(size))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "%s is %ux%u, but an angular map is square", name,
                    size.width, size.height);
    return opts->mapping != LUMAT_MAPPING_CUBE || 3 * size.width == 4 * size.height ||
           4 * size.width == 3 * size.height ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "%s is %ux%u, but a cube's cross is 4:3 or 3:4", name,
                size.width, size.height);
}

Image *unwrap(Context *ctx, const char *name, const Image *picture, const lumat_unwrap_opts *opts,
              MirrorBall ball) {
    const Size from = picture->size;
    const bool is_cube = opts->mapping == LUMAT_MAPPING_CUBE,
               is_ball = opts->mapping == LUMAT_MAPPING_BALL;
    const uint32_t side = is_ball ? (uint32_t)ceilf(2 * ball.radius)
                                  : (uint32_t)min_size(from.width, from.height),
                   height = is_cube ? 2 * side / 3 : side;
    const Size size = opts->size.width ? opts->size : (Size){2 * height, height};
    const float turn = fmodf(opts->rotate, 360) / 360;
    if (opts->mapping == LUMAT_MAPPING_LATLONG)
        return resize_latlong(ctx, picture, size, turn);
    Unwrapping job = {picture, opts->mapping, turn, (is_cube ? 2.6f : PI) / (float)side};
    job.ball = is_ball
                   ? ball
                   : (MirrorBall){{(float)from.width / 2, (float)from.height / 2}, (float)side / 2};
    if (job.ball.focal_length > 0)
        place_near_ball(&job);
    if (is_cube && (job.cross = read_cross(picture)).is_unusual)
        warn(ctx, "%s: some faces are turned or mirrored, and are read so that their seams match",
             name);
    SCOPED_MEMORY uint8_t *near_sun = find_suns(ctx, picture);
    job.near_sun = near_sun;
    SCOPED_IMAGE Image *panorama = job.panorama = image_new(ctx, size, 3);
    return near_sun && panorama &&
                   parallel_for(ctx, (Progress){"Unwrapping", 0, 1}, panorama->size.height,
                                unwrap_row, &job)
               ? image_tagged(TAKE(panorama), picture->primaries)
               : NULL;
}
