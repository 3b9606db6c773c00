"""Colour spaces: what files say of themselves, the working space, and views."""

import os
import struct
from pathlib import Path

import numpy as np
import OpenEXR
import PyOpenColorIO as OCIO
import pytest
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from support.colour import (
    AP0,
    AP1,
    COLORANTS,
    REC709,
    SRGB_CURVE,
    STUDIO,
    converted,
    icc_profile,
    processed,
    write_dng,
    write_tagged_exr,
)
from support.images import read_exr, write_exr
from support.program import as_json, lumat, picture, refusal
from support.scenes import ball, bitmap, bsdf, camera, floor, projector, write_scene

PATCHES = np.array(
    [
        [(0.17, 0.08, 0.06), (0.55, 0.31, 0.22), (0.11, 0.2, 0.34), (0.68, 0.2, 0.03)],
        [(0.03, 0.05, 0.3), (0.07, 0.3, 0.07), (0.43, 0.04, 0.05), (0.8, 0.57, 0.03)],
        [(0.5, 0.09, 0.3), (0.03, 0.24, 0.36), (0.88, 0.88, 0.88), (0.03, 0.03, 0.03)],
    ]
)
CHART = PATCHES.repeat(16, axis=0).repeat(16, axis=1)
LASER = np.array([0.02, 1, 0.02])  # In ACEScg. It is far outside Rec.709.


def read(path, *flags, size=CHART.shape[:2]):
    """As lumat reads it: its difference from black."""
    lumat("compare", path, write_exr("black.exr", np.zeros(size)), "--diff", "read.exr", *flags)
    return read_exr("read.exr")


def save_codes(path, unit, **options):
    Image.fromarray(np.round(255 * unit).astype(np.uint8)).save(path, **options)
    return path


def with_chunks(path, unit, **chunks):
    info = PngInfo()
    for name, data in chunks.items():
        info.add(name.encode(), data)
    return save_codes(path, unit, pnginfo=info)


def prophoto():
    light = CHART @ np.array(COLORANTS["srgb"]) @ np.linalg.inv(COLORANTS["prophoto"])
    codes = np.round(65535 * light ** (1 / 1.8)).astype(np.uint16)
    tifffile.imwrite("a.tif", codes, photometric="rgb", iccprofile=icc_profile("prophoto", [1.8]))
    return "a.tif"


def adobe(**options):
    codes = converted(CHART, "Gamma 2.2 Encoded AdobeRGB")
    return save_codes("a.jpg", codes, quality=100, keep_rgb=True, **options)


def as_a_camera_says_adobe():
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    return exif


def srgb():
    return converted(CHART, "sRGB Encoded Rec.709 (sRGB)")


def p3():
    return converted(CHART, "sRGB Encoded P3-D65")


def half_tiff():
    tifffile.imwrite("a.tif", CHART.astype(np.float16), photometric="rgb")
    return "a.tif"


SAVED = {
    "sRGB": lambda: save_codes("a.png", srgb(), icc_profile=icc_profile("srgb", SRGB_CURVE)),
    "untagged": lambda: save_codes("a.png", srgb()),
    "Adobe RGB": lambda: adobe(icc_profile=icc_profile("adobe", [563 / 256])),
    "Adobe RGB by EXIF": lambda: adobe(exif=as_a_camera_says_adobe()),
    "Display P3": lambda: save_codes("a.png", p3(), icc_profile=icc_profile("p3", SRGB_CURVE)),
    "Display P3 by cICP": lambda: with_chunks("a.png", p3(), cICP=bytes([12, 13, 0, 1])),
    "ProPhoto": prophoto,
    "linear PNG": lambda: with_chunks("a.png", CHART, gAMA=struct.pack(">I", 100000)),
    "half TIFF": half_tiff,
    "ACEScg": lambda: write_tagged_exr("a.exr", converted(CHART, "ACEScg"), chromaticities=AP1),
    "ACEScg by name": lambda: write_tagged_exr(
        "a.exr", converted(CHART, "ACEScg"), colorInteropID="lin_ap1_scene"
    ),
    "ACES2065-1": lambda: write_tagged_exr(
        "a.exr", converted(CHART, "ACES2065-1"), chromaticities=AP0
    ),
    "DNG": lambda: write_dng("a.dng", CHART, stops=1),
    "DNG under another name": lambda: write_dng("a.exr", CHART),
}


@pytest.mark.parametrize("kind", SAVED)
def test_one_chart_reads_the_same_however_it_is_saved(kind):
    path = SAVED[kind]()
    assert read(path)[8::16, 8::16] == pytest.approx(PATCHES, abs=0.01)
    in_aces = read(path, "--colour-space", "acescg")[8::16, 8::16]
    assert in_aces == pytest.approx(converted(PATCHES, "ACEScg"), abs=0.01)


@pytest.mark.parametrize("name", ["a.exr", "a.hdr", "a.png", "a.jpg", "a.tif"])
def test_what_lumat_writes_is_tagged_and_reads_back(name):
    black = write_exr("black.exr", 0 * CHART)
    lumat("compare", write_exr("in.exr", CHART), black, "--colour-space", "acescg", "--diff", name)
    assert read(name)[8::16, 8::16] == pytest.approx(PATCHES, abs=0.012)
    if name == "a.exr":
        assert OpenEXR.File(name).header()["chromaticities"] == pytest.approx(AP1)
    elif name == "a.tif":
        assert tifffile.imread(name) / 65535 == pytest.approx(srgb(), abs=1e-4)
    if name[2:] in ("png", "jpg", "tif"):
        assert {"srgb", "icc_profile"} & set(Image.open(name).info)


def test_a_radiance_files_exposure_counts():
    lumat("compare", write_exr("in.exr", CHART), write_exr("b.exr", 0 * CHART), "--diff", "a.hdr")
    Path("a.hdr").write_bytes(Path("a.hdr").read_bytes().replace(b"FORMAT", b"EXPOSURE=4\nFORMAT"))
    assert read("a.hdr") == pytest.approx(CHART / 4, abs=0.002)


def test_an_untagged_exr_is_a_guess_in_acescg():
    flags = [write_exr("a.exr", CHART), "a.exr", "--colour-space", "acescg"]
    assert "--untagged" in lumat("compare", *flags).stderr
    assert lumat("compare", *flags, "--untagged", "acescg").stderr == ""
    assert read("a.exr", *flags[2:], "--untagged", "acescg") == pytest.approx(CHART)


def test_a_raw_set_has_the_white_balance_and_exposure_of_its_first():
    write_dng("0.dng", CHART)
    write_dng("1.dng", CHART, neutral_error=(0.7, 1, 1.3))
    write_dng("2.dng", CHART / 8)
    Path("a.lp").write_text("name,x,y,z\n0.dng,0.6,0,0.8\n1.dng,0,0.6,0.8\n2.dng,-0.6,0,0.8\n")
    lumat("import", ".", "-o", "S.lmt")
    for light, gain in ("0.6,0,0.8", 1), ("0,0.6,0.8", 1), ("-0.6,0,0.8", 8):
        found = picture("relight", "S.lmt", "--light", light)[8::16, 8::16, :3]
        assert gain * found == pytest.approx(PATCHES, abs=0.01)
    Path("1.dng").write_bytes(Path("1.dng").read_bytes()[:-2000])
    assert "1.dng: the raw file is cut off" in refusal("import", ".", "-o", "S.lmt")


@pytest.mark.parametrize("flags", [[], ["--dome-only"]])
def test_a_saturated_lamp_keeps_its_colour_through_an_acescg_stage(flags):
    scene = write_scene(camera(), ball(bsdf("diffuse", reflectance=(0.6, 0.3, 0.1))))
    sky = ["--env", write_tagged_exr("sky.exr", np.ones((16, 32, 1)) * LASER, chromaticities=AP1)]
    for space in "rec709", "acescg":
        lumat("stage", scene, "--spp", 2, "--colour-space", space, "-o", f"{space}.lmt")
    lumat("compress", "acescg.lmt", "-o", "acescg.lmt")
    assert as_json("info", "acescg.lmt")["colour_space"] == "acescg"
    expected = LASER * converted([0.6, 0.3, 0.1], "ACEScg")
    assert picture("relight", "acescg.lmt", *sky, *flags)[15, 20, :3] == pytest.approx(
        expected, rel=0.02, abs=5e-4
    )
    narrow = picture("relight", "acescg.lmt", *sky, *flags, "--colour-space", "rec709")[15, 20, :3]
    assert narrow == pytest.approx(converted(expected, REC709, "ACEScg"), abs=0.01)
    assert narrow.min() < -0.1
    assert (
        "outside the working colour space"
        in lumat("relight", "rec709.lmt", *sky, "-o", "a.exr").stderr
    )


def test_textures_are_converted_unless_they_are_raw():
    save_codes("a.png", p3()[16:17, 32:33], icc_profile=icc_profile("p3", SRGB_CURVE))
    sky = ["--env", write_exr("sky.exr", np.ones((8, 16))), "--spp", 256]
    for raw, space, expected in [
        (False, "rec709", PATCHES[1, 2]),
        (False, "acescg", converted(PATCHES[1, 2], "ACEScg")),
        (True, "acescg", p3()[16, 32]),
    ]:
        paint = bsdf("diffuse", bitmap("reflectance", "a.png", raw=raw))
        found = picture(
            "render", write_scene(camera(size=(4, 3)), floor(paint)), *sky, "--colour-space", space
        )
        assert found[2, 2, :3] == pytest.approx(expected, abs=0.01)


def test_a_meshs_colours_are_converted():
    Path("a.mtl").write_text("newmtl red\nKd 0.6 0.1 0.05\n")
    corners = "v -9 -9 0{0}\nv 9 -9 0{0}\nv 0 9 0{0}\n"
    Path("a.obj").write_text("mtllib a.mtl\nusemtl red\n" + corners.format("") + "f 1 2 3\n")
    Path("b.obj").write_text(corners.format(" 0.9 0.2 0.4") + "f 1 2 3\n")
    for name in "a.obj", "b.obj":
        plain, aces = (
            picture("render", name, "--size", "5x5", "--colour-space", space)[2, 2, :3]
            for space in ("rec709", "acescg")
        )
        assert aces == pytest.approx(converted(plain, "ACEScg"), abs=0.005)


def test_slides_are_never_converted_or_tagged():
    write_scene(camera(), projector(), floor())
    lumat(
        "capture",
        "scene.xml",
        "--projector",
        "8x6",
        "--spp",
        4,
        "--colour-space",
        "acescg",
        "-o",
        "T.lmt",
    )
    save_codes("tagged.png", p3(), icc_profile=icc_profile("p3", SRGB_CURVE))
    tagged, plain = (
        picture("relight", "T.lmt", "--pattern", p)
        for p in ("tagged.png", save_codes("a.png", p3()))
    )
    assert np.array_equal(tagged, plain)
    lumat("patterns", "--projector", "4x4", "--method", "gray", "-o", "slides")
    assert Image.open("slides/002.png").info == {}


def test_a_rigs_photographs_keep_their_cameras_primaries():
    lumat("patterns", "--projector", "8x8", "--method", "gray", "-o", "photos")
    wide = np.array([0.1, 0.7, 0.2])
    for path in Path("photos").iterdir():
        lit = np.array(Image.open(path)) / 255
        save_codes(path, (lit * wide) ** (256 / 563), icc_profile=icc_profile("adobe", [563 / 256]))
    lumat("capture", "--photos", "photos", "--projector", "8x8", "--method", "gray", "-o", "T.lmt")
    assert as_json("info", "T.lmt")["colour_space"] == "camera"
    lumat("relight", "T.lmt", "-o", "own.exr")
    assert read_exr("own.exr")[4, 4] == pytest.approx(wide, abs=0.01)
    assert OpenEXR.File("own.exr").header()["colorInteropID"] == "lin_adobergb_scene"
    found = picture("relight", "T.lmt", "--colour-space", "rec709")[4, 4]
    assert found == pytest.approx(converted(wide, REC709, "Linear AdobeRGB"), abs=0.01)


USERS_CONFIG = """ocio_profile_version: 2
roles: {default: AP0, aces_interchange: AP0}
displays:
  Set/Monitor:
    - !<View> {name: Warm, colorspace: warm}
colorspaces:
  - !<ColorSpace> {name: AP0}
  - !<ColorSpace>
    name: warm
    from_scene_reference: !<GroupTransform>
      children:
        - !<BuiltinTransform> {style: ACEScct_to_ACES2065-1, direction: inverse}
        - !<CDLTransform> {slope: [1.3, 1.2, 1], sat: 1.4}
"""


@pytest.mark.parametrize("space", ["rec709", "acescg"])
@pytest.mark.parametrize("view", ["aces", "Set/Monitor/Warm"])
def test_a_view_matches_opencolorio(view, space):
    light = np.concatenate([CHART[::16] * 2.0**stops for stops in range(-8, 8)])
    Path("config.ocio").write_text(USERS_CONFIG)
    files = write_exr("a.exr", light / 2), write_exr("black.exr", 0 * light)
    flags = "--view", view, "--exposure", 1, "--colour-space", space, "--diff", "a.png"
    lumat("compare", *files, *flags, env=os.environ | {"OCIO": "config.ocio"})
    config, display, name = (
        (STUDIO, "sRGB - Display", "ACES 1.0 - SDR Video")
        if view == "aces"
        else ("config.ocio", "Set/Monitor", "Warm")
    )
    processor = OCIO.Config.CreateFromFile(config).getProcessor(
        "aces_interchange", display, name, OCIO.TRANSFORM_DIR_FORWARD
    )
    expected = np.round(255 * processed(processor, converted(light, "ACES2065-1")).clip(0, 1))
    assert np.abs(np.array(Image.open("a.png")) - expected).max() <= 1


def test_a_view_that_cannot_be_had_is_named():
    Path("config.ocio").write_text(USERS_CONFIG)
    command = "render", "builtin:room", "-o", "a.png", "--view"
    assert "srgb, aces or DISPLAY/VIEW" in refusal(*command, "filmic")
    assert "$OCIO names no" in refusal(*command, "a/b", env=os.environ | {"OCIO": ""})
    assert '"Set/Monitor/Warm"' in refusal(
        *command, "a/b", env=os.environ | {"OCIO": "config.ocio"}
    )
