"""Scripts with traced light, for stills and for sequences."""

from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, read_layers, write_exr
from support.nuke_script import evaluate, file_names, numbers, read_script
from support.program import lumat, picture, refusal
from support.scenes import ball, camera, place, shape, write_scene
from support.suns import sunny

SMALL = "--lights", 12, "--spp", 2


@pytest.fixture(autouse=True)
def scene(in_own_folder):
    sunny()
    cube = shape("cube", place((0.3,) * 3, turn_y="$frame", at=(1.2, 0.5, 0)))
    write_scene(camera(size=(48, 32)), ball(), cube)
    lumat("stage", "scene.xml", "-Dframe=0", *SMALL, "-o", "S.lmt")


def near(expected):
    return pytest.approx(expected, rel=1e-3, abs=1e-5)


def files():
    return {path.name for path in Path("out").iterdir()}


def test_a_dome_only_script_has_no_traced_light():
    command = "export", "S.lmt", "--to", "nuke", "--env", "sunny.exr", "-o", "out"
    lumat(*command)
    assert "traced.exr" in files()
    lumat("import", "out", "-o", "back.lmt")
    lumat(*command, "--dome-only")
    assert "traced.exr" not in files()
    plain = picture("relight", "S.lmt", "--env", "sunny.exr", "--dome-only")
    assert evaluate(read_script("out/relight.nk")[-1]) == near(plain)

    mine = Path(write_exr("out/traced.exr", np.ones((2, 2)))).read_bytes()
    lumat(*command, "--dome-only")
    assert "kept as out/traced.kept-1.exr" in lumat(*command).stderr
    assert Path("out/traced.kept-1.exr").read_bytes() == mine


@pytest.mark.parametrize("flags", [(), ("--dome-only",)])
def test_the_ground_leaves_the_picture_and_its_shadow_is_a_layer(flags):
    lumat("stage", "scene.xml", "-Dframe=0", *SMALL, "--ground", 0, "-o", "G.lmt")
    lumat("export", "G.lmt", "--to", "nuke", "--env", "sunny.exr", *flags, "-o", "out")
    group = read_script("out/relight.nk")[-1]
    assert evaluate(group) == near(picture("relight", "G.lmt", "--env", "sunny.exr", *flags))
    assert evaluate(group, layer="shadow") == near(read_layers("picture.exr")["shadow"])
    assert "ground" in lumat("export", "G.lmt", "--to", "exr", "-o", "out").stderr


def test_each_frame_of_a_shot_is_what_relight_gives():
    lumat("stage", "scene.xml", "--frames", "30-32", *SMALL, "-o", "S.##.lmt")
    Path("walk.txt").write_text("0 1 0 40\n1 1.5 -2 -70\n1 1.5 -1 0\n")
    for frame in 30, 31, 32:
        write_exr(f"sky.{frame}.exr", read_exr("sunny.exr") * (frame - 29))
    on_set = "--set", "box:6,3,8", "--from", "0,1.5,0", "--path", "walk.txt", "--scale", 0.2
    shot = "S.##.lmt", "--frames", "30-32", "--env", "sky.##.exr", *on_set, "--heading", 5
    lumat("export", "S.lmt", "--to", "nuke", "-o", "out")
    assert "rename" not in lumat("export", *shot, "--to", "nuke", "-o", "out").stderr
    assert len(files()) == 3 * (12 + 1) + 4
    lumat("relight", *shot, "-o", "a.##.exr")
    root, _, panorama, _, group = read_script("out/relight.nk")
    for frame in 30, 31, 32:
        assert evaluate(group, frame=frame) == near(read_exr(f"a.{frame}.exr"))
    assert (root.knobs["first_frame"], panorama.knobs["last"]) == ("30", "32")
    assert file_names([panorama.knobs["file"], group.knobs["stage"]]) == [
        str(Path(name).resolve()) for name in ("sky.##.exr", "S.##.lmt")
    ]
    assert numbers(group.knobs["rotation"], 31) == [65]
    assert numbers(group.knobs["subject_at"], 31) == [1, 1.5, -2]
    assert group.knobs["live"] == "false"

    lumat("stage", "scene.xml", "-Dframe=0", "--size", "8x8", *SMALL, "-o", "S.32.lmt")
    assert "S.32.lmt differs" in refusal("export", *shot, "-q", "--to", "nuke", "-o", "out")
    Path("S.31.lmt").unlink()
    assert "S.31.lmt" in refusal("export", *shot, "-q", "--to", "nuke", "-o", "new")
    assert "--frames" in refusal("export", "S.##.lmt", "--to", "nuke", "-o", "new", status=2)


def test_a_turntable_shares_its_basis_images():
    shot = "S.lmt", "--env", "sunny.exr", "--turntable", 3
    lumat("export", *shot, "--to", "nuke", "-o", "out")
    assert len(files()) == 12 + 3 + 4
    lumat("relight", *shot, "-o", "a.#.exr")
    assert evaluate(read_script("out/relight.nk")[-1], frame=2) == near(read_exr("a.2.exr"))
