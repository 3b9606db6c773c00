/* What the container's reader and writer must agree on. */
#pragma once

#include "transport/file/container.h"

enum { CHECKSUM_TEXT = 17, KEY_BYTES = 128 };

const char *type_name(ElementType type);
size_t type_size(ElementType type);

/* False if the shape's size overflows. */
bool shape_bytes(ArrayShape shape, uint64_t *bytes);

void checksum_text(uint64_t checksum, char text[CHECKSUM_TEXT]);

/* The metadata key of an array's checksum. */
void checksum_key(const char *array, char key[KEY_BYTES]);

/* The checksum of the header as compact JSON with sorted keys. */
bool header_checksum(Context *ctx, const json_t *header, char text[CHECKSUM_TEXT]);
