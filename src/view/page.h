/* The files of web/, which the build embeds. They are all that the server can serve. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    struct {
        const uint8_t *data;
        size_t size;
    } bytes;
} PageFile;

/* The last has no name. */
extern const PageFile PAGE_FILES[];
