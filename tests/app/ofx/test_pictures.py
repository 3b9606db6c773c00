"""The OpenFX node's pictures, through a strict host, against those of `lumat relight`."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.images import psnr, read_exr, read_layers, soft_sky, write_exr
from support.nuke_script import file_names, numbers, read_script
from support.ofx_host import Picture
from support.ofx_rules import UNPREMULTIPLIED
from support.program import lumat, picture
from support.quality import assert_matches
from support.scenes import camera, place, shape, write_scene

SUN = "--env", "sun.exr"


def relit(*flags, stage="S.lmt"):
    return picture("relight", stage, *flags)


def assert_same(found, expected):
    assert found.shape == (*expected.shape[:2], 4)
    assert_matches(found, expected, 60, 1e-4)
    assert found[..., 3] == pytest.approx(
        expected[..., 3] if expected.shape[2] == 4 else 1, abs=1e-6
    )


@pytest.mark.parametrize("host", [{}, {"is_top_down": True}], indirect=True)
@pytest.mark.parametrize("context", ["General", "Filter"])
def test_a_turned_hdr_and_a_window_of_it(host, context):
    node = host.node(context, stage="S.lmt", Source=read_exr("sun.exr"), rotation=lambda t: 35 * t)
    expected = relit(*SUN, "--rotate", 70)
    assert_same(node.render(2), expected)
    assert np.array_equal(node.render(2, window=(5, 3, 30, 20)), node.render(2)[10:27, 5:30])
    assert_same(node.set(background=1).render(3), relit(*SUN, "--rotate", 105, "--background"))
    assert node.note == ""
    assert node.preferences["OfxImageEffectFrameVarying"] == [1]


def test_an_hdr_that_changes_in_every_frame(host):
    def hdr(time):
        whole = np.roll(read_exr("sun.exr"), 9 * int(time), axis=1) * [1, time / 2, 1]
        return whole[:: 1 + (time == 4), :: 1 + (time == 4)]

    node = host.node(stage="S.lmt", Source=hdr)
    for time in 1, 3, 2, 4, 1:
        assert_same(node.render(time), relit("--env", write_exr("now.exr", hdr(time))))


@pytest.mark.parametrize("scale", [0, 0.7])
def test_a_set(host, scale):
    node = host.node(stage="S.lmt", Source=read_exr("sun.exr"), set_mesh="box:8,5,8")
    node.set(shot_from=(0, 2, 1), shot_turn=20, subject_at=lambda t: (t, 1, -1), set_scale=scale)
    placed = "--set", "box:8,5,8", "--from", "0,2,1,20", *(["--scale", scale] if scale else [])
    for time in 1, 2:
        assert_same(node.render(time), relit(*SUN, *placed, "--at", f"{time},1,-1"))


def test_a_plate_takes_the_shadow_but_not_the_exposure(host):
    plate = read_exr("plate.exr")
    node = host.node(stage="S.lmt", Source=read_exr("sun.exr"), Plate=plate)
    assert_same(node.render(), relit(*SUN, "--plate", "plate.exr"))
    assert_same(node.set(exposure=1).render(), relit(*SUN, "--gain", 2, "--plate", "plate.exr"))

    straight = np.dstack([4 * plate, np.full(plate.shape[:2], 0.25)])
    node.set(exposure=0, Plate=Picture(straight, state=UNPREMULTIPLIED))
    assert_same(node.render(), relit(*SUN, "--plate", "plate.exr"))
    assert_same(node.set(Plate=None).render(), relit(*SUN))


def test_an_inputs_box_is_not_taken_for_its_frame(host):
    sun, large = read_exr("sun.exr"), soft_sky(128)[:48, :64]
    edged = Picture(np.pad(sun, ((2, 2), (2, 2), (0, 0))), corner=(-2, -2))
    moved = Picture(np.pad(large, ((3, 0), (5, 0), (0, 0))), corner=(-5, 0))
    node = host.node(stage="S.lmt", Source=edged, Plate=moved)
    assert_same(node.render(), relit(*SUN, "--plate", write_exr("large.exr", large)))

    endless = Picture(np.ones((48, 64, 3)), region=(-(2.0**31), -(2.0**31), 2.0**31, 2.0**31))
    white = write_exr("white.exr", np.ones((4, 8)))
    assert psnr(node.set(Source=endless, Plate=None).render(), relit("--env", white)) > 50
    assert "2:1" in node.note
    assert node.set(Source=Picture(None, region=(0.0, 0.0, 8.0, 4.0))).render()[..., :3].max() == 0


def test_nan_and_infinity_are_as_in_a_file(host):
    sun = read_exr("sun.exr")
    sun[10, 20], sun[20, 70], sun[30, 5] = np.nan, np.inf, -1
    node = host.node(stage="S.lmt", Source=sun)
    assert_same(node.render(), relit("--env", write_exr("bad.exr", sun)))


def test_lamps_and_every_pass(host):
    node = host.node(
        stage="S.lmt", Source=read_exr("sun.exr"), lamp2_on=1, lamp2_size=10, lamp4_on=1
    )
    node.set(
        lamp2_direction=(1, 2, 3),
        lamp2_colour=(1, 0.5, 0),
        lamp2_strength=2,
        lamp4_direction=(-1, 1, 0),
    )
    lamps = "--light", "1,2,3,2,1,0,10", "--light", "-1,1,0"
    lumat("relight", "S.lmt", *SUN, *lamps, "--passes", "-o", "passes.exr")
    layers = read_layers("passes.exr")
    assert_same(node.render(), layers[""])
    names = {"light_lamp2": "light_lamp1", "light_lamp4": "light_lamp2"}
    black = {"light_lamp1", "light_lamp3", "background", *(f"light_env{k}" for k in range(2, 9))}
    for choice in node.parameter_set.instances["pass"].choices[1:]:
        found = node.set(**{"pass": choice}).render()
        expected = 0 if choice in black else layers[names.get(choice, choice)]
        assert abs(found[..., :3] - expected).max() < 1e-4, choice
        assert found[..., 3] == pytest.approx(layers[""][..., 3], abs=1e-6)


def test_a_lighting_file_and_sequences(host):
    moving = shape("sphere", place((0.6,) * 3, at=("0.$frame", 0.6, 0)))
    scene = write_scene(camera(size=(36, 24), fov=55.0), moving, path="shot.xml")
    lumat("stage", scene, "--frames", "4-5", "--lights", 12, "--spp", 2, "-o", "S.####.lmt")
    for k in 4, 5:
        write_exr(f"sky.{k}.exr", soft_sky(32) * [1, k / 5, 1])
    lighting = {
        "env": "sky.#.exr",
        "rotate": 30,
        "lamps": {"direction": [1, 1, 1]},
        "tint": [1, 1, 2],
    }
    Path("light.json").write_text(json.dumps(lighting))
    flags = "--lighting", "light.json", "--rotate", 50, "--frames", "4-5"
    lumat("relight", "S.####.lmt", *flags, "-o", "a.#.exr")
    lumat("relight", "S.####.lmt", *flags, *SUN, "--quality", "draft", "-o", "b.#.exr")
    node = host.node(stage="S.####.lmt", lighting="light.json", rotation=20, frame_offset=3)
    for time in 2, 1:
        assert_same(node.render(time), read_exr(f"a.{time + 3}.exr"))
    node.set(Source=read_exr("sun.exr"))
    assert_same(node.render(2, is_draft=True), read_exr("b.5.exr"))
    assert_same(node.set(quality="draft").render(1), read_exr("b.4.exr"))


@pytest.mark.parametrize("own", ["rec709", "acescg"])
def test_the_working_space_may_differ_from_the_stages(host, own):
    other = "acescg" if own == "rec709" else "rec709"
    lumat("stage", "scene.xml", "--spp", 2, "--lights", 12, "--colour-space", own, "-o", "C.lmt")
    sky = 0.5 + soft_sky(32)
    node = host.node(stage="C.lmt", Source=sky, working_space=other, background=1)
    flags = "--untagged", other, "--colour-space", other, "--background"
    assert_same(node.render(), relit("--env", write_exr("sky.exr", sky), *flags, stage="C.lmt"))


def test_a_lower_scale_and_wide_pixels(host):
    sky = soft_sky(64)
    node = host.node(stage="S.lmt", Source=sky, background=1)
    full = node.render()
    half = node.set(Source=soft_sky(32)).render(scale=0.5)
    assert_matches(half, full[1::2, 1::2], 32, 0.02, faults=["shifted right", "shifted down"])
    for scale, shape_ in (0.3, (9, 14)), (0.8, (24, 36)), (0.01, (1, 1)):
        found = node.render(scale=scale)
        assert found.shape[:2] == shape_
        assert scale < 0.1 or found.mean() == pytest.approx(full.mean(), rel=0.03)
    wide = node.set(Source=sky).render(aspect=2.0)
    assert wide == pytest.approx((full[:, ::2] + full[:, 1::2]) / 2, abs=1e-5)


@pytest.mark.parametrize("host", [{"is_old": True}], indirect=True)
def test_a_host_of_one_size_has_the_picture_fitted_in_it(host):
    found = host.node("Filter", stage="S.lmt", Source=read_exr("sun.exr")).render()
    assert found.shape == (48, 64, 4)
    assert_same(found[2:46], relit(*SUN, "--size", "64x44"))
    assert not found[[0, 1, 46, 47]].any()


@pytest.mark.parametrize(
    "flags",
    [
        [*SUN, "--set", "box:8,5,8", "--from", "0,2,1", "--path", "walk.txt", "--light", "1,1,0"],
        ["--light", "1,1,1,3,2,1,5", "--turntable", 2],
    ],
)
def test_the_exported_script_gives_the_node_its_shot(host, flags):
    Path("walk.txt").write_text("x y z heading\n0 1 0 10\n1 1 -1 40\n")
    folder = "a [b] $c"
    for _ in range(2):
        assert lumat("export", "S.lmt", "--to", "nuke", *flags, "-o", folder, "-q").stderr == ""
    assert not list(Path(folder).glob("*kept*"))
    lumat("relight", "S.lmt", *flags, "-o", "a.#.exr")
    *_, written, to_project = read_script(f"{folder}/node.nk")
    assert written.kind == f"OFX{host.plugin.identifier.decode()}_v{host.plugin.major}"
    assert to_project.inputs == [written]
    knobs = {
        name: value
        for name, value in written.knobs.items()
        if name not in ("inputs", "name", "xpos", "ypos")
    }
    node = host.node(Source=read_exr("sun.exr") if written.inputs else None)
    for name, value in knobs.items():
        is_keyed = value.startswith("{")
        text = file_names([value])[0] if value.startswith('"') else value
        node.set(**{name: (lambda t, keys=value: numbers(keys, int(t))) if is_keyed else text})
    for time in 1, 2:
        assert_same(node.render(time), read_exr(f"a.{time}.exr"))
