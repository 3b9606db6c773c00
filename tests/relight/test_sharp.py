"""Sharp relighting against renders under the same light.

At this size the filter blurs much of the scene, so the figures are below those of a real picture.
"""

from pathlib import Path

import numpy as np
import pytest

from support.images import (
    energy,
    psnr,
    read_exr,
    soft_sky,
    write_exr,
)
from support.program import data, lumat, picture
from support.quality import assert_matches
from support.rooms import commas
from support.scenes import (
    ball,
    bsdf,
    camera,
    emitter,
    floor,
    look,
    medium,
    place,
    shape,
    write_scene,
)
from support.suns import SUN, disc, sunny

CAMERA = camera(size=(64, 48))
SUBJECTS = {
    "matte": (ball(), 41),
    "plastic": (ball(bsdf("roughplastic", diffuse_reflectance=(0.6, 0.1, 0.1), alpha=0.15)), 39),
    "rough metal": (ball(bsdf("roughconductor", material="Au", alpha=0.2)), 43),
    "pane": (ball() + shape("disk", place(turn_x=-90, at=(1, 2, 0.5)), bsdf("thindielectric")), 40),
    "wax": (ball(bsdf("subsurface", reflectance=(0.8, 0.5, 0.3), radius=(0.1, 0.05, 0.02))), 35),
    "fog": (ball(bsdf("null"), medium(sigma_t=1.5, albedo=0.8)), 38),
}


def staged(*shapes, flags=()):
    write_scene(CAMERA, floor(), *shapes, integrator="volpath")
    lumat("stage", "scene.xml", "--spp", 64, *flags, "-o", "S.lmt")
    return "S.lmt"


def truth(*lighting, scene="scene.xml", spp=1024):
    return picture("render", scene, *lighting, "--spp", spp, "--seed", 1)


def assert_sharp(stage, lighting, expected, decibels):
    found, plain = (picture("relight", stage, *lighting, *f) for f in ([], ["--dome-only"]))
    covered = expected[..., 3] > 0
    assert_matches(found, expected, decibels, where=covered, wrong={"dome only": plain})


@pytest.mark.parametrize("name", SUBJECTS)
def test_a_sun_casts_one_shadow(name):
    subject, decibels = SUBJECTS[name]
    lighting = ["--env", sunny(), "--rotate", 25]
    assert_sharp(staged(subject), lighting, truth(*lighting), decibels)


@pytest.mark.parametrize("flags", [["--light-shape", "soft"], ["--psnr", 45], ["--no-denoise"]])
def test_in_every_kind_of_stage(flags):
    lighting = ["--env", sunny()]
    assert_sharp(staged(ball(), flags=flags), lighting, truth(*lighting), 40)


def test_soft_lights_keep_a_lenss_caustic():
    stage = staged(ball(bsdf("dielectric")), flags=["--light-shape", "soft", "--lights", 42])
    lighting = ["--env", write_exr("sky.exr", soft_sky())]
    found, expected = picture("relight", stage, *lighting), truth(*lighting, spp=256)
    assert energy(found, expected) == pytest.approx(1, abs=0.01)


def test_the_file_alone_is_enough_and_compress_keeps_it_sharp():
    lighting = ["--env", sunny()]
    stage, expected = staged(ball()), truth(*lighting)
    Path("scene.xml").unlink()
    lumat("compress", stage, "-o", "C.lmt")
    assert_sharp("C.lmt", lighting, expected, 41)
    lumat("compress", stage, "--dome-only", "-o", "C.lmt")
    plain = picture("relight", stage, *lighting, "--dome-only")
    assert psnr(picture("relight", "C.lmt", *lighting), plain) > 45


@pytest.mark.parametrize("degrees", [2, 30])
def test_a_lamps_size_gives_its_penumbra(degrees):
    stage, expected = staged(ball()), truth("--env", write_exr("disc.exr", disc(degrees)))
    found, other = (
        picture("relight", stage, "--light", f"{commas(SUN)},3,3,3,{size}")
        for size in (degrees, 2 * degrees + 4)
    )
    assert_matches(found, expected, 41, wrong={"wider": other})


@pytest.mark.parametrize("kind", ["lamp", "panorama"])
def test_a_long_penumbra_has_no_steps(kind):
    """The shadow of a far edge fills the picture, and probes alone would cut it into 16 bands."""
    above = camera(look((0, 0.5, 0.001), (0, 0, 0)), size=(96, 16))
    roof = shape("rectangle", place((20,) * 3, -90, 0, tuple(10 * SUN + [20, 0, 0])))
    write_scene(above, floor(), roof, depth=2)
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 16, "-o", "S.lmt")
    panorama = ["--env", write_exr("disc.exr", disc(1.2, width=2048))]
    lighting = panorama if kind == "panorama" else ["--light", f"{commas(SUN)},3,3,3,1.2"]
    found, expected = picture("relight", "S.lmt", *lighting)[8, :, 0], truth(*panorama)[8, :, 0]
    assert expected.min() == 0 < expected.max()
    assert found == pytest.approx(expected, abs=0.07 * expected.max())  # Texels are coarse.
    assert np.abs(np.diff(found)).max() < 0.05 * expected.max()


def test_a_small_lamp_shows_in_chrome():
    write_scene(CAMERA, ball(bsdf("conductor")))
    lumat("stage", "scene.xml", "--lights", 12, "-o", "S.lmt")
    expected = truth("--env", write_exr("disc.exr", disc(12)))[..., 0]
    for degrees in 0, 1, 12:
        found = picture("relight", "S.lmt", "--light", f"{commas(SUN)},3,3,3,{degrees}")[..., 0]
        assert found[expected > 0].sum() == pytest.approx(expected.sum(), rel=0.07)
        assert found[expected == 0].sum() < 0.1 * expected.sum()


def test_lamps_add_to_a_panorama():
    stage, sky, lamp = staged(ball()), ["--env", sunny()], ["--light", "-2,2,1,2,1,0.5"]
    parts = picture("relight", stage, *sky) + picture("relight", stage, *lamp)
    assert_matches(picture("relight", stage, *sky, *lamp), parts, 46)


def test_a_turning_sun_changes_the_picture_evenly():
    stage = staged(ball())
    turn = ["--env", sunny(), "--turntable", 360, "--frames", "1-24"]
    lumat("relight", stage, *turn, "-o", "turn.###.exr")
    frames = np.array([read_exr(path) for path in sorted(Path().glob("turn.*.exr"))])
    steps = np.abs(np.diff(frames, axis=0)).sum(axis=(1, 2, 3))
    assert len(steps) == 23
    assert np.abs(np.diff(steps)).max() < 0.1 * steps.mean()
    alone = picture("relight", stage, "--env", "sunny.exr", "--rotate", 23, "--threads", 1)
    assert frames[-1] == pytest.approx(alone, abs=1e-5)


def test_a_source_that_brightens_past_the_ceiling_makes_no_jump():
    stage, sky = staged(ball()), 0.2 * soft_sky(128)
    frames = np.array(
        [
            picture("relight", stage, "--env", write_exr("a.exr", sky + disc(20, strength, 128)))
            for strength in np.linspace(0, 0.1, 9)
        ]
    )
    steps = np.diff(frames[..., :3], axis=0).mean(axis=(1, 2, 3))
    assert steps == pytest.approx(steps.mean(), rel=0.15)


def test_a_near_lamp_lights_each_pixel_from_its_own_place():
    """The stage's unit is a fifth of the room's, and its origin stands at (1, 1, 0)."""
    at, lamp_at = np.array([1, 1, 0]), np.array([1.4, 3, 0.5])
    glow = emitter("area", radiance=(200,) * 3)

    def lamp(scale, centre):
        return shape("rectangle", place((0.15 * scale,) * 3, 90, 0, tuple(centre)), glow)

    stage = staged(ball())
    expected = truth(scene=write_scene(CAMERA, floor(), ball(), lamp(1, lamp_at)))
    write_scene(CAMERA, lamp(0.2, at + 0.2 * lamp_at), path="room.xml")
    lumat("render", "room.xml", "--latlong", "--at", commas(at), "--spp", 16, "-o", "room.exr")
    room = ["--env", "room.exr", "--set", "box:6,1.6,8", "--from", commas(at), "--at", commas(at)]
    found, distant = (picture("relight", stage, *room, *flags) for flags in (["--scale", 0.2], []))
    assert_matches(found, expected, 38, 0.02, wrong={"no scale": distant})


@pytest.mark.long
def test_the_head_under_a_real_sun():
    head, size = data("head/head.xml"), ["--size", "96x96"]
    lighting = ["--env", data("panoramas/noon_grass_1k.hdr"), "--rotate", 120]
    lumat("stage", head, *size, "-o", "S.lmt")
    assert_sharp("S.lmt", lighting, truth(*lighting, *size, scene=head), 45)


@pytest.mark.long
def test_a_character_that_stands_on_its_origin_is_lit_at_its_own_height():
    write_exr("room.exr", soft_sky())
    room = (
        "--env",
        "room.exr",
        "--set",
        "box:4,3,4",
        "--from",
        "1,2,1",
        "--scale",
        1,
        "--heading",
        70,
    )
    pictures = []
    for middle, at in ((0, 0, 0), "0.47,1.6,0.171"), ((0, 1.6, 0.5), "0,0,0"):
        eye = np.add(middle, (0, 0, 1))
        head = shape("sphere", place((0.12, 0.12, 0.12), at=middle))
        write_scene(camera(look(eye, middle), (32, 32), fov=18.0), head)
        lumat("stage", "scene.xml", "-o", "S.lmt")
        pictures.append(picture("relight", "S.lmt", *room, "--at", at))
    assert_matches(pictures[1], pictures[0], 45)
    assert_matches(
        picture("render", "scene.xml", *room, "--at", at, "--spp", 4096), pictures[0], 38
    )
