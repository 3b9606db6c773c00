/* What the node and its worker say to each other.
 *
 * The node runs in the host, and links to libc alone. The worker is its child, and has the library.
 * They share memory that starts with an Exchange, and the pictures follow that. A byte on their
 * socket says that a request, or its reply, is ready. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The worker's descriptors. */
enum { SOCKET_DESCRIPTOR = 3, MEMORY_DESCRIPTOR = 4 };

enum { NODE_LAMPS = 4, NAME_BYTES = 4096, NOTE_BYTES = 1200 };

/* A host's scripts may hold a choice as its number, so new ones go at the end. */
#define QUALITY_CHOICES "default", "draft", "normal", "best", "dome only"
#define SPACE_CHOICES "rec709", "acescg"
#define PASS_CHOICES                                                                               \
    "picture", "shadow", "albedo", "normal", "position", "depth", "diffuse", "specular",           \
        "subsurface", "background", "light_rest", "light_lamp1", "light_lamp2", "light_lamp3",     \
        "light_lamp4", "light_env1", "light_env2", "light_env3", "light_env4", "light_env5",       \
        "light_env6", "light_env7", "light_env8"

typedef struct {
    int on, fixed;
    double direction[3], colour[3], strength, size;
} LampSettings;

/* The node's parameters at one time. Flags and choices are ints, as a host gives them. */
typedef struct {
    char stage[NAME_BYTES], lighting[NAME_BYTES], set[NAME_BYTES];
    int reloads, frame_offset, background, quality, space, pass;
    double rotation, exposure;
    double shot_from[3], shot_turn, subject_at[3], scale;
    LampSettings lamps[NODE_LAMPS];
} Settings;

/* In pixels. As in OpenFX, y runs upwards, and the second corner is outside it. */
typedef struct {
    int x1, y1, x2, y2;
} Box;

static inline size_t box_width(Box box) {
    return box.x2 > box.x1 ? (size_t)((int64_t)box.x2 - box.x1) : 0;
}
static inline size_t box_height(Box box) {
    return box.y2 > box.y1 ? (size_t)((int64_t)box.y2 - box.y1) : 0;
}
static inline size_t box_bytes(Box box) {
    return box_width(box) * box_height(box) * sizeof(float[4]);
}

static inline Box box_overlap(Box a, Box b) {
    return (Box){a.x1 > b.x1 ? a.x1 : b.x1, a.y1 > b.y1 ? a.y1 : b.y1, a.x2 < b.x2 ? a.x2 : b.x2,
                 a.y2 < b.y2 ? a.y2 : b.y2};
}

/* The least whole number of pixels that reaches this far, but for a rounding error. */
static inline int pixels_up_to(double x) {
    const int whole = (int)x;
    return whole + (x - whole > 1e-6);
}

/* Float RGBA in the shared memory, in rows from the bottom. An absent one has an empty box. */
typedef struct {
    Box box;
    size_t offset;
    bool is_unpremultiplied;
} SharedPicture;

typedef enum { PICTURE_HDR, PICTURE_PLATE, PICTURE_OUTPUT, PICTURES } PictureRole;

typedef struct {
    Settings settings;
    double time;
    size_t bytes; /* Of the shared memory. */

    /* With no output, the worker only gives the stage's size. */
    SharedPicture pictures[PICTURES];
    double scale[2]; /* The output's pixels for each canonical unit. */
    Box frame;       /* If it is not empty, the picture must be fitted into this. */
    bool is_draft;
} NodeRequest;

typedef struct {
    bool has_failed;
    int size[2];           /* The stage's. */
    char note[NOTE_BYTES]; /* The failure, or a warning, or empty. */
} NodeReply;

typedef struct {
    NodeRequest request;
    NodeReply reply;
    atomic_bool is_abandoned; /* The node no longer waits for this reply. */
} Exchange;
