/* Stanford PLY, with Mitsuba's attributes and MeshLab's textures. */
#include "scene/mesh/asset.h"
#include "scene/mesh/ply_file.h"
#include "scene/mesh/polygon.h"
#include "scene/mesh/weld.h"

typedef struct {
    Asset *asset;
    PlyFile file;
    const PlyElement *vertices, *faces;
    const PlyProperty *indices;
    Mesh mesh;
    uint32_t *face_of; /* For each triangle. */
    uint32_t *places;  /* For each corner: where in its face's lists it is. */
} Ply;

static void ply_close(Ply *ply) {
    ply_free(&ply->file);
    mesh_free(&ply->mesh);
    free(ply->face_of);
    free(ply->places);
}

/* Up to three properties that make one value. */
typedef struct {
    const PlyProperty *at[3];
} Columns;

/* The first of several spellings that the element has whole. `spellings` ends in an empty one. */
static Columns find_columns(const PlyElement *element, const char *const spellings[][3]) {
    for (; (*spellings)[0]; spellings++) {
        Columns columns = {0};
        bool whole = true;
        for (int k = 0; k < 3 && (*spellings)[k]; k++) {
            columns.at[k] = ply_property(element, (*spellings)[k], false);
            whole &= columns.at[k] != NULL;
        }
        if (whole)
            return columns;
    }
    return (Columns){0};
}
#define COLUMNS(element, ...) find_columns(element, (const char *const[][3]){__VA_ARGS__, {NULL}})

static Columns colour_columns(const PlyElement *element) {
    return COLUMNS(element, {"red", "green", "blue"}, {"r", "g", "b"},
                   {"diffuse_red", "diffuse_green", "diffuse_blue"});
}

/* The first column stands in for those that are missing. */
static Vec3 row_of(Columns columns, size_t row) {
    Vec3 value = {0};
    for (int k = 0; k < 3; k++)
        value[k] = columns.at[columns.at[k] ? k : 0]->values.items[row].real;
    return value;
}

static Point position_at(Columns columns, size_t row) {
    Point point;
    for (int k = 0; k < 3; k++) {
        const PlyProperty *column = columns.at[k];
        point.at[k] = (double)column->values.items[row].real +
                      (column->remainders.count ? column->remainders.items[row] : 0);
    }
    return point;
}

/* The code of white in these columns, or 0 if they are linear. Exporters write codes from 0 to 255
 * in any type. Mitsuba takes floats as linear, but a scanner's are codes too. */
static float white_of(const Ply *ply, Columns columns, bool is_colour) {
    const PlyType type = columns.at[0]->type;
    const float full = ldexpf(1, 8 * type.bytes - type.is_signed) - 1;
    if (!is_colour)
        return type.is_float ? 0 : full;
    float peak = 0;
    bool are_whole = true;
    for (size_t row = 0; row < columns.at[0]->values.count; row++)
        for (int k = 0; k < 3; k++) {
            const float value = row_of(columns, row)[k];
            peak = isfinite(value) ? max_f(value, peak) : peak, are_whole &= value == floorf(value);
        }
    if (!type.is_float)
        return peak > 65535 || (type.bytes == 1 && peak <= full) ? full
                                                                 : max_f(white_code(peak), 255);
    return ply->asset->scene || (are_whole && peak > LEAST_CODE) ? white_code(peak) : 0;
}

static Rgb colour_at(Columns columns, float white, size_t row) {
    return white > 0 ? colour_of_codes(row_of(columns, row) / white) : row_of(columns, row);
}

static bool read_vertices(Ply *ply, size_t triangles) {
    const PlyElement *vertices = ply->vertices;
    const Columns positions = COLUMNS(vertices, {"x", "y", "z"}),
                  normals = COLUMNS(vertices, {"nx", "ny", "nz"}),
                  uvs = COLUMNS(vertices, {"u", "v"}, {"s", "t"}, {"texture_u", "texture_v"},
                                {"texture_s", "texture_t"}, {"tx", "ty"}),
                  colours = colour_columns(vertices);
    if (!positions.at[0])
        return asset_fail(ply->asset, LUMAT_ERROR_FORMAT, "there are no vertices with x, y and z");
    const unsigned with = (normals.at[0] ? WITH_NORMALS : 0) | (uvs.at[0] ? WITH_UVS : 0) |
                          (colours.at[0] ? WITH_COLOURS : 0);
    Mesh *mesh = &ply->mesh;
    if (!mesh_new(ply->asset->ctx, (uint32_t)vertices->count, (uint32_t)triangles, with, mesh))
        return asset_check(ply->asset, false);
    Box box = EMPTY_BOX;
    for (size_t v = 0; v < vertices->count; v++)
        box_add(&box, position_at(positions, v));
    const Point origin = ply->asset->origin = origin_for(&box);
    const float white = colours.at[0] ? white_of(ply, colours, true) : 0;
    for (size_t v = 0; v < vertices->count; v++) {
        mesh->positions[v] = offset_between(origin, position_at(positions, v));
        if (normals.at[0])
            mesh->normals[v] = row_of(normals, v);
        if (uvs.at[0])
            mesh->uvs[v] = (Vec2){row_of(uvs, v)[X], row_of(uvs, v)[Y]};
        if (colours.at[0])
            mesh->colours[v] = colour_at(colours, white, v);
    }
    return true;
}

static bool read_faces(Ply *ply) {
    Asset *asset = ply->asset;
    Mesh *mesh = &ply->mesh;
    const uint32_t *polygon = (const uint32_t *)ply->indices->values.items;
    for (size_t i = 0; i < ply->indices->values.count; i++)
        if (polygon[i] >= mesh->vertex_count)
            return asset_fail(asset, LUMAT_ERROR_FORMAT,
                              "a face names a vertex that is not one of the file's %u",
                              mesh->vertex_count);
    ply->face_of = allocate(asset->ctx, mesh->triangle_count, sizeof(uint32_t));
    ply->places = allocate(asset->ctx, mesh->triangle_count, 3 * sizeof(uint32_t));
    if (!ply->face_of || !ply->places)
        return asset_check(asset, false);
    for (size_t f = 0, c = 0; f < ply->faces->count; f++) {
        const uint32_t count = ply->indices->counts.items[f];
        if (!asset_check(asset,
                         triangulate(asset->ctx, mesh->positions, polygon, count, ply->places + c)))
            return false;
        for (size_t k = 6; k < 3 * (size_t)count; k++, c++) {
            ply->face_of[c / 3] = (uint32_t)f;
            mesh->corners[c] = polygon[ply->places[c]];
        }
        polygon += count;
    }
    return true;
}

static bool add_attribute(Ply *ply, const PlyElement *element, const char *name, Columns columns) {
    const bool per_face = element == ply->faces;
    AttributeName full = {""};
    if (snprintf(full.text, sizeof full.text, "%s_%s", per_face ? "face" : "vertex", name) >=
        (int)sizeof full.text)
        return true; /* No texture can name it. */
    const float white = white_of(ply, columns, strstr(name, "color"));
    Vec3 *values = mesh_add_attribute(ply->asset->ctx, &ply->mesh, full, per_face);
    for (size_t i = 0; values && i < (per_face ? ply->mesh.triangle_count : element->count); i++)
        values[i] = colour_at(columns, white, per_face ? ply->face_of[i] : i);
    return asset_check(ply->asset, values != NULL);
}

/* NAME_x alone, or with NAME_y and NAME_z, is the attribute NAME. So are _0 and _1 and those that
 * follow them. NAME_r, NAME_g and NAME_b are NAME_color. */
static bool read_attribute(Ply *ply, const PlyElement *element, const PlyProperty *first) {
    static const char SUFFIXES[][4] = {"xyz", "rgb", "012", "123"};
    AttributeName name = first->name;
    char *suffix = name.text + strlen(name.text) - 1;
    if (strlen(name.text) < 3 || suffix[-1] != '_' || first->count_type.bytes > 0)
        return true;
    size_t s = 0;
    while (s < COUNT_OF(SUFFIXES) && SUFFIXES[s][0] != *suffix)
        s++;
    const char initial = *suffix;
    *suffix = '0';
    if (s == COUNT_OF(SUFFIXES) || (initial == '1' && ply_property(element, name.text, false)))
        return true;
    Columns columns = {0};
    for (int k = 0; k < 3; k++) {
        *suffix = SUFFIXES[s][k];
        columns.at[k] = ply_property(element, name.text, false);
    }
    char own[sizeof name.text + sizeof "_color"];
    snprintf(own, sizeof own, "%.*s%s", (int)(suffix - 1 - name.text), name.text,
             initial == 'r' ? "_color" : "");
    if (!columns.at[0] || (columns.at[1] == NULL) != (columns.at[2] == NULL))
        return true;
    if (element != ply->vertices || strcmp(own, "color") != 0 || ply->mesh.colours)
        return add_attribute(ply, element, own, columns);
    ply->mesh.colours = allocate(ply->asset->ctx, element->count, sizeof(Rgb));
    const float white = white_of(ply, columns, true);
    for (size_t v = 0; ply->mesh.colours && v < element->count; v++)
        ply->mesh.colours[v] = colour_at(columns, white, v);
    return asset_check(ply->asset, ply->mesh.colours != NULL);
}

/* A bare mesh has no use for any but its colours. */
static bool read_attributes(Ply *ply) {
    const Columns face_colours = colour_columns(ply->faces);
    if (face_colours.at[0])
        add_attribute(ply, ply->faces, "color", face_colours);
    const PlyElement *const elements[] = {ply->vertices, ply->faces};
    for (size_t e = 0; e < COUNT_OF(elements) && !ply->asset->scene; e++)
        for (size_t p = 0; p < elements[e]->properties.count; p++)
            read_attribute(ply, elements[e], &elements[e]->properties.items[p]);
    return !ply->asset->failed;
}

/* Texture coordinates that belong to a face's corners split the vertices along their seams. */
static bool read_corner_uvs(Ply *ply) {
    Context *ctx = ply->asset->ctx;
    Mesh *mesh = &ply->mesh;
    const PlyProperty *list = ply_property(ply->faces, "texcoord", true);
    if (!list || !list->type.is_float || list->values.count == 0)
        return true;
    const size_t corners = 3 * (size_t)mesh->triangle_count;
    SCOPED_MEMORY Vec2 *uvs = allocate(ctx, corners, sizeof(Vec2));
    for (size_t c = 0, face = 0, first = 0; uvs && c < corners; c++) {
        for (; face < ply->face_of[c / 3]; face++)
            first += list->counts.items[face];
        const size_t place = 2 * (size_t)ply->places[c];
        if (place + 1 < list->counts.items[face])
            uvs[c] = (Vec2){list->values.items[first + place].real,
                            list->values.items[first + place + 1].real};
    }
    uint32_t distinct;
    SCOPED_MEMORY uint32_t *labels = uvs ? weld(ctx, uvs, corners, 2, &distinct) : NULL;
    if (!labels || !mesh_split(ctx, mesh, labels) ||
        !reallocate(ctx, &mesh->uvs, mesh->vertex_count, sizeof(Vec2)))
        return asset_check(ply->asset, false);
    for (size_t c = 0; c < corners; c++)
        mesh->uvs[mesh->corners[c]] = uvs[c];
    return true;
}

static void add_matte(Ply *ply, Texture colour) {
    asset_add_material(ply->asset, (Pbr){PBR_MATTE, asset_texture(ply->asset, colour)});
}

/* Textures come before vertex colours, those before face colours, and those before a table of
 * materials. Returns the property by which a face chooses, if there is one. */
static const PlyProperty *add_materials(Ply *ply) {
    Asset *asset = ply->asset;
    for (size_t i = 0; ply->mesh.uvs && i < ply->file.textures.count; i++) {
        Texture bitmap = texture_of(TEXTURE_BITMAP, WHITE);
        asset_read_map(asset, asset->path, ply->file.textures.items[i], false, true, &bitmap);
        add_matte(ply, bitmap);
    }
    if (asset->materials.count > 0 || ply->mesh.colours)
        return ply_property(ply->faces, "texnumber", false);
    if (ply->mesh.attributes.count > 0) {
        Texture face_colour = texture_of(TEXTURE_ATTRIBUTE, WHITE);
        face_colour.attribute = ply->mesh.attributes.items[0].name;
        add_matte(ply, face_colour);
        return NULL;
    }
    const PlyElement *table = ply_element(&ply->file, "material");
    const Columns colours = colour_columns(table);
    const float white = colours.at[0] ? white_of(ply, colours, true) : 0;
    for (size_t i = 0; colours.at[0] && i < table->count; i++)
        add_matte(ply, texture_of(TEXTURE_CONSTANT,
                                  min3(max3(colour_at(colours, white, i), BLACK), WHITE)));
    return ply_property(ply->faces, "material_index", false);
}

static bool add_mesh(Ply *ply) {
    Asset *asset = ply->asset;
    const PlyProperty *choice = asset->scene ? add_materials(ply) : NULL;
    asset->has_looks |= ply->file.textures.count > 0 || ply_element(&ply->file, "material") ||
                        colour_columns(ply->faces).at[0];
    uint32_t *materials = ply->face_of;
    for (size_t t = 0; t < ply->mesh.triangle_count; t++) {
        const float index = choice ? choice->values.items[ply->face_of[t]].real : 0;
        materials[t] =
            index >= 0 && index < (float)asset->materials.count ? (uint32_t)index + 1 : 0;
    }
    return asset_add_whole(asset, &ply->mesh, materials);
}

bool read_ply(Asset *asset, Bytes bytes) {
    SCOPED(ply_close) Ply ply = {asset};
    if (!ply_parse(asset, bytes, &ply.file))
        return false;
    ply.vertices = ply_element(&ply.file, "vertex");
    ply.faces = ply_element(&ply.file, "face");
    ply.indices = ply_property(ply.faces, "vertex_indices", true);
    if (!ply.indices)
        ply.indices = ply_property(ply.faces, "vertex_index", true);
    if (!ply.indices || ply.indices->type.is_float || ply.indices->values.count == 0)
        return asset_fail(asset, LUMAT_ERROR_FORMAT, "the faces have no list of vertex_indices");
    size_t triangles = 0;
    for (size_t f = 0; f < ply.faces->count; f++)
        if (ply.indices->counts.items[f] >= 3)
            triangles += ply.indices->counts.items[f] - 2;
        else
            asset_warn(asset, LINES_ARE_LEFT_OUT);
    return asset_check_triangles(asset, (double)triangles) && read_vertices(&ply, triangles) &&
           read_faces(&ply) && read_attributes(&ply) && read_corner_uvs(&ply) && add_mesh(&ply);
}
