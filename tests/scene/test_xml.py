"""Scene files as people write them, and as they get them wrong."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.oracle import mitsuba_pictures
from support.plugins import PLUGINS
from support.program import lumat, picture, refusal
from support.quality import assert_matches
from support.scenes import emitter, place, plugin

PLAIN = """<scene version="3.0.0">
  <sensor type="perspective">
    <float name="fov" value="40"/>
    <transform name="to_world"><lookat origin="0, 0, 4" target="0, 0, 0" up="0, 1, 0"/></transform>
    <film type="hdrfilm"><integer name="width" value="12"/><integer name="height" value="8"/></film>
  </sensor>
  <emitter type="constant"><rgb name="radiance" value="1, 1, 1"/></emitter>
  <shape type="sphere">
    <boolean name="flip_normals" value="false"/>
    <transform name="to_world"><scale value="0.5"/><translate x="0.25"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.8, 0.4, 0.2"/></bsdf>
  </shape>
</scene>
"""
LOOKAT = '<lookat origin="0, 0, 4" target="0, 0, 0" up="0, 1, 0"/>'
BSDF = '<bsdf type="diffuse"><rgb name="reflectance" value="0.8, 0.4, 0.2"/></bsdf>'
NAMED_BSDF = BSDF.replace('"diffuse"', '"diffuse" id="paint"')
FOG = '<medium type="homogeneous" name="interior"/>'
NAMED_FOG = (
    '<phase type="hg" id="forward"/><volume type="constvolume" id="thick"/>'
    '<medium type="homogeneous" id="fog"><ref id="forward"/>'
    '<ref name="sigma_t" id="thick"/></medium>'
)


def edited(*changes):
    text = PLAIN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def added(part):
    return edited("</scene>", part + "</scene>")


def rendered(text, *flags, encoding="utf-8"):
    Path("scene.xml").write_bytes(text.encode(encoding))
    return picture("render", "scene.xml", "--spp", 4, *flags)


SAME = {
    "matrix": edited(LOOKAT, '<matrix value="-1 0 0 0  0 1 0 0  0 0 -1 4  0 0 0 1"/>'),
    "rotate": edited(LOOKAT, '<rotate y="1" angle="180"/><translate value="0 0 4"/>'),
    "integer for a float": edited('<float name="fov"', '<integer name="fov"'),
    "False": edited('"false"', '"False"'),
    "version 2": edited("3.0.0", "2.0.0"),
    "spectrum": edited(
        '<rgb name="radiance" value="1, 1, 1"/>', '<spectrum name="radiance" value="1"/>'
    ),
    "default": edited('"40"', '"$fov"', "<sensor", '<default name="fov" value="40"/><sensor'),
    "default inside a value": edited(
        "0.8, 0.4", "$red, 0.4", "<sensor", '<default name="red" value="0.8"/><sensor'
    ),
    "ref": edited(BSDF, '<ref id="paint"/>', "<emitter", NAMED_BSDF + "<emitter"),
    "ref before its target": edited(
        BSDF, '<ref id="paint" name="bsdf"/>', "</scene>", NAMED_BSDF + "</scene>"
    ),
    "centre and radius": edited(
        '<transform name="to_world"><scale value="0.5"/><translate x="0.25"/></transform>',
        '<point name="center" x="0.25"/><float name="radius" value=".5"/>',
    ),
    "prolog, comments and CRLF": (
        '<?xml version="1.0" encoding="utf-8"?>\n<!-- $unset -->\n' + PLAIN
    ).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("name", SAME)
def test_other_spellings_give_the_same_picture(name):
    assert_matches(rendered(SAME[name]), rendered(PLAIN), 70)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(encoding):
    assert np.array_equal(rendered(PLAIN, encoding=encoding), rendered(PLAIN))


def test_a_define_overrides_a_default():
    assert np.array_equal(
        rendered(SAME["default"], "-D", "fov=20"), rendered(edited('"40"', '"20"'))
    )


def test_includes_are_found_beside_the_file_that_names_them():
    Path("parts").mkdir()
    Path("parts/paint.xml").write_text(f'<scene version="3.0.0">{NAMED_BSDF}</scene>')
    Path("parts/all.xml").write_text(
        '<scene version="3.0.0"><include filename="paint.xml"/></scene>'
    )
    text = edited(
        BSDF, '<ref id="paint"/>', "<emitter", '<include filename="parts/all.xml"/><emitter'
    )
    assert np.array_equal(rendered(text), rendered(PLAIN))


WRONG = {
    "up along the view": (edited('up="0, 1, 0"', 'up="0, 0, 1"'), 4, "up"),
    "misspelt property": (edited("reflectance", "reflectence"), 11, "reflectence"),
    "unset parameter": (edited('"40"', '"$angle"'), 3, "$angle"),
    "unsupported shape": (edited('"sphere"', '"sdfgrid"'), 8, "sdfgrid"),
    "unsupported bsdf": (edited('"diffuse"', '"hair"'), 11, "hair"),
    "unsupported emitter": (edited('"constant"', '"sunsky"'), 7, "sunsky"),
    "unsupported sensor": (edited('"perspective"', '"thinlens"'), 2, "thinlens"),
    "an area emitter alone": (edited('"constant"', '"area"'), 7, "must be inside a shape"),
    "a sky in a shape": (edited(BSDF, '<emitter type="constant"/>'), 11, "cannot be inside"),
    "a spot's angle": (added(emitter("spot", cutoff_angle=-1.0)), 14, "cutoff_angle"),
    "a flat spot": (added(emitter("spot", place((1, 1, 0)))), 13, "flatten"),
    "a medium on the sensor": (edited("<film", FOG + "<film"), 2, "media only inside shapes"),
    "a medium on an emitter": (
        edited("</emitter>", '<ref id="fog"/></emitter>', "</scene>", NAMED_FOG + "</scene>"),
        7,
        "media only inside shapes",
    ),
    "hide_emitters": (added(plugin("integrator", "path", hide_emitters=1.0)), 14, "boolean"),
    "unknown ref": (edited(BSDF, '<ref id="nothing"/>'), 11, "nothing"),
    "not a number": (edited('"40"', '"wide"'), 3, "wide"),
    "decimal comma": (edited('"40"', '"28,5"'), 3, "28,5"),
    "not finite": (edited('x="0.25"', 'x="nan"'), 10, "nan"),
    "field of view": (edited('"40"', '"180"'), 3, "fov"),
    "negative colour": (edited("0.8, 0.4", "-0.8, 0.4"), 11, "reflectance"),
    "missing texture": (
        edited(
            '<rgb name="reflectance" value="0.8, 0.4, 0.2"/>',
            '<texture type="bitmap" name="reflectance">'
            '<string name="filename" value="gone.png"/></texture>',
        ),
        11,
        "gone.png",
    ),
    "missing include": (
        edited("<emitter", '<include filename="gone.xml"/><emitter'),
        7,
        "gone.xml",
    ),
    "includes itself": (
        edited("<emitter", '<include filename="scene.xml"/><emitter'),
        7,
        "include",
    ),
    "refers to itself": (
        edited(BSDF, '<bsdf type="twosided" id="loop"><ref id="loop"/></bsdf>'),
        11,
        "itself",
    ),
    "cut off": (PLAIN[: PLAIN.index("</shape>")], 12, "XML"),
    "too deep": (
        edited(BSDF, '<bsdf type="twosided">' * 100 + BSDF + "</bsdf>" * 100),
        11,
        "limit",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_is_named_with_its_line(name):
    text, line, word = WRONG[name]
    Path("scene.xml").write_text(text)
    message = refusal("render", "scene.xml", "-o", "a.exr")
    assert f"scene.xml:{line}: " in message
    assert word in message


def test_unsupported_plugins_are_all_named_at_once():
    Path("part.xml").write_text('<scene>\n<shape type="sdfgrid"/></scene>')
    smoke = (
        '<medium type="heterogeneous" name="interior">'
        '<phase type="sggx"/><volume type="gridvolume" name="albedo"/></medium>'
    )
    text = edited(
        *('"perspective"', '"distant"', '"hdrfilm">', '"specfilm"><rfilter type="lanczos"/>'),
        *('<rgb name="radiance" value="1, 1, 1"/>', '<spectrum type="odd" name="radiance"/>'),
        BSDF,
        f'<bsdf type="twosided"><bsdf type="hair"><texture type="volume"/></bsdf></bsdf>{smoke}',
        "</scene>",
        '<include filename="part.xml"/><emitter type="sunsky"/><sensor type="batch"/>'
        + '<bsdf type="hair"/>\n' * 4
        + "</scene>",
    )
    Path("scene.xml").write_text(text)
    assert refusal("render", "scene.xml", "-o", "a.exr").endswith(
        'scene.xml: these plugins are not supported: sensor "distant" (line 2), '
        'film "specfilm" (line 5), rfilter "lanczos" (line 5), spectrum "odd" (line 7), '
        'bsdf "hair" (line 11, line 13, line 14 and 2 more), texture "volume" (line 11), '
        'medium "heterogeneous" (line 11), phase "sggx" (line 11), volume "gridvolume" (line 11), '
        'shape "sdfgrid" (part.xml:2), emitter "sunsky" (line 13)\n'
    )


def test_a_list_of_plugins_that_is_too_long_says_so():
    many = "".join(f'<bsdf type="kind{k}"/>' for k in range(1000))
    Path("scene.xml").write_text(added(many))
    assert refusal("render", "scene.xml", "-o", "a.exr").endswith("(line 13), and others\n")


def test_no_supported_plugin_is_taken_for_an_unsupported_one():
    parts = [part for parts in PLUGINS.values() for part in parts if "<sensor" not in part]
    text = re.sub(r'<ref [^>]*>| id="\w+"', "", "".join(parts))
    extras = '<bsdf type="hair"/><bsdf type="hair"/>' + NAMED_FOG + text
    Path("scene.xml").write_text(edited("<emitter", extras + "<emitter"))
    message = refusal("render", "scene.xml", "-o", "a.exr")
    assert message.endswith('not supported: bsdf "hair" (line 7, line 7)\n')


@pytest.mark.parametrize(
    ("integrator", "is_ignored"),
    [
        ("", True),
        ('<integrator type="path"/>', True),
        ('<integrator type="volpath"/>', False),
        ('<integrator type="aov"><integrator type="volpathmis"/></integrator>', False),
    ],
)
def test_media_need_a_volume_integrator(integrator, is_ignored):
    inside = '<bsdf type="dielectric"/><ref name="interior" id="fog"/>'
    text = edited(BSDF, inside, "<emitter", integrator + NAMED_FOG + "<emitter")
    Path("scene.xml").write_text(text)
    assert ("media are ignored" in lumat("render", "scene.xml", "-o", "a.exr").stderr) == is_ignored
    if is_ignored:
        assert np.array_equal(rendered(text), rendered(edited(BSDF, '<bsdf type="dielectric"/>')))


def test_a_shape_with_a_medium_and_no_bsdf_is_opaque_grey_as_in_mitsuba():
    text = edited(BSDF, FOG, "<emitter", '<integrator type="volpath"/><emitter')
    Path("scene.xml").write_text(text)
    grey = rendered(edited(BSDF, '<bsdf type="diffuse"/>'))
    assert rendered(text) == pytest.approx(grey, abs=1e-3)
    assert np.mean(mitsuba_pictures("scene.xml", 64)) == pytest.approx(grey.mean(), rel=0.002)


def test_a_define_that_the_scene_never_uses_is_named():
    Path("scene.xml").write_text(PLAIN)
    assert "fvo" in refusal("render", "scene.xml", "-Dfvo=3", "-o", "a.exr")
