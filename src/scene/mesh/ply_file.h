/* A PLY file as tables of numbers, before any is given a meaning. */
#pragma once

#include "scene/mesh/asset.h"

typedef struct {
    uint8_t bytes; /* 0 for no type. */
    bool is_float, is_signed;
} PlyType;

/* Indices must stay exact, so a list of whole numbers keeps them whole. */
typedef union {
    float real;
    uint32_t whole;
} PlyValue;

typedef struct {
    AttributeName name;
    PlyType type, count_type; /* Only a list has the second. */
    LIST(PlyValue) values;
    LIST(uint32_t) counts;
    LIST(float) remainders; /* Of x, y and z: what a float has no room for, if the file has more. */
} PlyProperty;

typedef struct {
    AttributeName name;
    size_t count;
    LIST(PlyProperty) properties;
} PlyElement;

/* Declare it SCOPED(ply_free). */
typedef struct {
    LIST(PlyElement) elements;
    LIST(char *) textures; /* As MeshLab names them, in comments. */
} PlyFile;

bool ply_parse(Asset *asset, Bytes bytes, PlyFile *ply);
void ply_free(PlyFile *ply);

/* These give NULL if there is none. */
const PlyElement *ply_element(const PlyFile *ply, const char *name);
const PlyProperty *ply_property(const PlyElement *element, const char *name, bool is_list);
