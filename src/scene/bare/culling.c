/* glTF's single-sided surfaces, which a viewer does not show from behind.
 *
 * Light must be stopped alike in both directions, so a surface is either there or not. A connected
 * piece is left out if it is all single-sided and all faces away from the eye. The far side of a
 * solid is part of its piece, and so stays to cast its shadow. A room that is seen from outside is
 * a solid turned inside out, and loses its near walls. */
#include "scene/bare/framing.h"

#include "scene/mesh/weld.h"

typedef struct {
    Mesh *mesh;
    const Transform *to_world;
    bool single_sided;
    size_t first; /* Of its vertices, among those of all the sheets. */
} Sheet;

typedef struct {
    bool shows;
    Vec3 low, high;   /* Its box. */
    Vec3 opening;     /* The sum of its area vectors, which is zero if it is closed. */
    Vec3 corner;      /* One of its points. */
    float area, flux; /* Twice its area, and six times its volume as seen from that corner. */
} Piece;

typedef struct {
    LIST(Sheet) sheets;
    Vec3 forward; /* Of an orthographic camera, or else zero. */
    size_t vertices;
    Vec3 *points;     /* Each vertex, seen from the eye. */
    uint32_t *places; /* The same for vertices that coincide. */
    uint32_t *pieces; /* Sets of places. */
    Piece *measures;  /* For each piece. */
} Culling;

static void culling_free(Culling *culling) {
    free(culling->sheets.items);
    free(culling->points);
    free(culling->places);
    free(culling->pieces);
    free(culling->measures);
}

static bool list_sheets(Asset *asset, Culling *culling) {
    for (size_t i = 0; i < asset->objects.count; i++) {
        Object *object = &asset->objects.items[i];
        for (size_t p = 0; object->placements.count == 1 && p < object->parts.count; p++) {
            Part *part = &object->parts.items[p];
            const bool single_sided =
                part->material && asset->materials.items[part->material - 1].single_sided;
            if (!LIST_PUSH(asset->ctx, &culling->sheets,
                           (Sheet){&part->mesh, object->placements.items, single_sided,
                                   culling->vertices}))
                return false;
            culling->vertices += part->mesh.vertex_count;
        }
    }
    return true;
}

static bool find_pieces(Context *ctx, Point eye, Culling *culling) {
    culling->points = allocate(ctx, culling->vertices, sizeof(Vec3));
    for (size_t s = 0; culling->points && s < culling->sheets.count; s++) {
        const Sheet *sheet = &culling->sheets.items[s];
        Transform from_eye = *sheet->to_world;
        for (int axis = 0; axis < 3; axis++)
            from_eye.m[axis][3] -= eye.at[axis];
        for (size_t v = 0; v < sheet->mesh->vertex_count; v++)
            culling->points[sheet->first + v] =
                vector_of(transform_point(&from_eye, point_of(sheet->mesh->positions[v])));
    }
    uint32_t count = 0;
    culling->places =
        culling->points ? weld_points(ctx, culling->points, culling->vertices, &count) : NULL;
    culling->pieces = sets_new(ctx, count);
    culling->measures = allocate(ctx, count, sizeof(Piece));
    if (!culling->places || !culling->pieces || !culling->measures)
        return false;
    for (size_t s = 0; s < culling->sheets.count; s++) {
        const Mesh *mesh = culling->sheets.items[s].mesh;
        const uint32_t *places = culling->places + culling->sheets.items[s].first;
        for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
            sets_join(culling->pieces, places[mesh->corners[c]], places[mesh->corners[c - c % 3]]);
    }
    return true;
}

typedef struct {
    Piece *piece;
    Vec3 corner, area; /* That is twice its area, towards its front. */
    bool shows;
} Facet;

static Facet facet_of(const Culling *culling, const Sheet *sheet, float front, size_t triangle) {
    const uint32_t *corner = sheet->mesh->corners + 3 * triangle;
    const Vec3 *points = culling->points + sheet->first, a = points[corner[0]],
               area = front * cross(points[corner[1]] - a, points[corner[2]] - a);
    return (Facet){
        &culling->measures[set_of(culling->pieces, culling->places[sheet->first + corner[0]])], a,
        area,
        !sheet->single_sided || dot(area, is_black(culling->forward) ? a : culling->forward) < 0};
}

static float front_of(const Sheet *sheet) { return is_mirror(sheet->to_world) ? -1 : 1; }

static void measure_pieces(const Culling *culling, const Sheet *sheet) {
    const float front = front_of(sheet);
    for (size_t t = 0; t < sheet->mesh->triangle_count; t++) {
        const Facet facet = facet_of(culling, sheet, front, t);
        Piece *piece = facet.piece;
        if (piece->area == 0)
            piece->low = piece->high = piece->corner = facet.corner;
        for (size_t k = 0; k < 3; k++) {
            const Vec3 point = culling->points[sheet->first + sheet->mesh->corners[3 * t + k]];
            piece->low = min3(piece->low, point), piece->high = max3(piece->high, point);
        }
        piece->shows |= facet.shows;
        piece->opening += facet.area, piece->area += length(facet.area);
        piece->flux += dot(facet.area, facet.corner - piece->corner);
    }
}

/* It is nearly closed, its fronts face in, and the eye is not in its box. It may lack a ceiling. */
static bool is_room_from_outside(const Piece *piece) {
    const Vec3 middle = (piece->low + piece->high) / 2, sides = piece->high - piece->low;
    const float volume = (piece->flux + dot(piece->opening, piece->corner - middle)) / 6;
    return length(piece->opening) < 0.4f * piece->area &&
           volume < -0.1f * sides[X] * sides[Y] * sides[Z] && largest(abs3(middle) - sides / 2) > 0;
}

static bool keep_what_stays(Context *ctx, const Culling *culling, const Sheet *sheet) {
    SCOPED_MEMORY uint32_t *kept = allocate(ctx, sheet->mesh->triangle_count, sizeof(uint32_t));
    uint32_t count = 0;
    const float front = front_of(sheet);
    for (uint32_t t = 0; kept && t < sheet->mesh->triangle_count; t++) {
        const Facet facet = facet_of(culling, sheet, front, t);
        if (facet.shows || (facet.piece->shows && !is_room_from_outside(facet.piece)))
            kept[count++] = t;
    }
    if (!kept || count == sheet->mesh->triangle_count)
        return kept != NULL;
    SCOPED(mesh_free) Mesh whole = *sheet->mesh;
    *sheet->mesh = (Mesh){0};
    return mesh_extract(ctx, &whole, kept, count, NULL, sheet->mesh);
}

bool cull_back_faces(Asset *asset, const Lens *camera) {
    bool any = false;
    for (size_t m = 0; m < asset->materials.count; m++)
        any |= asset->materials.items[m].single_sided;
    if (!any)
        return true;
    SCOPED(culling_free)
    Culling culling = {.forward =
                           camera->is_orthographic ? transform_axes(&camera->to_world).n : BLACK};
    const Point eye = transform_point(&camera->to_world, (Point){{0}});
    bool ok = list_sheets(asset, &culling) && find_pieces(asset->ctx, eye, &culling);
    for (size_t s = 0; ok && s < culling.sheets.count; s++)
        measure_pieces(&culling, &culling.sheets.items[s]);
    for (size_t s = 0; ok && s < culling.sheets.count; s++)
        ok = keep_what_stays(asset->ctx, &culling, &culling.sheets.items[s]);
    return asset_check(asset, ok);
}
