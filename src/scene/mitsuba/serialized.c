/* serialized: a mesh in Mitsuba's own format, version 3 or 4.
 *     filename
 *     shape_index    0: which of the file's meshes
 *     face_normals   false; the file can ask for them too
 *
 * Each mesh is a signature and a version, then a zlib stream of its flags, name, counts and arrays.
 * The file ends with each mesh's offset, and their number. All is little-endian. */
#include "base/limits.h"
#include "base/os/resources.h"
#include "scene/mitsuba/elements.h"

#define ZLIB_CONST
#include <zlib.h>

enum { SIGNATURE = 0x041C, HEADER_BYTES = 4, LONGEST_NAME = 1 << 16 };
enum { HAS_NORMALS = 1, HAS_UVS = 2, HAS_COLOURS = 8, FACE_NORMALS = 0x10, DOUBLES = 0x2000 };

/* Deflate cannot shrink anything by more. */
static const double BEST_RATIO = 1032;

/* Declare it SCOPED(reader_close). */
typedef struct {
    Context *ctx;
    const char *path;
    z_stream stream;
    uint32_t version, flags;
} Reader;

static void reader_close(Reader *reader) { inflateEnd(&reader->stream); }

static bool damaged(const Reader *reader, const char *cause) {
    return fail(reader->ctx, LUMAT_ERROR_FORMAT, "%s: the mesh is cut off or damaged: %s",
                reader->path, cause);
}

static uint64_t number_at(Bytes file, size_t offset, size_t size) {
    uint64_t number = 0;
    memcpy(&number, file.data + offset, size);
    return number;
}

/* The first mesh needs no table. */
static bool find_mesh(const Reader *reader, Bytes file, uint32_t index, uint64_t *offset) {
    *offset = 0;
    if (index == 0)
        return true;
    const size_t entry = reader->version == 3 ? 4 : 8, count = number_at(file, file.size - 4, 4);
    if (count == 0 || count > (file.size - 4) / entry)
        return damaged(reader, "the table at its end is missing");
    if (index >= count)
        return fail(reader->ctx, LUMAT_ERROR_FORMAT,
                    "%s: \"shape_index\" is %u, but the file has meshes 0 to %zu", reader->path,
                    index, count - 1);
    *offset = number_at(file, file.size - 4 - entry * (count - index), entry);
    return (*offset <= file.size - HEADER_BYTES && number_at(file, *offset, 2) == SIGNATURE) ||
           damaged(reader, "the table at its end points to no mesh");
}

static bool reader_open(Reader *reader, Bytes file, uint32_t index) {
    if (file.size < HEADER_BYTES || number_at(file, 0, 2) != SIGNATURE)
        return fail(reader->ctx, LUMAT_ERROR_FORMAT, "%s: not a serialized mesh", reader->path);
    reader->version = (uint32_t)number_at(file, 2, 2);
    if (reader->version != 3 && reader->version != 4)
        return fail(reader->ctx, LUMAT_ERROR_UNSUPPORTED,
                    "%s: a serialized mesh of version %u; lumat reads 3 and 4", reader->path,
                    reader->version);
    if (file.size > MAX_MESH_BYTES)
        return fail(reader->ctx, LUMAT_ERROR_LIMIT, "%s: the mesh is past the limit of %d bytes",
                    reader->path, MAX_MESH_BYTES);
    uint64_t offset;
    if (!find_mesh(reader, file, index, &offset))
        return false;
    reader->stream.next_in = file.data + offset + HEADER_BYTES;
    reader->stream.avail_in = (uInt)(file.size - offset - HEADER_BYTES);
    return inflateInit(&reader->stream) == Z_OK ||
           fail(reader->ctx, LUMAT_ERROR_MEMORY, "out of memory");
}

static int inflate_into(Reader *reader, void *data, size_t size) {
    reader->stream.next_out = data, reader->stream.avail_out = (uInt)size;
    return inflate(&reader->stream, Z_NO_FLUSH);
}

static bool read_bytes(Reader *reader, void *data, size_t size) {
    inflate_into(reader, data, size);
    return reader->stream.avail_out == 0 ||
           damaged(reader, reader->stream.msg ? reader->stream.msg : "it ends early");
}

/* This checks zlib's checksum too. */
static bool read_end(Reader *reader) {
    return (inflate_into(reader, &(char){0}, 1) == Z_STREAM_END && reader->stream.avail_out == 1) ||
           damaged(reader,
                   reader->stream.msg ? reader->stream.msg : "it does not end as it should");
}

static bool skip_name(Reader *reader) {
    char letter = 1;
    for (size_t size = 0; letter && size < LONGEST_NAME; size++)
        if (!read_bytes(reader, &letter, 1))
            return false;
    return !letter || damaged(reader, "its name has no end");
}

/* Checks the counts before any memory is taken for them. */
static bool read_header(Reader *reader, Mesh *mesh) {
    uint64_t vertices, triangles;
    if (!read_bytes(reader, &reader->flags, 4) || (reader->version == 4 && !skip_name(reader)) ||
        !read_bytes(reader, &vertices, 8) || !read_bytes(reader, &triangles, 8))
        return false;
    if (triangles > MAX_TRIANGLES || vertices > 3 * (uint64_t)MAX_TRIANGLES)
        return fail(reader->ctx, LUMAT_ERROR_LIMIT,
                    "%s: the mesh is past the limit of %d triangles, or three vertices for each",
                    reader->path, MAX_TRIANGLES);
    if (triangles == 0)
        return fail(reader->ctx, LUMAT_ERROR_FORMAT, "%s: the mesh has no faces", reader->path);
    const double least_bytes = 12 * (double)(vertices + triangles);
    if (least_bytes > BEST_RATIO * (reader->stream.avail_in + 8.0))
        return damaged(reader, "the file is too short for its counts");
    const unsigned with = (reader->flags & HAS_NORMALS ? WITH_NORMALS : 0) |
                          (reader->flags & HAS_UVS ? WITH_UVS : 0) |
                          (reader->flags & HAS_COLOURS ? WITH_COLOURS : 0);
    return check_memory(reader->ctx, reader->path, least_bytes) &&
           mesh_new(reader->ctx, (uint32_t)vertices, (uint32_t)triangles, with, mesh);
}

/* `width` numbers for each vertex, which go `stride` floats apart. An absent array is NULL. */
static bool read_array(Reader *reader, void *array, size_t vertices, size_t width, size_t stride) {
    enum { BATCH = 1024 };
    union {
        float floats[3 * BATCH];
        double doubles[3 * BATCH];
    } batch;
    const bool doubles = reader->flags & DOUBLES;
    for (size_t first = 0; array && first < vertices; first += BATCH) {
        const size_t count = width * min_size(BATCH, vertices - first);
        if (!read_bytes(reader, &batch, count * (doubles ? 8 : 4)))
            return false;
        for (size_t k = 0; k < count; k++) {
            const float value = doubles ? (float)batch.doubles[k] : batch.floats[k];
            ((float *)array)[(first + k / width) * stride + k % width] = value;
        }
    }
    return true;
}

static bool read_positions(Reader *reader, Mesh *mesh, Point *origin) {
    if (!(reader->flags & DOUBLES))
        return read_array(reader, mesh->positions, mesh->vertex_count, 3, 4);
    SCOPED_MEMORY Point *points = allocate(reader->ctx, mesh->vertex_count, sizeof(Point));
    if (!points || !read_bytes(reader, points, mesh->vertex_count * sizeof(Point)))
        return false;
    Box box = EMPTY_BOX;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        box_add(&box, points[v]);
    *origin = origin_for(&box);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions[v] = offset_between(*origin, points[v]);
    return true;
}

/* Exporters write NaN for the normals of faces with no area. */
static bool check_mesh(const Reader *reader, Mesh *mesh) {
    for (size_t k = 0; k < 3 * (size_t)mesh->triangle_count; k++)
        if (mesh->corners[k] >= mesh->vertex_count)
            return damaged(reader, "a face names a vertex that is not there");
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (!isfinite(sum3(mesh->positions[v]) + (mesh->colours ? sum3(mesh->colours[v]) : 0)))
            return damaged(reader, "a vertex is NaN or infinite");
        if (mesh->normals && !isfinite(sum3(mesh->normals[v])))
            mesh->normals[v] = BLACK;
        if (mesh->uvs && !isfinite(mesh->uvs[v].x + mesh->uvs[v].y))
            mesh->uvs[v] = (Vec2){0, 0};
        if (mesh->colours)
            mesh->colours[v][3] = 1; /* Opaque. */
    }
    return true;
}

static bool read_file(Reader *reader, uint32_t index, Mesh *mesh, Point *origin) {
    SCOPED(file_unmap) Bytes file = {0};
    return file_map(reader->ctx, reader->path, &file) && reader_open(reader, file, index) &&
           read_header(reader, mesh) && read_positions(reader, mesh, origin) &&
           read_array(reader, mesh->normals, mesh->vertex_count, 3, 4) &&
           read_array(reader, mesh->uvs, mesh->vertex_count, 2, 2) &&
           read_array(reader, mesh->colours, mesh->vertex_count, 3, 4) &&
           read_bytes(reader, mesh->corners, 12 * (size_t)mesh->triangle_count) &&
           read_end(reader) && check_mesh(reader, mesh);
}

void read_serialized(Loader *loader, const Element *plugin, Shape *shape) {
    const int index = get_integer(loader, plugin, "shape_index", 0, 0, INT32_MAX);
    const bool flat = get_boolean(loader, plugin, "face_normals", false);
    SCOPED_MEMORY char *path = finish_with_file(loader, plugin);
    SCOPED(reader_close) Reader reader = {loader->ctx, path};
    Point origin = {{0}};
    if (!path ||
        !succeeded(loader, plugin, read_file(&reader, (uint32_t)index, &shape->mesh, &origin)))
        return;
    shape_set_origin(shape, origin);
    shape_choose_normals(shape, flat || reader.flags & FACE_NORMALS);
}
