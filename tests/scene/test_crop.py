"""A film's crop window is the camera's whole picture, for every command."""

import numpy as np
import pytest

from support.images import checker, soft_sky, write_exr
from support.plugins import PAINTED, write_assets
from support.program import lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import ball, camera, floor, projector, wall, write_scene

CROP = (6, 20, 32, 24)
WINDOW = np.s_[20:44, 6:38]


def scene(crop=()):
    write_assets()
    eye = camera(size=(64, 48), crop=crop)
    return write_scene(eye, projector(), floor(PAINTED), wall(), ball(PAINTED), depth=2)


def rendered(crop, *flags):
    return picture("render", scene(crop), "--spp", 256, *flags)


def test_size_gives_the_window_other_pixels():
    whole = rendered((), "--size", "128x96")
    assert_matches(rendered(CROP, "--size", "64x48"), whole[40:88, 12:76], 45)


def test_a_size_of_another_shape_keeps_the_windows_middle():
    assert_matches(rendered(CROP, "--size", "32x32"), rendered(())[16:48, 6:38], 45)


def test_a_stage_holds_the_window():
    def relit(crop):
        lumat("stage", scene(crop), "--lights", 42, "--spp", 32, "-o", "S.lmt")
        sky = write_exr("soft.exr", soft_sky(64))
        return picture("relight", "S.lmt", "--env", sky, "--background")

    assert_matches(relit(CROP), relit(())[WINDOW], 40)


def test_a_capture_holds_the_window_and_a_swap_projects_through_it():
    size = ["--projector", "48x48"]
    masked = np.zeros((48, 64, 3))
    masked[WINDOW] = np.atleast_3d(checker(32, 24, 4))
    pattern = ["--pattern", write_exr("window.exr", masked[WINDOW])]
    truth = rendered((), *size, "--swap", "--pattern", write_exr("masked.exr", masked))
    assert_matches(rendered(CROP, *size, "--swap", *pattern), truth, 40)

    lumat("capture", scene(CROP), *size, "--spp", 256, "-o", "T.lmt")
    assert_matches(picture("dual", "T.lmt", *pattern), truth, 40)
    assert_matches(picture("relight", "T.lmt"), rendered((), *size)[WINDOW], 40)


@pytest.mark.parametrize(
    ("crop", "words"),
    [
        ((40, 0, 25, 48), "25x48 at 40,0"),
        ((0, 1), "does not fit"),
        ((-1, 0, 8, 8), "crop_offset_x"),
        ((0, 0, 0, 8), "crop_width"),
    ],
)
def test_a_window_off_the_film_is_refused(crop, words):
    assert words in refusal("render", scene(crop), "-o", "a.exr")
