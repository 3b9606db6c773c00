/* The OpenFX plug-in: how it describes itself, and which action does what. */
#include "app/ofx/node/clips.h"
#include "app/ofx/node/host.h"
#include "app/ofx/node/instance.h"
#include "app/ofx/node/parameters.h"

#include <string.h>

static int load(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)effect, (void)in, (void)out;
    return fetch_suites() ? OFX_OK : OFX_MISSING_HOST_FEATURE;
}

/* A frame is relit whole, on the worker's own threads. */
static int describe(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)in, (void)out;
    OfxProperties *own = properties_of(effect);
    set_string(own, "OfxPropLabel", "lumat");
    set_string(own, "OfxImageEffectPluginPropGrouping", "lumat");
    set_string(own, "OfxPropPluginDescription",
               "Relights a light stage under a lat-long HDR, and puts it on a plate.");
    set_string(own, "OfxImageEffectPropSupportedContexts", "OfxImageEffectContextGeneral");
    suites.properties->set_string(own, "OfxImageEffectPropSupportedContexts", 1,
                                  "OfxImageEffectContextFilter");
    set_string(own, "OfxImageEffectPropSupportedPixelDepths", "OfxBitDepthFloat");
    set_string(own, "OfxImageEffectPluginRenderThreadSafety", "OfxImageEffectRenderInstanceSafe");
    set_int(own, "OfxImageEffectPluginPropHostFrameThreading", false);
    set_int(own, "OfxImageEffectPropSupportsTiles", false);
    set_int(own, "OfxImageEffectPropSupportsMultiResolution", true);
    set_int(own, "OfxImageEffectPropSupportsMultipleClipPARs", true);
    return OFX_OK;
}

static int describe_in_context(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)out;
    static const char *const LABELS[PICTURES] = {"HDR", "Plate", "Output"};
    const bool is_filter =
        strcmp(string_of(in, "OfxImageEffectPropContext"), "OfxImageEffectContextFilter") == 0;
    for (PictureRole role = 0; role < PICTURES; role++) {
        OfxProperties *clip = NULL;
        if (suites.effects->define_clip(effect, CLIP_NAMES[role], &clip) != OFX_OK)
            return OFX_FAILED;
        set_string(clip, "OfxPropLabel", LABELS[role]);
        set_string(clip, "OfxImageEffectPropSupportedComponents", "OfxImageComponentRGBA");
        set_int(clip, "OfxImageEffectPropSupportsTiles", false);
        set_int(clip, "OfxImageClipPropOptional",
                role == PICTURE_PLATE || (role == PICTURE_HDR && !is_filter));
    }
    return define_parameters(effect) ? OFX_OK : OFX_FAILED;
}

/* A sequence of files changes the picture even if no input or parameter changes. */
static int give_clip_preferences(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)effect, (void)in;
    set_string(out, "OfxImageEffectPropPreMultiplication", "OfxImageAlphaPremultiplied");
    set_int(out, "OfxImageEffectFrameVarying", true);
    if (host_says("OfxImageEffectPropSupportsMultipleClipPARs"))
        suites.properties->set_double(out, "OfxImageClipPropPAR_Output", 0, 1);
    return OFX_OK;
}

/* Some hosts do not render a node that shows an error, so any change clears it. */
static int take_change(OfxEffect *effect, OfxProperties *in, OfxProperties *out) {
    (void)out;
    show_note(effect, false, "");
    if (strcmp(string_of(in, "OfxPropChangeReason"), "OfxChangeUserEdited") == 0)
        follow_change(effect, string_of(in, "OfxPropName"));
    return OFX_OK;
}

static int act(const char *name, const void *handle, OfxProperties *in, OfxProperties *out) {
    static const struct {
        const char *name;
        Action *action;
    } ACTIONS[] = {{"OfxActionLoad", load},
                   {"OfxActionDescribe", describe},
                   {"OfxImageEffectActionDescribeInContext", describe_in_context},
                   {"OfxActionCreateInstance", create_instance},
                   {"OfxActionDestroyInstance", destroy_instance},
                   {"OfxActionInstanceChanged", take_change},
                   {"OfxActionPurgeCaches", purge_caches},
                   {"OfxImageEffectActionGetClipPreferences", give_clip_preferences},
                   {"OfxImageEffectActionGetRegionOfDefinition", give_region_of_definition},
                   {"OfxImageEffectActionGetRegionsOfInterest", give_regions_of_interest},
                   {"OfxImageEffectActionRender", render}};
    for (size_t k = 0; k < sizeof ACTIONS / sizeof *ACTIONS; k++)
        if (strcmp(name, ACTIONS[k].name) == 0)
            return ACTIONS[k].action((OfxEffect *)handle, in, out);
    return OFX_USE_DEFAULT;
}

static void set_host(OfxHost *host) { suites.host = host; }

int OfxGetNumberOfPlugins(void) { return 1; }

OfxPlugin *OfxGetPlugin(int index) {
    static OfxPlugin plugin = {"OfxImageEffectPluginAPI", 1, "lumat.relight", 1, 0, set_host, act};
    return index == 0 ? &plugin : NULL;
}
