"""examples/blender_stage.py, in Blender."""

import os
import subprocess
from pathlib import Path

import pytest

from support.images import read_exr, soft_sky, write_exr
from support.program import PROGRAM, ROOT, lumat, picture
from support.quality import assert_matches


def blender(*words):
    """Debian's Blender takes the first Python on the path for its own. $LUMAT_BLENDER names
    another program."""
    path = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin", "PWD": os.getcwd()}
    command = [
        os.environ.get("LUMAT_BLENDER", "blender"),
        "--factory-startup",
        "-b",
        *map(str, words),
    ]
    return subprocess.run(command, env=os.environ | path, capture_output=True, text=True)


@pytest.mark.long
def test_a_panorama_lights_the_stage_as_it_lights_the_scene_in_blender():
    write_exr("sky.exr", soft_sky(128))
    made = blender("--python-exit-code", 1, "-P", Path(__file__).with_name("blender_scene.py"))
    assert made.returncode == 0, made.stderr
    script = "scene.blend", "-P", ROOT / "examples/blender_stage.py", "--"
    staged = blender(*script, "a #folder")
    assert staged.returncode == 0, staged.stdout + staged.stderr
    lumat("import", "a #folder/dome.lp", "-o", "S.lmt")

    relight, truth = ("relight", "S.lmt", "--env", "sky.exr"), read_exr("cycles.exr")
    wrong = {"turned": picture(*relight, "--rotate", 90)}
    assert_matches(picture(*relight), truth, 35, 0.02, where=truth[..., 3] > 0, wrong=wrong)
    assert blender(*script, "other", "--lights", 13).returncode == 1


def test_any_failure_exits_with_1():
    broken = (ROOT / "examples/blender_stage.py").read_text().replace('"CYCLES"', '"NO_ENGINE"')
    Path("broken.py").write_text(broken)
    result = blender("-P", "broken.py", "--", "basis", "--lights", 12)
    assert (result.returncode, "NO_ENGINE" in result.stderr) == (1, True)
