#include "image/panorama/split.h"

#include "base/jobs/parallel.h"
#include "image/panorama/panorama.h"

/* The fewest rows of the coarsest level. Fewer would make fewer patches, which lie less truly. */
enum { LEAST_ROWS = 48 };

static Rgb dim_part(const SplitPanorama *split, Rgb L) {
    const float peak = sum3(L);
    return peak > split->threshold ? L * (split->threshold / peak) : L;
}

static MipBlock block_bright(const SplitPanorama *split, int level, size_t x, size_t y) {
    const size_t index = y * split->levels[level].size.width + x;
    if (level > 0)
        return split->levels[level].blocks[index];
    const Rgb L = panorama_texel(split->panorama, index);
    return (MipBlock){(L - dim_part(split, L)) * split->row_angles[y],
                      {(float)x + 0.5f, (float)y + 0.5f}};
}

static Rgb block_dim(const SplitPanorama *split, int level, size_t x, size_t y) {
    const size_t index = y * split->levels[level].size.width + x;
    if (level > 0)
        return split->levels[level].dim[index];
    Rgb dim = dim_part(split, panorama_texel(split->panorama, index));
    dim[3] = split->row_angles[y];
    return dim;
}

static bool merge_row(Context *ctx, void *job, size_t y) {
    (void)ctx;
    const SplitPanorama *split = job;
    const MipLevel *level = &split->levels[split->top];
    const Size finer = level[-1].size;
    for (size_t x = 0, i = y * level->size.width; x < level->size.width; x++, i++) {
        Rgb dim = BLACK, bright = BLACK;
        double solid_angle = 0, weight = 0, centre_x = 0, centre_y = 0;
        for (size_t v = 2 * y; v < min_size(2 * y + 2, finer.height); v++)
            for (size_t u = 2 * x; u < min_size(2 * x + 2, finer.width); u++) {
                const Rgb part_dim = block_dim(split, split->top - 1, u, v);
                const MipBlock part = block_bright(split, split->top - 1, u, v);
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

bool split_new(Context *ctx, const Image *panorama, float threshold, SplitPanorama *split) {
    Size size = panorama->size;
    *split = (SplitPanorama){panorama, threshold, panorama_energy(panorama),
                             allocate(ctx, size.height, sizeof(float)), .levels[0].size = size};
    if (!split->row_angles)
        return false;
    for (size_t y = 0; y < size.height; y++)
        split->row_angles[y] = (float)texel_solid_angle(size, y);

    while (size.height >= 2 * LEAST_ROWS) {
        size = halved_size(size);
        MipLevel *level = &split->levels[++split->top];
        *level = (MipLevel){size, allocate(ctx, pixel_count(size), sizeof(Rgb)),
                            allocate(ctx, pixel_count(size), sizeof(MipBlock))};
        if (!level->dim || !level->blocks ||
            !parallel_for(ctx, NO_PROGRESS, size.height, merge_row, split))
            return false;
    }
    return true;
}

void split_free(SplitPanorama *split) {
    free(split->row_angles);
    for (int level = 1; level <= split->top; level++) {
        free(split->levels[level].dim);
        free(split->levels[level].blocks);
    }
}

Rgb split_dim_radiance(const SplitPanorama *split, Vec3 direction, float solid_angle) {
    const Size full = split->panorama->size;
    int level = 0;
    float block = 4 * split->row_angles[full.height / 2];
    for (; level < split->top && block <= solid_angle; level++)
        block *= 4;
    if (level == 0)
        return dim_part(split, panorama_texel(split->panorama, panorama_cell(full, direction)));

    const Size size = split->levels[level].size;
    const Vec2 uv = latlong_position(direction);
    const float shrink = 1 / (float)(1 << level);
    const float x = uv.x * (float)full.width * shrink + 0.5f; /* One block on. */
    const float y = clamp_f(uv.y * (float)full.height * shrink - 0.5f, 0, (float)size.height - 1);
    const uint32_t column = (uint32_t)x, row = (uint32_t)y;
    const size_t left = (column ? column : size.width) - 1,
                 right = column < size.width ? column : 0;
    const Rgb *above = split->levels[level].dim + (size_t)row * size.width;
    const Rgb *below = row + 1 < size.height ? above + size.width : above;
    const float s = x - (float)column;
    return lerp(lerp(above[left], above[right], s), lerp(below[left], below[right], s),
                y - (float)row);
}

Vec3 patch_direction(const SplitPanorama *split, const SkyPatch *patch) {
    const Size size = split->panorama->size;
    return latlong_direction(
        (Vec2){patch->centre.x / (float)size.width, patch->centre.y / (float)size.height});
}

/* False if the block is past the edge, or has none of that layer. */
static bool find_patch(const SplitPanorama *split, bool is_dim, int level, size_t x, size_t y,
                       SkyPatch *patch) {
    const Size size = split->levels[level].size, full = split->panorama->size;
    if (x >= size.width || y >= size.height)
        return false;
    const float side = (float)(1 << level), left = (float)x * side, top = (float)y * side;
    const MipBlock block = block_bright(split, level, x, y);
    *patch = (SkyPatch){block.bright, block.centre, {side, side}, level, is_dim};
    if (is_dim) {
        const Rgb dim = block_dim(split, level, x, y);
        patch->flux = dim * dim[3];
        patch->centre = (Vec2){(left + min_f(left + side, (float)full.width)) / 2,
                               (top + min_f(top + side, (float)full.height)) / 2};
    }
    return !is_black(patch->flux);
}

size_t patch_split(const SplitPanorama *split, const SkyPatch *patch, bool by_width,
                   SkyPatch parts[4]) {
    if (patch->level > 0) {
        const size_t x = (size_t)patch->centre.x >> patch->level << 1;
        const size_t y = (size_t)patch->centre.y >> patch->level << 1;
        size_t count = 0;
        for (size_t k = 0; k < 4; k++)
            count += find_patch(split, patch->is_dim, patch->level - 1, x + k % 2, y + k / 2,
                                &parts[count]);
        return count;
    }
    SkyPatch first = *patch, second = *patch;
    float share = 0.5f;
    if (by_width) {
        first.extent.x = second.extent.x = patch->extent.x / 2;
        first.centre.x -= first.extent.x / 2, second.centre.x += first.extent.x / 2;
    } else {
        first.extent.y = second.extent.y = patch->extent.y / 2;
        first.centre.y -= first.extent.y / 2, second.centre.y += first.extent.y / 2;
        const float per_row = PI / (float)split->panorama->size.height;
        const float upper = fabsf(sinf(first.centre.y * per_row));
        share = upper / (upper + fabsf(sinf(second.centre.y * per_row)));
    }
    first.flux *= share, second.flux *= 1 - share;
    parts[0] = first, parts[1] = second;
    return 2;
}

static bool add_patch(Context *ctx, const SplitPanorama *split, const PatchLimits *limits,
                      const SkyPatch *patch, SkyPatches *patches) {
    const Size size = split->panorama->size;
    const float width = 2 * patch->extent.x / (float)size.width,
                height = patch->extent.y / (float)size.height;
    const bool by_width = width > height,
               is_large = sum3(patch->flux) > limits->share * split->energy ||
                          max_f(width, height) * (float)limits->rows > 1;
    if (!is_large || !patch_can_split(patch, by_width))
        return LIST_PUSH(ctx, patches, *patch);
    SkyPatch parts[4];
    for (size_t k = patch_split(split, patch, by_width, parts); k-- > 0;)
        if (!add_patch(ctx, split, limits, &parts[k], patches))
            return false;
    return true;
}

bool split_into_patches(Context *ctx, const SplitPanorama *split, PatchLimits limits,
                        SkyPatches *patches) {
    enum { BAND = 4 }; /* Rows that are listed together, so that a packet of rays stays narrow. */
    const Size top = split->levels[split->top].size;
    for (size_t band = 0; band < top.height; band += BAND)
        for (size_t i = 0; i < BAND * (size_t)top.width; i++) {
            SkyPatch patch;
            if (find_patch(split, limits.is_dim, split->top, i / BAND, band + i % BAND, &patch) &&
                !add_patch(ctx, split, &limits, &patch, patches))
                return false;
        }
    return true;
}
