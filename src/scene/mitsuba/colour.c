/* Colours: <rgb>, <float> and <spectrum>. A <spectrum> has one of
 *     value      one number; or wavelength:value pairs, in nanometres
 *     filename   a wavelength and its value on each line, and comments after #
 *     type       a plugin:
 *         uniform     value, 1
 *         d65         scale, 1; color, white
 *         srgb        color
 *         regular     values, evenly from wavelength_min to wavelength_max
 *         irregular   wavelengths, values
 *         blackbody   temperature, in kelvin; wavelength_min and wavelength_max */
#include "base/text/lines.h"
#include "base/text/number.h"
#include "scene/mitsuba/properties.h"
#include "scene/mitsuba/spectrum.h"

typedef enum { REFLECTANCE, EMISSION, REFRACTIVE_INDEX } Quantity;

typedef LIST(SpectralSample) Samples;

static Quantity quantity_of(const Element *property) {
    const Element *use = property->last_ref ? property->last_ref : property;
    const char *name = text_of(use, "name");
    return use->parent && has_tag(use->parent, "emitter")       ? EMISSION
           : strcmp(name, "eta") == 0 || strcmp(name, "k") == 0 ? REFRACTIVE_INDEX
                                                                : REFLECTANCE;
}

static void add_sample(Loader *loader, const Element *at, SpectralSample sample, Samples *samples) {
    if (samples->count > 0 && !(sample.wavelength > samples->items[samples->count - 1].wavelength))
        reject(loader, at, LUMAT_ERROR_FORMAT,
               "a spectrum's wavelengths must rise, and %g follows %g", sample.wavelength,
               samples->items[samples->count - 1].wavelength);
    if (!loader->failed)
        succeeded(loader, at, LIST_PUSH(loader->ctx, samples, sample));
}

static void read_pairs(Loader *loader, const Element *property, Samples *samples) {
    static const char SEPARATORS[] = " \t\r\n,";
    SCOPED_MEMORY char *text = copy_text(loader->ctx, text_of(property, "value"));
    char *rest = NULL;
    if (!succeeded(loader, property, text != NULL))
        return;
    for (char *pair = strtok_r(text, SEPARATORS, &rest); pair && !loader->failed;
         pair = strtok_r(NULL, SEPARATORS, &rest)) {
        char *colon = strchr(pair, ':');
        double numbers[2];
        if (colon)
            *colon = ' ';
        if (parse_numbers(pair, numbers, 2) == 2) {
            add_sample(loader, property, (SpectralSample){numbers[0], numbers[1]}, samples);
            continue;
        }
        if (colon)
            *colon = ':';
        reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" is not of the form wavelength:value",
               pair);
    }
}

static void read_file(Loader *loader, const Element *property, Samples *samples) {
    SCOPED_MEMORY char *path =
        document_find_file(loader->ctx, loader->document, property, text_of(property, "filename"));
    SCOPED(lines_close) Lines lines = {0};
    if (!succeeded(loader, property, path && lines_open(loader->ctx, path, &lines)))
        return;
    for (char *line = lines_next(&lines); line && !loader->failed; line = lines_next(&lines)) {
        line[strcspn(line, "#")] = '\0';
        double numbers[2];
        const int count = parse_numbers(line, numbers, 2);
        if (count == 2)
            add_sample(loader, property, (SpectralSample){numbers[0], numbers[1]}, samples);
        else if (count != 0)
            reject(loader, property, LUMAT_ERROR_FORMAT, "%s:%zu: not a wavelength and a value",
                   path, lines.number);
    }
}

/* The numbers in a <string>, for free(). */
static double *get_list(Loader *loader, const Element *plugin, const char *name, int *count) {
    const char *text = get_string(loader, plugin, name, "");
    const size_t most = strlen(text) / 2 + 1;
    double *numbers = allocate(loader->ctx, most, sizeof(double));
    *count =
        succeeded(loader, plugin, numbers != NULL) ? parse_numbers(text, numbers, (int)most) : 0;
    if (*count < 2)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "\"%s\" must be a list of two or more numbers",
               name);
    return numbers;
}

static void read_regular(Loader *loader, const Element *plugin, Samples *samples) {
    const double low = get_number(loader, plugin, "wavelength_min", NAN),
                 high = get_number(loader, plugin, "wavelength_max", NAN);
    if (!(low < high))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a regular spectrum needs a \"wavelength_min\", and a \"wavelength_max\" above it");
    int count;
    SCOPED_MEMORY double *values = get_list(loader, plugin, "values", &count);
    for (int i = 0; i < count && !loader->failed; i++)
        add_sample(loader, plugin,
                   (SpectralSample){low + (high - low) * i / (count - 1), values[i]}, samples);
}

static void read_irregular(Loader *loader, const Element *plugin, Samples *samples) {
    int count, value_count;
    SCOPED_MEMORY double *wavelengths = get_list(loader, plugin, "wavelengths", &count);
    SCOPED_MEMORY double *values = get_list(loader, plugin, "values", &value_count);
    if (count != value_count)
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "the spectrum has %d wavelengths, but %d values",
               count, value_count);
    for (int i = 0; i < count && !loader->failed; i++)
        add_sample(loader, plugin, (SpectralSample){wavelengths[i], values[i]}, samples);
}

static void read_blackbody(Loader *loader, const Element *plugin, Samples *samples) {
    enum { STEPS = 200 };
    const double kelvin = get_bounded(loader, plugin, "temperature", 0, 1, 1e9),
                 low = fmax(get_number(loader, plugin, "wavelength_min", 0), SHORTEST_WAVELENGTH),
                 high = fmin(get_number(loader, plugin, "wavelength_max", 1e9), LONGEST_WAVELENGTH);
    if (kelvin == 0 || !(low < high))
        reject(loader, plugin, LUMAT_ERROR_FORMAT,
               "a blackbody needs a \"temperature\", and some wavelengths from %d to %d",
               SHORTEST_WAVELENGTH, LONGEST_WAVELENGTH);
    for (int i = 0; i <= STEPS && !loader->failed; i++) {
        const double lambda = low + (high - low) * i / STEPS;
        add_sample(loader, plugin, (SpectralSample){lambda, blackbody_radiance(lambda, kelvin)},
                   samples);
    }
}

typedef void ReadSamples(Loader *loader, const Element *property, Samples *samples);

/* Out of gamut, it is clipped. */
static Rgb colour_of_spectrum(Loader *loader, const Element *property, ReadSamples *read) {
    Samples samples = {0};
    read(loader, property, &samples);
    SCOPED_MEMORY SpectralSample *items = samples.items;
    if (samples.count < 2)
        reject(loader, property, LUMAT_ERROR_FORMAT, "a spectrum needs two or more wavelengths");
    if (loader->failed || samples.count < 2)
        return BLACK;
    const Quantity quantity = quantity_of(property);
    const Rgb exact =
        from_rec709(loader->ctx, spectrum_to_rgb(items, samples.count, quantity != EMISSION));
    const Rgb colour =
        quantity == REFLECTANCE ? min3(positive_part(exact), WHITE) : positive_part(exact);
    if (!isfinite(sum3(exact)))
        reject(loader, property, LUMAT_ERROR_LIMIT, "the spectrum overflows");
    else if (items->wavelength >= LONGEST_WAVELENGTH ||
             items[samples.count - 1].wavelength <= SHORTEST_WAVELENGTH)
        warn(loader->ctx,
             "%s:%lu: the spectrum is black, as it has no wavelengths from %d to %d nm",
             property->file, property->line, SHORTEST_WAVELENGTH, LONGEST_WAVELENGTH);
    else if (largest(abs3(exact - colour)) > 0.01f * largest(colour))
        warn(loader->ctx,
             "%s:%lu: the spectrum's colour, (%.3g, %.3g, %.3g), is out of range and is clipped",
             property->file, property->line, exact[0], exact[1], exact[2]);
    return colour;
}

static Rgb read_rgb(Loader *loader, const Element *property) {
    return from_rec709(loader->ctx, vector_of(triple_in(loader, property, "value")));
}

static Rgb read_uniform(Loader *loader, const Element *plugin) {
    get_number(loader, plugin, "wavelength_min", 0); /* Mitsuba only samples by these. */
    get_number(loader, plugin, "wavelength_max", 0);
    return splat3((float)get_number(loader, plugin, "value", 1));
}

/* sRGB's white is D65. */
static Rgb read_tinted_white(Loader *loader, const Element *plugin) {
    const Element *tint = find_property(loader, plugin, "color");
    if (tint ? !has_tag(tint, "rgb") : has_type(plugin, "srgb"))
        reject(loader, plugin, LUMAT_ERROR_FORMAT, "this spectrum's \"color\" must be an <rgb>");
    if (has_type(plugin, "srgb"))
        get_boolean(loader, plugin, "unbounded", false); /* lumat bounds no <rgb>. */
    const double scale = has_type(plugin, "d65") ? get_number(loader, plugin, "scale", 1) : 1;
    return (tint ? read_rgb(loader, tint) : WHITE) * (float)scale;
}

/* The table of spectra. A row has one of the two readers. */
static const struct {
    const char *types[2];
    Rgb (*read_colour)(Loader *loader, const Element *plugin);
    ReadSamples *read_samples;
} SPECTRA[] = {
    {{"uniform"}, read_uniform},           {{"d65", "srgb"}, read_tinted_white},
    {{"regular"}, NULL, read_regular},     {{"irregular"}, NULL, read_irregular},
    {{"blackbody"}, NULL, read_blackbody},
};

static size_t find_row(const Element *plugin, TypeNames *known) {
    size_t row = 0;
    while (row < COUNT_OF(SPECTRA) && !has_any_type(plugin, SPECTRA[row].types, known))
        row++;
    return row;
}

bool is_spectrum_plugin(const Element *plugin) {
    return find_row(plugin, &(TypeNames){""}) < COUNT_OF(SPECTRA);
}

static Rgb read_spectrum_plugin(Loader *loader, const Element *plugin) {
    TypeNames known = {""};
    const size_t row = find_row(plugin, &known);
    if (row == COUNT_OF(SPECTRA)) {
        reject_type(loader, plugin, known.text);
        return BLACK;
    }
    const Rgb colour = SPECTRA[row].read_colour
                           ? SPECTRA[row].read_colour(loader, plugin)
                           : colour_of_spectrum(loader, plugin, SPECTRA[row].read_samples);
    finish_plugin(loader, plugin);
    return colour;
}

static Rgb read_spectrum(Loader *loader, const Element *property) {
    const char *type = attribute(property, "type"), *file = attribute(property, "filename"),
               *value = attribute(property, "value");
    if (!!type + !!file + !!value != 1)
        reject(loader, property, LUMAT_ERROR_FORMAT,
               "a <spectrum> needs one of \"value\", \"filename\" and \"type\"");
    if (loader->failed)
        return BLACK;
    if (type)
        return read_spectrum_plugin(loader, property);
    return value && !strchr(value, ':')
               ? read_rgb(loader, property)
               : colour_of_spectrum(loader, property, file ? read_file : read_pairs);
}

/* A metal's tabulated index can dip just below 0, and only its square counts. */
Rgb colour_in(Loader *loader, const Element *property) {
    const bool is_spectrum = has_tag(property, "spectrum");
    if (!is_spectrum && !has_tag(property, "rgb") && !has_tag(property, "float") &&
        !has_tag(property, "integer"))
        reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" must be a colour, not a <%s>",
               text_of(property, "name"), property->tag);
    Rgb colour = is_spectrum ? read_spectrum(loader, property) : read_rgb(loader, property);
    if (quantity_of(property) == REFRACTIVE_INDEX)
        colour = abs3(colour);
    if (largest(-colour) > 0 || !(largest(colour) <= 1e30f && isfinite(sum3(colour))))
        reject(loader, property, LUMAT_ERROR_FORMAT, "\"%s\" must be from 0 to 1e30",
               text_of(property, "name"));
    return colour;
}

Rgb get_colour(Loader *loader, const Element *plugin, const char *name, Rgb fallback) {
    const Element *property = find_property(loader, plugin, name);
    return property ? colour_in(loader, property) : from_rec709(loader->ctx, fallback);
}
