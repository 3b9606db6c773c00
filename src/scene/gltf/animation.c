/* An animation changes numbers in the file's JSON. The rest of the reader then sees a still. */
#include "scene/gltf/file.h"

enum { POINTER_BYTES = 256 };

/* What a channel moves, as a JSON pointer such as /nodes/3/rotation. */
static void pointer_of(const json_t *channel, char pointer[POINTER_BYTES]) {
    const json_t *target = member(channel, "target");
    const char *path = json_string_value(member(target, "path")),
               *given = json_string_value(
                   member(extension_of(target, "KHR_animation_pointer"), "pointer"));
    if (given || !path || !member(target, "node"))
        snprintf(pointer, POINTER_BYTES, "%s", given ? given : "");
    else
        snprintf(pointer, POINTER_BYTES, "/nodes/%.0f/%s", number_or(member(target, "node"), -1),
                 path);
}

/* The object that holds what a pointer names, or NULL. It cuts the pointer up, to give `key`. */
static json_t *owner_of(json_t *root, char *pointer, const char **key) {
    json_t *owner = root;
    char *rest = NULL;
    *key = strtok_r(pointer, "/", &rest);
    for (const char *next; owner && *key && (next = strtok_r(NULL, "/", &rest)); *key = next)
        owner = json_is_array(owner) ? json_array_get(owner, strtoul(*key, NULL, 10))
                                     : json_object_get(owner, *key);
    return *key && json_is_object(owner) && owner != root ? owner : NULL;
}

/* A single weight is still a list. */
static bool set_value(Asset *asset, const Track *track, json_t *owner, const char *key) {
    SCOPED_MEMORY double *value = allocate(asset->ctx, track->width, sizeof(double));
    json_auto_t *list = json_array();
    if (!value)
        return asset_check(asset, false);
    track_value(track, asset_seconds(asset), value);
    for (size_t k = 0; k < track->width; k++)
        if (json_array_append_new(list, json_real(value[k])) != 0)
            return asset_fail(asset, LUMAT_ERROR_FORMAT, "an animation's %s is NaN or infinite",
                              key);
    json_object_set(owner, key,
                    track->width > 1 || strcmp(key, "weights") == 0 ? list
                                                                    : json_array_get(list, 0));
    return true;
}

static bool play_channel(Gltf *gltf, const json_t *animation, const json_t *channel) {
    Asset *asset = gltf->asset;
    char pointer[POINTER_BYTES];
    pointer_of(channel, pointer);
    const char *key = NULL;
    json_t *owner = owner_of(gltf->root, pointer, &key);
    if (!owner) {
        asset_warn(asset, "an animation of something that the file lacks is ignored");
        return true;
    }
    const json_t *sampler = json_array_get(member(animation, "samplers"),
                                           gltf_size(gltf, channel, "sampler")),
                 *kind = member(sampler, "interpolation");
    size_t keys = 0, numbers = 0;
    SCOPED_MEMORY float *times = gltf_numbers(gltf, member(sampler, "input"), &keys);
    SCOPED_MEMORY float *values = gltf_numbers(gltf, member(sampler, "output"), &numbers);
    const Interpolation interpolation = string_is(kind, "STEP")          ? KEYS_STEP
                                        : string_is(kind, "CUBICSPLINE") ? KEYS_CUBIC
                                                                         : KEYS_LINEAR;
    const size_t count = keys * (interpolation == KEYS_CUBIC ? 3 : 1);
    if (!times || !values || count == 0 || numbers == 0 || numbers % count != 0)
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "an animation has %zu numbers for %zu keys",
                          numbers, keys);
    const size_t width = numbers / count;
    return set_value(asset,
                     &(Track){times, values, keys, width, interpolation,
                              width == 4 && strcmp(key, "rotation") == 0},
                     owner, key);
}

static bool plays(Gltf *gltf, const json_t *animation, size_t number) {
    const json_t *channels = member(animation, "channels");
    json_auto_t *targets = json_object();
    char text[POINTER_BYTES];
    for (size_t c = 0; c < json_array_size(channels); c++) {
        pointer_of(json_array_get(channels, c), text);
        json_object_set_nocheck(targets, text, json_true());
    }
    const char *name = json_string_value(member(animation, "name"));
    snprintf(text, sizeof text, "%zu", number);
    return animation_plays(gltf->asset, name && *name ? name : text, targets);
}

/* The list is taken out of the JSON, so that no pointer can change what is being read. */
bool gltf_animate(Gltf *gltf) {
    json_auto_t *animations = json_incref(json_object_get(gltf->root, "animations"));
    json_object_del(gltf->root, "animations");
    for (size_t a = 0; a < json_array_size(animations); a++) {
        const json_t *animation = json_array_get(animations, a),
                     *channels = plays(gltf, animation, a) ? member(animation, "channels") : NULL;
        for (size_t c = 0; c < json_array_size(channels); c++)
            if (!play_channel(gltf, animation, json_array_get(channels, c)))
                return false;
    }
    return !gltf->asset->failed;
}
