"""The method waves, on scenes and rigs that it was not tuned on."""

from pathlib import Path

import numpy as np
import pytest
import xxhash
from PIL import Image

from support.program import as_json, data, lumat, picture, refusal
from support.rigs import Hardware, measured, opened, small_scene, worst_dual

SOFT = {"defocus": 0.75, "blur": 0.75}


@pytest.fixture
def truth():
    return opened(small_scene((160, 120), "140x100"))


def mirrored_scene():
    sizes = "--camera", "96x96", "--projector", "96x96"
    lumat("capture", data("scenes/hard-rigs/mirror.xml"), *sizes, "--spp", 32, "-o", "true.lmt")
    return opened("true.lmt")


def test_32_photographs_give_a_dual_on_a_faulty_rig(truth):
    for faults, least in (
        ({}, 34),
        ({"flicker": 0.02}, 33),
        ({"s_curve": True}, 32),
        ({"gamma": 2.8}, 33),
        ({"room_light": 0.1, "black_level": 0.01}, 33),
    ):
        found, said = measured(Hardware(truth, **SOFT, **faults), "waves")
        assert (found.patterns, found.fault, said) == (32, None, ""), faults
        assert worst_dual(found, truth, **SOFT, any_gain=True) > least, faults


def test_more_photographs_give_more_of_the_bounced_light(truth):
    scores = []
    for count in 16, 24, 64:
        found, _ = measured(Hardware(truth, **SOFT), "waves", photographs=count)
        assert found.patterns == count
        scores.append(worst_dual(found, truth, **SOFT))
    assert 27 < scores[0] < scores[1] < scores[2]
    slides = "patterns", "--projector", "8x8", "--method", "waves", "-o", "a", "--photographs"
    assert "at least 16" in refusal(*slides, 15)
    assert "at most 96" in refusal(*slides, 97)


@pytest.mark.parametrize(
    ("faults", "name"),
    [
        ({"ghost": 0.1}, "timing"),
        ({"moves_after": 20}, "movement"),
        ({"clip": 0.4}, "saturation"),
        ({"noise": 0.2}, "noise"),
    ],
)
def test_the_check_names_the_fault(truth, faults, name):
    assert measured(Hardware(truth, **faults), "waves")[0].fault == name


def test_a_rig_that_lumat_drives_goes_on_to_robust():
    import lumat as package

    truth = mirrored_scene()
    quick, _ = measured(Hardware(truth), "waves")
    assert quick.fault == "detail"
    assert worst_dual(quick, truth) < 30

    rig = Hardware(truth)
    with pytest.warns(package.LumatWarning, match="going on to robust, because.*mirror"):
        found = package.measure(rig, "T.lmt", projector=truth.projector, method="waves")
    assert (found.method, found.fault, found.patterns) == ("robust", None, rig.count)
    assert worst_dual(found, truth) > 33
    assert not Path("T.lmt.photos").exists()


def test_photographs_in_a_folder_can_only_fail():
    truth, size = mirrored_scene(), ("--projector", "96x96")
    lumat("patterns", *size, "--method", "waves", "-o", "slides")
    Path("photos").mkdir()
    for slide in Path("slides").iterdir():
        lumat("relight", truth.path, "--pattern", slide, "-o", f"photos/{slide.stem}.exr")
    command = "capture", "--photos", "photos", *size, "-o", "T.lmt"
    assert "fit --method waves" in refusal(*command)
    assert "fails its check, on detail" in refusal(*command, "--method", "waves")
    lumat(*command, "--method", "waves", "--no-strict")
    assert as_json("info", "T.lmt")["method"] == "waves"


@pytest.mark.parametrize("size", ["1x1", "3x2", "1x70", "300x2", "1500x9"])
def test_any_projector_keeps_the_floodlit_picture(size):
    truth = opened(small_scene((24, 18), size))
    lumat("capture", truth.path, "--method", "waves", "--no-strict", "-o", "T.lmt")
    assert picture("relight", "T.lmt").sum() == pytest.approx(truth.relight().sum(), rel=0.03)


def test_its_slides_never_change():
    """Photographs of them must still decode."""
    lumat("patterns", "--projector", "1500x40", "--method", "waves", "-o", "slides")
    slides = [Image.open(path).convert("L") for path in sorted(Path("slides").iterdir())]
    assert xxhash.xxh3_64_hexdigest(np.array(slides).tobytes()) == "328e642bbef9f9b2"


def test_a_curve_with_a_shoulder_leaves_the_dual_as_bright_as_it_was():
    rig = small_scene((192, 144), "168x120")
    faults = "--tone", "--noise", 0.01, "--defocus", 0.75, "--blur", 0.75
    lumat("capture", rig, "--method", "waves", *faults, "--no-strict", "-o", "found.lmt")
    assert opened("found.lmt").dual().sum() == pytest.approx(opened(rig).dual().sum(), rel=0.02)
