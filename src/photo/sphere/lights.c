/* Some photographs are read small, to find the sphere. Then it is cut out of each one. */
#include "photo/sphere/lights.h"

#include "base/jobs/parallel.h"
#include "base/limits.h"
#include "image/formats/codec.h"
#include "photo/sphere/search.h"

enum { LEAST_PHOTOGRAPHS = 3, MOST_SEARCHED = 16, SEARCHED_SIDE = 800, CROPPED_RADIUS = 100 };

/* In radii. There is room for look_past_horizon(). */
static const float CROP_REACH = 1.75f;

static const char TASK[] = "Finding the lights";

typedef struct {
    const char *folder;
    const lumat_sphere_opts *opts;
    const Names *names;
    PhotoSet set;
    Size size;
    uint32_t overview_bin;
    Image *overview; /* The sum of those that were searched. */
    Greys searched, crops;
    Highlight *highlights;
} SphereSearch;

static void job_free(SphereSearch *job) {
    image_free(job->overview);
    greys_free(&job->searched);
    greys_free(&job->crops);
    free(job->highlights);
}

void sphere_lights_free(SphereLights *lights) {
    names_free(&lights->names);
    free(lights->directions);
    image_free(lights->sheet);
}

static bool list_photographs(Context *ctx, const char *folder, Names *names) {
    if (!folder_images(ctx, folder, names))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (name_matches("*" LUMAT_SHEET_ENDING, names->items[i]))
            free(names->items[i]);
        else
            names->items[kept++] = names->items[i];
    names->count = kept;
    return (kept >= LEAST_PHOTOGRAPHS && kept <= MAX_LIGHTS) ||
           fail(ctx, kept > MAX_LIGHTS ? LUMAT_ERROR_LIMIT : LUMAT_ERROR_FORMAT,
                "%s: it has %zu photographs, and lights from a sphere need from %d to %d", folder,
                kept, LEAST_PHOTOGRAPHS, MAX_LIGHTS);
}

static Image *read_photograph(Context *ctx, SphereSearch *job, size_t i) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", job->folder, job->names->items[i]);
    const Decoding decoding = {.linear = job->opts->linear, .set = &job->set};
    SCOPED_IMAGE Image *photograph = path ? image_read(ctx, path, decoding) : NULL;
    if (photograph && i == 0)
        job->size = photograph->size;
    if (!photograph || same_size(photograph->size, job->size))
        return TAKE(photograph);
    record_failure(ctx, LUMAT_ERROR_FORMAT, "%s: it is %ux%u, but %s is %ux%u", path,
                   photograph->size.width, photograph->size.height, job->names->items[0],
                   job->size.width, job->size.height);
    return NULL;
}

static bool read_small(Context *ctx, SphereSearch *job, size_t count) {
    for (size_t k = 0; k < count; k++) {
        SCOPED_IMAGE Image *photograph = read_photograph(ctx, job, k * job->names->count / count);
        if (!photograph || !report_progress(ctx, TASK, 0.3 * (double)k / (double)count))
            return false;
        const Size size = job->size;
        const size_t bin =
            divide_up(size.width > size.height ? size.width : size.height, SEARCHED_SIDE);
        job->overview_bin = (uint32_t)min_size(bin, min_size(size.width, size.height));
        SCOPED_IMAGE Image *small = image_binned(
            ctx, photograph, (lumat_rect){0, 0, size.width, size.height}, job->overview_bin);
        if (!small || !greys_add(ctx, &job->searched, small))
            return false;
        for (size_t i = 0; job->overview && i < pixel_count(small->size); i++)
            image_add(job->overview, i, image_rgb(small, i));
        if (!job->overview)
            job->overview = TAKE(small);
    }
    return true;
}

static bool locate_roughly(Context *ctx, SphereSearch *job, Outline *sphere) {
    const double *given = job->opts->circle;
    if (!read_small(ctx, job, given ? 1 : min_size(job->names->count, MOST_SEARCHED)))
        return false;
    const Size size = job->size;
    if (given &&
        !(given[X] >= 0 && given[X] <= size.width && given[Y] >= 0 && given[Y] <= size.height &&
          given[2] >= 3 && given[2] <= size.width + size.height))
        return fail(
            ctx, LUMAT_ERROR_ARGUMENT,
            "the circle needs a centre within the %ux%u photographs, and a radius from 3 to %u",
            size.width, size.height, size.width + size.height);
    if (given) {
        *sphere = (Outline){{(float)given[X], (float)given[Y]}, (float)given[2]};
        return true;
    }
    if (!search_for_sphere(ctx, &job->searched, sphere))
        return false;
    *sphere = outline_without(*sphere, (Vec2){0}, (float)job->overview_bin);
    return sphere->radius > 0 || fail(ctx, LUMAT_ERROR_FORMAT,
                                      "%s: the photographs show no glossy sphere with a highlight "
                                      "that moves; if they have "
                                      "one, give its --circle to lumat dome --sphere",
                                      job->folder);
}

static bool read_crops(Context *ctx, SphereSearch *job, const Outline *sphere, lumat_rect *rect,
                       uint32_t *bin) {
    const float reach = CROP_REACH * sphere->radius;
    const float width = (float)job->size.width, height = (float)job->size.height;
    const uint32_t left = (uint32_t)clamp_f(sphere->centre.x - reach, 0, width - 1),
                   top = (uint32_t)clamp_f(sphere->centre.y - reach, 0, height - 1),
                   right = (uint32_t)clamp_f(sphere->centre.x + reach, (float)left + 1, width),
                   bottom = (uint32_t)clamp_f(sphere->centre.y + reach, (float)top + 1, height);
    *rect = (lumat_rect){left, top, right - left, bottom - top};
    *bin = (uint32_t)min_size(1 + (size_t)(sphere->radius / CROPPED_RADIUS),
                              min_size(rect->width, rect->height));
    for (size_t i = 0, count = job->names->count; i < count; i++) {
        SCOPED_IMAGE Image *photograph = read_photograph(ctx, job, i);
        SCOPED_IMAGE Image *crop = photograph ? image_binned(ctx, photograph, *rect, *bin) : NULL;
        if (!crop || !greys_add(ctx, &job->crops, crop) ||
            !report_progress(ctx, TASK, 0.3 + 0.7 * (double)i / (double)count))
            return false;
    }
    return true;
}

/* From the camera, whose rays go down -Z by 1. With no field of view they are nearly parallel. */
static Vec3 ray_through(const SphereSearch *job, Vec2 pixel) {
    const float width = (float)job->size.width, height = (float)job->size.height;
    const float pitch = 2 * tanf((float)radians(fmax(job->opts->fov, 1e-3)) / 2) / width;
    return (Vec3){pitch * (pixel.x - width / 2), pitch * (height / 2 - pixel.y), -1};
}

static Vec2 lean_of(const SphereSearch *job, Vec2 centre) {
    const Vec3 ray = ray_through(job, centre);
    return outline_lean((Vec2){ray[X], -ray[Y]});
}

/* A ray meets the sphere at an angle of incidence whose sine is its share of the way to the edge.
 */
static Vec3 lamp_direction(const SphereSearch *job, const Outline *sphere, Vec2 place) {
    const float sine = min_f(hypotf(place.x, place.y), 1);
    const Vec3 middle = normalize(ray_through(job, sphere->centre)),
               ray = normalize(ray_through(job, outline_point(sphere, place)));
    const Vec3 across = cross(cross(middle, ray - middle), ray);
    const Vec3 outward = length(across) > 0 ? normalize(across) : BLACK;
    const Vec3 normal = sine * outward - sqrtf(1 - sine * sine) * ray;
    return normalize(ray - 2 * dot(ray, normal) * normal);
}

static bool list_directions(Context *ctx, const SphereSearch *job, const Outline *sphere,
                            Vec3 *directions) {
    size_t clear = 0;
    for (size_t i = 0; i < job->names->count; i++)
        clear += job->highlights[i].is_clear;
    if (clear < LEAST_PHOTOGRAPHS)
        return fail(
            ctx, LUMAT_ERROR_FORMAT,
            "%s: only %zu photographs have a clear highlight in the circle at %.0f,%.0f,%.0f",
            job->folder, clear, sphere->centre.x, sphere->centre.y, sphere->radius);
    for (size_t i = 0; i < job->names->count; i++)
        if (job->highlights[i].is_clear)
            directions[i] = lamp_direction(job, sphere, job->highlights[i].place);
        else
            warn(ctx, "%s/%s: the sphere has no single clear highlight, so it is left out",
                 job->folder, job->names->items[i]);
    const float width = (float)job->size.width, height = (float)job->size.height;
    if (job->opts->fov == 0 &&
        hypotf(sphere->centre.x - width / 2, sphere->centre.y - height / 2) > width / 10)
        warn(ctx,
             "the sphere is off centre, and the camera is taken to be far away; if it was not, "
             "give --camera-fov");
    return true;
}

bool find_sphere_lights(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                        SphereLights *lights) {
    SCOPED(job_free) SphereSearch job = {folder, opts, &lights->names};
    Outline sphere;
    lumat_rect crop;
    uint32_t bin;
    if (!check_fov(ctx, opts->fov) || !list_photographs(ctx, folder, &lights->names) ||
        !(job.highlights = allocate(ctx, lights->names.count, sizeof(Highlight))) ||
        !(lights->directions = allocate(ctx, lights->names.count, sizeof(Vec3))) ||
        !locate_roughly(ctx, &job, &sphere) || !read_crops(ctx, &job, &sphere, &crop, &bin))
        return false;

    const Vec2 origin = {(float)crop.x, (float)crop.y};
    sphere.lean = lean_of(&job, sphere.centre);
    Outline in_crops = outline_within(sphere, origin, (float)bin);
    if (!opts->circle) {
        in_crops = fit_outline(&job.crops, in_crops);
        if (!find_highlights(ctx, &job.crops, &in_crops, job.highlights))
            return false;
        in_crops = look_past_horizon(&job.crops, job.highlights, in_crops);
    }
    sphere = outline_without(in_crops, origin, (float)bin);
    lights->circle[X] = sphere.centre.x, lights->circle[Y] = sphere.centre.y;
    lights->circle[2] = sphere.radius;
    const SheetContents contents = {
        job.overview,   outline_within(sphere, (Vec2){0}, (float)job.overview_bin),
        &job.crops,     in_crops,
        job.highlights, lights->names.items};
    return find_highlights(ctx, &job.crops, &in_crops, job.highlights) &&
           list_directions(ctx, &job, &sphere, lights->directions) &&
           (!opts->sheet || (lights->sheet = sphere_sheet(ctx, &contents, opts)));
}
