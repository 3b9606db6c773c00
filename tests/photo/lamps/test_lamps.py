"""import under lamps that are uneven and near, and of photographs that have gone wrong."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import shift

from support import lamps, reliefs
from support.images import psnr, read_exr, write_exr
from support.photographed import (
    AS_SHOT,
    degrees_between,
    import_all_but,
    inside_the_others,
    read_lights,
    read_photograph,
    under,
)
from support.program import as_json, data, lumat, refusal
from support.quality import assert_matches

DOME, SIZE = reliefs.DOME, (96, 64)
STRENGTHS = lamps.uneven(len(DOME))


def imported(photographs, *flags, directions=DOME):
    """What import said, and what it found."""
    said = lumat("import", reliefs.write_set(photographs, directions), *flags, "-o", "S.lmt").stderr
    return said, as_json("info", "S.lmt").get("lamps")


def normals():
    lumat("export", "S.lmt", "--to", "normals", "-o", "out")
    return read_exr("out/normals.exr")


def card(strengths, widths, size=SIZE):
    y, x = (np.indices(size[::-1]) + 0.5 - np.reshape(size[::-1], (2, 1, 1)) / 2) / size[0]
    to_lamps = DOME[:, None, None] - np.stack([x, -y, 0 * x], -1) / widths
    irradiance = to_lamps[..., 2] / np.linalg.norm(to_lamps, axis=-1) ** 3
    return 0.2 * irradiance[..., None] * strengths[:, None, None]


def textured():
    grain = np.random.default_rng(0).uniform(0.6, 1, (*SIZE[::-1], 1))
    return reliefs.shade(DOME, SIZE) * grain


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "material", "widths"),
    [
        ("coin", "glossy", 1.25),
        ("ball", "glossy", 3),
        ("pebble", "matte", 2),
        ("rosette", "matte", 8),
    ],
)
def test_a_rendered_subject(name, material, widths):
    """bench/lamps.py has every shape, material and distance."""
    photographs = lamps.photograph(name, material, DOME, STRENGTHS, widths)
    said, _ = imported(photographs)
    degrees, error, distance = lamps.judge("S.lmt", name, DOME, STRENGTHS, widths)
    assert degrees < 3
    assert error < 0.03
    assert distance == pytest.approx(widths, rel=0.15)
    assert "warning" not in said
    imported(photographs, *AS_SHOT)
    truth, seen, _ = lamps.surface(name, 96)
    assert degrees_between(normals(), truth)[seen].mean() > 2 * degrees


def test_equal_distant_lamps_are_left_as_they_are():
    photographs = textured()
    said, found = imported(photographs)
    assert "equal strengths, one colour, and far away" in said
    assert found == {"strengths": [[1, 1, 1]] * len(DOME), "distance": None}
    assert_matches(under("S.lmt", DOME[7]), photographs[7], 60)


def test_strengths_and_colours_are_divided_out():
    said, found = imported(textured() * STRENGTHS[:, None, None])
    means = STRENGTHS.mean(axis=0)
    assert abs(found["strengths"] / (STRENGTHS / means) - 1).mean() < 0.02
    assert re.search(r"strengths from 0\.3\d+ to 2\.\d+, tints of up to \d+%, and far away", said)
    assert "lamps:     strengths from" in lumat("info", "S.lmt").stdout
    assert_matches(under("S.lmt", DOME[7]) / means, textured()[7], 35, 0.02)
    lumat("compress", "S.lmt", "-o", "small.lmt")
    assert as_json("info", "small.lmt")["lamps"] == found


def test_the_result_does_not_depend_on_the_threads():
    imported(card(STRENGTHS, 2) * textured() / DOME[:, 2, None, None, None])
    lumat("import", "set.lp", "--threads", 1, "-o", "one.lmt")
    assert Path("one.lmt").read_bytes() == Path("S.lmt").read_bytes()


def test_a_flat_card_under_near_lamps_is_flat():
    _, found = imported(card(np.ones_like(STRENGTHS), 3))
    assert found["distance"] == pytest.approx(3, rel=0.05)
    assert degrees_between(normals(), [0, 0, 1]).mean() < 0.5
    lumat("import", "set.lp", "--crop", "50,0,46,40", "--bin", 2, "-o", "S.lmt")
    assert degrees_between(normals(), [0, 0, 1]).mean() < 0.5


def test_equal_and_far_gives_each_photograph_as_it_was_shot():
    photographs = card(STRENGTHS, 2) * textured()
    photographs[5], photographs[9] = 0, np.roll(photographs[9], 4, axis=1)
    said, found = imported(photographs, *AS_SHOT)
    assert (said, found) == ("", None)
    assert_matches(under("S.lmt", DOME[9]), photographs[9], 60)
    assert under("S.lmt", DOME[5]).max() < 1e-4


@pytest.mark.parametrize("is_grey", [False, True])
def test_given_figures(is_grey):
    strengths = STRENGTHS[:, :1] if is_grey else STRENGTHS
    np.savetxt("strengths.txt", strengths)
    photographs = card(strengths * np.ones(3), 1.5)
    _, found = imported(photographs, "--strengths", "strengths.txt", "--lamp-distance", 1.5)
    assert found["distance"] == 1.5
    assert under("S.lmt", DOME[30]) == pytest.approx(0.2 * DOME[30, 2], rel=0.02)


def test_a_card_takes_out_beams_and_vignetting_too():
    y, x = np.mgrid[-1:1:64j, -1:1:96j]
    aims = np.random.default_rng(3).uniform(-0.5, 0.5, (len(DOME), 2, 1, 1))
    beams = np.exp(-0.3 * ((x - aims[:, 0]) ** 2 + (y - aims[:, 1]) ** 2))[..., None]
    cards = beams * STRENGTHS[:, None, None] * DOME[:, 2, None, None, None]
    Path("card").mkdir()
    for i, pixels in enumerate(cards):
        write_exr(f"card/{i}.exr", pixels * [0.9, 0.7, 0.5])
    imported(textured() * beams * STRENGTHS[:, None, None], "--flat", "card")
    found, truth = under("S.lmt", DOME[20]), textured()[20]
    assert psnr(found * truth.mean((0, 1)) / found.mean((0, 1)), truth) > 35
    assert degrees_between(normals(), reliefs.shaded_surface(SIZE)[0]).mean() < 1.5
    Path("card/3.exr").unlink()
    assert "48 photographs of the card" in refusal(
        "import", "set.lp", "--flat", "card", "-o", "S.lmt"
    )


@pytest.mark.parametrize(
    "moved", [{4: (3, -2), 30: (-1.5, 0.5)}, dict.fromkeys(range(32, 49), (0, 4))]
)
def test_shifted_photographs_are_named_and_moved_back(moved):
    photographs = textured() * STRENGTHS[:, None, None]
    for i, (x, y) in moved.items():
        photographs[i] = shift(photographs[i], (y, x, 0), order=3, mode="nearest")
    said, _ = imported(photographs)
    found = re.findall(r"photograph (\d+).exr: its picture has shifted by (\S+),(\S+) pixels", said)
    assert [int(i) for i, *_ in found] == list(moved)
    assert np.array(found, float)[:, 1:] == pytest.approx(np.array(list(moved.values())), abs=0.3)
    i = next(iter(moved))
    inner = np.s_[6:-6, 6:-6]
    assert psnr(under("S.lmt", DOME[i])[inner] / STRENGTHS.mean(axis=0), textured()[i][inner]) > 28


def test_a_photograph_that_fits_no_lamp_is_named_and_left_out():
    photographs = textured() * STRENGTHS[:, None, None]
    photographs[11] *= 0.002  # The flash did not fire.
    photographs[25] = reliefs.shade([DOME[25] * [-1, -1, 1]], SIZE)[0]
    photographs[20, :, :50] *= 0.1  # A hand is in the way.
    said, found = imported(photographs)
    assert re.findall(r"photograph (\d+).exr: .* left out", said) == ["11", "20", "25"]
    assert [i for i, own in enumerate(found["strengths"]) if own is None] == [11, 20, 25]
    assert as_json("info", "S.lmt")["lights"] == 46


def test_a_dense_dome():
    dense = reliefs.spiral(200, 10)
    strengths = lamps.uneven(200)
    _, found = imported(reliefs.shade(dense) * strengths[:, None, None], directions=dense)
    assert found["strengths"] == pytest.approx(strengths / strengths.mean(axis=0), rel=0.04)


def test_basis_images_are_never_corrected():
    _, found = imported(textured() * STRENGTHS[:, None, None])
    lumat("import", "set.lp", *AS_SHOT, "-o", "S.lmt")
    lumat("export", "S.lmt", "--to", "exr", "-o", "basis")
    assert lumat("import", "basis", "-o", "again.lmt").stderr == ""
    assert found
    assert "lamps" not in as_json("info", "again.lmt")
    assert "cannot be corrected" in refusal("import", "basis", "--lamp-distance", 2, "-o", "a.lmt")


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "every", "least"), [("icon/dirs.lp", 5, 29.3), ("cat/cat.lp", 1, 32)]
)
def test_a_real_photograph_is_predicted_better_once_its_lamp_is_known(name, every, least):
    paths, directions = read_lights(data(f"rti/{name}"))
    assert "warning" not in lumat("import", data(f"rti/{name}"), "-o", "S.lmt").stderr
    strengths = np.array(as_json("info", "S.lmt")["lamps"]["strengths"])
    scores = []
    for i in inside_the_others(directions)[::every]:
        own = strengths[i] / np.delete(strengths, i, axis=0).mean(axis=0)
        guess = own * under(import_all_but(i, paths, directions), directions[i])
        scores.append(psnr(guess, read_photograph(paths[i])))
    assert np.mean(scores) >= least


def test_bad_figures_are_refused():
    ask = "import", reliefs.write_set(reliefs.shade(DOME[:9]), DOME[:9]), "-o", "S.lmt"
    for text, message in (
        ("1\n2\n", "it has 2 strengths"),
        ("1\n" * 8 + "0\n", "s.txt:9: a strength"),
        ("1\n2 3\n", "expected one number"),
    ):
        Path("s.txt").write_text(text)
        assert message in refusal(*ask, "--strengths", "s.txt")
    assert "at least 0.9 widths" in refusal(*ask, "--lamp-distance", 0.2)
    assert "widths, or far" in refusal(*ask, "--lamp-distance", "near", status=2)
    assert "cannot go with" in refusal(*ask, "--strengths", "equal", "--flat", ".", status=2)
