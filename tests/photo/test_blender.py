"""examples/blender_stage.py, in Blender."""

from pathlib import Path

import pytest

from support.blender import blender
from support.images import psnr, read_exr, soft_sky, write_exr
from support.program import ROOT, lumat, picture
from support.quality import assert_matches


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
    wrong, turned = {"not turned": picture(*relight)}, picture(*relight, "--rotate", 90)
    assert_matches(turned, truth, 35, 0.02, where=truth[..., 3] > 0, wrong=wrong)

    lighting = "--env", "sky.exr", "--background"
    through_gltf = picture("render", "scene.glb", *lighting, "--size", "96x72", "--spp", 256)
    assert psnr(picture("relight", "S.lmt", *lighting), through_gltf) > 28
    assert blender(*script, "other", "--lights", 13).returncode == 1


def test_any_failure_exits_with_1():
    broken = (ROOT / "examples/blender_stage.py").read_text().replace('"CYCLES"', '"NO_ENGINE"')
    Path("broken.py").write_text(broken)
    result = blender("-P", "broken.py", "--", "basis", "--lights", 12)
    assert (result.returncode, "NO_ENGINE" in result.stderr) == (1, True)
