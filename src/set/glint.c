#include "set/glint.h"

#include "image/panorama.h"

/* No glint has more than this share of the panorama's energy, so none is missed when it hides. */
static const double LARGEST_SHARE = 1.0 / 4096;

void glints_free(Glints *glints) { free(glints->items); }

static bool add_block(Context *ctx, const Shot *shot, uint32_t index, int level, size_t x, size_t y,
                      Glints *glints) {
    const Size size = shot->levels[level].size;
    if (x >= size.width || y >= size.height)
        return true;
    const Block block = shot_block(shot, level, x, y);
    const float side = (float)(1 << level);
    return is_black(block.glare) || LIST_PUSH(ctx, glints,
                                              (Glint){.flux = block.glare,
                                                      .centre = block.centre,
                                                      .extent = {side, side},
                                                      .shot = index,
                                                      .level = level});
}

bool glint_split(Context *ctx, const Shot *shot, const Glint *glint, bool by_width, Glints *parts) {
    if (glint->level > 0) {
        const size_t x = (size_t)glint->centre.x >> glint->level << 1;
        const size_t y = (size_t)glint->centre.y >> glint->level << 1;
        for (size_t k = 0; k < 4; k++)
            if (!add_block(ctx, shot, glint->shot, glint->level - 1, x + k % 2, y + k / 2, parts))
                return false;
        return true;
    }
    Glint first = *glint, second = *glint;
    float share = 0.5f;
    if (by_width) {
        first.extent.x = second.extent.x = glint->extent.x / 2;
        first.centre.x -= first.extent.x / 2, second.centre.x += first.extent.x / 2;
    } else {
        first.extent.y = second.extent.y = glint->extent.y / 2;
        first.centre.y -= first.extent.y / 2, second.centre.y += first.extent.y / 2;
        const float per_row = PI / (float)shot->panorama->size.height;
        const float upper = fabsf(sinf(first.centre.y * per_row));
        share = upper / (upper + fabsf(sinf(second.centre.y * per_row)));
    }
    first.flux *= share, second.flux *= 1 - share;
    return LIST_PUSH(ctx, parts, first) && LIST_PUSH(ctx, parts, second);
}

void glints_land(const Shell *shell, const Shot *shot, Glint *glints, size_t count) {
    const Size size = shot->panorama->size;
    for (size_t first = 0; first < count; first += FAN_RAYS) {
        Glint *fan = glints + first;
        const unsigned rays = first_rays(count - first);
        Spot spots[FAN_RAYS];
        FOR_RAYS (k, rays) {
            spots[k].direction = latlong_direction(
                (Vec2){fan[k].centre.x / (float)size.width, fan[k].centre.y / (float)size.height});
        }
        shell_land(shell, shot->position, spots, rays);
        FOR_RAYS (k, rays) {
            fan[k].spot = spots[k];
        }
    }
}

bool glints_of_shot(Context *ctx, const Shell *shell, const Shot *shot, uint32_t index,
                    Glints *glints) {
    SCOPED(glints_free) Glints pending = {0};
    const Size top = shot->levels[shot->top].size;
    for (size_t band = 0; band < top.height; band += 4)
        for (size_t i = 0; i < 4 * (size_t)top.width; i++)
            if (!add_block(ctx, shot, index, shot->top, i / 4, band + i % 4, &pending))
                return false;

    const size_t first = glints->count;
    while (pending.count > 0) {
        const Glint glint = pending.items[--pending.count];
        const bool by_width = glint.extent.x > glint.extent.y;
        const bool splits =
            sum3(glint.flux) > LARGEST_SHARE * shot->energy && glint_can_split(&glint, by_width);
        if (!(splits ? glint_split(ctx, shot, &glint, by_width, &pending)
                     : LIST_PUSH(ctx, glints, glint)))
            return false;
    }
    if (glints->count > first)
        glints_land(shell, shot, glints->items + first, glints->count - first);
    return true;
}
