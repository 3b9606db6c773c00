#include "photo/import.h"

#include "base/limits.h"
#include "image/formats/series.h"
#include "photo/correction.h"
#include "photo/layout.h"
#include "transport/writer/stage_write.h"

#include <stdatomic.h>

#define CAMERA_FILE "lumat-camera.json"

/* Alpha is summed in whole numbers of this many to 1, so that the order does not matter. */
enum { ALPHA_STEPS = 1 << 19 };

/* The stage is made in runs of tiles of about this size, however many photographs there are. */
enum { RUN_BYTES = 2 << 20 };

typedef struct {
    lumat_import_opts opts;
    Photographs photographs;
    const Image *const *images; /* If they are in memory, and their paths are only names. */
    bool *is_calibrated;        /* For each photograph. */
    Size sensor;
    Pinhole camera;              /* It has no size unless a file gives it. */
    _Atomic uint32_t *clearness; /* For each pixel, the sum of 1 - alpha. */
    Scratch scratch;
    Correction correction;

    /* These are of the photographs that are not left out. */
    Photographs kept; /* It borrows the paths. */
    float *directions;
    Layout layout;
} Import;

static void import_free(Import *import) {
    photographs_free(&import->photographs);
    free(import->is_calibrated);
    free((void *)import->clearness);
    scratch_free(&import->scratch);
    correction_free(&import->correction);
    free(import->kept.items);
    free(import->directions);
    layout_free(&import->layout);
}

static bool take_size(Context *ctx, Import *import, const Image *first) {
    Size size;
    import->sensor = first->size;
    import->opts.fov = import->opts.fov > 0 ? import->opts.fov : image_fov(first);
    return settle_rect(ctx, "crop", "camera", first->size, &import->opts.crop) &&
           binned_size(ctx, import->opts.crop, import->opts.bin, &size) &&
           scratch_reserve(ctx, &import->scratch, size, import->photographs.count) &&
           (import->clearness = allocate(ctx, pixel_count(size), sizeof(uint32_t)));
}

static bool store_photograph(Context *ctx, void *job, size_t index, const Image *photograph) {
    Import *import = job;
    if (index == 0 && !take_size(ctx, import, photograph))
        return false;
    SCOPED_IMAGE Image *binned = NULL;
    if (!same_size(import->scratch.size, import->sensor)) {
        if (!(binned = image_binned(ctx, photograph, import->opts.crop, import->opts.bin)))
            return false;
        binned->clips_at = photograph->clips_at, photograph = binned;
    }
    for (size_t i = 0; photograph->channels == 4 && i < pixel_count(photograph->size); i++)
        if (image_value(photograph, i, 3) < 1)
            import->clearness[i] +=
                (uint32_t)(min_f(1 - image_value(photograph, i, 3), 1) * ALPHA_STEPS + 0.5f);
    if (import->correction.is_wanted)
        sample_photograph(photograph, &import->correction.samples.photographs[index]);
    return scratch_store(ctx, &import->scratch, index, photograph);
}

static bool store_images(Context *ctx, Import *import, Progress progress) {
    const size_t count = import->photographs.count;
    for (size_t i = 0; i < count; i++) {
        const Size size = import->images[i]->size, first = import->images[0]->size;
        if (!same_size(size, first))
            return fail(ctx, LUMAT_ERROR_FORMAT, "image %zu: it is %ux%u, but image 0 is %ux%u", i,
                        size.width, size.height, first.width, first.height);
        if (!report_progress(ctx, progress.task, progress.to * (double)i / (double)count) ||
            !store_photograph(ctx, import, i, import->images[i]))
            return false;
    }
    return true;
}

static bool store_files(Context *ctx, Import *import, Progress progress) {
    const size_t count = import->photographs.count;
    SCOPED_MEMORY char **paths = (char **)allocate(ctx, count, sizeof(char *));
    for (size_t i = 0; paths && i < count; i++)
        paths[i] = import->photographs.items[i].path;
    const Decoding decoding = {.linear = import->opts.linear,
                               .set = &(PhotoSet){.must_match = true}};
    return paths &&
           read_series(ctx, &(Series){paths, count, decoding, store_photograph, import}, progress);
}

/* Sets `is_calibrated`, and `any` if one is. */
static bool find_calibrated(Context *ctx, Import *import, bool *any) {
    const size_t count = import->photographs.count;
    if (!(import->is_calibrated = allocate(ctx, count, sizeof(bool))))
        return false;
    for (size_t i = 0; i < count; i++) {
        LightNote note = {0};
        if (!import->images &&
            !image_read_light_note(ctx, import->photographs.items[i].path, &note))
            return false;
        *any |= import->is_calibrated[i] = note.calibrated || import->opts.calibrated;
    }
    return true;
}

/* Makes the dome of the photographs that are not left out. None is, if any is calibrated. */
static bool lay_out(Context *ctx, Import *import, const char *name) {
    Photographs *kept = &import->kept;
    const size_t before = kept->count;
    kept->count = 0;
    if (!reallocate(ctx, &import->directions, import->photographs.count, sizeof(float[3])))
        return false;
    for (size_t i = 0; i < import->photographs.count; i++) {
        store3(import->directions + 3 * kept->count, import->photographs.items[i].direction);
        if (!is_left_out(&import->correction, i) &&
            !LIST_PUSH(ctx, kept, import->photographs.items[i]))
            return false;
    }
    if (import->layout.dome && kept->count == before)
        return true;
    layout_free(&import->layout);
    import->layout = (Layout){0};
    return layout_new(ctx, name, kept, &import->layout);
}

HOT_LOOP(void, add_photograph, (float *basis, double gain, const Plane photograph), basis, gain,
         photograph) {
    add_scaled(basis, (float)gain, photograph, TILE_VALUES);
}

/* A real lamp has irradiance 1 however near its neighbours are, and a basis image has Omega. */
static bool gather_tile(Context *ctx, const void *source, TileBlock *block) {
    Tile *tile = block->tiles;
    const Import *import = source;
    const Layout *layout = &import->layout;
    const double *solid_angles = layout->dome->solid_angles;
    const Window window = tile->window;
    const Size size = import->scratch.size;
    SCOPED_MEMORY Plane *photographs = allocate_lines(ctx, import->kept.count * sizeof(Plane));
    if (!photographs ||
        !read_corrected(ctx, &import->correction, &import->scratch,
                        window.y / TILE_SIDE * tiles_across(size) + window.x / TILE_SIDE,
                        import->directions, photographs))
        return false;
    for (size_t i = 0; i < import->kept.count; i++) {
        const size_t light = layout->light_of[i];
        const double share = 1 / (layout->photographs_of[light] *
                                  (import->is_calibrated[i] ? solid_angles[light] : 1));
        add_photograph(tile->basis + light * TILE_VALUES, share * solid_angles[light],
                       photographs[i]);
        for (size_t pole = layout->measured; pole < layout->dome->lights; pole++)
            add_photograph(tile->basis + pole * TILE_VALUES,
                           share / layout->measured * solid_angles[pole], photographs[i]);
    }
    const float whole = (float)import->photographs.count * ALPHA_STEPS;
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++)
            tile->alpha[y * TILE_SIDE + x] =
                1 - (float)import->clearness[(window.y + y) * size.width + window.x + x] / whole;
    return true;
}

/* A .lp file's axes are those of a camera that looks along -Z. */
static Pinhole camera_of(Size size, double fov) {
    return (Pinhole){.axes = {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}},
                     .size = size,
                     .pitch = (float)(2 * tan(radians(fov) / 2) / size.width),
                     .centre = {0.5f * (float)size.width, 0.5f * (float)size.height}};
}

/* A renderer that has made the pictures may leave its camera beside them. */
static bool read_camera(Context *ctx, Import *import) {
    SCOPED_MEMORY char *path = path_beside(ctx, import->photographs.items[0].path, CAMERA_FILE);
    if (!path || !file_exists(path))
        return path != NULL;
    json_auto_t *json = json_load_file(path, 0, NULL);
    return pinhole_from_json(json, &import->camera) ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: it does not describe a camera", path);
}

static bool write_stage(Context *ctx, const Import *import, const char *path, Progress progress) {
    const lumat_import_opts *opts = &import->opts;
    const bool is_given = import->camera.size.width > 0;
    if (is_given && !same_size(import->camera.size, import->sensor))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    CAMERA_FILE " is for pictures of %ux%u, but these are %ux%u",
                    import->camera.size.width, import->camera.size.height, import->sensor.width,
                    import->sensor.height);
    SCOPED_MEMORY char *lamps = NULL;
    if (import->correction.is_wanted && !(lamps = correction_as_json(ctx, &import->correction)))
        return false;
    const Pinhole camera = pinhole_binned(
        is_given ? import->camera : camera_of(import->sensor, opts->fov), opts->crop, opts->bin);
    const StageSetup setup =
        stage_of_dome(import->layout.dome, camera,
                      (Provenance){.method = "import",
                                   .patterns = import->kept.count,
                                   .primaries = working_space(ctx),
                                   .lamps = lamps,
                                   .pixel_width = opts->width / import->sensor.width * opts->bin});
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    if (!stage_writer_open(ctx, path, &setup, &writer))
        return false;
    const size_t tiles = tile_count(camera.size),
                 run = RUN_BYTES / (import->kept.count * sizeof(Half[TILE_VALUES])) +
                       4 * (size_t)thread_count(ctx);
    for (size_t first = 0; first < tiles; first += run) {
        const size_t count = min_size(run, tiles - first);
        if (!stage_writer_add(ctx, &writer, count, gather_tile, import,
                              progress_part(progress, (double)first / (double)tiles,
                                            (double)(first + count) / (double)tiles)))
            return false;
        scratch_forget(&import->scratch);
    }
    return stage_writer_commit(ctx, &writer);
}

static bool import_listed(Context *ctx, Import *import, const char *name,
                          const lumat_import_opts *opts, const char *path) {
    const Progress reading = {"Importing", 0, 0.6}, writing = {reading.task, reading.to, 1};
    bool is_calibrated = false;
    import->opts = *opts;
    import->opts.bin = opts->bin > 0 ? opts->bin : 1;
    if (!(opts->width >= 0 && opts->width < 1e9))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "the width must be from 0 to 1e9 millimetres, not %g", opts->width);
    if (!check_fov(ctx, opts->fov) || !lay_out(ctx, import, name) ||
        (!import->images && !read_camera(ctx, import)) ||
        !find_calibrated(ctx, import, &is_calibrated) ||
        !correction_new(ctx, &import->photographs, opts,
                        is_calibrated || import->camera.size.width > 0, &import->correction) ||
        !scratch_open(ctx, path, &import->scratch) ||
        !(import->images ? store_images : store_files)(ctx, import, reading) ||
        !scratch_map(ctx, &import->scratch) ||
        !find_correction(ctx, &import->photographs, &import->opts, import->sensor, &import->scratch,
                         &import->correction) ||
        !lay_out(ctx, import, name))
        return false;
    layout_warn(ctx, name, &import->kept, &import->layout);
    return write_stage(ctx, import, path, writing);
}

bool import_stage(Context *ctx, const char *source, const lumat_import_opts *opts,
                  const char *path) {
    SCOPED(import_free) Import import = {0};
    const lumat_sphere_opts sphere = {.linear = opts->linear, .fov = opts->fov};
    return photographs_list(ctx, source, &sphere, &import.photographs) &&
           import_listed(ctx, &import, source, opts, path);
}

bool import_images(Context *ctx, const Image *const *images, const double *directions, size_t count,
                   const lumat_import_opts *opts, const char *path) {
    if (count == 0 || count > MAX_LIGHTS)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a stage has from 1 to %d lights, not %zu",
                    MAX_LIGHTS, count);
    SCOPED(import_free) Import import = {.images = images};
    for (size_t i = 0; i < count; i++) {
        const double *d = directions + 3 * i, norm = hypot(hypot(d[X], d[Y]), d[Z]);
        if (!(norm > 0 && norm < INFINITY))
            return fail(ctx, LUMAT_ERROR_ARGUMENT, "the light of image %zu has no direction", i);
        const Vec3 unit = {(float)(d[X] / norm), (float)(d[Y] / norm), (float)(d[Z] / norm)};
        if (!LIST_PUSH(ctx, &import.photographs, (Photograph){NULL, unit}))
            return false;
        import.photographs.items[i].path = format_text(ctx, "image %zu", i);
        if (!import.photographs.items[i].path)
            return false;
    }
    return import_listed(ctx, &import, "the images", opts, path);
}
