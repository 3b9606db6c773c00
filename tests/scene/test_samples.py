"""Khronos's samples, each at a place that shows what it is a test of. Places are in hundredths
of the picture."""

from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from support.outlines import alpha_of
from support.program import data, picture

pytestmark = pytest.mark.long


def sample(name, *flags, side=200, spp=64):
    model = data(f"gltf-shots/{name}.glb")
    return picture("render", model, "--size", f"{side}x{side}", "--spp", spp, *flags)[..., :3]


def patch(image, x, y, radius=1):
    column, row = (round(at * len(image) / 100) for at in (x, y))
    return image[row - radius : row + radius + 1, column - radius : column + radius + 1]


def colour(image, x, y):
    return patch(image, x, y).mean(axis=(0, 1))


def test_specular():
    image = sample("SpecularTest", spp=16)
    rows = 23, 32, 41, 50, 59, 68, 77
    none, full = (np.array([colour(image, x, y) for y in rows]) for x in (56, 92))
    assert none.max() < 0.003
    assert full[:4] == pytest.approx(0.04, abs=0.005)
    assert full[4:6] == pytest.approx(np.array([[0.04, 0.04, 0]] * 2), abs=0.005)
    assert full[6].min() > 0.5


def test_clear_coat():
    """It adds a white sky's 4% to the red, and a map of its normals puts ribs on it."""
    image = sample("ClearCoatTest")
    bare, coated = (colour(image, x, 11) for x in (46, 61))
    assert coated[2] - bare[2] == pytest.approx(0.04, abs=0.015)
    lit = sample("ClearCoatTest", "--light", "1,0,3,1,1,1,30", side=400, spp=16)[..., 0]
    assert patch(lit, 69, 94, 3).std() > 3 * patch(lit, 53.5, 94, 3).std()


def test_sheen():
    """Under a high lamp, much of the back's light is the velvet's."""
    sofa = data("gltf-shots/GlamVelvetSofa.glb")
    Path("bald.glb").write_bytes(sofa.read_bytes().replace(b"materials_sheen", b"materials_other"))
    flags = "--size", "100x100", "--spp", 16, "--light", "0,1,0.1"
    velvet, bald = (
        colour(picture("render", model, *flags), 70, 41) for model in (sofa, "bald.glb")
    )
    assert velvet[2] > 1.3 * bald[2]


def test_mirrored_tangents():
    """Each flat tile shows the bump that the first one really has."""
    image = sample("NormalTangentMirrorTest", "--light", "1,1,1", side=400, spp=4)
    for x in 8.5, 19.3, 30, 40.6:
        towards, away = (colour(image, x + step, 21.8 - step)[0] for step in (1.4, -1.4))
        assert towards > 1.5 * away


def test_rough_transmission():
    """Rough glass hides the rings behind it. Rough air does not."""
    image = uniform_filter(sample("TransmissionRoughnessTest", side=400, spp=32)[..., 2], 2)
    glass, air = (patch(image, 68.9, y, 5) for y in (50, 60.2))
    assert air.std() > 1.5 * glass.std()


def test_morphed_primitives():
    """At its own weight the sheet has a hump. With none it would not show from the side."""
    view = "--eye", "0,0,30", "--look-at", "0,0,0", "--fov", 3
    alpha = alpha_of(data("gltf-shots/MorphPrimitivesTest.glb"), *view)
    assert alpha[30, 32] == 1


def test_morphing_cube():
    cube, view = (
        data("gltf-shots/AnimatedMorphCube.glb"),
        ("--eye", "30,0,0", "--look-at", "0,0,0", "--fov", 5),
    )
    assert alpha_of(cube, *view, frame=30).sum() < 0.3 * alpha_of(cube, *view, frame=0).sum()


def test_interpolations():
    """Early in a shrinking, the step has not begun, and the spline is behind the straight line."""
    view = "--eye", "0,0,300", "--look-at", "0,0,0", "--fov", 2.2
    alpha = alpha_of(data("gltf-shots/InterpolationTest.glb"), *view, frame=3, size="192x192")[
        78:114
    ]
    linear, step, spline = (alpha[:, k : k + 64].sum() for k in (0, 64, 128))
    assert linear < 0.95 * spline < 0.93 * step
