"""Meshes and scenes, as programs really write them, that could be read wrongly with no sign."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.gltf import Gltf
from support.images import psnr, soft_sky, write_exr, write_png
from support.meshes import middle, quadrants, render
from support.oracle import assert_agrees
from support.program import PROGRAM, lumat, peak_megabytes, picture, refusal
from support.scenes import (
    bitmap,
    bsdf,
    camera,
    emitter,
    floor,
    look,
    place,
    plugin,
    shape,
    write_scene,
)
from support.serialized import DOUBLES, file_bytes, mesh_bytes

ON_THE_MAP = np.array([612345.0, 5412345.0, 230.0])  # Metres in UTM, where floats are 0.5 m apart.
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
FACE = "f 1/1 2/2 3/3 4/4\n"


def relief(side=24):
    y, x = np.indices((side, side)).reshape(2, -1) / (side - 1) * 2 - 1
    corners = [r * side + c for r in range(side - 1) for c in range(side - 1)]
    faces = [t for a in corners for t in ([a, a + 1, a + side], [a + 1, a + side + 1, a + side])]
    return np.stack([x, y, 0.1 * np.sin(5 * x) * np.cos(4 * y)], 1), np.array(faces)


def lines(prefix, values):
    return "".join(prefix + " ".join(map(repr, row)) + "\n" for row in values.tolist())


def ply_header(form, vertices, faces, *properties):
    return (
        f"ply\nformat {form} 1.0\nelement vertex {vertices}\n"
        + "".join(f"property {each}\n" for each in properties)
        + f"element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    )


def write_relief(form, offset):
    points, faces = relief()
    there, path = points + offset, Path("m." + form.split()[-1])
    doubles = len(points), len(faces), "double x", "double y", "double z"
    if form == "obj":
        path.write_text(lines("v ", there) + lines("f ", faces + 1))
    elif form == "text ply":
        path.write_text(ply_header("ascii", *doubles) + lines("", there) + lines("3 ", faces))
    elif form == "binary ply":
        body = there.tobytes() + b"".join(struct.pack("<B3i", 3, *face) for face in faces)
        path.write_bytes(ply_header("binary_little_endian", *doubles).encode() + body)
    elif form == "stl":
        loops = ("outer loop\n" + lines("vertex ", there[face]) + "endloop\n" for face in faces)
        facets = "".join(f"facet normal 0 0 0\n{loop}endfacet\n" for loop in loops)
        path.write_text(f"solid relief\n{facets}endsolid relief\n")
    elif form == "serialized":
        path.write_bytes(file_bytes(mesh_bytes(DOUBLES, ball=(there, points, points, faces))))
        view = camera(look(np.add(offset, (0, 0, 4)), offset))
        return write_scene(view, shape("serialized", filename=str(path)))
    else:
        file = Gltf()
        mesh = file.mesh(indices=faces, POSITION=points, NORMAL=None, TEXCOORD_0=None)
        file.node(mesh=mesh, translation=list(offset)).write(str(path))
    return path


@pytest.mark.parametrize("form", ["obj", "text ply", "binary ply", "stl", "serialized", "gltf"])
def test_a_mesh_at_map_coordinates_looks_as_it_does_at_the_origin(form):
    def raked(offset):
        lumat("stage", write_relief(form, offset), "--size", "48x48", "--spp", 4, "-o", "S.lmt")
        return picture("relight", "S.lmt", "--light", "1,0.3,0.5")

    near = raked(np.zeros(3))
    assert near[..., 0].std() > 0.02
    assert psnr(raked(ON_THE_MAP), near) > 45


def test_a_set_and_its_positions_may_be_at_map_coordinates():
    def seen(offset):
        here, there = (",".join(map(str, offset + p)) for p in ([0, 0, 0.4], [0.3, 0.2, 0.3]))
        places = "--set", write_relief("obj", offset), "--from", here, "--at", there
        return picture("localize", write_exr("sky.exr", soft_sky(64)), *places)

    assert psnr(seen(ON_THE_MAP), seen(np.zeros(3))) > 45


def coloured_square(kind, faces=1, counted=1):
    names = [f"float {axis}" for axis in "xyz"] + [f"{kind} {c}" for c in ("red", "green", "blue")]
    corners = "".join(f"{x} {y} 0 204 102 51\n" for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)])
    text = ply_header("ascii", 4, counted, *names) + corners + "4 0 1 2 3\n" * faces
    Path("m.ply").write_text(text)
    return "m.ply"


def with_material(statements, library="m.mtl"):
    Path(library.strip('"')).write_text(f"newmtl paint\n{statements}\n")
    Path("m.obj").write_text(f"mtllib {library}\n{SQUARE}usemtl paint\n{FACE}")
    return "m.obj"


def coloured_obj():
    corners = SQUARE.replace(" 0\nv ", " 0 204 102 51\nv ").replace("-1 1 0", "-1 1 0 204 102 51")
    Path("m.obj").write_text(corners + FACE)
    return "m.obj"


@pytest.mark.parametrize(
    "write",
    [
        lambda: coloured_square("float"),
        lambda: coloured_square("double"),
        lambda: coloured_square("int"),
        lambda: coloured_square("ushort"),
        lambda: with_material("Kd 204 102 51"),
        coloured_obj,
    ],
)
def test_colours_from_0_to_255_are_codes_in_any_type(write):
    expected = middle(render(coloured_square("uchar")))
    assert middle(render(write())) == pytest.approx(expected, abs=0.01)


def test_no_surface_reflects_more_than_it_gets():
    scene = write_scene(camera(), floor(bsdf("diffuse", reflectance=(204, 102, 51))))
    assert "reflectance" in refusal("render", scene, "-o", "a.exr")
    bright = bitmap("reflectance", write_exr("map.exr", np.full((2, 2, 3), 7.0)))
    scene = write_scene(camera(), emitter("constant"), floor(bsdf("diffuse", bright)))
    assert picture("render", scene, "--spp", 64)[-5:, :, :3].mean() == pytest.approx(1, abs=0.02)


def test_a_ply_header_that_counts_too_few_faces_is_an_error():
    assert "header counts" in refusal("render", coloured_square("uchar", faces=2), "-o", "a.exr")


@pytest.mark.parametrize("library", ['"m.mtl"', '"my paints.mtl"'])
def test_a_material_library_in_quotes_is_found(library):
    expected = middle(render(with_material("Kd 0.8 0.2 0.1", "plain.mtl")))
    assert middle(render(with_material("Kd 0.8 0.2 0.1", library))) == pytest.approx(expected)


def test_the_clear_texels_of_a_colour_map_are_cut_out():
    leaf = np.zeros((16, 16, 4))
    leaf[:, :8] = 0, 128, 0, 255
    write_png("leaf.png", leaf)
    left, right = quadrants(render(with_material("map_Kd leaf.png")))[0]
    assert (left[0], right[0]) == pytest.approx((0, 1), abs=0.02)


def squares(name, first, second):
    return plugin("texture", "checkerboard", name=name, color0=first, color1=second)


@pytest.mark.parametrize(
    "material",
    [
        bsdf("mask", squares("opacity", 0.1, 0.9), bsdf("diffuse")),
        bsdf(
            "blendbsdf",
            squares("weight", 0.1, 0.9),
            bsdf("diffuse", reflectance=0.1),
            bsdf("diffuse", reflectance=0.9),
        ),
        bsdf("roughconductor", squares("alpha", 0.1, 0.7)),
    ],
    ids=["opacity", "weight", "roughness"],
)
def test_a_checkerboard_of_numbers_has_mitsubas_squares(material):
    sun = emitter("directional", '<vector name="direction" value="0.2, -1, 0.6"/>')
    assert_agrees(write_scene(camera(look((0, 5, 4))), emitter("constant"), sun, floor(material)))


@pytest.mark.parametrize("integrator", ["depth", "aov"])
def test_an_integrator_that_makes_another_kind_of_picture_is_refused(integrator):
    scene = write_scene(camera(), emitter("constant"), floor(), integrator=integrator)
    assert f'integrator "{integrator}"' in refusal("render", scene, "-o", "a.exr")


@pytest.mark.measures_memory
def test_shapes_that_name_one_picture_share_it():
    Image.fromarray(np.zeros((1000, 1000, 3), np.uint8)).save("map.jpg")
    painted = bsdf("diffuse", bitmap("reflectance", "map.jpg"))

    def megabytes(count):
        shapes = (shape("rectangle", place(at=(0, 0, -k)), painted) for k in range(count))
        scene = write_scene(camera(), emitter("constant"), *shapes)
        return peak_megabytes(PROGRAM, "render", scene, "--spp", 1, "-o", "a.exr")

    assert megabytes(60) < megabytes(1) + 10
