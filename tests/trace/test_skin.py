"""The subsurface material."""

from pathlib import Path

import numpy as np
import pytest

from support.program import data, lumat, picture, refusal
from support.scenes import (
    ball,
    bsdf,
    camera,
    emitter,
    look,
    place,
    shape,
    write_scene,
)

FROM_ABOVE = camera(look((0, 0, 3)), (8, 8), fov=10.0)
SLAB = place((20, 20, 5), at=(0, 0, -5))
COLOUR = (0.2, 0.5, 0.8)
EARS = np.s_[29:40, 27:31]


def bare(*children, **properties):
    return bsdf("subsurface", *children, int_ior=1.0, ext_ior=1.0, **properties)


def shown(*things, depth=2):
    scene = write_scene(FROM_ABOVE, emitter("constant"), *things, depth=depth)
    return picture("render", scene, "--spp", 1024).mean(axis=(0, 1))


@pytest.mark.parametrize("radius", [0.001, 0.1, (0.1, 0.03, 0.01)])
def test_a_thick_slab_shows_its_reflectance(radius):
    """A depth of 2 has room for one bounce, so the steps under the surface are not counted."""
    slab = shape("cube", SLAB, bare(reflectance=COLOUR, radius=radius))
    assert shown(slab) == pytest.approx(COLOUR, rel=0.02)


def test_a_slab_with_no_back_or_sides_loses_nothing():
    sheet = shape("rectangle", place((20, 20, 1)), bare(reflectance=COLOUR, radius=0.1))
    assert shown(sheet) == pytest.approx(COLOUR, rel=0.02)


def test_holes_in_a_scan_cost_no_light():
    """A fifth of the sheet is missing, in holes as wide as the mean free path."""
    side, skin = 40, bare(reflectance=0.8, radius=0.05)
    points = [f"v {x / 20 - 1} {y / 20 - 1} 0" for y, x in np.ndindex(side + 1, side + 1)]
    firsts = [y * (side + 1) + x + 1 for y, x in np.ndindex(side, side) if (x + 2 * y) % 5]
    faces = [f"f {k} {k + 1} {k + side + 2} {k + side + 1}" for k in firsts]
    Path("sieve.obj").write_text("\n".join(points + faces))
    seen = shown(shape("obj", skin, filename="sieve.obj"))
    plain = shown(shape("obj", bsdf("diffuse", reflectance=0.8), filename="sieve.obj"))
    assert seen == pytest.approx(plain, rel=0.02)


def test_a_white_body_under_a_coat_keeps_its_light():
    skin = bsdf("subsurface", reflectance=1.0, radius=0.05)
    assert shown(shape("sphere", skin), depth=8) == pytest.approx(1, rel=0.02)


def diffuse_transmittance(thickness, albedo, count=200000):
    """Of a slab that scatters isotropically, by plain Monte Carlo. Lengths are mean free paths."""
    random, through, weight = np.random.default_rng(0), 0, 1 / count
    depth = np.sqrt(random.random(count)) * random.exponential(size=count)
    while depth.size:
        through += weight * np.sum(depth > thickness)
        depth = depth[(depth > 0) & (depth <= thickness)]
        depth += random.uniform(-1, 1, depth.size) * random.exponential(size=depth.size)
        weight *= albedo
    return through


def test_a_thin_slab_lets_light_through():
    """A half-space of albedo 0.9512 has a reflectance of 0.6."""
    behind = shape("rectangle", place((40, 40, 1), at=(0, 0, -0.2)), emitter("area", radiance=1.0))
    slab = shape("cube", place((20, 20, 0.05)), bare(reflectance=0.6, radius=(0.1, 0.05, 0.025)))
    image = picture("render", write_scene(FROM_ABOVE, behind, slab, depth=2), "--spp", 4096)
    expected = [diffuse_transmittance(thickness, 0.9512) for thickness in (1, 2, 4)]
    assert image.mean(axis=(0, 1)) == pytest.approx(expected, rel=0.02)


@pytest.mark.long
def test_backlit_ears_glow_red():
    def ears(name):
        lumat("stage", data(f"head/{name}.xml"), "--size", "96x96", "--lights", 12, "-o", "S.lmt")
        image = picture("relight", "S.lmt", "--light", "0,0,-1")
        return image[EARS][image[EARS][..., 3] == 1, :3].mean(axis=0)

    skin, plastic = ears("skin"), ears("head")
    assert skin[0] > 5 * plastic[0]
    assert skin[0] > 4 * skin[1] > 4 * skin[2]


@pytest.mark.parametrize(
    ("material", "words"),
    [
        (bsdf("subsurface", radius=0.0), "radius"),
        (bsdf("twosided", bsdf("subsurface")), "two sides already"),
        (bsdf("mask", bsdf("subsurface")), "normalmap or a bumpmap"),
    ],
)
def test_a_fault_is_named(material, words):
    assert words in refusal("render", write_scene(camera(), ball(material)), "-o", "a.exr")
