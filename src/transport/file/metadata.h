/* What every .lmt file says about its devices and its making. */
#pragma once

#include "base/math/pinhole.h"
#include "image/primaries.h"
#include "transport/file/container.h"

typedef struct {
    const char *method; /* When read, the container owns it. */
    uint32_t spp, seed; /* If T was traced. */
    int32_t max_depth;
    uint64_t patterns;   /* Photographs taken, if T was measured. */
    bool soft_lights;    /* Each light of a stage is spread over its basis function. */
    bool denoised;       /* A stage's bounced and subsurface light was filtered. */
    Primaries primaries; /* Of T's channels. Unstated ones are written as Rec.709. */

    /* Of an imported stage. */
    const char *lamps;  /* JSON of what its photographs were corrected for, or NULL. */
    double pixel_width; /* On the subject, in millimetres. 0 if it is unknown. */
} Provenance;

bool provenance_write(Context *ctx, Writer *writer, const Provenance *provenance);
bool provenance_read(Context *ctx, const Container *container, Provenance *provenance);

/* Clip planes are not stored: they matter only to rays. */
bool pinhole_write(Context *ctx, Writer *writer, const char *key, const Pinhole *device);
bool pinhole_read(Context *ctx, const Container *container, const char *key, Pinhole *device);

/* From the object that those store. False, with no message, if it is not one. */
bool pinhole_from_json(json_t *json, Pinhole *device);
