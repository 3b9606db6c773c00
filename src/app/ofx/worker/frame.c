#include "app/ofx/worker/frame.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void drop_layers(lumat_layers **layers) { lumat_layers_free(*layers); }

bool refuse(Worker *worker, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(worker->problem, sizeof worker->problem, format, args);
    va_end(args);
    return false;
}

static void forget_lighting(Worker *worker) {
    lumat_lighting_free(worker->lighting);
    worker->lighting = NULL;
}

void worker_close(Worker *worker) {
    forget_lighting(worker);
    lumat_transport_free(worker->stage);
    for (PictureRole role = 0; role < PICTURE_OUTPUT; role++)
        lumat_image_free(worker->inputs[role]);
    lumat_context_free(worker->ctx);
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* A stage that has been made again is opened again. `number` is NULL if no file can have it. */
static bool open_stage(Worker *worker, const char *name, const uint32_t *number) {
    char numbered[LUMAT_NAME_BYTES];
    struct stat now = {0};
    if (!*name)
        return refuse(worker, "choose a stage, which lumat stage or lumat import makes");
    if (lumat_is_sequence(name)) {
        if (!number)
            return refuse(worker, "%.900s has no frame before 0", name);
        lumat_number_name(name, *number, numbered);
        name = numbered;
    }
    if (stat(name, &now) == 0 && worker->stage && is_same_file(&now, &worker->stage_file))
        return true;
    lumat_transport_free(worker->stage);
    worker->stage = NULL, worker->stage_file = now;
    const lumat_dome *dome;
    if (!lumat_transport_open(worker->ctx, name, &worker->stage) &&
        !lumat_transport_dome(worker->ctx, worker->stage, &dome))
        return true;
    lumat_transport_free(worker->stage);
    worker->stage = NULL;
    return false;
}

/* The output's pixels that the picture covers. */
static Box place_of(const NodeRequest *request, lumat_size camera) {
    double width = camera.width * request->scale[0], height = camera.height * request->scale[1];
    const Box frame = request->frame;
    if (box_bytes(frame) == 0)
        return (Box){0, 0, pixels_up_to(fmax(width, 1)), pixels_up_to(fmax(height, 1))};
    const double fit = fmin((double)box_width(frame) / width, (double)box_height(frame) / height);
    width = fmax(round(fit * width), 1), height = fmax(round(fit * height), 1);
    const int x = frame.x1 + (int)((double)box_width(frame) - width) / 2,
              y = frame.y1 + (int)((double)box_height(frame) - height) / 2;
    return (Box){x, y, x + (int)width, y + (int)height};
}

/* Replaces `*image` with one that fills the place, which `resized` then owns. */
static bool fit_to(lumat_context *ctx, Box place, const lumat_image **image,
                   lumat_image **resized) {
    const lumat_size size = {(uint32_t)box_width(place), (uint32_t)box_height(place)},
                     own = *image ? lumat_image_size(*image) : size;
    if (own.width == size.width && own.height == size.height)
        return true;
    const bool ok = !lumat_image_resize(ctx, *image, size, resized);
    *image = *resized;
    return ok;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* A lamp that is off has no layer, and those after it move up. */
static const lumat_image *find_layer(const lumat_layers *layers, const Settings *settings,
                                     const char *pass) {
    char name[32];
    if (starts_with(pass, "light_lamp")) {
        const int own = pass[strlen("light_lamp")] - '1';
        int number = 1;
        for (int k = 0; k < own; k++)
            number += settings->lamps[k].on != 0;
        snprintf(name, sizeof name, "light_lamp%d", settings->lamps[own].on ? number : 0);
        pass = name;
    }
    size_t count;
    const lumat_layer *list = lumat_layers_list(layers, &count);
    for (size_t k = 0; k < count; k++)
        if (strcmp(list[k].name, pass) == 0)
            return list[k].image;
    return NULL;
}

/* A light that is not there is black. Any other pass that is missing is the stage's lack. */
static bool excuse_missing(Worker *worker, const char *stage, const char *pass) {
    if (starts_with(pass, "light_") || strcmp(pass, "background") == 0)
        return true;
    const bool is_lobe = strstr("diffuse specular subsurface", pass);
    return refuse(worker, "%.900s has no %s pass, which needs %s", stage, pass,
                  is_lobe                       ? "lumat stage --passes"
                  : strcmp(pass, "shadow") == 0 ? "lumat stage --ground"
                                                : "a stage that holds its scene");
}

/* Only light takes the exposure, and only colours change their space. */
static ColourMatrix output_matrix(const Worker *worker, const Settings *settings,
                                  const char *pass) {
    return strstr("shadow normal position depth", pass) ? SAME_COLOURS
           : strcmp(pass, "albedo") == 0                ? worker->to_host
                                         : times_gain(worker->to_host, exposure_gain(settings));
}

static bool relight(Worker *worker, const NodeRequest *request, const char *pass, Box place,
                    uint32_t step, char *memory) {
    lumat_context *ctx = worker->ctx;
    const Settings *settings = &request->settings;
    OWNED(layers) lumat_layers *layers = NULL;
    OWNED(image) lumat_image *own_colour = NULL;
    OWNED(image) lumat_image *own_coverage = NULL;
    const lumat_image *colour = NULL, *coverage = NULL;
    const bool is_picture = strcmp(pass, "picture") == 0;
    if (is_picture
            ? lumat_relight_preview(ctx, worker->stage, worker->lighting,
                                    LUMAT_OPTS(lumat_preview_opts, .step = step, .draft = step > 1),
                                    &coverage)
            : lumat_relight_layers(
                  ctx, worker->stage, worker->lighting,
                  LUMAT_OPTS(lumat_layers_opts, .passes = strcmp(pass, "shadow") != 0), &layers))
        return false;
    if (layers) {
        coverage = lumat_layers_picture(layers), colour = find_layer(layers, settings, pass);
        if (!colour && !excuse_missing(worker, settings->stage, pass))
            return false;
    }
    if (!fit_to(ctx, place, &coverage, &own_coverage) || !fit_to(ctx, place, &colour, &own_colour))
        return false;
    give_picture(is_picture ? coverage : colour, coverage, place,
                 output_matrix(worker, settings, pass), &request->pictures[PICTURE_OUTPUT], memory);
    return true;
}

static void doubt_shape(const lumat_image *panorama, NodeReply *reply) {
    const lumat_size size = panorama ? lumat_image_size(panorama) : (lumat_size){2, 1};
    if (abs((int)size.width - 2 * (int)size.height) > 2)
        snprintf(reply->note, NOTE_BYTES,
                 "a lat-long HDR is 2:1, but this is %ux%u; it is read as lat-long anyway",
                 size.width, size.height);
}

bool answer_request(Worker *worker, const NodeRequest *request, char *memory, NodeReply *reply) {
    lumat_context *ctx = worker->ctx;
    const Settings *settings = &request->settings;
    const double frame = floor(request->time + 0.5) + settings->frame_offset;
    const bool has_number = frame >= 0 && frame <= INT32_MAX;
    const uint32_t numbers[2] = {has_number ? (uint32_t)frame : 0,
                                 has_number ? (uint32_t)frame : 0};
    if (!open_stage(worker, settings->stage, has_number ? numbers : NULL))
        return false;
    const lumat_transport_info info = info_of(worker->stage);
    reply->size[0] = (int)info.camera.width, reply->size[1] = (int)info.camera.height;
    if (box_bytes(request->pictures[PICTURE_OUTPUT].box) == 0)
        return true;

    const char *pass = CHOSEN(settings->pass, PASS_CHOICES),
               *space = CHOSEN(settings->space, SPACE_CHOICES);
    if (!pass || !space)
        return refuse(worker, "this lumat has no such pass or working space");
    if (!(fabs(settings->exposure) <= 60))
        return refuse(worker, "an exposure of %g stops is not from -60 to 60", settings->exposure);

    /* A lighting follows its panorama's lamps from frame to frame, but a host may take frames in
     * any order. A new one numbers them from the brightest. */
    if (starts_with(pass, "light_env"))
        forget_lighting(worker);
    const Box place = place_of(request, info.camera);
    const double thinning = fmin(info.camera.width / (double)box_width(place),
                                 info.camera.height / (double)box_height(place));
    const uint32_t step = request->scale[1] < 1 ? (uint32_t)fmin(fmax(thinning + 0.05, 1), 64) : 1;
    OWNED(shot) lumat_shot *shot = NULL;
    if (lumat_context_set_colour_space(ctx, info.colour_space) ||
        find_conversions(ctx, &info, space, &worker->to_host, &worker->to_stage) ||
        !update_lighting(worker, request, memory, request->is_draft || step > 1))
        return false;
    doubt_shape(worker->inputs[PICTURE_HDR], reply);

    /* The shot gives the frame's number to the lighting's own sequences. */
    return !lumat_shot_new(ctx, worker->lighting,
                           LUMAT_OPTS(lumat_shot_opts, .transport = worker->stage,
                                      .frames = has_number ? numbers : NULL),
                           &shot) &&
           !lumat_shot_go_to(ctx, shot, 0, NULL) &&
           relight(worker, request, pass, place, step, memory);
}
