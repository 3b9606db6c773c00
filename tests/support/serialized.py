"""Mitsuba's serialized meshes."""

import struct
import zlib
from itertools import accumulate
from pathlib import Path

import numpy as np

from support.meshes import lumpy_ball

NORMALS, UVS, COLOURS, FACE_NORMALS, FLOATS, DOUBLES = 1, 2, 8, 0x10, 0x1000, 0x2000


def mesh_bytes(flags=NORMALS | UVS | FLOATS, version=4, ball=None, counts=None):
    """One mesh before it is compressed."""
    positions, normals, uvs, triangles = ball or lumpy_ball()
    optional = {NORMALS: normals, UVS: uvs, COLOURS: normals * 0.4 + 0.5}
    arrays = [positions, *(array for flag, array in optional.items() if flags & flag)]
    return b"".join(
        [
            struct.pack("<I", flags),
            b"lumps\0" if version == 4 else b"",
            struct.pack("<QQ", *(counts or (len(positions), len(triangles)))),
            *(np.asarray(array, "<f8" if flags & DOUBLES else "<f4").tobytes() for array in arrays),
            triangles.astype("<u4").tobytes(),
        ]
    )


def file_bytes(*meshes, version=4):
    parts = [struct.pack("<HH", 0x041C, version) + zlib.compress(mesh) for mesh in meshes]
    offsets = accumulate(map(len, parts[:-1]), initial=0)
    table = struct.pack(f"<{len(parts)}{'Q' if version == 4 else 'I'}I", *offsets, len(parts))
    return b"".join(parts) + table


def write_serialized(path, *flags, version=4):
    """A lumpy ball for each set of flags. Each has fewer faces than the one before."""
    meshes = [mesh_bytes(f, version, lumpy_ball(8 - k, 12 - 2 * k)) for k, f in enumerate(flags)]
    Path(path).write_bytes(file_bytes(*meshes, version=version))
    return path
