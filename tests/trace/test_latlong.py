"""The camera that renders panoramas."""

import numpy as np
import pytest

from support.images import latlong_directions, soft_sky, write_exr
from support.program import picture, refusal
from support.quality import BLUR, GAINS, assert_matches
from support.rooms import flux
from support.scenes import ball, camera, emitter, look, place, projector, shape, write_scene


def test_it_has_the_axes_of_a_panorama():
    scene = write_scene(camera(), shape("sphere", place((1e-3,) * 3)))
    sky = write_exr("sky.exr", soft_sky(128))
    seen = picture("render", scene, "--latlong", "--env", sky, "--size", "128x64", "--spp", 4)
    assert_matches(seen, soft_sky(128), 55)


@pytest.mark.parametrize(("eye", "offset"), [((0, 3, 0), (0, 2, 0)), ((100.5, -1, 2), (1, 1, -2))])
def test_a_lamp_has_its_direction_and_solid_angle(eye, offset):
    centre = np.add(eye, offset)
    lamp = shape("sphere", place((0.5,) * 3, at=centre), emitter("area", radiance=2.0))
    view = ["--latlong", "--size", "64x32", "--spp", 512]
    placed = picture("render", write_scene(camera(), lamp), *view, "--at", ",".join(map(str, eye)))
    distance = np.linalg.norm(centre - eye)
    assert flux(placed).sum() == pytest.approx(
        2 * 2 * np.pi * (1 - np.sqrt(1 - (0.5 / distance) ** 2)), rel=0.01
    )
    mean = np.einsum("ij,ijk->k", flux(placed), latlong_directions(64, 32))
    assert mean / np.linalg.norm(mean) == pytest.approx((centre - eye) / distance, abs=0.01)
    own = picture("render", write_scene(camera(look(eye, (9, 9, 9))), lamp), *view)
    # A lamp overhead fills whole rows, so a shift along them is no fault.
    assert_matches(own, placed, 50, faults=("shifted down", *BLUR, *GAINS))


def test_it_sees_a_projectors_light():
    scene = write_scene(
        camera(look((0, 0.8, 3), (0, 0.8, 0)), (3, 3), fov=4.0), ball(), projector()
    )
    ahead = picture("render", scene, "--latlong", "--size", "180x90", "--spp", 16)[44:46, [0, -1]]
    assert ahead.mean() == pytest.approx(picture("render", scene, "--spp", 2048).mean(), rel=0.01)
    assert "--latlong" in refusal("render", scene, "--at", "0,1,0", "-o", "a.exr", status=2)
