"""Slides, and folders of photographs taken of them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xxhash
from PIL import Image
from scipy.ndimage import gaussian_filter, map_coordinates

from support.images import as_rgb, energy, from_srgb, write_png
from support.positions import assert_positions_match, direct_positions
from support.program import as_json, attempt, data, lumat, picture, refusal
from support.quality import GAINS, assert_matches, assert_only_it_passes, spoiled
from support.scenes import ball, camera, floor, projector, wall, write_scene

OPENCV = ["--order", "opencv"]


def gray_slides(width, height):
    """Black, white, then OpenCV's order, made without lumat."""
    slides = [np.zeros((height, width)), np.ones((height, width))]
    y, x = np.indices((height, width))
    for position, extent in (x, width), (y, height):
        for bit in reversed(range((extent - 1).bit_length())):
            stripes = (position ^ position >> 1) >> bit & 1
            slides += [stripes * 1.0, 1.0 - stripes]
    return slides


def photograph_wall(slides, zoom=1.37, defocus=0.3, seen=1.0, name="{}.png"):
    """A noisy 8-bit camera, a little askew, sees the `seen` part of the beam on a plain wall."""
    random = np.random.default_rng(0)
    height, width = slides[0].shape
    v, u = np.indices((int(height * zoom), int(width * zoom * seen))) / zoom
    Path("photos").mkdir(exist_ok=True)
    for index, slide in enumerate(slides):
        blurred = gaussian_filter(np.kron(slide, np.ones((4, 4))), 4 * defocus)
        light = 0.02 + 0.6 * map_coordinates(
            blurred, [4 * (v + 0.02 * u), 4 * (u - 0.02 * v)], order=1
        )
        write_png(
            Path("photos", name.format(index)),
            255 * (1.055 * light ** (1 / 2.4) - 0.055) + random.normal(0.5, 0.7, light.shape),
        )


def decoding(size, *flags):
    photos = "--photos", "photos", "--projector", size, "--method", "gray"
    return "capture", *photos, *flags, "-o", "T.lmt"


def decoded(size, *flags):
    lumat(*decoding(size, *flags))
    return picture("dual", "T.lmt")


def refused(size="64x48", *flags):
    return refusal(*decoding(size, *flags))


def with_holes_or_moire(image):
    holed, striped = image.copy(), image.copy()
    holed[len(image) // 2, 5] = 0
    striped[::2] *= 1.1
    striped[1::2] *= 0.9
    return {"a hole": holed, "10% moire": striped}


def test_gray_slides_are_opencvs_after_black_and_white():
    assert (
        "26 slides"
        in lumat("patterns", "--projector", "40x33", "--method", "gray", "-o", "slides").stdout
    )
    written = [
        np.array(Image.open(path).convert("L")) / 255 for path in sorted(Path("slides").iterdir())
    ]
    assert np.array_equal(written, gray_slides(40, 33))
    assert "already has pictures" in refusal("patterns", "--projector", "8x8", "-o", "slides")
    assert 'not "adaptive"' in refusal(
        "patterns", "--projector", "8x8", "--method", "adaptive", "-o", "other", status=2
    )


@pytest.mark.parametrize("method", ["hybrid", "fixed", "brute"])
def test_photographs_of_the_slides_give_what_the_rig_gives(method):
    size = ["--projector", "7x5"]
    lumat(
        "capture",
        write_scene(camera(size=(20, 15)), projector(fov=30.0), floor(), wall(), ball()),
        *size,
        "--spp",
        8,
        "-o",
        "true.lmt",
    )
    lumat("patterns", *size, "--method", method, "-o", "slides")
    Path("photos").mkdir()
    for slide in Path("slides").iterdir():
        lumat("relight", "true.lmt", "--pattern", slide, "-o", f"photos/{slide.stem}.exr")
    lumat("capture", "true.lmt", "--method", method, "-o", "rig.lmt")
    lumat(
        "capture",
        "--photos",
        "photos",
        *size,
        "--method",
        method,
        "--camera-fov",
        40,
        "--projector-fov",
        30,
        "-o",
        "photos.lmt",
    )
    assert picture("dual", "photos.lmt") == pytest.approx(
        picture("dual", "rig.lmt"), rel=1e-5, abs=1e-7
    )


@pytest.mark.parametrize(("zoom", "defocus"), [(1.37, 0.3), (1.03, 0.3), (2.2, 1.5), (0.45, 0.8)])
def test_a_plain_wall_has_no_holes_or_moire(zoom, defocus):
    """The last two cameras cannot see the finest stripes."""
    photograph_wall(gray_slides(128, 96), zoom, defocus)
    inner = decoded("128x96")[20:-20, 20:-20]
    # The devices are taken to cover one field, but the camera's is cut to whole pixels.
    expected = 0.6 * 128 * 96 * zoom**2 / (int(128 * zoom) * int(96 * zoom))

    def judge(image):
        darkest, spread = image.min() / image.mean(), image.std() / image.mean()
        passes = darkest > 0.8 and spread < 0.04 and image.mean() == pytest.approx(expected, 0.01)
        return passes, f"mean {image.mean():.4f}, darkest {darkest:.2f}, spread {spread:.3f}"

    assert_only_it_passes(judge, inner, with_holes_or_moire(inner) | spoiled(inner, GAINS))


@pytest.mark.parametrize("zoom", [1.37, 2.2])
def test_a_plain_wall_decodes_to_where_the_camera_looked(zoom):
    photograph_wall(gray_slides(128, 96), zoom)
    decoded("128x96")
    found = direct_positions("T.lmt")
    v, u = np.indices(found.shape[:2]) / zoom
    # Coordinate 0 is the centre of the first of a slide pixel's four samples.
    expected = np.stack([u - 0.02 * v, v + 0.02 * u], axis=-1) - 3 / 8
    inner = np.s_[20:-20, 20:-20]
    assert_positions_match(found[inner], expected[inner], 0.75, 0.99)


@pytest.mark.parametrize("seen", [1, 0.7], ids=["whole beam", "top bit looks flat"])
def test_white_and_black_frames_can_be_anywhere(seen):
    photograph_wall(gray_slides(80, 48), seen=seen)
    expected = decoded("80x48")
    black, white, *codes = sorted(
        Path("photos").rename("taken").iterdir(), key=lambda path: int(path.stem)
    )
    for order in (
        [white, black, *codes],
        [*codes, white, black],
        [*codes[:14], black, white, *codes[14:]],
        [white, *codes, black],
    ):
        Path("photos").mkdir(exist_ok=True)
        for index, path in enumerate(order):
            shutil.copy(path, f"photos/{index}.png")
        assert np.array_equal(decoded("80x48", *OPENCV), expected)


def test_names_sort_naturally_and_strays_are_ignored():
    photograph_wall(gray_slides(64, 48), name="{:03}.png")
    expected = decoded("64x48")
    for path in list(Path("photos").iterdir()):
        path.rename(f"photos/{int(path.stem) + 1}.PNG")
    for stray in "Thumbs.db", "._2.PNG", "notes.txt":
        Path("photos", stray).write_text("not a picture")
    assert np.array_equal(decoded("64x48"), expected)


def test_a_code_past_the_projectors_edge_is_dropped():
    """The photographs read as columns 0 to 63, but the projector has 57."""
    photograph_wall(gray_slides(64, 48))
    full, everywhere = decoded("64x48"), direct_positions("T.lmt")
    cut, positions = decoded("57x48"), direct_positions("T.lmt")
    kept, past = everywhere[..., 0] < 50, everywhere[..., 0] > 57.5
    assert_positions_match(positions[kept], everywhere[kept], 0.25, 0.99)
    assert past.any()
    assert np.isnan(positions[past]).all()

    # A narrower projector scales the whole dual, by about the ratio of the widths.
    assert energy(cut[:, :50], full[:, :50]) == pytest.approx(57 / 64, rel=0.015)
    inner = np.s_[5:-5, 5:50]  # Each capture calibrates itself, which shows at the beam's rim.
    gain = energy(cut[inner], full[inner])
    assert_matches(cut[inner] / gain, full[inner], 50, faults=GAINS)
    assert cut[:, 50:].max() < 1.3 * np.median(cut)


def test_wrong_counts_name_the_file_and_a_size_that_fits():
    photograph_wall(gray_slides(64, 48))
    message = refused("128x96", *OPENCV)
    assert all(part in message for part in ("26 photographs", "needs 30", "fit a 64x48 projector"))
    shutil.copy("photos/3.png", "photos/preview.png")
    assert "preview.png" in refused()
    Path("photos/preview.png").rename("photos/26.png")
    assert "extra one is 26.png" in refused()
    Path("photos/26.png").unlink()
    Path("photos/9.png").unlink()
    assert "missing between 8.png and 10.png" in refused()


def test_a_photograph_of_another_size_or_cut_off_is_named():
    photograph_wall(gray_slides(64, 48))
    whole = Path("photos/7.png").read_bytes()
    write_png("photos/7.png", np.zeros((5, 6)))
    assert "photos/7.png is 6x5, but photos/0.png is 87x65" in refused()
    Path("photos/7.png").write_bytes(whole[:200])
    assert "photos/7.png: " in refused()


@pytest.mark.parametrize("repeat", [3, 6, 9, 16])
def test_camera_lag_names_the_pair(repeat):
    slides = gray_slides(64, 48)
    slides[repeat] = slides[repeat - 1]
    photograph_wall(slides)
    assert f"photos/{repeat}.png shows the same pattern as photos/{repeat - 1}.png" in refused()


@pytest.mark.parametrize(
    ("name", "size", "region"),
    [
        ("shell", "1280x720", np.s_[160:380, 310:480]),
        ("board", "1024x768", np.s_[330:600, 120:135]),
    ],
)
@pytest.mark.long
def test_real_photographs_give_a_dual_without_holes_or_moire(name, size, region):
    result = attempt(
        "capture", "--photos", data(f"photos/{name}"), "--projector", size, *OPENCV, "-o", "T.lmt"
    )
    assert result.returncode == 0, result.stderr
    assert "saturated" in result.stderr
    assert "fails its check" not in result.stderr
    assert as_json("info", "T.lmt")["method"] == "gray"
    dual = picture("dual", "T.lmt").mean(axis=2)
    surface = dual[region]
    if name == "shell":  # The black ground that it hides from the camera has no haze.
        assert dual[250:350, 720:780].mean() < 0.005 * surface.mean()
    else:  # Tape over plastic blurs the codes, and must not take on their stripes.
        tape = dual[450:515, 722:740].mean(axis=1)
        assert (tape / gaussian_filter(tape, 4)).std() < 0.05

    def judge(image):
        ratio = image / gaussian_filter(image, 3)
        passes = ratio.min() > 0.5 and ratio.std() < 0.1  # The shell has a texture of its own.
        return passes, f"darkest {ratio.min():.2f}, spread {ratio.std():.3f}"

    assert_only_it_passes(judge, surface, with_holes_or_moire(surface))


def test_real_photographs_decode_as_their_stripes_read():
    folder = data("photos/board")
    lumat("capture", "--photos", folder, "--projector", "1024x768", *OPENCV, "-o", "T.lmt")
    paths = sorted(path for path in folder.iterdir() if path.stem[-2:].isdigit())
    photographs = np.array([np.array(Image.open(path).convert("L"), np.int16) for path in paths])
    contrast = (photographs[:40:2] - photographs[1:40:2]).reshape(2, 10, *photographs.shape[1:])
    bits = np.logical_xor.accumulate(contrast > 0, axis=1)
    expected = np.einsum("abyx,b->yxa", bits, 2 ** np.arange(10)[::-1])
    clear = (np.abs(contrast) > 20).all(axis=(0, 1))
    assert clear.sum() > 100_000
    assert_positions_match(direct_positions("T.lmt")[clear], expected[clear], 0.5, 0.99)


def photograph_closely(slides, albedo=0.7, part=np.s_[:, :], linear=False):
    """A faultless 16-bit camera, with 2 x 2 pixels for each of the projector's in `part`."""
    Path("photos").mkdir(exist_ok=True)
    for index, slide in enumerate(slides):
        light = np.kron((0.01 + albedo * slide)[part], np.ones((2, 2)))
        codes = light if linear else 1.055 * light ** (1 / 2.4) - 0.055
        Image.fromarray(np.round(65535 * codes).astype(np.uint16)).save(f"photos/{index}.png")


def random_wall(width, height):
    return np.random.default_rng(0).uniform(0.1, 0.9, (height, width))


@pytest.mark.parametrize("linear", [False, True])
def test_sure_codes_are_not_blurred(linear):
    albedo = random_wall(53, 30)
    photograph_closely(gray_slides(53, 30), albedo, linear=linear)
    assert_matches(decoded("53x30", *["--linear"] * linear), as_rgb(albedo), 55)


@pytest.mark.parametrize("left", [0, 20, 50, 70, 100])
def test_a_zoomed_camera_sees_its_own_part_of_the_field(left):
    albedo, (black, white, *codes) = random_wall(128, 128), gray_slides(128, 128)
    for top, slides in (52, [*codes, white, black]), (85, [white, black, *codes]):
        part = np.s_[top : top + 24, left : left + 24]
        photograph_closely(slides, albedo, part)
        dual = decoded("128x128", *OPENCV)[..., 0]
        assert dual[part] / dual.sum() == pytest.approx(albedo[part] / albedo[part].sum(), rel=0.01)


@pytest.mark.long
def test_a_crop_of_real_photographs_lands_where_the_whole_does():
    command = "capture", "--photos", data("photos/board"), "--projector", "1024x768", *OPENCV
    lumat(*command, "--strict", "-o", "whole.lmt")
    whole = direct_positions("whole.lmt")
    for x, y in (300, 300), (560, 420), (800, 600):
        Path("photos").mkdir(exist_ok=True)
        for path in data("photos/board").glob("*.png"):
            Image.open(path).crop((x, y, x + 120, y + 100)).save(Path("photos", path.name))
        decoded("1024x768", *OPENCV)
        offsets = direct_positions("T.lmt") - whole[y : y + 100, x : x + 120]
        assert np.nanmedian(np.abs(offsets), axis=(0, 1)).max() < 1


def test_a_black_photograph_among_the_stripes_is_named():
    black, white, *codes = gray_slides(64, 48)
    photograph_wall([*codes[:4], black, *codes[5:], white, black])
    assert "photos/4.png is dark all over" in refused("64x48", *OPENCV)


@pytest.mark.parametrize("other", ["binary", "reversed", "inverse first", "sines"])
def test_other_patterns_of_the_right_count_are_refused(other):
    black, white, *codes = gray_slides(64, 64)
    y, x = np.indices((64, 64))
    binary = [(p >> bit & 1) ^ k for p in (x, y) for bit in range(5, -1, -1) for k in (0, 1)]
    sets = {
        "binary": [1.0 * slide for slide in binary],
        "reversed": [codes[k ^ 1] for k in range(23, -1, -1)],
        "inverse first": [codes[k ^ 1] for k in range(24)],
        "sines": [0.5 + 0.5 * np.sin(x / (2 + k // 3) + 2.1 * k) for k in range(24)],
    }
    photograph_wall([black, white, *sets[other]])
    assert "do not fit the slides of gray" in refused("64x64")


def photograph_slides(*flags):
    lumat("patterns", "--projector", "40x30", *flags, "-o", "slides")
    slides = [Image.open(path).convert("L") for path in sorted(Path("slides").iterdir())]
    photograph_wall([from_srgb(np.array(slide) / 255) for slide in slides], defocus=0.1)
    return "capture", "--photos", "photos", "--projector", "40x30", "-o", "T.lmt"


@pytest.mark.parametrize("method", ["hybrid", "robust"])
def test_the_count_tells_the_method_and_the_order_is_checked(method):
    command = photograph_slides("--method", method)
    assert lumat(*command).stderr == ""
    assert as_json("info", "T.lmt")["method"] == method
    Path("T.lmt").unlink()

    paths = sorted(Path("photos").iterdir(), key=lambda path: int(path.stem))[2:-8]
    files = [path.read_bytes() for path in paths]
    for path, k in zip(paths, np.random.default_rng(0).permutation(len(paths)), strict=True):
        path.write_bytes(files[k])
    assert "do not fit the slides" in refusal(*command)


@pytest.mark.parametrize("method", ["gray", "hybrid", "robust"])
def test_a_copy_of_the_photograph_before_is_always_an_error(method):
    command = *photograph_slides("--method", method), "--method", method
    count = len(list(Path("photos").iterdir()))
    for index in np.linspace(2, count - 1, 7).astype(int):
        path = Path(f"photos/{index}.png")
        own = path.read_bytes()
        shutil.copy(f"photos/{index - 1}.png", path)
        assert f"{path} shows the same pattern" in refusal(*command)
        path.write_bytes(own)


def test_the_released_methods_keep_their_slides():
    """The hashes are of the slides that the first release wrote."""
    found = {}
    for method in "hybrid", "gray", "fixed", "brute":
        lumat("patterns", "--projector", "23x14", "--method", method, "-o", method)
        slides = [Image.open(path).convert("L") for path in sorted(Path(method).iterdir())]
        found[method] = xxhash.xxh3_64_hexdigest(np.array(slides).tobytes())
    assert found == {
        "hybrid": "022bed1dd1fe1a33",
        "gray": "758b3217e1e581cb",
        "fixed": "dec887c453971796",
        "brute": "a76d957560bb5358",
    }
