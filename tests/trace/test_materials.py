"""Materials and media in `stage` and `capture`. test_oracle.py has them in `render`."""

import numpy as np
import pytest

from support.images import checker, psnr, write_exr
from support.plugins import BLOCK, CARD, LEAF, MILK, PAINTED, PANE, PANEL, SKY, write_assets
from support.program import as_json, lumat, picture
from support.quality import GAINS, SHIFTS, assert_matches
from support.scenes import (
    ball,
    bitmap,
    bsdf,
    camera,
    emitter,
    floor,
    projector,
    shape,
    triple,
    wall,
    write_scene,
)

PLAIN = "--dome-only", "--no-denoise"
SUBJECTS = {
    "frosted glass": ball(bsdf("roughdielectric", alpha=0.3)),
    "milk": shape("cube", BLOCK, bsdf("null"), MILK),
    "leaf": shape("rectangle", CARD, LEAF),
    "pane": shape("rectangle", CARD, PANE),
    "wax": ball(bsdf("subsurface", bitmap("reflectance", "colours.png"), radius=(0.2, 0.1, 0.05))),
    "principled": ball(bsdf("principled", clearcoat=1.0, metallic=0.3, spec_trans=0.4)),
    "blend": ball(bsdf("blendbsdf", PAINTED, bsdf("roughconductor", alpha=0.4), weight=0.4)),
}


def scene_of(name, size, *lights):
    write_assets()
    write_exr("white.exr", np.ones((16, 32)))
    things = camera(size=size), floor(PAINTED), wall(), SUBJECTS[name], *lights
    return write_scene(*things, integrator="volpath", depth=8)


@pytest.mark.parametrize("name", SUBJECTS)
def test_a_dual_is_the_swapped_picture(name):
    scene, size = scene_of(name, (48, 48), projector(fov=35.0)), ["--projector", "48x48"]
    lit = ["--pattern", write_exr("a.exr", checker(48, 48))]
    spp = 1024 if name in ("frosted glass", "wax") else 512
    lumat("capture", scene, *size, "--spp", spp, "-o", "T.lmt")
    truth = picture("render", scene, *size, *lit, "--swap", "--spp", 2 * spp, "--seed", 1)
    assert_matches(picture("dual", "T.lmt", *lit), truth, 38)


def assert_stage_shows(scene, render_flags, stage_flags=()):
    def relit(seed):
        flags = "--lights", 12, "--spp", 128, "--seed", seed, *PLAIN, *stage_flags
        lumat("stage", scene, *flags, "-o", "S.lmt")
        return picture("relight", "S.lmt", "--env", "white.exr")

    stages = [relit(seed) for seed in (1, 2)]
    renders = [picture("render", scene, *render_flags, "--seed", seed) for seed in (3, 4)]

    # If noise is all the error, each mean of two has a quarter of its pair's squared difference.
    noise = sum(10 ** (-psnr(*pair) / 10) for pair in (stages, renders)) / 4
    means = np.mean(stages, axis=0), np.mean(renders, axis=0)
    assert_matches(*means, -10 * np.log10(noise) - 2, faults=SHIFTS + GAINS)


@pytest.mark.parametrize("name", SUBJECTS)
def test_soft_lights_are_a_white_sky(name):
    sky = "--env", "white.exr", "--spp", 512
    assert_stage_shows(scene_of(name, (32, 24)), sky, ["--light-shape", "soft"])


@pytest.mark.parametrize("name", sorted(SUBJECTS.keys() - {"pane"}))
def test_point_lights_are_directional_emitters(name):
    """A pane mirrors the stage's lights, and not those. test_glass.py has panes."""
    scene = scene_of(name, (32, 24))
    lumat("stage", scene, "--lights", 12, "--spp", 1, "-o", "S.lmt")
    lamps = [
        emitter(
            "directional",
            f'<vector name="direction" value="{triple(-np.array(light["direction"]))}"/>',
            irradiance=light["solid_angle"],
        )
        for light in as_json("weights", "white.exr", "--stage", "S.lmt")["lights"]
    ]
    assert_stage_shows(scene_of(name, (32, 24), *lamps), ["--spp", 1024])


def test_a_blend_with_a_mirror_is_the_blend_of_the_two_pictures():
    """Mitsuba 3.9's is 7% darker than that."""

    def seen(weight):
        blend = bsdf("blendbsdf", bsdf("diffuse"), bsdf("conductor"), weight=weight)
        scene = write_scene(camera(fov=25.0), SKY, PANEL, ball(blend), depth=2)
        return picture("render", scene, "--spp", 1024)

    assert_matches(seen(0.3), 0.7 * seen(0.0) + 0.3 * seen(1.0), 40)
