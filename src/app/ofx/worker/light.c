/* The node's lighting: the file's, with the inputs and the parameters laid over it. */
#include "app/ofx/worker/frame.h"

#include <string.h>

static void drop_lamps(lumat_lamp **lamps) { free(*lamps); }
static void drop_viewpoints(lumat_viewpoint **from) { free(*from); }

/* The exposure is applied to the whole result, so it is first taken out of the plate. */
static bool take_inputs(Worker *worker, const NodeRequest *request, const char *memory) {
    bool is_new[PICTURE_OUTPUT] = {!worker->lighting, !worker->lighting};
    if (!worker->lighting && lumat_lighting_new(worker->ctx, &worker->lighting))
        return false;
    bool ok = true;
    for (PictureRole role = 0; role < PICTURE_OUTPUT; role++) {
        const bool is_plate = role == PICTURE_PLATE;
        ok = ok && !take_picture(worker->ctx, &request->pictures[role], memory,
                                 times_gain(worker->to_stage,
                                            is_plate ? 1 / exposure_gain(&request->settings) : 1),
                                 is_plate, &worker->inputs[role], &is_new[role]);
        if (is_new[role])
            (is_plate ? lumat_lighting_use_plate
                      : lumat_lighting_use_panorama)(worker->lighting, worker->inputs[role]);
    }
    return ok;
}

/* The node's own come first, so that their light groups keep their numbers. */
static size_t list_lamps(const Worker *worker, const Settings *settings, lumat_lamp *lamps) {
    size_t count = 0;
    for (const LampSettings *own = settings->lamps; own < settings->lamps + NODE_LAMPS; own++) {
        if (!own->on)
            continue;
        lumat_lamp *lamp = &lamps[count++];
        *lamp = (lumat_lamp){{own->direction[0], own->direction[1], own->direction[2]},
                             .degrees = own->size,
                             .fixed = own->fixed};
        for (size_t k = 0; k < 9; k++)
            lamp->irradiance[k % 3] +=
                own->strength * own->colour[k / 3] * worker->to_stage.columns[k / 3][k % 3];
    }
    return count;
}

static bool choose_quality(Worker *worker, int choice, bool is_draft, lumat_lighting_value *value) {
    const char *name = CHOSEN(choice, QUALITY_CHOICES);
    if (!name)
        return refuse(worker, "this lumat has no quality number %d", choice);
    if (strcmp(name, "default") != 0) {
        value->dome_only = strcmp(name, "dome only") == 0;
        value->quality = value->dome_only ? NULL : name;
    }
    value->quality = is_draft ? "draft" : value->quality;
    return true;
}

bool update_lighting(Worker *worker, const NodeRequest *request, const char *memory,
                     bool is_draft) {
    lumat_context *ctx = worker->ctx;
    const Settings *settings = &request->settings;
    OWNED(lighting) lumat_lighting *file = NULL;
    if (!take_inputs(worker, request, memory) ||
        (*settings->lighting ? lumat_lighting_open(ctx, settings->lighting, &file)
                             : lumat_lighting_new(ctx, &file)))
        return false;
    lumat_lighting_value value = *lumat_lighting_get(file);
    OWNED(lamps) lumat_lamp *lamps = calloc(NODE_LAMPS + value.lamp_count, sizeof(lumat_lamp));
    OWNED(viewpoints) lumat_viewpoint *from = calloc(1 + value.from_count, sizeof(lumat_viewpoint));
    if (!lamps || !from)
        return refuse(worker, "out of memory");
    const size_t own_lamps = list_lamps(worker, settings, lamps);
    for (size_t k = 0; k < value.lamp_count; k++)
        lamps[own_lamps + k] = value.lamps[k];
    value.lamps = lamps, value.lamp_count += own_lamps;

    const char *set = settings->set;
    if (*set) {
        for (size_t k = 1; k < value.from_count; k++)
            from[k] = value.from[k];
        from[0] = (lumat_viewpoint){
            {{settings->shot_from[0], settings->shot_from[1], settings->shot_from[2]}},
            settings->shot_turn};
        value.set = &set, value.set_count = 1;
        value.from = from, value.from_count += value.from_count == 0;
    }
    lumat_position at = value.at ? *value.at : (lumat_position){{0}};
    for (size_t axis = 0; axis < 3; axis++)
        at.at[axis] += settings->subject_at[axis];
    value.at = &at, value.rotate += settings->rotation;
    value.scale = settings->scale != 0 && value.set_count > 0 ? settings->scale : value.scale;

    const bool has_environment =
        worker->inputs[PICTURE_HDR] || value.env_count > 0 || value.fill_count > 0;
    if (worker->inputs[PICTURE_HDR] && value.env_count > 0)
        value.env++, value.env_count--;
    value.plate = worker->inputs[PICTURE_PLATE] ? NULL : value.plate;
    value.background |= settings->background && has_environment;
    if (!has_environment && value.lamp_count == 0 && !value.weights)
        return refuse(
            worker,
            "there is no light: connect an HDR, switch on a lamp, or choose a lighting file");
    return choose_quality(worker, settings->quality, is_draft, &value) &&
           !lumat_lighting_set(ctx, worker->lighting, &value);
}
