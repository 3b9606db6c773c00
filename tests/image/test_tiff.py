"""TIFF files, as raw converters and scanners write them."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from support.images import as_rgb, from_srgb, read_exr, write_exr
from support.program import lumat, refusal

VALUES = np.random.default_rng(0).random((21, 37, 4))


def read(path, shape=VALUES.shape):
    black = write_exr("black.exr", np.full(shape[:2], -1.0))
    lumat("compare", black, path, "--diff", "diff.exr")
    return read_exr("diff.exr") - 1


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(
    "options",
    [
        {"rowsperstrip": 8, "compression": "zlib"},
        {"tile": (16, 16), "byteorder": ">"},
        {"planarconfig": "separate", "bigtiff": True},
    ],
    ids=["strips", "tiles", "planes"],
)
def test_depths_and_layouts(kind, options):
    white = 1 if kind == np.float32 else np.iinfo(kind).max
    codes = (VALUES[..., :3] * white).astype(kind)
    stored = codes.transpose(2, 0, 1) if "planarconfig" in options else codes
    tifffile.imwrite("a.tif", stored, photometric="rgb", **options)
    expected = codes if kind == np.float32 else from_srgb(codes / white)
    assert read("a.tif") == pytest.approx(expected, abs=1e-6)


def test_grey_and_alpha():
    codes = (VALUES * 65535).astype(np.uint16)
    unit = codes / 65535
    tifffile.imwrite("a.tif", codes[..., 0], photometric="miniswhite")
    assert read("a.tif") == pytest.approx(as_rgb(from_srgb(1 - unit[..., 0])), abs=1e-6)
    expected = from_srgb(unit[..., :3]) * unit[..., 3:]
    tifffile.imwrite("a.tif", codes, photometric="rgb", extrasamples=["unassalpha"])
    assert read("a.tif") == pytest.approx(expected, abs=1e-6)
    codes[..., :3] = codes[..., :3] * unit[..., 3:]
    tifffile.imwrite("a.tif", codes, photometric="rgb", extrasamples=["assocalpha"])
    assert read("a.tif") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations(orientation):
    stored = Image.fromarray((VALUES[..., :3] * 255).astype(np.uint8))
    stored.save("a.tif", compression="tiff_lzw", tiffinfo={274: orientation})
    stored.getexif()[274] = orientation
    upright = np.array(ImageOps.exif_transpose(stored))
    assert read("a.tif", upright.shape) == pytest.approx(from_srgb(upright / 255), abs=1e-6)


def test_what_it_cannot_read_is_named():
    Image.new("CMYK", (4, 4)).save("a.tif")
    assert "a.tif: the TIFF image is not grey or RGB" in refusal("compare", "a.tif", "a.tif")
    Image.new("1", (4, 4)).save("a.tif")
    assert "1-bit" in refusal("compare", "a.tif", "a.tif")
    tifffile.imwrite("a.tif", np.ones((64, 64), np.uint16))
    whole = Path("a.tif").read_bytes()
    for size in 3, 40, len(whole) - 100:
        Path("a.tif").write_bytes(whole[:size])
        assert "a.tif: the TIFF image is cut off" in refusal("compare", "a.tif", "a.tif")
