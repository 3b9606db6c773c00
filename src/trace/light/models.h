/* The table of emitters. A model is its own file, which defines PER_ISA(NAME_EMITTER), and a row
 * here. */
#pragma once

#define EMITTER_MODELS(ROW)                                                                        \
    ROW(PROJECTOR)                                                                                 \
    ROW(DIRECTIONAL)                                                                               \
    ROW(POINT)                                                                                     \
    ROW(SPOT)                                                                                      \
    ROW(CONSTANT)                                                                                  \
    ROW(ENVMAP)                                                                                    \
    ROW(AREA)

#define EMITTER_NUMBER(NAME) EMITTER_##NAME,
enum { EMITTER_MODELS(EMITTER_NUMBER) EMITTER_MODEL_COUNT };

enum { SPOT_CUTOFF_ANGLE, SPOT_BEAM_WIDTH }; /* A spot's numbers, in radians. */
