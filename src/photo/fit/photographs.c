#include "photo/fit/photographs.h"

void pixels_of_tile(Size size, uint32_t step, size_t tile, size_t pixels[TILE_PIXELS]) {
    const Window window = tile_window(thinned_size(size, step), tile);
    size_t columns[TILE_SIDE];
    for (size_t x = 0; x < TILE_SIDE; x++)
        columns[x] = kept_pixel(window.x + x, size.width, step);
    for (size_t y = 0; y < TILE_SIDE; y++) {
        const size_t row = kept_pixel(window.y + y, size.height, step);
        for (size_t x = 0; x < TILE_SIDE; x++)
            pixels[y * TILE_SIDE + x] =
                x < window.width && y < window.height ? row * size.width + columns[x] : SIZE_MAX;
    }
}

/* A basis image is lit with its light's solid angle. */
static void to_unit_lamps(const Dome *dome, Plane *planes) {
    for (size_t light = 0; light < dome->lights; light++) {
        const float gain =
            dome->solid_angles[light] > 0 ? (float)(1 / dome->solid_angles[light]) : 0;
        for (size_t i = 0; i < TILE_VALUES; i++)
            planes[light][i] = max_f(gain * planes[light][i], 0);
    }
}

static bool gather_tile(const StageTransport *T, uint32_t step, size_t tile, Plane *planes) {
    const Size size = T->setup.camera.size;
    bool has_pixels = false;
    memset(planes, 0, T->setup.lights * sizeof(Plane));
    size_t pixels[TILE_PIXELS];
    pixels_of_tile(size, step, tile, pixels);
    for (size_t i = 0; i < TILE_PIXELS; i++) {
        const size_t pixel = pixels[i];
        const size_t x = pixel % size.width, y = pixel / size.width;
        size_t k;
        if (pixel == SIZE_MAX ||
            !find_stored(T, y / TILE_SIDE * tiles_across(size) + x / TILE_SIDE, &k))
            continue;
        stage_pixel_basis(T, k, y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE, planes, i);
        has_pixels = true;
    }
    return has_pixels;
}

bool read_photographs(const Photographed *stage, uint32_t step, size_t tile, Plane *photographs) {
    size_t k = 0;
    if (step > 1 ? !gather_tile(stage->T, step, tile, photographs)
                 : !find_stored(stage->T, tile, &k))
        return false;
    if (step <= 1)
        stage_tile_basis(stage->T, k, photographs);
    to_unit_lamps(stage->dome, photographs);
    return true;
}

void sample_photographs(const Photographed *stage, Plane *photographs) {
    const StageTransport *T = stage->T;
    memset(photographs, 0, T->setup.lights * sizeof(Plane));
    for (size_t i = 0; T->stored_count > 0 && i < TILE_PIXELS; i++) {
        const size_t k = (2 * i + 1) * T->stored_count / (2 * (size_t)TILE_PIXELS);
        const Window window = tile_window(T->setup.camera.size, T->tile_ids[k]);
        const size_t place = i * 157 % TILE_PIXELS; /* Any odd factor visits each once. */
        const size_t x = place % TILE_SIDE % window.width, y = place / TILE_SIDE % window.height;
        stage_pixel_basis(T, k, y * TILE_SIDE + x, photographs, i);
    }
    to_unit_lamps(stage->dome, photographs);
}
