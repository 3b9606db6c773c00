#include "app/options.h"

#include "app/methods.h"
#include "app/report.h"
#include "app/values.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* An abbreviation means what it did in the first edition that knew it. So give a new option the
 * edition after the last one released. */
typedef enum { FIRST_EDITION, SECOND_EDITION, THIRD_EDITION, EDITIONS } Edition;

typedef struct {
    const char *name;
    char letter;
    const ValueKind *kind; /* NULL for a flag. */
    size_t offset;
    const char *value;
    const char *help; /* NULL takes the kind's description. */
    Edition since;
} Option;

#define AT(field) offsetof(Arguments, field)

static const Option OPTIONS[] = {
    {"output", 'o', &TEXT, AT(output), "PATH", "where to write"},
    {"method", 0, &METHOD, AT(method), "METHOD", NULL},
    {"threshold", 0, &POSITIVE_NUMBER, AT(threshold), "X",
     "faintest light that adaptive follows, as a fraction of white"},
    {"window", 0, &RECTANGLE, AT(window), "X,Y,W,H", "measure only these pixels of the projector",
     SECOND_EDITION},
    {"photographs", 0, &COUNT, AT(photographs), "N", "the most that hadamard may take",
     SECOND_EDITION},
    {"crop", 0, &RECTANGLE, AT(crop), "X,Y,W,H", "keep only these pixels of the photographs",
     SECOND_EDITION},
    {"bin", 0, &COUNT, AT(bin), "N", "average each N by N of their pixels", SECOND_EDITION},
    {"brackets", 0, &COUNT, AT(brackets), "N", "exposures of each slide, two stops apart",
     SECOND_EDITION},
    {"strict", 0, NULL, AT(strict), "", "fail if the capture fails its check (the default)",
     SECOND_EDITION},
    {"no-strict", 0, NULL, AT(no_strict), "", "store T even if it fails its check", THIRD_EDITION},
    {"rig", 0, &TEXT, AT(rig), "matrix|render|browser",
     "how a scene is photographed (default: matrix), or a real projector and webcam"},
    {"noise", 0, &FRACTION, AT(noise), "SIGMA", "simulated shot noise at white"},
    {"black-level", 0, &FRACTION, AT(black_level), "X", "simulated projector's black"},
    {"clip", 0, &POSITIVE_NUMBER, AT(clip), "X", "simulated camera saturates at X times white"},
    {"bits", 0, &COUNT, AT(bits), "N", "simulated camera's bit depth"},
    {"defocus", 0, &AMOUNT, AT(defocus), "SIGMA", "simulated projector's blur, in its pixels",
     SECOND_EDITION},
    {"blur", 0, &AMOUNT, AT(blur), "SIGMA", "simulated camera's blur, in its pixels",
     SECOND_EDITION},
    {"flicker", 0, &FRACTION, AT(flicker), "X",
     "simulated change of each light between photographs", SECOND_EDITION},
    {"room-light", 0, &AMOUNT, AT(room_light), "X", "simulated stray light, as a fraction of white",
     SECOND_EDITION},
    {"tone", 0, NULL, AT(tone), "", "simulated camera has a JPEG's S-curve", SECOND_EDITION},
    {"ghost", 0, &FRACTION, AT(ghost), "X", "simulated photographs have X of the slide before",
     SECOND_EDITION},
    {"rig-command", 0, &TEXT, AT(rig_command), "COMMAND",
     "run as: COMMAND PATTERN.png PHOTOGRAPH.exr"},
    {"keep-photos", 0, &TEXT, AT(keep_photos), "DIR",
     "keep the photographs here, even when the capture succeeds"},
    {"photos", 0, &TEXT, AT(photos), "DIR", "photographs of the slides from lumat patterns"},
    {"order", 0, &TEXT, AT(order), "lumat|opencv", "whose slides the photographs show"},
    {"camera-fov", 0, &POSITIVE_NUMBER, AT(camera_fov), "DEGREES",
     "the camera's horizontal field of view"},
    {"projector-fov", 0, &POSITIVE_NUMBER, AT(projector_fov), "DEGREES", "the projector's"},
    {"swap", 0, NULL, AT(swap), "", "exchange camera and projector"},
    {"pattern", 0, &TEXT, AT(pattern), "IMAGE", "what is projected"},
    {"as-projected", 0, NULL, AT(as_projected), "",
     "pass it through the projector's measured gamma and colours", SECOND_EDITION},
    {"target", 0, &TEXT, AT(target), "IMAGE", "what the camera should see", SECOND_EDITION},
    {"env", 0, &TEXTS, AT(env), "PANORAMA", "light with a lat-long panorama"},
    {"light", 0, &LAMPS, AT(lamps), "X,Y,Z[,R,G,B[,DEGREES]]",
     "add a distant lamp: its direction, irradiance and diameter"},
    {"weights", 0, &TEXT, AT(weights), "FILE", "light with one \"r g b\" line per light"},
    {"mapping", 0, &TEXT, AT(mapping), "MAPPING", "latlong, ball, angular or cube", SECOND_EDITION},
    {"rotate", 0, &NUMBER, AT(rotate), "DEGREES",
     "turn the lighting about +Y, counter-clockwise from above"},
    {"background", 0, NULL, AT(background), "", "show the panorama behind the subject"},
    {"ground", 0, &GROUND, AT(ground), "Y[,R,G,B]",
     "add a diffuse floor at this height (default albedo: 0.18)", SECOND_EDITION},
    {"plate", 0, &TEXT, AT(plate), "IMAGE", "put the subject and its shadow on this picture",
     SECOND_EDITION},
    {"passes", 0, NULL, AT(passes), "",
     "keep diffuse, specular and subsurface light apart, with other passes", SECOND_EDITION},
    {"dome-only", 0, NULL, AT(dome_only), "",
     "use the dome's lights alone, without the scene that makes shadows sharp", SECOND_EDITION},
    {"set", 0, &TEXTS, AT(sets), "MESH|box:W,H,D", "project the panoramas on this set; repeatable"},
    {"from", 0, &POSITIONS, AT(from), "X,Y,Z[,DEGREES]",
     "where each panorama was shot, and its turn"},
    {"latlong", 0, NULL, AT(latlong), "", "render a panorama, from the camera's place or --at"},
    {"at", 0, &POSITION, AT(at), "X,Y,Z", "the place to see the light from"},
    {"scale", 0, &POSITIVE_NUMBER, AT(scale), "S",
     "set units per scene unit: lamps then shine from their own places", SECOND_EDITION},
    {"path", 0, &TEXT, AT(path), "FILE", "that place in each frame, as \"x y z [heading]\" lines"},
    {"heading", 0, &NUMBER, AT(heading), "DEGREES", "turn the subject and its camera about +Y",
     SECOND_EDITION},
    {"turntable", 0, &COUNT, AT(turntable), "N", "turn the lighting once round in N frames"},
    {"frames", 0, &RANGE, AT(frames), "FIRST-LAST", "the numbers that #### in a name stands for"},
    {"lights", 0, &COUNT, AT(lights), "N", "12, 42, 162 (the default), 642 or 2562"},
    {"light-shape", 0, &LIGHT_SHAPE, AT(light_shape), "point|soft",
     "soft lights tile the sphere (default: point)"},
    {"names", 0, &TEXT, AT(names), "NAME", "the lights' pictures (default: light_####.exr)"},
    {"sphere", 0, &TEXT, AT(sphere), "DIR", "photographs that show a glossy sphere",
     SECOND_EDITION},
    {"circle", 0, &CIRCLE, AT(circle), "X,Y,R",
     "the sphere, in pixels from the top left (default: find it)", SECOND_EDITION},
    {"linear", 0, NULL, AT(linear), "", "the PNG, JPEG or TIFF codes are linear, not sRGB"},
    {"stage", 0, &TEXT, AT(stage), "FILE.lmt", "use this stage's lights"},
    {"map", 0, &TEXT, AT(map), "IMAGE", "draw the dome and its weights over the panorama"},
    {"size", 0, &SIZE, AT(size), "WxH", "size of the picture"},
    {"camera", 0, &SIZE, AT(camera), "WxH", "the camera's pixels"},
    {"projector", 0, &SIZE, AT(projector), "WxH", "the projector's pixels"},
    {"eye", 0, &POSITION, AT(eye), "X,Y,Z", "where a bare mesh is seen from"},
    {"fov", 0, &POSITIVE_NUMBER, AT(fov), "DEGREES", "field of view for a bare mesh"},
    {"spp", 0, &COUNT, AT(sampling.spp), "N", "paths per pixel"},
    {"seed", 0, &INDEX, AT(sampling.seed), "N", "another seed gives other noise"},
    {"denoise", 0, NULL, AT(denoise), "", "filter bounced and subsurface light", SECOND_EDITION},
    {"no-denoise", 0, NULL, AT(no_denoise), "", "leave bounced and subsurface light unfiltered",
     SECOND_EDITION},
    {"shard", 0, &TEXT, AT(shard), "K/N|auto", "do only part K of N of the work"},
    {"max-depth", 0, &DEPTH, AT(sampling.max_depth), "N",
     "segments per path: 2 is direct light, -1 has no limit"},
    {"define", 'D', &DEFINITION, AT(defines), "NAME=VALUE", "set $NAME in the scene"},
    {"colour-space", 0, &COLOUR_SPACE, AT(colour_space), "rec709|acescg",
     "the linear space of the result (default: rec709, or the .lmt file's)", SECOND_EDITION},
    {"untagged", 0, &COLOUR_SPACE, AT(untagged), "rec709|acescg",
     "the space of float images that state none", SECOND_EDITION},
    {"layer", 0, &TEXT, AT(layer), "NAME", "the layer to read from an EXR", SECOND_EDITION},
    {"ignore-exif", 0, NULL, AT(ignore_exif), "",
     "ignore pictures' tags of orientation and exposure", SECOND_EDITION},
    {"view", 0, &TEXT, AT(view), "srgb|aces|DISPLAY/VIEW",
     "the display transform; the last is from $OCIO", SECOND_EDITION},
    {"exposure", 0, &NUMBER, AT(exposure), "STOPS", "brighten a PNG, JPEG or TIFF"},
    {"half", 0, NULL, AT(half), "", "write 16-bit EXR"},
    {"psnr", 0, &POSITIVE_NUMBER, AT(psnr), "DB", "compress, and keep this quality"},
    {"to", 0, &TEXT, AT(to), "exr|nuke|normals|web",
     "basis images, those with a Nuke script, normals and albedo, or a page"},
    {"title", 0, &TEXT, AT(title), "TEXT", "the page's heading", SECOND_EDITION},
    {"credit", 0, &TEXT, AT(credit), "TEXT", "a line under its picture", SECOND_EDITION},
    {"port", 0, &INDEX, AT(port), "N", "listen on this port (default: any free one)"},
    {"no-open", 0, NULL, AT(no_open), "", "print the address, and open no browser"},
    {"covered", 0, NULL, AT(covered), "", "count only pixels where the reference has alpha"},
    {"diff", 0, &TEXT, AT(diff), "IMAGE", "write the absolute difference"},
    {"verify", 0, NULL, AT(verify), "", "read the whole file and check its checksums"},
    {"json", 0, NULL, AT(json), "", "print JSON"},
    {"threads", 0, &COUNT, AT(threads), "N", "use this many threads (default: all cores)"},
    {"quiet", 'q', NULL, AT(quiet), "", "print no progress or warnings"},
};

enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS, FIRST_CODE = 256 };

static bool takes(const Command *command, const Option *option) {
    char word[32];
    snprintf(word, sizeof word, " %s ", option->name);
    return strstr(command->options, word) || strstr(" threads quiet ", word);
}

static int code_of(const Option *option) {
    return option->letter ? option->letter : FIRST_CODE + (int)(option - OPTIONS);
}

static const Option *option_of(int code) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (code_of(option) == code)
            return option;
    return NULL;
}

static Parsing check_operands(const Command *command, int count, const Arguments *args) {
    const bool lacks_file = count < command->operand_count - command->optional_operands;
    if (count > command->operand_count)
        misuse("\"%s\" is one argument too many; usage: lumat %s %s",
               args->operands[command->operand_count], command->name, command->usage);
    else if (lacks_file || (command->needs_output && !args->output))
        misuse("%s is missing; usage: lumat %s %s", lacks_file ? "a file" : "-o", command->name,
               command->usage);
    else
        return PARSED;
    return MISUSED;
}

/* `code` is from getopt_long(), and `word` is what it has just read. */
static bool apply_option(const Command *command, int code, const char *word, Arguments *args) {
    const Option *option = option_of(code);
    if (code == ':')
        misuse("%s needs a value", word);
    else if (!option)
        misuse("%s is not an option; see lumat %s --help", word, command->name);
    else if (!takes(command, option))
        misuse("%s does not take --%s; see lumat %s --help", command->name, option->name,
               command->name);
    else if (!option->kind)
        return *((bool *)args + option->offset) = true;
    else if (!option->kind->parse(optarg, (char *)args + option->offset))
        misuse("--%s needs %s, not \"%s\"", option->name, describe_value(option->kind), optarg);
    else
        return true;
    return false;
}

/* getopt_long(), with the options that this edition had. */
static int read_option(int argc, char **argv, Edition edition) {
    struct option names[OPTION_COUNT + 2] = {{"help", no_argument, NULL, 'h'}}, *name = names + 1;
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->since <= edition)
            *name++ = (struct option){option->name, option->kind ? required_argument : no_argument,
                                      NULL, code_of(option)};
    return getopt_long(argc, argv, ":ho:D:q", names, NULL);
}

/* A word that names no single option is read again, without the newest edition's. */
static int next_option(int argc, char **argv) {
    for (Edition edition = EDITIONS - 1;; edition--, optind--) {
        const int code = read_option(argc, argv, edition);
        if (code != '?' || optopt != 0 || edition == FIRST_EDITION)
            return code;
    }
}

Parsing parse_arguments(const Command *command, int argc, char **argv, Arguments *args) {
    unsigned uses[OPTION_COUNT] = {0};
    for (int code; (code = next_option(argc, argv)) != -1;) {
        if (code == 'h')
            return ASKED_FOR_HELP;
        const bool is_letter = code == '?' && optopt > 0 && !option_of(optopt);
        if (!apply_option(command, code,
                          is_letter ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1], args))
            return MISUSED;
        const Option *option = option_of(code);
        if (++uses[option - OPTIONS] == 2 && option->kind && !option->kind->accumulates)
            args->repeated.items[args->repeated.count++] = option->name;
    }
    args->operands = argv + optind;
    return check_operands(command, argc - optind, args);
}

void print_command_help(const Command *command) {
    printf("usage: lumat %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (!takes(command, option))
            continue;
        char spelling[64];
        snprintf(spelling, sizeof spelling, "%s--%s %s",
                 option->letter ? (char[]){'-', option->letter, ',', ' ', '\0'} : "", option->name,
                 option->value);
        printf("  %-25s  %s\n", spelling,
               option->help                  ? option->help
               : command->only_slide_methods ? list_slide_methods()
                                             : describe_value(option->kind));
    }
}
