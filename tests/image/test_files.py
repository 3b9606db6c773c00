"""Image files as other programs write and read them."""

from pathlib import Path

import mitsuba
import numpy as np
import OpenEXR
import pytest
import tifffile
from PIL import Image, ImageOps

from support.colour import REC709, converted
from support.images import as_rgb, from_srgb, psnr, read_exr, write_exr, write_png
from support.program import as_json, attempt, data, lumat, picture, refusal
from support.quality import assert_matches

RANDOM = np.random.default_rng(0)


def decoded(path, size, output="out.exr", *flags):
    """The file as lumat reads it: its difference from black."""
    write_exr("black.exr", np.zeros((size[1], size[0])))
    lumat("compare", path, "black.exr", "--diff", output, *flags)
    return read_exr(output) if output.endswith(".exr") else output


def ramp(width=24, height=16):
    y, x = np.indices((height, width))
    return np.stack([x * 10, y * 15, x * 3 + y * 5], -1).astype(np.uint8)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_png_modes(mode):
    image = Image.fromarray(ramp()).convert(mode)
    image.save("in.png")
    assert decoded("in.png", image.size) == pytest.approx(
        from_srgb(np.array(image.convert("RGB")) / 255), abs=1e-6
    )


def test_16_bit_png():
    codes = RANDOM.integers(0, 65536, (5, 7), dtype=np.uint16)
    Image.fromarray(codes).save("in.png")
    assert decoded("in.png", (7, 5)) == pytest.approx(as_rgb(from_srgb(codes / 65535)), abs=1e-6)


def test_png_alpha_is_premultiplied():
    write_png("in.png", np.full((2, 2, 4), (255, 188, 0, 51)))
    assert decoded("in.png", (2, 2))[0, 0] == pytest.approx([0.2, 0.1006, 0], abs=1e-4)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_jpeg_is_turned_as_its_exif_says(orientation, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(ramp()).convert(mode).save("in.jpg", exif=exif, progressive=orientation > 4)
    shown = ImageOps.exif_transpose(Image.open("in.jpg")).convert("RGB")
    assert decoded("in.jpg", shown.size) == pytest.approx(
        from_srgb(np.array(shown) / 255), abs=0.02
    )


def test_a_file_is_read_by_its_content_not_its_name():
    write_png("in.png", ramp())
    assert decoded(Path("in.png").rename("in.jpg"), (24, 16)) == pytest.approx(
        from_srgb(ramp() / 255), abs=1e-6
    )


def shown_by_openexr(path):
    """The first part's pixels, inside its display window."""
    with OpenEXR.File(str(path), separate_channels=True) as file:
        header, channels = file.header(), file.channels()
        pixels = np.stack([channels[c].pixels for c in ("RGB" if "R" in channels else "YYY")], -1)
        (left, top), (right, bottom) = header["displayWindow"]
        y, x = (
            np.mgrid[top : bottom + 1, left : right + 1] - header["dataWindow"][0][::-1, None, None]
        )
    inside = (x >= 0) & (y >= 0) & (x < pixels.shape[1]) & (y < pixels.shape[0])
    return pixels[y * inside, x * inside].astype(np.float64) * inside[..., None]


@pytest.mark.parametrize(
    "name",
    [
        "exr/Carrots",
        "exr/Garden",
        "exr/multipart.0001",
        "exr/t07",
        "exr/t08",
        "exr/OrientationLatLong",
        "panoramas/blender_interior",
    ],
)
def test_real_exr_files(name):
    expected = shown_by_openexr(data(f"{name}.exr"))
    if name == "exr/Carrots":
        expected = converted(expected[..., :3], REC709, "ACES2065-1")
    expected = np.abs(expected)  # compare --diff, which shows it here, drops the sign.
    assert_matches(decoded(data(f"{name}.exr"), expected.shape[1::-1]), expected, 70)


def test_subsampled_luminance_and_chroma():
    path = data("exr/Rec709_YC.exr")
    stored = OpenEXR.InputFile(str(path)).channel("Y")
    luminance = np.frombuffer(stored, np.float16).reshape(406, 610).astype(float)
    image = decoded(path, (610, 406))
    assert_matches(as_rgb(image @ (0.2126, 0.7152, 0.0722)), as_rgb(luminance), 50)
    assert np.abs(image[..., 0] - image[..., 2]).mean() > 0.05


def test_nan_counts_as_zero_and_infinity_as_the_largest_half_with_warnings():
    path = data("exr/BrightRingsNanInf.exr")
    expected = shown_by_openexr(path)
    image = decoded(path, expected.shape[1::-1])
    assert np.array_equal(image, np.abs(np.nan_to_num(expected, posinf=65504, neginf=0)))
    overflowed, undefined = attempt("compare", path, "black.exr").stderr.splitlines()
    assert f" {(expected == np.inf).any(axis=2).sum()} " in overflowed
    assert f" {(~(expected > -np.inf)).any(axis=2).sum()} " in undefined


@pytest.mark.parametrize("name", ["sky.exr", "sky.tif"])
def test_a_sun_that_overflowed_keeps_its_light(name):
    sky = np.ones((16, 32, 3), np.float16)
    sky[4, 9] = np.inf
    OpenEXR.File({}, {"RGB": sky}).write("sky.exr")
    tifffile.imwrite("sky.tif", sky, photometric="rgb")
    assert picture("panorama", name)[4, 9] == pytest.approx([65504] * 3, rel=0.01)


def test_written_files_open_elsewhere():
    linear = from_srgb(ramp() / 255)
    source = write_exr("in.exr", linear / 4)
    assert np.array_equal(
        np.array(Image.open(decoded(source, (24, 16), "a.png", "--exposure", 2))), ramp()
    )
    assert np.array(
        Image.open(decoded(source, (24, 16), "a.JPG", "--exposure", 2))
    ) == pytest.approx(ramp().astype(float), abs=6)
    assert np.array(mitsuba.Bitmap(decoded(source, (24, 16), "a.hdr"))) == pytest.approx(
        linear / 4, abs=0.002
    )
    assert decoded("a.hdr", (24, 16)) == pytest.approx(linear / 4, abs=0.002)


def test_half_output_stops_short_of_infinity():
    source = write_exr("in.exr", np.array([[1e6, 0.1]]))
    assert decoded(source, (2, 1), "out.exr", "--half")[0, :, 0].tolist() == [
        65504,
        float(np.float16(0.1)),
    ]
    assert decoded(source, (2, 1))[0, 0, 0] == 1e6


@pytest.mark.parametrize("extension", ["exr", "hdr", "png", "jpg"])
def test_a_cut_off_file_is_refused(extension):
    decoded(write_exr("in.exr", RANDOM.random((40, 40, 3))), (40, 40), f"a.{extension}")
    whole = Path(f"a.{extension}").read_bytes()
    for length in 0, 3, 20, len(whole) // 2, len(whole) - 30:
        Path(f"cut.{extension}").write_bytes(whole[:length])
        assert f"cut.{extension}: " in refusal("weights", f"cut.{extension}", "--map", "map.png")


def test_compare_follows_its_definition():
    reference = RANDOM.random((30, 20, 4)) ** 4
    reference[:10, :, 3] = 0
    image = reference * 1.1 + RANDOM.normal(0, 0.01, reference.shape)
    files = write_exr("image.exr", image), write_exr("reference.exr", reference)
    for flags, rows in ([], slice(None)), (["--covered"], slice(10, None)):
        assert as_json("compare", *files, *flags) == pytest.approx(
            {
                "psnr": psnr(image[rows], reference[rows]),
                "energy": image[rows, :, :3].sum() / reference[rows, :, :3].sum(),
            },
            rel=1e-4,
        )
    assert as_json("compare", files[0], files[0]) == {"psnr": 999, "energy": 1}


def test_compare_names_both_sizes():
    message = refusal(
        "compare", write_exr("a.exr", np.ones((2, 3))), write_exr("b.exr", np.ones((3, 2)))
    )
    assert all(part in message for part in ("a.exr", "b.exr", "3x2", "2x3"))


@pytest.mark.parametrize("size", [(1, 1), (3, 16), (37, 17), (5, 300)])
@pytest.mark.parametrize("half", [False, True])
def test_openexr_reads_every_bit_whether_or_not_the_rows_compress(size, half):
    width, height = size
    pixels = np.exp2(RANDOM.uniform(-26, 15, (height, width, 3))).astype(np.float32)
    pixels[1 : height // 2] = 0.25
    found = decoded(write_exr("in.exr", pixels), size, "out.exr", *["--half"] * half)
    np.testing.assert_array_equal(found, pixels.astype(np.float16) if half else pixels)
