import shutil

import numpy as np
import pytest

from support.images import checker, soft_sky, write_exr
from support.ofx_host import Host, workers
from support.program import lumat
from support.scenes import ball, bsdf, camera, write_scene
from support.suns import disc


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    scene = write_scene(
        camera(size=(44, 30)), ball(bsdf("roughplastic", alpha=0.3)), path=folder / "scene.xml"
    )
    lumat(
        "stage",
        scene,
        "--spp",
        4,
        "--lights",
        42,
        "--ground",
        0,
        "--passes",
        "-o",
        folder / "S.lmt",
    )
    write_exr(folder / "sun.exr", 0.2 * soft_sky(128) + disc(6, width=128))
    write_exr(
        folder / "plate.exr", 0.2 + 0.5 * checker(44, 30, 5)[..., None] * np.array([1, 0.5, 0])
    )
    return folder


@pytest.fixture(autouse=True)
def files(prepared, in_own_folder):
    shutil.copytree(prepared, ".", dirs_exist_ok=True)


@pytest.fixture
def host(request):
    opened = Host(**getattr(request, "param", {}))
    yield opened
    opened.close()
    assert workers() == []
