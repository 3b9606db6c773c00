"""Relighting from the fine dome, against renders under the same light."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from support.images import energy, latlong_directions, psnr, soft_sky, write_exr
from support.program import as_json, lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import ball, bsdf, camera, floor, look, medium, place, shape, write_scene
from support.suns import disc, sunny

CAMERA = camera(size=(64, 48))


def window():
    """A source that is too wide to be traced, and too narrow for 162 lights."""
    return write_exr("window.exr", 0.05 * soft_sky() + disc(22))


def staged(*flags):
    write_scene(CAMERA, floor(), ball())
    lumat("stage", "scene.xml", "--spp", 64, *flags, "-o", "S.lmt")
    return "S.lmt"


def truth(*lighting, spp=1024):
    return picture("render", "scene.xml", *lighting, "--spp", spp, "--seed", 1)


@pytest.mark.parametrize("flags", [(), ("--psnr", 45), ("--lights", 642)])
def test_a_window_casts_a_smooth_shadow(flags):
    lighting = "--env", window(), "--rotate", 25
    stage, expected = staged(*flags), truth(*lighting)
    wrong = {"dome only": picture("relight", stage, *lighting, "--dome-only")}
    assert_matches(picture("relight", stage, *lighting), expected, 40, wrong=wrong)


def test_a_sky_needs_no_rays_and_a_sun_does():
    content = bytearray(Path(staged()).read_bytes())
    start = 8 + int.from_bytes(content[:8], "little")
    content[start + json.loads(content[8:start])["scene"]["data_offsets"][0] + 100] ^= 1
    Path("blind.lmt").write_bytes(content)
    whole, blind = (picture("relight", name, "--env", window()) for name in ("S.lmt", "blind.lmt"))
    assert np.array_equal(whole, blind)
    assert "checksum" in refusal("relight", "blind.lmt", "--env", sunny(), "-o", "a.exr")


def test_compress_keeps_the_fine_dome_and_dome_only_leaves_it_out():
    lighting = "--env", window()
    lumat("compress", staged(), "-o", "C.lmt")
    assert np.array_equal(*(picture("relight", name, *lighting) for name in ("S.lmt", "C.lmt")))
    lumat("compress", "S.lmt", "--dome-only", "-o", "D.lmt")
    versions = [
        as_json("info", n)["format_version"] for n in ("C.lmt", "D.lmt", staged("--dome-only"))
    ]
    assert versions == [5, 1, 1]


def test_each_quality_is_a_picture_of_its_own():
    stage, lighting = staged(), ("--env", write_exr("a.exr", 0.2 * soft_sky() + disc(5)))
    expected = truth(*lighting)
    draft, normal, best = (
        picture("relight", stage, *lighting, "--quality", name)
        for name in ("draft", "normal", "best")
    )
    assert np.array_equal(normal, picture("relight", stage, *lighting))
    assert not np.array_equal(normal, best)
    assert min(psnr(normal, expected), psnr(best, expected)) > 41 > psnr(draft, expected) > 27
    Path("best.json").write_text('{"env": "a.exr", "quality": "best"}')
    assert np.array_equal(best, picture("relight", stage, "--lighting", "best.json"))
    Path("best.json").write_text('{"env": "a.exr", "quality": "good"}')
    assert "draft" in refusal("relight", stage, "--lighting", "best.json", "-o", "b.exr")


def test_a_lamp_that_grows_passes_to_the_fine_dome_with_no_jump():
    stage = staged()
    frames = np.array(
        [
            picture("relight", stage, "--light", f"1,1,1,3,3,3,{size}")
            for size in np.arange(9.5, 12.1, 0.25)
        ]
    )
    assert frames[..., :3].sum(axis=(1, 2, 3)) == pytest.approx(frames[0, ..., :3].sum(), rel=0.01)
    assert min(map(psnr, frames[1:], frames[:-1])) > 50


def test_a_wire_finer_than_a_pixel_keeps_its_shadow():
    wire = shape("cube", place((0.004, 0.004, 3), at=(0.3, 0.5, 0)))
    write_scene(camera(look((0, 3, 0.001)), size=(64, 48)), floor(), wire)
    lumat("stage", "scene.xml", "-o", "S.lmt")
    lamp = "--light", "1,1,0"
    rows = picture("relight", "S.lmt", *lamp), truth(*lamp)
    found, expected = ((row[24, :32, 0].max() - row[:, :32, 0]).sum() for row in rows)
    assert found == pytest.approx(expected, rel=0.25)


def test_chrome_keeps_a_windows_energy_in_the_plain_product():
    write_scene(CAMERA, ball(bsdf("conductor")))
    lumat("stage", "scene.xml", "--dome-only", "--spp", 16, "-o", "S.lmt")
    wide = "--env", window()
    assert energy(picture("relight", "S.lmt", *wide), truth(*wide)) == pytest.approx(1, abs=0.05)


FROSTED = {
    "a shelf at a grazing angle": shape(
        "cube", place((2, 0.05, 2), at=(0, 1, 0)), bsdf("roughdielectric", alpha=0.03)
    ),
    "milk": ball(bsdf("dielectric"), medium(sigma_t=2.0, albedo=0.9)),
}


@pytest.mark.parametrize("name", FROSTED)
@pytest.mark.parametrize("flags", [(), ("--dome-only",)])
def test_frosted_glass_has_no_blotches(name, flags):
    low = camera(look((1, 2, 6), (0, 0.6, 0)), size=(32, 32), fov=35.0)
    write_scene(low, floor(), FROSTED[name], integrator="volpath", depth=12)
    white = "--env", write_exr("white.exr", np.ones((16, 32)))
    lumat("stage", "scene.xml", *flags, "-o", "S.lmt")
    assert_matches(picture("relight", "S.lmt", *white), truth(*white), 30)


def test_the_edges_of_a_skins_triangles_do_not_glow():
    """Under white light a smooth ball of wax is even. A coarse one must not show its edges."""
    points = latlong_directions(12, 6).reshape(-1, 3)
    points = np.vstack([points, [[0, 1, 0], [0, -1, 0]]])
    hull = ConvexHull(points)
    faces = [face if np.linalg.det(points[face]) > 0 else face[::-1] for face in hull.simplices]
    lines = [f"{key} {x} {y} {z}" for key in ("v", "vn") for x, y, z in points]
    lines += ["f " + " ".join(f"{k + 1}//{k + 1}" for k in face) for face in faces]
    Path("ball.obj").write_text("\n".join(lines))
    wax = bsdf("subsurface", reflectance=0.4, radius=0.02, int_ior=1.0, ext_ior=1.0)
    close = camera(look((0, 0, 4)), size=(48, 48), fov=9.0)
    write_scene(close, shape("obj", wax, filename="ball.obj"), integrator="volpath")
    lumat("stage", "scene.xml", "--spp", 256, "-o", "S.lmt")
    found = picture("relight", "S.lmt", "--env", write_exr("white.exr", np.ones((16, 32))))
    columns = found[..., :3].mean(axis=(0, 2))
    assert columns.max() / columns.min() < 1.03  # The triangles alone give 1.06.
