#include "photo/correction.h"

#include "base/limits.h"
#include "base/text/table.h"
#include "photo/align.h"
#include "photo/card_folder.h"

enum { ALIGNING_ROUNDS = 2 };

static bool read_strengths(Context *ctx, const char *path, size_t count, Rgb *strengths) {
    SCOPED(table_free) Table table = {0};
    if (!table_read(ctx, path,
                    &(TableFormat){{"red", "green", "blue"}, MAX_LIGHTS, .may_be_grey = true},
                    &table))
        return false;
    if (table.rows.count != count)
        return fail(ctx, LUMAT_ERROR_FORMAT,
                    "%s: it has %zu strengths, but there are %zu photographs", path,
                    table.rows.count, count);
    for (size_t i = 0; i < count; i++) {
        const TableRow *row = &table.rows.items[i];
        for (size_t c = 0; c < 3; c++)
            if (!((strengths[i][c] = (float)row->at[c]) > 1e-9f && row->at[c] < 1e9))
                return fail(ctx, LUMAT_ERROR_FORMAT,
                            "%s:%zu: a strength must be from 1e-9 to 1e9, not %g", path, row->line,
                            row->at[c]);
    }
    return true;
}

static bool check_options(Context *ctx, const lumat_import_opts *opts, bool are_rendered) {
    const bool is_near = opts->lamp_distance > 0 && opts->lamp_distance < INFINITY;
    if (!(opts->lamp_distance == 0 || opts->lamp_distance >= 0.9))
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "the lamps must be at least 0.9 widths away, not %g",
                    opts->lamp_distance);
    if ((opts->strengths != NULL) + (opts->flat != NULL) + opts->equal_strengths > 1)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "give only one of the lamps' strengths, and a card");
    return !are_rendered || !(opts->strengths || opts->flat || is_near) ||
           fail(
               ctx, LUMAT_ERROR_ARGUMENT,
               "these are calibrated or rendered basis images, so their lamps cannot be corrected");
}

bool correction_new(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                    bool are_rendered, Correction *correction) {
    const size_t count = correction->samples.count = photographs->count;
    if (!check_options(ctx, opts, are_rendered) ||
        !(correction->strengths = allocate(ctx, count, sizeof(Rgb))))
        return false;
    for (size_t i = 0; i < count; i++)
        correction->strengths[i] = WHITE;
    correction->unknowns = (LampUnknowns){!opts->strengths && !opts->flat && !opts->equal_strengths,
                                          opts->lamp_distance == 0};
    correction->nearness.closeness = opts->lamp_distance > 0 ? (float)(1 / opts->lamp_distance) : 0;
    correction->is_wanted = !are_rendered &&
                            !(opts->equal_strengths && opts->lamp_distance == INFINITY) &&
                            (count >= FEWEST_FOR_LAMPS || opts->strengths || opts->flat ||
                             correction->nearness.closeness > 0);
    if (!correction->is_wanted)
        return true;
    SampledPhotograph *sampled = correction->samples.photographs =
        allocate(ctx, count, sizeof(SampledPhotograph));
    for (size_t i = 0; sampled && i < count; i++)
        sampled[i].direction = photographs->items[i].direction;
    return sampled &&
           (!opts->strengths || read_strengths(ctx, opts->strengths, count, correction->strengths));
}

void correction_free(Correction *correction) {
    free(correction->samples.photographs);
    free(correction->strengths);
    for (size_t i = 0; correction->beams && i < correction->samples.count; i++)
        image_free(correction->beams[i]);
    free((void *)correction->beams);
}

static void divide_by_beam(const Image *beam, const Vec2 places[TILE_PIXELS], Plane values) {
    for (size_t k = 0; k < TILE_PIXELS; k++) {
        const Rgb strength = value_at_place(beam, places[k]);
        for (size_t c = 0; c < 3; c++)
            values[c * TILE_PIXELS + k] /= strength[c];
    }
}

static Rgb middle_strength(const Correction *correction, size_t photograph) {
    return correction->beams ? value_at_place(correction->beams[photograph], (Vec2){0.5f, 0.5f})
                             : correction->strengths[photograph];
}

/* What is known of a lamp is taken out before the rest is estimated. */
static void divide_by_given(Correction *correction, size_t photograph) {
    SampledPhotograph *sampled = &correction->samples.photographs[photograph];
    if (correction->unknowns.strengths)
        return;
    sampled->clips_at = 0;
    for (size_t tile = 0; tile < SAMPLE_TILES; tile++) {
        Vec2 places[TILE_PIXELS];
        for (size_t k = 0; k < TILE_VALUES; k++) {
            places[k % TILE_PIXELS] = sample_place(tile, k % TILE_PIXELS);
            sampled->tiles[tile][k] /= correction->strengths[photograph][k / TILE_PIXELS];
        }
        if (correction->beams)
            divide_by_beam(correction->beams[photograph], places, sampled->tiles[tile]);
    }
}

typedef struct {
    const Photographs *photographs;
    const Scratch *scratch;
    Correction *correction;
    LampFinding *findings;
    Vec2 *shifts, *moved; /* In this round, and in all. */
} Inspection;

static bool move_back(Context *ctx, void *job, size_t i) {
    const Inspection *inspection = job;
    const Vec2 shift = inspection->shifts[i];
    SampledPhotograph *sampled = &inspection->correction->samples.photographs[i];
    if (shift.x == 0 && shift.y == 0)
        return true;
    SCOPED_IMAGE Image *picture = shifted_back(ctx, inspection->scratch, i, shift);
    scratch_forget(inspection->scratch);
    if (!picture)
        return false;
    inspection->moved[i] =
        (Vec2){inspection->moved[i].x + shift.x, inspection->moved[i].y + shift.y};
    picture->clips_at = sampled->clips_at;
    sample_photograph(picture, sampled);
    divide_by_given(inspection->correction, i);
    return scratch_store(ctx, inspection->scratch, i, picture);
}

static bool estimate(Context *ctx, const Inspection *inspection) {
    Correction *c = inspection->correction;
    return estimate_lamps(ctx, &c->samples, c->unknowns, &c->nearness, inspection->findings);
}

static bool align_photographs(Context *ctx, const Inspection *inspection, uint32_t bin) {
    const LampSamples *samples = &inspection->correction->samples;
    SCOPED_MEMORY float *gains = allocate(ctx, samples->count, sizeof(float));
    if (!gains)
        return false;
    for (size_t i = 0; i < samples->count; i++)
        if (inspection->findings[i].is_lit && inspection->findings[i].gain > MISFIRED)
            gains[i] =
                inspection->findings[i].gain * sum3(middle_strength(inspection->correction, i)) / 3;
    size_t moved = 0;
    for (size_t round = 0; round < ALIGNING_ROUNDS && (round == 0 || moved > 0); round++) {
        if (!find_shifts(ctx, inspection->scratch, samples, &inspection->correction->nearness,
                         gains, inspection->shifts) ||
            !parallel_for(ctx, NO_PROGRESS, samples->count, move_back, (void *)inspection))
            return false;
        for (size_t i = 0; i < samples->count; i++)
            moved += inspection->shifts[i].x != 0 || inspection->shifts[i].y != 0;
    }
    for (size_t i = 0; i < samples->count; i++)
        if (inspection->moved[i].x != 0 || inspection->moved[i].y != 0)
            warn(ctx, "%s: its picture has shifted by %.1f,%.1f pixels, and is moved back",
                 inspection->photographs->items[i].path, inspection->moved[i].x * (float)bin,
                 inspection->moved[i].y * (float)bin);
    return moved == 0 || estimate(ctx, inspection);
}

/* If many fit no lamp, it is the model that does not suit the subject. */
static bool leave_out_strays(Context *ctx, const Inspection *inspection) {
    LampSamples *samples = &inspection->correction->samples;
    size_t strays = 0;
    for (size_t i = 0; i < samples->count; i++)
        strays += fits_no_lamp(samples, inspection->findings, i);
    if (strays == 0 || strays > samples->count / 6)
        return true;
    for (size_t i = 0; i < samples->count; i++)
        if ((samples->photographs[i].is_left_out = fits_no_lamp(samples, inspection->findings, i)))
            warn(ctx,
                 "%s: it is black, or does not look lit from its lamp's direction, so it is left "
                 "out",
                 inspection->photographs->items[i].path);
    return estimate(ctx, inspection);
}

static Field field_of(const Photographs *photographs, const lumat_import_opts *opts, Size sensor,
                      Size size) {
    const float width = (float)sensor.width, pixel = (float)opts->bin / width;
    const Vec2 origin = photographs->is_from_sphere ? photographs->sphere
                                                    : (Vec2){width / 2, (float)sensor.height / 2};
    return (Field){
        {((float)opts->crop.x - origin.x) / width, (origin.y - (float)opts->crop.y) / width},
        {(float)size.width * pixel, (float)size.height * pixel}};
}

bool find_correction(Context *ctx, const Photographs *photographs, const lumat_import_opts *opts,
                     Size sensor, const Scratch *scratch, Correction *correction) {
    const size_t count = photographs->count;
    if (!correction->is_wanted)
        return true;
    correction->samples.field = field_of(photographs, opts, sensor, scratch->size);
    if (opts->flat) {
        if (!(correction->beams = (Image **)allocate(ctx, count, sizeof(Image *))) ||
            !read_cards(ctx, photographs, opts, sensor, correction->beams))
            return false;
        beams_from_card(correction->beams, &correction->samples, correction->unknowns.distance,
                        &correction->nearness.closeness);
        correction->unknowns.distance = false;
    }
    if (count < FEWEST_FOR_LAMPS)
        return true;
    for (size_t i = 0; i < count; i++)
        divide_by_given(correction, i);
    SCOPED_MEMORY LampFinding *findings = allocate(ctx, count, sizeof(LampFinding));
    SCOPED_MEMORY Vec2 *shifts = allocate(ctx, 2 * count, sizeof(Vec2));
    if (!findings || !shifts)
        return false;
    const Inspection inspection = {photographs, scratch, correction,
                                   findings,    shifts,  shifts + count};
    if (!estimate(ctx, &inspection) || !align_photographs(ctx, &inspection, opts->bin) ||
        !leave_out_strays(ctx, &inspection))
        return false;
    for (size_t i = 0; i < count; i++)
        correction->strengths[i] *= findings[i].strength;
    return true;
}

bool is_left_out(const Correction *correction, size_t photograph) {
    return correction->is_wanted && correction->samples.photographs[photograph].is_left_out;
}

bool read_corrected(Context *ctx, const Correction *correction, const Scratch *scratch, size_t tile,
                    const float *directions, Plane *planes) {
    const Window window = tile_window(scratch->size, tile);
    const bool is_near = correction->nearness.closeness > 0;
    LitTile lit = {&correction->nearness, correction->samples.field, directions};
    for (uint32_t k = 0; (is_near || correction->beams) && k < TILE_PIXELS; k++)
        lit.places[k] = place_of_pixel(scratch->size, (int)(window.x + k % TILE_SIDE),
                                       (int)(window.y + k / TILE_SIDE));
    for (size_t i = 0; i < scratch->count; i++) {
        if (is_left_out(correction, i))
            continue;
        scratch_tile(scratch, i, tile, safe_divide(WHITE, correction->strengths[i]),
                     planes[lit.count]);
        if (correction->beams)
            divide_by_beam(correction->beams[i], lit.places, planes[lit.count]);
        lit.count++;
    }
    return !is_near || make_distant(ctx, &lit, planes);
}

char *correction_as_json(Context *ctx, const Correction *correction) {
    const float closeness = correction->nearness.closeness;
    json_t *strengths = json_array();
    for (size_t i = 0; i < correction->samples.count; i++) {
        const Rgb own = middle_strength(correction, i);
        json_array_append_new(strengths, is_left_out(correction, i)
                                             ? json_null()
                                             : json_pack("[fff]", own[0], own[1], own[2]));
    }
    json_auto_t *json = json_pack("{s:o,s:o}", "strengths", strengths, "distance",
                                  closeness > 0 ? json_real(1 / closeness) : json_null());
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(5));
    return text ? text : out_of_memory(ctx, 1e6);
}
