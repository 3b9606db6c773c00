"""The layers of relight --passes."""

import numpy as np
import pytest
from scipy.ndimage import binary_erosion

from support.images import psnr, read_layers, soft_sky, write_exr
from support.program import lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import bsdf, camera, look, place, shape, write_scene
from support.suns import disc, sunny

LOBES = "diffuse", "specular", "subsurface"
LAMPS = "--light", "-1,1,1,2,0,0", "--light", "0,1,2,0,0,1,8"
CAMERA = camera(look((0, 0, 9)), size=(72, 24))
WAX = bsdf("subsurface", reflectance=(0.8, 0.5, 0.3), radius=(0.1, 0.05, 0.02))


def balls(*materials):
    return [
        shape("sphere", place((0.9,) * 3, at=(2.1 * (k - 1), 0, 0)), material)
        for k, material in enumerate(materials)
    ]


def layers_of(*command):
    lumat("relight", *command, "--passes", "-o", "a.exr")
    return read_layers("a.exr")


@pytest.fixture
def stage(in_own_folder):
    matte = bsdf("diffuse", reflectance=(0.6, 0.4, 0.2))
    write_scene(CAMERA, *balls(matte, bsdf("roughconductor"), WAX), integrator="volpath")
    lumat("stage", "scene.xml", "--passes", "--lights", 42, "--spp", 16, "-o", "S.lmt")
    return "S.lmt"


@pytest.mark.parametrize("flags", [(), ("--dome-only",), ("--background",), ("--half",)])
def test_each_set_of_light_passes_sums_to_the_picture(stage, flags):
    command = stage, "--env", sunny(), *LAMPS, *flags
    layers = layers_of(*command)
    assert layers[""] == pytest.approx(picture("relight", *command), abs=1e-5)
    groups = [name for name in layers if name.startswith("light_")]
    assert len(groups) == (3 if "--dome-only" in flags else 4)
    for names in LOBES, groups:
        total = sum(layers[name] for name in names) + layers.get("background", 0)
        assert psnr(total, layers[""][..., :3]) > 60
        assert all(layers[name].min() >= 0 and layers[name].max() > 0.01 for name in names)


def test_each_material_shows_in_its_own_pass(stage):
    layers = layers_of(stage, "--env", sunny())
    shares = np.array([[third.sum() for third in np.hsplit(layers[name], 3)] for name in LOBES])
    shares /= shares.sum(axis=0)
    assert shares[:, :2] == pytest.approx(np.eye(3)[:, :2], abs=1e-3)
    assert shares[2, 2] > 0.8


def test_a_plastics_specular_pass_is_that_of_a_black_one():
    def write(colour):
        paint = bsdf("roughplastic", diffuse_reflectance=colour, alpha=0.25)
        write_scene(camera(look((-2.1, 0, 3)), size=(48, 48), fov=120.0), *balls(paint))

    write((0.7, 0.3, 0.1))
    lumat("stage", "scene.xml", "--passes", "--spp", 64, "-o", "S.lmt")
    found = layers_of("S.lmt", "--env", sunny())["specular"]
    write((0.0, 0.0, 0.0))
    expected = picture("render", "scene.xml", "--env", sunny(), "--spp", 2048)
    assert_matches(found, expected[..., :3], 35, 0.02)


def test_a_light_group_is_the_picture_under_that_lamp_alone(stage):
    layers = layers_of(stage, "--env", sunny(), *LAMPS)
    alone = {
        "light_lamp1": LAMPS[:2],
        "light_lamp2": LAMPS[2:],
        "light_env1": ("--env", write_exr("sun.exr", disc(1.5))),
        "light_rest": ("--env", write_exr("sky.exr", 0.2 * soft_sky())),
    }
    for name, lighting in alone.items():
        assert_matches(layers[name], picture("relight", stage, *lighting)[..., :3], 32, 0.02)


def test_the_data_passes_describe_the_surface(stage):
    layers = layers_of(stage, "--light", "0,0,1")
    inside = binary_erosion(layers[""][..., 3] == 1)
    inside[:, 24:] = False
    position, normal = layers["position"][inside], layers["normal"][inside]
    assert len(position) > 100
    assert position == pytest.approx(0.9 * normal + (-2.1, 0, 0), abs=0.03)
    assert np.linalg.norm(normal, axis=1) == pytest.approx(1, abs=0.03)
    assert layers["depth"][inside][:, 0] == pytest.approx(9 - position[:, 2], abs=0.03)
    assert layers["albedo"][inside] / (0.6, 0.4, 0.2) == pytest.approx(1, abs=0.03)
    assert not layers["depth"][0, 0].any()


def test_a_stage_gives_what_it_can_and_says_what_it_lacks(stage):
    lumat("stage", "scene.xml", "--lights", 12, "--spp", 1, "--dome-only", "-o", "bare.lmt")
    command = "relight", "bare.lmt", "--env", sunny(), *LAMPS, "--passes", "-o"
    warnings = lumat(*command, "a.exr").stderr
    assert "stage --passes" in warnings
    assert "no albedo" in warnings
    assert sorted(read_layers("a.exr")) == ["", "light_lamp1", "light_lamp2", "light_rest"]
    assert ".exr" in refusal(*command, "a.png", status=2)
