#include "transport/projector/shape.h"

#include "base/os/file.h"
#include "image/compare.h"
#include "image/srgb.h"

enum { MOST_MATCHES = 1000 };

/* Light that misses the camera's ray by more than this share of the projector's width, or by two
 * pixels, came by a mirror. */
static const float WIDEST_MISS = 0.004f;

static bool match_at(const Image *places, size_t j, Correspondence *match) {
    const Rgb place = image_rgb(places, j);
    const size_t row = j / places->size.width;
    *match = (Correspondence){{(float)(j % places->size.width) + 0.5f, (float)row + 0.5f},
                              {place[X] + 0.5f, place[Y] + 0.5f}};
    return place[X] >= 0;
}

static bool find_pair(Context *ctx, const ProjectorTransport *T, const Image *places,
                      StereoPair *pair) {
    *pair = (StereoPair){T->camera, T->projector};
    const Frame *camera = &T->camera.axes, *axes = &T->projector.axes;
    if (length(T->projector.position - T->camera.position) > 0) { /* T came from a scene. */
        pair->projector.position = to_local(camera, T->projector.position - T->camera.position);
        pair->projector.axes = (Frame){to_local(camera, axes->s), to_local(camera, axes->t),
                                       to_local(camera, axes->n)};
        return true;
    }
    Correspondence matches[MOST_MATCHES + 1];
    size_t lit = 0, count = 0;
    for (size_t j = 0; j < pixel_count(places->size); j++)
        lit += match_at(places, j, &matches[0]);
    for (size_t j = 0, seen = 0; j < pixel_count(places->size); j++)
        count += match_at(places, j, &matches[count]) && seen++ % (lit / MOST_MATCHES + 1) == 0;
    return find_pose(ctx, matches, count, pair);
}

Image *find_depth(Context *ctx, const ProjectorTransport *T, const Image *places) {
    if (!(T->camera.pitch > 0 && T->projector.pitch > 0)) {
        record_failure(
            ctx, LUMAT_ERROR_ARGUMENT,
            "depth needs both fields of view; capture again with --camera-fov and --projector-fov");
        return NULL;
    }
    if (!same_size(places->size, T->camera.size) || places->channels < 3) {
        record_failure(ctx, LUMAT_ERROR_ARGUMENT,
                       "the projector's places must be those that separating this T gave");
        return NULL;
    }
    StereoPair pair;
    Image *depth = find_pair(ctx, T, places, &pair) ? image_new(ctx, places->size, 1) : NULL;
    const float widest = max_f(WIDEST_MISS * (float)T->projector.size.width, 2);
    for (size_t j = 0; depth && j < pixel_count(places->size); j++) {
        Correspondence match;
        const Meeting meeting = match_at(places, j, &match) ? meet(&pair, match) : (Meeting){0};
        depth->pixels[j] = meeting.is_in_front && fabsf(meeting.miss) < widest ? meeting.depth : 0;
    }
    if (depth)
        depth->is_data = true;
    return depth;
}

typedef struct __attribute__((packed)) {
    float x, y, z;
    uint8_t codes[3];
} Point;

bool write_points(Context *ctx, const ProjectorTransport *T, const char *path) {
    SCOPED(separation_free) Separation parts = {0};
    SCOPED_IMAGE Image *depth =
        separate(ctx, T, NULL, &parts) ? find_depth(ctx, T, parts.projector) : NULL;
    SCOPED_MEMORY Point *points =
        depth ? allocate(ctx, pixel_count(depth->size), sizeof(Point)) : NULL;
    const float white = points ? image_white(ctx, parts.direct) : NAN;
    if (!points || isnan(white))
        return false;
    size_t count = 0;
    for (size_t j = 0; j < pixel_count(depth->size); j++) {
        Correspondence match;
        if (!match_at(parts.projector, j, &match) || depth->pixels[j] == 0)
            continue;
        const Vec3 at = depth->pixels[j] * on_unit_plane(&T->camera, match.seen);
        points[count] = (Point){-at[X], at[Y], -at[Z]};
        for (int c = 0; c < 3; c++)
            points[count].codes[c] = (uint8_t)lroundf(
                255 * linear_to_srgb(clamp_f(image_rgb(parts.direct, j)[c] / white, 0, 1)));
        count++;
    }
    SCOPED_MEMORY char *header =
        format_text(ctx,
                    "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
                    "property float x\nproperty float y\nproperty float z\n"
                    "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                    count);
    SCOPED(output_discard) Output file = {0};
    return header && output_open(ctx, path, &file) &&
           output_write(ctx, &file, header, strlen(header)) &&
           output_write(ctx, &file, points, count * sizeof(Point)) && output_commit(ctx, &file);
}
