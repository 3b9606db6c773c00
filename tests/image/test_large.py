"""Pictures that are read in bands, binned, or kept as their codes."""

from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from support.images import from_srgb, read_exr, soft_sky, write_exr
from support.program import PROGRAM, as_json, lumat, peak_megabytes, picture, refusal
from support.scenes import bitmap, bsdf, camera, emitter, floor, write_scene

RANDOM = np.random.default_rng(0)
HEADER = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"


def read(path):
    from lumat import read_image

    return read_image(path)


def weights(path):
    return np.array([light["weight"] for light in as_json("weights", path)["lights"]])


@pytest.mark.parametrize("kind", ["NO", "ZIP", "PIZ", "PXR24", "DWAB"])
@pytest.mark.parametrize("is_tiled", [False, True])
def test_an_exr_of_many_bands_reads_as_openexr_has_it(kind, is_tiled):
    header = {"compression": getattr(OpenEXR, f"{kind}_COMPRESSION")}
    if is_tiled:
        tiles = OpenEXR.TileDescription()
        tiles.xSize, tiles.ySize = 64, 48
        header |= {"type": OpenEXR.tiledimage, "tiles": tiles}
    OpenEXR.File(header, {"RGB": RANDOM.random((777, 400, 3)).astype(np.float16)}).write("a.exr")
    assert read("a.exr") == pytest.approx(read_exr("a.exr"), abs=2e-3 if kind == "DWAB" else 0)


def in_runs(row):
    """Each byte of a row's pixels: 100 as they are, and then the next repeated to the end."""
    parts = [bytes([2, 2, 0, len(row)])]
    for plane in row.T:
        parts += [bytes([100, *plane[:100], 128 + len(row) - 100, plane[100]])]
    return b"".join(parts)


@pytest.mark.parametrize("encode", [in_runs, np.ndarray.tobytes])
def test_hdr_rows_with_and_without_runs(encode):
    rgbe = RANDOM.integers(100, 150, (900, 200, 4), dtype=np.uint8)
    rgbe[:, 100:] = rgbe[:, 100:101]
    rgbe[5, 7, 3] = 0
    whole = HEADER + b"-Y 900 +X 200\n" + b"".join(map(encode, rgbe))
    Path("a.hdr").write_bytes(whole)
    expected = np.ldexp(rgbe[..., :3].astype(float), rgbe[..., 3:].astype(int) - 136)
    assert np.array_equal(read("a.hdr"), expected * (rgbe[..., 3:] > 0))
    for length in 10, len(HEADER) + 5, len(whole) // 2, len(whole) - 1:
        Path("a.hdr").write_bytes(whole[:length])
        assert "cut off" in refusal("compare", "a.hdr", "a.hdr")


@pytest.mark.parametrize(
    "rest",
    [
        b"-Y 1 +X 8\n\2\2\0\x08" + b"\x89\1" * 4,
        b"-Y 1 +X 8\n\2\2\0\x08" + b"\0" * 64,
        b"-Y 1 +X 8\n\2\2\0\x09" + b"\x88\1" * 4,
        b"+Y 1 +X 8\n" + b"\x80" * 32,
        b"-Y 1 +X 4294967304\n" + b"\x80" * 32,
    ],
)
def test_a_damaged_hdr_is_refused(rest):
    Path("a.hdr").write_bytes(HEADER + rest)
    assert "damaged" in refusal("compare", "a.hdr", "a.hdr")


def test_a_very_wide_panorama_is_binned_for_its_light_but_not_to_be_seen():
    """It is only a few rows high, which lumat takes with a warning."""
    stripes = np.tile(np.arange(16384) % 2 * 2.0, (64, 1))[..., None]
    sky = stripes * soft_sky(128).repeat(128, axis=1)
    write_exr("wide.exr", sky)
    write_exr("half.exr", sky.reshape(32, 2, 8192, 2, 3).mean(axis=(1, 3)))
    assert weights("wide.exr") == pytest.approx(weights("half.exr"), rel=1e-5)

    write_scene(camera(size=(64, 8), fov=0.1), floor())
    Path("scene.xml").write_text(Path("scene.xml").read_text().replace("0, 0.6, 0", "0.6, 1.8, 0"))
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "-o", "S.lmt")
    row = picture("relight", "S.lmt", "--env", "wide.exr", "--background")[4, :, 1]
    assert row.max() > 4 * row.min()

    sky[20, 100] = np.inf
    assert "1 pixels have overflowed" in lumat("weights", write_exr("wide.exr", sky)).stderr
    sky[20, 100] = 65504
    assert weights("wide.exr") == pytest.approx(weights(write_exr("mended.exr", sky)), rel=1e-5)


@pytest.mark.measures_memory
@pytest.mark.long
def test_a_16k_panorama_gives_its_weights_in_less_memory_than_its_floats():
    row = bytes([2, 2, 64, 0]) + (b"\xc0\x80" * 256) * 4
    Path("16k.hdr").write_bytes(HEADER + b"-Y 8192 +X 16384\n" + row * 8192)
    assert peak_megabytes(PROGRAM, "weights", "16k.hdr", "--threads", 2) < 700
    assert weights("16k.hdr") == pytest.approx(0.5, rel=1e-3)


def textured(path):
    return write_scene(
        camera(), emitter("constant"), floor(bsdf("diffuse", bitmap("reflectance", path)))
    )


@pytest.mark.parametrize("space", ["rec709", "acescg"])
def test_a_texture_of_codes_is_the_same_as_its_floats(space):
    codes = RANDOM.integers(0, 256, (37, 53, 3), dtype=np.uint8)
    Image.fromarray(codes).save("a.png")
    write_exr("a.exr", from_srgb(codes / 255))
    made = []
    for path in "a.png", "a.exr":
        common = textured(path), "--spp", 2, "--colour-space", space, "--untagged", "rec709"
        lumat("stage", *common, "--lights", 12, "-o", "S.lmt")
        sharp = picture("relight", "S.lmt", "--light", "1,2,1", "--quality", "best")
        made.append(np.stack([picture("render", *common)[..., :3], sharp[..., :3]]))
    assert made[0].std() > 0.05
    assert made[0] == pytest.approx(made[1], rel=2e-3, abs=1e-4)


@pytest.mark.measures_memory
def test_a_jpeg_texture_takes_a_byte_for_each_value():
    peaks = []
    for side in 16, 4096:
        Image.new("RGB", (side, side), "teal").save("a.jpg")
        peaks.append(
            peak_megabytes(PROGRAM, "render", textured("a.jpg"), "--spp", 1, "-o", "a.exr")
        )
    assert peaks[1] - peaks[0] < 1.5 * 3 * 4096**2 / 1e6
