/* The fields that a stored scene is made of. All are little-endian, and none is padded.
 *
 * The first failure sticks. After it nothing is put, and all that is taken is zero. */
#pragma once

#include "base/memory.h"
#include "base/os/file.h"
#include "image/image.h"
#include "scene/mesh.h"
#include "scene/scene.h"
#include "scene/transform.h"

/* Declare it SCOPED(packer_free). */
typedef struct {
    Context *ctx;
    LIST(uint8_t) bytes;
    struct XXH3_state_s *hash; /* If it is set, fields go into it as they are, and none is kept. */
    bool failed;
    bool shrinks;       /* If so, its bytes become blocks as they pile up. */
    LIST(Bytes) blocks; /* These come before `bytes`. */
    size_t shrunk;      /* How many bytes they hold. */
} Packer;

typedef struct {
    Context *ctx;
    const char *name;
    Bytes rest;
    double memory, checked_memory; /* Bytes that the scene takes so far. */
    bool failed;
    size_t unread;      /* The bytes that follow `rest`, and are still in blocks. */
    LIST(Bytes) blocks; /* From blocks_open(). They point into the file. */
    size_t next_block;
    uint8_t *window; /* It holds `rest`, if there are blocks. */
} Unpacker;

/* Rows of 32-bit words, `stride` bytes from one to the next. */
typedef struct {
    void *first;
    size_t stride, width, height;
} Grid;

void packer_free(Packer *out);

/* Hands the bytes on, for free(), unless it has failed. */
bool packer_finish(Packer *out, Bytes *bytes);

void put_bytes(Packer *out, const void *data, size_t size);
void put_number(Packer *out, uint64_t number, size_t size);
static inline void put_u8(Packer *out, size_t number) { put_number(out, number, 1); }
static inline void put_u32(Packer *out, size_t number) { put_number(out, number, 4); }
void put_float(Packer *out, float number);
void put_double(Packer *out, double number);
void put_colour(Packer *out, Rgb colour);
void put_transform(Packer *out, const Transform *transform);
void put_text(Packer *out, const char *text); /* Of up to 255 bytes. */

/* The low `size` bytes of each word, in a form that zlib shrinks well if neighbours are alike. */
void put_grid(Packer *out, Grid grid, size_t size);

/* Unless `holds`, fails with "NAME: the file is damaged: its scene FLAW". False once failed. */
bool expect(Unpacker *in, bool holds, const char *flaw);
static inline size_t bytes_left(const Unpacker *in) { return in->rest.size + in->unread; }
bool expect_bytes(Unpacker *in, uint64_t size);
bool expect_end(Unpacker *in);

/* Notes the failure of a call that has reported it. False once failed. */
static inline bool went_well(Unpacker *in, bool ok) { return !(in->failed |= !ok); }

/* Adds to the memory that the scene takes, and fails if the machine has less. */
bool reserve_memory(Unpacker *in, double bytes);

const uint8_t *take_bytes(Unpacker *in, size_t size); /* Until the next call. NULL on failure. */
uint64_t take_number(Unpacker *in, size_t size);
static inline uint32_t take_u32(Unpacker *in) { return (uint32_t)take_number(in, 4); }
uint32_t take_choice(Unpacker *in, uint32_t last, const char *flaw); /* One byte. */
bool take_flag(Unpacker *in);
float take_float(Unpacker *in);
double take_double(Unpacker *in);
Rgb take_colour(Unpacker *in);
Transform take_transform(Unpacker *in);
void take_text(Unpacker *in, char *text, size_t room);
void take_grid(Unpacker *in, Grid grid, size_t size);

/* The length of a list, each of whose items takes at least this much memory once it is traced. */
uint32_t take_count(Unpacker *in, size_t item_memory);

/* The mask of a word's low bytes. */
static inline uint32_t low_bytes(size_t size) { return (uint32_t)((UINT64_C(1) << 8 * size) - 1); }

/* A payload is never whole in memory, since it is as large as the scene. */

/* Turns a packer's bytes into blocks, if enough have piled up. */
void blocks_deflate(Packer *out);

/* The whole stored scene, for free(). */
bool blocks_finish(Packer *out, Bytes *stored);

/* `in` starts with the stored scene, and is left with its payload. Declare it SCOPED(blocks_close).
 */
bool blocks_open(Unpacker *in);
void blocks_close(Unpacker *in);

/* Makes `rest` at least this long. So many bytes must be left. */
bool blocks_inflate(Unpacker *in, size_t size);

void bytes_free(Bytes *bytes);

/* A stored scene's images. Most were 8-bit files, so a channel is kept as a palette of its distinct
 * floats and each pixel's place in it. */

void put_image(Packer *out, const Image *image);

/* NULL on failure. */
Image *take_image(Unpacker *in);

/* A stored scene's meshes. Each coordinate of each array is a grid of one row. */

void put_mesh(Packer *out, const Mesh *mesh);

/* The mesh is for mesh_free(), even if this fails. */
void take_mesh(Unpacker *in, Mesh *mesh);

/* `*flaw` is NULL, or words that follow "the scene". False if memory has run out. A material's own
 * rules are its model's, and are not checked here. */
bool scene_find_flaw(Context *ctx, const Scene *scene, const char **flaw);

/* As check_size(), with no message. */
bool is_allowed_size(Size size);

/* A table takes a millisecond to make, so reading asks this after each material. */
bool scene_exceeds_materials(const Scene *scene);
