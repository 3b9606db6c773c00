#include "app/viewer/frame_settings.h"

#include "app/handles.h"

#include <math.h>
#include <stdio.h>

static const lumat_size LOCALIZED = {1024, 512};

lumat_position subject_of(const ViewSetup *setup, const Request *request) {
    lumat_position subject = setup->at;
    request_numbers(request, "at", subject.at, 3);
    return subject;
}

lumat_size localized_size(const Request *request) {
    if (!request_says(request, "save", ""))
        return (lumat_size){0, 0};
    return request_says(request, "draft", "on") ? DRAFT_PANORAMA : LOCALIZED;
}

/* Lamps count from 1, and the first has no number. */
static bool lamp_numbers(const Request *request, const char *word, int lamp, double *numbers,
                         size_t count) {
    char name[32];
    snprintf(name, sizeof name, "%s%d", word, lamp);
    return request_numbers(request, lamp == 1 ? word : name, numbers, count);
}

/* From linear Rec.709. */
static lumat_status to_stage_space(lumat_context *ctx, const lumat_transport *T, float rgb[3]) {
    static const float REC709[8] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
    lumat_transport_info info = {.struct_size = sizeof info};
    lumat_transport_describe(T, &info);
    OWNED(image) lumat_image *pixel = NULL;
    lumat_status status = lumat_image_new(ctx, (lumat_size){1, 1}, 3, &pixel);
    if (status == LUMAT_OK)
        status = lumat_image_tag(ctx, pixel, REC709);
    if (status != LUMAT_OK)
        return status;
    for (int c = 0; c < 3; c++)
        lumat_image_pixels(pixel)[c] = rgb[c];
    status = lumat_image_convert(ctx, pixel, info.colour_space);
    for (int c = 0; c < 3; c++)
        rgb[c] = lumat_image_pixels(pixel)[c];
    return status;
}

/* Adds it to the settings, if the request has it. */
static lumat_status read_lamp(lumat_context *ctx, const ViewSetup *setup, const Request *request,
                              int number, FrameSettings *settings) {
    LampSettings *lamp = &settings->lamps[settings->lamp_count];
    if (!lamp_numbers(request, "lamp", number, lamp->direction.at, 3))
        return LUMAT_OK;
    settings->lamp_count++;
    double stops = 0, degrees = 0, colour[3] = {1, 1, 1};
    lamp_numbers(request, "strength", number, &stops, 1);
    lamp_numbers(request, "size", number, &degrees, 1);
    const bool has_colour = lamp_numbers(request, "colour", number, colour, 3);
    lamp->degrees = (float)degrees;
    for (int c = 0; c < 3; c++)
        lamp->irradiance[c] = exp2f((float)stops) * (float)colour[c];
    return has_colour ? to_stage_space(ctx, setup->T, lamp->irradiance) : LUMAT_OK;
}

lumat_status read_settings(lumat_context *ctx, const ViewSetup *setup, const Request *request,
                           FrameSettings *settings) {
    *settings =
        (FrameSettings){.at = subject_of(setup, request),
                        .rotate = request_number(request, "rotate"),
                        .sky = !request_says(request, "sky", "off"),
                        .background = request_says(request, "background", "on"),
                        .sharp = setup->dome_only ? request_says(request, "sharp", "on")
                                                  : !request_says(request, "sharp", "off"),
                        .localized = setup->set ? localized_size(request) : (lumat_size){0, 0}};
    lumat_status status = LUMAT_OK;
    for (int number = 1; status == LUMAT_OK && number <= MOST_LAMPS; number++)
        status = read_lamp(ctx, setup, request, number, settings);
    return status;
}

static bool same_position(lumat_position a, lumat_position b) {
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static bool same_lamp(const LampSettings *a, const LampSettings *b) {
    return same_position(a->direction, b->direction) && a->degrees == b->degrees &&
           a->irradiance[0] == b->irradiance[0] && a->irradiance[1] == b->irradiance[1] &&
           a->irradiance[2] == b->irradiance[2];
}

bool same_settings(const FrameSettings *a, const FrameSettings *b) {
    bool same = same_position(a->at, b->at) && a->rotate == b->rotate && a->sky == b->sky &&
                a->background == b->background && a->sharp == b->sharp &&
                a->lamp_count == b->lamp_count && a->localized.width == b->localized.width;
    for (size_t i = 0; same && i < a->lamp_count; i++)
        same = same_lamp(&a->lamps[i], &b->lamps[i]);
    return same;
}

/* A lamp stays where the user put it while the panorama turns. */
lumat_status set_lighting(lumat_context *ctx, const FrameSettings *settings,
                          lumat_lighting *lighting) {
    lumat_lighting_set_position(lighting, settings->at.at);
    lumat_lighting_set_environment_light(lighting, settings->sky);
    lumat_lighting_set_background(lighting, settings->background);
    lumat_lighting_set_dome_only(lighting, !settings->sharp);
    lumat_lighting_clear_lamps(lighting);
    lumat_status status = lumat_lighting_set_rotation(ctx, lighting, settings->rotate);
    for (size_t i = 0; status == LUMAT_OK && i < settings->lamp_count; i++) {
        const LampSettings *lamp = &settings->lamps[i];
        status = lumat_lighting_add_lamp(ctx, lighting, lamp->direction.at,
                                         LUMAT_OPTS(lumat_lamp_opts, .irradiance = lamp->irradiance,
                                                    .fixed = true, .degrees = lamp->degrees));
    }
    return status;
}
