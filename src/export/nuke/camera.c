#include "export/nuke/camera.h"

enum { TRANSLATE = 0, ROTATE = 3, FOCAL = 6, VAPERTURE = 7, WIN_TRANSLATE = 8 };

static const double HAPERTURE = 36; /* In millimetres. */

/* Nuke's camera looks along -Z, and turns about Z, then X, then Y. */
void find_camera_keys(const Pinhole *camera, double keys[CAMERA_KEYS], bool follows) {
    const Vec3 right = -camera->axes.s, up = camera->axes.t, back = -camera->axes.n;
    const double level = hypotf(back[X], back[Z]);
    const bool is_steep = level < 1e-5;
    const double angles[] = {atan2(-back[Y], level),
                             is_steep ? atan2f(-right[Z], right[X]) : atan2f(back[X], back[Z]),
                             is_steep ? 0 : atan2f(right[Y], up[Y])};
    for (int axis = X; axis <= Z; axis++) {
        const double last = follows ? keys[ROTATE + axis - CAMERA_KEYS] : 0;
        keys[TRANSLATE + axis] = camera->position[axis];
        keys[ROTATE + axis] = last + remainder(angles[axis] * 180 / M_PI - last, 360);
    }
    const double width = camera->size.width, height = camera->size.height;
    keys[FOCAL] = HAPERTURE / (camera->pitch * width);
    keys[VAPERTURE] = HAPERTURE * height / width;
    keys[WIN_TRANSLATE + X] = (width - 2 * camera->centre.x) / width;
    keys[WIN_TRANSLATE + Y] = (2 * camera->centre.y - height) / width;
}

void print_camera(FILE *script, KeyRange range, const double *keys, bool is_orthographic) {
    static const struct {
        const char *name;
        size_t first, width;
    } KNOBS[] = {{"translate", TRANSLATE, 3},
                 {"rotate", ROTATE, 3},
                 {"focal", FOCAL, 1},
                 {"vaperture", VAPERTURE, 1},
                 {"win_translate", WIN_TRANSLATE, 2}};
    fprintf(script, "Camera2 {\n inputs 0\n rot_order ZXY\n projection_mode %s\n haperture %.0f\n",
            is_orthographic ? "orthographic" : "perspective", HAPERTURE);
    for (size_t k = 0; k < COUNT_OF(KNOBS); k++) {
        fprintf(script, " %s {", KNOBS[k].name);
        print_keys(script, range, keys + KNOBS[k].first, KNOBS[k].width, CAMERA_KEYS);
        fputs("}\n", script);
    }
    end_node(script, "lumat_camera", 0, 2, 4);
}
