"""A captured T against direct renders, with no fitted gain."""

import numpy as np
import pytest

from support.images import checker, write_exr
from support.oracle import mitsuba_pictures
from support.plugins import NORMALS, PAINTED, SKY, write_assets
from support.program import data, lumat, picture
from support.quality import FAULTS, GAINS, assert_matches
from support.scenes import (
    ball,
    bitmap,
    bsdf,
    camera,
    floor,
    look,
    place,
    projector,
    shape,
    wall,
    write_scene,
)


def assert_both_ways(scene, camera_size, projector_size, decibels, primal=True):
    sizes = [
        "--camera",
        "{}x{}".format(*camera_size),
        "--projector",
        "{}x{}".format(*projector_size),
    ]
    lumat("capture", scene, *sizes, "-o", "T.lmt")
    truth = ["render", scene, *sizes, "--spp", 512, "--seed", 1]

    # A plain wall under white looks the same when it is shifted or blurred. A checker does not.
    checked = ["--pattern", write_exr("camera.exr", checker(*camera_size))]
    for pattern, faults in ([], GAINS), (checked, FAULTS):
        dual, swapped = picture("dual", "T.lmt", *pattern), picture(*truth, "--swap", *pattern)
        assert_matches(dual, swapped, decibels, faults=faults)
    if primal:
        pattern = ["--pattern", write_exr("projector.exr", checker(*projector_size))]
        assert_matches(picture("relight", "T.lmt", *pattern), picture(*truth, *pattern), decibels)


@pytest.mark.long
def test_room_with_devices_of_other_field_and_aspect():
    assert_both_ways("builtin:room", (144, 96), (128, 128), 40)


@pytest.mark.long
def test_projector_box():
    assert_both_ways(
        data("scenes/projector-box/scene.xml"), (128, 128), (128, 96), 40, primal=False
    )


def test_textures_and_shading_normals():
    write_assets()
    lumps = shape("obj", bsdf("normalmap", NORMALS, PAINTED), filename="smooth.obj")
    assert_both_ways(
        write_scene(camera(), projector(), floor(PAINTED), wall(), lumps), (64, 48), (56, 56), 40
    )


def test_glass_between_projector_and_wall():
    """Every path to the projector goes through the slab, where camera paths cannot link."""
    slab = shape("cube", place((0.6, 0.6, 0.05), turn_y=15, at=(0, 1.3, 2.4)), bsdf("dielectric"))
    beam = projector(look((0, 1.3, 3), (0, 1.3, -1.5)), fov=28.0)
    scene = write_scene(
        camera(look((1.5, 1.5, 1.5), (0, 1.3, -1.5)), fov=55.0), beam, slab, wall(), floor()
    )
    assert_both_ways(scene, (64, 48), (48, 48), 35)
    assert np.median(picture("dual", "T.lmt")) > 0.05


def test_wall_seen_only_in_a_mirror():
    mirror = shape("rectangle", place((2, 2, 1), turn_y=180, at=(0, 1.5, 2)), bsdf("conductor"))
    eye = camera(look((0.3, 1.5, 1), (0, 1.5, 2)), fov=35.0)
    scene = write_scene(eye, projector(look((-1, 1.5, 1.5), (-0.8, 1.5, -1.5))), mirror, wall())
    assert_both_ways(scene, (48, 48), (48, 48), 35)
    assert np.median(picture("dual", "T.lmt")) > 0.05
    assert np.median(picture("relight", "T.lmt")) > 0.05


def test_other_lights_are_in_the_primal_but_not_the_dual():
    parts = [camera(), projector(), floor(), wall(), ball()]
    assert_both_ways(write_scene(*parts, SKY), (48, 36), (48, 48), 40)
    with_sky = picture("dual", "T.lmt")
    lumat(
        "capture", write_scene(*parts), "--camera", "48x36", "--projector", "48x48", "-o", "T.lmt"
    )
    assert np.array_equal(picture("dual", "T.lmt"), with_sky)


def test_dual_against_mitsuba_with_the_devices_exchanged_in_the_xml():
    eye, lamp = look((0.6, 1.8, 4), (0, 0.6, 0)), look((-2.5, 2.5, 3), (0, 0.5, 0))
    things = [floor(), wall(), ball(bsdf("roughplastic", alpha=0.2))]
    write_exr("pattern.exr", checker(60, 36, 4))
    slide = bitmap("irradiance", "pattern.exr", filter_type="nearest")
    write_scene(camera(eye, (60, 36), fov=50.0), projector(lamp, fov=35.0), *things)
    write_scene(
        camera(lamp, (40, 48), fov=35.0),
        projector(eye, slide, fov=50.0),
        *things,
        path="swapped.xml",
    )
    lumat("capture", "scene.xml", "--projector", "40x48", "--spp", 1024, "-o", "T.lmt")
    assert_matches(
        picture("dual", "T.lmt", "--pattern", "pattern.exr"),
        np.mean(mitsuba_pictures("swapped.xml", 1024), axis=0),
        40,
    )


@pytest.mark.long
def test_more_paths_bring_out_the_edges_in_a_small_spots_bounced_light():
    """The spot covers under 1% of the picture, so white is the level of its bounced light."""
    scene = data("scenes/projector-box/scene.xml")
    spot = np.zeros((128, 128, 3))
    spot[40:48, 72:80] = 1
    sizes = ["--camera", "128x128", "--projector", "128x128"]
    pattern = ["--pattern", write_exr("spot.exr", spot)]
    truth = picture("render", scene, *sizes, *pattern, "--swap", "--spp", 2048)
    lumat("capture", scene, *sizes, "--spp", 4096, "-o", "T.lmt")
    assert_matches(picture("dual", "T.lmt", *pattern), truth, 38)
