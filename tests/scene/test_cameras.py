"""A file's cameras, tracked ones, and lenses that are no pinhole."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.gltf import Gltf, paint
from support.images import read_exr, soft_sky, write_exr
from support.nuke_script import numbers, read_script
from support.outlines import alpha_of, middle_and_area, overlap
from support.plugins import WIDE_VIEW
from support.program import data, lumat, picture, refusal
from support.quality import GAINS, SHIFTS, assert_matches
from support.scenes import ball, camera, floor, look, projector, write_scene

WIDE = {"yfov": 2 * np.arctan(2 / 9), "aspectRatio": 2, "znear": 0.1}


def two_cameras():
    return Gltf().square(paint()).camera("wide", WIDE).camera("flat", translation=[1, 0, 5])


def found(scene, *flags, **options):
    return pytest.approx(middle_and_area(alpha_of(scene, *flags, **options)), abs=0.03)


def test_the_first_camera_gives_the_picture_its_shape():
    model = two_cameras().write()
    assert picture("render", model, "--spp", 1).shape[:2] == (512, 1024)
    assert found(model, size="64x32") == (0, 0, 4)


@pytest.mark.parametrize("name", ["flat", "1"])
def test_a_camera_is_chosen_by_name_or_number(name):
    assert found(two_cameras().write(), "--shot-camera", name) == (-1, 0, 4)


def test_a_camera_that_is_not_there_is_refused():
    message = refusal("render", two_cameras().write(), "--shot-camera", "near", "-o", "a.exr")
    assert 'no camera "near"; it has "wide", "flat"' in message


def test_a_camera_moves_and_zooms():
    pan = 1, "translation", [0, 1], [(0, 0, 9), (2, 0, 9)]
    zoom = "/cameras/0/perspective/yfov", "pointer", [0, 1], [0.1, 2 * np.arctan(4 / 9)]
    assert found(two_cameras().animate(pan, zoom).write(), frame=24) == (-2, 0, 4)


@pytest.mark.parametrize("in_xml", [False, True])
def test_look_at_aims_the_camera(in_xml):
    scene = two_cameras().write()
    if in_xml:
        scene = write_scene(
            camera(), f'<shape type="obj"><string name="filename" value="{scene}"/></shape>'
        )
    view = "--eye", "1,2,9", "--look-at", "1,2,0", "--fov", np.degrees(2 * np.arctan(4 / 9))
    assert found(scene, *view) == (-1, -2, 4)


def test_a_tracked_camera_turns_about_z_then_x_then_y():
    turn = Rotation.from_euler("zxy", [25, -20, 30], degrees=True)
    place = turn.apply([0.5, 0.3, 7])
    optics = {"yfov": np.radians(35), "znear": 0.1}
    model = Gltf().square().camera("", optics, rotation=[*turn.as_quat()], translation=[*place])
    rows = [[1001, *(place - 1), -30, 20, 15, 30], [1003, *(place + 1), -10, 400, 35, 40]]
    Path("track.chan").write_text("".join("\t".join(map(str, row)) + "\r\n" for row in rows))
    tracked = alpha_of(model.write(), "--shot-camera", "track.chan", frame=1002)
    assert overlap(tracked, alpha_of("model.gltf")) > 0.995


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0 0 9 0 0 0\n", "no field of view"),
        ("1001 0 0 9 0 0 0 30\n1002 0 0 9 0 0 0 30\n", "frames 1001 to 1002, and not 1"),
        ("1 0 0 9\n", "track.chan:1: expected"),
        ("2 0 0 9 0 0 0 30\n1 0 0 9 0 0 0 30\n", "frame 1 comes after 2"),
    ],
)
def test_a_bad_track_is_refused(text, cause):
    Path("track.chan").write_text(text)
    flags = "--shot-camera", "track.chan", "--frames", "1-1", "-o", "a.exr"
    assert cause in refusal("render", Gltf().square().write(), *flags)


def test_the_sample_has_a_camera_of_each_kind():
    """Its square leans back, so only in perspective is its top the narrower."""
    for number, narrows in (0, True), (1, False):
        alpha = alpha_of(data("gltf-shots/Cameras.gltf"), "--shot-camera", number)
        widths = alpha.sum(axis=1)[alpha.max(axis=1) > 0.99]
        assert (widths[0] < 0.9 * widths[-1]) == narrows


@pytest.mark.parametrize(
    "sensor",
    [
        camera(WIDE_VIEW, (64, 48), kind="orthographic"),
        camera(None, (64, 48), kind="thinlens", fov=40.0, aperture_radius=0.15, focus_distance=3.0),
    ],
    ids=["orthographic", "thinlens"],
)
@pytest.mark.long
def test_a_stage_sees_through_its_lens(sensor):
    scene = write_scene(sensor, floor(), ball(), projector())
    lighting = "--env", write_exr("sky.exr", soft_sky()), "--light", "1,1,0.3,3,3,3,2"
    lumat("stage", scene, "-o", "S.lmt")
    truth = picture("render", scene, *lighting, "--spp", 1024)
    assert_matches(picture("relight", "S.lmt", *lighting), truth, 38, faults=SHIFTS + GAINS)
    assert "needs a perspective camera" in refusal("capture", scene, "-o", "T.lmt")
    assert "needs a perspective camera" in refusal("render", scene, "--swap", "-o", "a.exr")


def test_the_background_and_the_ground_follow_the_camera():
    Path("track.chan").write_text("1 0 2 5 -15 0 0 50\n2 5 2 0 -15 90 10 50\n")
    scene = write_scene(camera(look((0, 9, 9), (0, 0, 0)), (48, 48)), ball())
    shot = "--shot-camera", "track.chan", "--frames", "1-2"
    lighting = "--env", write_exr("sky.exr", soft_sky()), "--light", "1,2,1,3,3,3,2"
    lumat("stage", scene, *shot, "--ground", 0, "-o", "S.#.lmt")
    lumat("relight", "S.#.lmt", *shot[2:], *lighting, "--background", "-o", "relit.#.exr")
    for name, ground in ("open", []), ("floor", ["--ground", 0]):
        lumat("render", scene, *shot, *lighting, *ground, "--background", "-o", f"{name}.#.exr")
    for frame in 1, 2:
        relit, sky, ground = (
            read_exr(f"{name}.{frame}.exr") for name in ("relit", "open", "floor")
        )
        assert relit[:4, :, :3] == pytest.approx(sky[:4, :, :3], rel=0.03)
        in_shadow = (ground[..., 1] < 0.5 * ground[-1, :, 1].max()) & (
            abs(ground - sky)[..., 1] > 0.05
        )
        in_shadow[:24] = False
        assert np.median(relit[in_shadow, 1] / sky[in_shadow, 1]) < 0.6


def test_a_nuke_script_has_the_camera_of_each_frame():
    Path("track.chan").write_text("1 0 2 5 -15 170 0 50\n2 5 2 0 -25 200 10 30\n")
    shot = "--shot-camera", "track.chan", "--frames", "1-2"
    lumat("stage", write_scene(camera(size=(8, 8)), ball()), *shot, "--lights", 12, "-o", "S.#.lmt")
    lumat("export", "S.#.lmt", *shot[2:], "--to", "nuke", "--light", "0,1,0", "-o", "comp")
    (node,) = (node for node in read_script("comp/relight.nk") if node.kind == "Camera2")
    assert node.knobs["rot_order"] == "ZXY"
    for row in np.loadtxt("track.chan"):
        keys = [
            numbers(node.knobs[name], int(row[0]))
            for name in ("translate", "rotate", "focal", "vaperture")
        ]
        assert np.concatenate(keys[:2]) == pytest.approx(row[1:7], abs=1e-3)
        assert np.degrees(2 * np.arctan(keys[3][0] / keys[2][0] / 2)) == pytest.approx(
            row[7], abs=1e-3
        )
