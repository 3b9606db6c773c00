"""Files that could be read wrongly with no sign of it."""

from pathlib import Path

import numpy as np
import OpenEXR
import pytest
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from support.images import read_exr, write_exr
from support.program import lumat, picture, refusal

COLOUR = 0.8, 0.2, 0.1


def read(path, *flags):
    """Its first pixel, and the warnings."""
    said = lumat("compare", path, write_exr("b.exr", np.zeros((8, 8))), "--diff", "d.exr", *flags)
    return tuple(read_exr("d.exr")[0, 0]), said.stderr


def layered(**layers):
    channels = {
        f"{name.replace('_', '.')}.{letter}".lstrip("."): np.full((8, 8), value, np.float32)
        for name, values in layers.items()
        for letter, value in values.items()
    }
    OpenEXR.File({}, channels).write("a.exr")
    return "a.exr"


def rgb(values, letters="RGB"):
    return dict(zip(letters, values, strict=True))


def test_blenders_beauty_is_found_among_its_passes():
    path = layered(View_AO=rgb([1] * 3), View_Combined=rgb(COLOUR), View_Normal=rgb(COLOUR, "XYZ"))
    assert read(path) == (pytest.approx(COLOUR), "")
    assert read(path, "--layer", "AO")[0] == (1, 1, 1)
    assert read(path, "--layer", "View.Normal", "--colour-space", "acescg")[0] == pytest.approx(
        COLOUR
    )
    assert "but only View.AO, View.Combined" in refusal("compare", path, path, "--layer", "Mist")


def test_no_layer_is_guessed_at():
    path = layered(diffuse=rgb(COLOUR), specular=rgb([1] * 3))
    said = refusal("compare", path, path)
    assert all(words in said for words in ("diffuse", "specular", "--layer"))
    assert read(path, "--layer", "diffuse")[0] == pytest.approx(COLOUR)


def test_channels_in_lower_case():
    assert read(layered(_=rgb(COLOUR, "rgb"))) == (pytest.approx(COLOUR), "")


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_photograph_that_is_turned_unlike_the_others(orientation):
    for k in range(3):
        exif = Image.Exif()
        exif[0x0112] = orientation if k == 1 else 1
        Image.fromarray(np.tri(8, 16, dtype=np.uint8) * 255).save(f"{k}.jpg", exif=exif)
    Path("a.lp").write_text("0.jpg .6 0 .8\n1.jpg 0 .6 .8\n2.jpg -.6 0 .8\n")
    said = refusal("import", "a.lp", "-o", "S.lmt")
    assert all(
        words in said for words in ("1.jpg", f"EXIF orientation is {orientation}", "--ignore-exif")
    )
    lumat("import", "a.lp", "--ignore-exif", "-o", "S.lmt")
    first, second = (picture("relight", "S.lmt", "--light", d) for d in (".6,0,.8", "0,.6,.8"))
    assert second == pytest.approx(first, abs=0.01)


def test_a_jpeg_with_a_harmless_fault_reads():
    Image.new("RGB", (8, 8), (200, 100, 50)).save("a.jpg")
    clean, data = read("a.jpg"), bytearray(Path("a.jpg").read_bytes())
    data[data.index(b"\xff\xda") + 12] = 0  # Some phones leave the scan's last coefficient at 0.
    Path("a.jpg").write_bytes(data.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1))
    assert read("a.jpg") == clean


def test_the_true_cause_is_given():
    Image.new("CMYK", (8, 8)).save("a.jpg")
    assert "is CMYK" in refusal("compare", "a.jpg", "a.jpg")
    Image.new("RGB", (8, 8)).save("a.gif")
    assert "a GIF image" in refusal("compare", "a.gif", "a.gif")
    Path("a.ptm").write_bytes(b"PTM_1.2\nPTM_FORMAT_LRGB\n8\n8\n" + bytes(64))
    for command in "compare a.ptm a.ptm", "import a.ptm -o a.lmt", "info a.ptm":
        assert "polynomial texture map" in refusal(*command.split())


def test_what_is_left_unread_is_told():
    Image.new("RGB", (16, 8), "white").save("a.jpg", xmp=b'<x hdrgm:Version="1.0"/>')
    said = lumat("weights", "a.jpg").stderr
    assert all(words in said for words in ("8-bit panorama", "lost its lamps", "gain map"))
    tifffile.imwrite("a.tif", np.zeros((2, 8, 8, 3), np.uint8), photometric="rgb")
    assert "several pages" in read("a.tif")[1]
    Image.new("RGB", (8, 8)).save("b.jpg", icc_profile=b"not a profile" * 20)
    assert "ICC profile cannot be used" in read("b.jpg")[1]


def test_a_colour_space_that_lumat_does_not_know_is_refused_by_name():
    pixels = {"RGB": np.ones((8, 8, 3), np.float32)}
    OpenEXR.File({"colorInteropID": "studio:lin_wide"}, pixels).write("a.exr")
    assert "studio:lin_wide" in refusal("compare", "a.exr", "a.exr")
    chunks = PngInfo()
    chunks.add(b"cICP", bytes([9, 18, 0, 1]))  # Rec. 2100 HLG.
    Image.new("RGB", (8, 8)).save("a.png", pnginfo=chunks)
    assert "cICP" in refusal("compare", "a.png", "a.png")
