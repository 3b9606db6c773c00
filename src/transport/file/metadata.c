#include "transport/file/metadata.h"

#include "base/limits.h"

/* An older release would take any file for Rec.709, so it must not open the others. */
static bool write_primaries(Context *ctx, Writer *writer, Primaries p) {
    if (!writer_text(ctx, writer, "colour_space", primaries_name(p)))
        return false;
    return same_primaries(p, REC709) ||
           (writer_json(ctx, writer, "version", json_integer(COLOUR_VERSION)) &&
            writer_json(ctx, writer, "primaries",
                        json_pack("[[ff][ff][ff][ff]]", p.xy[0][X], p.xy[0][Y], p.xy[1][X],
                                  p.xy[1][Y], p.xy[2][X], p.xy[2][Y], p.xy[3][X], p.xy[3][Y])));
}

static bool read_primaries(Context *ctx, const Container *container, Primaries *p) {
    *p = REC709;
    json_auto_t *json = container_json(container, "primaries");
    for (size_t k = 0; json && k < 8; k++)
        p->xy[k / 2][k % 2] =
            (float)json_number_value(json_array_get(json_array_get(json, k / 2), k % 2));
    return primaries_are_valid(*p) || fail_damaged(ctx, container, "its primaries are impossible");
}

bool provenance_write(Context *ctx, Writer *writer, const Provenance *provenance) {
    return write_primaries(ctx, writer, stated_or(provenance->primaries, REC709)) &&
           writer_text(ctx, writer, "method", provenance->method) &&
           (!provenance->soft_lights || writer_text(ctx, writer, "light_shape", "soft")) &&
           (!provenance->lamps || writer_text(ctx, writer, "lamps", provenance->lamps)) &&
           (provenance->pixel_width == 0 ||
            writer_json(ctx, writer, "pixel_width", json_real(provenance->pixel_width))) &&
           writer_json(ctx, writer, "settings",
                       json_pack("{s:I,s:I,s:i,s:I,s:o*}", "spp", (json_int_t)provenance->spp,
                                 "seed", (json_int_t)provenance->seed, "max_depth",
                                 provenance->max_depth, "patterns",
                                 (json_int_t)provenance->patterns, "denoise",
                                 provenance->denoised ? json_true() : NULL));
}

bool provenance_read(Context *ctx, const Container *container, Provenance *provenance) {
    json_auto_t *settings = container_json(container, "settings");
    json_int_t spp, seed, patterns;
    int max_depth;
    if (json_unpack(settings, "{s:I,s:I,s:i,s:I}", "spp", &spp, "seed", &seed, "max_depth",
                    &max_depth, "patterns", &patterns) != 0 ||
        patterns < 0)
        return fail_damaged(ctx, container, "its settings are missing");
    *provenance = (Provenance){container_text(container, "method"), (uint32_t)spp, (uint32_t)seed,
                               max_depth, (uint64_t)patterns};
    provenance->soft_lights = strcmp(container_text(container, "light_shape"), "soft") == 0;
    provenance->denoised = json_is_true(json_object_get(settings, "denoise"));
    json_auto_t *pixel_width = container_json(container, "pixel_width");
    provenance->pixel_width = fmax(json_number_value(pixel_width), 0);
    provenance->lamps =
        *container_text(container, "lamps") ? container_text(container, "lamps") : NULL;
    return read_primaries(ctx, container, &provenance->primaries);
}

static json_t *vector_to_json(Vec3 v) { return json_pack("[fff]", v[X], v[Y], v[Z]); }

static bool vector_from_json(const json_t *object, const char *key, Vec3 *v) {
    double x = 0, y = 0, z = 0;
    const bool ok = json_unpack(json_object_get(object, key), "[FFF!]", &x, &y, &z) == 0;
    *v = (Vec3){(float)x, (float)y, (float)z};
    return ok && isfinite(sum3(*v));
}

bool pinhole_write(Context *ctx, Writer *writer, const char *key, const Pinhole *device) {
    return writer_json(
        ctx, writer, key,
        json_pack("{s:[ii],s:f,s:[ff],s:o,s:o,s:o,s:o,s:o*}", "size", device->size.width,
                  device->size.height, "pitch", device->pitch, "centre", device->centre.x,
                  device->centre.y, "position", vector_to_json(device->position), "left",
                  vector_to_json(device->axes.s), "up", vector_to_json(device->axes.t), "forward",
                  vector_to_json(device->axes.n), "orthographic",
                  device->is_orthographic ? json_true() : NULL));
}

bool pinhole_from_json(json_t *json, Pinhole *device) {
    *device = (Pinhole){.far = INFINITY,
                        .is_orthographic = json_is_true(json_object_get(json, "orthographic"))};
    json_int_t width, height;
    double pitch, centre_x, centre_y;
    const bool ok = json_unpack(json, "{s:[II!],s:F,s:[FF!]}", "size", &width, &height, "pitch",
                                &pitch, "centre", &centre_x, &centre_y) == 0 &&
                    vector_from_json(json, "position", &device->position) &&
                    vector_from_json(json, "left", &device->axes.s) &&
                    vector_from_json(json, "up", &device->axes.t) &&
                    vector_from_json(json, "forward", &device->axes.n);
    if (!ok || width < 1 || width > MAX_SIDE || height < 1 || height > MAX_SIDE ||
        width * height > MAX_PIXELS || pitch < 0 || !isfinite((float)(pitch + centre_x + centre_y)))
        return false;
    device->size = (Size){(uint32_t)width, (uint32_t)height};
    device->pitch = (float)pitch;
    device->centre = (Vec2){(float)centre_x, (float)centre_y};
    return true;
}

bool pinhole_read(Context *ctx, const Container *container, const char *key, Pinhole *device) {
    json_auto_t *json = container_json(container, key);
    return pinhole_from_json(json, device) ||
           fail_damaged(ctx, container, "its %s is missing or impossible", key);
}
