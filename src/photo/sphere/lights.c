/* Some photographs are read small, to find the sphere. Then it is cut out of each one. */
#include "photo/sphere/lights.h"

#include "base/jobs/parallel.h"
#include "base/limits.h"
#include "image/formats/series.h"
#include "photo/sphere/search.h"
#include "photo/sphere/verdict.h"

enum { LEAST_PHOTOGRAPHS = 3, MOST_SEARCHED = 16, SEARCHED_SIDE = 800, CROPPED_RADIUS = 100 };

/* In radii. There is room for find_contour(). */
static const float CROP_REACH = 2;

static const char TASK[] = "Finding the lights";

typedef struct {
    const char *folder;
    const lumat_sphere_opts *opts;
    const Names *names;
    Names paths;
    PhotoSet set;
    SphereCamera camera;
    uint32_t overview_bin;
    Image *small[MOST_SEARCHED]; /* The first becomes their sum. */
    Greys searched;

    lumat_rect crop;
    uint32_t bin;
    Greys crops;
    LampSamples samples;
    Highlight *highlights;
} SphereSearch;

static void job_free(SphereSearch *job) {
    names_free(&job->paths);
    for (size_t k = 0; k < MOST_SEARCHED; k++)
        image_free(job->small[k]);
    greys_free(&job->searched);
    greys_free(&job->crops);
    free(job->samples.photographs);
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

static bool take_small(Context *ctx, void *own_job, size_t index, const Image *photograph) {
    SphereSearch *job = own_job;
    const Size size = photograph->size;
    if (index == 0) {
        const size_t bin =
            divide_up(size.width > size.height ? size.width : size.height, SEARCHED_SIDE);
        job->overview_bin = (uint32_t)min_size(bin, min_size(size.width, size.height));
        job->camera =
            (SphereCamera){size, job->opts->fov > 0 ? job->opts->fov : image_fov(photograph)};
    }
    job->small[index] = image_binned(ctx, photograph, (lumat_rect){0, 0, size.width, size.height},
                                     job->overview_bin);
    return job->small[index] && grey_of(ctx, job->small[index], &job->searched.items[index]);
}

static bool read_small(Context *ctx, SphereSearch *job, size_t count) {
    char *paths[MOST_SEARCHED];
    for (size_t k = 0; k < count; k++)
        paths[k] = job->paths.items[k * job->paths.count / count];
    const Series series = {
        paths, count, {.linear = job->opts->linear, .set = &job->set}, take_small, job};
    if (!greys_new(ctx, count, &job->searched) ||
        !read_series(ctx, &series, (Progress){TASK, 0, 0.3}))
        return false;
    for (size_t k = 1; k < count; k++)
        for (size_t i = 0; i < pixel_count(job->small[k]->size); i++)
            image_add(job->small[0], i, image_rgb(job->small[k], i));
    return true;
}

static bool locate_roughly(Context *ctx, SphereSearch *job, Outline *sphere) {
    const double *given = job->opts->circle;
    if (!read_small(ctx, job, given ? 1 : min_size(job->names->count, MOST_SEARCHED)))
        return false;
    const Size size = job->camera.size;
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

static bool take_crop(Context *ctx, void *own_job, size_t index, const Image *photograph) {
    SphereSearch *job = own_job;
    if (!same_size(photograph->size, job->camera.size))
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: it has changed", job->paths.items[index]);
    SCOPED_IMAGE Image *crop = image_binned(ctx, photograph, job->crop, job->bin);
    sample_photograph(photograph, &job->samples.photographs[index]);
    return crop && grey_of(ctx, crop, &job->crops.items[index]);
}

static bool read_crops(Context *ctx, SphereSearch *job, const Outline *sphere) {
    const float reach = CROP_REACH * sphere->radius;
    const float width = (float)job->camera.size.width, height = (float)job->camera.size.height;
    const uint32_t left = (uint32_t)clamp_f(sphere->centre.x - reach, 0, width - 1),
                   top = (uint32_t)clamp_f(sphere->centre.y - reach, 0, height - 1),
                   right = (uint32_t)clamp_f(sphere->centre.x + reach, (float)left + 1, width),
                   bottom = (uint32_t)clamp_f(sphere->centre.y + reach, (float)top + 1, height);
    const size_t count = job->samples.count = job->paths.count;
    job->crop = (lumat_rect){left, top, right - left, bottom - top};
    job->bin = (uint32_t)min_size(1 + (size_t)(sphere->radius / CROPPED_RADIUS),
                                  min_size(job->crop.width, job->crop.height));
    const Series series = {
        job->paths.items, count, {.linear = job->opts->linear, .set = &job->set}, take_crop, job};
    return (job->samples.photographs = allocate(ctx, count, sizeof(SampledPhotograph))) &&
           greys_new(ctx, count, &job->crops) &&
           read_series(ctx, &series, (Progress){TASK, 0.3, 1});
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
            directions[i] = lamp_direction(&job->camera, sphere, job->highlights[i].place);
        else
            warn(ctx, "%s/%s: the sphere has no single clear highlight, so it is left out",
                 job->folder, job->names->items[i]);
    const float width = (float)job->camera.size.width, height = (float)job->camera.size.height;
    if (job->camera.fov == 0 &&
        hypotf(sphere->centre.x - width / 2, sphere->centre.y - height / 2) > width / 10)
        warn(ctx,
             "the sphere is off centre, and the camera is taken to be far away; if it was not, "
             "give --camera-fov");
    return true;
}

static bool start_search(Context *ctx, SphereSearch *job, SphereLights *lights) {
    if (!check_fov(ctx, job->opts->fov) || !list_photographs(ctx, job->folder, &lights->names))
        return false;
    for (size_t i = 0; i < lights->names.count; i++)
        if (!add_path(ctx, &job->paths, job->folder, lights->names.items[i]))
            return false;
    return (job->highlights = allocate(ctx, lights->names.count, sizeof(Highlight))) &&
           (lights->directions = allocate(ctx, lights->names.count, sizeof(Vec3)));
}

bool find_sphere_lights(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                        SphereLights *lights) {
    SCOPED(job_free) SphereSearch job = {folder, opts, &lights->names};
    Outline sphere;
    if (!start_search(ctx, &job, lights) || !locate_roughly(ctx, &job, &sphere) ||
        !read_crops(ctx, &job, &sphere))
        return false;

    const Vec2 origin = {(float)job.crop.x, (float)job.crop.y};
    sphere.lean = lean_of(&job.camera, sphere.centre);
    Outline in_crops = outline_within(sphere, origin, (float)job.bin);
    if (!opts->circle) {
        if (!find_contour(ctx, &job.crops, &in_crops))
            return false;
        in_crops = settle_dark_outline(&job.crops, in_crops);
    }
    if (!find_highlights(ctx, &job.crops, &in_crops, job.highlights))
        return false;
    sphere = outline_without(in_crops, origin, (float)job.bin);
    lights->circle[X] = sphere.centre.x, lights->circle[Y] = sphere.centre.y;
    lights->circle[2] = sphere.radius;
    const SheetContents contents = {
        job.small[0],   outline_within(sphere, (Vec2){0}, (float)job.overview_bin),
        &job.crops,     in_crops,
        job.highlights, lights->names.items};
    const FoundSphere found = {&job.camera, sphere, &job.crops, in_crops, job.highlights};
    return (!opts->circle || list_directions(ctx, &job, &sphere, lights->directions)) &&
           (!opts->sheet || (lights->sheet = sphere_sheet(ctx, &contents, opts))) &&
           (opts->circle || (check_sphere(ctx, folder, &found, &job.samples) &&
                             list_directions(ctx, &job, &sphere, lights->directions)));
}
