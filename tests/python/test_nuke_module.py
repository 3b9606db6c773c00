"""lumat_nuke, against a stand-in for Nuke."""

import ast
import importlib
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from support.colour import converted
from support.images import read_exr, soft_sky, write_exr
from support.nuke_script import ACES_PROJECT, read_script
from support.nuke_stand_in import Knob, Node, Nuke, shown_by
from support.program import ROOT, as_json, lumat, picture
from support.scenes import ball, camera, place, shape, write_scene
from support.suns import sunny

SKY = soft_sky(64)


@pytest.fixture
def nuke(monkeypatch):
    monkeypatch.setitem(sys.modules, "nuke", Nuke())
    monkeypatch.delitem(sys.modules, "lumat_nuke", raising=False)
    importlib.import_module("lumat_nuke")
    return sys.modules["nuke"]


@pytest.fixture
def group(nuke):
    lumat("stage", write_scene(camera(), ball()), "--lights", 42, "--spp", 1, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "nuke", "-o", "out")
    return nuke.load(read_script("out/relight.nk")[0])


def weights_in(group, frame=1):
    return np.array(
        [
            node["value"].getValueAt(frame)[:3]
            for name, node in group.children.items()
            if name.startswith("weight")
        ]
    )


def expected(pixels, *options):
    lights = as_json("weights", write_exr("sky.exr", pixels), "--stage", "S.lmt", *options)[
        "lights"
    ]
    return pytest.approx(np.array([light["weight"] for light in lights]), rel=1e-6)


def test_it_follows_the_input_the_rotation_and_the_frame(nuke, group):
    nuke.add(Node(nuke, "Group", "other"))
    nuke.idle()
    assert (weights_in(group) == 1).all()
    names = set(group.children)

    source = nuke.source(lambda frame: SKY**frame)
    group.setInput(0, Node(nuke, "Dot", "Dot1", [source]))
    nuke.idle()
    assert weights_in(group) == expected(SKY)
    group["rotation"].setValue(75.0)
    nuke.idle()
    assert weights_in(group) == expected(SKY, "--rotate", 75)
    assert nuke.renders == 1

    nuke.current_frame = 2
    nuke.idle()
    assert weights_in(group) == expected(SKY**2, "--rotate", 75)
    source["pixels"].setValue(1e5 * SKY[::-1])
    nuke.idle()
    assert weights_in(group) == expected(1e5 * SKY[::-1], "--rotate", 75)
    assert set(group.children) == names


def test_with_a_set_it_localizes_first_and_a_failure_shows_on_the_node(nuke, group):
    group.setInput(0, nuke.source(SKY))
    for name, value in (
        ("shot_from", [0, 1, 0]),
        ("shot_turn", 50.0),
        ("subject_at", [1, 2, 3]),
        ("rotation", 20.0),
        ("set_mesh", "box:6,3,8"),
    ):
        group[name].setValue(value)
    nuke.idle()
    localized = expected(
        SKY, "--set", "box:6,3,8", "--from", "0,1,0,50", "--at", "1,2,3", "--rotate", 20
    )
    assert weights_in(group) == localized

    group["set_mesh"].setValue("<b>[exit].obj")
    nuke.idle()
    assert "No such file" in group["label"].value()
    assert not set("<[") & set(group["label"].value())
    assert weights_in(group) == localized
    group["set_mesh"].setValue("")
    nuke.idle()
    assert group["label"].value() == ""
    assert weights_in(group) == expected(SKY, "--rotate", 20)


def test_baked_keys_stand_until_it_is_live_again(nuke, group):
    module = sys.modules["lumat_nuke"]
    nuke.answer = "3-5"
    module.ask_and_bake(group)
    assert "nothing is connected" in nuke.messages[0]

    group.setInput(0, nuke.source(lambda frame: frame * SKY))
    group["rotation"].setValue(lambda frame: 10.0 * frame)
    nuke.idle()
    module.ask_and_bake(group)
    nuke.idle()
    assert list(group.node("weight_0001")["value"].animation(0)) == [3, 4, 5]
    for frame in 3, 4, 5:
        assert weights_in(group, frame) == expected(frame * SKY, "--rotate", 10 * frame)

    group["live"].setValue(True)
    nuke.idle()
    assert weights_in(group, 4) == expected(SKY, "--rotate", 10)


def test_the_update_button_reads_the_set_afresh_even_when_it_is_not_live(nuke, group):
    script = Path("out/relight.nk").read_text()
    button = re.search(r'\{22 update .* T "(.*)"\}', script)[1]
    group.setInput(0, nuke.source(SKY))
    for name, value in ("live", False), ("set_mesh", "set.obj"), ("subject_at", [0, 1, 1]):
        group[name].setValue(value)
    for depth in 2, 1:
        Path("set.obj").write_text(f"v -9 -{depth} -9\nv 9 -2 -9\nv 0 -{depth} 9\nf 1 2 3\n")
        exec(button, {"nuke": SimpleNamespace(thisNode=lambda: group)})
        nuke.idle()
        on_set = "--set", "set.obj", "--from", "0,0,0", "--at", "0,1,1"
        assert weights_in(group) == expected(SKY, *on_set)


def test_it_follows_a_renamed_group_and_starts_no_thread_on_a_farm(nuke, group):
    group.setInput(0, nuke.source(SKY))
    group.name = "key"
    nuke.groups = {"key": group}
    nuke.edited.add(group)
    nuke.idle()
    assert weights_in(group) == expected(SKY)

    module = importlib.reload(sys.modules["lumat_nuke"])
    nuke.GUI = False
    nuke.add(group)
    assert module.watcher == []


def test_it_needs_only_the_standard_library_of_nuke_13():
    files = ROOT / "python/lumat_nuke.py", *(ROOT / "python/lumat_binding").glob("*.py")
    nodes = [n for f in files for n in ast.walk(ast.parse(f.read_text(), feature_version=(3, 7)))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    assert imported - sys.stdlib_module_names == {"nuke", "lumat_binding", "lumat_binding.c"}


def test_an_aces_projects_input_is_converted_to_the_stages_space(nuke, group):
    group.setInput(0, nuke.source(lambda _: converted(SKY, "ACEScg")))
    nuke.idle()
    nuke.project = ACES_PROJECT
    nuke.idle()
    assert weights_in(group) == pytest.approx(expected(SKY).expected, abs=1e-3)


def test_a_group_from_version_0_1_still_follows_its_aces_knob(nuke, group):
    del group.children["from_project"]
    group.knobs["aces"] = Knob(nuke, group, "aces", True)
    group.setInput(0, nuke.source(lambda _: converted(SKY, "ACEScg")))
    nuke.idle()
    assert weights_in(group) == pytest.approx(expected(SKY).expected, abs=1e-3)


def relit(*command):
    return pytest.approx(picture("relight", *command)[..., :3], rel=2e-3, abs=1e-4)


def test_it_is_sharp_as_exported_plain_while_live_and_sharp_after_update(nuke, group):
    lumat("export", "S.lmt", "--to", "nuke", "--env", sunny(), "-o", "out")
    group = nuke.load(read_script("out/relight.nk")[-1])
    group.setInput(0, nuke.source(read_exr("sunny.exr")))
    nuke.idle()
    lighting = "S.lmt", "--env", "sunny.exr"
    assert (
        shown_by(group, 1)
        == relit(*lighting)
        != picture("relight", *lighting, "--dome-only")[..., :3]
    )
    group["rotation"].setValue(40.0)
    nuke.idle()
    assert shown_by(group, 1) == relit(*lighting, "--rotate", 40, "--dome-only")

    Path("[a] $b").mkdir()
    group["lumat_folder"].setValue(r"\[a\] \$b")
    sys.modules["lumat_nuke"].press_update(group)
    nuke.current_frame = 9
    nuke.idle()
    assert group.node("traced")["file"].value().startswith(r"\[a\] \$b/")
    assert shown_by(group, 9) == relit(*lighting, "--rotate", 40)

    group["rotation"].setValue(80.0)
    group["stage"].setValue("gone.lmt")
    sys.modules["lumat_nuke"].press_update(group)
    assert "gone.lmt" in group["label"].value()
    assert shown_by(group, 9) == relit(*lighting, "--rotate", 80, "--dome-only")


def test_baking_traces_each_stage_of_a_sequence(nuke):
    write_scene(camera(), ball(), shape("cube", place((0.3,) * 3, turn_y="$frame", at=(1, 1, 0))))
    frames = "--frames", "20-22"
    lumat("stage", "scene.xml", *frames, "--lights", 12, "--spp", 1, "-o", "S.####.lmt")
    lumat("export", "S.####.lmt", *frames, "--to", "nuke", "-o", "out")
    group = nuke.load(read_script("out/relight.nk")[-1])
    group.setInput(0, nuke.source(read_exr(sunny())))
    group["rotation"].setValue(lambda frame: 10.0 * frame)
    for name, value in ("set_mesh", "box:9,9,9"), ("shot_from", [0, 1, 0]), ("scale", 0.5):
        group[name].setValue(value)
    group["subject_at"].setValue([0, 2, 0])
    on_set = "--set", "box:9,9,9", "--from", "0,1,0", "--at", "0,2,0", "--scale", 0.5
    sys.modules["lumat_nuke"].bake(group, 20, 21)
    for frame in 20, 21:
        command = f"S.00{frame}.lmt", "--env", "sunny.exr", *on_set, "--rotate", 10 * frame
        assert shown_by(group, frame) == relit(*command)
    assert group.node("sharp")["disable"].getValueAt(22)


def test_a_lightings_lamps_stay_when_the_group_updates(nuke, group):
    lamp = ["--light", "1,2,3,2,1,0.5"]
    lumat("export", "S.lmt", "--to", "nuke", *lamp, "-o", "lamp")
    group = nuke.load(read_script("lamp/relight.nk")[0])
    group.setInput(0, nuke.source(SKY))
    group["rotation"].setValue(75.0)
    nuke.idle()
    assert weights_in(group) == expected(SKY, *lamp, "--rotate", 75)
