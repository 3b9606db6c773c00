/* A film's bounced and subsurface light, kept apart to be filtered. */
#pragma once

#include "integrator/film.h"

enum { LAYERED_PIXEL_BYTES = sizeof(Guide) + 3 * sizeof(Rgb) };

bool film_add_layers(Context *ctx, Film *film);

/* Filters them, and adds them to the developed picture. `pitch` is the angle of one pixel. */
bool film_develop_layers(Context *ctx, const Film *film, Vec3 eye, float pitch, uint32_t paths,
                         Image *picture);
