"""The filter on bounced and subsurface light, in stages and renders."""

import numpy as np
import pytest

from support.images import checker, energy, psnr, soft_sky, write_exr
from support.program import lumat, picture
from support.quality import assert_matches
from support.scenes import ball, bitmap, bsdf, camera, emitter, floor, look, wall, write_scene

SUN = emitter("directional", look((2, 3, 1)), irradiance=(3,) * 3)
WAX = bsdf("subsurface", reflectance=(0.8, 0.5, 0.3), radius=(0.06, 0.04, 0.02))


def textured():
    paint = write_exr("paint.exr", 0.2 + 0.7 * checker(64, 64, 16))
    return bsdf("diffuse", bitmap("reflectance", paint, filter_type="nearest"))


def bounced(*flags):
    whole, direct = (picture("render", "scene.xml", *flags, "--max-depth", d) for d in (5, 2))
    return whole - direct


def test_bounced_light_keeps_its_energy_and_texture():
    write_scene(camera(size=(96, 72)), SUN, floor(textured()), wall(), ball())
    expected = bounced("--spp", 512, "--seed", 1)
    noisy, clean = (bounced("--spp", 16, *flags) for flags in ([], ["--denoise"]))
    assert psnr(clean, expected) > psnr(noisy, expected) + 5
    assert energy(clean, noisy) == pytest.approx(1, abs=0.005)
    assert_matches(clean, expected, 28, 0.015, wrong={"noisy": noisy})


def test_direct_light_is_left_alone():
    write_scene(camera(), SUN, floor(textured()), ball(), depth=2)
    plain, clean = (picture("render", "scene.xml", "--spp", 8, *f) for f in ([], ["--denoise"]))
    assert clean == pytest.approx(plain, abs=1e-4)


def test_subsurface_light_keeps_its_shadows_edges():
    write_scene(camera(size=(96, 72)), SUN, wall(WAX), ball(), depth=2)
    expected = picture("render", "scene.xml", "--spp", 1024, "--seed", 1)
    noisy, clean = (picture("render", "scene.xml", "--spp", 32, *f) for f in ([], ["--denoise"]))
    assert_matches(clean, expected, psnr(noisy, expected) + 4)


@pytest.mark.parametrize("material", [bsdf("diffuse"), WAX], ids=["matte", "wax"])
def test_a_stage_is_cleaner_and_has_no_seams(material):
    """At this size the picture is cut into several blocks, which are filtered apart."""
    write_scene(camera(size=(160, 144)), floor(), wall(material), ball(material))
    sky = ["--env", write_exr("sky.exr", soft_sky(64)), "--dome-only"]

    def relit(*flags):
        lumat("stage", "scene.xml", "--lights", 12, *flags, "-o", "S.lmt")
        return picture("relight", "S.lmt", *sky)[..., :3]

    expected = relit("--spp", 96, "--no-denoise", "--seed", 1)
    noisy, clean = relit("--spp", 4, "--no-denoise"), relit("--spp", 4)
    assert psnr(clean, expected) > psnr(noisy, expected) + 3
    assert energy(clean, noisy) == pytest.approx(1, abs=0.005)

    for error in (clean - expected), (clean - expected).swapaxes(0, 1):
        steps = np.abs(np.diff(error, axis=0)).mean(axis=(1, 2))
        seams, beside = steps[15::16], (steps[14::16][:-1] + steps[16::16]) / 2
        assert np.all(seams <= 1.5 * beside + 1e-4)


def test_the_filter_does_not_depend_on_the_light():
    write_scene(camera(), floor(textured()), wall(), ball(WAX))
    sky = soft_sky(64)

    def rendered(panorama):
        lighting = ["--env", write_exr("sky.exr", panorama)]
        return picture("render", "scene.xml", *lighting, "--spp", 4, "--denoise")[..., :3]

    assert rendered(64 * sky) == pytest.approx(64 * rendered(sky), rel=1e-3, abs=1e-3)
