"""Paths, turntables and numbered panoramas."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, soft_sky, write_exr
from support.program import lumat, picture, refusal
from support.rooms import BOX, commas, painted_room
from support.scenes import ball, camera, write_scene

PLACES = [(0, 1, 0), (1, 1.5, -2), (-2.5, 0.5, 3)]
ON_SET = ["--env", "room.exr", "--set", BOX, "--from", "0,1.5,0"]


@pytest.fixture(autouse=True)
def stage(in_own_folder):
    scene = write_scene(camera(size=(70, 30)), ball())
    lumat("stage", scene, "--spp", 1, "--lights", 42, "-o", "S.lmt")
    write_exr("room.exr", painted_room((0, 1.5, 0), 32))
    np.savetxt("path.txt", PLACES)


def written(pattern="out*"):
    return sorted(path.name for path in Path().glob(pattern))


def test_a_path_gives_what_its_places_give():
    lumat("relight", "S.lmt", *ON_SET, "--path", "path.txt", "-o", "out.####.exr")
    assert written() == ["out.0001.exr", "out.0002.exr", "out.0003.exr"]
    for name, place in zip(written(), PLACES, strict=True):
        alone = picture("relight", "S.lmt", *ON_SET, "--at", commas(place))
        assert read_exr(name) == pytest.approx(alone, rel=1e-6)
    assert not np.allclose(read_exr("out.0001.exr"), alone, rtol=0.05)


def test_a_set_is_localized_first_and_turned_after():
    lumat("localize", *ON_SET[1:], "--at", "1,1,-2", "-o", "there.exr")
    shown = ["--rotate", 70, "--background"]
    relit = picture("relight", "S.lmt", *ON_SET, "--at", "1,1,-2", *shown)
    assert relit == pytest.approx(picture("relight", "S.lmt", "--env", "there.exr", *shown), 0.01)


def test_a_turntable_goes_once_round():
    lit = ["relight", "S.lmt", "--env", write_exr("sky.exr", soft_sky(64)), "--background"]
    lumat(*lit, "--rotate", 10, "--turntable", 4, "-o", "out#.exr")
    for frame in range(4):
        alone = picture(*lit, "--rotate", 10 + 90 * frame)
        assert read_exr(f"out{frame + 1}.exr") == pytest.approx(alone, rel=1e-6)


def test_a_sequence_longer_than_one_pass():
    np.savetxt("path.txt", np.linspace(PLACES[0], PLACES[1], 258))
    plain = ["relight", "S.lmt", *ON_SET, "--dome-only", "--size", "7x3"]
    lumat(*plain, "--path", "path.txt", "-o", "out#.exr")
    assert len(written()) == 258
    last = picture(*plain, "--at", commas(PLACES[1]))
    assert read_exr("out258.exr") == pytest.approx(last, rel=1e-6)


@pytest.mark.parametrize("flags", [[], [*ON_SET[2:], "--at", "1,1,1"]])
def test_numbered_panoramas(flags):
    for frame in 99, 100, 101:
        write_exr(f"sky.{frame:04}.exr", np.full((8, 16), frame))
    lumat(
        "relight", "S.lmt", "--env", "sky.####.exr", *flags, "--frames", "99-101", "-o", "out#.exr"
    )
    for frame in 99, 100, 101:
        alone = picture("relight", "S.lmt", "--env", f"sky.{frame:04}.exr", *flags)
        assert alone.max() == pytest.approx(frame / 2, rel=0.05)
        assert read_exr(f"out{frame}.exr") == pytest.approx(alone, rel=1e-6)


def test_frames_number_a_path_or_pick_from_it():
    walk = ["relight", "S.lmt", *ON_SET, "--path", "path.txt"]
    lumat(*walk, "--frames", "1001-1003", "-o", "all.####.exr")
    lumat(*walk, "--frames", "2-3", "-o", "out.####.exr")
    assert written() == ["out.0002.exr", "out.0003.exr"]
    assert np.array_equal(read_exr("out.0003.exr"), read_exr("all.1003.exr"))


def test_a_path_as_a_spreadsheet_saves_it():
    lumat("relight", "S.lmt", *ON_SET, "--path", "path.txt", "-o", "clean#.exr")
    rows = [["x", "y", "z"], *([str(v) for v in place] for place in PLACES), ["", "", ""]]
    for text in (
        "\r\n".join(",".join(f'"{cell}"' for cell in row) for row in rows),
        "\n".join(";".join(row).replace(".", ",") for row in rows),
        "\n".join("\t".join(row).replace(".", ",") for row in rows),
    ):
        Path("path.txt").write_text(text, encoding="utf-8-sig")
        lumat("relight", "S.lmt", *ON_SET, "--path", "path.txt", "-o", "out#.exr")
        assert written() == ["out1.exr", "out2.exr", "out3.exr"]
        assert np.array_equal(read_exr("out3.exr"), read_exr("clean3.exr"))


@pytest.mark.parametrize("command", [["relight", "S.lmt", "--env"], ["localize"]])
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("room.exr --path path.txt -o out.exr", 2, "####"),
        ("room.exr --path path.txt --at 0,1,0 -o out#.exr", 2, "cannot go with"),
        ("room.exr --at 0,1,0 --frames 1-2 -o out#.exr", 2, "needs a sequence"),
        ("sky#.exr --at 0,1,0 -o out#.exr", 2, "--frames"),
        ("sky#.exr --at 0,1,0 --frames 3-1 -o out#.exr", 2, "1001-1100"),
        ("sky#.exr --at 0,1,0 --frames 1-2 -o out#.exr", 1, "sky2.exr: .*No such file"),
        ("room.exr --path path.txt --frames 3-4 -o out#.exr", 1, "has 3 frames"),
        ("room.exr --path short.txt -o out#.exr", 1, "short.txt:2: expected three"),
        ("room.exr --path error.txt -o out#.exr", 1, "error.txt:2: expected three"),
        ("room.exr --path empty.txt -o out#.exr", 1, "no positions"),
        ("room.exr --path leaves.txt -o out#.exr", 1, "frame 2: .*not inside"),
    ],
)
def test_a_bad_sequence_writes_nothing(command, line, status, words):
    write_exr("sky1.exr", np.ones((4, 8)))
    Path("short.txt").write_text("0 1 0\n0 1\n")
    Path("error.txt").write_text("0,1,0\n#DIV/0!,1,0\n")
    Path("empty.txt").write_text("# x y z\n")
    Path("leaves.txt").write_text("0 1 0\n0 1 9\n")
    assert re.search(words, refusal(*command, *line.split(), *ON_SET[2:], status=status))


@pytest.mark.parametrize("ending", [("out.#.exr", "--passes"), ("out.#.png", "--view", "aces")])
def test_frames_that_a_second_thread_writes_are_the_same(ending):
    command = "relight", "S.lmt", "--env", "room.exr", "--turntable", 4, "--size", "35x15", "-o"
    files = []
    for threads in 1, 2:
        lumat(*command, *ending, "--threads", threads)
        files.append([Path(name).read_bytes() for name in written()])
    assert len(set(files[0])) == 4
    assert files[0] == files[1]
