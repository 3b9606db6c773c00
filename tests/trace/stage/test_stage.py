"""The virtual light stage, relit, against direct renders."""

import numpy as np
import pytest

from support.images import soft_sky, write_exr
from support.program import as_json, data, lumat, picture
from support.quality import assert_matches
from support.scenes import ball, bsdf, camera, emitter, floor, place, shape, triple, write_scene


@pytest.mark.parametrize(
    "subject", [ball(), shape("cube", place((0.6,) * 3, 25, 40, (0, 0.6, 0)))], ids=["ball", "cube"]
)
def test_a_convex_grey_object_reads_its_albedo_under_a_white_panorama(subject):
    lumat("stage", write_scene(camera(), subject), "--spp", 4, "-o", "S.lmt")
    white = ["--env", write_exr("white.exr", np.ones((64, 128)))]
    image, sharp = (picture("relight", "S.lmt", *white, *flags) for flags in (["--dome-only"], []))
    alpha = image[..., 3]
    assert 0 < (alpha == 1).sum() < (alpha > 0).sum() < alpha.size
    assert image[..., :3] == pytest.approx(0.5 * np.stack([alpha] * 3, -1), rel=0.01)
    assert np.median(sharp[alpha == 1, :3]) == pytest.approx(0.5, rel=0.005)


@pytest.mark.parametrize("lights", [12, 42, 162, 642, 2562])
def test_a_basis_image_is_the_subject_under_one_lamp(lights):
    things = [camera(size=(20, 18)), floor(), ball(bsdf("roughplastic", alpha=0.3))]
    lumat(
        "stage",
        write_scene(*things, emitter("constant")),
        "--lights",
        lights,
        "--spp",
        4,
        "--max-depth",
        2,
        "-o",
        "S.lmt",
    )
    dome = as_json("weights", write_exr("white.exr", np.ones((4, 8))), "--stage", "S.lmt")["lights"]
    assert len(dome) == lights
    chosen = np.argmax([np.dot(light["direction"], (1, 2, 1.5)) for light in dome])
    np.savetxt("one.txt", np.outer(np.arange(lights) == chosen, (1, 2, 3)))

    towards = f'<vector name="direction" value="{triple(-np.array(dome[chosen]["direction"]))}"/>'
    lamp = emitter("directional", towards, irradiance=dome[chosen]["solid_angle"])
    truth = picture("render", write_scene(*things, lamp), "--spp", 4, "--max-depth", 2)
    assert_matches(picture("relight", "S.lmt", "--weights", "one.txt"), truth * (1, 2, 3), 60)


def test_bounced_light_rotation_and_background():
    size = ["--size", "50x40"]
    lumat("stage", "builtin:still-life", *size, "--spp", 256, "-o", "S.lmt")
    sky = ["--env", write_exr("sky.exr", soft_sky()), "--background"]
    lighting = [*sky, "--rotate", 70]
    relit, truth = (
        picture("relight", "S.lmt", *lighting),
        picture("render", "builtin:still-life", *size, "--spp", 1024, *lighting),
    )
    wrong = {
        "turned 5 degrees more": picture("relight", "S.lmt", *sky, "--rotate", 75),
        "direct light only": picture(
            "render", "builtin:still-life", *size, *lighting, "--max-depth", 2
        ),
    }
    assert_matches(relit, truth, 40, wrong=wrong)


@pytest.mark.long
def test_head_under_real_panoramas():
    head, size = data("head/head.xml"), ["--size", "128x128"]
    plain = ["stage", head, *size, "--spp", 64, "--dome-only"]
    lumat(*plain, "-o", "head.lmt")
    lumat(*plain, "--max-depth", 2, "-o", "direct.lmt")
    for name in "lebombo", "st_fagans_interior", "dikhololo_night":
        lighting = ["--env", data(f"panoramas/{name}_1k.hdr")]
        truth = picture("render", head, *size, *lighting, "--spp", 1024, "--seed", 1)
        wrong = {
            "turned 10 degrees": picture("relight", "head.lmt", *lighting, "--rotate", 10),
            "direct light only": picture("relight", "direct.lmt", *lighting),
        }
        relit = picture("relight", "head.lmt", *lighting)
        assert_matches(relit, truth, 35, 0.015, where=truth[..., 3] > 0, wrong=wrong)


@pytest.mark.parametrize(
    "name", ["kloppenheim_05_1k.hdr", "blender_interior.exr", "blender_sunrise.exr"]
)
def test_extreme_panoramas_give_finite_positive_pictures(name):
    lumat("stage", write_scene(camera(), ball()), "--spp", 1, "-o", "S.lmt")
    for flags in [], ["--half", "--background"]:
        image = picture("relight", "S.lmt", "--env", data(f"panoramas/{name}"), *flags)
        assert np.isfinite(image).all()
        assert image.min() >= 0
        assert image.max() > 0.1
