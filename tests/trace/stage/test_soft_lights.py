"""A stage whose lights have their hats as their shapes."""

import numpy as np
import pytest

from support.images import psnr, soft_sky, write_exr
from support.program import as_json, lumat, picture
from support.quality import assert_matches
from support.scenes import ball, bsdf, camera, floor, write_scene

PLAIN = ["--dome-only", "--no-denoise"]
SOFT = ["--light-shape", "soft", *PLAIN]
MATERIALS = {
    "chrome": bsdf("conductor"),
    "glass": bsdf("dielectric"),
    "brushed": bsdf("roughconductor", alpha=0.08),
    "plastic": bsdf("plastic"),
}


@pytest.mark.parametrize("material", MATERIALS)
def test_under_white_it_equals_a_render_within_noise(material):
    scene = write_scene(camera(size=(24, 18)), floor(), ball(MATERIALS[material]))
    white = ["--env", write_exr("white.exr", np.ones((64, 128)))]

    def relit(seed):
        lumat("stage", scene, *SOFT, "--lights", 42, "--spp", 96, "--seed", seed, "-o", "S.lmt")
        return picture("relight", "S.lmt", *white)

    first, second = relit(0), relit(1)
    truth = picture("render", scene, *white, "--spp", 2048, "--seed", 2)
    # If noise is all the error, the mean of two is 6 dB nearer the truth than they are apart.
    assert_matches((first + second) / 2, truth, psnr(first, second) + 4, 0.003)
    assert first[..., 3] == pytest.approx(truth[..., 3], abs=0.03)


def test_a_mirror_shows_the_panorama():
    scene = write_scene(camera(), ball(MATERIALS["chrome"]))
    sky = ["--env", write_exr("sky.exr", soft_sky(128))]
    truth = picture("render", scene, *sky, "--spp", 4)
    lumat("stage", scene, *SOFT, "--spp", 4, "-o", "S.lmt")
    assert as_json("info", "S.lmt")["light_shape"] == "soft"
    turned = picture("relight", "S.lmt", *sky, "--rotate", 5)
    assert_matches(picture("relight", "S.lmt", *sky), truth, 38, wrong={"turned 5 degrees": turned})
    lumat("stage", scene, *PLAIN, "--spp", 4, "-o", "S.lmt")
    assert as_json("info", "S.lmt")["light_shape"] == "point"
    assert_matches(picture("relight", "S.lmt", *sky), truth, 38, wrong={"turned 5 degrees": turned})


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_depth_counts_as_in_a_render(depth):
    scene = write_scene(camera(size=(16, 12)), floor(), ball(MATERIALS["chrome"]), depth=depth)
    sky = ["--env", write_exr("sky.exr", soft_sky(64))]
    lumat("stage", scene, *SOFT, "--spp", 16, "-o", "S.lmt")
    relit, truth = picture("relight", "S.lmt", *sky), picture("render", scene, *sky, "--spp", 256)
    assert relit[..., :3].sum() == pytest.approx(truth[..., :3].sum(), rel=0.02)
