"""Sequences of stages, headings, and a set that is turned or in several files."""

from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, soft_sky, write_exr
from support.program import as_json, attempt, lumat, picture, refusal
from support.scenes import ball, camera, place, shape, write_scene

SMALL = "--lights", 12, "--spp", 2
ROOM = "--env", "sky.exr", "--set", "box:6,3,8"


@pytest.fixture(autouse=True)
def scene(in_own_folder):
    write_exr("sky.exr", soft_sky(64))
    cube = shape("cube", place((0.3, 0.3, 0.3), turn_y="$frame", at=(1.2, 0.5, 0)))
    write_scene(camera(size=(48, 32)), ball(), cube)


def still(frame):
    lumat("stage", "scene.xml", f"-Dframe={frame}", *SMALL, "-o", "still.lmt")
    return Path("still.lmt").read_bytes()


def test_each_frame_is_the_still_of_its_pose_and_shards_take_whole_frames():
    command = "stage", "scene.xml", "--frames", "19-21", *SMALL, "-o", "S.####.lmt"
    lumat(*command, "--shard", "1/2")
    assert sorted(path.name for path in Path().glob("S.*")) == ["S.0019.lmt", "S.0021.lmt"]
    lumat(*command, "--shard", "2/2")
    made = [Path(f"S.00{frame}.lmt").read_bytes() for frame in (19, 20, 21)]
    assert made == [still(frame) for frame in (19, 20, 21)]
    assert len(set(made)) == 3


def write_mesh(name, height):
    Path(name).write_text(f"v -1 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")


def test_a_sequence_resumes_and_remakes_only_what_has_changed():
    write_scene(camera(size=(16, 16)), shape("obj", filename="m$frame.obj"))
    command = "stage", "scene.xml", "--frames", "08-10", *SMALL, "-o", "S.#.lmt"
    write_mesh("m08.obj", 1)
    write_mesh("m09.obj", 1)
    assert "frame 10: " in attempt(*command).stderr
    times = {k: Path(f"S.{k}.lmt").stat().st_mtime_ns for k in (8, 9)}
    write_mesh("m09.obj", 2)
    write_mesh("m10.obj", 3)
    lumat(*command)
    assert [Path(f"S.{k}.lmt").stat().st_mtime_ns == times[k] for k in times] == [True, False]
    assert Path("S.9.lmt").read_bytes() == still("09")
    assert not list(Path().glob("*.done"))


@pytest.mark.parametrize(
    "setting", ["--colour-space=acescg", "--seed=2", "--no-denoise", "--dome-only", "--psnr=40"]
)
def test_every_setting_counts_in_resuming(setting):
    write_scene(camera(size=(16, 16)), shape("obj", filename="m$frame.obj"))
    command = "stage", "scene.xml", "--frames", "1-2", *SMALL, "-o"
    write_mesh("m1.obj", 1)
    assert "frame 2: " in attempt(*command, "S.#.lmt").stderr
    write_mesh("m2.obj", 2)
    lumat(*command, "S.#.lmt", setting)
    lumat(*command, "fresh.#.lmt", setting)
    assert Path("S.1.lmt").read_bytes() == Path("fresh.1.lmt").read_bytes()


def test_numbered_files_and_a_still_subject_that_does_not_flicker():
    for frame in 1, 2:
        write_scene(camera(size=(24, 16)), ball(), path=f"pose{frame}.xml")
        write_mesh(f"m{frame}.obj", frame)
    lumat("stage", "pose#.xml", "--frames", "1-2", *SMALL, "-o", "S.#.lmt")
    lighting = "--env", "sky.exr", "--light", "1,2,3,1,1,1,5"
    lumat("relight", "S.#.lmt", "--frames", "1-2", *lighting, "-o", "a.#.exr")
    assert np.array_equal(read_exr("a.1.exr"), read_exr("a.2.exr"))
    meshes = "stage", "m#.obj", "--size", "8x8", *SMALL, "-o", "M.#.lmt"
    assert "warning" not in lumat(*meshes, "--frames", "1-2").stderr
    assert "m3.obj: cannot open" in refusal(*meshes, "-q", "--frames", "1-3")
    assert "--frames" in refusal(*meshes, status=2)
    assert "no $frame" in refusal("stage", "pose1.xml", "--frames", "1-2", "-o", "N.#.lmt")
    assert "####" in refusal("stage", "scene.xml", "--frames", "1-2", "-o", "N.lmt", status=2)


def test_stages_panoramas_a_path_and_headings_go_in_step():
    lumat("stage", "scene.xml", "--frames", "30-31", *SMALL, "-o", "S.##.lmt")
    Path("walk.txt").write_text("x y z heading\n0 1 0 40\n1 1.5 -2 -70\n")
    for frame in 30, 31:
        write_exr(f"sky.{frame}.exr", soft_sky(64) ** (frame - 29))
    on_set = "--set", "box:6,3,8", "--from", "0,1.5,0", "--background"
    command = "relight", "S.##.lmt", "--env", "sky.##.exr", *on_set, "--path", "walk.txt"
    lumat(*command, "--frames", "30-31", "--heading", 10, "-o", "a.##.exr")
    for frame, at, turn in (30, "0,1,0", -50), (31, "1,1.5,-2", 60):
        alone = f"S.{frame}.lmt", "--env", f"sky.{frame}.exr", *on_set, "--at", at
        assert np.array_equal(
            read_exr(f"a.{frame}.exr"), picture("relight", *alone, "--rotate", turn)
        )

    Path("S.31.lmt").unlink()
    assert "S.31.lmt" in refusal(*command, "--frames", "30-31", "-o", "b.##.exr")
    Path("walk.txt").write_text("0 1 0 40\n1 1.5 -2\n")
    assert "walk.txt:2" in refusal(*command, "--frames", "30-31", "-o", "b.##.exr")
    assert "--frames" in refusal(
        "relight", "S.##.lmt", "--light", "0,1,0", "-o", "b.#.exr", status=2
    )


def weights(*options):
    lights = as_json("weights", *options, "--at", "1,1,-2")["lights"]
    return np.array([light["weight"] for light in lights])


def test_a_panorama_is_turned_to_fit_the_set():
    lumat("panorama", "sky.exr", "--rotate", 90, "-o", "turned.exr")
    expected = weights("turned.exr", "--set", "box:6,3,8", "--from", "2,1,0")
    found = weights("sky.exr", "--set", "box:6,3,8", "--from", "2,1,0,90")
    assert found == pytest.approx(expected, rel=1e-3)
    assert found != pytest.approx(weights(*ROOM[1:], "--from", "2,1,0", "--rotate", 90), rel=0.1)


def test_a_set_may_be_several_files():
    floor, wall = "v -9 0 -9\nv 9 0 -9\nv 0 0 9\n", "v -9 0 -3\nv 9 0 -3\nv 0 9 -3\n"
    Path("floor.obj").write_text(f"{floor}f 1 2 3\n")
    Path("wall.obj").write_text(f"{wall}f 1 2 3\n")
    Path("both.obj").write_text(f"{floor}{wall}f 1 2 3\nf 4 5 6\n")
    shot = "sky.exr", "--from", "0,2,1"
    found = weights(*shot, "--set", "floor.obj", "--set", "wall.obj")
    assert found == pytest.approx(weights(*shot, "--set", "both.obj"), rel=1e-4)
    assert found != pytest.approx(weights(*shot, "--set", "wall.obj"), rel=0.02)
