"""Panoramas to dome weights."""

from pathlib import Path

import mitsuba
import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

from support.images import latlong_directions, soft_sky, texel_solid_angles, write_exr
from support.program import as_json, attempt, data, lumat, picture, refusal
from support.scenes import ball, camera, write_scene


def weights_of(panorama, *flags):
    path = panorama if isinstance(panorama, Path) else write_exr("panorama.exr", panorama)
    lights = as_json("weights", path, *flags)["lights"]
    return [
        np.array([light[key] for light in lights]) for key in ("direction", "solid_angle", "weight")
    ]


@pytest.mark.parametrize("lights", [12, 42, 162, 642, 2562])
@pytest.mark.parametrize("width", [2, 64, 1024])
def test_white_gives_weights_of_one(lights, width):
    directions, solid_angles, weights = weights_of(
        np.ones((width // 2, width)), "--lights", lights, "--rotate", 17
    )
    assert np.linalg.norm(directions, axis=1) == pytest.approx(np.ones(lights), abs=1e-6)
    assert solid_angles.sum() == pytest.approx(4 * np.pi, rel=1e-6)
    assert weights == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("row", [0, 1, 100, 255, 256, 511])
@pytest.mark.parametrize("column", [0, 333, 1023])
def test_a_one_texel_sun_keeps_its_energy_and_direction(row, column):
    panorama = np.zeros((512, 1024))
    panorama[row, column] = 1e5
    directions, solid_angles, weights = weights_of(panorama)
    flux = weights[:, 0] * solid_angles
    assert flux.sum() == pytest.approx(1e5 * texel_solid_angles(1024, 512)[row, column], rel=1e-3)
    mean = flux @ directions
    cosine = mean @ latlong_directions(1024, 512)[row, column] / np.linalg.norm(mean)
    assert cosine > np.cos(np.radians(1))


def test_weights_are_means_under_barycentric_hats():
    panorama = soft_sky(256)
    directions, solid_angles, weights = weights_of(panorama)
    triangles = ConvexHull(directions).simplices
    texels = latlong_directions(256, 128).reshape(-1, 3)
    flux = (panorama * texel_solid_angles(256, 128)[..., None]).reshape(-1, 3)
    expected = np.zeros((162, 3))
    for corners in triangles:
        k = texels @ np.linalg.inv(directions[corners])
        inside = k.min(axis=1) > 0
        expected[corners] += (k[inside] / k[inside].sum(axis=1, keepdims=True)).T @ flux[inside]
    assert weights == pytest.approx(expected / solid_angles[:, None], rel=0.01)
    assert (solid_angles.min(), solid_angles.max()) == pytest.approx((0.061, 0.083), abs=0.001)


def test_rotation_equals_rolling_the_panorama():
    turned = weights_of(soft_sky(), "--rotate", 45)[2]
    assert turned == pytest.approx(weights_of(np.roll(soft_sky(), -64, axis=1))[2], rel=1e-3)


def test_a_sun_past_the_half_range_keeps_its_energy():
    path = data("panoramas/kloppenheim_05_1k.hdr")
    texels = np.array(mitsuba.Bitmap(str(path)), dtype=np.float64)
    assert texels.max() > 65504
    _, solid_angles, weights = weights_of(path)
    total = np.einsum("ijc,ij->c", texels, texel_solid_angles(1024, 512))
    assert solid_angles @ weights == pytest.approx(total, rel=1e-3)


@pytest.mark.parametrize("shape", [(64, 64), (48, 64), (64, 48), (40, 240)])
def test_a_ball_or_a_cube_is_not_taken_for_a_lat_long_panorama(shape):
    assert "lumat panorama" in refusal("weights", write_exr("ball.exr", np.ones(shape)))
    lumat("panorama", "ball.exr", "--mapping", "latlong", "-o", "sky.exr")
    assert attempt("weights", "sky.exr").stderr == ""


def test_a_small_square_picture_gets_a_warning():
    result = attempt("weights", write_exr("ball.exr", np.ones((32, 32))))
    assert result.returncode == 0
    assert "2:1" in result.stderr


def test_printed_weights_relight_as_the_panorama_does():
    lumat("stage", write_scene(camera(), ball()), "--spp", 1, "--lights", 42, "-o", "S.lmt")
    lines = lumat(
        "weights", write_exr("sky.exr", soft_sky(64)), "--stage", "S.lmt"
    ).stdout.splitlines()
    expected = picture("relight", "S.lmt", "--env", "sky.exr", "--dome-only")
    spreadsheet = "# r, g, b\r\n" + "\r\n\r\n".join(line.replace(" ", ",\t") for line in lines)
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        Path("w.txt").write_bytes(spreadsheet.encode(encoding))
        assert np.array_equal(picture("relight", "S.lmt", "--weights", "w.txt"), expected)

    command = ["relight", "S.lmt", "--weights", "w.txt", "-o", "a.exr"]
    Path("w.txt").write_text("\n".join(lines[1:]))
    assert "w.txt: there are weights for 41 lights, but the dome has 42" in refusal(*command)
    Path("w.txt").write_text("1 1 1\n0.5 half 0.5\n")
    assert "w.txt:2: expected three numbers" in refusal(*command)


def test_the_map_draws_on_the_panorama():
    lumat(
        "weights", write_exr("sky.exr", np.full((256, 512, 3), (0.1, 0.2, 0.8))), "--map", "map.png"
    )
    pixels = np.array(Image.open("map.png"), dtype=int)
    assert pixels.shape[1] == 2 * pixels.shape[0]
    backdrop = np.median(pixels, axis=(0, 1))
    assert backdrop[2] > backdrop[0]
    assert 0.02 < (np.abs(pixels - backdrop).sum(axis=2) > 20).mean() < 0.5
