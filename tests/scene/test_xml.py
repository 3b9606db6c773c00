"""Scene files as people write them, and as they get them wrong."""

from pathlib import Path

import numpy as np
import pytest

from support.program import picture, refusal
from support.quality import assert_matches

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


def edited(*changes):
    text = PLAIN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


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


def test_a_define_that_the_scene_never_uses_is_named():
    Path("scene.xml").write_text(PLAIN)
    assert "fvo" in refusal("render", "scene.xml", "-Dfvo=3", "-o", "a.exr")
