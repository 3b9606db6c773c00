"""Photographed stages between their lights, and their normals."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import reliefs
from support.images import (
    latlong_directions,
    psnr,
    read_data_png,
    read_exr,
    read_layers,
    texel_solid_angles,
    write_exr,
)
from support.photographed import (
    AS_SHOT,
    degrees_between,
    import_all_but,
    inside_the_others,
    read_lights,
    read_photograph,
    under,
)
from support.program import data, lumat, picture, refusal
from support.quality import assert_matches
from support.rooms import commas
from support.scenes import ball, bsdf, camera, look, write_scene
from support.viewer import lamp, lit, saved, serving, shown

BETWEEN = np.array([0.31, 0.22, 0.92]) / np.linalg.norm([0.31, 0.22, 0.92])


@pytest.fixture
def plaque():
    lumat("import", reliefs.write_set(reliefs.shade(reliefs.DOME), reliefs.DOME), "-o", "S.lmt")
    return "S.lmt"


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "every", "least"), [("icon/dirs.lp", 5, 28), ("cat/cat.lp", 1, 21)]
)
def test_a_real_photograph_is_predicted_from_the_others(name, every, least):
    """bench/photographed.py leaves out each of the icon's."""
    paths, directions = read_lights(data(f"rti/{name}"))
    scores = []
    for i in inside_the_others(directions)[::every]:
        rest, truth = (
            import_all_but(i, paths, directions, *AS_SHOT),
            read_photograph(paths[i]),
        )
        scores.append([psnr(under(rest, directions[i], *f), truth) for f in ([], ["--dome-only"])])
    predicted, blended = np.mean(scores, axis=0)
    assert predicted >= least > blended


@pytest.mark.long
@pytest.mark.parametrize("name", reliefs.RELIEFS)
def test_a_rendered_relief(name):
    predicted, blended, harmonics, normals = reliefs.judge(name, side=96, spp=8)
    assert predicted >= blended + 2
    assert predicted > harmonics
    assert normals < 2


def test_a_highlight_moves_and_does_not_cross_fade(plaque):
    (truth,) = reliefs.shade([BETWEEN])
    blend = under(plaque, BETWEEN, "--dome-only")
    assert_matches(under(plaque, BETWEEN), truth, 35, wrong={"blended": blend})


def test_a_measured_direction_gives_back_its_photograph_noise_and_all():
    noisy = reliefs.shade(reliefs.DOME) * np.random.default_rng(0).uniform(
        0.8, 1.2, (49, 40, 56, 1)
    )
    lumat("import", reliefs.write_set(noisy, reliefs.DOME), "-o", "S.lmt")
    for i in 0, 20, 48:
        assert_matches(under("S.lmt", reliefs.DOME[i]), noisy[i], 60)
    beside = reliefs.DOME[20] + [0, 0, 0.002]
    assert psnr(under("S.lmt", beside), noisy[20]) > 35


def test_lamps_add_in_linear_light(plaque):
    other = [-0.5, 0.1, 0.7]
    lamps = "--light", commas([*BETWEEN, 3, 2, 0.5]), "--light", commas(other)
    parts = [3, 2, 0.5] * under(plaque, BETWEEN), under(plaque, other)
    assert picture("relight", plaque, *lamps)[..., :3] == pytest.approx(sum(parts), abs=1e-5)
    lumat("relight", plaque, *lamps, "--passes", "-o", "passes.exr")
    assert read_layers("passes.exr")["light_lamp1"][..., :3] == pytest.approx(parts[0], abs=1e-4)


def test_a_wide_lamp_is_the_sum_of_its_disc(plaque):
    points = reliefs.spiral(300, 75)
    truth = reliefs.shade(points).sum(axis=0) / points[:, 2].sum()
    assert_matches(
        under(plaque, [0, 0, 1, 1, 1, 1, 30]),
        truth,
        35,
        0.015,
        wrong={"a point": under(plaque, [0, 0, 1])},
    )


def test_a_sun_is_predicted_as_a_lamp_is_and_the_sky_is_blended(plaque):
    sky = np.full((128, 256, 3), 0.05)
    sun = np.zeros_like(sky)
    sun[55, 115] = 1 / np.broadcast_to(texel_solid_angles(256, 128), (128, 256))[55, 115]
    towards = latlong_directions(256, 128)[55, 115]
    soft = picture("relight", plaque, "--env", write_exr("sky.exr", sky), "--dome-only")[..., :3]
    assert picture("relight", plaque, "--env", "sky.exr")[..., :3] == pytest.approx(soft)
    sunny = "--env", write_exr("sunny.exr", np.roll(sky + sun, 64, axis=1)), "--rotate", 90
    blend = picture("relight", plaque, *sunny, "--dome-only")[..., :3]
    found = picture("relight", plaque, *sunny)[..., :3]
    assert_matches(found, soft + under(plaque, towards), 50, wrong={"blended": blend})
    lumat("relight", plaque, *sunny[:2], "--turntable", 4, "-o", "turn.#.exr")
    assert any(read_exr(path)[..., :3] == pytest.approx(found) for path in Path().glob("turn.*"))


def test_a_lamp_outside_the_dome_is_predicted_at_its_rim(plaque):
    result = lumat("relight", plaque, "--light", "1,0,-0.2", "-o", "a.exr")
    assert result.stderr.count("degrees outside the dome") == 1
    (truth,) = reliefs.shade([[0.97, 0, 0.245]])
    assert psnr(read_exr("a.exr")[..., :3], truth) > 25


def test_compression_threads_and_simd_change_little_or_nothing(plaque):
    exact = under(plaque, BETWEEN)
    assert np.array_equal(under(plaque, BETWEEN, "--threads", 1), exact)
    for form in "portable", "avx2":
        lamp = "--light", commas(BETWEEN), "-o", "a.exr"
        lumat("relight", plaque, *lamp, env=os.environ | {"LUMAT_SIMD": form})
        assert np.array_equal(read_exr("a.exr")[..., :3], exact)
    lumat("compress", plaque, "--psnr", 55, "-o", "small.lmt")
    assert psnr(under("small.lmt", BETWEEN), exact) > 45


def test_a_dense_dome_is_predicted_too():
    dense = reliefs.spiral(300, 10)
    lumat("import", reliefs.write_set(reliefs.shade(dense), dense), "-o", "S.lmt")
    (truth,) = reliefs.shade([BETWEEN])
    assert (
        psnr(under("S.lmt", BETWEEN), truth)
        > psnr(under("S.lmt", BETWEEN, "--dome-only"), truth) + 2
    )


def test_the_viewer_predicts_the_same_at_any_step(plaque):
    alone, brighter = (lit(lamp(list(BETWEEN), [E] * 3), env_off=True) for E in (1, 1.0007))
    with serving(plaque) as port:
        for _ in "fitted", "kept":
            assert saved(port, alone)[..., :3] == pytest.approx(under(plaque, BETWEEN), abs=1e-6)
            whole = shown(port, alone)
            thinned = shown(port, f"{brighter}&step=2&moving=on")
            assert abs(thinned - whole[1::2, 1::2]).max() <= 1


def test_normals_ignore_shadows_and_highlights():
    photographs = reliefs.shade(reliefs.DOME)
    photographs[reliefs.DOME[:, 0] > 0.5, :, :28] = 0
    lumat("import", reliefs.write_set(photographs, reliefs.DOME), "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    normals, (truth, albedo) = read_exr("out/normals.exr"), reliefs.shaded_surface()
    assert degrees_between(normals, truth).mean() < 1
    least_squares = np.einsum("il,lyx->yxi", np.linalg.pinv(reliefs.DOME), photographs.mean(-1))
    assert degrees_between(least_squares, truth).mean() > 5
    assert abs(read_exr("out/albedo.exr") / albedo - 1).mean() < 0.15
    codes = read_data_png("out/normals.png")
    assert codes == pytest.approx(65535 * (normals + 1) / 2, abs=1.5)
    with Image.open("out/normals.png") as png:
        assert not {"icc_profile", "srgb"} & set(png.info)


@pytest.mark.parametrize(("flags", "unit"), [([], 1), (["--width", 32], 0.5)])
def test_heights(flags, unit):
    photographs = reliefs.shade(reliefs.DOME, (64, 64))
    lumat("import", reliefs.write_set(photographs, reliefs.DOME), *flags, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    y, x = np.mgrid[0.9:-0.9:64j, -0.9:0.9:64j]
    truth, heights = reliefs.coin(x, y) * 63 / 1.8 * unit, read_exr("out/height.exr")[..., 0]
    assert np.std(heights - truth) < 0.02 * np.ptp(truth)
    assert heights.min() == 0
    assert read_data_png("out/height.png")[..., 0] == pytest.approx(
        65535 * heights / heights.max(), abs=1.5
    )


def test_a_broad_highlight_leaves_the_albedo_even():
    y, x = np.mgrid[-1:1:48j, -1:1:48j]
    normals = reliefs.normals_of(lambda u, v: 0.12 * np.sin(5 * u) * np.cos(6 * v), x, y)
    halves = reliefs.DOME + np.array([0, 0, 1])
    cosines = np.inner(reliefs.DOME, normals).clip(0)
    lobes = np.inner(halves / np.linalg.norm(halves, axis=1, keepdims=True), normals).clip(0) ** 10
    photographs = (0.3 * cosines + 0.25 * lobes * (cosines > 0))[..., None] * np.ones(3)
    lumat("import", reliefs.write_set(photographs, reliefs.DOME), "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    albedo = read_exr("out/albedo.exr")
    assert np.percentile(albedo, [2, 98]) == pytest.approx(np.median(albedo), rel=0.1)


def test_a_prediction_is_no_worse_than_the_blend_where_shadows_are_all_there_is():
    y, x = np.mgrid[-1:1:40j, -1:1:56j]

    def shadowed(light):
        lit = np.sin(9 * (x + light[0] / light[2])) * np.sin(7 * (y + light[1] / light[2])) > -0.3
        return 0.02 + 0.2 * lit[..., None] * np.ones(3)

    lumat("import", reliefs.write_set([*map(shadowed, reliefs.DOME)], reliefs.DOME), "-o", "S.lmt")
    scores = [
        [psnr(under("S.lmt", light, *flags), shadowed(light)) for flags in ([], ["--dome-only"])]
        for light in reliefs.other_lights(12)
    ]
    predicted, blended = np.mean(scores, axis=0)
    assert predicted > blended - 0.1


def test_a_matte_surface_gives_its_albedo():
    normals, albedo = reliefs.shaded_surface()
    photographs = np.maximum(np.inner(reliefs.DOME, normals), 0)[..., None] * albedo / np.pi
    lumat("import", reliefs.write_set(photographs, reliefs.DOME), "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    assert read_exr("out/albedo.exr") == pytest.approx(albedo, rel=0.01)


def test_the_matte_cats_uneven_lamps_leave_no_holes_in_its_albedo():
    lumat("import", data("rti/cat"), "--strengths", "equal", "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    mean = np.mean([read_photograph(path) for path in read_lights(data("rti/cat/cat.lp"))[0]], 0)
    lit = mean > 0.05
    assert np.percentile(read_exr("out/albedo.exr")[lit] / np.pi / mean[lit], 0.1) > 0.7


def test_a_traced_stages_normals_are_in_its_cameras_axes():
    scene = write_scene(
        camera(look((9, 3, 4), (0, 0.8, 0)), (32, 32), fov=12.0), ball(bsdf("diffuse"))
    )
    lumat("stage", scene, "--lights", 42, "--spp", 4, "--dome-only", "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    normals = read_exr("out/normals.exr")
    assert degrees_between(normals[15:17, 15:17].mean((0, 1)), [0, 0, 1]) < 2
    assert normals[16, 24, 0] > 0.5 < normals[7, 16, 1]
    assert not normals[0, 0].any()


def test_what_gives_no_normals_is_refused():
    arc = np.array([[np.sin(a), 0, np.cos(a)] for a in np.linspace(-1, 1, 9)])
    lumat("import", reliefs.write_set(reliefs.shade(arc), arc), "-o", "S.lmt")
    export = "export", "S.lmt", "--to", "normals", "-o", "out"
    assert "in one plane" in refusal(*export)
    assert "needs --to nuke" in refusal(*export, "--env", "photograph 0.exr", status=2)
    assert "needs --to web" in refusal(*export, "--title", "Coin", status=2)
    between = [np.sin(0.1), 0, np.cos(0.1)]
    (truth,) = reliefs.shade([between])
    assert psnr(under("S.lmt", between), truth) > psnr(
        under("S.lmt", between, "--dome-only"), truth
    )


@pytest.mark.long
def test_further_frames_of_a_stage_too_large_to_keep_whole_are_the_same():
    from lumat import from_basis
    from lumat import open as open_stage

    images = [
        np.tile(image, (26, 19, 1)).astype(np.float32) for image in reliefs.shade(reliefs.DOME)
    ]
    stage = from_basis(images, reliefs.DOME, "S.lmt")
    for _ in range(2):
        stage.relight(light=(0, 0.1, 1))
    assert np.array_equal(stage.relight(light=BETWEEN), open_stage("S.lmt").relight(light=BETWEEN))
