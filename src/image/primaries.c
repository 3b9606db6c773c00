#include "image/primaries.h"

typedef struct {
    double m[3][3];
} Matrix;

static const Matrix BRADFORD = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

static Matrix product(Matrix a, Matrix b) {
    Matrix c = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                c.m[i][j] += a.m[i][k] * b.m[k][j];
    return c;
}

static double cofactor(const Matrix *a, int i, int j) {
    return a->m[(i + 1) % 3][(j + 1) % 3] * a->m[(i + 2) % 3][(j + 2) % 3] -
           a->m[(i + 1) % 3][(j + 2) % 3] * a->m[(i + 2) % 3][(j + 1) % 3];
}

static Matrix inverse(Matrix a) {
    double determinant = 0;
    for (int j = 0; j < 3; j++)
        determinant += a.m[0][j] * cofactor(&a, 0, j);
    Matrix b;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            b.m[j][i] = cofactor(&a, i, j) / determinant;
    return b;
}

/* The diagonal matrix of `a` times the XYZ of white. */
static Matrix times_white(Matrix a, Primaries p) {
    const double x = p.xy[WHITE_POINT][X], y = p.xy[WHITE_POINT][Y];
    Matrix diagonal = {0};
    for (int i = 0; i < 3; i++)
        diagonal.m[i][i] = (a.m[i][X] * x + a.m[i][Y] * y + a.m[i][Z] * (1 - x - y)) / y;
    return diagonal;
}

static Matrix to_xyz(Primaries p) {
    Matrix directions;
    for (int c = 0; c < 3; c++) {
        const double x = p.xy[c][X], y = p.xy[c][Y];
        directions.m[X][c] = x, directions.m[Y][c] = y, directions.m[Z][c] = 1 - x - y;
    }
    return product(directions, times_white(inverse(directions), p));
}

/* To the cones' responses, as shares of those to white. */
static Matrix to_cones(Primaries p) {
    return product(inverse(times_white(BRADFORD, p)), product(BRADFORD, to_xyz(p)));
}

Frame colour_matrix(Primaries from, Primaries to) {
    const Matrix a = product(inverse(to_cones(to)), to_cones(from));
    Vec3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = (Vec3){(float)a.m[i][0], (float)a.m[i][1], (float)a.m[i][2]};
    return (Frame){rows[0], rows[1], rows[2]};
}

static float distance_from_identity(Frame m) {
    return sum3(abs3(m.s - (Vec3){1, 0, 0}) + abs3(m.t - (Vec3){0, 1, 0}) +
                abs3(m.n - (Vec3){0, 0, 1}));
}

bool primaries_are_valid(Primaries p) {
    return p.xy[WHITE_POINT][Y] > 0 && distance_from_identity(colour_matrix(p, REC709)) < 1e3f &&
           distance_from_identity(colour_matrix(REC709, p)) < 1e3f;
}

bool same_primaries(Primaries a, Primaries b) {
    return distance_from_identity(colour_matrix(a, b)) < 0.005f;
}

const char *primaries_name(Primaries p) {
    return same_primaries(p, REC709) ? "rec709" : same_primaries(p, ACESCG) ? "acescg" : "camera";
}

bool primaries_by_name(Context *ctx, const char *name, Primaries *p) {
    if (strcmp(name, "rec709") != 0 && strcmp(name, "acescg") != 0)
        return fail(ctx, LUMAT_ERROR_ARGUMENT, "a colour space is rec709 or acescg, not \"%s\"",
                    name);
    *p = strcmp(name, "acescg") == 0 ? ACESCG : REC709;
    return true;
}

bool check_lighting_space(Context *ctx, Primaries panorama, const char *subject, Primaries own) {
    return !is_stated(panorama) || !is_stated(own) || same_primaries(panorama, own) ||
           fail(ctx, LUMAT_ERROR_ARGUMENT,
                "%s is in %s, but the panorama is in %s; set the colour space before reading it",
                subject, primaries_name(own), primaries_name(panorama));
}

Primaries primaries_of_xyz(const double colorants[3][3]) {
    Primaries p;
    for (int k = 0; k <= WHITE_POINT; k++) {
        double xyz[3];
        for (int i = 0; i < 3; i++)
            xyz[i] = k < 3 ? colorants[k][i] : colorants[0][i] + colorants[1][i] + colorants[2][i];
        for (int i = X; i <= Y; i++)
            p.xy[k][i] = (float)(xyz[i] / (xyz[X] + xyz[Y] + xyz[Z]));
    }
    return p;
}

Primaries primaries_of_rec709(const Rgb colorants[3]) {
    const Matrix a = to_xyz(REC709);
    double xyz[3][3] = {0};
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < 3; i++)
            for (int c = 0; c < 3; c++)
                xyz[k][i] += a.m[i][c] * colorants[k][c];
    return primaries_of_xyz(xyz);
}

Rgb from_rec709(const Context *ctx, Rgb colour) {
    if (!ctx->files.works_in_acescg)
        return colour;
    const Frame matrix = colour_matrix(REC709, ACESCG);
    return convert_colour(&matrix, colour);
}
