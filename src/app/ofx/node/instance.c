#include "app/ofx/node/instance.h"

#include "app/ofx/node/child.h"
#include "app/ofx/node/clips.h"
#include "app/ofx/node/host.h"
#include "app/ofx/node/parameters.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A host may ask for a region on one thread while it renders on another. */
typedef struct {
    pthread_mutex_t turn;
    Child child;
    int reloads; /* As the worker was started with. */
} Instance;

static Instance *instance_of(OfxEffect *effect) {
    void *instance = NULL;
    suites.properties->get_pointer(properties_of(effect), "OfxPropInstanceData", 0, &instance);
    return instance;
}

int create_instance(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)in, (void)out;
    Instance *instance = calloc(1, sizeof(Instance));
    if (!instance)
        return OFX_NO_MEMORY;
    pthread_mutex_init(&instance->turn, NULL);
    return suites.properties->set_pointer(properties_of(effect), "OfxPropInstanceData", 0,
                                          instance);
}

int destroy_instance(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)in, (void)out;
    Instance *instance = instance_of(effect);
    if (instance) {
        child_stop(&instance->child);
        pthread_mutex_destroy(&instance->turn);
        free(instance);
    }
    return OFX_OK;
}

/* A worker that is busy keeps its memory, since the frame needs it. */
int purge_caches(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)in, (void)out;
    Instance *instance = instance_of(effect);
    if (instance && pthread_mutex_trylock(&instance->turn) == 0) {
        child_stop(&instance->child);
        pthread_mutex_unlock(&instance->turn);
    }
    return OFX_OK;
}

/* Gives each picture its place in the shared memory, and returns how much that needs. */
static size_t lay_out(HostPicture *pictures, NodeRequest *request) {
    enum { ALIGNMENT = 4096 };
    size_t end = sizeof(Exchange);
    for (PictureRole role = 0; pictures && role < PICTURES; role++) {
        pictures[role].shared.offset = (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        request->pictures[role] = pictures[role].shared;
        end = pictures[role].shared.offset + box_bytes(pictures[role].shared.box);
    }
    return end;
}

/* With no pictures, it only learns the stage's size. The host is never called for anything else
 * meanwhile, since it could come back here. */
static ChildOutcome consult(OfxEffect *effect, NodeRequest *request, HostPicture *pictures,
                            NodeReply *reply) {
    Instance *instance = instance_of(effect);
    if (!instance) {
        *reply = (NodeReply){true, .note = "the host has not made this node"};
        return CHILD_FAILED;
    }
    Child *child = &instance->child;
    OfxEffect *abortable = pictures ? effect : NULL;
    pthread_mutex_lock(&instance->turn);
    if (instance->reloads != request->settings.reloads)
        child_stop(child), instance->reloads = request->settings.reloads;
    ChildOutcome outcome = child_prepare(child, lay_out(pictures, request), abortable, reply);
    for (PictureRole role = 0; outcome == CHILD_DONE && pictures && role < PICTURE_OUTPUT; role++)
        copy_from_host(&pictures[role], (char *)child->shared);
    if (outcome == CHILD_DONE)
        outcome = child_ask(child, request, abortable, reply);
    if (outcome == CHILD_DONE && pictures)
        copy_to_host(&pictures[PICTURE_OUTPUT], (char *)child->shared);
    pthread_mutex_unlock(&instance->turn);
    return outcome;
}

static int fail_with(OfxEffect *effect, const char *cause) {
    show_note(effect, true, cause);
    return OFX_FAILED;
}

/* The stage's pixels are square, so they are the canonical units. */
int give_region_of_definition(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    NodeRequest request = {.time = double_of(in, "OfxPropTime")};
    NodeReply reply;
    const char *problem = read_settings(effect, request.time, true, &request.settings);
    if (problem || consult(effect, &request, NULL, &reply) != CHILD_DONE)
        return fail_with(effect, problem ? problem : reply.note);
    return suites.properties->set_doubles(out, "OfxImageEffectPropRegionOfDefinition", 4,
                                          (double[]){0, 0, reply.size[0], reply.size[1]});
}

/* Any pixel of the subject may be lit by any of the HDR, and the plate is fitted whole. */
int give_regions_of_interest(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    int status = OFX_USE_DEFAULT;
    for (PictureRole role = 0; role < PICTURE_OUTPUT; role++) {
        OfxRegion whole;
        char name[64];
        snprintf(name, sizeof name, "OfxImageClipPropRoI_%s", CLIP_NAMES[role]);
        if (input_region(effect, role, double_of(in, "OfxPropTime"), &whole))
            status = suites.properties->set_doubles(
                out, name, 4, (double[]){whole.x1, whole.y1, whole.x2, whole.y2});
    }
    return status;
}

static Box box_of(OfxProperties *properties, const char *name) {
    int corners[4] = {0};
    suites.properties->get_ints(properties, name, 4, corners);
    return (Box){corners[0], corners[1], corners[2], corners[3]};
}

static const char *gather(OfxEffect *effect, OfxProperties *in, NodeRequest *request,
                          HostPicture pictures[PICTURES]) {
    double scale[2] = {1, 1};
    suites.properties->get_doubles(in, "OfxImageEffectPropRenderScale", 2, scale);
    if (!(scale[0] > 0 && scale[0] <= 16 && scale[1] > 0 && scale[1] <= 16))
        return "the render scale is not from 0 to 16";
    const char *problem = read_settings(effect, request->time, false, &request->settings);
    for (PictureRole role = 0; !problem && role < PICTURE_OUTPUT; role++)
        problem = fetch_input(effect, role, request->time, scale, &pictures[role]);
    HostPicture *output = &pictures[PICTURE_OUTPUT];
    if (problem || (problem = fetch_output(effect, request->time,
                                           box_of(in, "OfxImageEffectPropRenderWindow"), output)))
        return problem;
    request->scale[0] = scale[0] / pixel_aspect(output->image), request->scale[1] = scale[1];
    request->is_draft = int_of(in, "OfxImageEffectPropRenderQualityDraft");

    /* A host whose pictures all have one size does not ask for ours. */
    if (!host_says("OfxImageEffectPropSupportsMultiResolution"))
        request->frame = box_of(output->image, "OfxImagePropRegionOfDefinition");
    return NULL;
}

int render(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)out;
    NodeRequest request = {.time = double_of(in, "OfxPropTime")};
    NodeReply reply = {0};
    HostPicture pictures[PICTURES] = {0};
    const char *problem = gather(effect, in, &request, pictures);
    const ChildOutcome outcome = suites.effects->should_abort(effect) ? CHILD_ABORTED
                                 : problem                            ? CHILD_FAILED
                                           : consult(effect, &request, pictures, &reply);
    for (PictureRole role = 0; role < PICTURES; role++)
        release_picture(&pictures[role]);
    if (outcome == CHILD_FAILED)
        return fail_with(effect, problem ? problem : reply.note);
    if (outcome == CHILD_DONE)
        show_note(effect, false, reply.note);
    return OFX_OK;
}
