"""lumat panorama: mirror balls, angular maps, cubes and exposures."""

import numpy as np
import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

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


def photograph(path, light, seconds, iso=100):
    exif = Image.Exif()
    exif[0x8769] = {0x829A: IFDRational(seconds), 0x829D: IFDRational(8), 0x8827: iso}
    codes = 255 * to_srgb((light * seconds * iso / 100).clip(0, 1))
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


def test_a_shape_that_does_not_fit_is_refused():
    command = "panorama", write_exr("a.exr", np.ones((20, 30))), "-o", "b.exr"
    for mapping in [], ["--mapping", "ball"], ["--mapping", "cube"]:
        assert "a.exr is 30x20" in refusal(*command, *mapping)
    assert "--mapping" in refusal(*command, "--mapping", "fisheye", status=2)
    assert "lumat panorama" in lumat("weights", "a.exr").stderr
