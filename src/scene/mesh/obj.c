/* Wavefront OBJ. Corners share a vertex where their three indices agree, as in Mitsuba, so a file
 * can keep an edge hard by listing its points twice. Assimp forgets the indices. */
#include "base/text/lines.h"
#include "scene/mesh/asset.h"
#include "scene/mesh/mtl.h"
#include "scene/mesh/polygon.h"
#include "scene/mesh/weld.h"
#include "scene/mesh/words.h"

#include <jansson.h>

/* These count from 1, and 0 is none. */
typedef struct {
    uint32_t position, uv, normal;
} Corner;

typedef struct {
    uint32_t corners;
    uint32_t name; /* Of its material, from 1. */
} Polygon;

typedef struct {
    Asset *asset;
    Words words;
    LIST(Point) positions;
    LIST(Vec3) colours, uvs, normals;
    LIST(Corner) corners;
    LIST(Polygon) polygons;
    size_t triangles;
    MtlLibrary library;
    json_t *names; /* Each material's that is used, with its number. */
    uint32_t name;
} Obj;

static void obj_free(Obj *obj) {
    words_close(&obj->words);
    free(obj->positions.items);
    free(obj->colours.items);
    free(obj->uvs.items);
    free(obj->normals.items);
    free(obj->corners.items);
    free(obj->polygons.items);
    mtl_free(&obj->library);
    json_decref(obj->names);
}

static Bytes next_argument(Obj *obj) {
    const Bytes word = next_word(&obj->words);
    return has_signature(word, "#") ? (Bytes){word.data, 0} : word;
}

enum { MOST_NUMBERS = 7 };

static int read_numbers(Obj *obj, double numbers[MOST_NUMBERS]) {
    int count = 0;
    for (Bytes word; count < MOST_NUMBERS && (word = next_argument(obj)).size > 0; count++)
        numbers[count] = word_number(&obj->words, word);
    return count;
}

static Vec3 read_vector(Obj *obj) {
    double numbers[MOST_NUMBERS] = {0};
    read_numbers(obj, numbers);
    return vector_of((Point){{numbers[X], numbers[Y], numbers[Z]}});
}

/* x y z, and then a divisor or a colour. */
static bool read_position(Obj *obj) {
    Context *ctx = obj->asset->ctx;
    double numbers[MOST_NUMBERS] = {0};
    const int count = read_numbers(obj, numbers);
    const double divisor = count == 4 ? numbers[3] : 1;
    const Point position = {{numbers[X] / divisor, numbers[Y] / divisor, numbers[Z] / divisor}};
    if (count < 3 || !isfinite(sum3(vector_of(position))))
        return asset_fail(obj->asset, LUMAT_ERROR_FORMAT,
                          "line %zu: a vertex is NaN or infinite, or lacks a number",
                          obj->words.line);
    bool ok = LIST_PUSH(ctx, &obj->positions, position);
    while (ok && count >= 6 && obj->colours.count < obj->positions.count)
        ok = LIST_PUSH(ctx, &obj->colours, splat3(NAN));
    if (ok && count >= 6)
        obj->colours.items[obj->colours.count - 1] =
            vector_of((Point){{numbers[3], numbers[4], numbers[5]}});
    return asset_check(obj->asset, ok);
}

/* Takes an index and its slash from the word. A negative one counts back from the latest. */
static uint32_t take_index(Bytes *word, size_t so_far) {
    const bool back = has_signature(*word, "-");
    size_t i = back || has_signature(*word, "+"), index = 0;
    for (; i < word->size && word->data[i] >= '0' && word->data[i] <= '9'; i++)
        index = min_size(10 * index + (size_t)(word->data[i] - '0'), UINT32_MAX);
    const size_t taken = i < word->size && word->data[i] == '/' ? i + 1 : word->size;
    *word = (Bytes){word->data + taken, word->size - taken};
    return (uint32_t)(!back ? index : index <= so_far ? so_far + 1 - index : UINT32_MAX);
}

static bool read_polygon(Obj *obj) {
    Context *ctx = obj->asset->ctx;
    uint32_t count = 0;
    for (Bytes word; (word = next_argument(obj)).size > 0; count++) {
        Corner corner;
        corner.position = take_index(&word, obj->positions.count);
        corner.uv = take_index(&word, obj->uvs.count);
        corner.normal = take_index(&word, obj->normals.count);
        if (!asset_check(obj->asset, LIST_PUSH(ctx, &obj->corners, corner)))
            return false;
    }
    if (count < 3) {
        obj->corners.count -= count;
        asset_warn(obj->asset, LINES_ARE_LEFT_OUT);
        return true;
    }
    obj->triangles += count - 2;
    return asset_check_triangles(obj->asset, (double)obj->triangles) &&
           asset_check(obj->asset, LIST_PUSH(ctx, &obj->polygons, (Polygon){count, obj->name}));
}

static bool use_material(Obj *obj, const char *name) {
    const json_t *known = json_object_get(obj->names, name);
    obj->name =
        (uint32_t)(known ? (size_t)json_integer_value(known) : json_object_size(obj->names) + 1);
    return json_object_set_new_nocheck(obj->names, name, json_integer(obj->name)) == 0 ||
           asset_fail(obj->asset, LUMAT_ERROR_MEMORY, "out of memory");
}

static bool read_statement(Obj *obj) {
    Asset *asset = obj->asset;
    const Bytes keyword = next_word(&obj->words);
    if (word_is(keyword, "v"))
        return read_position(obj);
    if (word_is(keyword, "f"))
        return read_polygon(obj);
    if (word_is(keyword, "vt"))
        return asset_check(asset, LIST_PUSH(asset->ctx, &obj->uvs, read_vector(obj)));
    if (word_is(keyword, "vn"))
        return asset_check(asset, LIST_PUSH(asset->ctx, &obj->normals, read_vector(obj)));
    if (word_is(keyword, "l") || word_is(keyword, "p"))
        asset_warn(asset, LINES_ARE_LEFT_OUT);
    if (word_is(keyword, "cstype"))
        asset_warn(asset, "free-form curves and surfaces are left out");
    asset->has_looks |= word_is(keyword, "mtllib");
    if (!asset->scene || (!word_is(keyword, "mtllib") && !word_is(keyword, "usemtl")))
        return true;
    SCOPED_MEMORY char *name = rest_of_line(asset->ctx, &obj->words);
    if (!name)
        return asset_check(asset, false);
    return word_is(keyword, "mtllib") ? mtl_read(asset, name, &obj->library)
                                      : use_material(obj, name);
}

/* Returns WITH_UVS and WITH_NORMALS, if any corner has them. */
static unsigned check_indices(Obj *obj) {
    unsigned with = 0;
    for (size_t c = 0; c < obj->corners.count && !obj->asset->failed; c++) {
        Corner *corner = &obj->corners.items[c];
        if (corner->position == 0 || corner->position > obj->positions.count)
            asset_reject(obj->asset, LUMAT_ERROR_FORMAT,
                         "a face names a vertex that is not one of the file's %zu",
                         obj->positions.count);
        if (corner->uv > obj->uvs.count || corner->normal > obj->normals.count)
            asset_warn(obj->asset, "faces name normals or texture coordinates that the file lacks");
        corner->uv = corner->uv > obj->uvs.count ? 0 : corner->uv;
        corner->normal = corner->normal > obj->normals.count ? 0 : corner->normal;
        with |= (corner->uv ? WITH_UVS : 0) | (corner->normal ? WITH_NORMALS : 0);
    }
    return with;
}

/* They are sRGB codes, up to 1, 255 or 65535. A vertex that has none is grey. */
static void paint(const Obj *obj, const uint32_t *vertex_of, Mesh *mesh) {
    float peak = 0;
    for (size_t i = 0; i < obj->colours.count; i++)
        peak = max_f(largest(obj->colours.items[i]), peak);
    const float white = white_code(peak);
    for (size_t c = 0; c < obj->corners.count; c++) {
        const size_t i = obj->corners.items[c].position - 1;
        const Rgb code = i < obj->colours.count ? obj->colours.items[i] / white : splat3(NAN);
        mesh->colours[vertex_of[c]] = isnan(sum3(code)) ? PLAIN_GREY : colour_of_codes(code);
    }
}

static void fill_vertices(const Obj *obj, const uint32_t *vertex_of, Mesh *mesh) {
    Box box = EMPTY_BOX;
    for (size_t c = 0; c < obj->corners.count; c++)
        box_add(&box, obj->positions.items[obj->corners.items[c].position - 1]);
    const Point origin = obj->asset->origin = origin_for(&box);
    for (size_t c = 0; c < obj->corners.count; c++) {
        const Corner corner = obj->corners.items[c];
        mesh->positions[vertex_of[c]] =
            offset_between(origin, obj->positions.items[corner.position - 1]);
        if (mesh->uvs && corner.uv)
            mesh->uvs[vertex_of[c]] =
                (Vec2){obj->uvs.items[corner.uv - 1][X], obj->uvs.items[corner.uv - 1][Y]};
        if (mesh->normals && corner.normal)
            mesh->normals[vertex_of[c]] = obj->normals.items[corner.normal - 1];
    }
    if (mesh->colours)
        paint(obj, vertex_of, mesh);
}

/* Also gives each triangle its material. Those that no face has are not read. */
static bool fill_triangles(Obj *obj, const uint32_t *vertex_of, Mesh *mesh, uint32_t *materials) {
    Asset *asset = obj->asset;
    SCOPED_MEMORY uint32_t *by_name =
        allocate(asset->ctx, json_object_size(obj->names) + 1, sizeof(uint32_t));
    if (!by_name)
        return asset_check(asset, false);
    for (size_t p = 0; p < obj->polygons.count; p++)
        by_name[obj->polygons.items[p].name] = obj->polygons.items[p].name > 0;
    const char *name;
    json_t *number;
    json_object_foreach(obj->names, name, number) {
        if (by_name[json_integer_value(number)])
            by_name[json_integer_value(number)] =
                mtl_material(asset, &obj->library, name, mesh->colours != NULL);
    }
    uint32_t *corners = mesh->corners;
    for (size_t p = 0; p < obj->polygons.count; p++) {
        const Polygon polygon = obj->polygons.items[p];
        if (!asset_check(asset, triangulate(asset->ctx, mesh->positions, vertex_of, polygon.corners,
                                            corners)))
            return false;
        for (uint32_t t = 2; t < polygon.corners; t++) {
            *materials++ = by_name[polygon.name];
            for (int k = 0; k < 3; k++, corners++)
                *corners = vertex_of[*corners];
        }
        vertex_of += polygon.corners;
    }
    return !asset->failed;
}

/* Returns each triangle's material, for free(). */
static uint32_t *make_mesh(Asset *asset, Bytes text, Mesh *mesh) {
    SCOPED(obj_free) Obj obj = {asset, .names = json_object()};
    bool more = asset_check(asset, words_open(asset->ctx, text, &obj.words));
    while (more)
        more = read_statement(&obj) && next_line(&obj.words);
    const unsigned with = check_indices(&obj) | (obj.colours.count ? WITH_COLOURS : 0);
    if (asset->failed)
        return NULL;
    uint32_t vertices;
    SCOPED_MEMORY uint32_t *vertex_of =
        weld(asset->ctx, obj.corners.items, obj.corners.count, 3, &vertices);
    SCOPED_MEMORY uint32_t *materials = allocate(asset->ctx, obj.triangles, sizeof(uint32_t));
    if (!vertex_of || !materials ||
        !mesh_new(asset->ctx, vertices, (uint32_t)obj.triangles, with, mesh)) {
        asset_check(asset, false);
        return NULL;
    }
    fill_vertices(&obj, vertex_of, mesh);
    return fill_triangles(&obj, vertex_of, mesh, materials) ? TAKE(materials) : NULL;
}

bool read_obj(Asset *asset, Bytes bytes) {
    SCOPED(lines_close) Lines converted = {0};
    if (has_signature(bytes, "\xFF\xFE") || has_signature(bytes, "\xFE\xFF")) { /* UTF-16 */
        if (!lines_open(asset->ctx, asset->path, &converted))
            return false;
        bytes = (Bytes){(const uint8_t *)converted.next, strlen(converted.next)};
    }
    SCOPED(mesh_free) Mesh mesh = {0};
    SCOPED_MEMORY uint32_t *materials = make_mesh(asset, bytes, &mesh);
    return materials && asset_add_whole(asset, &mesh, materials);
}
