"""Light that meets a mirror next to both devices, which no shadow ray can find."""

import numpy as np
import pytest

from support.images import checker, energy, write_exr
from support.program import lumat, picture
from support.quality import GAINS, assert_matches
from support.scenes import bsdf, camera, look, place, projector, shape, write_scene

SIZE = ["--projector", "48x48"]
EYE = camera(look((0.3, 0, -1), (0.3, 0, 1)), (48, 48), fov=36.0)
BEAM = projector(look((-0.3, 0, -1), (-0.3, 0, 1)), fov=36.0)
WALL = shape("rectangle", place((4, 4, 1), at=(0, 0, -2)))
WALL_BEYOND = shape("rectangle", place((4, 4, 1), turn_y=180, at=(0, 0, 4)))


def mirror(material, half_width=1.5, x=0):
    return shape("rectangle", place((half_width, 1.5, 1), turn_y=180, at=(x, 0, 1)), material)


def pictures(scene, *options):
    pattern = ["--pattern", write_exr("pattern.exr", checker(48, 48))]
    lumat("capture", scene, *SIZE, *options, "-o", "T.lmt")
    render = ["render", scene, *SIZE, *pattern, "--spp", 256]
    return (
        picture("relight", "T.lmt", *pattern),
        picture("dual", "T.lmt", *pattern),
        picture(*render),
        picture(*render, "--swap"),
    )


def test_the_rig_unfolded():
    folded = pictures(write_scene(EYE, BEAM, WALL, mirror(bsdf("conductor")), depth=4))
    unfolded = pictures(write_scene(EYE, BEAM, WALL_BEYOND))
    for found, expected in zip(folded, unfolded, strict=True):
        assert_matches(found, expected, 40)


def test_the_wall_also_lights_itself_in_the_mirror():
    """Unfolded, that light comes from a second wall, under a second projector."""
    lumat(
        "capture",
        write_scene(EYE, BEAM, WALL, mirror(bsdf("conductor"), 3), depth=6),
        *SIZE,
        "-o",
        "T.lmt",
    )
    twin = projector(look((-0.3, 0, 3), (-0.3, 0, 1)), fov=36.0)
    unfolded = write_scene(EYE, BEAM, twin, WALL, WALL_BEYOND, depth=3)
    expected = picture("render", unfolded, *SIZE, "--spp", 256)
    direct = picture("render", write_scene(EYE, BEAM, WALL_BEYOND), *SIZE)
    assert_matches(
        picture("relight", "T.lmt"), expected, 40, faults=GAINS, wrong={"no bounce": direct}
    )


def test_a_pane_reflects_its_share_twice():
    whole = pictures(write_scene(EYE, BEAM, WALL_BEYOND))
    pane = mirror(bsdf("thindielectric", int_ior=3.0, ext_ior=1.0))
    reflectance = 2 * 0.25 / (1 + 0.25)
    found = pictures(write_scene(EYE, BEAM, WALL, pane, depth=4))
    for own, expected in zip(found, whole, strict=True):
        assert energy(own, expected) == pytest.approx(reflectance**2, rel=0.02)


def test_a_ball_and_a_flat_mirror_that_light_the_same_wall():
    """Each way of tracing has the other device's map, and a ball spreads the two differently."""
    ball = shape("sphere", place((2, 2, 2), at=(-1.2, 0, 2.6)), bsdf("conductor"))
    scene = write_scene(EYE, BEAM, WALL, ball, mirror(bsdf("conductor"), 0.7, 0.9), depth=4)
    relit, dual, primal, swapped = pictures(scene, "--spp", 1024)
    assert primal.mean() > 0.01
    assert_matches(relit, primal, 30, 0.02, faults=GAINS)
    assert_matches(dual, swapped, 30, 0.02, faults=GAINS)
    assert np.isfinite(dual).all()
