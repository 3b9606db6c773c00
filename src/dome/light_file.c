#include "dome/light_file.h"

#include "base/folder.h"
#include "base/limits.h"
#include "base/lines.h"
#include "base/lookup.h"
#include "base/number.h"
#include "image/codec.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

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

/* What spreadsheets and scripts put around a field. */
static const char PADDING[] = " \t;,\"";

static size_t without_padding(const char *text, size_t length) {
    while (length > 0 && strchr(PADDING, text[length - 1]))
        length--;
    return length;
}

/* Reads three numbers from the end, since a name may hold anything. A comma within a number is its
 * decimal sign. Returns the length of the name before them, or 0. */
static size_t split_line(const char *line, const char *separators, double direction[3]) {
    size_t end = without_padding(line, strlen(line));
    for (int axis = Z; axis >= X; axis--) {
        size_t start = end;
        while (start > 0 && !strchr(separators, line[start - 1]))
            start--;
        char field[64] = "";
        if (end - start >= sizeof field)
            return 0;
        memcpy(field, line + start, end - start);
        char *comma = strchr(field, ',');
        if (comma)
            *comma = '.';
        if (parse_numbers(field, &direction[axis], 1) != 1)
            return 0;
        end = without_padding(line, start);
    }
    return end;
}

static bool read_entry(Context *ctx, const char *file, char *line, Photographs *photographs) {
    double direction[3];
    size_t length = split_line(line, " \t;\"", direction);
    if (length == 0)
        length = split_line(line, PADDING, direction);
    if (length == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "expected a photograph's name and x y z, but found \"%.80s\"", line);
    line[length] = '\0';
    char *path = find_named_file(ctx, file, line);
    return path && add_photograph(ctx, path, direction, photographs);
}

/* As a spreadsheet has it: any words, and then x, y and z. */
static bool is_heading(const char *line) {
    size_t end = strlen(line);
    for (int axis = Z; axis >= X; axis--) {
        end = without_padding(line, end);
        if (end < 2 || tolower((unsigned char)line[end - 1]) != "xyz"[axis])
            return false;
        while (end > 0 && !strchr(PADDING, line[end - 1]))
            end--;
    }
    return true;
}

static bool read_light_file(Context *ctx, const char *path, Photographs *photographs) {
    SCOPED(lines_close) Lines lines = {0};
    if (!lines_open(ctx, path, &lines))
        return false;
    double count = -1;
    for (char *line = lines_next(&lines); line; line = lines_next(&lines)) {
        line += strspn(line, PADDING);
        line[without_padding(line, strlen(line))] = '\0';
        double number;
        if (count < 0 && photographs->count == 0 && parse_numbers(line, &number, 1) == 1) {
            count = number;
        } else if (*line && *line != '#' && !(photographs->count == 0 && is_heading(line)) &&
                   !read_entry(ctx, path, line, photographs)) {
            locate_failure(ctx, "%s:%zu", path, lines.number);
            return false;
        }
    }
    return count < 0 || count == (double)photographs->count ||
           fail(ctx, LUMAT_ERROR_FORMAT, "%s: the count is %.0f, but %zu photographs are listed",
                path, count, photographs->count);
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
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode)
               ? read_folder(ctx, path, opts, photographs)
               : read_light_file(ctx, path, photographs);
}

bool light_file_write(Context *ctx, const Dome *dome, const char *names, const char *path) {
    const int before = (int)strcspn(names, "#"), digits = (int)strspn(names + before, "#");
    if (digits == 0 || before == 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT,
                    "%s: the pictures' name needs a stem, then #### for the light's number", names);
    SCOPED(output_discard) Output output = {0};
    if (!output_open(ctx, path, &output))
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
                        *name == '#' || strchr(PADDING, *name) ? "./" : "", name, d[X], d[Y], d[Z]);
    }
    return output_commit(ctx, output);
}
