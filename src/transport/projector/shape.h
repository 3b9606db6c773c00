/* The scene's shape, from where the projector's direct light meets the camera's rays. */
#pragma once

#include "transport/projector/projector.h"

/* The projector, as the camera's own coordinates have it. */
typedef struct {
    Pinhole camera, projector;
} StereoPair;

/* A camera pixel's film position, and the projector's that lights it. */
typedef struct {
    Vec2 seen, lit;
} Correspondence;

/* `is_in_front` of both devices. `miss` is how far the rays pass, in the projector's pixels. */
typedef struct {
    float depth, miss;
    bool is_in_front;
} Meeting;

/* A film position on the plane z = 1, in the device's coordinates. */
static inline Vec3 on_unit_plane(const Pinhole *device, Vec2 film) {
    return (Vec3){(device->centre.x - film.x) * device->pitch,
                  (device->centre.y - film.y) * device->pitch, 1};
}

static inline Meeting meet(const StereoPair *pair, Correspondence match) {
    const Pinhole *projector = &pair->projector;
    const Vec3 ray = to_local(&projector->axes, on_unit_plane(&pair->camera, match.seen)),
               eye = to_local(&projector->axes, -projector->position),
               beam = on_unit_plane(projector, match.lit), line = cross(eye, ray),
               across = cross(ray, beam);
    const float depth = -dot(cross(eye, beam), across) / dot(across, across);
    return (Meeting){depth,
                     dot(line, beam) / (hypotf(line[X], line[Y]) * projector->pitch + 1e-30f),
                     depth > 0 && depth < INFINITY && eye[Z] + depth * ray[Z] > 0};
}

/* Sets the projector's position, at a distance of 1, and its axes. It may move its centre too. */
bool find_pose(Context *ctx, const Correspondence *matches, size_t count, StereoPair *pair);

/* One channel: each camera pixel's distance along the camera's axis, or 0. `places` is a
 * Separation's `projector`. */
Image *find_depth(Context *ctx, const ProjectorTransport *T, const Image *places);

/* A binary PLY file, with a point for each pixel that has a depth. */
bool write_points(Context *ctx, const ProjectorTransport *T, const char *path);
