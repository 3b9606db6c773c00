/* A set's surfaces, with panoramas projected on them. */
#pragma once

#include "set/fill.h"
#include "set/glint.h"

typedef struct {
    Shot *shots;
    size_t shot_count;
    Glints glints; /* One shot's after another's. */
    Fill fill;
} Projection;

typedef struct lumat_set {
    Shell shell;
    Projection projection;
} Set;

Set *set_open(Context *ctx, const char *name);
void set_free(Set *set);

/* Leaves the set as it was if it fails. */
bool set_project(Context *ctx, Set *set, const Image *const *panoramas,
                 const lumat_position *positions, size_t count);
