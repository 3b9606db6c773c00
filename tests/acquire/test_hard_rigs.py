"""The figures that robust, adaptive and hadamard must reach, at 128 x 128 with 1% noise."""

import numpy as np
import pytest

from support.images import psnr
from support.program import data, lumat
from support.rigs import Hardware, measured, opened, worst_dual

pytestmark = pytest.mark.long

BLURS = {"defocus": 1.5, "blur": 1.5}
FLICKER = {"flicker": 0.02, "room_light": 0.15}


def traced(name, path="true.lmt"):
    folders = {"box": "scenes/projector-box/scene.xml"}
    scene = name if ":" in name else data(folders.get(name, f"scenes/hard-rigs/{name}.xml"))
    sizes = "--camera", "128x128", "--projector", "128x128"
    lumat("capture", scene, *sizes, "--spp", 64, "-o", path)
    return opened(path)


def simulated(method, *flags, **faults):
    for name, value in faults.items():
        flags += (f"--{name.replace('_', '-')}", *([] if value is True else [value]))
    lumat("capture", "true.lmt", "--method", method, "--noise", 0.01, *flags, "-o", "found.lmt")
    return opened("found.lmt")


def score(method, **faults):
    blurs = {name: faults.get(name, 0) for name in BLURS}
    return worst_dual(simulated(method, **faults), opened("true.lmt"), **blurs)


@pytest.mark.parametrize("scene", ["plain", "mirror", "corner", "dark", "pane", "box"])
def test_robust_is_as_good_as_hybrid(scene):
    truth = traced(scene)
    robust, hybrid = simulated("robust"), simulated("hybrid", "--no-strict")
    assert robust.patterns <= 300
    assert robust.fault is None
    least = 34 if scene == "mirror" else worst_dual(hybrid, truth) - 1
    assert worst_dual(robust, truth) >= least
    assert hybrid.fault == ("detail" if scene == "mirror" else None)


def test_robust_stays_near_its_best_under_each_fault():
    traced("plain")
    assert score("robust") >= 41
    for faults in {"defocus": 1.5}, {"blur": 1.5}, {"tone": True}, FLICKER:
        assert score("robust", **faults) >= 37.8, faults


@pytest.mark.parametrize("method", ["robust", "adaptive"])
def test_all_the_faults_at_once(method):
    traced("plain")
    assert score(method, tone=True, **BLURS, **FLICKER) >= 32
    assert opened("found.lmt").fault is None


EVERYTHING = {"gamma": 2.5, "defocus": 1, "blur": 1, "black_level": 0.01, "crosstalk": 0.05}
ROWS = [  # Each fault, and what it must be called if it spoils T.
    ({"defocus": 1}, "focus"),
    ({"blur": 1}, "focus"),
    ({"s_curve": True}, None),
    (FLICKER, "flicker"),
    ({"auto_exposure": True}, "auto-exposure"),
    ({"ghost": 0.2}, "timing"),
    (EVERYTHING | {"drift": 0.03, "flicker": 0.01, "s_curve": True}, "focus"),
]


@pytest.mark.parametrize("method", ["robust", "hybrid", "adaptive"])
def test_a_fault_is_survived_or_named(method):
    truth = traced("plain")
    for faults, name in ROWS:
        found, said = measured(Hardware(truth, **faults), method)
        blurs = {name: faults.get(name, 0) for name in BLURS}
        decibels = worst_dual(found, truth, **blurs, any_gain="s_curve" in faults)
        if decibels <= 30 or found.fault:
            assert found.fault == name, (faults, decibels)
            assert f"fails its check, on {name}" in said


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("noise", [0.01, 0.02, 0.03])
def test_noise_neither_hides_a_fault_nor_renames_it(noise, grey):
    plain, mirror = traced("plain", "plain.lmt"), traced("mirror", "mirror.lmt")
    cases = (plain, {}, None), (plain, {"defocus": 1}, "focus"), (mirror, {}, "detail")
    for truth, faults, name in cases:
        found, _ = measured(Hardware(truth, noise=noise, grey_noise=grey, **faults), "hybrid")
        assert found.fault == name


def test_the_hidden_card_is_read():
    card = np.s_[57:99, 41:65]
    truth = traced("builtin:room").dual()
    whole = simulated("hadamard", "--window", "41,57,24,42")
    assert whole.patterns <= 1100
    dual = whole.dual()
    assert psnr(dual[card], truth[card]) >= 30
    dual[card] = 0
    assert not dual.any()
    for photographs, least in (128, 20), (512, 27):
        fewer = simulated("hadamard", "--window", "41,57,24,42", photographs=photographs)
        assert (fewer.patterns, fewer.fault) == (photographs, None)
        assert psnr(fewer.dual()[card], truth[card]) >= least


def test_a_compensated_slide_gives_a_reachable_target():
    truth = traced("plain")
    y, x = np.indices((128, 128))
    slide = 0.5 + 0.45 * np.dstack([np.sin(x / 5), np.cos(y / 9), np.sin((x + y) / 3)])
    target = truth @ slide
    for T in truth, simulated("robust"):
        error = truth @ T.compensate(target) - target
        assert np.linalg.norm(error) < 0.03 * np.linalg.norm(target)


def test_a_lower_threshold_is_never_worse():
    truth = traced("dark")
    scores = [worst_dual(simulated("adaptive", threshold=x), truth) for x in (2e-3, 5e-4, 1e-4)]
    assert scores[0] - 0.1 < scores[1] < scores[2] + 0.1
    assert scores[2] > 22.5


def test_brute_force_keeps_its_energy_under_noise():
    sizes = "--camera", "32x32", "--projector", "128x128"
    lumat("capture", "builtin:room", *sizes, "--spp", 4, "-o", "true.lmt")
    found, truth = (T.dual().sum(axis=(0, 1)) for T in (simulated("brute"), opened("true.lmt")))
    assert found == pytest.approx(truth, rel=0.02)


def test_robust_keeps_the_light_of_every_row_and_column_of_a_wide_projector():
    """Its blocks are wider than the lattice's tile, so codes must say which tile a lobe is in."""
    from scipy.sparse import identity

    from lumat import from_matrix

    truth = from_matrix(identity(160 * 160), camera=(160, 160), projector=(160, 160))
    found, _ = measured(Hardware(truth, noise=0.002), "robust")
    assert found.dual() == pytest.approx(1, abs=0.1)
