"""Lamps, and the scene in a stage, on the command line."""

import numpy as np
import pytest

from support.images import read_exr, write_exr
from support.program import as_json, lumat, picture


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    path = tmp_path_factory.mktemp("lamps") / "S.lmt"
    lumat("stage", "builtin:still-life", "--size", "24x16", "--lights", 42, "--spp", 2, "-o", path)
    return path


def product(stage, *options):
    return picture("relight", stage, "--dome-only", *options)[..., :3]


def test_lamps_have_colours_and_add_to_a_panorama(stage):
    write_exr("sky.exr", np.full((8, 16, 3), 0.1, np.float32))
    sky, key, fill = ["--env", "sky.exr"], ["--light", "1,2,3"], ["--light", "-2,1,1"]
    parts = product(stage, *sky) + product(stage, *key) + product(stage, *fill) * [2, 0.5, 0]
    together = product(stage, *sky, *key, "--light", "-2,1,1,2,0.5,0")
    assert np.allclose(together, parts, atol=1e-5)


def test_lamps_turn(stage):
    turned = product(stage, "--light", "0,1,-1")
    assert not np.allclose(product(stage, "--light", "1,1,0"), turned, atol=0.01)
    assert np.allclose(product(stage, "--light", "1,1,0", "--rotate", 90), turned, atol=1e-4)
    lumat("relight", stage, "--dome-only", "--light", "1,1,0", "--turntable", 4, "-o", "#.exr")
    assert np.allclose(read_exr("2.exr")[..., :3], turned, atol=1e-4)


def test_info_says_what_a_stage_gives_away(stage):
    assert as_json("info", stage)["scene_bytes"] > 0
    assert "contains the scene's meshes and textures" in lumat("info", stage).stdout
    lumat("compress", stage, "--dome-only", "-o", "plain.lmt")
    assert as_json("info", "plain.lmt")["scene_bytes"] == 0
    assert "meshes" not in lumat("info", "plain.lmt").stdout
