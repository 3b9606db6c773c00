"""`lumat match`. Every target is path-traced, and none comes from the stage."""

import json
from pathlib import Path

import numpy as np
import pytest

import lumat as package
from support.images import psnr, read_exr, soft_sky, write_exr, write_png
from support.photographed import degrees_between, import_all_but, read_lights, read_photograph
from support.program import as_json, data, lumat, picture, refusal
from support.quality import shifted
from support.suns import SUN, disc, sunny

LAMPS = [
    {"direction": [0.8, 0.36, 0.48], "irradiance": [3, 2.5, 2]},
    {"direction": [-0.8, 0.6, 0], "irradiance": [0.5, 1, 1.5], "degrees": 10},
    {"direction": [0, 0.28, 0.96], "irradiance": [1, 1, 1]},
]


def rendered(scene, *lighting):
    return picture("render", *scene, *lighting, "--spp", 32)


def matched(stage, target, *flags):
    result = as_json(
        "match", stage, "--target", write_exr("target.exr", target), *flags, "-o", "found.json"
    )
    return json.loads(Path("found.json").read_text()), result


def likeness(stage, *truth):
    """Of the found lighting to the true one."""
    found, true = (
        picture("relight", stage, *light) for light in (["--lighting", "found.json"], truth)
    )
    return psnr(found[true[..., 3] > 0], true[true[..., 3] > 0])


@pytest.mark.parametrize("name", ["grey", "still-life"])
def test_a_panoramas_turn_and_tint(subjects, name):
    scene, stage = subjects(name)
    target = rendered(scene, "--env", sunny(), "--rotate", -107.3, "--background") * [2, 1, 0.5]
    found, result = matched(stage, target, "--env", "sunny.exr")
    assert found["env"] == ["sunny.exr"]
    assert found["rotate"] == pytest.approx(-107.3, abs=1)
    assert found["gain"] * np.array(found["tint"]) == pytest.approx([2, 1, 0.5], rel=0.02)
    assert result["error"] < 0.05
    assert result["shift"] == [0, 0]


@pytest.mark.parametrize("name", ["grey", "still-life"])
def test_three_lamps(subjects, name):
    scene, stage = subjects(name)
    Path("true.json").write_text(json.dumps({"lamps": LAMPS}))
    found, _ = matched(stage, rendered(scene, "--lighting", "true.json"), "--lamps", 3)
    assert len(found["lamps"]) == 3
    for lamp in LAMPS:
        nearest = max(found["lamps"], key=lambda x, d=lamp["direction"]: np.dot(x["direction"], d))
        assert degrees_between(np.array(nearest["direction"]), np.array(lamp["direction"])) < 3
        assert nearest["irradiance"] == pytest.approx(lamp["irradiance"], rel=0.1)


def test_a_lamp_beside_a_known_panorama(subjects):
    scene, stage = subjects("still-life")
    truth = "--env", write_exr("sky.exr", soft_sky(64)), "--rotate", 50, "--light", "-1,1,1,4,4,4"
    found, _ = matched(stage, rendered(scene, *truth), "--env", "sky.exr", "--lamps", 1)
    assert found["rotate"] == pytest.approx(50, abs=2)
    assert likeness(stage, *truth) > 35


@pytest.mark.parametrize(("name", "decibels"), [("grey", 30), ("still-life", 33)])
def test_a_whole_sky_suits_another_subject_too(subjects, name, decibels):
    scene, stage = subjects(name)
    write_exr("sky.exr", 0.2 * soft_sky() + disc(4))
    found, _ = matched(stage, rendered(scene, "--env", "sky.exr", "--background"))
    assert found["env"] == ["found.sky.exr"]
    assert degrees_between(np.array(found["lamps"][0]["direction"]), SUN) < 3
    assert read_exr("found.sky.exr").min() >= 0
    other = subjects("still-life" if name == "grey" else "grey")[1]
    assert likeness(other, "--env", "sky.exr") > decibels - 3
    assert likeness(stage, "--env", "sky.exr") > decibels


def test_a_mirror_tells_of_the_light_too(subjects):
    scene, stage = subjects("chrome")
    matched(stage, rendered(scene, "--env", write_exr("sky.exr", soft_sky()), "--background"))
    assert likeness(subjects("grey")[1], "--env", "sky.exr") > 30


def test_unseen_directions_stay_smooth_and_neutral(subjects):
    scene, stage = subjects("grey")
    mask = np.zeros((64, 64))
    mask[24:40, 24:40] = 1
    target = rendered(scene, "--env", write_exr("sky.exr", soft_sky(64).mean(axis=2)))
    noise = np.random.default_rng(0).normal(1, 0.05, (64, 64, 3))
    matched(stage, target[..., :3] * noise, "--mask", write_png("mask.png", 255 * mask))
    sky = read_exr("found.sky.exr")
    assert abs(sky / sky.mean(axis=2, keepdims=True) - 1).max() < 0.15
    assert sky.max() < 6 * sky.mean()


def test_it_withstands_a_real_pictures_faults(subjects):
    scene, stage = subjects("still-life")
    truth = "--env", sunny(), "--rotate", -40
    clean = rendered(scene, *truth, "--background")
    target = clean + np.random.default_rng(0).normal(0, 0.03 * clean.mean(), clean.shape)
    target[66:76, 10:30] = 0, 3, 0
    target = shifted(np.minimum(target, np.percentile(clean, 95)), 2, -3)
    mask = np.full((96, 96), 255)
    mask[66:80, 5:29] = 0
    _, result = matched(stage, target, "--mask", write_png("mask.png", mask))
    assert result["shift"] == [-3, 2]
    assert likeness(stage, *truth) > 32


def test_the_smallest_change(subjects):
    scene, stage = subjects("still-life")
    write_exr("sky.exr", soft_sky(64))
    Path("start.json").write_text(json.dumps({"env": "sky.exr", "lamps": LAMPS[:1]}))
    target = rendered(scene, "--lighting", "start.json")
    found, _ = matched(stage, target * [3, 3, 3, 1], "--lighting", "start.json")
    assert found["gain"] == pytest.approx(3, rel=0.03)
    assert abs(np.array(found["gel"]) - 1).mean() < 0.15
    assert found["lamps"][0]["irradiance"] == pytest.approx([9, 7.5, 6], rel=0.05)

    truth = "--env", "sky.exr", "--rotate", 60, "--light", "-1,1,1,3,3,3"
    matched(stage, rendered(scene, *truth), "--lighting", "start.json")
    assert likeness(stage, *truth) > 32


def test_what_cannot_be_matched_is_refused(subjects):
    scene, stage = subjects("still-life")
    match = "match", stage, "-o", "found.json", "--target"
    target = write_exr("target.exr", rendered(scene, "--env", sunny(), "--background"))
    flipped = write_exr("flipped.exr", read_exr(target)[::-1])
    assert "cannot explain the target" in refusal(*match, flipped)
    assert "under this panorama" in refusal(
        *match, target, "--env", write_exr("up.exr", disc(9)[::-1])
    )
    assert "96x96" in refusal(*match, write_exr("wide.exr", np.ones((48, 96))))
    assert "black" in refusal(*match, write_exr("black.exr", np.zeros((96, 96))))
    assert "clipped all over" in refusal(*match, write_png("white.png", np.full((96, 96), 255)))
    assert "mask leaves out" in refusal(*match, target, "--mask", "black.exr")
    assert "--lamps" in refusal(*match, target, "--lamps", 9, status=2)
    assert ".json" in refusal("match", stage, "--target", target, "-o", "found.exr", status=2)
    Path(target).rename("found.sky.exr")
    assert "found.sky.exr" in refusal(*match, "found.sky.exr")


@pytest.mark.long
def test_a_photograph_that_was_left_out_gives_back_its_lamp():
    paths, lights = read_lights(data("rti/cat/cat.lp"))
    errors = []
    for k, path in enumerate(paths):
        found, _ = matched(import_all_but(k, paths, lights), read_photograph(path), "--lamps", 1)
        errors.append(degrees_between(np.array(found["lamps"][0]["direction"]), lights[k]))
    assert np.mean(errors) < 5


def test_python_matches_paints_and_aims(subjects):
    scene, path = subjects("grey")
    stage, sky = package.open(path), soft_sky(64)
    target = rendered(scene, "--env", write_exr("sky.exr", sky), "--rotate", 200)
    found = package.match(stage, target, env=sky).lighting
    assert found.rotate == pytest.approx(-160, abs=1)
    assert psnr(stage.relight(package.match(stage, target).lighting), stage.relight(found)) > 33

    before = stage.relight(found)
    painted = stage.relight(package.paint(stage, found, [(50, 30), (50, 34)], 2, keep=0.5))
    assert painted[32, 50, :3] / before[32, 50, :3] == pytest.approx([0.5] * 3, abs=0.07)
    assert painted[32, 8, :3] / before[32, 8, :3] == pytest.approx([1] * 3, abs=0.15)
    assert found.gel is None
    with pytest.raises(package.UsageError, match="misses the subject"):
        package.paint(stage, found, [(0, 0)], 1, keep=2)

    lumat("compress", path, "--dome-only", "-o", "bare.lmt")
    for T in stage, package.open("bare.lmt"):
        direction = package.highlight_direction(
            T, 32.5, 32 - 0.5 / np.tan(np.radians(12.5)) * 32 / 4.134
        )
        assert direction == pytest.approx([0, 0.92, 0.39], abs=0.07)
