"""A stage shares shadow rays within a pixel. A render with the same paths does not."""

import numpy as np
import pytest

from support.images import psnr, write_exr
from support.plugins import write_assets
from support.program import as_json, lumat, picture
from support.scenes import (
    bsdf,
    camera,
    emitter,
    floor,
    look,
    place,
    shape,
    triple,
    write_scene,
)

FROM_ABOVE = camera(look((0, 1, 0), up=(0, 0, -1)), (64, 64), fov=90.0)  # A pixel is 1/32 wide.


def staged_and_rendered(things, spp):
    flags = ["--spp", spp, "--max-depth", 2]
    lumat("stage", write_scene(*things), "--lights", 42, "--dome-only", *flags, "-o", "S.lmt")
    dome = as_json("weights", write_exr("white.exr", np.ones((4, 8))), "--stage", "S.lmt")["lights"]
    to_light = max((light["direction"] for light in dome), key=lambda d: np.dot(d, (0.2, 1, 0.3)))
    lamp = emitter(
        "directional", f'<vector name="direction" value="{triple(-np.array(to_light))}"/>'
    )
    return (
        picture("relight", "S.lmt", "--light", triple(to_light))[..., :3],
        picture("render", write_scene(*things, lamp), *flags),
    )


def wires(width, count, height):
    """Level strips, `width` pixels wide."""
    return [
        shape(
            "rectangle",
            place((width / 64, 4, 1), -90, 3 + k, (3.8 * (k + 0.5) / count - 1.9, height, 0)),
            bsdf("diffuse", reflectance=(0.1, 0.1, 0.1)),
        )
        for k in range(count)
    ]


@pytest.mark.parametrize("spp", [8, 16, 37])
def test_edges_of_shadows_and_of_things_are_exact(spp):
    write_assets()
    things = [camera(size=(70, 50)), floor(), shape("obj", filename="smooth.obj"), *wires(9, 3, 2)]
    assert psnr(*staged_and_rendered(things, spp)) > 55


@pytest.mark.parametrize(
    ("width", "spp", "kept"), [(0.5, 16, 0.9), (0.1, 16, 0.8), (0.1, 64, 0.98)]
)
def test_shadows_thinner_than_a_pixel_come_back_with_more_paths(width, spp, kept):
    staged, truth = staged_and_rendered([FROM_ABOVE, floor(), *wires(width, 12, 1.2)], spp)
    share = (staged.max() - staged).sum() / (truth.max() - truth).sum()
    assert kept < share < 1.01


def test_a_wire_before_a_lit_floor_keeps_its_own_shadow():
    """The wires are seen, and are too thin for most pixels' corners. A roof shades some of them.
    The floor is black, so that only they show."""
    roof = shape("rectangle", place((0.2, 0.2, 1), 90, 0, (0, 1.05, 0)))
    assert (
        psnr(
            *staged_and_rendered(
                [
                    FROM_ABOVE,
                    floor(bsdf("diffuse", reflectance=(0, 0, 0))),
                    roof,
                    *wires(0.03, 60, 0.8),
                ],
                64,
            )
        )
        > 55
    )
