#include "photo/light_file.h"

#include "base/limits.h"
#include "base/text/lookup.h"
#include "base/text/number.h"
#include "base/text/table.h"
#include "image/formats/codec.h"

void photographs_free(Photographs *photographs) {
    for (size_t i = 0; i < photographs->count; i++)
        free(photographs->items[i].path);
    free(photographs->items);
}

/* Takes the path. */
static bool add_photograph(Context *ctx, char *path, const double d[3], Photographs *photographs) {
    SCOPED_MEMORY char *owned = path;
    const double size = hypot(hypot(d[X], d[Y]), d[Z]);
    if (!(size > 0 && size < INFINITY))
        return fail(ctx, LUMAT_ERROR_FORMAT, "the light's direction is zero, or not finite");
    if (photographs->count == MAX_LIGHTS)
        return fail(ctx, LUMAT_ERROR_LIMIT, "past the limit of %d lights", MAX_LIGHTS);
    const Vec3 direction = {(float)(d[X] / size), (float)(d[Y] / size), (float)(d[Z] / size)};
    return LIST_PUSH(ctx, photographs, (Photograph){TAKE(owned), direction});
}

static bool read_light_file(Context *ctx, const char *path, Photographs *photographs) {
    SCOPED(table_free) Table table = {0};
    SCOPED(finder_free) Finder finder = {0};
    if (!table_read(ctx, path, &(TableFormat){{"x", "y", "z"}, MAX_LIGHTS, .has_names = true},
                    &table))
        return false;
    for (size_t i = 0; i < table.rows.count; i++) {
        const TableRow *row = &table.rows.items[i];
        char *file = find_named_file(ctx, &finder, path, row->name);
        if (!file || !add_photograph(ctx, file, row->at, photographs)) {
            locate_failure(ctx, "%s:%zu", path, row->line);
            return false;
        }
    }
    return true;
}

static bool is_light_file(const char *name) { return has_extension(name, ".lp"); }

static bool read_sphere(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                        Photographs *photographs) {
    SCOPED(sphere_lights_free) SphereLights lights = {0};
    if (!find_sphere_lights(ctx, folder, opts, &lights)) {
        locate_failure(ctx, "no EXR gives its light's direction, and there is no .lp file");
        return false;
    }
    warn(ctx,
         "%s: it has no .lp file, so the lights are from the sphere at %.0f,%.0f,%.0f; lumat dome "
         "--sphere shows them",
         folder, lights.circle[X], lights.circle[Y], lights.circle[2]);
    photographs->is_from_sphere = true;
    photographs->sphere = (Vec2){(float)lights.circle[X], (float)lights.circle[Y]};
    for (size_t i = 0; i < lights.names.count; i++) {
        const Vec3 d = lights.directions[i];
        if (is_black(d))
            continue;
        char *path = format_text(ctx, "%s/%s", folder, lights.names.items[i]);
        if (!path || !add_photograph(ctx, path, (double[]){d[X], d[Y], d[Z]}, photographs))
            return false;
    }
    return true;
}

static bool read_only_light_file(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                                 Photographs *photographs) {
    SCOPED(names_free) Names lists = {0};
    if (!folder_list(ctx, folder, is_light_file, &lists))
        return false;
    if (lists.count == 0)
        return read_sphere(ctx, folder, opts, photographs);
    if (lists.count > 1)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: it has several .lp files, such as %s and %s; name one", folder,
                    lists.items[0], lists.items[1]);
    SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", folder, lists.items[0]);
    return path && read_light_file(ctx, path, photographs);
}

static bool read_folder(Context *ctx, const char *folder, const lumat_sphere_opts *opts,
                        Photographs *photographs) {
    SCOPED(names_free) Names names = {0};
    if (!folder_images(ctx, folder, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        SCOPED_MEMORY char *path = format_text(ctx, "%s/%s", folder, names.items[i]);
        LightNote note;
        if (!path || !image_read_light_note(ctx, path, &note))
            return false;
        if (note.has_direction && !add_photograph(ctx, TAKE(path), note.direction, photographs)) {
            locate_failure(ctx, "%s/%s", folder, names.items[i]);
            return false;
        }
    }
    return photographs->count > 0 || read_only_light_file(ctx, folder, opts, photographs);
}

bool photographs_list(Context *ctx, const char *path, const lumat_sphere_opts *opts,
                      Photographs *photographs) {
    return is_folder(path) ? read_folder(ctx, path, opts, photographs)
                           : read_light_file(ctx, path, photographs);
}

bool light_file_open(Context *ctx, const char *path, Output *output) {
    if (has_extension(path, ".lmt") || is_image_name(path))
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: a list of lights is text, and that is the name of a %s; end it in .lp",
                    path, is_image_name(path) ? "picture" : "stored T");
    return output_open(ctx, path, output);
}

bool light_file_write(Context *ctx, const Dome *dome, const char *names, const char *path) {
    const int before = (int)strcspn(names, "#"), digits = (int)strspn(names + before, "#");
    if (digits == 0 || before == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: the pictures' name needs a stem, then #### for the light's number", names);
    SCOPED(output_discard) Output output = {0};
    if (!light_file_open(ctx, path, &output))
        return false;
    fprintf(output.stream, "%u\n", dome->lights);
    for (uint32_t light = 0; light < dome->lights; light++) {
        const Vec3 d = dome_direction(dome, light);
        print_plain(output.stream, "%.*s%0*u%s %.8f %.8f %.8f\n", before, names, digits, light + 1,
                    names + before + digits, d[X], d[Y], d[Z]);
    }
    return output_commit(ctx, &output);
}

bool light_file_write_found(Context *ctx, const char *folder, const SphereLights *lights,
                            Output *output) {
    SCOPED_MEMORY char *way = way_to_folder(ctx, output->path, folder);
    if (!way)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < lights->names.count; i++)
        count += !is_black(lights->directions[i]);
    fprintf(output->stream, "%zu\n", count);
    for (size_t i = 0; i < lights->names.count; i++) {
        const Vec3 d = lights->directions[i];
        SCOPED_MEMORY char *name = format_text(ctx, "%s%s", way, lights->names.items[i]);
        if (!name)
            return false;
        if (strpbrk(name, "\\\r\n"))
            return fail(ctx, LUMAT_ERROR_FORMAT,
                        "%s: a .lp file cannot hold a name with a backslash or a line break", name);
        if (!is_black(d))
            print_plain(output->stream, "%s%s %.6f %.6f %.6f\n",
                        *name == '#' || strchr(CELL_PADDING, *name) ? "./" : "", name, d[X], d[Y],
                        d[Z]);
    }
    return output_commit(ctx, output);
}
