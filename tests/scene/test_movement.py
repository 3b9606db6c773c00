"""Animations, skins, morph targets and sequences."""

import os
from pathlib import Path

import numpy as np
import pytest

from support.blender import blender
from support.gltf import CORNERS, Gltf, unlit
from support.images import read_exr, write_png
from support.outlines import alpha_of, middle_and_area, overlap
from support.program import attempt, data, lumat, refusal
from support.scenes import camera, look, shape, write_scene

SMALL = "--size", "32x32", "--lights", 12, "--spp", 1
SLIDE = 0, "translation", [0, 1], [(-2, 0, 0), (2, 0, 0)]
RISE = 0, "translation", [0, 1], [(0, 0, 0), (0, 2, 0)]
GROW = 0, "scale", [0, 1], [(1, 1, 1), (3, 1, 1)]


def square():
    return Gltf().square().camera()


def found(model, *flags, frame=None):
    return pytest.approx(middle_and_area(alpha_of(model.write(), *flags, frame=frame)), abs=0.03)


def test_frames_are_at_their_times_and_the_ends_hold():
    model = square().animate(SLIDE)
    assert found(model) == (0, 0, 4)
    assert found(model, frame=6) == (-1, 0, 4)
    assert found(model, "--fps", 8, frame=6) == (1, 0, 4)
    assert found(model, frame=99) == (2, 0, 4)


def test_a_step_comes_at_its_own_frame():
    model = square().animate((0, "translation", [0, 7 / 24], SLIDE[3], "STEP"))
    assert [found(model, frame=6), found(model, frame=7)] == [(-2, 0, 4), (2, 0, 4)]


def test_a_spline_follows_its_tangents():
    keys = [(9, 9, 9), (0, 0, 0), (0, 3, 0), (0, -1, 0), (2, 0, 0), (9, 9, 9)]
    model = square().animate((0, "translation", [0, 2], keys, "CUBICSPLINE"))
    t = 0.25
    x, y = 2 * (3 * t**2 - 2 * t**3), 2 * (3 * (t**3 - 2 * t**2 + t) - (t**3 - t**2))
    assert found(model, frame=12) == (x, y, 4)


def test_a_rotation_takes_the_shorter_arc_at_an_even_pace():
    half = np.radians(160 / 2)
    turn = 0, "rotation", [0, 1], [(0, 0, 0, 1), (0, 0, -np.sin(half), -np.cos(half))]
    model = Gltf().square(POSITION=CORNERS + np.array([2, 0, 0])).camera().animate(turn)
    angle = np.radians(40)
    assert found(model, frame=6) == (2 * np.cos(angle), 2 * np.sin(angle), 4)


def test_animations_play_together_unless_they_move_one_thing():
    model = square().animate(SLIDE, name="slide").animate(RISE, name="rise").animate(GROW)
    assert found(model, frame=12) == (0, 0, 8)
    assert found(model, "--animation", "rise", frame=12) == (0, 1, 4)
    message = refusal("render", "model.gltf", "--animation", "run", "-o", "a.exr")
    assert 'no animation "run"; it has "slide", "rise", "2"' in message


def test_morph_targets_take_the_weights_of_the_mesh_the_node_or_the_frame():
    model = square()
    offsets = [np.tile(step, (4, 1)) for step in ([2, 0, 0], [0, 2, 0])]
    mesh = model.json["meshes"][0]
    mesh["primitives"][0]["targets"] = [{"POSITION": model.accessor(own)} for own in offsets]
    mesh["weights"] = [0.5, 0]
    assert found(model) == (1, 0, 4)
    model.json["nodes"][0]["weights"] = [0, -1]
    assert found(model) == (0, -2, 4)
    assert found(model.animate((0, "weights", [0, 1], [0, 0, 1, 0.5])), frame=12) == (1, 0.5, 4)


def skinned(joint=1):
    """Its right edge follows the second joint, through a second set of weights."""
    model, none = Gltf(), np.zeros((4, 4))
    on_right = (CORNERS[:, :1] > 0) * np.eye(4)[0]
    mesh = model.mesh(
        JOINTS_0=model.accessor(none, "u1"),
        WEIGHTS_0=np.eye(4)[0] - on_right,
        JOINTS_1=model.accessor(none + joint, "u2"),
        WEIGHTS_1=on_right,
    )
    model.node(mesh=mesh, skin=0, translation=[0, 3, 0]).node().node(translation=[1, 0, 0])
    inverses = np.stack([np.eye(4), np.eye(4)])
    inverses[1, 3, 0] = -1
    view = model.view(inverses.astype("f4").tobytes())
    matrices = {"bufferView": view, "componentType": 5126, "count": 2, "type": "MAT4"}
    model.add("skins", {"joints": [1, 2], "inverseBindMatrices": model.add("accessors", matrices)})
    return model.camera()


def test_a_skin_follows_its_joints_and_not_its_node():
    assert found(skinned()) == (0, 0, 4)
    stretch = 2, "translation", [0, 1], [(1, 0, 0), (3, 0, 0)]
    assert found(skinned().animate(stretch), frame=24) == (1, 0, 8)
    assert "joint 5, but its skin has 2" in refusal("render", skinned(5).write(), "-o", "a.exr")


def test_keys_that_do_not_fit_their_times_are_refused():
    model = square().animate((0, "translation", [0, 1, 2, 3], SLIDE[3])).write()
    assert "6 numbers for 4 keys" in refusal("render", model, "--frames", "1-1", "-o", "a.exr")


def test_a_mesh_in_an_xml_scene_moves():
    square().animate(SLIDE).write()
    scene = write_scene(
        camera(look((0, 0, 9), (0, 0, 0)), fov=2 * float(np.degrees(np.arctan(4 / 9)))),
        shape("obj", filename="model.gltf"),
    )
    assert middle_and_area(alpha_of(scene, frame=18)) == pytest.approx((1, 0, 4), abs=0.03)


@pytest.mark.parametrize("name", ["model.gltf", "baked.#.gltf"])
def test_a_sequence_is_framed_once(name):
    Gltf().square().animate((0, "translation", [1, 3], SLIDE[3])).write()
    for frame in 1, 2, 3:
        Gltf().square(POSITION=CORNERS + np.array([2 * frame - 4, 0, 0])).write(
            f"baked.{frame}.gltf"
        )
    frames = "--frames", "1-3", "--fps", 1
    lumat("stage", name, *SMALL, *frames, "--shard", "1/2", "-o", "S.#.lmt")
    lumat("stage", name, *SMALL, *frames, "--shard", "2/2", "-o", "S.#.lmt")
    lumat("relight", "S.#.lmt", "--frames", "1-3", "--light", "0,0,1", "-o", "a.#.exr")
    span = 6 * 1.08
    places = [middle_and_area(read_exr(f"a.{k}.exr")[..., 3], span)[0] for k in (1, 2, 3)]
    assert places == pytest.approx([-2, 0, 2], abs=0.1)


def test_a_frame_in_which_nothing_has_moved_is_copied():
    """A copy is of the file as it is, with a mark that tracing would not leave."""
    square().animate((0, "translation", [2, 3], SLIDE[3])).write()
    Path("still.1.gltf").write_bytes(Path("model.gltf").read_bytes())
    Path("still.2.gltf").write_text("{")  # So that the first run stops, and leaves its record.
    flags = "stage", "still.#.gltf", *SMALL, "--fps", 1, "--frames", "1-3", "-o", "S.#.lmt"
    Path("still.3.gltf").symlink_to("model.gltf")
    assert "frame 2" in attempt(*flags).stderr
    before, marked = os.stat("S.1.lmt"), Path("S.1.lmt").read_bytes()[:-4] + b"mark"
    Path("S.1.lmt").write_bytes(marked)
    os.utime("S.1.lmt", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("still.2.gltf").write_bytes(Path("model.gltf").read_bytes())
    lumat(*flags)
    assert Path("S.2.lmt").read_bytes() == marked
    assert not Path("S.3.lmt").read_bytes().endswith(b"mark")


def test_a_sequence_reads_its_textures_once():
    """The picture is changed behind its back, but keeps its size and its date."""
    import lumat as package

    write_png("map.bmp", np.full((2, 2, 3), 255))
    model = Gltf()
    model.square(unlit(texture=model.texture("map.bmp"))).camera().animate(SLIDE).write()
    with pytest.warns(package.LumatWarning, match="unlit"):
        scene = package.Scene("model.gltf", frames=(0, 24))
    before = os.stat("map.bmp")
    write_png("map.bmp", np.zeros((2, 2, 3)))
    os.utime("map.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))
    lit = package.render(scene.go_to(24), size=(8, 8), spp=4)
    assert lit[4, 6] == pytest.approx([1, 1, 1], abs=0.2)
    Path("model.gltf").unlink()
    with pytest.raises(package.LumatError, match="model"):
        scene.go_to(0)
    assert np.array_equal(package.render(scene, size=(8, 8), spp=4), lit)


def test_the_fox_has_three_gaits():
    fox, view = (
        data("gltf-shots/Fox.glb"),
        ("--eye", "200,40,0", "--look-at", "0,40,0", "--fov", 50),
    )
    first, survey, walk, run = (
        alpha_of(fox, *view, *choice, frame=9)
        for choice in [[], *(["--animation", name] for name in ("Survey", "Walk", "Run"))]
    )
    assert np.array_equal(first, survey)
    assert 0.4 < overlap(survey, walk) < 0.9
    assert 0.4 < overlap(walk, run) < 0.9


@pytest.mark.long
def test_an_fbx_rig_has_the_outline_that_cycles_gives_it():
    made = blender("--python-exit-code", 1, "-P", Path(__file__).with_name("blender_rig.py"))
    assert made.returncode == 0, made.stderr
    truths = {frame: read_exr(f"cycles.{frame}.exr")[..., 3] for frame in (1001, 1005, 1011)}
    for frame, truth in truths.items():
        assert overlap(alpha_of("rig.fbx", frame=frame, size="96x54"), truth) > 0.98
    assert overlap(truths[1001], truths[1011]) < 0.8


def test_formats_that_come_through_blender_name_the_script():
    Path("shot.usda").write_text("#usda 1.0\n")
    assert "blender_gltf.py" in refusal("render", "shot.usda", "-o", "a.exr")
