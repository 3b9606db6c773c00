/* The convex hull of points on a sphere is their Delaunay triangulation. The subject joins them as
 * one more point, so that a ring of lights has a volume, and lights on one side have a rim. */
#include "transport/dome/dome.h"

#include "image/compare.h"

#include <libqhull_r/qhull_ra.h>

typedef struct {
    uint32_t corners[3];
    float gap; /* The angular radius of the cap through its corners, which holds no light. */
} Face;

typedef LIST(Face) Faces;

/* A face this near to the subject is seen edge-on, and covers nothing. */
static const double LEAST_DISTANCE = 1e-3;

/* A gap is a hole in the dome if it is wider than both of these: in radians, and in median gaps. */
static const float HOLE_RADIUS = 0.87f, HOLE_RATIO = 2.5f;

static bool collect_faces(Context *ctx, qhT *qh, const float *directions, Faces *faces) {
    for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        if (-facet->offset < LEAST_DISTANCE)
            continue;
        uint32_t at[3];
        Vec3 p[3];
        for (int k = 0; k < 3; k++) {
            at[k] = (uint32_t)qh_pointid(qh, SETelemt_(facet->vertices, k, vertexT)->point);
            p[k] = load3(directions + 3 * (size_t)at[k]);
        }
        const bool clockwise = triple_product(p[0], p[1], p[2]) < 0;
        const Face face = {{at[0], at[1 + clockwise], at[2 - clockwise]},
                           (float)acos(fmin(-facet->offset, 1))};
        if (!LIST_PUSH(ctx, faces, face))
            return false;
    }
    return true;
}

/* `surrounded` is set if the subject lies inside the lights' own hull. */
static bool find_faces(Context *ctx, const float *directions, uint32_t lights, Faces *faces,
                       bool *surrounded) {
    SCOPED_MEMORY double *points = allocate(ctx, lights + 1, 3 * sizeof(double));
    SCOPED_MEMORY qhT *qh = allocate(ctx, 1, sizeof(qhT));
    if (!points || !qh)
        return false;
    for (size_t i = 0; i < 3 * (size_t)lights; i++) { /* A float is too far off the sphere. */
        const Vec3 d = load3(directions + i / 3 * 3);
        const double x = d[X], y = d[Y], z = d[Z];
        points[i] = directions[i] / sqrt(x * x + y * y + z * z);
    }
    char complaint[160] = "";
    FILE *messages = fmemopen(complaint, sizeof complaint - 1, "w");
    if (!messages)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    qh_zero(qh, messages);
    const bool made =
        qh_new_qhull(qh, 3, (int)lights + 1, points, False, "qhull Qt Pp", NULL, messages) == 0;
    const bool ok = made && collect_faces(ctx, qh, directions, faces);
    *surrounded = true;
    for (vertexT *vertex = qh->vertex_list; made && vertex && vertex->next; vertex = vertex->next)
        *surrounded &= qh_pointid(qh, vertex->point) != (int)lights;
    int unfreed_blocks, unfreed_bytes;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &unfreed_blocks, &unfreed_bytes);
    fclose(messages);
    return made ? ok
                : fail(ctx, LUMAT_ERROR_FORMAT, "cannot triangulate the lights: %s", complaint);
}

/* In radians. More lets a sparse dome blend across its open side. */
static const float WIDEST_GAP = 1.3f;

/* A stage whose lights reach past its equator has a hull with a floor, where it has no light.
 * Leaves out such faces, unless a light has no others. */
static bool open_holes(Context *ctx, uint32_t lights, Faces *faces) {
    SCOPED_MEMORY float *gaps = allocate(ctx, faces->count, sizeof(float));
    SCOPED_MEMORY bool *has_face = allocate(ctx, lights, sizeof(bool));
    if (!gaps || !has_face)
        return false;
    for (size_t f = 0; f < faces->count; f++)
        gaps[f] = faces->items[f].gap;
    const float usual = percentile(gaps, faces->count, 0.5);
    const float widest = clamp_f(HOLE_RATIO * usual, HOLE_RADIUS, WIDEST_GAP);
    for (const Face *face = faces->items; face < faces->items + faces->count; face++)
        for (int k = 0; k < 3; k++)
            has_face[face->corners[k]] |= face->gap <= widest;
    size_t kept = 0;
    for (const Face *face = faces->items; face < faces->items + faces->count; face++)
        if (face->gap <= widest || !has_face[face->corners[0]] || !has_face[face->corners[1]] ||
            !has_face[face->corners[2]])
            faces->items[kept++] = *face;
    faces->count = kept;
    return true;
}

Dome *dome_of_hull(Context *ctx, const float *directions, uint32_t lights) {
    Faces faces = {0};
    bool surrounded = false;
    const bool ok = find_faces(ctx, directions, lights, &faces, &surrounded) &&
                    (!surrounded || faces.count == 0 || open_holes(ctx, lights, &faces));
    SCOPED_MEMORY Face *items = faces.items;
    SCOPED_MEMORY uint32_t *triangles =
        ok ? allocate(ctx, faces.count, sizeof items->corners) : NULL;
    if (!triangles)
        return NULL;
    for (size_t i = 0; i < 3 * faces.count; i++)
        triangles[i] = items[i / 3].corners[i % 3];
    return dome_new(ctx, directions, lights, triangles, (uint32_t)faces.count);
}
