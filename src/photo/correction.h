/* What is done to a set of photographs, so that each is of one still subject under a distant lamp
 * of irradiance 1. */
#pragma once

#include "photo/lamps/lamps.h"
#include "photo/light_file.h"
#include "photo/scratch.h"

/* Declare it SCOPED(correction_free). */
typedef struct {
    LampSamples samples; /* The caller fills these, unless `is_wanted` is false. */
    bool is_wanted;
    LampUnknowns unknowns;
    Rgb *strengths;
    Image **beams; /* From a card, or NULL. */
    Nearness nearness;
} Correction;

/* Takes what the options give. Rendered pictures are exact, and get none. */
bool correction_new(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                    bool are_rendered, Correction *correction);
void correction_free(Correction *correction);

/* Finds the rest. It moves photographs back in the scratch file, and marks those to leave out.
 * The options' crop and bin must be settled. */
bool find_correction(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                     Size sensor, const Scratch *scratch, Correction *correction);

bool is_left_out(const Correction *correction, size_t photograph);

/* Fills a plane for each photograph that is not left out. `directions` are theirs. */
bool read_corrected(Context *ctx, const Correction *correction, const Scratch *scratch, size_t tile,
                    const float *directions, Plane *planes);

/* As the file's header has it, for free(). */
char *correction_as_json(Context *ctx, const Correction *correction);
