"""Scenes whose pictures are known without another renderer."""

from pathlib import Path

import numpy as np
import pytest

from support.images import soft_sky, write_exr, write_png
from support.plugins import PANEL, PLUGINS, plugin_scene
from support.program import attempt, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import (
    ball,
    bitmap,
    bsdf,
    camera,
    emitter,
    floor,
    look,
    place,
    projector,
    shape,
    wall,
    write_scene,
)


@pytest.mark.parametrize("name", PLUGINS)
def test_every_plugin_gives_finite_light(name):
    image = picture("render", plugin_scene(name), "--spp", 2)
    assert np.isfinite(image).all()
    assert image.min() >= 0
    assert image.max() > 0


@pytest.mark.parametrize(("depth", "expected"), [(1, 1), (2, 1.5), (3, 1.75), (-1, 2)])
def test_a_glowing_sphere_sums_the_geometric_series(depth, expected):
    furnace = shape("sphere", bsdf("diffuse"), emitter("area"), radius=9.0, flip_normals=True)
    image = picture("render", write_scene(camera(), furnace), "--max-depth", depth, "--spp", 16)
    assert image.mean() == pytest.approx(expected, rel=0.005)


def screen(slide=""):
    """A white wall at depth 2, with camera and projector in one place."""
    pose = look((0, 0, 2))
    white = shape("rectangle", place((5, 5, 1)), bsdf("diffuse", reflectance=(1, 1, 1)))
    return write_scene(camera(pose, (8, 8)), projector(pose, slide, fov=40.0, scale=4.0), white)


def test_a_facing_plane_shows_the_slide_at_scale_over_depth_squared():
    pattern = np.random.default_rng(0).choice([0.5, 2.0], (8, 8, 3))
    shown = picture(
        "render", screen(), "--projector", "8x8", "--pattern", write_exr("p.exr", pattern)
    )
    assert shown == pytest.approx(pattern, rel=0.002)


def test_a_png_pattern_is_srgb():
    shown = picture(
        "render",
        screen(),
        "--projector",
        "8x8",
        "--pattern",
        write_png("p.png", np.full((3, 5), 188)),
    )
    assert shown == pytest.approx(0.503, abs=0.001)


def test_a_lit_left_column_does_not_bleed_to_the_right_edge():
    write_exr("left.exr", np.tile(np.arange(8) == 0, (8, 1)))
    own_slide = picture("render", screen(bitmap("irradiance", "left.exr")))
    lumat("capture", "scene.xml", "--spp", 16, "-o", "T.lmt")
    for shown in own_slide, picture("relight", "T.lmt", "--pattern", "left.exr"):
        assert shown[:, 0].min() > 0.8
        assert shown[:, 2:].max() == 0


def corner_scene(unit, origin):
    def at(*point):
        return tuple(unit * np.array(point) + origin)

    return write_scene(
        camera(look(at(0.6, 1.8, 4), at(0, 0.6, 0))),
        projector(look(at(-2.5, 2.5, 3), at(0, 0.5, 0)), scale=8.0 * unit**2),
        shape("rectangle", place((3 * unit,) * 3, -90, 10, at(0, 0, 0))),
        shape("cube", place((unit, unit, unit / 500), 10, 20, at(-1, 0.8, -1))),
        shape("sphere", place((unit / 2,) * 3, at=at(0.5, 0.5, 0))),
    )


@pytest.mark.parametrize(("unit", "origin"), [(1000, 0), (0.001, 0), (1, 10000)])
def test_units_and_distance_from_the_origin_do_not_matter(unit, origin):
    def pictures(scene):
        sizes = ["--projector", "32x32", "--spp", 16]
        lumat("capture", scene, *sizes, "-o", "T.lmt")
        return picture("render", scene, *sizes), picture("dual", "T.lmt")

    for moved, plain in zip(
        pictures(corner_scene(unit, origin)), pictures(corner_scene(1, 0)), strict=True
    ):
        assert_matches(moved, plain, 50)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (["render", "--projector", "32x32"], "a.exr"),
        (["capture", "--projector", "32x32"], "a.lmt"),
        (["stage", "--lights", 12], "a.lmt"),
    ],
)
def test_bytes_depend_on_the_seed_and_not_on_threads(command, output):
    scene = write_scene(
        camera(rfilter="gaussian"), projector(), floor(), wall(), ball(bsdf("plastic")), PANEL
    )

    def made(*flags):
        lumat(*command, scene, "--spp", 4, *flags, "-o", output)
        return Path(output).read_bytes()

    assert made("--threads", 1) == made("--threads", 5) != made("--seed", 1)


def test_env_replaces_the_lights_and_keeps_alpha():
    sky = write_exr("sky.exr", np.full((8, 16), 2.0))
    scene = write_scene(camera(), ball(), PANEL.replace("1, 3.5, 2", "0, 900, 0"), projector())
    image = picture("render", scene, "--env", sky)
    assert image[0, 0].tolist() == [0, 0, 0, 0]
    assert image[image[..., 3] == 1].mean(axis=0) == pytest.approx(1, abs=0.01)
    assert picture("render", scene, "--env", sky, "--background")[0, 0].tolist() == [2, 2, 2]


def test_rotate_turns_the_light_counter_clockwise_from_above():
    """The camera looks along -Z. Light from +X, turned by 90 degrees, comes from -Z."""
    sky = np.zeros((32, 64))
    sky[14:18, 14:18] = 1
    scene = write_scene(camera(look((0, 0, 4)), (9, 9)))
    flags = ["--env", write_exr("sky.exr", sky), "--background", "--spp", 1]
    assert picture("render", scene, *flags, "--rotate", 90)[4, 4, 0] == pytest.approx(1)
    assert picture("render", scene, *flags, "--rotate", -90).max() == 0


def test_size_is_that_of_the_picture_written():
    scene = write_scene(camera(), projector(), floor())
    quick = ["render", scene, "--spp", 1, "--camera", "10x6", "--projector", "8x4"]
    assert picture(*quick).shape == (6, 10, 3)
    assert picture(*quick, "--swap").shape == (4, 8, 3)
    assert picture(*quick, "--swap", "--size", "5x7").shape == (7, 5, 3)


def test_a_scene_without_lights_warns():
    scene = write_scene(camera(), ball())
    assert "no lights" in attempt("render", scene, "--spp", 1, "-o", "a.exr").stderr
    assert attempt("render", scene, "--spp", 1, "--quiet", "-o", "a.exr").stderr == ""
    assert (
        attempt(
            "render", scene, "--spp", 1, "--env", write_exr("s.exr", soft_sky(16)), "-o", "a.exr"
        ).stderr
        == ""
    )


@pytest.mark.parametrize(("count", "words"), [(0, "no projector"), (2, "2 projectors")])
def test_capture_and_swap_need_one_projector(count, words):
    scene = write_scene(camera(), floor(), *[projector()] * count)
    assert words in refusal("capture", scene, "-o", "T.lmt")
    assert words in refusal("render", scene, "--swap", "-o", "a.exr")


@pytest.mark.parametrize("size", ["1x1", "1x40", "3000x1"])
def test_capture_of_odd_sizes_keeps_energy(size):
    scene = write_scene(camera(), projector(fov_axis="larger"), floor(), wall())
    sizes = ["--projector", size, "--spp", 64]
    lumat("capture", scene, *sizes, "-o", "T.lmt")
    assert picture("relight", "T.lmt").sum() == pytest.approx(
        picture("render", scene, *sizes).sum(), rel=0.015
    )


def test_an_empty_scene_gives_black():
    scene = write_scene(camera(), projector())
    lumat("capture", scene, "--projector", "8x8", "--spp", 1, "-o", "T.lmt")
    lumat("stage", scene, "--spp", 1, "-o", "S.lmt")
    assert not picture("dual", "T.lmt").any()
    assert not picture("relight", "S.lmt", "--env", write_exr("s.exr", soft_sky(16))).any()


def test_hide_emitters_hides_the_sky_and_lamps_from_the_camera_alone():
    """Clipping takes the same lamp from the camera's view, and leaves its light and reflection."""
    glow = emitter("area", radiance=3.0)
    lamp = shape("sphere", place((0.2,) * 3, at=(0.5, 1.5, 3)), glow)
    things = [lamp, emitter("constant"), floor(), ball(bsdf("conductor"))]
    hidden = picture("render", write_scene(camera(), *things, hide_emitters=True))
    clipped = picture("render", write_scene(camera(fov=40.0, near_clip=1.5), *things))
    assert not hidden[0].any()
    assert clipped[0] == pytest.approx(1)
    assert hidden[14:] == pytest.approx(clipped[14:], abs=0.02)
