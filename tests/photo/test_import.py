"""One-light photographs and their .lp files."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from support.images import (
    from_srgb,
    latlong_directions,
    read_exr,
    soft_sky,
    texel_solid_angles,
    write_exr,
    write_png,
)
from support.photographed import AS_SHOT
from support.program import PROGRAM, as_json, data, lumat, picture, refusal
from support.quality import assert_matches
from support.rooms import BOX, commas
from support.scenes import ball, camera, emitter, floor, triple, write_scene

OCTANT = [(0.6, 0.0, 0.8), (0.0, 0.6, 0.8), (-0.6, 0.0, 0.8), (0.0, -0.28, 0.96)]


def ring(count, height, phase=0.1):
    angles = phase + 2 * np.pi * np.arange(count) / count
    radius = np.sqrt(1 - height**2)
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), [height] * count], -1)


def imported(directions, photographs=None):
    """Photograph i is flat, and of value i + 1 unless given."""
    lines = [str(len(directions))]
    for i, direction in enumerate(directions):
        value = i + 1 if photographs is None else photographs[i]
        write_exr(f"{i}.exr", np.broadcast_to(value, (3, 5)))
        lines.append(f"{i}.exr {' '.join(map(str, direction))}")
    Path("set.lp").write_text("\n".join(lines))
    return lumat("import", "set.lp", *AS_SHOT, "-o", "S.lmt").stderr


def under(direction):
    return picture("relight", "S.lmt", "--light", commas(direction))[..., :3]


def under_white():
    white = write_exr("white.exr", np.ones((64, 128)))
    outside = as_json("weights", white, "--stage", "S.lmt")["outside"]
    return picture("relight", "S.lmt", "--env", white)[..., :3], outside


@pytest.mark.parametrize("name", ["cat/cat.lp", "icon/dirs.lp"])
def test_real_sets_give_back_their_photographs(name):
    path = data(f"rti/{name}")
    lumat("import", path, *AS_SHOT, "-o", "S.lmt")
    entries = [line.split() for line in path.read_text().splitlines()[1:]]
    info = as_json("info", "S.lmt", "--verify")
    assert (info["method"], info["lights"], info["patterns"]) == ("import", *[len(entries)] * 2)
    for file, *direction in entries[:: len(entries) // 6]:
        photograph = from_srgb(np.array(Image.open(path.parent / file).convert("RGB")) / 255)
        assert_matches(under(direction), photograph, 65)
    result = lumat("relight", "S.lmt", "--env", data("panoramas/lebombo_1k.hdr"), "-o", "a.exr")
    assert re.search(r"\d% of the panorama's energy falls where", result.stderr)
    assert read_exr("a.exr")[..., :3].mean() > 0.005


def test_a_lamp_moves_smoothly_between_the_measured_ones():
    imported(OCTANT)
    a, b = np.array(OCTANT[0]), np.array(OCTANT[1])
    for t in 0, 0.25, 0.9, 1:
        assert under(7 * (a + t * (b - a))) == pytest.approx(1 + t, rel=1e-3)
    assert under(a + b + OCTANT[3]) == pytest.approx(7 / 3, rel=1e-3)


def test_a_lamp_outside_the_dome_moves_to_its_rim():
    imported(OCTANT)
    result = lumat("relight", "S.lmt", "--light", "1,1,0", "-o", "a.exr")
    assert "62 degrees outside" in result.stderr
    assert read_exr("a.exr")[..., :3] == pytest.approx(1.5, rel=1e-3)
    assert "zero" in refusal("relight", "S.lmt", "--light", "0,0,0", "-o", "b.exr")


def test_clustered_lamps_do_not_count_more():
    """A matte card under a white sky, whose irradiance is pi."""
    even = np.concatenate([ring(16, z, z) for z in (0, 0.25, 0.5, 0.7, 0.85, 0.96)])
    cluster = np.random.default_rng(0).normal((0, 0, 1), 0.03, (60, 3))
    cluster /= np.linalg.norm(cluster, axis=1, keepdims=True)
    for directions in even, np.concatenate([even, cluster]):
        imported(directions, directions[:, 2])
        lit, outside = under_white()
        assert lit == pytest.approx(np.pi, rel=0.015)
        assert outside == pytest.approx(0.5, abs=0.002)


def test_the_energy_outside_the_dome_is_reported():
    imported(np.eye(3))
    sky, inside = soft_sky(256), (latlong_directions(256, 128) > 0).all(axis=2)
    energy = sky.sum(axis=2) * texel_solid_angles(256, 128)
    asked = ["weights", write_exr("sky.exr", sky), "--stage", "S.lmt"]
    for flags in [], ["--set", BOX, "--from", "0,1,0", "--at", "0,1,0"]:
        outside = as_json(*asked, *flags)["outside"]
        assert outside == pytest.approx(energy[~inside].sum() / energy.sum(), abs=0.002)
    assert as_json("weights", "sky.exr")["outside"] == 0


@pytest.mark.parametrize(("lowest", "open_part"), [(-0.003, 0.5), (-0.4, 0.29), (-0.93, 0)])
def test_a_stage_past_its_equator_has_no_light_in_its_floor(lowest, open_part):
    heights = np.linspace(lowest, 0.93, 7)
    imported(np.concatenate([ring(16, z, 3 * z) for z in heights]), np.ones(112))
    lit, outside = under_white()
    assert outside == pytest.approx(open_part, abs=0.01)
    assert lit == pytest.approx(4 * np.pi * (1 - outside), rel=0.002)


@pytest.mark.parametrize(
    "directions",
    [
        ring(8, 0.7),
        ring(8, 0),
        ring(12, 0)[:5, [0, 2, 1]],
        OCTANT[:2],
        [*np.eye(3), *-np.eye(3)],
        [*ring(9, 0.9), *ring(9, 0.7), (0, 0, -1)],
    ],
    ids=["ring", "horizon", "arc", "pair", "axes", "backlight"],
)
def test_awkward_layouts_import_and_relight(directions):
    imported(directions)
    for i, direction in enumerate(directions):
        assert under(direction) == pytest.approx(i + 1, rel=1e-3)
    assert 1 <= under((0.1, 0.1, 1)).mean() <= len(directions)
    lit, outside = under_white()
    assert 1 < lit.mean() / (4 * np.pi * (1 - outside)) < len(directions)


def test_two_lights_in_one_direction_are_averaged():
    assert "5 photographs have 4 directions" in imported([*OCTANT, OCTANT[1]])
    assert under(OCTANT[1]) == pytest.approx(3.5, rel=1e-3)


def test_a_basis_rendered_elsewhere_equals_the_stage():
    things = [camera(size=(20, 18)), floor(), ball()]
    sampling = ["--spp", 2, "--max-depth", 2]
    lumat("dome", "--lights", 12, "--names", "pass.##.exr", "-o", "dome.lp")
    lumat("stage", write_scene(*things), "--lights", 12, *sampling, "-o", "traced.lmt")
    sky = ["--env", write_exr("sky.exr", soft_sky(64))]
    truth = picture("relight", "traced.lmt", *sky, "--dome-only")
    count, *lines = Path("dome.lp").read_text().splitlines()
    assert (count, lines[0][:12]) == ("12", "pass.01.exr ")
    for name, *direction in map(str.split, lines):
        towards = f'<vector name="direction" value="{triple(-np.array(direction, float))}"/>'
        lamp = emitter("directional", towards, irradiance=1.0)
        colour = picture("render", write_scene(*things, lamp), *sampling)
        write_exr(name, np.dstack([colour, truth[..., 3]]))
    lumat("import", "dome.lp", "-o", "S.lmt")
    assert 0 < truth[..., 3].mean() < 1
    assert picture("relight", "S.lmt", *sky) == pytest.approx(truth, abs=2e-3)


def test_a_whole_dome_keeps_its_triangles():
    lumat("dome", "-o", "dome.lp")
    for name, *_ in map(str.split, Path("dome.lp").read_text().splitlines()[1:]):
        write_exr(name, np.ones((1, 1)))
    lumat("import", "dome.lp", "-o", "S.lmt")
    sky = write_exr("sky.exr", soft_sky(64))
    ours, theirs = (lumat("weights", sky, *f).stdout.split() for f in ([], ["--stage", "S.lmt"]))
    assert np.array(theirs, float) == pytest.approx(np.array(ours, float), rel=1e-3)


def test_calibrated_basis_images_name_their_own_lights():
    Path("basis").mkdir()
    write_exr("basis/beauty.exr", np.ones((3, 5)))
    for i, direction in enumerate(OCTANT):
        header = {"lumat:direction": np.array(direction, np.float32), "lumat:calibrated": 1}
        pixels = np.full((3, 5, 3), i + 1, np.float32)
        OpenEXR.File(header, {"RGB": pixels}).write(f"basis/{i}.exr")
    Path("set.lp").write_text("\n".join(f"basis/{i}.exr {commas(d)}" for i, d in enumerate(OCTANT)))
    for source in "basis", "set.lp", ".":
        lumat("import", source, "-o", "S.lmt")
        assert under_white()[0] == pytest.approx(1 + 2 + 3 + 4, rel=0.005)
    Path("other.lp").write_text("0\n")
    assert "several .lp files" in refusal("import", ".", "-o", "none.lmt")


def test_linear_codes_and_a_background():
    for i in range(4):
        write_png(f"{i}.png", np.dstack([np.full((4, 8, 3), 51), np.tile([255, 0], (4, 4))]))
    Path("set.lp").write_text("\n".join(f"{i}.png {commas(d)}" for i, d in enumerate(OCTANT)))
    lumat("import", "set.lp", "--linear", "--camera-fov", 90, "-o", "S.lmt")
    assert under(OCTANT[0])[0, :2, 0] == pytest.approx([0.2, 0], rel=1e-3)
    axes = write_exr("axes.exr", 1 + latlong_directions(256, 128))
    behind = picture("relight", "S.lmt", "--env", axes, "--background")[0, 7] - 1
    assert behind / -behind[2] == pytest.approx([0.875, 0.375, -1], abs=0.01)


def write_coins():
    for i in range(4):
        write_png(f"coin {i:02}.png", np.full((3, 5), 50 * i + 20))
    return "4\n" + "".join(f"coin {i:02}.png {x} {y} {z}\n" for i, (x, y, z) in enumerate(OCTANT))


def with_numbers(text, change):
    return re.sub(r"-?\d\.\d+", lambda number: change(number[0]), text)


SAVED_AS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs": lambda text: re.sub(r" (?=-?\d\.)", "\t", text),
    "blanks": lambda text: text.replace("\n", "  \n\n"),
    "no count": lambda text: text[2:],
    "drive": lambda text: text.replace("coin", "D:\\Dome scans\\coin"),
    "other computer": lambda text: text.replace("coin", "/Volumes/Scans/coin"),
    "capitals": lambda text: text.replace(".png", ".PNG"),
    "decimal commas": lambda text: with_numbers(text, lambda n: n.replace(".", ",")),
    "long vectors": lambda text: with_numbers(text, lambda n: f"{2 * float(n):e}"),
    "quotes": lambda text: re.sub(r"coin.*png", r'"\g<0>"', text),
    "csv": lambda text: re.sub(r" (?=-?\d\.)", ",", text).replace("4\n", "4,,,\n", 1),
    "semicolons": lambda text: re.sub(r" (-?\d)\.", r";\1,", text),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_light_files_as_people_have_them(form):
    text = write_coins()
    Path("clean.lp").write_text(text)
    Path("saved.lp").write_bytes(SAVED_AS[form](text).encode())
    for name in "clean", "saved":
        assert lumat("import", f"{name}.lp", "-o", f"{name}.lmt").stderr == ""
    assert Path("saved.lmt").read_bytes() == Path("clean.lmt").read_bytes()


def test_rtibuilders_folders():
    text = write_coins().replace("coin", "C:\\RTI\\coin\\jpeg-exports\\coin")
    for folder in "jpeg-exports", "assembly-files":
        Path(folder).mkdir()
    for photograph in list(Path().glob("*.png")):
        photograph.rename("jpeg-exports" / photograph)
    Path("assembly-files/coin.lp").write_text(text)
    lumat("import", "assembly-files/coin.lp", "-o", "S.lmt")
    assert under(OCTANT[2]) == pytest.approx(float(from_srgb(120 / 255)), rel=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("4\n", "3\n", "set.lp: the count is 3, but 4"),
        ("0.0 0.6 0.8", "0 0 0", "set.lp:3: .*zero"),
        ("0.0 0.6 0.8", "0.6 0.8", "set.lp:3: expected"),
        ("0.0 0.6 0.8", "0 nan 1", "set.lp:3: expected"),
        ("coin 02", "coin 22", 'set.lp:4: cannot find "coin 22.png"'),
        ("coin 02", "large", "large.png: it is 9x9, but coin 00.png is 5x3"),
        ("coin 03.png", "set.lp", "set.lp: not an EXR"),
    ],
)
def test_faults_are_named(old, new, words):
    Path("set.lp").write_text(write_coins().replace(old, new))
    write_png("large.png", np.zeros((9, 9)))
    assert re.search(words, refusal("import", "set.lp", "-o", "S.lmt"))


@pytest.mark.parametrize("text", ["0\n", "coin 00.png 0 0 1\n"])
def test_too_few_lights(text):
    write_coins()
    Path("set.lp").write_text(text)
    assert "two or more directions" in refusal("import", "set.lp", "-o", "S.lmt")


@pytest.mark.measures_memory
def test_memory_does_not_grow_with_the_set():
    """Both sets are large enough for their lamps to be estimated, which takes some memory."""
    write_png("grey.png", np.full((600, 600), 128))
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak_bytes(count):
        Path("set.lp").write_text("\n".join(f"grey.png {commas(d)}" for d in ring(count, 0.7)))
        command = [sys.executable, "-c", script, PROGRAM, "import", "set.lp", "-o", "S.lmt"]
        return 1024 * int(subprocess.check_output(command))

    few, many = peak_bytes(12), peak_bytes(48)
    assert many - few < Path("S.lmt").stat().st_size / 10


def test_photographs_that_were_exposed_unlike_are_refused():
    for k in range(len(OCTANT)):
        exif = Image.Exif()
        exif[0x8769] = {0x829A: IFDRational(1, 2 if k == 2 else 4), 0x829D: IFDRational(8)}
        Image.new("RGB", (8, 8), (90, 90, 90)).save(f"{k}.jpg", exif=exif)
    Path("set.lp").write_text(
        "".join(f"{k}.jpg {x} {y} {z}\n" for k, (x, y, z) in enumerate(OCTANT))
    )
    assert "2.jpg: it was exposed for 0.5 s" in refusal("import", "set.lp", "-o", "S.lmt")
    lumat("import", "set.lp", "--ignore-exif", "-o", "S.lmt")
