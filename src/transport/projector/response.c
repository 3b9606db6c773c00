#include "transport/projector/response.h"

#include "image/srgb.h"

enum { LAST = RESPONSE_LEVELS - 1, ROWS = RESPONSE_LEVELS + 3 };

Response ideal_response(void) {
    Response response = {.mixing = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int level = 0; level <= LAST; level++)
        response.curve[level] = splat3(srgb_to_linear((float)level / LAST));
    return response;
}

/* The curve is interpolated in sRGB, where it is nearly straight. */
static float node(const Response *response, int level, int channel) {
    return linear_to_srgb(response->curve[level][channel]);
}

Rgb response_curve(const Response *response, Rgb pattern) {
    for (int c = 0; c < 3; c++) {
        const float at = LAST * linear_to_srgb(clamp_f(pattern[c], 0, 1));
        const int below = clamp_i((int)at, 0, LAST - 1);
        const float low = node(response, below, c), high = node(response, below + 1, c);
        pattern[c] = srgb_to_linear(low + (high - low) * (at - (float)below));
    }
    return pattern;
}

Rgb response_inverse_curve(const Response *response, Rgb strength) {
    for (int c = 0; c < 3; c++) {
        int below = 0;
        while (below < LAST - 1 && response->curve[below + 1][c] < strength[c])
            below++;
        const float low = node(response, below, c), high = node(response, below + 1, c);
        const float part = clamp_f((linear_to_srgb(strength[c]) - low) / (high - low), 0, 1);
        strength[c] = srgb_to_linear(((float)below + part) / LAST);
    }
    return strength;
}

Image *projected_light(Context *ctx, const Response *response, const Image *pattern, Size size) {
    Image *light = image_as_pattern(ctx, pattern, size);
    for (size_t i = 0; light && i < pixel_count(size); i++)
        store3(image_pixel(light, i),
               response_mix(response, response_curve(response, image_rgb(light, i))));
    return light;
}

bool response_write(Context *ctx, Writer *writer, const Response *response) {
    float rows[ROWS][3];
    for (int level = 0; level <= LAST; level++)
        store3(rows[level], response->curve[level]);
    for (int primary = 0; primary < 3; primary++)
        store3(rows[RESPONSE_LEVELS + primary], response->mixing[primary]);
    return !response->is_known ||
           writer_array(ctx, writer, "response", SHAPE(TYPE_F32, ROWS, 3), rows);
}

bool response_read(Context *ctx, const Container *container, Response *response) {
    *response = ideal_response();
    if (!container_has(container, "response"))
        return true;
    const float *rows = container_array(ctx, container, "response", SHAPE(TYPE_F32, ROWS, 3), NULL);
    if (!rows)
        return false;
    for (size_t k = 0; k < ROWS; k++) {
        const Rgb row = load3(rows + 3 * k);
        if (!(sum3(abs3(row)) <= 16))
            return fail_damaged(ctx, container, "its projector's response is impossible");
        *(k <= LAST ? &response->curve[k] : &response->mixing[k - RESPONSE_LEVELS]) = row;
    }
    response->is_known = true;
    return true;
}
