"""Cylinders and serialized meshes. tests/trace/test_oracle.py holds them against Mitsuba."""

import struct
from pathlib import Path

import numpy as np
import pytest

from support import serialized
from support.images import checker, write_exr
from support.meshes import lumpy_ball
from support.plugins import PAINTED, SKY, write_assets
from support.program import lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import camera, cylinder, floor, place, projector, shape, wall, write_scene
from support.serialized import file_bytes, mesh_bytes


def new_shapes():
    write_assets()
    lumps = shape("serialized", place(at=(0.7, 0, 0)), PAINTED, filename="4.serialized")
    tube = cylinder((-0.9, 0, 0), (-0.6, 1.5, 0.3), PAINTED, radius=0.4)
    return write_scene(camera(), projector(), floor(), wall(), lumps, tube)


def test_a_stage_of_them_relights_as_they_render():
    scene, sky = new_shapes(), ["--env", write_exr("white.exr", np.ones((16, 32)))]
    lumat("stage", scene, "--light-shape", "soft", "--lights", 12, "--spp", 256, "-o", "S.lmt")
    assert_matches(
        picture("relight", "S.lmt", *sky), picture("render", scene, *sky, "--spp", 1024), 38
    )


def test_a_capture_of_them_has_the_swapped_picture_as_its_dual():
    scene, size = new_shapes(), ["--projector", "32x32"]
    pattern = ["--pattern", write_exr("pattern.exr", checker(40, 30))]
    lumat("capture", scene, *size, "--spp", 256, "-o", "T.lmt")
    swapped = picture("render", scene, *size, *pattern, "--swap", "--spp", 512, "--seed", 1)
    assert_matches(picture("dual", "T.lmt", *pattern), swapped, 38)


@pytest.mark.parametrize(
    ("tube", "words"),
    [
        (cylinder((1, 2, 3), (1, 2, 3)), "length"),
        (shape("cylinder", radius=0.0), "radius"),
        (shape("cylinder", place((1, 2, 1))), "alike"),
        (cylinder((0, 0, 0), (0, 1, 1), place((1, 1, 3))), "sheared"),
    ],
    ids=["no length", "no radius", "oval", "sheared"],
)
def test_a_wrong_cylinder_is_named(tube, words):
    assert words in refusal("render", write_scene(camera(), tube), "-o", "a.exr")


def scene_of(content, **options):
    Path("m.serialized").write_bytes(content)
    return write_scene(camera(), SKY, shape("serialized", filename="m.serialized", **options))


def test_a_file_can_ask_for_face_normals():
    def rendered(flags, **options):
        return picture("render", scene_of(file_bytes(mesh_bytes(flags)), **options), "--spp", 4)

    smooth = serialized.NORMALS | serialized.FLOATS
    flat = rendered(smooth | serialized.FACE_NORMALS)
    assert np.array_equal(flat, rendered(smooth, face_normals=True))
    assert not np.array_equal(flat, rendered(smooth))


def ball_with(part, value):
    ball = lumpy_ball()
    ball[part][5] = value
    return file_bytes(mesh_bytes(ball=ball))


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


GOOD, PAIR = file_bytes(mesh_bytes()), file_bytes(mesh_bytes(), mesh_bytes())
DAMAGED = {
    "another format": (b"ply\n" * 9, 0, "not a serialized mesh"),
    "two bytes": (GOOD[:2], 0, "not a serialized mesh"),
    "version": (file_bytes(mesh_bytes(), version=5), 0, "version 5"),
    "cut off": (GOOD[: len(GOOD) // 2], 0, "cut off"),
    "cut off in its checksum": (GOOD[:-14], 0, "cut off"),
    "a wrong checksum": (flipped(GOOD, len(GOOD) - 13), 0, "damaged"),
    "a wrong byte": (flipped(GOOD, len(GOOD) // 2), 0, "damaged"),
    "no table": (PAIR[:-20], 1, "table"),
    "a wrong table": (PAIR[:-12] + struct.pack("<QI", 2**64 - 2, 2), 1, "table"),
    "index": (PAIR, 2, "meshes 0 to 1"),
    "negative index": (PAIR, -1, "shape_index"),
    "endless name": (file_bytes(b"\1\0\0\0" + b"a" * 10**6), 0, "name"),
    "no faces": (file_bytes(mesh_bytes(counts=(3, 0))), 0, "no faces"),
    "too many triangles": (file_bytes(mesh_bytes(counts=(3, 10**8 + 1))), 0, "limit of 1000"),
    "too many vertices": (file_bytes(mesh_bytes(counts=(2**32 + 3, 1))), 0, "limit of 1000"),
    "counts too large": (file_bytes(mesh_bytes(counts=(10**8, 10**8))), 0, "too short"),
    "counts too small": (file_bytes(mesh_bytes(counts=(117, 10))), 0, "does not end"),
    "a missing vertex": (ball_with(3, 117), 0, "not there"),
    "NaN": (ball_with(0, np.nan), 0, "NaN"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_named(name):
    content, index, words = DAMAGED[name]
    assert words in refusal("render", scene_of(content, shape_index=index), "-o", "a.exr")


def test_normals_that_are_nan_give_way_to_the_faces():
    assert np.isfinite(picture("render", scene_of(ball_with(1, np.nan)), "--spp", 4)).all()
