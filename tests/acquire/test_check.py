"""A capture calibrates and checks itself."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.images import psnr, write_png
from support.program import as_json, attempt, data, lumat, picture, refusal
from support.rigs import Hardware, measured, opened, small_scene, worst_dual


@pytest.fixture
def truth():
    return opened(small_scene())


@pytest.mark.long
@pytest.mark.parametrize("method", ["robust", "hybrid", "adaptive", "gray"])
def test_twenty_good_captures_raise_no_alarm(truth, method):
    for seed in range(20):
        flags = "--method", method, "--noise", 0.01, "--seed", seed, "--strict"
        flags += ("--room-light", 0.1, "--bits", 8) if seed % 2 else ()
        assert lumat("capture", truth.path, *flags, "-o", "T.lmt").stderr == ""


def test_the_check_is_printed_and_stored(truth):
    printed = lumat("capture", truth.path, "--method", "robust", "--noise", 0.01, "-o", "T.lmt")
    check = as_json("info", "T.lmt")["check"]
    assert f"check:     {check:.1f} dB" in printed.stdout
    assert 40 < check < 50
    assert worst_dual(opened("T.lmt"), truth) > 36


def test_robust_is_the_default_method(truth):
    import lumat as package

    lumat("capture", truth.path, "-o", "T.lmt")
    assert as_json("info", "T.lmt")["method"] == "robust"
    assert package.measure(Hardware(truth), projector=truth.projector).method == "robust"
    slides = "patterns", "--projector", "16x16", "-o"
    count = lumat(*slides, "a").stdout.split()[1]
    assert count == lumat(*slides, "b", "--method", "robust").stdout.split()[1]


@pytest.mark.parametrize(
    ("faults", "name", "cure"),
    [
        ({"ghost": 0.1}, "timing", "wait longer"),
        ({"moves_after": 150}, "movement", "still"),
        ({"auto_exposure": True}, "auto-exposure", "by hand"),
        ({"clip": 0.4}, "saturation", "shorten the exposure"),
        ({"flicker": 0.08, "room_light": 1}, "flicker", "lengthen the exposure"),
        ({"noise": 0.2}, "noise", "bin"),
    ],
)
def test_robust_names_the_cause_and_the_cure(truth, faults, name, cure):
    found, said = measured(Hardware(truth, **faults), "robust")
    assert found.fault == name
    assert cure in said


def test_a_failed_check_is_an_error_and_a_file_that_was_stored_anyway_warns(truth):
    command = "capture", truth.path, "--method", "hybrid", "--defocus", 1.5, "-o", "T.lmt"
    for flags in [], ["--strict"], ["-q"]:
        assert re.search("on focus.*--no-strict", refusal(*command, *flags))
    assert lumat(*command, "--no-strict").stderr.count("on focus") == 1
    assert as_json("info", "T.lmt")["fault"] == "focus"
    for use in "dual", "relight", "separate":
        assert "T.lmt: this capture failed its check" in lumat(use, "T.lmt", "-o", "a.exr").stderr


def test_python_keeps_the_photographs_of_a_failed_check_and_decodes_them_again(truth):
    import lumat as package

    options = {"projector": truth.projector, "path": "T.lmt"}
    with pytest.raises(package.FormatError, match=r"on timing.*kept in T.lmt.photos;"):
        package.measure(Hardware(truth, ghost=0.1), **options)
    assert not Path("T.lmt").exists()
    kept = sorted(Path("T.lmt.photos").iterdir())

    assert package.measure(Hardware(truth), **options).fault is None
    idle = Hardware(truth)
    with pytest.warns(package.LumatWarning):
        again = package.measure(idle, photos="T.lmt.photos", strict=False, **options)
    assert (again.fault, idle.count) == ("timing", 0)
    assert sorted(Path().glob("T.lmt.*/*")) == kept


def test_a_plan_past_its_limits_is_refused_before_any_work():
    scene = "capture", "builtin:room", "--projector", "512x512", "--camera", "2048x2048"
    for rig in "matrix", "render":  # Tracing either of these would take hours.
        flags = "--method", "hadamard", "--rig", rig, "--spp", 100000, "-o", "T.lmt"
        assert "at most 16384" in refusal(*scene, *flags, timeout=60)
    slides = "patterns", "--projector", "1920x1080", "--method", "brute", "-o", "slides"
    assert "limit of 262144" in refusal(*slides, timeout=60)


@pytest.mark.parametrize("method", ["robust", "hybrid", "adaptive", "gray", "fixed"])
def test_a_dark_projector_and_a_late_camera_are_always_errors(truth, method):
    for seed in range(8):
        for faults, words in ({"projector": 0}, "projector is off"), ({"ghost": 1}, "a frame late"):
            rig = Hardware(truth, seed, room_light=0.1 * (seed % 2), flicker=0.01, **faults)
            with pytest.raises(Exception, match=words):
                measured(rig, method)


@pytest.mark.parametrize("method", ["hybrid", "adaptive", "gray", "fixed"])
def test_the_released_methods_find_the_gains_and_the_curve(truth, method):
    clean, _ = measured(Hardware(truth, noise=0.003), method)
    for faults in {"flicker": 0.03}, {"s_curve": True}:
        found, _ = measured(Hardware(truth, noise=0.003, **faults), method)
        assert worst_dual(found, clean, any_gain=True) > (30 if method == "gray" else 34), faults


def test_as_projected_predicts_a_photograph_of_a_slide(truth):
    rig = Hardware(truth, gamma=2.8, crosstalk=0.08, black_level=0.01)
    found, _ = measured(rig, "robust", path="T.lmt")
    codes = np.random.default_rng(0).integers(0, 256, (5, 7, 3)).repeat(8, 0).repeat(8, 1)
    from lumat import read_image

    slide = read_image(write_png("slide.png", codes))
    photograph = rig.light(slide)
    assert psnr(found.relight(pattern=slide, as_projected=True), photograph) > 40
    assert psnr(found.relight(pattern=slide), photograph) < 32
    lumat("relight", "T.lmt", "--pattern", "slide.png", "--as-projected", "-o", "seen.exr")
    assert psnr(read_image("seen.exr"), photograph) > 40
    assert psnr(rig.light(found.compensate(photograph)), photograph) > 38

    plain = "relight", truth.path, "--pattern", "slide.png", "--as-projected", "-o", "a.exr"
    assert "robust" in refusal(*plain)


def test_brackets_recover_what_one_exposure_clips(truth):
    single, _ = measured(Hardware(truth, clip=0.4), "robust")
    rig = Hardware(truth, clip=0.4, stops=[-1.9, 0, 2.1])
    merged, said = measured(rig, "robust", brackets=3)
    assert (said, merged.patterns) == ("", 3 * single.patterns)
    assert worst_dual(merged, truth, any_gain=True) > 35 > worst_dual(single, truth, any_gain=True)


@pytest.mark.parametrize("method", ["robust", "hybrid", "adaptive", "hadamard"])
def test_a_window_a_crop_and_bins(truth, method):
    flags = "--window", "10,6,28,20", "--crop", "8,4,48,40", "--bin", 2
    lumat("capture", truth.path, "--method", method, *flags, "-o", "T.lmt")
    found, inside = opened("T.lmt"), np.zeros((40, 56, 1))
    inside[6:26, 10:38] = 1
    assert (found.camera, found.projector) == ((24, 20), (56, 40))
    pattern = np.random.default_rng(0).random((10, 14, 3)).repeat(4, 0).repeat(4, 1)
    expected = (truth @ (inside * pattern))[4:44, 8:56].reshape(20, 2, 24, 2, 3).mean(axis=(1, 3))
    assert psnr(found @ pattern, expected) > 36
    lit = np.zeros((48, 64))
    lit[4:44, 8:56] = 1
    assert found.dual().sum() == pytest.approx((inside * truth.dual(lit)).sum(), rel=0.01)
    assert not (found.dual() * (1 - inside)).any()


@pytest.mark.parametrize("flags", ["--window 50,0,7,4", "--crop 0,48,1,1", "--bin 49"])
def test_a_rectangle_that_does_not_fit_is_refused(truth, flags):
    assert flags.split()[0][2:] in refusal("capture", truth.path, *flags.split(), "-o", "T.lmt")


def test_a_photodiode_needs_hadamard():
    truth = opened(small_scene((1, 1), "16x12"))
    command = "capture", truth.path, "--noise", 0.0005, "-o", "T.lmt"
    assert "hadamard" in refusal(*command, "--method", "gray")
    for flags, least in ([], 32), (["--photographs", 100], 17):
        assert attempt(*command, "--method", "hadamard", *flags).stderr == ""
        assert psnr(opened("T.lmt").dual(), truth.dual()) > least


@pytest.mark.parametrize("size", ["1x1", "3x2", "1x70", "300x2", "400x300"])
def test_robust_takes_any_projector_in_300_photographs(size):
    truth = opened(small_scene((24, 18), size))
    aliases = ["--no-strict"] * (size == "400x300")  # A camera pixel covers the whole lattice.
    lumat("capture", truth.path, "--method", "robust", *aliases, "-o", "T.lmt")
    found = opened("T.lmt")
    assert found.patterns <= 300
    assert psnr(found.relight(), truth.relight()) > 40


@pytest.mark.parametrize("method", ["brute", "gray", "fixed", "hybrid", "adaptive", "robust"])
def test_a_very_noisy_renderer_is_not_refused(method):
    scene = data("scenes/projector-box/scene.xml"), "--camera", "32x32", "--projector", "32x32"
    noisy = "--rig", "render", "--spp", 1, "--no-strict"
    lumat("capture", *scene, *noisy, "--method", method, "-o", "T.lmt")
    assert as_json("info", "T.lmt").get("fault") in (None, "noise")
    expected = picture("render", *scene, "--spp", 64).mean()
    assert picture("relight", "T.lmt").mean() == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("method", ["robust", "waves"])
def test_moving_bands_fail_the_check(truth, method, axis):
    rig, places = Hardware(truth), np.indices((48, 64, 1))[axis]

    def banded(slide):
        return rig(slide) * (1 + 0.05 * np.sin(places / 6 + 2.4 * rig.count))

    banded.T = truth
    found, said = measured(banded, method)
    assert found.fault
    if method == "robust":  # The two white frames of waves may happen to share their bands.
        assert (found.fault, "bands" in said) == ("flicker", True)


def test_a_renderers_fireflies_are_noise_and_not_movement(truth):
    for seed in range(4):
        rig = Hardware(truth, seed)

        def sparkling(slide, rig=rig):
            light = rig(slide)
            return light * (1 + 30 * (rig.random.random((48, 64, 1)) < 0.004))

        sparkling.T = truth
        assert measured(sparkling, "robust")[0].fault == "noise"


def test_a_temporary_capture_that_is_taken_despite_its_check_leaves_no_files(truth, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("temporary").resolve()))
    found, _ = measured(Hardware(truth, ghost=0.2), "robust", path=None)
    assert found.fault == "timing"
    assert list(Path("temporary").iterdir()) == []
