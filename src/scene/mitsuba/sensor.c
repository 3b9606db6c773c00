/* <sensor>, with its film, filter and sampler. */
#include "base/limits.h"
#include "base/text/number.h"
#include "scene/mitsuba/elements.h"

static const Size DEFAULT_FILM = {768, 576};
static const Filter DEFAULT_FILTER = {FILTER_GAUSSIAN, 2};

/* A focal length such as "50mm" gives the diagonal field of view of a 36 x 24 mm frame. */
static double diagonal_fov(Loader *loader, const Element *plugin) {
    const Element *property = find_property(loader, plugin, "focal_length");
    double millimetres = 50;
    if (property && has_tag(property, "string")) {
        char number[64];
        snprintf(number, sizeof number, "%s", get_string(loader, plugin, "focal_length", ""));
        char *unit = strstr(number, "mm");
        if (unit && !unit[2])
            *unit = '\0';
        if (parse_numbers(number, &millimetres, 1) != 1 || millimetres < 0.01 || millimetres > 1e6)
            reject(loader, property, LUMAT_ERROR_FORMAT,
                   "\"focal_length\" must be a length such as 50mm");
    } else {
        millimetres = get_bounded(loader, plugin, "focal_length", millimetres, 0.01, 1e6);
    }
    return 2 * atan(hypot(36, 24) / (2 * millimetres)) * 180 / M_PI;
}

Lens read_lens(Loader *loader, const Element *plugin) {
    Lens lens = {.to_world = get_transform(loader, plugin, "to_world"), .far = INFINITY};
    if (fabs(uniform_scale(&lens.to_world) - 1) > 1e-3)
        reject(loader, find_property(loader, plugin, "to_world"), LUMAT_ERROR_FORMAT,
               "a camera's or projector's transform must not scale");
    lens.fov_axis = (FovAxis)get_choice(loader, plugin, "fov_axis",
                                        CHOICES("x", "y", "diagonal", "smaller", "larger"));
    lens.fov = get_bounded(loader, plugin, "fov", 0, 0.001, 179.9);
    if (lens.fov == 0) {
        lens.fov = diagonal_fov(loader, plugin);
        lens.fov_axis = FOV_DIAGONAL;
    } else if (find_property(loader, plugin, "focal_length")) {
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "give either \"fov\" or \"focal_length\"");
    }
    return lens;
}

static Filter read_filter(Loader *loader, const Element *plugin) {
    Filter filter = BOX_FILTER;
    if (has_type(plugin, "tent"))
        filter = (Filter){FILTER_TENT,
                          (float)get_bounded(loader, plugin, "radius", 1, 0.6, MAX_FILTER_RADIUS)};
    else if (has_type(plugin, "gaussian"))
        filter = (Filter){FILTER_GAUSSIAN, 4 * (float)get_bounded(loader, plugin, "stddev", 0.5,
                                                                  0.15, MAX_FILTER_RADIUS / 4.0)};
    else if (!has_type(plugin, "box"))
        reject_type(loader, plugin, "box, tent and gaussian");
    finish_plugin(loader, plugin);
    return filter;
}

static void read_crop_window(Loader *loader, const Element *plugin, Lens *camera) {
    const Size film = camera->size;
    const int x = get_integer(loader, plugin, "crop_offset_x", 0, 0, MAX_SIDE),
              y = get_integer(loader, plugin, "crop_offset_y", 0, 0, MAX_SIDE),
              width = get_integer(loader, plugin, "crop_width", (int)film.width, 1, MAX_SIDE),
              height = get_integer(loader, plugin, "crop_height", (int)film.height, 1, MAX_SIDE);
    const Size size = {(uint32_t)width, (uint32_t)height};
    if (x + width > (int)film.width || y + height > (int)film.height)
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "the crop window, %dx%d at %d,%d, does not fit in the film of %ux%u", width, height,
               x, y, film.width, film.height);
    else if (!same_size(size, film))
        lens_crop(camera, (uint32_t)x, (uint32_t)y, size);
}

static void read_film(Loader *loader, const Element *plugin) {
    Scene *scene = loader->scene;
    if (!has_type(plugin, "hdrfilm"))
        reject_type(loader, plugin, "hdrfilm");
    scene->camera.size.width =
        (uint32_t)get_integer(loader, plugin, "width", (int)DEFAULT_FILM.width, 1, MAX_SIDE);
    scene->camera.size.height =
        (uint32_t)get_integer(loader, plugin, "height", (int)DEFAULT_FILM.height, 1, MAX_SIDE);
    read_crop_window(loader, plugin, &scene->camera);
    scene->film_has_alpha = get_choice(loader, plugin, "pixel_format", CHOICES("rgb", "rgba"));
    const Element *filter = next_nested(loader, plugin, "rfilter");
    if (filter)
        scene->filter = read_filter(loader, filter);

    /* The output's name decides how it is stored, and the rest barely change the picture. */
    static const char *const IGNORED[] = {"file_format", "component_format", "sample_border",
                                          "compensate", "banner"};
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        find_property(loader, plugin, IGNORED[i]);
    finish_plugin(loader, plugin);
}

/* It sees from -1 to 1 along its own X axis, which its transform may scale. */
static Lens read_orthographic(Loader *loader, const Element *plugin) {
    const Transform given = get_transform(loader, plugin, "to_world");
    const double across = length(transform_column(&given, X)),
                 along = length(transform_column(&given, Z));
    const Transform unscale = scaling((Point){{1 / across, 1 / across, 1 / along}});
    const Lens lens = {transform_then(&unscale, &given), fov_of_extent(2 * across),
                       .is_orthographic = true};
    if (!(fabs(uniform_scale(&lens.to_world) - 1) <= 1e-3 && across >= 1e-6 && across <= 1e5))
        reject(loader, plugin, LUMAT_ERROR_UNSUPPORTED,
               "an orthographic sensor must scale x and y alike, by 1e-6 to 1e5, and not shear");
    return lens;
}

static void read_thin_lens(Loader *loader, const Element *plugin, Lens *lens) {
    if (!find_property(loader, plugin, "aperture_radius"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "a thinlens needs an \"aperture_radius\"");
    lens->aperture = (float)get_bounded(loader, plugin, "aperture_radius", 0, 0, 1e9);
    lens->focus =
        (float)get_bounded(loader, plugin, "focus_distance", fmin(lens->far, 1e4), 1e-9, 1e12);
}

void read_sensor(Loader *loader, const Element *plugin) {
    Scene *scene = loader->scene;
    const bool is_orthographic = has_type(plugin, "orthographic");
    if (!has_type(plugin, "perspective") && !has_type(plugin, "thinlens") && !is_orthographic)
        reject_type(loader, plugin, "perspective, thinlens and orthographic");
    refuse_medium(loader, plugin);
    Lens *camera = &scene->camera;
    *camera = (is_orthographic ? read_orthographic : read_lens)(loader, plugin);
    camera->size = DEFAULT_FILM;
    camera->near = (float)get_bounded(loader, plugin, "near_clip", 0, 0, 1e30);
    camera->far = (float)get_bounded(loader, plugin, "far_clip", INFINITY, camera->near, INFINITY);
    camera->shift.x = (float)get_bounded(loader, plugin, "principal_point_offset_x", 0, -100, 100);
    camera->shift.y = (float)get_bounded(loader, plugin, "principal_point_offset_y", 0, -100, 100);

    if (has_type(plugin, "thinlens"))
        read_thin_lens(loader, plugin, camera);

    /* A pinhole has no focus, and a picture is of one instant. */
    static const char *const IGNORED[] = {"focus_distance", "shutter_open", "shutter_close"};
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        find_property(loader, plugin, IGNORED[i]);

    scene->filter = DEFAULT_FILTER;
    const Element *film = next_nested(loader, plugin, "film"),
                  *sampler = next_nested(loader, plugin, "sampler");
    if (film)
        read_film(loader, film);
    if (sampler)
        scene->spp = (uint32_t)get_integer(loader, sampler, "sample_count", 0, 1, MAX_SPP);
    finish_plugin(loader, plugin);
}
