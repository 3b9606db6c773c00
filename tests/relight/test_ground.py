"""The shadow catcher and plates, against renders of the subject on a real floor."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.images import psnr, read_exr, read_layers, soft_sky, write_exr
from support.program import as_json, data, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import ball, bsdf, camera, look, place, shape, write_scene
from support.suns import sunny

RED = bsdf("roughplastic", diffuse_reflectance=(0.7, 0.1, 0.1))
GROUND = "--ground", "0,0.5,0.4,0.3"
SMALL = "--lights", 42, "--spp", 8


def wide_floor(height=0):
    paint = bsdf("diffuse", reflectance=(0.5, 0.4, 0.3))
    return shape("rectangle", place((3000, 3000, 1), turn_x=-90, at=(0, height, 0)), paint)


def write_scenes(pose=None):
    """The subject alone, the floor alone, and both."""
    lens = camera(pose or look((0.6, 3.5, 5), (0, 0.5, 0)), size=(64, 48))
    write_scene(lens, ball(RED))
    write_scene(lens, wide_floor(), path="floor.xml")
    write_scene(lens, ball(RED), wide_floor(), path="both.xml")


def assert_as_rendered(stage, lighting, decibels, spp=512):
    shot = *lighting, "--background", "--spp", spp
    lumat("render", "floor.xml", *shot, "-o", "plate.exr")
    found = picture("relight", stage, *lighting, "--plate", "plate.exr")
    subject = picture("relight", stage, *lighting)
    unshadowed = subject[..., :3] + (1 - subject[..., 3:]) * read_exr("plate.exr")[..., :3]
    expected = picture("render", "both.xml", *shot, "--seed", 1)[..., :3]
    assert_matches(found, expected, decibels, wrong={"with no shadow": unshadowed})


@pytest.mark.parametrize(
    "flags", [(), ("--psnr", 45), ("--light-shape", "soft")], ids=["exact", "compressed", "soft"]
)
def test_the_shadow_and_bounced_light_fall_on_the_plate(flags):
    write_scenes()
    lumat("stage", "scene.xml", *GROUND, *flags, "--spp", 32, "-o", "S.lmt")
    assert_as_rendered("S.lmt", ("--env", sunny(), "--rotate", 30), 38)


def test_a_camera_that_sees_the_horizon():
    write_scenes(look((0.6, 1, 5), (0, 0.8, 0)))
    lumat("stage", "scene.xml", *GROUND, "--spp", 32, "-o", "S.lmt")
    assert_as_rendered("S.lmt", ("--env", sunny()), 36)


@pytest.mark.long
def test_the_head_on_a_floor_under_a_sun():
    folder = data("head")
    text = re.sub(r'(name="filename" value=")', rf"\1{folder}/", (folder / "head.xml").read_text())
    text = re.sub(r'origin="[^"]*" target="[^"]*"', 'origin="4, 14, 22" target="0, -1, 0"', text)
    text = text.replace('"1024"', '"96"').replace("</scene>", "")
    Path("scene.xml").write_text(f"{text}</scene>")
    Path("both.xml").write_text(f"{text}{wide_floor(-4)}</scene>")
    Path("floor.xml").write_text(f"{text.split('<shape')[0]}{wide_floor(-4)}</scene>")
    lumat("stage", "scene.xml", "--ground", "-4,0.5,0.4,0.3", "-o", "S.lmt")
    assert_as_rendered("S.lmt", ("--env", data("panoramas/noon_grass_1k.hdr")), 38, spp=256)


@pytest.fixture
def stage(in_own_folder):
    write_scenes()
    lumat("stage", "scene.xml", *GROUND, *SMALL, "-o", "S.lmt")
    return "S.lmt"


@pytest.mark.parametrize("flags", [(), ("--dome-only",)])
def test_with_no_plate_the_shadow_is_a_layer(stage, flags):
    lighting = "relight", stage, "--light", "1,1,0", "--env", sunny(), *flags
    plate = np.random.default_rng(0).random((48, 64, 3))
    on_plate = picture(*lighting, "--plate", write_exr("plate.exr", plate))
    subject, shadow = picture(*lighting), read_layers("picture.exr")["shadow"]
    alpha = subject[..., 3:]
    assert on_plate == pytest.approx(subject[..., :3] + (1 - alpha) * shadow * plate, abs=1e-5)
    assert alpha == pytest.approx(
        picture("render", "scene.xml", "--env", sunny(), "--spp", 64)[..., 3:], abs=0.4
    )
    assert not subject[alpha[..., 0] == 0].any()
    assert shadow.min() < 0.3
    assert shadow[-1, -1] == pytest.approx(1, abs=0.05)

    assert "only in alpha" in lumat(*lighting, "-o", "a.png").stderr
    darkest = np.unravel_index(np.argmin(shadow.sum(axis=2) + 9 * alpha[..., 0]), (48, 64))
    opacity = np.asarray(Image.open("a.png"))[darkest][3] / 255
    assert opacity == pytest.approx(1 - shadow[darkest].mean(), abs=0.01)


def test_a_near_lamp_leaves_the_open_plate_as_it_is(stage):
    room = np.full((64, 128, 3), 0.01)
    room[14:16, 40:42] = 900
    on_set = "--set", "box:10,4,10", "--from", "0,1,0", "--at", "0,0.01,0", "--scale", 1
    lumat("relight", stage, "--env", write_exr("room.exr", room), *on_set, "-o", "a.exr")
    shadow = read_layers("a.exr")["shadow"]
    assert shadow.min() < 0.2
    assert shadow[[0, 0, -1, -1], [0, -1, 0, -1]] == pytest.approx(1, abs=0.06)


def test_shards_and_compression_keep_the_ground_and_the_passes(stage):
    command = "stage", "scene.xml", *GROUND, *SMALL, "--passes"
    lumat(*command, "-o", "whole.lmt")
    for k in 1, 2:
        lumat(*command, "--shard", f"{k}/2", "-o", "part#.lmt")
    lumat("merge", "part1.lmt", "part2.lmt", "-o", "merged.lmt")
    assert Path("merged.lmt").read_bytes() == Path("whole.lmt").read_bytes()

    def layers(name, *flags):
        lumat("relight", name, "--env", sunny(), "--passes", *flags, "-o", "a.exr")
        found = read_layers("a.exr")
        return found | {"shadow": (1 - found[""][..., 3:]) * found["shadow"]}

    for flags in (), ("--dome-only",):
        lumat("compress", "whole.lmt", *flags, "-o", "small.lmt")
        assert {"ground": True, "passes": True}.items() <= as_json("info", "small.lmt").items()
        found, expected = layers("small.lmt", *flags), layers("whole.lmt", *flags)
        for name in "", "shadow", "diffuse", "specular":
            assert psnr(found[name], expected[name]) > 38, name
    lumat("stage", "scene.xml", *SMALL, "--shard", "2/2", "-o", "part#.lmt")
    assert "part2.lmt" in refusal("merge", "part1.lmt", "part2.lmt", "-o", "bad.lmt")


def test_a_sequence_of_plates_and_one_of_another_size(stage):
    write_scene(camera(size=(64, 48)), ball())
    lumat("stage", "scene.xml", *SMALL, "-o", "bare.lmt")
    for frame in 7, 8:
        write_exr(f"plate.{frame}.exr", np.full((24, 32), frame))
    for name in stage, "bare.lmt":
        command = "relight", name, "--light", "0,1,1", "--plate", "plate.#.exr", "--frames", "7-8"
        assert "the plate is 32x24" in lumat(*command, "-o", "a.#.exr").stderr
        for frame in 7, 8:
            assert read_exr(f"a.{frame}.exr")[-1, 0] == pytest.approx(frame, rel=0.05)


def test_what_makes_no_sense_is_refused(stage):
    write_exr("sky.exr", soft_sky(16))
    staging = "stage", "scene.xml", "-o", "bad.lmt", "--ground"
    assert "lowest point is at y = " in refusal(*staging, 9)
    assert "albedo" in refusal(*staging, "0,2,1,1")
    assert "Y[,R,G,B]" in refusal(*staging, "0,1", status=2)
    command = "relight", stage, "--env", "sky.exr", "-o", "a.exr", "--plate"
    assert "cannot go with" in refusal(*command, "sky.exr", "--background", status=2)
    assert "none.exr" in refusal(*command, "none.exr")
