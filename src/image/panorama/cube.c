#include "image/panorama/unwrap.h"

enum { TURNS = 8, SEAM_SAMPLES = 96, CELL_SAMPLES = 24 };

/* Another arrangement must have less than this share of the usual one's mismatch, so that faces
 * with too little detail to tell stay as they are. */
static const float CLEARLY_BETTER = 0.5f;

/* Where the usual arrangement has a direction on a face, from -1 to 1 across and down it. */
static Vec2 on_face(int face, Vec3 d, bool is_wide) {
    const float most = fabsf(d[face / 2]), right = -d[X] / most, down = -d[Y] / most,
                ahead = d[Z] / most;
    return face / 2 == Y   ? (Vec2){right, -down * ahead}
           : face / 2 == X ? (Vec2){-right * ahead, down}
           : ahead > 0     ? (Vec2){right, down}
           : is_wide       ? (Vec2){-right, down}
                           : (Vec2){right, -down};
}

static Vec2 place_on(const Cross *cross, int face, int turn, Vec3 direction) {
    Vec2 at = on_face(face, direction, cross->cells.width == 4);
    at = (Vec2){turn & 1 ? -at.x : at.x, turn & 2 ? -at.y : at.y};
    at = turn & 4 ? (Vec2){at.y, at.x} : at;
    return (Vec2){(cross->corners[face].x + 0.5f + 0.4999f * at.x) / (float)cross->cells.width,
                  (cross->corners[face].y + 0.5f + 0.4999f * at.y) / (float)cross->cells.height};
}

Vec2 cross_place(const Cross *cross, Vec3 d) {
    const float most = largest(abs3(d));
    const int axis = fabsf(d[Y]) == most   ? Y
                     : fabsf(d[X]) == most ? X
                                           : Z,
              face = 2 * axis + (d[axis] < 0);
    return place_on(cross, face, cross->turns[face], d);
}

static Rgb colour_at(const Image *picture, Vec2 place) {
    const int width = (int)picture->size.width, height = (int)picture->size.height;
    return positive_part(image_rgb_at(picture, clamp_i((int)(place.x * (float)width), 0, width - 1),
                                      clamp_i((int)(place.y * (float)height), 0, height - 1)));
}

/* From 0 to 1, so that a sun counts no more than anything else. */
static float mismatch(Rgb a, Rgb b) { return sum3(abs3(a - b)) / (sum3(a + b) + 1e-20f); }

static Size cells_of(Size size) { return size.width > size.height ? (Size){4, 3} : (Size){3, 4}; }

/* How far a cell is from the colour of the picture's corner, which no face covers. */
static float content_of(const Image *picture, size_t column, size_t row) {
    const Size cells = cells_of(picture->size);
    const Rgb blank =
        colour_at(picture, (Vec2){0.5f / (float)cells.width, 0.5f / (float)cells.height});
    float sum = 0;
    for (int y = 1; y < CELL_SAMPLES; y++)
        for (int x = 1; x < CELL_SAMPLES; x++) {
            const Vec2 place = {((float)column + (float)x / CELL_SAMPLES) / (float)cells.width,
                                ((float)row + (float)y / CELL_SAMPLES) / (float)cells.height};
            sum += mismatch(colour_at(picture, place), blank);
        }
    return sum / square(CELL_SAMPLES - 1);
}

/* The arms meet in the second cell of the long side, or in the third. */
static Cross lay_out(const Image *picture) {
    Cross cross = {cells_of(picture->size)};
    const bool is_wide = cross.cells.width == 4;
    const float second = is_wide ? content_of(picture, 1, 0) + content_of(picture, 1, 2)
                                 : content_of(picture, 0, 1) + content_of(picture, 2, 1),
                third = is_wide ? content_of(picture, 2, 0) + content_of(picture, 2, 2)
                                : content_of(picture, 0, 2) + content_of(picture, 2, 2);
    const float hub = third > 2 * second ? 2 : 1, x = is_wide ? hub : 1, y = is_wide ? 1 : hub,
                far = hub == 1 ? 3 : 0;
    const Vec2 corners[] = {{x - 1, y}, {x + 1, y}, {x, y - 1},
                            {x, y + 1}, {x, y},     {is_wide ? far : x, is_wide ? y : far}};
    memcpy(cross.corners, corners, sizeof corners);
    return cross;
}

/* A cell beside a cross is empty below this share of a face's content. Less refuses JPEG's ringing.
 */
static const float EMPTY_CELL = 0.02f;

bool looks_like_cross(const Image *picture) {
    const Size size = picture->size;
    if (3 * size.width != 4 * size.height && 4 * size.width != 3 * size.height)
        return false;
    const Cross cross = lay_out(picture);
    float outside = 0, least = INFINITY;
    for (size_t cell = 0; cell < pixel_count(cross.cells); cell++) {
        const size_t column = cell % cross.cells.width, row = cell / cross.cells.width;
        bool is_face = false;
        for (int face = 0; face < CUBE_FACES; face++)
            is_face |=
                cross.corners[face].x == (float)column && cross.corners[face].y == (float)row;
        const float content = content_of(picture, column, row);
        outside = is_face ? outside : max_f(content, outside);
        least = is_face ? min_f(content, least) : least;
    }
    return outside == 0 || outside < EMPTY_CELL * least;
}

/* For each two faces that meet, with each turn of both. */
typedef float Seams[CUBE_FACES][CUBE_FACES][TURNS][TURNS];

static void measure_seam(const Image *picture, const Cross *cross, int a, int b, Seams seams) {
    for (int k = 0; k < SEAM_SAMPLES; k++) {
        Vec3 d = splat3((2 * (float)k + 1) / SEAM_SAMPLES - 1);
        d[a / 2] = a % 2 ? -1 : 1, d[b / 2] = b % 2 ? -1 : 1;
        for (int own = 0; own < TURNS; own++)
            for (int other = 0; other < TURNS; other++)
                seams[a][b][own][other] +=
                    mismatch(colour_at(picture, place_on(cross, a, own, d)),
                             colour_at(picture, place_on(cross, b, other, d)));
    }
}

static int turn_in(int arrangement, int face) { return arrangement >> 3 * face & (TURNS - 1); }

Cross read_cross(const Image *picture) {
    Cross cross = lay_out(picture);
    Seams seams = {0};
    for (int a = 0; a < CUBE_FACES; a++)
        for (int b = a / 2 * 2 + 2; b < CUBE_FACES; b++)
            measure_seam(picture, &cross, a, b, seams);

    /* Of arrangements that match equally well, the one that changes fewest faces wins. */
    static const float PRICE_OF_CHANGE = 1e-3f * SEAM_SAMPLES;
    int best = 0;
    float least = INFINITY;
    for (int arrangement = 0; arrangement < 1 << 3 * CUBE_FACES; arrangement++) {
        float cost = 0;
        for (int a = 0; a < CUBE_FACES; a++) {
            cost += turn_in(arrangement, a) ? PRICE_OF_CHANGE : 0;
            for (int b = a / 2 * 2 + 2; b < CUBE_FACES; b++)
                cost += seams[a][b][turn_in(arrangement, a)][turn_in(arrangement, b)];
        }
        if (cost < least)
            best = arrangement, least = cost;
    }
    /* Only the seams that it changes are compared, so that the noise of the rest hides nothing. */
    float usual = 0, changed = 0;
    for (int a = 0; a < CUBE_FACES; a++)
        for (int b = a / 2 * 2 + 2; b < CUBE_FACES; b++)
            if (turn_in(best, a) || turn_in(best, b))
                usual += seams[a][b][0][0],
                    changed += seams[a][b][turn_in(best, a)][turn_in(best, b)];
    cross.is_unusual = changed < CLEARLY_BETTER * usual;
    for (int face = 0; cross.is_unusual && face < CUBE_FACES; face++)
        cross.turns[face] = turn_in(best, face);
    return cross;
}
