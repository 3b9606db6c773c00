/* The outside of a stored scene: its version, and its payload in blocks that zlib has shrunk. */
#pragma once

#include "base/file.h"

/* Both give bytes for free(). */
bool blocks_deflate(Context *ctx, Bytes payload, Bytes *stored);
bool blocks_inflate(Context *ctx, const char *name, Bytes stored, Bytes *payload);

void bytes_free(Bytes *bytes);
