"""A program of the user's as the rig."""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from support.images import write_exr
from support.manual import write_program
from support.program import PROGRAM, ROOT, as_json, attempt, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import ball, bitmap, camera, floor, projector, wall, write_scene

FIELDS = ["--camera-fov", 40, "--projector-fov", 30]


@pytest.fixture
def rig():
    """A script that logs its calls, and that breaks down at the one which `fuse` names."""
    scene = write_scene(camera(size=(20, 15)), projector(fov=30.0), floor(), wall(), ball())
    lumat("capture", scene, "--projector", "12x8", "--spp", 8, "-o", "true.lmt")
    Path("rig.sh").write_text(
        'echo "$1" >>calls\n'
        'if [ -f fuse ] && [ "$(wc -l <calls)" = "$(cat fuse)" ]; then\n'
        '    echo half >"$2"; . ./breakdown\n'
        "fi\n"
        f'exec {shlex.quote(str(PROGRAM))} relight true.lmt --pattern "$1" -o "$2"\n'
    )
    return ["capture", "--rig-command", "sh rig.sh", "--projector", "12x8", *FIELDS]


def calls():
    return len(Path("calls").read_text().splitlines())


@pytest.mark.parametrize(
    ("method", "breakdown"), [("adaptive", "exit 3"), ("gray", "kill -9 $PPID; exit")]
)
def test_an_interrupted_capture_resumes_without_retaking_photographs(rig, method, breakdown):
    Path("fuse").write_text("11")
    Path("breakdown").write_text(breakdown)
    command = [*rig, "--method", method, "-o", "T.lmt"]
    result = attempt(*command)
    assert result.returncode != 0
    assert not Path("T.lmt").exists()
    if breakdown == "exit 3":
        assert 'photograph 10, the rig command "sh rig.sh" exited with status 3' in result.stderr

    lumat(*command)
    assert calls() == as_json("info", "T.lmt")["patterns"] + 1
    assert not list(Path().glob("T.lmt.photos/*.exr"))
    lumat("capture", "true.lmt", "--method", method, "-o", "direct.lmt")
    assert picture("dual", "T.lmt") == pytest.approx(
        picture("dual", "direct.lmt"), rel=1e-5, abs=1e-7
    )


def test_paths_stay_text_and_photographs_can_be_kept(rig):
    folder = "-a b; $(touch oops) 'é\""
    lumat(*rig, "--method", "gray", f"--keep-photos={folder}", "-o", "T.lmt")
    assert len(list(Path(folder).iterdir())) == 2 * calls() == 32
    assert not Path("oops").exists()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("true", "did not write"),
        ("no-such-camera 2>/dev/null", "status 127"),
        ("sh -c 'echo text >$1'", "new.exr: not a"),
    ],
)
def test_a_failing_command_is_named(command, words):
    result = attempt("capture", "--rig-command", command, "--projector", "8x8", "-o", "T.lmt")
    assert result.returncode == 1
    assert words in result.stderr
    assert not Path("T.lmt").exists()


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("", "one of"),
        ("--photos a", "--projector"),
        ("builtin:room --photos a --projector 4x4", "one of"),
        ("--photos a --projector 4x4 --noise 0.1", "needs a scene"),
        ("--photos a --projector 4x4 --method trace", "needs a scene"),
        ("--photos a --projector 4x4 --camera-fov 30", "needs --projector-fov"),
        ("--photos a --projector 4x4 --order backwards", "--order"),
        ("builtin:room --noise 0.01", "--method"),
        ("builtin:room --method hybrid --rig dream", "--rig"),
        ("builtin:room --method hybrid --threshold 0.1", "adaptive"),
    ],
)
def test_options_that_do_not_go_together(line, word):
    assert word in refusal("capture", *line.split(), "-o", "T.lmt", status=2)


def test_mitsuba_as_the_rig():
    slide = bitmap("irradiance", "$slide", filter_type="nearest")
    things = [camera(size=(32, 24)), floor(), wall(), ball()]
    write_scene(*things, projector(slide=slide, fov=30.0), path="for-mitsuba.xml")
    example = shlex.join([sys.executable, str(ROOT / "examples/mitsuba_rig.py"), "for-mitsuba.xml"])
    lumat(
        "capture",
        "--rig-command",
        example,
        "--projector",
        "6x4",
        "--method",
        "brute",
        *FIELDS,
        "-o",
        "T.lmt",
    )
    truth = picture(
        "render",
        write_scene(*things, projector(fov=30.0)),
        "--swap",
        "--size",
        "6x4",
        "--spp",
        4096,
    )
    assert_matches(picture("dual", "T.lmt"), truth, 40)


def test_photographs_with_the_lens_cap_on_are_retaken(rig):
    Path("capped.sh").write_text('[ -f cap ] && cp dark.exr "$2" || sh rig.sh "$@"\n')
    write_exr("dark.exr", np.zeros((15, 20)))
    command = "capture", "--rig-command", "sh capped.sh", *rig[3:], "-o", "T.lmt"
    Path("cap").touch()
    assert "lens is covered" in attempt(*command, "--method", "gray").stderr
    Path("cap").unlink()
    assert lumat(*command, "--method", "gray").stderr == ""
    assert calls() == 16
    assert not Path("T.lmt.photos").exists()


def test_a_kept_folder_is_reused_with_a_warning_and_by_one_job_at_a_time(rig):
    command = *rig, "--method", "gray", "--keep-photos", "kept", "-o", "T.lmt"
    Path("kept").mkdir()
    Path("kept/new.exr").write_text("mine")
    Path("fuse").write_text("3")
    Path("breakdown").write_text(
        f"{shlex.join(map(str, [PROGRAM, *command[:-1], 'U.lmt']))} 2>second\n"
    )
    assert lumat(*command).stderr == ""
    assert "another capture is using this folder" in Path("second").read_text()
    assert "16 of the 16 photographs were reused from kept; to retake" in lumat(*command).stderr
    assert (calls(), Path("kept/new.exr").read_text()) == (16, "mine")


GPHOTO2 = """#!/bin/sh
# Takes only the options that gphoto2's manual gives.
case "$*" in
"--get-config shutterspeed") printf 'Current: 1/8\\nChoice: 0 bulb\\nChoice: 1 0.5\\n'
    printf 'Choice: 2 0.1250s\\nChoice: 3 1/15\\nChoice: 4 1/30\\nEND\\n' ;;
"--set-config-value shutterspeed="*) echo "$2" >>"$HOME/speeds" ;;
"--capture-image-and-download --filename photograph.%C")
    until [ -s "$HOME/screen" ]; do sleep 0.01; done; mv "$HOME/screen" photograph.png ;;
*) exit 1 ;;
esac
"""
FEH = '#!/bin/sh\ncp "$5" "$HOME/next" && mv "$HOME/next" "$HOME/screen" && exec sleep 60\n'


def test_the_gphoto2_example_drives_a_stand_in():
    write_program("bin/gphoto2", GPHOTO2)
    write_program("bin/feh", FEH)
    example = [sys.executable, str(ROOT / "examples/gphoto2_rig.py"), "--wait=0", "--shutter=1/8"]
    settings = {"HOME": os.getcwd(), "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    flags = "--projector", "2x1", "--method", "brute", "--brackets", 3, "-o", "T.lmt"
    lumat("capture", "--rig-command", shlex.join(example), *flags, env=os.environ | settings)
    speeds = [line.split("=")[1] for line in Path("speeds").read_text().split()]
    assert speeds == ["1/30", "0.1250s", "0.5"] * 4
    seen = picture("relight", "T.lmt", "--pattern", write_exr("left.exr", [[1, 0]]))
    assert seen[0, 0, 0] > 0.9
    assert seen[0, 1, 0] == 0


def test_a_failed_check_keeps_the_older_file_and_every_photograph(rig):
    Path("saturating.sh").write_text(
        f'echo >>calls; {shlex.quote(str(PROGRAM))} relight true.lmt --pattern "$1" '
        '--exposure "$(cat stops)" -o seen.png && mv seen.png "$2"'
    )
    command = *rig[:2], "sh saturating.sh", *rig[3:], "-o", "T.lmt"
    Path("stops").write_text("4")
    Path("T.lmt").write_text("older")
    failed = attempt(*command, "-q")
    assert failed.returncode == 1
    assert re.search(r"on saturation.*T.lmt.photos.*--no-strict", failed.stderr)
    assert Path("T.lmt").read_text() == "older"
    taken = calls()
    assert len(list(Path("T.lmt.photos").glob("*.exr"))) == taken

    lumat(*command, "--no-strict")
    assert (calls(), as_json("info", "T.lmt")["fault"]) == (taken, "saturation")
    assert attempt(*command).returncode == 1
    assert len(list(Path("T.lmt.photos").glob("*.exr*"))) == calls() == 2 * taken

    Path("stops").write_text("-3")
    lumat(*command)
    assert not Path("T.lmt.photos").exists()
