#include "acquire/adaptive/schedule.h"

#include "base/math/cholesky.h"

/* Corners are lost in blur if their variance is less than FLAT of their mean's square, and noise is
 * more than NOISY of it. */
static const float FLAT = 0.5f, NOISY = 0.1f;

void corners_free(Corners *corners) {
    for (int k = 0; k < 4; k++)
        image_free(corners->of[k].photo);
}

/* The error, as a share of white, that is left with no noise. Less trusts dim pixels too much. */
static const float MODEL_ERROR = 0.005f;

void steady_corners(const Session *session, const LightTable *table, const Block *parents,
                    size_t count, const Rgb *unfollowed, Corners *corners) {
    double A[16] = {0}, changes[4] = {0};
    for (const Block *parent = parents; parent < parents + count; parent++)
        for (const Lit *lit = table->lit.items + parent->first;
             lit < table->lit.items + parent->first + parent->count; lit++) {
            double row[4] = {0};
            const float rest = brightness(unfollowed[lit->pixel]);
            for (int k = 0; k < 4; k++) {
                const Corner *corner = &corners->of[k];
                if (corner->photo)
                    row[k] = brightness_at(corner->photo, lit->pixel) -
                             (corner->blocks > 1 ? corner->coverage * rest : 0);
            }
            const float variance = 5 * square(session_noise(session, lit->pixel, lit->light)) +
                                   square(MODEL_ERROR * session->white);
            if (!session->saturated[lit->pixel])
                add_equation(A, changes, 4, row, lit->light - (row[0] + row[1] + row[2] + row[3]),
                             1 / variance);
        }
    for (size_t k = 0; k < 4; k++)
        A[5 * k] += 1 / square(session->samples.flicker);
    cholesky_factor(A, 4);
    cholesky_solve(A, 4, changes);
    for (int k = 0; k < 4; k++) {
        const float scale = clamp_f(1 + (float)changes[k], 0.01f, 100);
        Image *photo = corners->of[k].photo;
        for (size_t value = 0; photo && value < 3 * pixel_count(photo->size); value++)
            photo->pixels[value] *= scale;
    }
}

bool is_lost_in_blur(const Session *session, const LightTable *table, const Block *parent,
                     const Corners *corners) {
    float noise = 0, differences = 0, means = 0;
    for (size_t place = parent->first; place < parent->first + parent->count; place++) {
        const uint32_t pixel = table->lit.items[place].pixel;
        float light[4], mean = 0;
        for (int k = 0; k < 4; k++) {
            if (!corners->of[k].photo)
                return false;
            mean += (light[k] = brightness_at(corners->of[k].photo, pixel)) / 4;
        }
        for (int k = 0; k < 4; k++)
            differences += square(light[k] - mean);
        means += 4 * square(mean);
        noise += 3 * square(session_noise(session, pixel, mean));
    }
    return differences < FLAT * means && noise > NOISY * differences;
}
