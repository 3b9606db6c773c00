/* A relighter makes a stage's pictures, and keeps its work from one to the next. What it keeps is
 * marked with what it was made from, so any lighting, and even another stage, may come next. */
#pragma once

#include "lighting/lighting.h"
#include "lighting/sources/fine_sky.h"
#include "lighting/sources/sources.h"
#include "lighting/sources/suns.h"
#include "photo/fit/predictor.h"
#include "relight/light_stage.h"
#include "relight/traced_tiles.h"
#include "trace/stage/stage.h"

enum { FOR_FRAMES, FOR_DRAFTS, FOR_LIGHT_GROUPS, SOURCE_USES };

/* Start it zeroed, but for its stage. One thread at a time may use it. */
typedef struct Relighter {
    LightStage stage;
    Localized localized;
    Sources sources[SOURCE_USES];
    HitCache hits[FOR_LIGHT_GROUPS]; /* Light groups share those of their frame. */
    HitCache spot_hits[FOR_LIGHT_GROUPS];
    Dome *fine;
    FineSky sky;
    Image *data[DATA_PASSES];
    uint64_t data_identity;
    Suns suns;
    Predictor predictor;
    Image *fitted_plate;
    uint64_t plate_stamp;

    /* These last for as long as the lighting has the same identity. */
    uint64_t identity;
    LampTrack track;
    bool warned_of_scale;
} Relighter;

void relighter_free(Relighter *relighter);

static inline const Dome *fine_dome_of(Context *ctx, Relighter *relighter) {
    return relighter->fine ? relighter->fine : (relighter->fine = dome_geodesic(ctx, FINE_LIGHTS));
}

/* Call it before each frame. It also warns of a scale that has no effect. */
void relighter_start_frame(Context *ctx, Relighter *relighter, const Lighting *lighting);

/* How a frame lights level ground that has nothing on it. */
typedef struct {
    float *weights; /* The caller's. It receives those that the picture took T under. */
    Rgb irradiance; /* Of the traced light, at the scene's origin. */
    bool varies;    /* Some of that comes from near lamps. */
} OpenGround;

/* A part of a frame's lighting, and an RGBA picture for it. */
typedef struct {
    Lighting lighting;
    Image *picture;
} LightGroup;

typedef struct {
    bool draft;
    uint32_t step; /* Of a draft. Only the pixels that kept_pixel() names are right. */
    bool keep_hits;
    Progress progress;
    bool
        unshadowed; /* Give only the ground's traced light, as if nothing hid it, in every pixel. */
    bool has_warned;  /* find_weights() has been called for this lighting already. */
    OpenGround *open; /* Filled, if it is set. */

    /* Further pictures from the same work. A pass is right only where pass_is_needed(). The groups'
     * lightings add up to the frame's. */
    Image *passes[PASS_COUNT];
    const LightGroup *groups;
    size_t group_count;
} FrameOptions;

/* Whether it is traced. The lighting's own weights alone are always a plain product. */
bool is_sharp(LightStage stage, const Lighting *lighting);

/* With a scale, a sharp frame sees its set from the subject's centre. */
bool place_subject(Context *ctx, LightStage stage, Lighting *lighting);

/* It is neither traced nor predicted, and has no ground to take out. */
bool is_plain_product(LightStage stage, const Lighting *lighting);

/* r, g, b for each light. `coverage` may be NULL. */
bool find_weights(Context *ctx, LightStage stage, const Lighting *lighting, float *weights,
                  Coverage *coverage);

/* Fills the stored tiles of an RGBA picture of the camera's size, with T w or in one of the ways
 * below. Any ground is in its colour and in its alpha. */
bool fill_frame(Context *ctx, Relighter *relighter, const Lighting *lighting, FrameOptions options,
                Image *picture);

/* These take the picture as options->passes[PASS_ALL]. Only the first fills the groups. */
bool relight_live(Context *ctx, Relighter *relighter, const Lighting *lighting,
                  const FrameOptions *options);
bool relight_sharply(Context *ctx, Relighter *relighter, const Lighting *lighting,
                     const FrameOptions *options);

/* Adds the direct light of the pixels that the fine dome leaves out. */
bool add_glossy_light(Context *ctx, Relighter *relighter, const Lighting *lighting,
                      const FrameOptions *options);

/* Starts a tracing of these kinds of pixel. Its cache may take this share of the memory for hits.
 */
bool plan_tracing(Context *ctx, Relighter *relighter, const FrameOptions *options, unsigned kinds,
                  double share, TileTracing *tracing);

/* `weights` are the lighting's, but for its lamps. It spoils them. */
bool relight_by_prediction(Context *ctx, Relighter *relighter, const Lighting *lighting,
                           const FrameOptions *options, float *weights, Image *picture);
