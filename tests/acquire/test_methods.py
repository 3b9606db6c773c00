"""Each method against the T that its simulated rig photographs."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.images import checker, energy, psnr, write_exr
from support.program import ROOT, as_json, attempt, data, lumat, picture, refusal
from support.scenes import ball, bsdf, camera, emitter, floor, projector, wall, write_scene


def traced(*extras, camera_size=(64, 48), projector_size="56x40", depth=5, path="true.lmt"):
    things = [
        camera(size=camera_size),
        projector(fov=35.0),
        floor(),
        wall(),
        ball(bsdf("roughplastic", alpha=0.3)),
    ]
    lumat(
        "capture",
        write_scene(*things, *extras, depth=depth),
        "--projector",
        projector_size,
        "--spp",
        32,
        "-o",
        path,
    )
    return path


def measure(source, method, *flags):
    """Returns the number of photographs."""
    lumat("capture", source, "--method", method, *flags, "-o", "measured.lmt")
    info = as_json("info", "measured.lmt", "--verify")
    assert info["method"] == method
    return info["patterns"]


def scores(truth, command="dual"):
    """The worst PSNR, and the worst error of energy, under white, half-lit and checker patterns."""
    width, height = as_json("info", truth)["camera" if command == "dual" else "projector"]
    results = []
    for pattern in (
        np.ones((height, width)),
        np.tile(np.arange(width) < width // 2, (height, 1)),
        checker(width, height),
    ):
        lit = ["--pattern", write_exr("pattern.exr", pattern)]
        found, expected = picture(command, "measured.lmt", *lit), picture(command, truth, *lit)
        results.append((psnr(found, expected), abs(energy(found, expected) - 1)))
    return min(p for p, _ in results), max(e for _, e in results)


def test_brute_force_returns_t_to_storage_precision():
    truth = traced(emitter("constant", radiance=0.05), projector_size="14x9")
    assert measure(truth, "brute") == 14 * 9 + 2
    for command in "dual", "relight":
        decibels, energy_error = scores(truth, command)
        assert decibels > 70
        assert energy_error < 1e-4


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(("method", "least"), [("adaptive", 30), ("hybrid", 33)])
@pytest.mark.slow
def test_bounced_light_is_kept(method, least, noise):
    truth = traced()
    assert measure(truth, method, "--noise", noise) < 56 * 40 / 5
    for command in "dual", "relight":
        decibels, energy_error = scores(truth, command)
        assert decibels > least
        assert energy_error < 0.02


@pytest.mark.parametrize(
    ("method", "least"), [("adaptive", 45), ("hybrid", 38), ("fixed", 38), ("gray", 18)]
)
def test_direct_light_lands_on_the_right_pixels(method, least):
    truth = traced(depth=2, camera_size=(128, 96))
    measure(truth, method)
    decibels, energy_error = scores(truth)
    assert decibels > least
    assert energy_error < (0.05 if method == "gray" else 0.03)


@pytest.mark.parametrize("size", ["1x1", "3x2", "1x70", "9x9", "300x2", "17x5"])
@pytest.mark.slow
def test_any_projector_size_works_and_adaptive_never_takes_more_than_brute(size):
    truth = traced(camera_size=(24, 18), projector_size=size)
    white = picture("relight", truth)
    brute = measure(truth, "brute")
    for method, flags in ("adaptive", ["--threshold", 1e-9]), ("adaptive", []), ("hybrid", []):
        assert measure(truth, method, *flags) <= brute or method == "hybrid"
        assert energy(picture("relight", "measured.lmt"), white) == pytest.approx(1, abs=0.002)


@pytest.mark.converged
def test_stray_light_and_black_level_cost_little():
    scene = data("scenes/projector-box/scene.xml")
    Path("lit.xml").write_text(
        scene.read_text().replace("</scene>", emitter("constant", radiance=0.1) + "</scene>")
    )
    flags = [
        "--camera",
        "96x96",
        "--projector",
        "96x96",
        "--spp",
        16,
        f"-Dslide={scene.with_name('white.png')}",
    ]
    lumat("capture", scene, *flags, "-o", "dark.lmt")
    lumat("capture", "lit.xml", *flags, "-o", "lit.lmt")
    for method in "adaptive", "hybrid":
        photographs, (decibels, _) = (
            measure("dark.lmt", method, "--noise", 0.01),
            scores("dark.lmt"),
        )
        assert (
            measure("lit.lmt", method, "--noise", 0.01, "--black-level", 0.005) <= 1.1 * photographs
        )
        assert scores("dark.lmt")[0] > decibels - 1
        assert scores("dark.lmt")[1] < 0.02


@pytest.mark.converged
def test_adaptive_with_a_low_threshold_on_projector_box():
    scene = [
        data("scenes/projector-box/scene.xml"),
        "--camera",
        "128x128",
        "--projector",
        "128x128",
    ]
    assert (
        measure(scene[0], "adaptive", *scene[1:], "--spp", 64, "--threshold", 0.001)
        <= 128 * 128 / 5
    )
    assert (
        psnr(picture("dual", "measured.lmt"), picture("render", *scene, "--swap", "--spp", 128))
        >= 35
    )


@pytest.mark.converged
def test_the_render_rig_agrees_with_the_traced_t():
    truth = traced(camera_size=(32, 24), projector_size="24x18")
    measure("scene.xml", "hybrid", "--rig", "render", "--projector", "24x18")
    decibels, energy_error = scores(truth)
    assert decibels > 30
    assert energy_error < 0.02


@pytest.mark.parametrize("method", ["adaptive", "hybrid", "gray", "fixed"])
def test_bytes_do_not_depend_on_threads(method):
    truth = traced(camera_size=(32, 24), projector_size="24x18")

    def made(*flags):
        measure(truth, method, "--noise", 0.01, *flags)
        return Path("measured.lmt").read_bytes()

    assert made("--threads", 1) == made("--threads", 3) != made("--seed", 1)


def test_saturated_pixels_are_counted():
    truth = traced()
    flood = picture("relight", truth)
    expected = (flood.max(axis=2) >= 0.5 * np.percentile(flood, 99)).sum()
    (warning,) = attempt(
        "capture", truth, "--clip", 0.5, "--bits", 12, "-o", "a.lmt"
    ).stderr.splitlines()
    assert int(
        re.search(r"(\d+) of 3072 camera pixels are saturated", warning)[1]
    ) == pytest.approx(expected, abs=2)
    assert attempt("capture", truth, "--bits", 8, "--noise", 0.01, "-o", "a.lmt").stderr == ""


def test_simulated_noise_and_bits_are_as_stated():
    """Brute force on one pixel stores the white frame less the black one."""
    truth = traced(camera_size=(128, 96), projector_size="1x1")
    flood = picture("relight", truth)
    white, lit = np.percentile(flood, 99), flood > flood.mean()
    measure(truth, "brute", "--noise", 0.02)
    error = picture("relight", "measured.lmt") - flood
    assert np.std(error[lit] / np.sqrt(flood[lit] * white)) == pytest.approx(0.02, rel=0.05)
    measure(truth, "brute", "--bits", 4)
    assert 10 < len(np.unique(picture("relight", "measured.lmt"))) <= 16


def test_a_scene_that_the_projector_does_not_light_is_named():
    scene = write_scene(camera(), projector())
    assert "no brighter" in refusal(
        "capture", scene, "--method", "hybrid", "--projector", "8x8", "--spp", 1, "-o", "a.lmt"
    )


def test_the_methods_cannot_see_the_scene():
    includes = "".join(
        re.findall(r"#include .*", "".join(p.read_text() for p in (ROOT / "src/acquire").iterdir()))
    )
    assert "acquire/rig.h" in includes
    assert not re.search(r'"(scene|trace|rig)/', includes)
