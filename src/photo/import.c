/* Photographs come light by light, and the file goes tile by tile. A scratch file turns one order
 * into the other, so that memory holds one photograph, and later one row of tiles. */
#include "photo/import.h"

#include "base/limits.h"
#include "base/os/resources.h"
#include "image/formats/codec.h"
#include "photo/layout.h"
#include "transport/writer/stage_write.h"

#define CAMERA_FILE "lumat-camera.json"

/* The scratch file is an array of these: [photograph][tile]. */
typedef struct {
    float scale;
    Half planes[TILE_VALUES];
} Cutting;

typedef struct {
    Photographs photographs;
    const Image *const *images; /* If they are in memory, and their paths are only names. */
    bool calibrated;
    lumat_rect crop;
    uint32_t bin;
    Layout layout;
    Size sensor, size; /* Of the photographs, and of the stage. */
    Pinhole camera;    /* It has no size unless a file gives it. */
    float *alpha;      /* The photographs' mean. */
    Output scratch;
} Import;

static void import_free(Import *import) {
    photographs_free(&import->photographs);
    layout_free(&import->layout);
    free(import->alpha);
    output_discard(&import->scratch);
}

static void cut_tile(const Image *photograph, size_t tile, float gain, Cutting *packed) {
    float values[TILE_VALUES];
    tile_of_picture(photograph->pixels, photograph->size, photograph->channels, tile, values);
    for (size_t i = 0; i < TILE_VALUES; i++)
        values[i] *= gain;
    packed->scale = pack_tile_image(values, packed->planes);
}

static bool check_photograph_size(Context *ctx, Import *import, const char *path, Size size) {
    if (!import->alpha) {
        import->sensor = size;
        if (!settle_rect(ctx, "crop", "camera", size, &import->crop) ||
            !binned_size(ctx, import->crop, import->bin, &import->size))
            return false;
        const double tiles = (double)tile_count(import->size) * (double)import->photographs.count;
        if (!check_disk(ctx, import->scratch.path, 2 * tiles * sizeof(Cutting)))
            return false;
        import->alpha = allocate(ctx, pixel_count(import->size), sizeof(float));
        return import->alpha != NULL;
    }
    return same_size(size, import->sensor) ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: it is %ux%u, but %s is %ux%u", path, size.width,
                size.height, import->photographs.items[0].path, import->sensor.width,
                import->sensor.height);
}

/* A real lamp has irradiance 1 however near its neighbours are, and a basis image has Omega. */
static bool store_photograph(Context *ctx, Import *import, size_t index, Decoding decoding) {
    const char *path = import->photographs.items[index].path;
    SCOPED_IMAGE Image *from_file = import->images ? NULL : image_read(ctx, path, decoding);
    const Image *photograph = import->images ? import->images[index] : from_file;
    LightNote note = {0};
    if (!photograph || (from_file && !image_read_light_note(ctx, path, &note)) ||
        !check_photograph_size(ctx, import, path, photograph->size))
        return false;
    SCOPED_IMAGE Image *binned = NULL;
    if (!same_size(import->size, import->sensor) &&
        !(photograph = binned = image_binned(ctx, photograph, import->crop, import->bin)))
        return false;
    for (size_t i = 0; i < pixel_count(import->size); i++)
        import->alpha[i] += image_alpha(photograph, i);

    const double solid_angle = import->layout.dome->solid_angles[import->layout.light_of[index]];
    for (size_t tile = 0; tile < tile_count(import->size); tile++) {
        Cutting packed;
        cut_tile(photograph, tile, note.calibrated || import->calibrated ? 1 : (float)solid_angle,
                 &packed);
        if (!output_write(ctx, &import->scratch, &packed, sizeof packed))
            return false;
    }
    return true;
}

static bool store_photographs(Context *ctx, Import *import, Decoding decoding, Progress progress) {
    const size_t count = import->photographs.count;
    for (size_t i = 0; i < count; i++) {
        const double done = progress_part(progress, (double)i / (double)count, 1).from;
        if (!report_progress(ctx, progress.task, done) ||
            !store_photograph(ctx, import, i, decoding))
            return false;
    }
    return output_seek(ctx, &import->scratch, 0); /* That flushes it. */
}

static void add_packed(const Cutting *packed, double gain, float *basis) {
    const float scale = (float)(gain * packed->scale);
    for (size_t i = 0; i < TILE_VALUES; i++)
        basis[i] += scale * half_to_float(packed->planes[i]);
}

static bool gather_tile(Context *ctx, const void *source, TileBlock *block) {
    Tile *tile = block->tiles;
    const Import *import = source;
    const Layout *layout = &import->layout;
    const double *solid_angles = layout->dome->solid_angles;
    const Window window = tile->window;
    const size_t count = import->photographs.count;
    const size_t index = window.y / TILE_SIDE * tiles_across(import->size) + window.x / TILE_SIDE;
    for (size_t i = 0; i < count; i++) {
        Cutting packed;
        const uint64_t offset = (i * tile_count(import->size) + index) * sizeof packed;
        if (!output_read_back(ctx, &import->scratch, offset, &packed, sizeof packed))
            return false;
        const size_t light = layout->light_of[i];
        const double share = 1.0 / layout->photographs_of[light];
        add_packed(&packed, share, tile->basis + light * TILE_VALUES);
        for (size_t pole = layout->measured; pole < layout->dome->lights; pole++)
            add_packed(&packed, share / layout->measured * solid_angles[pole] / solid_angles[light],
                       tile->basis + pole * TILE_VALUES);
    }
    for (size_t y = 0; y < window.height; y++)
        for (size_t x = 0; x < window.width; x++)
            tile->alpha[y * TILE_SIDE + x] =
                import->alpha[(window.y + y) * import->size.width + window.x + x] / (float)count;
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

static bool write_stage(Context *ctx, const Import *import, double fov, const char *path,
                        Progress progress) {
    const bool is_given = import->camera.size.width > 0;
    if (is_given && !same_size(import->camera.size, import->sensor))
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    CAMERA_FILE " is for pictures of %ux%u, but these are %ux%u",
                    import->camera.size.width, import->camera.size.height, import->sensor.width,
                    import->sensor.height);
    const Pinhole camera = pinhole_binned(
        is_given ? import->camera : camera_of(import->sensor, fov), import->crop, import->bin);
    const StageSetup setup = stage_of_dome(import->layout.dome, camera,
                                           (Provenance){.method = "import",
                                                        .patterns = import->photographs.count,
                                                        .primaries = working_space(ctx)});
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    if (!stage_writer_open(ctx, path, &setup, &writer))
        return false;
    const size_t rows = divide_up(import->size.height, TILE_SIDE);
    for (size_t row = 0; row < rows; row++)
        if (!stage_writer_add(ctx, &writer, tiles_across(import->size), gather_tile, import,
                              progress_part(progress, (double)row / (double)rows,
                                            (double)(row + 1) / (double)rows)))
            return false;
    return stage_writer_commit(ctx, &writer);
}

static bool import_listed(Context *ctx, Import *import, const char *name,
                          const lumat_import_opts *opts, const char *path) {
    const Progress progress = {"Importing", 0, 1};
    import->calibrated = opts->calibrated, import->crop = opts->crop;
    import->bin = opts->bin > 0 ? opts->bin : 1;
    if (!check_fov(ctx, opts->fov) ||
        !layout_new(ctx, name, &import->photographs, &import->layout) ||
        (!import->images && !read_camera(ctx, import)) ||
        !output_open_scratch(ctx, path, &import->scratch) ||
        !store_photographs(
            ctx, import, (Decoding){.linear = opts->linear, .set = &(PhotoSet){.must_match = true}},
            progress_part(progress, 0, 0.6)))
        return false;
    layout_warn(ctx, name, &import->photographs, &import->layout);
    return write_stage(ctx, import, opts->fov, path, progress_part(progress, 0.6, 1));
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
