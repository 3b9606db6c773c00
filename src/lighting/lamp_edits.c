#include "lighting/lamp_edits.h"

#include "image/panorama/panorama.h"

#include <stdio.h>

/* The cosine of 25 degrees. */
static const float NEAR_ENOUGH = 0.906f;

static bool is_direction(const double d[3]) {
    const float size = length(rgb_of(d));
    return size > 0 && size < INFINITY;
}

static bool moves(const lumat_lamp_edit *edit) {
    return edit->to[X] != 0 || edit->to[Y] != 0 || edit->to[Z] != 0;
}

bool check_lamp_edits(Context *ctx, const lumat_lighting_value *value) {
    for (size_t k = 0; k < value->env_lamp_count; k++) {
        const lumat_lamp_edit *edit = &value->env_lamps[k];
        if (!is_direction(edit->near) || (moves(edit) && !is_direction(edit->to)))
            return fail(
                ctx, LUMAT_ERROR_ARGUMENT,
                "each of \"env_lamps\" needs a direction as \"near\", and any \"to\" must be one");
        if (!check_amounts(ctx, "gain", &edit->gain, 1) ||
            !check_amounts(ctx, "tint", edit->tint, 3))
            return false;
    }
    return true;
}

/* What lies in a direction from the first viewpoint, as the other one's panorama has it. */
static bool seen_from_own(Context *ctx, const PanoramaPlace *place, const double from_first[3],
                          Vec3 *direction) {
    *direction = normalize(rgb_of(from_first));
    if (!place->set)
        return true;
    const ProxyMesh *proxy = &place->set->proxy;
    Vec3 first, own;
    if (!proxy_position(ctx, proxy, place->first.position, "a panorama's", &first) ||
        !proxy_position(ctx, proxy, place->own.position, "a panorama's", &own))
        return false;
    ProxyHit hits[PACKET_RAYS] = {{*direction}};
    proxy_intersect(proxy, first, hits, first_rays(1));
    const Frame turn = frame_turned(place->own.turn);
    *direction = to_local(&turn, hit_from(hits, first - own).direction);
    return true;
}

/* Its number from 1, or 0 if there is none. */
static uint8_t lamp_near(const LampTrack *found, Vec3 direction) {
    uint8_t label = 0;
    float nearest = NEAR_ENOUGH;
    for (size_t k = 0; k < found->count; k++)
        if (dot(direction, found->directions[k]) > nearest)
            label = (uint8_t)(k + 1), nearest = dot(direction, found->directions[k]);
    return label;
}

static bool fail_to_find(Context *ctx, const LampTrack *found, double turn, const double near[3]) {
    const Frame turned = frame_turned(turn);
    char list[40 * MOST_PANORAMA_LAMPS] = "";
    for (size_t k = 0; k < found->count; k++) {
        const Vec3 d = to_world(&turned, found->directions[k]);
        snprintf(list + strlen(list), 40, "%s [%.2f, %.2f, %.2f]", k ? "," : "", d[X], d[Y], d[Z]);
    }
    return fail(ctx, LUMAT_ERROR_ARGUMENT,
                "the panorama has no lamp near [%g, %g, %g]; it has %s%s", near[X], near[Y],
                near[Z], *list ? "them at" : "none at all", list);
}

typedef struct {
    const Image *panorama;
    const uint8_t *labels;
    Image *edited;
    LIST(uint32_t) texels; /* Of the lamp that is being changed. */
} Editing;

static void editing_free(Editing *editing) {
    image_free(editing->edited);
    free(editing->texels.items);
}

/* The mean radiance of the dim texels that lie a little to either side of the lamp's own. */
static Rgb surroundings(const Editing *editing) {
    const size_t width = editing->panorama->size.width, step = 1 + width / 512;
    Rgb sum = BLACK;
    float count = 0;
    for (size_t k = 0; k < 2 * editing->texels.count; k++) {
        const size_t texel = editing->texels.items[k / 2], x = texel % width;
        const size_t beside = texel - x + (x + (k % 2 ? step : width - step)) % width;
        if (editing->labels[beside] == 0)
            sum += panorama_texel(editing->panorama, beside), count++;
    }
    return count > 0 ? sum / count : BLACK;
}

/* `v` under the shortest turn that takes `from` to `to`. */
static Vec3 turned_along(Vec3 v, Vec3 from, Vec3 to) {
    const Vec3 between = from + to;
    const Vec3 half = length(between) > 1e-3f ? normalize(between) : frame_around(from).s;
    const Vec3 mirrored = v - 2 * dot(v, from) * from;
    return mirrored - 2 * dot(mirrored, half) * half;
}

/* A texel is cut into `side` by `side` parts, and each adds its energy where it lands. */
static void move_texel(Image *panorama, size_t texel, Rgb L, Vec3 from, Vec3 to, size_t side) {
    const Size size = panorama->size;
    const size_t x = texel % size.width, y = texel / size.width;
    const Rgb E = L * (float)(texel_solid_angle(size, y) / (double)(side * side));
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++) {
            const Vec2 at = {((float)x + ((float)column + 0.5f) / (float)side) / (float)size.width,
                             ((float)y + ((float)row + 0.5f) / (float)side) / (float)size.height};
            const size_t lands = panorama_cell(size, turned_along(latlong_direction(at), from, to));
            image_add(panorama, lands, E / (float)texel_solid_angle(size, lands / size.width));
        }
}

/* The lamp is what its texels have above their surroundings. `to` may be NULL. */
static bool change_lamp(Context *ctx, Editing *editing, uint8_t label, Rgb gain, Vec3 from,
                        const Vec3 *to) {
    editing->texels.count = 0;
    for (size_t i = 0; i < pixel_count(editing->panorama->size); i++)
        if (editing->labels[i] == label && !LIST_PUSH(ctx, &editing->texels, (uint32_t)i))
            return false;
    const Rgb around = surroundings(editing);
    const size_t side = (size_t)clamp_f(sqrtf(2e5f / (float)editing->texels.count), 3, 16);
    for (size_t k = 0; k < editing->texels.count; k++) {
        const size_t texel = editing->texels.items[k];
        const Rgb own = positive_part(panorama_texel(editing->panorama, texel) - around);
        image_add(editing->edited, texel, to ? -own : (gain - 1) * own);
        if (to && !is_black(gain))
            move_texel(editing->edited, texel, gain * own, from, *to, side);
    }
    return true;
}

Image *edit_lamps(Context *ctx, const Image *panorama, const PanoramaPlace *place,
                  const lumat_lighting_value *value, bool must_find) {
    LampTrack found = {0};
    SCOPED_MEMORY uint8_t *labels = label_lamps(ctx, panorama, &found);
    SCOPED(editing_free)
    Editing editing = {panorama, labels,
                       labels ? image_resample(ctx, panorama, panorama->size, false) : NULL};
    bool is_changed[MOST_PANORAMA_LAMPS + 1] = {0}, ok = editing.edited != NULL;
    for (size_t k = 0; ok && k < value->env_lamp_count; k++) {
        const lumat_lamp_edit *edit = &value->env_lamps[k];
        Vec3 near, to;
        if (!seen_from_own(ctx, place, edit->near, &near) ||
            (moves(edit) && !seen_from_own(ctx, place, edit->to, &to)))
            return NULL;
        const uint8_t label = lamp_near(&found, near);
        if (label == 0)
            ok = !must_find || fail_to_find(ctx, &found, place->own.turn, edit->near);
        else if (is_changed[label])
            ok = !must_find || fail(ctx, LUMAT_ERROR_ARGUMENT,
                                    "two of \"env_lamps\" are near the same lamp of the panorama");
        else
            ok = change_lamp(ctx, &editing, label,
                             edit->off ? BLACK : rgb_of(edit->tint) * (float)edit->gain,
                             found.directions[label - 1], moves(edit) ? &to : NULL);
        is_changed[label] = true;
    }
    return ok ? image_tagged(TAKE(editing.edited), panorama->primaries) : NULL;
}

bool list_env_lamps(Context *ctx, const Image *panorama, const PanoramaPlace *place,
                    const lumat_lighting_value *value, lumat_env_lamp *lamps, size_t *count) {
    LampTrack found = {0};
    SCOPED_MEMORY uint8_t *labels = label_lamps(ctx, panorama, &found);
    if (!labels)
        return false;
    const Frame turn = frame_turned(place->first.turn);
    for (size_t k = 0; k < found.count; k++) {
        lamps[k].edit = no_lamp_edit();
        found.directions[k] = to_world(&turn, found.directions[k]);
        store_doubles(lamps[k].edit.near, found.directions[k]);
    }
    for (size_t k = 0; k < value->env_lamp_count; k++) {
        const uint8_t label = lamp_near(&found, normalize(rgb_of(value->env_lamps[k].near)));
        if (label > 0) {
            lamps[label - 1].edit = value->env_lamps[k];
            store_doubles(lamps[label - 1].edit.near, found.directions[label - 1]);
        }
    }
    for (size_t k = 0; k < found.count; k++) {
        const lumat_lamp_edit *edit = &lamps[k].edit;
        Vec3 seen;
        if (!seen_from_own(ctx, place, moves(edit) ? edit->to : edit->near, &seen))
            return false;
        store_doubles(lamps[k].seen, seen);
    }
    *count = found.count;
    return true;
}
