"""Light directions from a glossy sphere."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.images import write_png
from support.photographed import AS_SHOT, degrees_between, read_lights, read_photograph, under
from support.program import as_json, attempt, data, lumat, refusal
from support.reliefs import spiral
from support.sphere_sets import random_set
from support.spheres import draw_sphere, photograph_sphere

LIGHTS = spiral(12, 12)


def found(folder, *flags, path="found.lp"):
    """The directions, the circle, and all that was said."""
    said = lumat("dome", "--sphere", folder, *flags, "-o", path).stderr
    circle = np.array(re.search(r"sphere is at ([\d.,]+);", said)[1].split(","), float)
    return read_lights(path)[1], circle, said


def test_the_real_sphere():
    directions, circle, said = found(data("rti/sphere"))
    published = read_lights(data("rti/sphere/published.txt"))[1]
    assert degrees_between(directions, published).mean() < 1.5
    assert circle == pytest.approx([537, 478, 421], abs=6)
    assert "warning" not in said


@pytest.mark.long
@pytest.mark.parametrize(
    ("material", "setting"),
    [
        ("black", {"cloth": True, "at": (1.21, -0.93)}),
        ("chrome", {"half_side": 2.2, "at": (1.14, 0.28)}),
        ("mirror", {"half_side": 50}),
    ],
)
def test_a_small_sphere_beside_a_glossy_subject(material, setting):
    photograph_sphere("set", material, LIGHTS, **setting)
    directions, circle, said = found("set")
    assert degrees_between(directions, LIGHTS).mean() < 1.5
    assert circle[2] == pytest.approx(20, abs=0.5)
    assert "off centre" in said


@pytest.mark.long
def test_a_near_camera_needs_its_field_of_view():
    fov = photograph_sphere("set", "chrome", LIGHTS, cloth=True, distance=8, at=(1.3, -0.8))
    directions, _, said = found("set", "--camera-fov", fov)
    assert degrees_between(directions, LIGHTS).mean() < 1.5
    assert "warning" not in said
    directions, _, said = found("set")
    assert degrees_between(directions, LIGHTS).mean() > 5
    assert "--camera-fov" in said


def test_a_photograph_with_no_highlight_or_with_two_is_named_and_left_out():
    draw_sphere("set", [*LIGHTS[:6], [], LIGHTS[[2, 9]], *LIGHTS[6:]])
    directions, _, said = found("set")
    assert re.findall(r"shot (\d+).png: the sphere has no single clear", said) == ["7", "8"]
    assert degrees_between(directions, LIGHTS).max() < 0.5
    red, green, _ = np.moveaxis(np.array(Image.open("found.sheet.png"), int), -1, 0)
    assert 1 < (red > green + 150).sum() / 500 < 3  # Two rings.
    assert (green > red + 100).sum() > 12 * 500


def test_a_window_that_every_photograph_mirrors_is_ignored():
    draw_sphere("set", [[light, (-0.5, -0.75, 0.43)] for light in LIGHTS[:8]])
    assert degrees_between(found("set")[0], LIGHTS[:8]).mean() < 0.5


def test_a_given_circle_is_taken_as_it_is():
    draw_sphere("set", LIGHTS)
    assert degrees_between(found("set", "--circle", "150.3,61.6,40")[0], LIGHTS).max() < 0.3
    directions, circle, _ = found("set", "--circle", "150.3,61.6,44")
    assert circle.tolist() == [150.3, 61.6, 44]
    assert degrees_between(directions, LIGHTS).max() > 5
    ask = "dome", "--sphere", "set", "-o", "none.lp", "--circle"
    assert "only 0 photographs have a clear highlight" in refusal(*ask, "40,40,20")
    assert "within the 220x130" in refusal(*ask, "500,40,20")
    assert "a centre and a radius" in refusal(*ask, "40,40", status=2)


@pytest.mark.parametrize("path", ["found.lp", "scans/#1, a coin/found.lp", "lists/deep/found.lp"])
def test_the_file_names_its_photographs_from_wherever_it_is(path):
    draw_sphere("scans/#1, a coin", LIGHTS[:5])
    Path("scans/#1, a coin/shot 1.png").rename("scans/#1, a coin/#0 größe.png")
    Path("lists/deep").mkdir(parents=True)
    for _ in "first", "with the sheet there":
        assert len(found("scans/#1, a coin", path=path)[0]) == 5
    assert all(name.exists() for name in read_lights(path)[0])
    lumat("import", path, "-o", "S.lmt")
    assert as_json("info", "S.lmt")["lights"] == 5


def test_import_looks_for_a_sphere_before_it_crops_and_bins():
    draw_sphere("set", LIGHTS)
    said = lumat(
        "import", "set", "--crop", "100,10,101,80", "--bin", 2, *AS_SHOT, "-o", "S.lmt"
    ).stderr
    assert "lights are from the sphere at 150,62,40" in said
    assert "the last 1 columns and 0 rows" in said
    directions = found("set")[0]
    binned = read_photograph("set/shot 4.png")[10:90, 100:200].reshape(40, 2, 50, 2, 3).mean((1, 3))
    assert under("S.lmt", directions[3]) == pytest.approx(binned, abs=2e-3)
    assert "crop" in refusal("import", "found.lp", "--crop", "200,0,50,50", "-o", "none.lmt")
    assert "too few for bins" in refusal("import", "found.lp", "--bin", 500, "-o", "none.lmt")


@pytest.mark.parametrize("name", ["cat", "icon"])
def test_real_sets_with_no_sphere_are_refused(name):
    assert "no glossy sphere" in refusal("dome", "--sphere", data(f"rti/{name}"), "-o", "a.lp")


@pytest.mark.parametrize(
    ("box", "turn"),
    [
        ((60, 20, 1020, 950), Image.Transpose.FLIP_LEFT_RIGHT),
        ((0, 100, 1100, 1000), Image.Transpose.FLIP_TOP_BOTTOM),
        ((200, 0, 1100, 800), Image.Transpose.TRANSPOSE),
    ],
)
def test_crops_and_mirror_images_of_the_real_sphere(box, turn):
    Path("set").mkdir()
    for path in data("rti/sphere").glob("*.JPG"):
        Image.open(path).crop(box).transpose(turn).reduce(3).save(f"set/{path.stem}.png")
    x, y, z = read_lights(data("rti/sphere/published.txt"))[1].T
    mirrored = {Image.Transpose.FLIP_LEFT_RIGHT: (-x, y), Image.Transpose.FLIP_TOP_BOTTOM: (x, -y)}
    truth = np.column_stack([*mirrored.get(turn, (-y, -x)), z])
    assert degrees_between(found("set")[0], truth).mean() < 1.5


@pytest.mark.long
@pytest.mark.parametrize("seed", [3, 6, 20, 31])
def test_a_sphere_on_a_rod_or_a_washer_among_clutter(seed):
    """bench/spheres.py has a hundred such sets."""
    truth, fov = random_set("set", seed)
    found("set", "--camera-fov", fov)
    paths, directions = read_lights("found.lp")
    assert degrees_between(directions, truth[[int(path.stem) for path in paths]]).mean() < 2


@pytest.mark.long
@pytest.mark.parametrize(
    ("seed", "cause"), [(507, "do not explain the subject's shading"), (518, "shadows fall toward")]
)
def test_a_boss_or_a_ring_is_refused_with_a_sheet(seed, cause):
    random_set("set", seed, has_sphere=False)
    result = attempt("dome", "--sphere", "set", "-o", "a.lp")
    assert result.returncode == 1
    assert all(words in result.stderr for words in (cause, "--circle", "a.sheet.png shows"))
    assert Path("a.sheet.png").exists()
    assert not Path("a.lp").exists()
    assert cause in refusal("import", "set", "-o", "S.lmt")


def test_the_outline_is_not_that_of_a_window_at_the_rim():
    draw_sphere("set", LIGHTS)
    y, x = (np.indices((130, 220)) + 0.5 - np.reshape((61.6, 150.3), (2, 1, 1))) / 40
    window = (abs(np.hypot(x, y) - 0.82) < 0.07) & (x < -0.4)
    for path in Path("set").iterdir():
        write_png(path, np.where(window, 200, np.array(Image.open(path).convert("L"))))
    assert found("set")[1] == pytest.approx([150.3, 61.6, 40], abs=0.5)


def test_the_field_of_view_comes_from_exif():
    draw_sphere("set", LIGHTS)
    exif = Image.Exif()
    exif[0x8769] = {0xA405: 35}  # The equivalent focal length.
    for path in list(Path("set").iterdir()):
        Image.open(path).convert("RGB").save(path.with_suffix(".jpg"), exif=exif, quality=98)
        path.unlink()
    fov = np.degrees(2 * np.arctan(110 / (35 * np.hypot(220, 130) / np.hypot(36, 24))))
    circle = "--circle", "150.3,61.6,40"
    directions, _, said = found("set", *circle)
    assert "warning" not in said
    assert directions == pytest.approx(found("set", *circle, "--camera-fov", fov)[0], abs=1e-4)
    assert degrees_between(directions, LIGHTS).mean() > 5


def test_bad_folders_are_refused():
    ask = "dome", "--sphere", "set", "-o", "a.lp"
    draw_sphere("set", LIGHTS[:2])
    assert "it has 2 photographs" in refusal(*ask)
    draw_sphere("set", [LIGHTS[3]] * 4)
    assert "highlight that moves" in refusal(*ask)
    assert "there is no .lp file" in refusal("import", "set", "-o", "S.lmt")
    draw_sphere("set", LIGHTS[:4])
    assert "the name of a picture" in refusal(*ask[:-1], "set/shot 2.png")
    write_png("set/shot 9.png", np.zeros((5, 5)))
    assert "shot 9.png: it is 5x5" in refusal(*ask)
    for i in range(9):
        write_png(f"set/shot {i + 1}.png", np.zeros((1, 900)))
    assert "no glossy sphere" in refusal(*ask)
    assert "cannot go with" in refusal(*ask, "--lights", 12, status=2)
    assert "needs --sphere" in refusal("dome", "--circle", "1,2,3", "-o", "a.lp", status=2)
