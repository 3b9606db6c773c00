/* glTF's single-sided surfaces, which a viewer does not show from behind.
 *
 * Light must be stopped alike in both directions, so a surface is either there or not. A connected
 * piece is left out if it is all single-sided and all faces away from the eye. The far side of a
 * solid is part of its piece, and so stays to cast its shadow. */
#include "scene/bare/framing.h"

#include "scene/mesh/weld.h"

typedef struct {
    Mesh *mesh;
    const Transform *to_world;
    bool single_sided;
    size_t first; /* Of its vertices, among those of all the sheets. */
} Sheet;

typedef struct {
    LIST(Sheet) sheets;
    size_t vertices;
    Vec3 *points;     /* Each vertex, seen from the eye. */
    uint32_t *places; /* The same for vertices that coincide. */
    uint32_t *pieces; /* Sets of places. */
    bool *stays;      /* For each piece. */
} Culling;

static void culling_free(Culling *culling) {
    free(culling->sheets.items);
    free(culling->points);
    free(culling->places);
    free(culling->pieces);
    free(culling->stays);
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
    culling->stays = allocate(ctx, count, sizeof(bool));
    if (!culling->places || !culling->pieces || !culling->stays)
        return false;
    for (size_t s = 0; s < culling->sheets.count; s++) {
        const Mesh *mesh = culling->sheets.items[s].mesh;
        const uint32_t *places = culling->places + culling->sheets.items[s].first;
        for (size_t c = 0; c < 3 * (size_t)mesh->triangle_count; c++)
            sets_join(culling->pieces, places[mesh->corners[c]], places[mesh->corners[c - c % 3]]);
    }
    return true;
}

static bool *piece_stays(const Culling *culling, const Sheet *sheet, size_t triangle) {
    const size_t vertex = sheet->first + sheet->mesh->corners[3 * triangle];
    return &culling->stays[set_of(culling->pieces, culling->places[vertex])];
}

static void mark_what_shows(const Culling *culling, const Sheet *sheet) {
    const float front = is_mirror(sheet->to_world) ? -1 : 1;
    const Vec3 *points = culling->points + sheet->first;
    for (size_t t = 0; t < sheet->mesh->triangle_count; t++) {
        const uint32_t *corner = sheet->mesh->corners + 3 * t;
        const Vec3 a = points[corner[0]],
                   area = cross(points[corner[1]] - a, points[corner[2]] - a);
        if (!sheet->single_sided || front * dot(area, a) < 0)
            *piece_stays(culling, sheet, t) = true;
    }
}

static bool keep_what_stays(Context *ctx, const Culling *culling, const Sheet *sheet) {
    SCOPED_MEMORY uint32_t *kept = allocate(ctx, sheet->mesh->triangle_count, sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t t = 0; kept && t < sheet->mesh->triangle_count; t++)
        if (*piece_stays(culling, sheet, t))
            kept[count++] = t;
    if (!kept || count == sheet->mesh->triangle_count)
        return kept != NULL;
    SCOPED(mesh_free) Mesh whole = *sheet->mesh;
    *sheet->mesh = (Mesh){0};
    return mesh_extract(ctx, &whole, kept, count, NULL, sheet->mesh);
}

bool cull_back_faces(Asset *asset, Point eye) {
    bool any = false;
    for (size_t m = 0; m < asset->materials.count; m++)
        any |= asset->materials.items[m].single_sided;
    if (!any)
        return true;
    SCOPED(culling_free) Culling culling = {0};
    bool ok = list_sheets(asset, &culling) && find_pieces(asset->ctx, eye, &culling);
    for (size_t s = 0; ok && s < culling.sheets.count; s++)
        mark_what_shows(&culling, &culling.sheets.items[s]);
    for (size_t s = 0; ok && s < culling.sheets.count; s++)
        ok = keep_what_stays(asset->ctx, &culling, &culling.sheets.items[s]);
    return asset_check(asset, ok);
}
