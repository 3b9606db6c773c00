"""What the wavefront must get right whatever its width, and however its queues fall."""

import os

import numpy as np
import pytest

from support.images import energy, psnr, soft_sky, write_exr
from support.plugins import NORMALS, PAINTED, PANEL, SLIDE, write_assets
from support.program import lumat, picture, refusal
from support.scenes import (
    ball,
    bsdf,
    camera,
    emitter,
    floor,
    look,
    place,
    plugin,
    projector,
    shape,
    wall,
    write_scene,
)


def everything(with_bvh):
    write_assets()
    write_exr("sky.exr", soft_sky(32))
    lumps = shape("obj", bsdf("normalmap", NORMALS, bsdf("roughplastic")), filename="smooth.obj")
    return write_scene(
        camera(size=(37, 23), rfilter="gaussian"),
        projector(slide=SLIDE),
        emitter("envmap", filename="sky.exr"),
        PANEL,
        floor(PAINTED),
        wall(bsdf("twosided", bsdf("roughconductor", alpha=0.3))),
        shape("sphere", place((0.3,) * 3, at=(1.2, 0.3, 1)), bsdf("dielectric")),
        lumps if with_bvh else ball(bsdf("plastic")),
    )


def made_by_each_command(scene):
    lumat("capture", scene, "--spp", 5, "-o", "T.lmt")
    lumat("stage", scene, "--lights", 42, "--spp", 9, "-o", "point.lmt")
    lumat("stage", scene, "--lights", 12, "--spp", 3, "--light-shape", "soft", "-o", "soft.lmt")
    return [
        picture("render", scene, "--spp", 21),
        picture("dual", "T.lmt"),
        *(
            picture("relight", f"{name}.lmt", "--env", "sky.exr", "--quality", "best")
            for name in ("point", "soft")
        ),
    ]


@pytest.mark.parametrize("with_bvh", [False, True])
def test_every_form_traces_the_same_paths(with_bvh, monkeypatch):
    """Other paths would be 20 dB apart. Only the order of sums, and Embree's rounding, differ."""
    scene, pictures, fitted = everything(with_bvh), {}, {}
    for form in "portable", "avx2", "avx512":
        monkeypatch.setenv("LUMAT_SIMD", form)
        pictures[form] = made_by_each_command(scene)
        fitted[form] = picture("relight", "point.lmt", "--env", "sky.exr")
    for form in "avx2", "avx512":
        # The fine dome is a lossy fit, in which rounding can keep or drop a whole component.
        assert psnr(fitted[form], fitted["portable"]) > (50 if with_bvh else 60)
        for own, portable in zip(pictures[form], pictures["portable"], strict=True):
            assert psnr(own, portable) > (50 if with_bvh else 80)


def test_an_unknown_form_is_refused():
    settings = {**os.environ, "LUMAT_SIMD": "neon"}
    assert "portable, avx2 or avx512" in refusal(
        "render", "builtin:room", "-o", "a.exr", env=settings
    )


def test_more_materials_and_lights_than_a_wavefront_has_paths():
    """Each pixel sees one small lamp, of its own colour."""
    side, colours = 48, np.random.default_rng(0).uniform(0.1, 1, (48, 48, 3)).round(3)
    tiles = [
        shape(
            "rectangle",
            place((1 / side,) * 3, at=((2 * x + 1) / side - 1, 1 - (2 * y + 1) / side, 0)),
            bsdf("diffuse"),
            emitter("area", radiance=tuple(colours[y, x].tolist())),
        )
        for y, x in np.ndindex(side, side)
    ]
    scene = write_scene(camera(look((0, 0, 1)), (side, side), fov=90.0), *tiles)
    assert picture("render", scene, "--spp", 3) == pytest.approx(colours, abs=1e-4)


def test_checkerboards_that_share_their_squares_stay_cheap():
    """Both squares of each are the one before, so following every branch would never end."""
    boards = ['<texture type="checkerboard" id="0"><rgb name="color0" value="0.2"/></texture>']
    for k in range(1, 50):
        squares = (f'<ref name="color{side}" id="{k - 1}"/>' for side in (0, 1))
        boards.append(plugin("texture", "checkerboard", *squares).replace(">", f' id="{k}">', 1))
    painted = floor(bsdf("diffuse", '<ref name="reflectance" id="49"/>'))
    scene = write_scene(camera(look((0, 1, 0.1))), emitter("constant"), *boards, painted)
    assert picture("render", scene, "--spp", 2) == pytest.approx(0.2, rel=1e-4)


def test_a_mirror_too_small_to_be_probed_still_sends_its_light():
    """All that the camera sees of the beam comes off a mirror that fills 1% of it, or off the card
    around it. The card is black, and the wall that the mirror lights is behind the projector."""
    lamp = look((0, 0, 0), (0, 0, -1))
    mirror = shape("rectangle", place((0.04, 0.04, 1), at=(0.13, 0.07, -1)), bsdf("conductor"))
    screen = shape("rectangle", place((9, 9, 1), turn_y=180, at=(0, 0, 1)))
    eye = camera(look((0, 0, -0.5), (0, 0, 1)), (16, 16), fov=90.0)
    seen = picture(
        "render", write_scene(eye, projector(lamp), mirror, screen, depth=3), "--spp", 1024
    )

    # The spot is 0.24 wide and 3 from the projector, and the camera sees 3 x 3 of the screen.
    assert seen.mean() == pytest.approx(0.5 * 8 / 3**2 * 0.24**2 / 3**2, rel=0.05)


def test_one_lit_pixel_gets_light_paths():
    """From camera paths alone, the light that it bounces would be a few bright specks."""
    pattern = np.zeros((64, 64))
    pattern[40, 30] = 1
    scene = write_scene(camera(size=(24, 18)), projector(), floor(), wall())
    lit = ["render", scene, "--projector", "64x64", "--pattern", write_exr("dot.exr", pattern)]
    quick, truth = picture(*lit, "--spp", 64), picture(*lit, "--spp", 4096, "--seed", 1)
    assert energy(quick, truth) == pytest.approx(1, abs=0.02)
    bounced = (truth > 0) & (truth < np.percentile(truth, 98))
    assert np.median(np.abs(quick[bounced] / truth[bounced] - 1)) < 0.3
