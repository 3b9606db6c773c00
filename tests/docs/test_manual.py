"""Runs the manual's commands, page by page, on stand-ins for the files that a user would have.
The README and the tutorial get only the demo's files.

test_install.py runs those that build and install, and tests/photo runs Blender's.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.gltf import CORNERS, Gltf, paint
from support.images import from_srgb, read_exr, soft_sky, write_exr, write_png
from support.manual import PAGES, blocks, shell
from support.nuke_script import evaluate, read_script
from support.program import PROGRAM, ROOT, SANITIZED_PYTHON, data, lumat
from support.reliefs import spiral
from support.scenes import (
    ball,
    bitmap,
    bsdf,
    camera,
    floor,
    place,
    projector,
    shape,
    wall,
    write_scene,
)
from support.spheres import draw_sphere

SHOT, FROM_THE_DEMO = "docs/shots.md", ("README.md", "docs/tutorial.md")
OTHER_HOSTS = re.compile(r"^import (nuke|lumat_nuke)|^from maya", re.MULTILINE)


def write_character():
    """A face at a person's height, which turns while the camera moves."""
    model = Gltf().square(paint((0.8, 0.5, 0.4), name="face"), POSITION=CORNERS / 8 + [0, 1.55, 0])
    model.camera("", {"yfov": 0.7, "znear": 0.1}, translation=[0, 1.55, 0.6])
    turn = 0, "rotation", [0, 2], [(0, -0.3, 0, 0.954), (0, 0.3, 0, 0.954)]
    model.animate(turn, (1, "translation", [0, 2], [(-0.1, 1.55, 0.6), (0.1, 1.6, 0.5)]))
    model.write("shot.glb")


def furnish():
    write_character()
    for name in "panorama.hdr", "sunrise.exr", "ball.exr", "door.exr", "sofa.exr":
        write_exr(name, soft_sky(32))
    write_scene(camera(), shape("cube", place(turn_y="$frame")), path="turning.xml")
    write_png("plate.png", np.full((24, 24, 3), 128))
    write_exr("chrome.exr", np.ones((16, 16)))
    write_scene(camera(size=(24, 24)), ball(), path="head.xml")
    write_scene(camera(size=(24, 24)), ball(bsdf("subsurface")), path="skin.xml")
    write_scene(
        camera(size=(8, 8)), projector(slide=bitmap("irradiance", "$slide")), floor(), wall()
    )
    for name in "head.lmt", "still-life.lmt":
        lumat("stage", "head.xml", "--lights", 12, "--spp", 1, "-o", name)
    lumat(
        "capture",
        "builtin:room",
        "--camera",
        "8x8",
        "--projector",
        "8x8",
        "--spp",
        1,
        "-o",
        "room.lmt",
    )
    Path("stage.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n")
    Path("walk.txt").write_text("0 1.6 0\n1 1.6 0\n")
    for k in 1, 2, 3:
        write_png(f"coin 0{k}.png", np.full((4, 4, 3), 60 * k))
    Path("coin.lp").write_text("3\ncoin 01.png 1 0 1\ncoin 02.png 0 1 1\ncoin 03.png -1 0 1\n")
    draw_sphere("coin", spiral(4, 30))
    lumat("patterns", "--projector", "24x24", "-o", "photographs")
    for slide in Path("photographs").iterdir():  # A camera looks straight at it, and does not clip.
        write_exr(f"{slide.with_suffix('.exr')}", from_srgb(np.array(Image.open(slide)) / 255))
        slide.unlink()
    lumat("patterns", "--projector", "24x24", "--method", "gray", "-o", "their-slides")
    Path("their-photographs").mkdir()
    for slide in Path("their-slides").iterdir():
        write_exr(f"their-photographs/{slide.stem}.exr", np.array(Image.open(slide)) / 510)
    Path("examples").symlink_to(ROOT / "examples")


def runnable(page):
    commands = [
        block
        for block in blocks(page, "sh")
        if not re.search(
            r"^(scripts/|blender |cc |cmake |python3 -m venv|\(cd build)", block, re.MULTILINE
        )
    ]
    return commands, [block for block in blocks(page, "python") if not OTHER_HOSTS.search(block)]


def run_page(page):
    Path("bin").mkdir()
    Path("bin/lumat").symlink_to(Path(__file__).with_name("shrunk_lumat.sh"))
    commands, python = runnable(page)
    script = os.path.abspath("page.py")
    Path(script).write_text("\n".join(python))
    settings = {
        "PATH": f"{Path('bin').resolve()}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "REAL_LUMAT": str(PROGRAM),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # The same, in Open MPI 5.
    }
    preload = [f"{name}={value}" for name, value in SANITIZED_PYTHON.items()]
    printed = shell(
        "\n".join([*commands, shlex.join(["env", *preload, "python", script]), "echo finished"]),
        env=os.environ | settings,
        timeout=300,
    )
    assert printed.endswith("finished\n")


@pytest.mark.parametrize("page", [page for page in PAGES if any(runnable(page)) and page != SHOT])
def test_its_commands_run(page):
    if page == "README.md":  # Its first commands build lumat, and run this.
        lumat("demo", "--spp", 1)
    if page not in FROM_THE_DEMO:
        furnish()
    run_page(page)


@pytest.mark.long
def test_the_whole_shot_in_the_real_room():
    furnish()
    Path("living_room.obj").symlink_to(data("sets/living-room/living_room.obj"))
    Path("room.hdr").symlink_to(data("panoramas/lebombo_1k.hdr"))
    run_page(SHOT)
    shell("ffmpeg -i shot.mp4 -f rawvideo -pix_fmt rgb24 movie.rgb")
    movie = np.fromfile("movie.rgb", np.uint8).reshape(48, 24, 24, 3).astype(float)
    first, last = (np.asarray(Image.open(f"shot.00{k}.png"), float) for k in ("01", 48))
    assert abs(movie[0] - first).mean() < 0.5 * abs(last - first).mean()
    assert abs(movie[-1] - last).mean() < 0.5 * abs(last - first).mean()
    expected = read_exr("passes.0024.exr")
    assert expected[..., :3].max() > 0.1
    group = read_script("comp/relight.nk")[-1]
    assert evaluate(group, frame=24) == pytest.approx(expected, rel=5e-3, abs=2e-3)


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]
