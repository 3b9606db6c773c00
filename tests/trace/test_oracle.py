"""lumat render against Mitsuba 3, on the same XML."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from support.images import read_exr, write_png
from support.oracle import assert_agrees
from support.plugins import PLUGINS, SLIDE, VOLPATH_PLUGINS, plugin_scene, write_assets
from support.program import data, picture
from support.quality import assert_matches
from support.scenes import (
    bsdf,
    camera,
    emitter,
    floor,
    look,
    place,
    projector,
    shape,
    wall,
    write_scene,
)

# Mitsuba's unstratified samples are noisy along the edge of a lamp in view, and in coloured media.
MORE_PATHS = {"area-sphere": 4096, "homogeneous-in-glass": 1024, "homogeneous-absorbing": 1024}


@pytest.mark.parametrize("name", PLUGINS | VOLPATH_PLUGINS)
def test_plugin(name):
    assert_agrees(plugin_scene(name), spp=MORE_PATHS.get(name, 256))


def small_copy(name, folder=None):
    """A scene with a 40x40 film, beside copies of its files."""
    folder = data(folder) if folder else data(name).parent
    shutil.copytree(folder, "copy", copy_function=shutil.copyfile)
    for copied in [Path("copy"), *Path("copy").rglob("*/")]:
        copied.chmod(0o755)
    path = Path("copy") / data(name).relative_to(folder)
    text = re.sub(r'(name="(?:width|height)" value=)"[^"]*"', r'\1"40"', path.read_text())
    # Unstratified, Mitsuba's own energy varies by 2% when small lamps are in view.
    text = text.replace('"independent"', '"multijitter"')
    # Mitsuba 3.9 tints a uniform spectrum pink. The scenes' reference pictures show it white.
    path.write_text(text.replace("<spectrum ", "<rgb "))
    return path


@pytest.mark.parametrize("name", ["cornell-box", "veach-mis", "projector-box", "modern-hall"])
@pytest.mark.long
def test_published_scene(name):
    our_spp = 16384 if name == "veach-mis" else 1024
    assert_agrees(small_copy(f"scenes/{name}/scene.xml"), spp=1024, our_spp=our_spp)


def test_gsoup_projector():
    path = small_copy("scenes/gsoup-projector/scene.xml")
    slide = np.pad(np.random.default_rng(0).integers(0, 256, (6, 8, 3)), ((1, 1), (1, 1), (0, 0)))
    write_png("copy/texture.jpg", np.kron(slide, np.ones((8, 8, 1))))
    assert_agrees(path)


@pytest.mark.parametrize("panorama", ["lebombo", "st_fagans_interior"])
def test_head_under_an_envmap(panorama):
    path = small_copy("head/head.xml")
    sky = emitter("envmap", filename=str(data(f"panoramas/{panorama}_1k.hdr")))
    path.write_text(path.read_text().replace("</scene>", sky + "</scene>"))
    assert_agrees(path)


IGNIS_SCENES = ["emissive-plane", "multilight", "point", "room"]


@pytest.mark.parametrize("name", IGNIS_SCENES)
def test_ignis_scene(name):
    assert_agrees(small_copy(f"scenes/ignis-eval/mitsuba/{name}.xml", "scenes/ignis-eval"), 256)


@pytest.mark.parametrize("name", IGNIS_SCENES)
@pytest.mark.long
def test_ignis_reference_picture(name):
    reference = read_exr(data(f"scenes/ignis-eval/references/ref-{name}-4096.exr"))
    size = f"{reference.shape[1]}x{reference.shape[0]}"
    scene = data(f"scenes/ignis-eval/mitsuba/{name}.xml")
    spp, decibels = (1024, 40) if name == "room" else (256, 45)  # The room is the noisiest.
    ours = picture("render", scene, "--size", size, "--spp", spp)
    assert_matches(ours, reference, decibels)


@pytest.mark.parametrize("glass", ["cube", "sphere"])
def test_glass_in_the_beam_against_the_particle_tracer(glass):
    """The camera sees the wall but not the glass, which a particle tracer would show black."""
    write_assets()
    size = (0.7, 0.7, 0.1) if glass == "cube" else (0.3, 0.3, 0.3)
    path = write_scene(
        camera(look((1.5, 1.5, 1.2), (0, 1.2, -1.5)), fov=55.0),
        projector(look((-0.5, 1.3, 3.5), (0, 1.2, -1.5)), SLIDE, fov=30.0),
        shape(glass, place(size, turn_y=20, at=(-0.4, 1.3, 2.2)), bsdf("dielectric")),
        wall(),
        floor(),
    )
    assert_agrees(path, spp=1024, integrator={"type": "ptracer", "max_depth": 5})
