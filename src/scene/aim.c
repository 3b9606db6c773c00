#include "scene/aim.h"

#include "base/text/lines.h"
#include "base/text/number.h"

bool aim_lens(Context *ctx, const char *scene, Point eye, Point target, Lens *lens) {
    return look_at(eye, target, (Point){{0, 1, 0}}, &lens->to_world) ||
           look_at(eye, target, (Point){{0, 0, -1}}, &lens->to_world) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s: the eye is at the centre of the mesh, or at the point that it looks at",
                scene);
}

/* A line of a .chan file. Angles are in degrees, and the vertical field of view is optional. */
enum { FRAME, TRANSLATE, ROTATE = TRANSLATE + 3, VERTICAL_FOV = ROTATE + 3, COLUMNS };
typedef struct {
    double at[COLUMNS];
} Key;

/* Each angle goes the shorter way round. */
static Key key_between(const Key *a, const Key *b, double frame) {
    const double t = (frame - a->at[FRAME]) / (b->at[FRAME] - a->at[FRAME]);
    Key key;
    for (int k = 0; k < COLUMNS; k++) {
        const double change = b->at[k] - a->at[k];
        key.at[k] = a->at[k] + t * (k >= ROTATE ? remainder(change, 360) : change);
    }
    return key;
}

static bool parse_key(Context *ctx, const char *path, const Lines *lines, const char *line,
                      int *columns, Key *key) {
    const int count = parse_numbers(line, key->at, COLUMNS);
    if (count < VERTICAL_FOV || (*columns && count != *columns))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s:%zu: expected a frame, x y z, three angles and perhaps a field of view, "
                    "but found \"%.80s\"",
                    path, lines->number, line);
    *columns = count;
    return count < COLUMNS || (key->at[VERTICAL_FOV] > 1e-3 && key->at[VERTICAL_FOV] < 179.9) ||
           fail(ctx, LUMAT_ERROR_FORMAT,
                "%s:%zu: a field of view must be between 0 and 180 degrees", path, lines->number);
}

/* With no frame, it takes the first. */
static bool read_chan(Context *ctx, const char *path, const uint32_t *frame, Key *found) {
    SCOPED(lines_close) Lines lines = {0};
    if (!lines_open(ctx, path, &lines))
        return false;
    Key first = {{NAN}}, last = first;
    int columns = 0;
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        line[strcspn(line, "#")] = '\0';
        Key key = {{0}};
        if (!*line)
            continue;
        if (!parse_key(ctx, path, &lines, line, &columns, &key))
            return false;
        if (key.at[FRAME] <= last.at[FRAME])
            return fail(ctx, LUMAT_ERROR_FORMAT, "%s:%zu: frame %g comes after %g", path,
                        lines.number, key.at[FRAME], last.at[FRAME]);
        if (isnan(first.at[FRAME]))
            *found = first = key;
        if (frame && *frame > last.at[FRAME] && *frame <= key.at[FRAME])
            *found = *frame == key.at[FRAME] ? key : key_between(&last, &key, *frame);
        last = key;
    }
    if (columns == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the file has no frames", path);
    return !frame || (*frame >= first.at[FRAME] && *frame <= last.at[FRAME]) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "%s has frames %g to %g, and not %u", path,
                first.at[FRAME], last.at[FRAME], *frame);
}

/* Nuke's camera looks along -Z, and turns about Z, then X, then Y. */
static Transform transform_of_key(const Key *key) {
    Transform result = {{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};
    for (int k = 0; k < 3; k++) {
        const int axis = (Z + k) % 3;
        const Transform turn =
            rotation((Point){{axis == X, axis == Y, axis == Z}}, key->at[ROTATE + axis]);
        result = transform_then(&result, &turn);
    }
    const Transform moved = translation(point_at(key->at + TRANSLATE, (Point){{0}}));
    return transform_then(&result, &moved);
}

static void set_fov(Lens *lens, double fov, FovAxis axis) {
    lens->fov = fov, lens->fov_axis = axis, lens->is_orthographic = false;
}

bool follow_shot(Context *ctx, const lumat_scene_opts *opts, Lens *lens) {
    Key key = {{0}};
    if (has_tracked_camera(opts)) {
        if (!read_chan(ctx, opts->shot_camera, opts->frame, &key))
            return false;
        lens->to_world = transform_of_key(&key);
    }
    if (opts->fov > 0)
        set_fov(lens, opts->fov, FOV_SMALLER);
    else if (key.at[VERTICAL_FOV] > 0)
        set_fov(lens, key.at[VERTICAL_FOV], FOV_Y);
    return lens->fov > 0 ||
           fail(ctx, LUMAT_ERROR_ARGUMENT, "%s has no field of view, so give one with --fov",
                opts->shot_camera);
}
