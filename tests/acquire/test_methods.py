"""Each method against the T that its simulated rig photographs."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.images import checker, energy, psnr, write_exr
from support.positions import assert_positions_match, direct_positions, source_positions
from support.program import ROOT, as_json, attempt, data, lumat, picture, refusal
from support.quality import FAULTS, SHIFTS, assert_matches, assert_only_it_passes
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


def pictures(path, command):
    """Under white, half-lit and checker patterns."""
    width, height = as_json("info", path)["camera" if command == "dual" else "projector"]
    half_lit = np.tile(np.arange(width) < width // 2, (height, 1))
    return [
        picture(command, path, "--pattern", write_exr("pattern.exr", pattern))
        for pattern in (np.ones((height, width)), half_lit, checker(width, height))
    ]


def worst_scores(found, expected):
    """The lowest PSNR, and the largest error of energy."""
    pairs = list(zip(found, expected, strict=True))
    return min(psnr(*pair) for pair in pairs), max(abs(energy(*pair) - 1) for pair in pairs)


def assert_measured(truth, command, decibels, energy_within, faults=FAULTS, wrong=None):
    """As assert_matches(), for the worst of the patterns. `wrong` names other files of T."""
    found, expected = pictures("measured.lmt", command), pictures(truth, command)

    def judge(candidates):
        score, energy_error = worst_scores(candidates, expected)
        passes = score > decibels and energy_error < energy_within
        return passes, f"{score:.1f} dB, energy off by {energy_error:.4f}"

    copies = {name: [FAULTS[name](image) for image in found] for name in faults}
    others = {name: pictures(path, command) for name, path in (wrong or {}).items()}
    assert_only_it_passes(judge, found, copies | others)


def test_brute_force_returns_t_to_storage_precision():
    truth = traced(emitter("constant", radiance=0.05), projector_size="14x9")
    assert measure(truth, "brute") == 14 * 9 + 2
    for command in "dual", "relight":
        assert_measured(truth, command, 70, 1e-4)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(("method", "least"), [("adaptive", 36), ("hybrid", 36)])
def test_bounced_light_is_kept(method, least, noise):
    truth = traced()
    assert measure(truth, method, "--noise", noise) < 56 * 40 / 5
    wrong = {"direct light only": traced(depth=2, path="direct.lmt")}
    for command in "dual", "relight":
        assert_measured(truth, command, least, 0.02, wrong=wrong)


@pytest.mark.parametrize(("method", "least"), [("adaptive", 45), ("hybrid", 38), ("fixed", 38)])
def test_direct_light_lands_on_the_right_pixels(method, least):
    truth = traced(depth=2, camera_size=(128, 96))
    measure(truth, method)
    assert_measured(truth, "dual", least, 0.02)


def test_gray_decodes_each_pixels_position():
    truth = traced(depth=2, camera_size=(128, 96))
    measure(truth, "gray")
    flood = picture("relight", truth).sum(axis=2)
    lit = flood > 0.1 * np.percentile(flood, 99)
    assert_positions_match(
        direct_positions("measured.lmt")[lit], source_positions(truth)[lit], 0.75, 0.97
    )

    assert_measured(truth, "dual", 28, 0.02, faults=SHIFTS)


@pytest.mark.parametrize("size", ["1x1", "3x2", "1x70", "9x9", "300x2", "17x5"])
def test_any_projector_size_works_and_adaptive_never_takes_more_than_brute(size):
    truth = traced(camera_size=(24, 18), projector_size=size)
    white = picture("relight", truth)
    brute = measure(truth, "brute")
    aliases = ["--no-strict"] * (size == "300x2")  # A camera pixel covers hybrid's whole lattice.
    for method, flags in ("adaptive", ["--threshold", 1e-9]), ("adaptive", []), ("hybrid", aliases):
        assert measure(truth, method, *flags) <= brute or method == "hybrid"
        assert energy(picture("relight", "measured.lmt"), white) == pytest.approx(1, abs=0.002)


@pytest.mark.long
def test_stray_light_and_black_level_cost_little():
    scene = data("scenes/projector-box/scene.xml")
    Path("lit.xml").write_text(
        scene.read_text().replace("</scene>", emitter("constant", radiance=0.1) + "</scene>")
    )
    flags = [
        "--camera",
        "128x128",
        "--projector",
        "128x128",
        "--spp",
        32,
        f"-Dslide={scene.with_name('white.png')}",
    ]
    lumat("capture", scene, *flags, "-o", "dark.lmt")
    lumat("capture", "lit.xml", *flags, "-o", "lit.lmt")
    for method in "adaptive", "hybrid":
        photographs = measure("dark.lmt", method, "--noise", 0.01)
        decibels, _ = worst_scores(pictures("measured.lmt", "dual"), pictures("dark.lmt", "dual"))
        assert (
            measure("lit.lmt", method, "--noise", 0.01, "--black-level", 0.005) <= 1.1 * photographs
        )
        assert_measured("dark.lmt", "dual", decibels - 1, 0.02)


@pytest.mark.long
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
    truth = picture("render", *scene, "--swap", "--spp", 256)
    assert_matches(picture("dual", "measured.lmt"), truth, 35)


def test_the_render_rig_agrees_with_the_traced_t():
    truth = traced(camera_size=(32, 24), projector_size="24x18")
    measure("scene.xml", "hybrid", "--rig", "render", "--projector", "24x18")
    assert_measured(truth, "dual", 30, 0.02)


@pytest.mark.parametrize(
    "method", ["adaptive", "hybrid", "gray", "fixed", "robust", "hadamard", "waves"]
)
def test_bytes_do_not_depend_on_threads(method):
    truth = traced(camera_size=(32, 24), projector_size="24x18")

    def made(*flags):
        measure(truth, method, "--noise", 0.01, *["--no-strict"] * (method == "waves"), *flags)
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
    """Brute force on one pixel stores the mean of two white frames, less the black one."""
    truth = traced(camera_size=(128, 96), projector_size="1x1")
    flood = picture("relight", truth)
    white, lit = np.percentile(flood, 99), flood > flood.mean()
    measure(truth, "brute", "--noise", 0.02)
    error = picture("relight", "measured.lmt") - flood
    assert np.std(error[lit] / np.sqrt(flood[lit] * white / 2)) == pytest.approx(0.02, rel=0.02)
    measure(truth, "brute", "--bits", 4)
    assert 10 < len(np.unique(picture("relight", "measured.lmt"))) <= 16


def test_a_scene_that_the_projector_does_not_light_is_named():
    scene = write_scene(camera(), projector())
    assert "no brighter" in refusal(
        "capture", scene, "--method", "hybrid", "--projector", "8x8", "--spp", 1, "-o", "a.lmt"
    )


def test_the_methods_cannot_see_the_scene():
    files = [p for p in (ROOT / "src/acquire").rglob("*.[ch]") if p.parent.name != "rig"]
    includes = "".join(re.findall(r"#include .*", "".join(p.read_text() for p in files)))
    assert "acquire/session/rig.h" in includes
    assert not re.search(r'"(scene|trace|acquire/rig)/', includes)
