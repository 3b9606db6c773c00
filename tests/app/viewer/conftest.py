import numpy as np
import pytest

from support.images import soft_sky, write_exr
from support.program import lumat
from support.scenes import ball, camera, floor, place, projector, shape, wall, write_scene
from support.viewer import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def stage():
    write_exr("sky.exr", 0.3 * soft_sky(64))
    write_exr("red.exr", np.ones((8, 16, 3)) * [0.5, 0.1, 0.1])
    lumat(
        "stage",
        write_scene(camera(size=(48, 32)), ball()),
        "--lights",
        42,
        "--spp",
        2,
        "-o",
        "S.lmt",
    )
    return "S.lmt"


@pytest.fixture
def shot():
    """Three frames of a ball that moves over a ground, each with a panorama and a plate."""
    for k in 1, 2, 3:
        write_exr(f"sky{k}.exr", soft_sky(32) * [0.3, 0.1 * k, 0.3])
        write_exr(f"plate{k}.exr", np.ones((24, 36, 3)) * [0.25 * k, 0.5, 0.4])
    moving = shape("sphere", place((0.6,) * 3, at=("0.$frame", 0.6, 0)))
    scene = write_scene(camera(size=(36, 24), fov=55.0), moving, path="shot.xml")
    quick = ["--lights", 12, "--spp", 4]
    lumat("stage", scene, "--frames", "1-3", "--ground", 0, *quick, "-o", "S.####.lmt")
    return "S.####.lmt"


@pytest.fixture
def capture():
    scene = write_scene(camera(size=(32, 24)), projector(), floor(), wall(), ball())
    lumat("capture", scene, "--projector", "20x16", "--spp", 8, "-o", "T.lmt")
    return "T.lmt"
