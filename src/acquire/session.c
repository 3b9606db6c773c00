#include "acquire/session.h"

#include "base/resources.h"
#include "image/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { BLACK_REPEATS = 4, WHITE_REPEATS = 2 };
enum { LEAST_MEMORY_BYTES = 80 }; /* For each pixel of both devices. */

static PhotographName name_of(const Session *session, uint64_t index) {
    if (session->rig->name)
        return session->rig->name(session->rig, index);
    PhotographName name;
    snprintf(name.text, sizeof name.text, "photograph %" PRIu64, index);
    return name;
}

static Image *take(Context *ctx, Session *session) {
    if (!report_progress(ctx, "Photographing", fmin(session->progress, 0.999)))
        return NULL;
    SCOPED_IMAGE Image *photo =
        session->rig->shoot(ctx, session->rig, session->slide, session->taken);
    if (!photo)
        return NULL;
    if (session->taken == 0) {
        session->camera = photo->size;
        session->primaries =
            stated_or(photo->primaries, stated_or(session->rig->primaries, working_space(ctx)));
        if (!check_memory(ctx, name_of(session, 0).text,
                          LEAST_MEMORY_BYTES * (double)(pixel_count(session->camera) +
                                                        pixel_count(session->projector))))
            return NULL;
    }
    if (!same_size(photo->size, session->camera)) {
        record_failure(ctx, LUMAT_ERROR_FORMAT, "%s is %ux%u, but %s is %ux%u",
                       name_of(session, session->taken).text, photo->size.width, photo->size.height,
                       name_of(session, 0).text, session->camera.width, session->camera.height);
        return NULL;
    }
    session->taken++;
    session->progress += session->progress_per_shot;
    return photo->channels == 3 ? TAKE(photo) : image_resample(ctx, photo, photo->size, false);
}

static void note_saturation(Session *session, const Image *photo) {
    for (size_t j = 0; session->ceiling < INFINITY && j < pixel_count(photo->size); j++)
        session->saturated[j] |= largest(image_rgb(photo, j)) >= session->ceiling;
}

/* The mean of several photographs of one flat slide, and the mean variance between them. */
static Image *take_flat(Context *ctx, Session *session, uint8_t level, int repeats,
                        float *variance) {
    memset(session->slide, level, pixel_count(session->projector));
    SCOPED_IMAGE Image *mean = take(ctx, session);
    double squares = 0;
    for (int count = 2; mean && count <= repeats; count++) {
        SCOPED_IMAGE Image *photo = take(ctx, session);
        if (!photo)
            return NULL;
        for (size_t j = 0; j < pixel_count(photo->size); j++) {
            const Rgb difference = image_rgb(photo, j) - image_rgb(mean, j);
            squares += square(brightness(difference)) * (1 - 1.0 / count);
            image_add(mean, j, difference / (float)count);
        }
    }
    *variance = mean && repeats > 1
                    ? (float)(squares / (repeats - 1) / (double)pixel_count(mean->size))
                    : 0;
    return TAKE(mean);
}

static float mean_brightness(const Image *image) {
    double sum = 0;
    for (size_t j = 0; j < pixel_count(image->size); j++)
        sum += brightness_at(image, j);
    return (float)(sum / (double)pixel_count(image->size));
}

static void subtract(Image *photo, const Image *black) {
    for (size_t k = 0; k < 3 * pixel_count(photo->size); k++)
        photo->pixels[k] -= black->pixels[k];
}

/* PNG and JPEG stop at 1. */
static float ceiling_of(const Rig *rig, const Image *white) {
    if (rig->ceiling > 0)
        return rig->ceiling;
    float peak = 0;
    for (size_t j = 0; j < pixel_count(white->size); j++)
        peak = max_f(largest(image_rgb(white, j)), peak);
    return peak == 1 ? 1 : INFINITY;
}

bool session_open(Context *ctx, Session *session, bool repeated) {
    float white_variance;
    session->slide = allocate(ctx, pixel_count(session->projector), 1);
    session->black = session->slide ? take_flat(ctx, session, 0, repeated ? BLACK_REPEATS : 1,
                                                &session->black_variance)
                                    : NULL;
    session->flood = session->black
                         ? take_flat(ctx, session, 1, repeated ? WHITE_REPEATS : 1, &white_variance)
                         : NULL;
    if (!session->flood)
        return false;
    const size_t pixels = pixel_count(session->camera);
    session->saturated = allocate(ctx, pixels, 1);
    if (!session->saturated)
        return false;
    session->ceiling = ceiling_of(session->rig, session->flood);
    note_saturation(session, session->flood);
    subtract(session->flood, session->black);

    const float mean_flood = mean_brightness(session->flood);
    session->white = image_white(ctx, session->flood);
    if (isnan(session->white))
        return false;
    if (!(mean_flood > 0 && session->white > 0))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "the white frame, %s, is no brighter than the black frame, %s",
                    name_of(session, session->taken - 1).text, name_of(session, 0).text);
    session->mean_black = mean_brightness(session->black);
    session->variance_per_light = max_f(white_variance - session->black_variance, 0) / mean_flood;
    return lag_watch_new(ctx, session->flood, session->saturated, session->white,
                         pixel_count(session->projector), &session->lag);
}

void session_free(Session *session) {
    free(session->slide);
    image_free(session->photo);
    image_free(session->black);
    image_free(session->flood);
    free(session->saturated);
    lag_watch_free(&session->lag);
}

bool session_shoot(Context *ctx, Session *session) {
    image_release(&session->photo);
    session->photo = take(ctx, session);
    if (!session->photo)
        return false;
    note_saturation(session, session->photo);
    subtract(session->photo, session->black);

    const int ago = lag_watch_check(&session->lag, session->slide, session->photo);
    if (ago == NO_LAG)
        return true;
    const uint64_t repeat = session->taken - 1 - (uint64_t)ago;
    return fail(
        ctx, LUMAT_ERROR_FORMAT,
        "%s shows the same pattern as %s: the camera lags, so wait longer before each photograph",
        name_of(session, repeat).text, name_of(session, repeat - 1).text);
}

bool session_shoot_next(Context *ctx, Session *session) {
    session->draw(session->projector, session->taken - OPENING_FRAMES, session->slide);
    return session_shoot(ctx, session);
}

float session_noise(const Session *session, size_t pixel, float light) {
    const float above_mean = brightness_at(session->black, pixel) - session->mean_black + light;
    return sqrtf(max_f(session->black_variance + session->variance_per_light * above_mean,
                       session->black_variance / 4));
}

void session_warn_of_saturation(Context *ctx, const Session *session) {
    size_t count = 0;
    for (size_t j = 0; j < pixel_count(session->camera); j++)
        count += session->saturated[j];
    if (count > 0)
        warn(ctx,
             "%zu of %zu camera pixels are saturated, so T is too dim there; shorten the exposure",
             count, pixel_count(session->camera));
}
