import numpy as np
import pytest

from support.images import soft_sky, write_exr
from support.program import lumat
from support.scenes import ball, camera, floor, projector, wall, write_scene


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
def capture():
    scene = write_scene(camera(size=(32, 24)), projector(), floor(), wall(), ball())
    lumat("capture", scene, "--projector", "20x16", "--spp", 8, "-o", "T.lmt")
    return "T.lmt"
