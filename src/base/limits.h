/* The largest inputs that lumat accepts. docs/limits.md states them for users. */
#pragma once

enum {
    MAX_SIDE = 32768,
    MAX_PIXELS = 1 << 28,
    MAX_LIGHTS = 16384,
    MAX_SET_PANORAMAS = 64,
    MAX_FRAMES = 1000000,
    MAX_SPP = 1 << 20,
    MAX_THREADS = 1024,
    MAX_FILTER_RADIUS = 8,
    MAX_XML_DEPTH = 64,
    MAX_XML_ELEMENTS = 400000,
    MAX_XML_BYTES = 32 << 20, /* Of all a scene's files, and again of its values. */
    MAX_XML_PARAMETERS = 1024,
    MAX_INCLUDES = 10000,
    MAX_TRIANGLES = 100000000,
    MAX_MESH_BYTES = 2000000000,
    MAX_INCLUDE_DEPTH = 16,
    MAX_TEXT_BYTES = 64 << 20,

    /* Of the scene that a stage keeps. */
    MAX_STORED_MATERIALS = 1 << 18,
    MAX_STORED_TABLES = 1 << 14,  /* Plastic and subsurface materials whose numbers differ. */
    MAX_STORED_LOOKUPS = 256,     /* Textures that go into one texture's value at a point. */
    MAX_STORED_ATTRIBUTES = 1024, /* Of one mesh. */
};
