"""Panoramas projected on a set, and seen again from elsewhere."""

import json
import re

import numpy as np
import pytest

from support.images import (
    latlong_directions,
    psnr,
    read_exr,
    soft_sky,
    texel_solid_angles,
    write_exr,
)
from support.program import as_json, data, lumat, picture, refusal
from support.quality import GAINS, SHIFTS, assert_matches, assert_only_it_passes, spoiled
from support.rooms import (
    BOX,
    commas,
    flux,
    painted_room,
    room_quads,
    upright,
    wall_points,
    write_quads,
)
from support.scenes import bsdf, camera, emitter, place, shape, write_scene

HERE, THERE = np.array([0.4, 1.5, 1.0]), np.array([-1.0, 1.1, -0.4])


def moving(set_name=BOX, start=HERE, end=THERE):
    return ["--set", set_name, "--from", commas(start), "--at", commas(end)]


def weights_of(*args):
    return np.array([light["weight"] for light in as_json("weights", *args)["lights"]])


def lamp_on_the_wall(row, column, width=512):
    """A dark room with one bright texel, and where that lies."""
    panorama = np.zeros((width // 2, width))
    panorama[row, column] = 1e5
    return write_exr("lamp.exr", panorama), wall_points(HERE, width)[row, column]


@pytest.mark.parametrize("width", [64, 250])
@pytest.mark.parametrize("is_open", [False, True])
def test_at_its_own_place_the_panorama_comes_back(width, is_open):
    panorama = np.random.default_rng(1).lognormal(0, 3, (width // 2, width, 3))
    furnished = write_quads("set.obj", room_quads()[2], upright(-1, 1, 0, 2, -1))
    flags = moving(furnished if is_open else BOX, end=HERE)
    back = picture("localize", write_exr("in.exr", panorama), *flags)
    assert back == pytest.approx(panorama, rel=1e-4)


def test_a_real_panorama_comes_back_in_the_living_room():
    place = (-1.5, 1.5, -3)
    panorama = data("panoramas/kloppenheim_05_1k.hdr")
    picture("localize", panorama, *moving(data("sets/living-room/living_room.obj"), place, place))
    assert as_json("compare", "picture.exr", panorama)["psnr"] > 100


def test_a_painted_room_is_seen_as_from_the_new_place():
    seen = picture("localize", write_exr("in.exr", painted_room(HERE, 512)), *moving())
    assert_matches(seen, painted_room(THERE, 512), 43, faults=SHIFTS + GAINS)  # It has no edges.
    small = picture("localize", "in.exr", *moving(), "--size", "64x32")
    assert small.shape == (32, 64, 3)
    assert flux(small).sum() == pytest.approx(flux(seen).sum(), rel=1e-3)


def test_large_bright_lamps_show_no_pattern():
    def lit(eye):
        x, y, z = wall_points(eye, 512).transpose(2, 0, 1)
        return np.maximum(np.abs(x + 0.5), np.abs(z + 0.8)) + (y < 2.999) * 9

    seen = picture("localize", write_exr("in.exr", 0.1 + 100 * (lit(HERE) < 0.6)), *moving())
    inside = seen[lit(THERE) < 0.5]
    assert inside.mean() == pytest.approx(100.1, rel=0.005)
    assert inside.std() < 3


@pytest.mark.parametrize(("row", "column"), [(128, 0), (101, 37), (0, 5), (30, 300), (190, 511)])
def test_half_the_distance_gives_four_times_the_energy(row, column):
    path, lamp = lamp_on_the_wall(row, column)
    before = flux(read_exr(path)).sum()
    for part, gain in (0.5, 4), (-0.1, 1 / 1.21):
        flags = moving(end=HERE + part * (lamp - HERE))
        assert flux(picture("localize", path, *flags)).sum() == pytest.approx(
            gain * before, rel=0.002
        )


def test_a_lamp_that_shrinks_below_a_texel_does_not_flicker():
    path, lamp = lamp_on_the_wall(128, 256)
    places = np.linspace((0.4, 1.5, -3), (0.7, 1.6, -3.5), 6)
    np.savetxt("path.txt", places)
    flags = ["--set", BOX, "--from", commas(HERE), "--path", "path.txt", "--size", "64x32"]
    lumat("localize", path, *flags, "-o", "seen.#.exr")

    def solid_angle(eye):
        return (lamp - eye)[2] / np.linalg.norm(lamp - eye) ** 3

    for frame, eye in enumerate(places, 1):
        expected = flux(read_exr(path)).sum() * solid_angle(eye) / solid_angle(HERE)
        assert flux(read_exr(f"seen.{frame}.exr")).sum() == pytest.approx(expected, rel=0.002)


def test_what_misses_the_set_stays_at_infinity():
    sky = soft_sky(256)
    sky[30, 77] = 5e4
    floor = write_quads("floor.obj", room_quads()[2])
    seen = picture("localize", write_exr("sky.exr", sky), *moving(floor))
    assert seen[:64] == pytest.approx(sky[:64], rel=1e-4)


def test_a_lamp_hides_behind_a_screen():
    path, lamp = lamp_on_the_wall(128, 0)
    assert lamp[2] == pytest.approx(-4)
    room = write_quads("room.obj", *room_quads(), upright(-2, -0.2, 0, 3, -1))
    assert picture("localize", path, *moving(room)).max() == 0
    assert picture("localize", path, *moving(room, end=(1, 1, 0))).max() > 1e4


def test_a_second_panorama_fills_the_shadow_of_the_first():
    room = write_quads("room.obj", *room_quads(), upright(-1, 1, 0.5, 2.5, 0))
    front, back, subject = (0, 1.5, 1), (0, 1.5, -2), (0.2, 1.5, -1)
    for name, eye in ("front", front), ("back", back):
        panorama, d = painted_room(eye), latlong_directions(256, 128)
        reach = -eye[2] / d[..., 2:]
        on_screen = (np.abs(eye + reach * d - (0, 1.5, 0)).max(axis=2) < 1) & (reach[..., 0] > 0)
        panorama[on_screen] = 1
        write_exr(f"{name}.exr", panorama)
    truth, far_wall = painted_room(subject), latlong_directions(256, 128)[..., 2] < -0.5

    def localized(*args):
        result = lumat("localize", *args, *moving(room, front, subject), "--json", "-o", "out.exr")
        return read_exr("out.exr"), json.loads(result.stdout)["unseen"]

    filled, unseen = localized("front.exr")
    assert unseen > 0.5
    assert psnr(filled[far_wall], truth[far_wall]) < 15
    assert truth.min() < filled[far_wall].min() < filled[far_wall].max() < truth.max()
    joined, unseen = localized("back.exr", "front.exr", "--from", commas(back))
    assert unseen < 0.01
    assert_matches(joined, truth, 46, where=far_wall)


def test_a_lamp_in_two_panoramas_counts_once():
    def room_from(eye):
        glows = np.linalg.norm(wall_points(eye, 512) - (0, 3, 0), axis=2) < 0.5
        return 0.1 + 50.0 * glows

    write_exr("a.exr", room_from(HERE))
    write_exr("b.exr", room_from(THERE))
    between = np.array([0.3, 1.4, -0.5])
    flags = ["--from", commas(THERE), *moving(end=between)]
    seen = picture("localize", "b.exr", "a.exr", *flags)
    truth = (room_from(between) * texel_solid_angles(512, 256)).sum()
    assert flux(seen).sum() == pytest.approx(truth, rel=0.01)
    flags[-1] = commas(THERE)
    assert picture("localize", "b.exr", "a.exr", *flags) == pytest.approx(read_exr("b.exr"), 1e-4)


def test_the_command_says_how_much_was_unseen():
    """The back of a square at distance a, of side 2a, is a sixth of the sphere."""
    screen = write_quads("screen.obj", upright(-1, 1, -1, 1, 0))
    white = write_exr("white.exr", np.ones((32, 64)))
    result = lumat("localize", white, *moving(screen, (0, 0, 90), (0, 0, -1)), "-o", "out.exr")
    assert "16.7% of the subject's view" in result.stderr
    assert read_exr("out.exr") == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("name", ["lebombo_1k.hdr", "kloppenheim_05_1k.hdr"])
def test_quick_weights_agree_with_a_full_localize(name):
    flags = moving(data("sets/living-room/living_room.obj"), (-1.5, 1.5, -3), (-3.3, 1.4, -2.2))
    panorama = data(f"panoramas/{name}")
    picture("localize", panorama, *flags)
    full, quick = (
        weights_of("picture.exr", "--rotate", 40),
        weights_of(panorama, *flags, "--rotate", 40),
    )

    def judge(weights):
        error = np.abs(weights - full).sum() / full.sum()
        return error < 0.01, f"{error:.2%} of the weight differs"

    turned = weights_of(panorama, *flags, "--rotate", 42)
    assert_only_it_passes(judge, quick, spoiled(quick, GAINS) | {"turned 2 degrees more": turned})


def test_threads_do_not_change_the_result():
    panorama = write_exr("in.exr", np.random.default_rng(2).lognormal(0, 2, (32, 64, 3)))
    one, three = (["--threads", n, *moving()] for n in (1, 3))
    assert np.array_equal(
        picture("localize", panorama, *one), picture("localize", panorama, *three)
    )
    assert np.array_equal(weights_of(panorama, *one), weights_of(panorama, *three))


def test_the_head_relit_from_two_metres_away():
    glowing = [
        shape("rectangle", pose, emitter("area", radiance=colour))
        for pose, colour in [
            (place((0.2,) * 3, turn_x=90, at=(-1.2, 2.999, 1)), (60.0, 50.0, 40.0)),
            (place((0.3,) * 3, turn_y=-90, at=(2.999, 1.8, 0.5)), (10.0, 14.0, 20.0)),
        ]
    ]
    walls = shape("obj", bsdf("twosided", bsdf("diffuse")), filename="room.obj", face_normals=True)
    write_quads("room.obj", *room_quads())
    room = write_scene(camera(), walls, *glowing, depth=4)
    for name, eye in ("here", HERE), ("there", THERE):
        view = ["--latlong", "--at", commas(eye), "--size", "384x192"]
        lumat("render", room, *view, "--spp", 32, "-o", f"{name}.exr")
    lumat("stage", data("head/head.xml"), "--size", "48x48", "--spp", 4, "-o", "head.lmt")
    truth = picture("relight", "head.lmt", "--env", "there.exr")
    covered, relight = truth[..., 3] > 0, ["relight", "head.lmt", "--env", "here.exr"]
    wrong = {
        "not localized": picture(*relight),
        "20 cm off": picture(*relight, *moving(end=np.add(THERE, (0.2, 0, 0)))),
    }
    assert_matches(picture(*relight, *moving()), truth, 40, where=covered, wrong=wrong)
    assert psnr(wrong["not localized"][covered], truth[covered]) < 25


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--from 0,1,0 --at 0,1,1", 2, "--set"),
        ("--set box:6,3,8 --at 0,1,1", 2, "one --from for each"),
        ("--set box:6,3,8 --from 0,1,0", 2, "--at"),
        ("in.exr --set box:6,3,8 --from 0,1,0 --at 0,1,1", 2, "1 for 2"),
        ("--set box:6,3 --from 0,1,0 --at 0,1,1", 1, "box:6,3: .*depth"),
        ("--set box:6,-3,8 --from 0,1,0 --at 0,1,1", 1, "above 0"),
        ("--set box:6,3,8 --from 0,0,0 --at 0,1,1", 1, "panorama's position is not inside"),
        ("--set box:6,3,8 --from 0,1,0 --at 0,1,5", 1, "subject's position is not inside"),
        ("--set gone.obj --from 0,1,0 --at 0,1,1", 1, "gone.obj: .*No such file"),
    ],
)
def test_refusals(flags, status, words):
    write_exr("in.exr", np.ones((4, 8)))
    message = refusal("localize", "in.exr", *flags.split(), "-o", "out.exr", status=status)
    assert re.search(words, message)
