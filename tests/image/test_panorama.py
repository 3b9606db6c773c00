"""lumat panorama: mirror balls, angular maps, cubes and exposures."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from support.colour import write_dng
from support.images import from_srgb, latlong_directions, soft_sky, texel_solid_angles, write_exr
from support.program import as_json, attempt, data, lumat, picture, refusal
from support.quality import assert_matches
from support.rigs import to_srgb


def sky_towards(d):
    lobes = np.array([[0.8, 0.6, 0], [-0.6, -0.48, 0.64], [0, 0.6, -0.8]])
    return 0.1 + 3 * np.exp(4 * (d / np.linalg.norm(d, axis=-1, keepdims=True) @ lobes.T - 1))


def square(side):
    down, right = (np.indices((side, side)) + 0.5) * 2 / side - 1
    return right, -down


def disc(mapping, side):
    x, y = square(side)
    radius = np.hypot(x, y)
    angle = 2 * np.arcsin(radius.clip(max=1)) if mapping == "ball" else np.pi * radius
    d = np.dstack([np.sin(angle) * x / radius, np.sin(angle) * y / radius, np.cos(angle)])
    return sky_towards(d) * (radius < 1)[..., None]


def cross(is_wide, side=48):
    right, up = square(side)

    def face(ahead, above):
        sideways = np.cross(ahead, above)
        return sky_towards(ahead + right[..., None] * sideways + up[..., None] * np.array(above))

    x, y, z = np.eye(3)
    top, bottom, back, none = face(y, -z), face(-y, z), face(-z, y), np.zeros((side, side, 3))
    rows = [[none, top, none], [face(x, y), face(z, y), face(-x, y)], [none, bottom, none]]
    if is_wide:
        rows = [[*row, last] for row, last in zip(rows, [none, back, none], strict=True)]
    else:
        rows.append([none, back[::-1, ::-1], none])
    return np.vstack([np.hstack(row) for row in rows])


SHOTS = {
    "ball": lambda: disc("ball", 256),
    "angular": lambda: disc("angular", 200),
    "cube": lambda: cross(True),
    "cube, upright": lambda: cross(False),
    "latlong": lambda: sky_towards(latlong_directions(200, 100)),
}


@pytest.mark.parametrize("name", SHOTS)
def test_each_mapping_gives_the_lat_long(name):
    command = "panorama", write_exr("shot.exr", SHOTS[name]()), "--mapping", name.split(",")[0]
    expected = sky_towards(latlong_directions(64, 32))
    assert_matches(picture(*command, "--size", "64x32"), expected, 45)


def weights(*source):
    return np.array([light["weight"] for light in as_json("weights", *source)["lights"]])


def test_it_turns_a_panorama_as_relight_does():
    lumat("panorama", write_exr("sky.exr", soft_sky(128)), "--rotate", 70, "-o", "turned.exr")
    assert weights("turned.exr") == pytest.approx(weights("sky.exr", "--rotate", 70), rel=0.01)


@pytest.mark.parametrize("size", ["16x8", "300x150"])
def test_a_sun_of_one_pixel_keeps_its_energy(size):
    for row, column in (50, 50), (13, 71), (80, 20), (50, 2):
        ball = np.zeros((101, 101))
        ball[row, column] = 1
        panorama = picture("panorama", write_exr("ball.exr", ball), "--size", size)[..., 0]
        energy = (panorama * texel_solid_angles(*panorama.shape[::-1])).sum()
        assert energy == pytest.approx(4 / 50.5**2, rel=0.02)


@pytest.mark.parametrize("name", ["noon_grass", "lebombo"])
def test_a_rendered_mirror_ball_gives_its_panoramas_weights(name):
    (panorama,) = data("panoramas").glob(f"{name}*")
    field = np.degrees(2 * np.arcsin(1 / 200))
    things = f"""<scene version="3.0.0"><shape type="sphere"><bsdf type="conductor"/></shape>
      <sensor type="perspective"><float name="fov" value="{field}"/><film type="hdrfilm">
      <rfilter type="box"/></film><transform name="to_world">
      <lookat origin="0,0,200" target="0,0,0" up="0,1,0"/></transform></sensor></scene>"""
    with open("ball.xml", "w") as file:
        file.write(things)
    lumat("render", "ball.xml", "--env", panorama, "--size", "512x512", "--spp", 16, "-o", "a.exr")
    assert "mirror ball" in lumat("panorama", "a.exr", "-o", "b.exr").stderr
    expected = weights(panorama)
    assert np.abs(weights("b.exr") - expected).sum() < 0.05 * expected.sum()


def photograph(path, light, seconds, iso=100, through=1, white=255):
    exif = Image.Exif()
    exif[0x8769] = {0x829A: IFDRational(seconds), 0x829D: IFDRational(8), 0x8827: iso}
    codes = white * to_srgb((light * through * seconds * iso / 100).clip(0, 1))
    Image.fromarray(codes.round().astype(np.uint8)).save(
        path, exif=exif, quality=100, subsampling=0
    )
    return path


def test_exposures_are_merged_by_their_exif_settings():
    light = soft_sky(128).mean(axis=2, keepdims=True).repeat(3, axis=2) ** 5 * 30
    shots = (1 / 4, 400), (1 / 256, 100), (16, 100), (1 / 16, 100), (64, 400)
    paths = [photograph(f"{k}.jpg", light, *shot) for k, shot in enumerate(shots)]
    assert lumat("panorama", *paths, "-o", "a.exr").stderr == ""
    assert light.max() / light.min() > 1e4
    assert np.percentile(np.abs(picture("panorama", *paths) / light - 1), 95) < 0.04
    assert "clip even in the shortest" in attempt("panorama", *paths[::2], "-o", "a.exr").stderr

    Image.fromarray(np.uint8(255 * from_srgb(light.clip(0, 1)))).save("bare.jpg")
    assert "bare.jpg: it has no EXIF" in refusal("panorama", "0.jpg", "bare.jpg", "-o", "b.exr")
    small = photograph("small.jpg", light[:8], 1)
    assert "small.jpg: it is 128x8" in refusal("panorama", "0.jpg", small, "-o", "b.exr")


def wide_range():
    return soft_sky(128).mean(axis=2, keepdims=True).repeat(3, axis=2) ** 5 * 30


def worst_error(paths, light):
    return np.percentile(np.abs(picture("panorama", *paths) / light - 1), 95)


def test_exposures_through_filters_are_merged_by_their_pixels():
    light = wide_range()
    paths = [photograph(f"a{k}.jpg", light, 1, through=8.0**k) for k in (0, -2, 2, -1, 1)]
    assert worst_error(paths, light) < 0.04


def test_exposures_that_clip_below_white_keep_their_lamps():
    light = wide_range()
    paths = [photograph(f"a{k}.jpg", light, 8.0**k, white=235) for k in range(-2, 3)]
    found = picture("panorama", *paths)
    plain = picture("panorama", *(photograph(f"b{k}.jpg", light, 8.0**k) for k in range(-2, 3)))
    assert (found.sum(), found.max()) == pytest.approx((plain.sum(), plain.max()), rel=0.05)


def test_a_tone_curve_does_not_outvote_the_exif_settings():
    light, paths = wide_range(), []
    for k in range(-2, 3):
        code = to_srgb((light * 8.0**k).clip(0, 1))
        curved = from_srgb(code - 0.06 * np.sin(2 * np.pi * code))
        paths.append(photograph(f"a{k}.jpg", curved / 8.0**k, 8.0**k))
    assert picture("panorama", *paths).sum() == pytest.approx(light.sum(), rel=0.3)


def test_tiff_exposures_merge_as_their_jpeg_twins():
    light = wide_range()
    twins = [photograph(f"a{k}.jpg", light, 8.0**k) for k in range(-2, 3)]
    for twin in twins:
        with Image.open(twin) as image:
            image.save(f"{twin}.tif", exif=image.getexif())
    tiffs = [f"{twin}.tif" for twin in twins]
    assert picture("panorama", *tiffs) == pytest.approx(picture("panorama", *twins), rel=0.01)


def test_a_sensor_that_clips_below_its_stated_white_leaves_a_lamp_grey():
    light = np.full((64, 128, 3), 0.1)
    light[20:44, 40:80] = 4
    paths = [
        write_dng(f"{k}.dng", light * 4.0**-k, clips_at=0.83, seconds=4.0**-k) for k in range(3)
    ]
    assert picture("panorama", *paths)[32, 60] == pytest.approx([1, 1, 1], rel=0.01)
    assert picture("panorama", paths[0])[32, 60] == pytest.approx([0.83] * 3, rel=0.01)


def test_a_tiff_keeps_a_panoramas_lamps_and_a_png_says_what_it_clips():
    sky = np.full((32, 64, 3), 0.25)
    sky[8:10, 8:12] = 200
    lumat("panorama", write_exr("sky.exr", sky), "-o", "sky.tif")
    assert tifffile.imread("sky.tif") == pytest.approx(sky, rel=0.01)
    assert picture("panorama", "sky.tif") == pytest.approx(sky, rel=0.01)
    share = np.average((sky[..., 0] - 1).clip(0), weights=texel_solid_angles(64, 32))
    share /= np.average(sky[..., 0], weights=texel_solid_angles(64, 32))
    assert f"clips {100 * share:.1f}%" in lumat("panorama", "sky.exr", "-o", "sky.png").stderr


SUN = np.array([0.48, 0.64, -0.6])


def sunny(d):
    return sky_towards(d) + 300 * (d @ SUN > np.cos(0.1))[..., None]


def ball_in_view(size, centre, fov):
    """A ball of radius 1, from a camera at the origin that looks along -Z."""
    width, height = size
    y, x = (np.indices((3 * height, 3 * width)) + 0.5) / 3
    focal = width / 2 / np.tan(np.radians(fov) / 2)
    ray = np.dstack([x - width / 2, height / 2 - y, np.full_like(x, -focal)])
    ray /= np.linalg.norm(ray, axis=2, keepdims=True)
    along = ray @ centre
    inside = 1 - np.dot(centre, centre) + along**2
    normal = ray * (along - np.sqrt(inside.clip(0)))[..., None] - centre
    mirrored = ray - 2 * (ray * normal).sum(axis=2, keepdims=True) * normal
    seen = np.where(inside[..., None] > 0, 0.6 * sunny(mirrored), sky_towards(ray))
    return seen.reshape(height, 3, width, 3, 3).mean(axis=(1, 3))


def degrees_from_sun(panorama):
    size = panorama.shape[1::-1]
    grey = panorama.mean(axis=2)
    light = (grey > grey.max() / 4) * grey * texel_solid_angles(*size)
    found = np.tensordot(light, latlong_directions(*size), 2)
    return np.degrees(np.arccos(found @ SUN / np.linalg.norm(found)))


@pytest.mark.parametrize(
    ("size", "centre", "fov", "flags"),
    [
        ((160, 160), (0, 0, -400), 0.36, []),
        ((240, 180), (0.3, -0.2, -400), 0.6, []),
        ((900, 600), (-1.5, 0.4, -400), 1, []),
        ((160, 160), (0, 0, -4), 29, ["--camera-fov", 29]),
        ((360, 240), (1.4, 0.3, -6), 60, ["--camera-fov", 60]),
    ],
)
def test_a_ball_is_found_and_seen_in_perspective(size, centre, fov, flags):
    write_exr("ball.exr", ball_in_view(size, np.array(centre), fov))
    assert degrees_from_sun(picture("panorama", "ball.exr", *flags)) < 2


def test_a_balls_field_of_view_comes_from_exif_and_its_circle_can_be_given():
    seen = ball_in_view((360, 240), np.array([0, 0, -4]), np.degrees(2 * np.arctan(18 / 40)))
    exif = Image.Exif()
    exif[0x8769] = {0xA405: 40}
    Image.fromarray(np.uint8(255 * to_srgb((seen / 30).clip(0, 1)))).save("ball.jpg", exif=exif)
    assert degrees_from_sun(picture("panorama", "ball.jpg")) < 2
    command = "panorama", "ball.jpg", "--circle"
    assert degrees_from_sun(picture(*command, f"180,120,{400 / np.sqrt(15)}")) < 2
    assert "not all in it" in refusal(*command, "20,120,100", "-o", "b.exr")


def cell(column, row):
    return np.s_[48 * row : 48 * row + 48, 48 * column : 48 * column + 48]


@pytest.mark.parametrize(
    ("is_wide", "cells", "change"),
    [
        (True, [(1, 0), (1, 2)], np.rot90),
        (True, [(1, 0)], np.flipud),
        (True, [(0, 1), (1, 1), (2, 1), (3, 1), (1, 0), (1, 2)], np.fliplr),
        (False, [(1, 3)], lambda face: np.rot90(face, 2)),
    ],
)
def test_the_seams_decide_how_a_cubes_faces_lie(is_wide, cells, change):
    faces = cross(is_wide)
    for place in cells:
        faces[cell(*place)] = change(faces[cell(*place)].copy())
    found = picture("panorama", write_exr("cube.exr", faces), "--size", "64x32")
    assert_matches(found, sky_towards(latlong_directions(64, 32)), 45)


def test_a_cubes_arms_may_meet_at_the_third_face():
    write_exr("cube.exr", np.roll(cross(True), 48, axis=1))
    found = picture("panorama", "cube.exr", "--size", "64x32")
    assert_matches(found, sky_towards(latlong_directions(64, 32)), 45)


def test_a_shape_that_does_not_fit_is_refused():
    command = "panorama", write_exr("a.exr", np.ones((20, 30))), "-o", "b.exr"
    for mapping in [], ["--mapping", "ball"], ["--mapping", "cube"]:
        assert "a.exr is 30x20" in refusal(*command, *mapping)
    assert "--mapping" in refusal(*command, "--mapping", "fisheye", status=2)
    assert "lumat panorama" in refusal("weights", write_exr("a.exr", np.ones((60, 80))))


@pytest.mark.parametrize("turn", [0, 90, -135])
def test_a_smaller_lat_long_is_the_exact_mean_over_each_texel(turn):
    sky = np.random.default_rng(0).random((40, 80, 3)) ** 8
    flags = "--size", "16x8", "--rotate", turn
    found = picture("panorama", write_exr("sky.exr", sky), *flags)

    def blocks(values):
        return values.reshape(8, 5, 16, 5, -1).sum((1, 3))

    edges = np.cos(np.linspace(0, np.pi, 41))
    areas = -np.diff(edges)[:, None, None] * np.ones((1, 80, 1))
    expected = blocks(np.roll(sky, -turn * 80 // 360, 1) * areas) / blocks(areas)
    np.testing.assert_allclose(found[..., :3], expected, rtol=1e-5)
