#include "set/glare.h"

typedef struct {
    const View *view;
    Fineness fineness;
    uint32_t shot;
    Glints split; /* Parts that have yet to land. */
    Gleams *gleams;

    /* Gleams wait here until they fill a fan of shadow rays. */
    Gleam waiting[FAN_RAYS];
    Spot spots[FAN_RAYS];
    float trust[FAN_RAYS];
    size_t count;
} Carrier;

void gleams_free(Gleams *gleams) { free(gleams->items); }

static void carrier_free(Carrier *carrier) { glints_free(&carrier->split); }

/* Delivers the waiting gleams that the subject sees, each by its shot's part in the mean. */
static bool deliver(Context *ctx, Carrier *carrier) {
    const View *view = carrier->view;
    const Projection *projection = &view->set->projection;
    unsigned rays = first_rays(carrier->count);
    carrier->count = 0;
    if (!is_black(view->position - projection->shots[carrier->shot].position))
        rays = shell_sees(&view->set->shell, view->position, carrier->spots, rays);

    float others[FAN_RAYS] = {0};
    Spot seen[FAN_RAYS];
    for (size_t s = 0; s < projection->shot_count; s++)
        FOR_RAYS (k, s == carrier->shot ? 0 : view_witness(view, s, carrier->spots, rays, seen)) {
            others[k] += view_trust(view, s, &seen[k]);
        }
    FOR_RAYS (k, rays) {
        carrier->waiting[k].flux *= carrier->trust[k] / (carrier->trust[k] + others[k]);
        if (!LIST_PUSH(ctx, carrier->gleams, carrier->waiting[k]))
            return false;
    }
    return true;
}

/* Slides a small turn of the shot's ray along the surface, and gives the turn of the subject's. */
static Vec3 turn_seen(Vec3 turn, const Spot *shot, const Spot *subject) {
    if (is_sky(shot))
        return turn;
    const Vec3 slide =
        turn - shot->direction * (dot(shot->normal, turn) / dot(shot->normal, shot->direction));
    return (slide - subject->direction * dot(subject->direction, slide)) *
           (shot->distance / subject->distance);
}

/* The angles that a glint's width and height take up for the subject. */
static Vec2 extent_seen(const Glint *glint, Size size, const Spot *spot) {
    const Vec3 d = glint->spot.direction, east = {-d[Z], 0, d[X]};
    const Vec3 north = cross(d, east) * (1 / max_f(length(east), 1e-12f));
    const float width = glint->extent.x * 2 * PI / (float)size.width;
    const float height = glint->extent.y * PI / (float)size.height;
    return (Vec2){width * length(turn_seen(east, &glint->spot, spot)),
                  height * length(turn_seen(north, &glint->spot, spot))};
}

static bool carry(Context *ctx, Carrier *carrier, const Glint *glint) {
    const View *view = carrier->view;
    const Shot *shot = &view->set->projection.shots[glint->shot];
    if (carrier->fineness.texels && glint->level > 0)
        return glint_split(ctx, shot, glint, false, &carrier->split);
    const Spot spot = spot_from(&glint->spot, shot->position - view->position);
    const float trust = view_trust(view, glint->shot, &glint->spot);
    if (!(spot_density(&spot) > 0 && trust > 0))
        return true;

    const Vec2 extent = extent_seen(glint, shot->panorama->size, &spot);
    const float excess = max_f(extent.x, extent.y) / carrier->fineness.widest;
    if (excess > 1 && glint_can_split(glint, extent.x > extent.y))
        return glint_split(ctx, shot, glint, extent.x > extent.y, &carrier->split);

    /* On a surface that the shot saw edge-on, a glint's area has no bound. */
    if (!(excess < 64))
        return true;
    const float growth = spot_density(&spot) / spot_density(&glint->spot);
    carrier->waiting[carrier->count] = (Gleam){spot.direction, glint->flux * growth, *glint};
    carrier->spots[carrier->count] = spot;
    carrier->trust[carrier->count] = trust;
    return ++carrier->count < FAN_RAYS || deliver(ctx, carrier);
}

/* Lands and carries the parts, the latest first, until fewer than `least` are left. */
static bool carry_parts(Context *ctx, Carrier *carrier, size_t least) {
    const Set *set = carrier->view->set;
    while (carrier->split.count >= least) {
        Glint fan[FAN_RAYS];
        const size_t count = min_size(carrier->split.count, FAN_RAYS);
        for (size_t k = 0; k < count; k++)
            fan[k] = carrier->split.items[--carrier->split.count];
        glints_land(&set->shell, &set->projection.shots[carrier->shot], fan, count);
        for (size_t k = 0; k < count; k++)
            if (!carry(ctx, carrier, &fan[k]))
                return false;
    }
    return true;
}

bool carry_glare(Context *ctx, const View *view, size_t first, size_t end, Fineness fineness,
                 Gleams *gleams) {
    const Glint *glints = view->set->projection.glints.items;
    SCOPED(carrier_free) Carrier carrier = {.view = view, .fineness = fineness, .gleams = gleams};
    for (size_t i = first; i < end; i++) {
        carrier.shot = glints[i].shot;
        const bool last = i + 1 == end || glints[i + 1].shot != carrier.shot;
        if (view->nearness[carrier.shot] > 0 &&
            !(carry(ctx, &carrier, &glints[i]) && carry_parts(ctx, &carrier, last ? 1 : FAN_RAYS) &&
              (!last || deliver(ctx, &carrier))))
            return false;
    }
    return true;
}
