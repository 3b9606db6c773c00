/* Two faults of Assimp's PLY reader, found before it meets them. */
#pragma once

#include "base/file.h"

/* False if the bytes start as a PLY file, but hold less than their header promises.
 * Assimp would hang, or make up the rest. */
bool ply_is_whole(Bytes bytes);

/* Assimp takes a first byte of 0x0A in binary data for the end of the header's CRLF, and skips it.
 * Returns that byte's offset if the file has one, and otherwise 0. */
size_t ply_false_newline(Bytes bytes);

/* As its header says. 0 for other formats. */
uint64_t ply_face_count(Bytes bytes);
