#include "app/cli/cli.h"

#include <inttypes.h>
#include <math.h>

static const char *kind_name(lumat_kind kind) {
    return kind == LUMAT_KIND_STAGE ? "stage" : "projector";
}

static json_t *size_as_json(lumat_size size) {
    return json_pack("[ii]", (int)size.width, (int)size.height);
}

FileName lamps_in_words(const char *lamps) {
    json_auto_t *json = json_loads(lamps, 0, NULL);
    const json_t *strengths = json_object_get(json, "strengths"),
                 *distance = json_object_get(json, "distance");
    double least = INFINITY, most = 0, tint = 0;
    for (size_t i = 0; i < json_array_size(strengths); i++) {
        double r, g, b;
        if (json_unpack(json_array_get(strengths, i), "[FFF]", &r, &g, &b) != 0)
            continue;
        least = fmin(least, (r + g + b) / 3), most = fmax(most, (r + g + b) / 3);
        tint = fmax(tint, fmax(fabs(r / g - 1), fabs(b / g - 1)));
    }
    return format_name(
        "%s, %s, and %s",
        most > 1.001 * least ? format_name("strengths from %.3g to %.3g", least, most).text
                             : "equal strengths",
        tint > 0.005 ? format_name("tints of up to %.0f%%", 100 * tint).text : "one colour",
        json_is_number(distance) ? format_name("%.3g widths away", json_number_value(distance)).text
                                 : "far away");
}

static void print_as_json(const lumat_transport_info *info) {
    const bool is_stage = info->kind == LUMAT_KIND_STAGE;
    const char *shape = !is_stage ? NULL : info->soft_lights ? "soft" : "point";
    print_json(json_pack(
        "{s:s,s:i,s:o,s:o,s:s,s:I,s:I,s:I,s:s*,s:o*,s:o*,s:s,s:o*,s:s*,s:o*,s:o*,s:o*,s:o*}",
        "kind", kind_name(info->kind), "format_version", (int)info->format_version, "camera",
        size_as_json(info->camera), is_stage ? "lights" : "projector",
        is_stage ? json_integer(info->lights) : size_as_json(info->projector), "method",
        info->method, "spp", (json_int_t)info->spp, "patterns", (json_int_t)info->patterns, "bytes",
        (json_int_t)info->bytes, "light_shape", shape, "psnr",
        info->psnr > 0 ? json_real(info->psnr) : NULL, "scene_bytes",
        is_stage ? json_integer((json_int_t)info->scene_bytes) : NULL, "colour_space",
        info->colour_space, "check", info->check != 0 ? json_real(info->check) : NULL, "fault",
        *info->fault ? info->fault : NULL, "ground", info->has_ground ? json_true() : NULL,
        "passes", info->has_passes ? json_true() : NULL, "lamps", json_loads(info->lamps, 0, NULL),
        "width", info->width > 0 ? json_real(info->width) : NULL));
}

static void print_as_text(const lumat_transport_info *info, bool verified) {
    printf("kind:      %s\ncamera:    %ux%u\n", kind_name(info->kind), info->camera.width,
           info->camera.height);
    if (info->kind == LUMAT_KIND_STAGE)
        printf("lights:    %u\n", info->lights);
    else
        printf("projector: %ux%u\n", info->projector.width, info->projector.height);
    printf("colour:    %s\n", info->colour_space);
    printf("method:    %s", info->method);
    if (info->spp)
        printf(", %u paths per pixel", info->spp);
    if (info->soft_lights)
        printf(", soft lights");
    if (info->has_ground)
        printf(", on a ground");
    if (info->has_passes)
        printf(", with passes");
    if (info->psnr > 0)
        printf(", compressed to %g dB", info->psnr);
    if (info->patterns)
        printf(", %" PRIu64 " photographs", info->patterns);
    printf("\nfile:      %.1f MB, format version %u%s\n", (double)info->bytes / 1e6,
           info->format_version, verified ? ", verified" : "");
    print_check(info);
    if (*info->lamps)
        printf("lamps:     %s\n", lamps_in_words(info->lamps).text);
    if (info->width > 0)
        printf("width:     %g mm\n", info->width);
    if (info->scene_bytes)
        printf("scene:     %.*f MB: the file contains the scene's meshes and textures\n"
               "           \"lumat compress --dome-only\" strips them%s\n",
               info->scene_bytes < 1000000 ? 3 : 1, (double)info->scene_bytes / 1e6,
               info->psnr > 0 ? " from the exact stage" : "");
    else if (info->kind == LUMAT_KIND_STAGE)
        printf("scene:     none, so it relights by the dome only\n");
}

static Exit run(lumat_context *ctx, const Arguments *args) {
    OWNED(transport) lumat_transport *T = NULL;
    if (lumat_transport_open(ctx, args->operands[0], &T) ||
        (given(args, "verify") && lumat_transport_verify(ctx, T)))
        return outcome(ctx, true);
    const lumat_transport_info info = info_of(T);
    if (given(args, "json"))
        print_as_json(&info);
    else
        print_as_text(&info, given(args, "verify"));
    return EXIT_OK;
}

static const Option OPTIONS[] = {{"json", .help = "print JSON"},
                                 {"verify", .help = "read the whole file and check its checksums"},
                                 {0}};

const Command INFO_COMMAND = {
    .name = "info",
    .usage = "FILE.lmt [--json] [--verify]",
    .summary = "Describe a .lmt file",
    .operand_count = 1,
    .options = OPTIONS,
    .run = run,
};
