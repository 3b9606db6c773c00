"""Subjects that are lit, or seen, through glass."""

from pathlib import Path

import numpy as np
import pytest

from support.images import checker, soft_sky, write_exr
from support.oracle import assert_agrees, mitsuba_pictures
from support.plugins import PAINTED, write_assets
from support.program import data, lumat, picture
from support.quality import BLUR, SHIFTS, assert_matches
from support.scenes import (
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


@pytest.mark.long
def test_a_solid_pane_shows_what_mitsubas_thin_one_does():
    solid = data("scenes/hard-rigs/pane.xml")
    thin = solid.read_text().replace('"cube"', '"rectangle"').replace('"diel', '"thindiel')
    thin = thin.replace('value="path"', 'value="volpath"')
    Path("thin.xml").write_text(thin.replace('"white.exr"', f'"{solid.with_name("white.exr")}"'))
    truth = np.mean(mitsuba_pictures("thin.xml", 128), axis=0)
    lumat("capture", solid, "--projector", "128x128", "-o", "T.lmt")
    for image in picture("render", solid), picture("relight", "T.lmt"):
        assert_matches(image, truth, 32, 0.03, faults=SHIFTS + BLUR, wrong={"unlit": 0.9 * image})


def museum_case(kind):
    """A cube of panes, a hollow cube or a hollow ball, around the subject."""
    write_assets()
    size, at = np.array([1.2, 1.2, 1.2]), (0, 0.8, 0)
    subject, glass = shape("sphere", place((0.7,) * 3, at=at), PAINTED), bsdf("dielectric")
    if kind == "thin":
        return [
            subject,
            shape("cube", place(tuple(size), turn_y=20, at=at), bsdf("thindielectric")),
        ]
    outside = shape(kind, place(tuple(size), turn_y=20, at=at), glass)
    inside = shape(kind, place(tuple(size - 0.03), turn_y=20, at=at), glass, flip_normals=True)
    return [subject, outside, inside]


@pytest.mark.parametrize("kind", ["thin", "cube", "sphere"])
def test_a_stages_lights_reach_a_subject_in_a_case(kind):
    """The render's paths meet the sky by chance, and need no shadow rays through the glass."""
    scene = write_scene(camera(size=(32, 24), fov=30.0), *museum_case(kind), depth=12)
    lumat("stage", scene, "--spp", 128, "-o", "S.lmt")

    # The glass shows the panorama only as sharply as the dome can.
    for panorama, where in (np.ones((8, 16)), ...), (soft_sky(64), np.s_[6:18, 10:22]):
        sky = ["--env", write_exr("a.exr", panorama)]
        truth = picture("render", scene, *sky, "--spp", 1024)
        assert_matches(picture("relight", "S.lmt", *sky), truth, 35, where=where)


@pytest.mark.parametrize("kind", ["thin", "cube", "sphere"])
def test_a_dual_of_a_subject_in_a_case(kind):
    scene = write_scene(camera(size=(48, 48)), projector(fov=30.0), *museum_case(kind), depth=12)
    size, lit = ["--projector", "48x48"], ["--pattern", write_exr("a.exr", checker(48, 48))]
    lumat("capture", scene, *size, "-o", "T.lmt")
    truth = picture("render", scene, *size, *lit, "--swap", "--spp", 512)
    assert_matches(picture("dual", "T.lmt", *lit), truth, 35)


def test_a_point_light_through_a_thick_slab_against_the_particle_tracer():
    slab = shape("cube", place((2, 2, 0.3), turn_y=20, at=(-0.4, 1.3, 2.2)), bsdf("dielectric"))
    lamp = emitter("spot", look((-0.5, 1.3, 3.5), (0, 1.2, -1.5)), intensity=30.0)
    eye = camera(look((1.5, 1.5, 0.8), (0, 1.2, -1.5)), fov=75.0)
    scene = write_scene(eye, lamp, slab, wall(), floor(), depth=4)
    assert_agrees(scene, spp=256, integrator={"type": "ptracer", "max_depth": 4})
