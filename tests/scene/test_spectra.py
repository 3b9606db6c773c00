"""Spectra by wavelength, and the plugins that make them."""

from pathlib import Path

import mitsuba as mi
import numpy as np
import pytest

from support.oracle import mitsuba_pictures
from support.program import lumat, picture, refusal
from support.scenes import bsdf, camera, emitter, look, plugin, shape, spectrum, write_scene

WARM = "400:0.2, 500:0.3, 600:0.8, 700:0.9"
EYE = camera(look((0, 0, 1)), (2, 2))


def sky(radiance):
    return write_scene(EYE, emitter("constant", radiance))


def card(reflectance, *others):
    """Under a white sky it shows its reflectance."""
    card = shape("rectangle", bsdf("diffuse", reflectance))
    return write_scene(EYE, emitter("constant"), card, *others)


def colour(scene):
    return picture("render", scene, "--spp", 4).mean(axis=(0, 1))


def made_by(kind, *children, name="radiance", tag="spectrum", **properties):
    return plugin(tag, kind, *children, name=name, **properties)


@pytest.mark.parametrize("pairs", [WARM, "300:1 900:1", "500:0, 520:3, 540:0", "590:0 600:9 830:9"])
def test_light_and_reflectance_are_mitsubas(pairs):
    scene = sky(spectrum("radiance", pairs))
    assert colour(scene) == pytest.approx(mitsuba_pictures(scene, 1)[0][0, 0], rel=1e-3, abs=1e-4)
    scene = card(spectrum("reflectance", pairs))
    theirs = mi.traverse(mi.load_file(scene).shapes()[0].bsdf())["reflectance.value"]
    assert colour(scene) == pytest.approx(np.array(theirs), rel=1e-3, abs=1e-4)


PLUGINS = {
    "regular": made_by("regular", wavelength_min=400.0, wavelength_max=700.0, values="1, 2, 4, 3"),
    "irregular": made_by("irregular", wavelengths="380, 450, 720", values="3, 2, 1"),
    "blackbody": made_by("blackbody", temperature=3200.0),
    "blackbody-cut": made_by("blackbody", temperature=9000.0, wavelength_min=440.0),
    "d65": made_by("d65", scale=2.0),
}


@pytest.mark.parametrize("name", PLUGINS)
def test_a_plugin_has_the_colour_of_mitsubas_spectral_picture(name):
    """Mitsuba's RGB variants cannot show most of these."""
    scene = sky(PLUGINS[name])
    with mi.variant_context("scalar_spectral"):
        theirs = np.mean(mitsuba_pictures(scene, 65536), axis=(0, 1, 2))
    assert colour(scene) == pytest.approx(theirs, rel=0.01)


@pytest.mark.parametrize("tag", ["spectrum", "texture"])
@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("uniform", {"value": 0.3}),
        ("d65", {}),
        ("d65", {"scale": 3.0, "color": (0.1, 0.2, 0.4)}),
        ("srgb", {"color": (0.1, 0.2, 0.4)}),
    ],
)
def test_a_plain_plugin_has_mitsubas_colour(tag, kind, properties):
    scene = sky(made_by(kind, tag=tag, **properties))
    assert colour(scene) == pytest.approx(mitsuba_pictures(scene, 1)[0][0, 0], rel=1e-4)


def test_a_file_and_a_shared_plugin_give_what_pairs_do():
    expected = colour(card(spectrum("reflectance", WARM)))
    Path("a.spd").write_bytes(b"\xef\xbb\xbf# nm\r\n400 .2\r\n\r\n500\t.3 # so\r\n600,.8\r\n700 .9")
    assert np.array_equal(colour(card('<spectrum name="reflectance" filename="a.spd"/>')), expected)

    shared = plugin("spectrum", "irregular", wavelengths="400 500 600 700", values=".2 .3 .8 .9")
    shared = shared.replace("<spectrum ", '<spectrum id="warm" ')
    assert np.array_equal(colour(card('<ref name="reflectance" id="warm"/>', shared)), expected)
    light = write_scene(EYE, shared, emitter("constant", '<ref name="radiance" id="warm"/>'))
    assert np.array_equal(colour(light), colour(sky(spectrum("radiance", WARM))))


@pytest.mark.parametrize(
    ("pairs", "words"), [(WARM, ""), ("400:2 700:2", "clipped"), ("0.4:1 0.7:1", "black")]
)
def test_a_colour_that_cannot_be_shown_is_warned_of(pairs, words):
    warning = lumat("render", card(spectrum("reflectance", pairs)), "-o", "a.exr").stderr
    assert words in warning if words else "spectrum" not in warning


WRONG = {
    "one pair": (spectrum("radiance", "500:1"), "two or more"),
    "falling": (spectrum("radiance", "500:1, 400:1"), "400 follows 500"),
    "half a pair": (spectrum("radiance", "400:1, 500"), '"500" is not'),
    "not a number": (spectrum("radiance", "400:1, 500:x"), '"500:x" is not'),
    "overflow": (spectrum("radiance", "400:1e300, 500:1e300"), "overflows"),
    "nothing": ('<spectrum name="radiance"/>', "needs one of"),
    "no file": ('<spectrum name="radiance" filename="gone.spd"/>', "gone.spd"),
    "a bad file": ('<spectrum name="radiance" filename="bad.spd"/>', "bad.spd:2"),
    "no range": (made_by("regular", values="1, 2"), "wavelength_min"),
    "counts": (made_by("irregular", wavelengths="400, 500", values="1 2 3"), "but 3 values"),
    "no values": (made_by("irregular", wavelengths="400, 500"), '"values"'),
    "no temperature": (made_by("blackbody"), "temperature"),
    "misspelt": (made_by("d65", scael=2.0), "scael"),
    "negative": (made_by("uniform", value=-1.0), "from 0"),
    "unknown": (made_by("rawconstant"), "rawconstant"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_is_named(name):
    Path("bad.spd").write_text("400 1\n500 1 2\n")
    radiance, words = WRONG[name]
    assert words in refusal("render", sky(radiance), "-o", "a.exr")
