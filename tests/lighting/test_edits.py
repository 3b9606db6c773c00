"""A panorama's gain and tint, changes to its own lamps, painted light, and baking them all."""

import json
from pathlib import Path

import numpy as np
import pytest

import lumat as package
from support.blender import blender
from support.images import (
    latlong_directions,
    psnr,
    read_exr,
    soft_sky,
    texel_solid_angles,
    write_exr,
)
from support.oracle import mitsuba_pictures
from support.program import ROOT, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import bsdf, camera, emitter, look, shape, write_scene
from support.suns import SUN, disc

SKY = 0.2 * soft_sky(256)
GEL = [[1, 0.2, 0.5]] * 6 + [[0.5, 1, 2]] * 6
EDITED = {
    "env": "sun.exr",
    "rotate": 70,
    "gain": 1.5,
    "tint": [1, 0.9, 0.7],
    "env_lamps": [{"near": list(SUN), "to": [-1, 1, 0.5], "tint": [0.5, 1, 1]}],
    "gel": GEL,
    "fill": [0.05, 0, 0.1],
    "lamps": [{"direction": [0, -1, 1]}, {"direction": [1, 1, 1], "degrees": 20, "fixed": True}],
}


@pytest.fixture(autouse=True)
def sun(in_own_folder):
    write_exr("sun.exr", SKY + disc(4, width=256))


def lighting(**keys):
    Path("light.json").write_text(json.dumps(keys))
    return "--lighting", "light.json"


def baked(*flags, **keys):
    return picture("panorama", *lighting(**keys), *flags)


def irradiance_and_direction(panorama):
    size = panorama.shape[1::-1]
    flux = panorama * texel_solid_angles(*size)[..., None]
    flow = np.tensordot(flux.sum(axis=2), latlong_directions(*size))
    return flux.sum(axis=(0, 1)), flow / np.linalg.norm(flow)


def ball_scene(*lights):
    seen = camera(look((0, 0, 5)), (48, 48), fov=25.0)
    return write_scene(seen, shape("sphere", bsdf("diffuse", reflectance=0.5)), *lights, depth=2)


def test_gain_tint_gel_and_fill_follow_their_equation():
    plain = read_exr("sun.exr")
    graded = baked(env="sun.exr", gain=2, tint=[1, 0.5, 0], gel=[1, 3, 1], fill=[0, 0, 0.25])
    assert graded == pytest.approx(plain * [2, 3, 0] + [0, 0, 0.25], rel=1e-5)
    assert baked(env="sun.exr", env_off=True, fill=[1, 2, 3]) == pytest.approx(
        np.full((256, 512, 3), [1, 2, 3])
    )


@pytest.mark.parametrize(
    ("edit", "irradiance", "direction"),
    [
        ({"gain": 0.25}, [0.75] * 3, SUN),
        ({"tint": [2, 1, 0], "to": [0, 0, 2]}, [6, 3, 0], [0, 0, 1]),
        ({"to": [0, 1, 0]}, [3] * 3, [0, 1, 0]),
        ({"to": list(-SUN)}, [3] * 3, -SUN),
    ],
)
def test_a_panoramas_own_lamp_is_changed_alone(edit, irradiance, direction):
    change = baked(env="sun.exr", env_lamps={"near": [0.5, 0.8, 0.3]} | edit) - SKY
    found = irradiance_and_direction(change)
    assert found[0] == pytest.approx(irradiance, abs=0.02)
    assert found[1] == pytest.approx(direction, abs=0.01)
    assert abs(baked(env="sun.exr", env_lamps={"near": list(SUN), "off": True}) - SKY).max() < 0.05


def test_a_lamp_is_switched_off_in_every_panorama_of_a_set():
    box = "--set", "box:4,4,4"
    lumat("localize", "sun.exr", *box, "--from", "0,2,0", "--at", "1.2,3,1", "-o", "near.exr")
    keys = {"env": ["sun.exr", "near.exr"], "set": "box:4,4,4", "from": [[0, 2, 0], [1.2, 3, 1]]}
    assert baked(**keys, at=[0.5, 2, 0.5]).max() > 100
    assert baked(**keys, at=[0.5, 2, 0.5], env_lamps={"near": list(SUN), "off": True}).max() < 2


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_baked_lamp_has_its_irradiance_and_direction(degrees):
    lamp = {"direction": [0, 3, 4], "irradiance": [1, 2, 3], "degrees": degrees}
    irradiance, direction = irradiance_and_direction(
        baked("--size", "512x256", lamps=lamp, rotate=90)
    )
    mean_cosine = (1 + np.cos(np.radians(degrees / 2))) / 2
    assert irradiance * mean_cosine == pytest.approx([1, 2, 3], rel=0.003)
    assert direction == pytest.approx([0.8, 0.6, 0], abs=0.002)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"gain": -1}, '"gain" has -1'),
        ({"tint": [1, 1]}, "three numbers"),
        ({"fill": [[1, 1, 1]] * 5}, '"fill" has 5 colours'),
        ({"env_lamps": {"off": True}}, '"near"'),
        ({"env_lamps": {"near": [0, -1, 0]}}, "it has them at [0.5"),
        ({"env_lamps": [{"near": list(SUN)}] * 2}, "the same lamp"),
        ({"env_lamps": {"near": list(SUN), "dim": 1}}, 'no key "dim"'),
        ({"lamps": {"direction": [0, 1, 0], "irradiance": [-1, 0, 0]}}, "negative"),
    ],
)
def test_a_bad_edit_names_its_cause(keys, cause):
    assert cause in refusal("panorama", *lighting(env="sun.exr", **keys), "-o", "baked.exr")


@pytest.mark.parametrize("placed", [{}, {"set": "box:6,4,6", "from": [0, 2, 0], "at": [1, 1, -1]}])
def test_every_command_and_python_give_the_baked_light(placed):
    scene, edited = ball_scene(), lighting(**EDITED, **placed)
    lumat("stage", scene, "--spp", 4, "-o", "S.lmt")
    lumat("panorama", *edited, "--size", "512x256", "-o", "baked.exr")
    relit = picture("relight", "S.lmt", *edited, "--save-lighting", "again.json")
    for command in [
        ("relight", "S.lmt", "--env", "baked.exr"),
        ("relight", "S.lmt", *edited, "--quality", "best"),
        ("render", scene, *edited, "--spp", 256),
    ]:
        assert_matches(picture(*command), relit, 33, 0.015, faults=["brighter", "darker"])
    plain = [
        picture("relight", "S.lmt", *x, "--dome-only") for x in (edited, ["--env", "baked.exr"])
    ]
    assert psnr(*plain) > 45
    assert np.array_equal(picture("relight", "S.lmt", "--lighting", "again.json"), relit)
    opened = package.Lighting.open("light.json")
    assert package.open("S.lmt").relight(opened) == pytest.approx(relit, abs=1e-5)
    assert opened.find_env_lamps()[0].near == pytest.approx(SUN, abs=0.01)
    assert np.array_equal(opened.bake((512, 256)), read_exr("baked.exr"))


@pytest.mark.long
@pytest.mark.parametrize("renderer", ["mitsuba", "cycles"])
def test_other_renderers_are_as_near_under_the_baked_light(renderer):
    lumat("stage", ball_scene(), "--spp", 16, "-o", "S.lmt")
    edited = lighting(**EDITED)
    lumat("panorama", *edited, "--size", "1024x512", "-o", "baked.exr")
    if renderer == "mitsuba":
        scene = ball_scene(emitter("envmap", filename="baked.exr"))
        theirs = np.mean(mitsuba_pictures(scene, 1024), axis=0)
    else:
        run = blender("-P", ROOT / "tests/lighting/cycles_ball.py")
        assert run.returncode == 0, run.stderr
        theirs = read_exr("cycles.exr")
    ours, unedited = (picture("relight", "S.lmt", *x) for x in (edited, ["--env", "baked.exr"]))
    inside = ours[..., 3] == 1
    decibels = max(psnr(theirs[inside], unedited[inside]) - 1, 38)
    assert_matches(theirs, ours, decibels, where=inside, faults=["brighter", "darker"])
