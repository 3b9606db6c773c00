#include "set/shot.h"

#include "base/parallel.h"
#include "image/panorama.h"

/* The ceiling in usual levels, and the fewest rows of the coarsest level. */
static const float HEADROOM = 4;
enum { LEAST_ROWS = 48 };

/* Each round takes the mean under the ceiling of the one before, so lamps do not raise it. */
static float find_ceiling(const Shot *shot) {
    const Size size = shot->panorama->size;
    float ceiling = INFINITY;
    for (int round = 0; round < 3; round++) {
        double sum = 0;
        for (size_t y = 0, i = 0; y < size.height; y++)
            for (size_t x = 0; x < size.width; x++, i++)
                sum += (double)shot->row_angles[y] *
                       min_f(largest(panorama_texel(shot->panorama, i)), ceiling);
        ceiling = (float)(HEADROOM * sum / (4 * M_PI));
    }
    return ceiling;
}

static Rgb glow_of(const Shot *shot, Rgb L) {
    const float peak = largest(L);
    return peak > shot->ceiling ? L * (shot->ceiling / peak) : L;
}

Block shot_block(const Shot *shot, int level, size_t x, size_t y) {
    const size_t index = y * shot->levels[level].size.width + x;
    if (level > 0)
        return shot->levels[level].blocks[index];
    const Rgb L = panorama_texel(shot->panorama, index);
    return (Block){(L - glow_of(shot, L)) * shot->row_angles[y],
                   {(float)x + 0.5f, (float)y + 0.5f}};
}

static Rgb block_glow(const Shot *shot, int level, size_t x, size_t y) {
    const size_t index = y * shot->levels[level].size.width + x;
    if (level > 0)
        return shot->levels[level].glow[index];
    Rgb glow = glow_of(shot, panorama_texel(shot->panorama, index));
    glow[3] = shot->row_angles[y];
    return glow;
}

static bool merge_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const Shot *shot = job;
    const Level *level = &shot->levels[shot->top];
    const Size finer = level[-1].size;
    for (size_t x = 0, i = y * level->size.width; x < level->size.width; x++, i++) {
        Rgb glow = BLACK, glare = BLACK;
        double solid_angle = 0, weight = 0, centre_x = 0, centre_y = 0;
        for (size_t v = 2 * y; v < min_size(2 * y + 2, finer.height); v++)
            for (size_t u = 2 * x; u < min_size(2 * x + 2, finer.width); u++) {
                const Rgb part_glow = block_glow(shot, shot->top - 1, u, v);
                const Block part = shot_block(shot, shot->top - 1, u, v);
                const double strength = sum3(part.glare);
                glow += part_glow * part_glow[3], solid_angle += part_glow[3];
                glare += part.glare, weight += strength;
                centre_x += strength * part.centre.x, centre_y += strength * part.centre.y;
            }
        level->glow[i] = glow / (float)solid_angle;
        level->glow[i][3] = (float)solid_angle;
        if (weight > 0)
            level->blocks[i] =
                (Block){glare, {(float)(centre_x / weight), (float)(centre_y / weight)}};
    }
    return true;
}

bool shot_new(Context *ctx, const Image *panorama, Vec3 position, Shot *shot) {
    Size size = panorama->size;
    *shot = (Shot){.position = position,
                   .panorama = image_resample(ctx, panorama, size, false),
                   .energy = panorama_energy(panorama),
                   .row_angles = allocate(ctx, size.height, sizeof(float)),
                   .levels[0].size = size};
    if (!shot->panorama || !shot->row_angles)
        return false;
    for (size_t y = 0; y < size.height; y++)
        shot->row_angles[y] = (float)texel_solid_angle(size, y);
    shot->ceiling = find_ceiling(shot);

    while (size.height >= 2 * LEAST_ROWS) {
        size = (Size){(size.width + 1) / 2, (size.height + 1) / 2};
        Level *level = &shot->levels[++shot->top];
        *level = (Level){size, allocate(ctx, pixel_count(size), sizeof(Rgb)),
                         allocate(ctx, pixel_count(size), sizeof(Block))};
        if (!level->glow || !level->blocks ||
            !parallel_for(ctx, NO_PROGRESS, size.height, merge_row, shot))
            return false;
    }
    return true;
}

void shot_free(Shot *shot) {
    image_free(shot->panorama);
    free(shot->row_angles);
    for (int level = 1; level <= shot->top; level++) {
        free(shot->levels[level].glow);
        free(shot->levels[level].blocks);
    }
}

Rgb shot_glow(const Shot *shot, Vec3 direction, float solid_angle) {
    const Size full = shot->panorama->size;
    int level = 0;
    float block = 4 * shot->row_angles[full.height / 2];
    for (; level < shot->top && block <= solid_angle; level++)
        block *= 4;
    if (level == 0)
        return glow_of(shot, panorama_texel(shot->panorama, panorama_cell(full, direction)));

    const Size size = shot->levels[level].size;
    const Vec2 uv = latlong_position(direction);
    const float shrink = 1 / (float)(1 << level);
    const float x = uv.x * (float)full.width * shrink + 0.5f; /* One block on. */
    const float y = clamp_f(uv.y * (float)full.height * shrink - 0.5f, 0, (float)size.height - 1);
    const uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const size_t left = (column ? column : size.width) - 1,
                 right = column < size.width ? column : 0;
    const Rgb *above = shot->levels[level].glow + (size_t)row * size.width;
    const Rgb *below = row + 1 < size.height ? above + size.width : above;
    const float s = x - (float)column;
    return lerp(lerp(above[left], above[right], s), lerp(below[left], below[right], s),
                y - (float)row);
}
