/* Toward its rim, a ball squeezes what it reflects into streaks that follow the outline. Those
 * streaks end at the rim, in an edge that goes all the way round. */

#include "base/jobs/parallel.h"
#include "photo/sphere/search.h"

/* The search is in a copy of about this size. The outline is then fitted in larger ones. */
enum { SEARCHED_SIDE = 160, FITTED_SIDE = 1600, MOST_TRIED = 24, RAYS = 180 };

/* A smaller ball would give a poor panorama, and many things are round. */
static const float LEAST_SHARE_OF_PICTURE = 0.08f;

/* The mean of rim_at() round a ball. A stand hides part of its rim, and so does a sky that it
 * mirrors. Circles that only chance has drawn in grass or gravel stay below this. */
static const float LEAST_SUPPORT = 0.45f;

/* The Hough transform only proposes circles, so it may be generous. */
static const float LEAST_EDGE = 0.06f;

/* A step in the logarithm of a channel, across one pixel, that is clearly not noise. */
static const float CLEAR_EDGE = 0.08f;

/* A copy of the picture whose pixels are `bin` times as wide, with a Grey for each channel. */
typedef struct {
    Greys channels;
    float bin;
    Size whole;
    float focal_length; /* In the picture's own pixels. */
} Level;

static void level_free(Level *level) { greys_free(&level->channels); }

static bool make_level(Context *ctx, const Image *picture, size_t side, Level *level) {
    const Size size = level->whole = picture->size;
    const size_t bin = divide_up(min_size(size.width, size.height), side);
    SCOPED_IMAGE Image *binned =
        image_binned(ctx, picture, (lumat_rect){0, 0, size.width, size.height}, (uint32_t)bin);
    level->bin = (float)bin;
    if (binned && !greys_new(ctx, 3, &level->channels))
        return false;
    for (size_t c = 0; binned && c < 3; c++) {
        if (!grey_of(ctx, binned, &level->channels.items[c]))
            return false;
        /* A sun would be most of the mean, so this is the geometric one. */
        Grey *grey = &level->channels.items[c];
        double sum = 0;
        for (size_t i = 0; i < pixel_count(grey->size); i++) {
            grey->values[i] = clamp_f(image_pixel(binned, i)[c], 0, 1e15f);
            sum += logf(grey->values[i] + 1e-4f * grey->mean);
        }
        grey->mean = max_f((float)exp(sum / (double)pixel_count(grey->size)), 1e-15f);
    }
    return binned != NULL;
}

/* Of the mean. It keeps noise in the dark from passing for an edge, and hides real ones there. */
static const float DARK_FLOOR = 0.05f;

static float step_between(const Level *level, Vec2 a, Vec2 b) {
    float sum = 0;
    for (const Grey *grey = level->channels.items; grey < level->channels.items + 3; grey++)
        sum += square(logf((grey_at(grey, a) + DARK_FLOOR * grey->mean) /
                           (grey_at(grey, b) + DARK_FLOOR * grey->mean)));
    return sqrtf(sum / 3);
}

/* How clearly an edge follows the outline, this many pixels outside it. */
static float edge_at(const Level *level, const Outline *outline, float angle, float offset) {
    const float pixel = 1 / outline->radius, radius = 1 + offset * pixel;
    const Vec2 inside = outline_point(outline, polar(radius - 0.6f * pixel, angle)),
               outside = outline_point(outline, polar(radius + 0.6f * pixel, angle)),
               before = outline_point(outline, polar(radius, angle - 0.6f * pixel)),
               after = outline_point(outline, polar(radius, angle + 0.6f * pixel));
    const Size size = level->channels.items->size;
    if (!(outside.x > 0 && outside.y > 0 && outside.x < (float)size.width &&
          outside.y < (float)size.height))
        return 0;
    return max_f(step_between(level, inside, outside) - step_between(level, before, after), 0);
}

/* From 0 to 1. It is high at an edge, however faint, that has no others just outside it. */
static float rim_at(const Level *level, const Outline *outline, float angle, float offset) {
    float edges[3];
    for (int k = 0; k < 3; k++) {
        const float edge =
            edge_at(level, outline, angle, offset + (k ? 0.4f + 1.1f * (float)k : 0));
        edges[k] = edge / (edge + CLEAR_EDGE);
    }
    return edges[0] - (edges[1] + edges[2]) / 2;
}

static Vec2 lean_at(const Level *level, Vec2 centre) {
    const float scale = level->focal_length > 0 ? 1 / level->focal_length : 0;
    return outline_lean((Vec2){scale * (level->bin * centre.x - (float)level->whole.width / 2),
                               scale * (level->bin * centre.y - (float)level->whole.height / 2)});
}

/* Tries every shift of the centre and of the radius, of up to REACH steps. Returns the mean of
 * rim_at() round the best. */
static float refit(const Level *level, Outline *outline, float step) {
    enum { REACH = 5, SHIFTS = 2 * REACH + 1, MIDDLE = 3 * REACH };
    float scores[SHIFTS][SHIFTS][SHIFTS] = {0};
    outline->lean = lean_at(level, outline->centre);
    for (int ray = 0; ray < RAYS; ray++) {
        const float angle = 2 * PI * (float)ray / RAYS;
        const Vec2 unit = polar(1, angle);
        float rims[2 * MIDDLE + 1];
        for (int k = -MIDDLE; k <= MIDDLE; k++)
            rims[MIDDLE + k] = rim_at(level, outline, angle, (float)k * step);
        for (int y = 0; y < SHIFTS; y++)
            for (int x = 0; x < SHIFTS; x++) {
                const float moved = MIDDLE - REACH + unit.x * (float)(x - REACH) +
                                    unit.y * (float)(y - REACH),
                            past = moved - floorf(moved), *own = rims + (int)moved;
                for (int r = 0; r < SHIFTS; r++)
                    scores[y][x][r] += own[r] + past * (own[r + 1] - own[r]);
            }
    }
    const Outline start = *outline;
    float best = scores[REACH][REACH][REACH];
    for (int y = 0; y < SHIFTS; y++)
        for (int x = 0; x < SHIFTS; x++)
            for (int r = 0; r < SHIFTS; r++)
                if (scores[y][x][r] > best) {
                    best = scores[y][x][r];
                    outline->centre = (Vec2){start.centre.x + step * (float)(x - REACH),
                                             start.centre.y + step * (float)(y - REACH)};
                    outline->radius = max_f(start.radius + step * (float)(r - REACH), 1);
                }
    return best / RAYS;
}

static float fit(const Level *level, Outline *outline) {
    refit(level, outline, 0.8f), refit(level, outline, 0.8f);
    return refit(level, outline, 0.15f);
}

typedef struct {
    Level level;
    Circles circles;
} Search;

static void search_free(Search *search) {
    level_free(&search->level);
    free(search->circles.items);
}

static bool try_circle(Context *ctx, void *job, size_t k) {
    (void)ctx;
    const Search *search = job;
    Circle *circle = &search->circles.items[k];
    circle->edge = fit(&search->level, &circle->outline);
    return true;
}

static bool list_candidates(Context *ctx, Search *search, float least_radius) {
    const Size size = search->level.channels.items->size;
    Circles *circles = &search->circles;
    if (!find_circles(ctx, &search->level.channels, LEAST_EDGE, circles))
        return false;
    size_t kept = 0;
    for (size_t k = 0; k < circles->count && kept < MOST_TRIED; k++)
        if (circles->items[k].outline.radius >= 0.9f * least_radius)
            circles->items[kept++] = circles->items[k];
    circles->count = kept;
    const Outline filling = {{(float)size.width / 2, (float)size.height / 2},
                             (float)min_size(size.width, size.height) / 2};
    return LIST_PUSH(ctx, circles, (Circle){filling});
}

/* A larger circle wins if its edge is this share of the clearest. Less picks the stand or a wall.
 */
static const float RIVAL_SUPPORT = 0.6f;

/* Any circle inside a ball is one of its reflections, so the largest clear one is taken. Its radius
 * stays 0 if there is none. */
static bool search_for_ball(Context *ctx, const Image *picture, float focal_length,
                            Outline *found) {
    SCOPED(search_free) Search search = {{.focal_length = focal_length}};
    if (!make_level(ctx, picture, SEARCHED_SIDE, &search.level))
        return false;
    const Size size = search.level.channels.items->size;
    const float least_radius =
        max_f(LEAST_SHARE_OF_PICTURE * (float)min_size(size.width, size.height), LEAST_RADIUS);
    if (!list_candidates(ctx, &search, least_radius) ||
        !parallel_for(ctx, NO_PROGRESS, search.circles.count, try_circle, &search))
        return false;
    const Circle *circles = search.circles.items;
    float clearest = 0;
    for (size_t k = 0; k < search.circles.count; k++)
        clearest = max_f(circles[k].edge, clearest);
    for (size_t k = 0; k < search.circles.count; k++)
        if (circles[k].edge >= max_f(LEAST_SUPPORT, RIVAL_SUPPORT * clearest) &&
            circles[k].outline.radius > max_f(found->radius, least_radius))
            *found = circles[k].outline;

    *found = outline_without(*found, (Vec2){0}, search.level.bin);

    float bin = search.level.bin;
    for (size_t side = 3 * (size_t)SEARCHED_SIDE;
         found->radius > 0 && bin > 1 && side < FITTED_SIDE; side *= 3) {
        SCOPED(level_free) Level level = {.focal_length = focal_length};
        if (!make_level(ctx, picture, side, &level))
            return false;
        Outline own = outline_within(*found, (Vec2){0}, level.bin);
        fit(&level, &own);
        *found = outline_without(own, (Vec2){0}, bin = level.bin);
    }
    return true;
}

static bool check_circle(Context *ctx, const char *name, Size size, Outline ball) {
    const float reach = 0.9f * ball.radius; /* Its very rim may be cropped away. */
    return (ball.radius >= 1 && ball.centre.x >= reach && ball.centre.y >= reach &&
            ball.centre.x + reach <= (float)size.width &&
            ball.centre.y + reach <= (float)size.height) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "%s is %ux%u, so the ball at %g,%g,%g is not all in it",
                name, size.width, size.height, ball.centre.x, ball.centre.y, ball.radius);
}

/* A ball within this share of its radius is taken to fill the picture. More turns the panorama
 * slightly. */
static const float SNAP = 0.004f;

bool find_mirror_ball(Context *ctx, const char *name, const Image *picture,
                      const lumat_unwrap_opts *opts, bool tells, MirrorBall *ball) {
    const Size size = picture->size;
    const float focal_length = opts->fov > 0
                                   ? (float)(size.width / (2 * tan(radians(opts->fov) / 2)))
                                   : picture->focal_length;
    const Outline filling = {{(float)size.width / 2, (float)size.height / 2},
                             (float)min_size(size.width, size.height) / 2};
    Outline found = {0};
    if (opts->circle)
        found = (Outline){{(float)opts->circle[0], (float)opts->circle[1]}, (float)opts->circle[2]};
    else if (!search_for_ball(ctx, picture, focal_length, &found))
        return false;
    const float misfit =
        hypotf(found.centre.x - filling.centre.x, found.centre.y - filling.centre.y) +
        fabsf(found.radius - filling.radius);
    if (!opts->circle && is_nearly_square(size) &&
        (found.radius == 0 || misfit < 0.5f + SNAP * filling.radius))
        found = filling;
    if (!opts->circle && found.radius == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s is %ux%u, so it is no lat-long, and it shows no clear mirror ball and no "
                    "cube's cross; give --circle or --mapping",
                    name, size.width, size.height);
    *ball = (MirrorBall){found.centre, found.radius, focal_length};
    if (!check_circle(ctx, name, size, found))
        return false;
    if (!opts->circle && (tells || found.radius != filling.radius))
        warn(
            ctx,
            "%s is taken for a mirror ball at %.1f,%.1f,%.1f; --circle and --mapping say otherwise",
            name, found.centre.x, found.centre.y, found.radius);
    if (opts->fov == 0 && focal_length > 0)
        warn(ctx,
             "%s: its EXIF tags give a field of view of %.1f degrees; if it was cropped, give "
             "--camera-fov",
             name, image_fov(picture));
    return true;
}
