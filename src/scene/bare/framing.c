#include "scene/bare/framing.h"

#include "base/limits.h"
#include "base/text/numbering.h"
#include "scene/aim.h"
#include "scene/bare/mesh_file.h"
#include "scene/mesh/points.h"

#include <jansson.h>

/* The camera stands this many radii from the centre, and leaves this much room round the mesh. One
 * that is both placed and aimed is for a closer view. */
static const double DISTANCE = 4, MARGIN = 1.08, WIDEST_FOV = 120, WIDEST_WHEN_AIMED = 40;

/* Visits the points of every frame of the asset's sequence. */
static bool visit_sequence(Asset *asset, const char *names, Visit *visit, void *state) {
    const lumat_scene_opts *opts = asset->opening->opts;
    if (!opts->frames || !(asset->opening->moves || is_sequence(names))) {
        visit_points(asset, visit, state);
        return true;
    }
    const uint32_t first = opts->frames[0], span = opts->frames[1] - first;
    if (span >= MAX_FRAMES)
        return fail(asset->ctx, LUMAT_ERROR_LIMIT, "a sequence is limited to %d frames",
                    MAX_FRAMES);
    for (uint32_t k = 0; k <= span; k++) {
        lumat_scene_opts then = *opts;
        then.frame = &(uint32_t){first + k};
        Opening opening = *asset->opening;
        opening.opts = &then;
        const FileName file = with_number(names, first + k);
        SCOPED(asset_free)
        Asset posed = {asset->ctx, is_sequence(names) ? file.text : names, .opening = &opening};
        if (!report_progress(asset->ctx, "Framing", k / (span + 1.0)) || !asset_read(&posed))
            return false;
        visit_points(&posed, visit, state);
    }
    return true;
}

static void grow_box(Point point, void *box) { box_add(box, point); }

typedef struct {
    Point eye;
    Frame axes;
    float widest; /* The tangent of the half angle that holds the points in a square picture. */
} View;

static void widen_view(Point point, void *state) {
    View *view = state;
    const Vec3 local = to_local(&view->axes, offset_between(view->eye, point));
    view->widest =
        max_f(max_f(fabsf(local[X]), fabsf(local[Y])) / max_f(local[Z], 0), view->widest);
}

/* It looks at the middle of the sequence from +Z, unless it is told otherwise, and sees all of it.
 */
static bool frame_sequence(Asset *asset, const char *names, Lens *camera) {
    const lumat_scene_opts *opts = asset->opening->opts;
    Box box = EMPTY_BOX;
    if (!(opts->eye && opts->look_at) && !visit_sequence(asset, names, grow_box, &box))
        return false;
    const Point target = point_at(opts->look_at, box_centre(&box));
    Point in_front = target;
    in_front.at[Z] += DISTANCE * length(offset_between(box.low, box.high)) / 2;
    View view = {point_at(opts->eye, in_front)};
    *camera = (Lens){
        .fov = opts->fov, .fov_axis = FOV_SMALLER, .far = INFINITY, .size = size_of_aspect(1)};
    if (!aim_lens(asset->ctx, asset->path, view.eye, target, camera))
        return false;
    view.axes = transform_axes(&camera->to_world);
    if (opts->fov > 0 || !visit_sequence(asset, names, widen_view, &view))
        return opts->fov > 0;
    camera->fov = fmin(fov_of_extent(2 * view.widest * MARGIN),
                       opts->eye && opts->look_at ? WIDEST_WHEN_AIMED : WIDEST_FOV);
    return true;
}

/* With no name, the file's first. NULL if there is none. */
static const AssetCamera *find_camera(const Asset *asset, const char *asked) {
    const AssetCamera *found = NULL;
    for (const AssetCamera *own = asset->cameras.items;
         own && own < asset->cameras.items + asset->cameras.count; own++)
        if (asked ? !found && (is_camera_named(asked, own->names[0], own->number) ||
                               strcmp(asked, own->names[1]) == 0)
                  : !found || own->number < found->number)
            found = own;
    return found;
}

static bool fail_on_camera(const Asset *asset, const char *asked) {
    json_auto_t *names = json_object();
    for (size_t c = 0; c < asset->cameras.count; c++) {
        const AssetCamera *own = &asset->cameras.items[c];
        char number[24];
        snprintf(number, sizeof number, "%zu", own->number);
        json_object_set_nocheck(names, *own->names[0] ? own->names[0] : number, json_true());
    }
    return fail_on_name(asset->ctx, asset->path, "camera", asked, names);
}

bool choose_camera(Asset *asset, const char *names) {
    const lumat_scene_opts *opts = asset->opening->opts;
    Scene *scene = asset->scene;
    const AssetCamera *own = find_camera(asset, named_camera(opts));
    if (named_camera(opts) && !own)
        return fail_on_camera(asset, opts->shot_camera);
    if (opts->shot_camera || (own && !opts->eye && !opts->look_at && opts->fov == 0)) {
        scene->camera = own ? own->lens : (Lens){.far = INFINITY, .size = size_of_aspect(1)};
        return follow_shot(asset->ctx, opts, &scene->camera);
    }
    if (scene->lender)
        scene->framing = scene->lender->framing;
    if (scene->framing.size.width == 0 && !frame_sequence(asset, names, &scene->framing))
        return false;
    scene->camera = scene->framing;
    return true;
}
