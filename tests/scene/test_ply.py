"""PLY files: their colours and textures, and their attributes in a scene."""

from pathlib import Path

import numpy as np
import pytest

from support.images import from_srgb, write_png
from support.meshes import FOUR_CODES, FOUR_COLOURS, lumpy_ball, middle, quadrants, render
from support.oracle import assert_agrees
from support.program import picture, refusal
from support.scenes import bsdf, camera, emitter, floor, look, plugin, shape, write_scene

TYPES = {"u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "f4": "float", "f8": "double"}
ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


def write(vertex, face, form="binary_little_endian", comments=(), path="a.ply", **others):
    """An element maps each property's name to its type and values. Rows of values are lists."""
    header, body = ["ply", f"format {form} 1.0", *(f"comment {text}" for text in comments)], b""
    for name, properties in ({"vertex": vertex, "face": face} | others).items():
        columns = [np.asarray(values, ORDERS[form] + kind) for kind, values in properties.values()]
        header.append(f"element {name} {len(columns[0])}")
        for (own, (kind, _)), column in zip(properties.items(), columns, strict=True):
            header.append(f"property {'list uchar ' * (column.ndim - 1)}{TYPES[kind]} {own}")
        for row in range(len(columns[0])):
            fields = []
            for column in columns:
                fields += [np.uint8([column.shape[1]])] if column.ndim > 1 else []
                fields.append(column[row : row + 1].ravel())
            text = " ".join(str(number) for field in fields for number in field) + "\n"
            body += text.encode() if form == "ascii" else b"".join(f.tobytes() for f in fields)
    Path(path).write_bytes("\n".join([*header, "end_header\n"]).encode() + body)
    return path


def columns(names, kind, values):
    return {name: (kind, column) for name, column in zip(names, np.transpose(values), strict=True)}


SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
POINTS = columns("xyz", "f4", SQUARE)
QUAD = {"vertex_indices": ("i4", [(0, 1, 2, 3)])}
HALVES = {"vertex_indices": ("i4", [(0, 2, 3), (0, 1, 2)])}  # The top left, and the bottom right.
RGB = "red", "green", "blue"


@pytest.mark.parametrize("form", ORDERS)
@pytest.mark.parametrize(("kind", "white"), [("u1", 255), ("u2", 65535), ("f4", 1), ("f8", 1)])
def test_vertex_colours_are_srgb(form, kind, white):
    colours = columns(RGB, kind, np.array([(188, 124, 63)] * 4) * white / 255)
    mesh = write(columns("xyz", "i2", SQUARE) | colours, QUAD, form)
    assert middle(render(mesh)) == pytest.approx([0.5, 0.2, 0.05], abs=0.005)


def halves(mesh):
    return quadrants(render(mesh))[[0, 1], [0, 1]]


def test_face_colours_and_materials():
    colours, expected = [(255, 0, 0), (0, 0, 255)], pytest.approx(np.eye(3)[[0, 2]], abs=0.01)
    assert halves(write(POINTS, HALVES | columns(RGB, "u1", colours))) == expected
    table = columns([f"diffuse_{name}" for name in RGB], "u1", colours[::-1])
    chosen = HALVES | {"material_index": ("i4", [1, 0])}
    assert halves(write(POINTS, chosen, material=table)) == expected


def test_texture_coordinates_belong_to_corners():
    write_png("four.png", FOUR_CODES)
    seam = HALVES | {"texcoord": ("f4", [[0.75, 0.75] * 3, [0.25, 0.25] * 3])}
    mesh = write(POINTS, seam, comments=["TextureFile four.png"])
    assert halves(mesh) == pytest.approx(np.eye(3)[[1, 2]], abs=0.01)

    whole = QUAD | {"texcoord": ("f4", [(0, 0, 1, 0, 1, 1, 0, 1)])}
    mesh = write(POINTS, whole, comments=["TextureFile four.png"])
    assert quadrants(render(mesh)) == pytest.approx(FOUR_COLOURS, abs=0.02)


def test_each_face_chooses_its_texture():
    write_png("a red.png", [[(255, 0, 0)]])
    write_png("blue.png", [[(0, 0, 255)]])
    faces = HALVES | {"texcoord": ("f4", np.zeros((2, 6))), "texnumber": ("i4", [1, 0])}
    mesh = write(POINTS, faces, comments=["TextureFile a red.png", "TextureFile blue.png"])
    assert halves(mesh) == pytest.approx(np.eye(3)[[2, 0]], abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4 0 1 2 3", "4 0 1 2 4", "not one of the file's 4"),
        ("4 0 1 2 3", "4 0 1 2 -1", "not one of the file's 4"),
        ("\n1.0 1.0", "\nnan 1.0", "NaN"),
        ("\n1.0 1.0", "\none 1.0", 'line 12: "one" is not a number'),
        ("float y", "real y", '"real" is not a type'),
        ("float y", "float w", "x, y and z"),
        ("element face 1", "element face 0", "no faces"),
        ("vertex_indices", "corners", "vertex_indices"),
        ("element vertex 4", "element vertex 2000000000", "cut off"),
    ],
)
def test_a_damaged_file_is_refused(old, new, cause):
    path = Path(write(POINTS, QUAD, "ascii"))
    path.write_text(path.read_text().replace(old, new))
    assert cause in refusal("render", path, "-o", "a.exr")


def attribute(slot, name, **more):
    named = f'<string name="name" value="{name}"/>'
    return plugin("texture", "mesh_attribute", named, name=slot, **more)


def painted_ball(*children, as_codes=False):
    positions, _, _, triangles = lumpy_ball()
    rng = np.random.default_rng(0)
    vertices, faces = len(positions), len(triangles)
    codes = rng.integers(0, 256, (vertices, 3))
    colours = columns(RGB, "u1", codes) if as_codes else columns(RGB, "f4", from_srgb(codes / 255))
    vertex = columns("xyz", "f4", positions) | colours
    vertex |= columns(["paint_r", "paint_g", "paint_b"], "f4", rng.random((vertices, 3)))
    vertex |= {"wear_0": ("f4", rng.random(vertices))}
    face = {"vertex_indices": ("i4", triangles)} | columns("rgb", "f4", rng.random((faces, 3)))
    face |= columns(["dye_x", "dye_y", "dye_z"], "f4", rng.random((faces, 3)))
    ball = shape("ply", *children, filename=write(vertex, face))
    view = camera(look((0.4, 1.4, 2.4), (0, 0.8, 0)), (24, 24))
    return write_scene(view, ball, floor(), emitter("constant"))


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("vertex_color", 1.0),
        ("vertex_paint_color", 0.7),
        ("vertex_wear", 0.9),
        ("face_color", 1.0),
        ("face_dye", 0.5),
    ],
)
def test_mesh_attribute_against_mitsuba(name, scale):
    assert_agrees(painted_ball(bsdf("diffuse", attribute("reflectance", name, scale=scale))), 128)


def test_whole_numbers_are_srgb_codes():
    """Mitsuba 3.9 takes them as reflectances of up to 255."""
    painted = bsdf("diffuse", attribute("reflectance", "vertex_color"))
    floats, codes = (picture("render", painted_ball(painted, as_codes=k)) for k in (False, True))
    assert codes == pytest.approx(floats, abs=0.01)


def test_a_missing_attribute_is_named():
    def refused(*children):
        return refusal("render", painted_ball(*children), "-o", "a.exr")

    hidden = plugin("texture", "checkerboard", attribute("color0", "face_age"), name="reflectance")
    assert '"face_age"' in refused(bsdf("twosided", bsdf("diffuse", hidden)))
    assert '"vertex_age"' in refused(emitter("area", attribute("radiance", "vertex_age")))
    assert "vertex_ or face_" in refused(bsdf("diffuse", attribute("reflectance", "color")))
