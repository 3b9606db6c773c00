"""Photographs of slides that lumat did not draw."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from support.images import from_srgb, psnr, write_exr, write_png
from support.program import as_json, data, lumat, picture, refusal
from support.rigs import Hardware, measured, opened, small_scene, worst_dual

Y, X = np.indices((100, 140))
BLACK, WHITE = 0.0 * X, 0.0 * X + 1
SOFT = {"defocus": 0.75, "blur": 0.75}
COMMAND = "capture", "--photos", "photos", "--slides", "slides", "-o", "T.lmt"


@pytest.fixture
def truth():
    return opened(small_scene((160, 120), "140x100"))


def sines(periods, axes=(X, Y), steps=3):
    phases = 2 * np.pi * np.arange(steps) / steps
    return [
        0.5 + 0.5 * np.cos(2 * np.pi * p / n + k) for p in axes for n in periods for k in phases
    ]


def codes(bits, gray=True, inverses=True):
    stripes = [(p ^ p >> 1 if gray else p) >> bit & 1 for p in (X, Y) for bit in bits]
    return [1.0 * (s ^ k) for s in stripes for k in range(1 + inverses)]


def shoot(rig, slides):
    """The slides are their files' codes, from 0 to 1."""
    for folder in "photos", "slides":
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir()
    for k, slide in enumerate(slides):
        shown = np.round(255 * slide)
        write_png(f"slides/{k}.png", shown)
        write_exr(f"photos/{k}.exr", rig(np.dstack([from_srgb(shown / 255)] * 3)))


def shuffled(slides):
    return [slides[k] for k in np.random.default_rng(0).permutation(len(slides))]


SETS = {
    "sines": [*sines([9, 31, 150], steps=4), WHITE, BLACK],
    "sines and coarse codes": [WHITE, *sines([12]), *codes(range(3, 8)), BLACK],
    "shuffled Gray codes": shuffled([BLACK, WHITE, *codes(range(8))]),
    "binary codes": [BLACK, WHITE, *codes(range(8), gray=False)],
    "Gray codes with no inverses": [*codes(range(8), inverses=False), BLACK, WHITE],
    "Gray codes with no finest bit": [*codes(range(1, 8)), BLACK, WHITE],
}


def test_any_slides_that_locate_a_pixel_give_its_dual(truth):
    for name, slides in SETS.items():
        shoot(Hardware(truth, **SOFT), slides)
        result = lumat(*COMMAND)
        assert (result.stderr, "quality is unchecked" in result.stdout) == ("", True), name
        assert worst_dual(opened("T.lmt"), truth, **SOFT) > 28, name
    info = as_json("info", "T.lmt")
    assert (info["method"], info["projector"]) == ("slides", [140, 100])


def test_gamma_and_gains_are_found(truth):
    shoot(Hardware(truth, **SOFT, gamma=1.6, flicker=0.03), SETS["sines"])
    lumat(*COMMAND)
    assert worst_dual(opened("T.lmt"), truth, **SOFT, any_gain=True) > 28


def test_with_no_black_or_white_the_room_is_not_taken_for_bounced_light():
    truth = opened(small_scene((160, 120), "140x100", depth=2))
    shoot(Hardware(truth, **SOFT, room_light=0.2), codes(range(8))[:-2])
    assert "direct light alone" in lumat(*COMMAND).stderr
    assert worst_dual(opened("T.lmt"), truth, **SOFT) > 28


@pytest.mark.parametrize(
    ("slides", "words"),
    [
        (sines([9, 31, 150], axes=[X]), "from top to bottom: none has stripes"),
        (sines([20]), "from left to right: places up to 20 pixels apart"),
        (codes(range(5, 8)), "to within 16 pixels"),
    ],
    ids=["one axis", "one period", "too coarse"],
)
def test_slides_that_cannot_locate_a_pixel_are_refused(truth, slides, words):
    shoot(Hardware(truth), [BLACK, WHITE, *slides])
    assert words in refusal(*COMMAND)
    assert not Path("T.lmt").exists()


def test_bad_folders_name_the_cause(truth):
    shoot(Hardware(truth), SETS["sines"])
    assert "given as 64x48" in refusal(*COMMAND, "--projector", "64x48")
    assert "--method" in refusal(*COMMAND, "--method", "gray", status=2)
    paths = sorted(Path("photos").iterdir(), key=lambda path: int(path.stem))[:-2]
    for path, photograph in zip(paths, shuffled([p.read_bytes() for p in paths]), strict=True):
        path.write_bytes(photograph)
    assert "do not fit" in refusal(*COMMAND)
    paths[3].unlink()
    assert "25 photographs, but the 26 slides need 26" in refusal(*COMMAND)
    write_png("slides/3.png", np.dstack([255 * WHITE, BLACK, BLACK]))
    assert "slides/3.png has colour" in refusal(*COMMAND)
    write_png("slides/3.png", np.zeros((4, 5)))
    assert "slides/3.png is 5x4, but 0.png is 140x100" in refusal(*COMMAND)


@pytest.mark.parametrize("each_axis", [False, True])
def test_opencv_order_finds_inverses_that_come_after_the_codes(truth, each_axis):
    both = codes(range(8)[::-1])
    pairs = both[:16] + both[18:]  # The rows need one bit less.
    command = "capture", "--photos", "photos", "--projector", "140x100", "--order", "opencv"
    duals = []
    parts = [pairs[:16], pairs[16:]] if each_axis else [pairs]
    for slides in pairs, [slide for part in parts for slide in part[::2] + part[1::2]]:
        shoot(Hardware(truth, noise=0, **SOFT), [*slides, WHITE, BLACK])
        lumat(*command, "-o", "T.lmt")
        duals.append(picture("dual", "T.lmt"))
    assert psnr(*duals) > 100


def test_a_dim_reflection_only_adds_light():
    class Wall:
        T = type("Sizes", (), {"projector": (128, 128)})
        random = np.random.default_rng(0)

        def __call__(self, slide):
            sharp, soft = (gaussian_filter(slide, (sigma, sigma, 0)) for sigma in (0.7, 2.5))
            light = np.concatenate([0.5 * sharp, 0.05 * soft[:-33:-1]])
            return light + 0.007 * np.sqrt(light) * self.random.normal(size=light.shape)

    dual = measured(Wall(), "gray")[0].T @ np.ones((160, 128))
    foot = dual[104:120, 10:-10, 1]
    assert foot.min() > 0.5
    assert foot.std() < 0.03 * foot.mean()


@pytest.mark.long
def test_real_sinusoids_leave_no_stripes_on_the_wall():
    folder = data("photos/sinusoids")
    lumat("capture", "--photos", folder / "photos", "--slides", folder / "slides", "-o", "T.lmt")
    wall = picture("dual", "T.lmt")[260:480, 120:250, 1]
    ratio = wall / gaussian_filter(wall, 12)
    assert max(ratio.mean(axis=0).std(), ratio.mean(axis=1).std()) < 0.015
