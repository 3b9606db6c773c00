#include "lighting/set/probe.h"

#include "base/jobs/parallel.h"
#include "image/panorama/panorama.h"

/* The layers part at this multiple of the clamped mean radiance. */
static const float HEADROOM = 4;

/* The fewest rows of the coarsest level. */
enum { LEAST_ROWS = 48 };

/* Each round takes the mean clamped to the threshold before, so that lamps do not raise it. */
static float find_threshold(const LightProbe *probe) {
    const Size size = probe->panorama->size;
    float threshold = INFINITY;
    for (int round = 0; round < 3; round++) {
        double sum = 0;
        for (size_t y = 0, i = 0; y < size.height; y++)
            for (size_t x = 0; x < size.width; x++, i++)
                sum += (double)probe->row_angles[y] *
                       min_f(largest(panorama_texel(probe->panorama, i)), threshold);
        threshold = (float)(HEADROOM * sum / (4 * M_PI));
    }
    return threshold;
}

static Rgb dim_part(const LightProbe *probe, Rgb L) {
    const float peak = largest(L);
    return peak > probe->threshold ? L * (probe->threshold / peak) : L;
}

MipBlock probe_block(const LightProbe *probe, int level, size_t x, size_t y) {
    const size_t index = y * probe->levels[level].size.width + x;
    if (level > 0)
        return probe->levels[level].blocks[index];
    const Rgb L = panorama_texel(probe->panorama, index);
    return (MipBlock){(L - dim_part(probe, L)) * probe->row_angles[y],
                      {(float)x + 0.5f, (float)y + 0.5f}};
}

static Rgb block_dim(const LightProbe *probe, int level, size_t x, size_t y) {
    const size_t index = y * probe->levels[level].size.width + x;
    if (level > 0)
        return probe->levels[level].dim[index];
    Rgb dim = dim_part(probe, panorama_texel(probe->panorama, index));
    dim[3] = probe->row_angles[y];
    return dim;
}

static bool merge_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const LightProbe *probe = job;
    const MipLevel *level = &probe->levels[probe->top];
    const Size finer = level[-1].size;
    for (size_t x = 0, i = y * level->size.width; x < level->size.width; x++, i++) {
        Rgb dim = BLACK, bright = BLACK;
        double solid_angle = 0, weight = 0, centre_x = 0, centre_y = 0;
        for (size_t v = 2 * y; v < min_size(2 * y + 2, finer.height); v++)
            for (size_t u = 2 * x; u < min_size(2 * x + 2, finer.width); u++) {
                const Rgb part_dim = block_dim(probe, probe->top - 1, u, v);
                const MipBlock part = probe_block(probe, probe->top - 1, u, v);
                const double strength = sum3(part.bright);
                dim += part_dim * part_dim[3], solid_angle += part_dim[3];
                bright += part.bright, weight += strength;
                centre_x += strength * part.centre.x, centre_y += strength * part.centre.y;
            }
        level->dim[i] = dim / (float)solid_angle;
        level->dim[i][3] = (float)solid_angle;
        if (weight > 0)
            level->blocks[i] =
                (MipBlock){bright, {(float)(centre_x / weight), (float)(centre_y / weight)}};
    }
    return true;
}

bool probe_new(Context *ctx, const Image *panorama, Vec3 position, LightProbe *probe) {
    Size size = panorama->size;
    *probe = (LightProbe){.position = position,
                          .panorama = image_resample(ctx, panorama, size, false),
                          .energy = panorama_energy(panorama),
                          .row_angles = allocate(ctx, size.height, sizeof(float)),
                          .levels[0].size = size};
    if (!probe->panorama || !probe->row_angles)
        return false;
    for (size_t y = 0; y < size.height; y++)
        probe->row_angles[y] = (float)texel_solid_angle(size, y);
    probe->threshold = find_threshold(probe);

    while (size.height >= 2 * LEAST_ROWS) {
        size = (Size){(size.width + 1) / 2, (size.height + 1) / 2};
        MipLevel *level = &probe->levels[++probe->top];
        *level = (MipLevel){size, allocate(ctx, pixel_count(size), sizeof(Rgb)),
                            allocate(ctx, pixel_count(size), sizeof(MipBlock))};
        if (!level->dim || !level->blocks ||
            !parallel_for(ctx, NO_PROGRESS, size.height, merge_row, probe))
            return false;
    }
    return true;
}

void probe_free(LightProbe *probe) {
    image_free(probe->panorama);
    free(probe->row_angles);
    for (int level = 1; level <= probe->top; level++) {
        free(probe->levels[level].dim);
        free(probe->levels[level].blocks);
    }
}

Rgb probe_dim_radiance(const LightProbe *probe, Vec3 direction, float solid_angle) {
    const Size full = probe->panorama->size;
    int level = 0;
    float block = 4 * probe->row_angles[full.height / 2];
    for (; level < probe->top && block <= solid_angle; level++)
        block *= 4;
    if (level == 0)
        return dim_part(probe, panorama_texel(probe->panorama, panorama_cell(full, direction)));

    const Size size = probe->levels[level].size;
    const Vec2 uv = latlong_position(direction);
    const float shrink = 1 / (float)(1 << level);
    const float x = uv.x * (float)full.width * shrink + 0.5f; /* One block on. */
    const float y = clamp_f(uv.y * (float)full.height * shrink - 0.5f, 0, (float)size.height - 1);
    const uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const size_t left = (column ? column : size.width) - 1,
                 right = column < size.width ? column : 0;
    const Rgb *above = probe->levels[level].dim + (size_t)row * size.width;
    const Rgb *below = row + 1 < size.height ? above + size.width : above;
    const float s = x - (float)column;
    return lerp(lerp(above[left], above[right], s), lerp(below[left], below[right], s),
                y - (float)row);
}
