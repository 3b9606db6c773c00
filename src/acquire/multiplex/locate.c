#include "acquire/multiplex/locate.h"

#include "acquire/codes/gray_code.h"

enum { CANDIDATES = 5 };

/* A block's light has far less noise than a code's, but more bounced light in it. */
static const float CODE_WEIGHT = 0.25f;
static const float LEAST_SHARE = 0.05f;

/* The squared difference of two colours, each summing to 1, that is too small to go by. */
static const float ALIKE = 0.003f;

static int extent_of(Size size, int axis) { return (int)(axis == X ? size.width : size.height); }

/* What each code would show of a lobe at this position. */
static void predict_codes(const Layout *layout, const Rgb profile[TILE], int position, Rgb *codes) {
    for (int bit = 0; bit < layout->bits; bit++) {
        codes[bit] = BLACK;
        for (int k = 0; k < TILE; k++)
            codes[bit] += code_lights(layout, clamp_i(position + k - REACH, 0, INT32_MAX), bit)
                              ? profile[k]
                              : -profile[k];
    }
}

/* The sums of a least-squares fit of a lobe's share. */
typedef struct {
    float along, length;
} Match;

static Match add_match(Match match, float weight, Rgb predicted, Rgb seen) {
    return (Match){match.along + weight * dot(predicted, seen),
                   match.length + weight * dot(predicted, predicted)};
}

/* How much of the evidence's square goes, if this share is taken from it. */
static float benefit_of(Match match, float share) {
    return share * (2 * match.along - share * match.length);
}

typedef struct {
    const Layout *layout;
    const Lobe *lobe;
    Rgb profiles[2][TILE]; /* The lobe's light, summed across the other axis. */
} Search;

/* The best position along one axis that is in this column or row of blocks, or else the nearest. */
static int best_along(const Search *search, const Evidence *evidence, int axis, int index,
                      Match *match) {
    const Layout *layout = search->layout;
    const int step = (int)layout->blocks.step, first = index * step,
              end = clamp_i(first + step, 0, extent_of(layout->blocks.pixels, axis));
    const size_t phase = (size_t)search->lobe->centre[axis];
    int best = lattice_nearest(TILE, phase, (float)(first + end - 1) / 2);
    Match most = {0};
    const int lowest = lattice_nearest(TILE, phase, (float)first + TILE / 2.0f - 2);
    /* Before the first pixel the codes are those of the first tile, and would tie with it. */
    for (int position = lowest < 0 ? lowest + TILE : lowest; layout->bits > 0 && position <= end;
         position += TILE) {
        Rgb codes[MOST_CODE_BITS];
        predict_codes(layout, search->profiles[axis], position, codes);
        Match own = {0};
        for (int bit = 0; bit < layout->bits; bit++)
            own = add_match(own, CODE_WEIGHT, codes[bit], evidence->codes[axis][bit]);
        if (most.length == 0 || benefit_of(own, 1) > benefit_of(most, 1))
            most = own, best = position;
    }
    *match = (Match){match->along + most.along, match->length + most.length};
    return best;
}

/* The light that a lobe gives each block that it falls in. */
typedef struct {
    size_t count;
    uint32_t blocks[MOST_BLOCKS + 1]; /* MOST_BLOCKS is off the projector. */
    Rgb light[MOST_BLOCKS + 1];
} Spill;

static void find_spill(const Search *search, const int at[2], Spill *spill) {
    const Grid *grid = &search->layout->blocks;
    spill->count = 0;
    for (size_t tap = 0; tap < search->lobe->count; tap++) {
        const uint32_t x = (uint32_t)(at[X] + search->lobe->taps[tap].offset[X]),
                       y = (uint32_t)(at[Y] + search->lobe->taps[tap].offset[Y]);
        const uint32_t block = x < grid->pixels.width && y < grid->pixels.height
                                   ? y / grid->step * grid->squares.width + x / grid->step
                                   : MOST_BLOCKS;
        size_t k = 0;
        while (k < spill->count && spill->blocks[k] != block)
            k++;
        if (k == spill->count)
            spill->blocks[spill->count++] = block, spill->light[k] = BLACK;
        spill->light[k] += search->lobe->taps[tap].light;
    }
}

static void add_lobe(const Search *search, Place place, float sign, Evidence *evidence) {
    if (place.share == 0)
        return;
    const float weight = sign * place.share;
    Spill spill;
    find_spill(search, place.at, &spill);
    for (size_t k = 0; k < spill.count; k++)
        if (spill.blocks[k] < MOST_BLOCKS)
            evidence->blocks[spill.blocks[k]] += weight * spill.light[k];
    for (int axis = X; axis <= Y; axis++) {
        Rgb codes[MOST_CODE_BITS];
        predict_codes(search->layout, search->profiles[axis], place.at[axis], codes);
        for (int bit = 0; bit < search->layout->bits; bit++)
            evidence->codes[axis][bit] += weight * codes[bit];
    }
}

static Place best_place(const Search *search, const Evidence *evidence, float most_share) {
    const Grid *grid = &search->layout->blocks;
    float levels[MOST_BLOCKS] = {0}, most = 0;
    for (uint32_t block = 0; block < grid_count(grid); block++)
        levels[block] = sum3(evidence->blocks[block]);
    Place best = {0};
    for (int candidate = 0; candidate < CANDIDATES; candidate++) {
        uint32_t block = 0;
        for (uint32_t other = 1; other < grid_count(grid); other++)
            block = levels[other] > levels[block] ? other : block;
        levels[block] = -INFINITY;
        Match codes = {0}, blocks = {0};
        Place place = {
            0,
            {best_along(search, evidence, X, (int)(block % grid->squares.width), &codes),
             best_along(search, evidence, Y, (int)(block / grid->squares.width), &codes)}};
        Spill spill;
        find_spill(search, place.at, &spill);
        for (size_t k = 0; k < spill.count; k++) {
            const Rgb seen =
                spill.blocks[k] < MOST_BLOCKS ? evidence->blocks[spill.blocks[k]] : BLACK;
            blocks = add_match(blocks, 1, spill.light[k], seen);
            place.colour += sum3(spill.light[k]) * seen;
        }
        place.share = clamp_f(blocks.along / blocks.length, 0, most_share);
        const float benefit = benefit_of(blocks, place.share) + benefit_of(codes, place.share);
        if (place.share > LEAST_SHARE && benefit > most)
            most = benefit, best = place;
    }
    return best;
}

static void place_lobe(const Search *search, Evidence *evidence, Place places[2]) {
    places[0] = best_place(search, evidence, 1);
    if (places[0].share > 1 - LEAST_SHARE)
        places[0].share = 1;
    add_lobe(search, places[0], -1, evidence);
    places[1] = places[0].share > 0 && places[0].share < 1
                    ? best_place(search, evidence, 1 - places[0].share)
                    : (Place){0};
    add_lobe(search, places[1], -1, evidence);
}

void locate_lobes(const Layout *layout, const Lobe *lobes, size_t count, Evidence *evidence,
                  Place (*places)[2]) {
    Search searches[MOST_LOBES];
    for (size_t k = 0; k < count; k++) {
        searches[k] = (Search){layout, &lobes[k]};
        places[k][0] = places[k][1] = (Place){0};
        for (size_t tap = 0; tap < lobes[k].count; tap++)
            for (int axis = X; axis <= Y; axis++)
                searches[k].profiles[axis][lobes[k].taps[tap].offset[axis] + REACH] +=
                    lobes[k].taps[tap].light;
    }
    /* Each in turn, brightest first. A second round places each with the others out of the way. */
    for (size_t turn = 0; turn < (count > 1 ? 2 * count : count); turn++) {
        const size_t k = turn % count;
        add_lobe(&searches[k], places[k][0], 1, evidence);
        add_lobe(&searches[k], places[k][1], 1, evidence);
        place_lobe(&searches[k], evidence, places[k]);
    }
}

/* Least squares for light = a A + b B, drawn towards the places' shares if A and B are alike. */
float first_share(const Place places[2], Rgb light) {
    const float total = places[0].share + places[1].share, size = sum3(light);
    if (!(places[1].share > 0 && size > 0 && sum3(places[0].colour) > 0 &&
          sum3(places[1].colour) > 0))
        return places[0].share;
    const Rgb A = places[0].colour / sum3(places[0].colour),
              B = places[1].colour / sum3(places[1].colour);
    return total * clamp_f((dot(light / size - B, A - B) + ALIKE * places[0].share / total) /
                               (dot(A - B, A - B) + ALIKE),
                           0, 1);
}
