"""Raw files that ask more of their reader than a plain development."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile

from support.colour import write_dng
from support.program import picture, refusal

GREY = np.full((64, 128, 3), 0.2)
OPTIONAL = 1


def opcode_list(tag, *opcodes):
    parts = [
        struct.pack(">4I", id, 0x01030000, flags, len(body)) + body for id, flags, body in opcodes
    ]
    data = struct.pack(">I", len(parts)) + b"".join(parts)
    return tag, 7, len(data), data


def gain_map(top, left, gains):
    """For one place in the Bayer pattern, from the left edge to the right."""
    area = struct.pack(">10I", top, left, 64, 128, 0, 1, 2, 2, 1, 2)
    return 9, 0, area + struct.pack(">4dI2f", 1, 1, 0, 0, 1, *gains)


def test_a_lens_shading_map_is_applied():
    shaded = GREY / (1 + (np.arange(128) + 0.5) / 128)[:, None]
    maps = [gain_map(top, left, (1, 2)) for top in (0, 1) for left in (0, 1)]
    write_dng("a.dng", shaded, tags=[opcode_list(51009, *maps)])
    assert picture("panorama", "a.dng")[4:-4, 4:-4] == pytest.approx(0.2, rel=0.02)


def test_another_correction_is_refused_by_name_unless_it_is_optional():
    write_dng("a.dng", GREY, tags=[opcode_list(51022, (1, 0, bytes(68)))])
    assert "WarpRectilinear" in refusal("panorama", "a.dng", "-o", "a.exr")
    write_dng("a.dng", GREY, tags=[opcode_list(51022, (1, OPTIONAL, bytes(68)))])
    assert picture("panorama", "a.dng") == pytest.approx(0.2, rel=0.02)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_floating_point_dng_is_refused_for_that(compression):
    tags = [(271, "s", 0, "Test"), (272, "s", 0, "Chart"), (50706, "B", 4, (1, 4, 0, 0))]
    tifffile.imwrite(
        "a.dng", np.float32(GREY), photometric=34892, compression=compression, extratags=tags
    )
    assert "floating-point" in refusal("panorama", "a.dng", "-o", "a.exr")


def directory(*entries):
    rows = [struct.pack("<HHII", *entry) for entry in entries]
    return struct.pack("<H", len(rows)) + b"".join(rows) + bytes(4)


def test_a_raw_file_that_is_no_valid_tiff_is_read_under_any_name():
    """As in Sony's files, its first directory describes no picture."""
    width, height, short, long = 256, 128, 3, 4
    first = directory(
        (254, long, 1, 1), (259, short, 1, 6), (271, 2, 5, 400), (272, 2, 9, 420),
        (330, long, 1, 512),
    )  # fmt: skip
    sensor = directory(
        (254, long, 1, 0), (256, long, 1, width), (257, long, 1, height), (258, short, 1, 14),
        (259, short, 1, 1), (262, short, 1, 32803), (273, long, 1, 1024), (277, short, 1, 1),
        (279, long, 1, 2 * width * height), (33421, short, 2, 0x20002), (33422, 1, 4, 0x2010100),
    )  # fmt: skip
    head = (b"II*\0\10\0\0\0" + first).ljust(400, b"\0") + b"SONY".ljust(20, b"\0") + b"ILCE-7M3"
    codes = np.full((height, width), 3000, "<u2").tobytes()
    for name in "a.arw", "copied.exr":
        Path(name).write_bytes((head.ljust(512, b"\0") + sensor).ljust(1024, b"\0") + codes)
    command = "panorama", "--mapping", "latlong"
    assert np.array_equal(picture(*command, "copied.exr"), picture(*command, "a.arw"))
