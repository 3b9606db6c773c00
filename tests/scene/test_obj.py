"""OBJ files and their MTL files."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.images import write_png
from support.meshes import (
    FOUR_CODES,
    FOUR_COLOURS,
    light_from_above,
    middle,
    quadrants,
    render,
    rows,
    warnings,
)
from support.oracle import assert_agrees
from support.program import picture, refusal
from support.quality import assert_matches
from support.scenes import bitmap, bsdf, camera, emitter, floor, look, shape, write_scene

POINTS = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
SQUARE = f"mtllib a.mtl\n{POINTS}{UVS}usemtl paint\nf 1/1 2/2 3/3 4/4\n"


def square(statements, text=SQUARE, name="paint"):
    write_png("four.png", FOUR_CODES)
    Path("a.mtl").write_text(f"newmtl {name}\n{statements}\n")
    Path("a.obj").write_text(text.replace("usemtl paint", f"usemtl {name}"))
    return "a.obj"


SAVED_AS = {
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "tabs and blanks": lambda text: text.replace(" ", "\t").replace("\n", " \n  ").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "decimal commas": lambda text: text.replace(" 1 ", " 1,0 ").encode(),
    "continued lines": lambda text: text.replace("2/2 ", "2/2 \\\n").encode(),
    "comments": lambda text: text.replace(" 0\n", " 0 # x\n").replace("4/4", "4/4 # 5").encode(),
    "negative indices": lambda text: text.replace("1/1 2/2", "-4/-4 -3/-3").encode(),
    "Latin-1": lambda text: text.replace("paint", "béton brut").encode("latin-1"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_files_read_however_they_were_saved(how):
    clean = render(square("map_Kd four.png"), spp=4)
    for path in Path("a.obj"), Path("a.mtl"):
        path.write_bytes(SAVED_AS[how](path.read_text()))
    assert np.array_equal(render("a.obj", spp=4), clean)


@pytest.mark.parametrize("codes", [".737 .486 .247", "188 124 63"])
def test_vertex_colours_are_srgb(codes):
    Path("a.obj").write_text(POINTS.replace("\n", f" {codes}\n") + "f 1 2 3 4\n")
    assert middle(render("a.obj")) == pytest.approx([0.5, 0.2, 0.05], abs=0.005)


@pytest.mark.parametrize("name", ["paint", "DefaultMaterial"])
def test_a_material_has_its_own_colour(name):
    assert middle(render(square("Kd .8 .1 .2", name=name))) == pytest.approx(
        [0.8, 0.1, 0.2], abs=0.005
    )


def test_each_face_has_its_material():
    text = f"mtllib a.mtl my b.mtl\n{POINTS}usemtl paint\nf 1 3 4\nusemtl other\nf 1 2 3\n"
    Path("my b.mtl").write_text("newmtl unused\nmap_Kd gone.png\nnewmtl other\nKd 0 0 1\n")
    seen = quadrants(render(square("Kd 1 0 0", text)))
    assert seen[[0, 1], [0, 1]] == pytest.approx(np.array([(1, 0, 0), (0, 0, 1)]), abs=0.01)


def test_a_missing_mtl_or_material_is_a_warning():
    assert '"other"' in warnings(square("", SQUARE.replace("paint", "other")))
    Path("a.mtl").unlink()
    assert "a.mtl" in warnings("a.obj")
    assert middle(render("a.obj")) == pytest.approx(0.5, abs=0.005)


def test_an_mtl_that_was_renamed_with_its_obj_is_found():
    mesh = square("Kd 1 0 0", SQUARE.replace("a.mtl", "old.mtl"))
    assert "old.mtl" in warnings(mesh)
    assert middle(render(mesh)) == pytest.approx([1, 0, 0], abs=0.01)


@pytest.mark.parametrize("name", [r"C:\scans\FOUR.PNG", "/home/ann/four.png", r".\four.png"])
def test_a_map_is_found_beside_the_file(name):
    assert quadrants(render(square(f"map_Kd {name}"))) == pytest.approx(FOUR_COLOURS, abs=0.02)


def test_a_maps_options():
    seen = quadrants(render(square("map_Kd -blendu off -o 0.5 0.5 0 -s 1 0.5 four.png")))
    assert seen == pytest.approx(FOUR_COLOURS[[0, 0], ::-1], abs=0.02)
    seen = quadrants(render(square("map_Kd -clamp on -o 1 four.png")))
    assert seen == pytest.approx(FOUR_COLOURS[:, [1, 1]], abs=0.02)


@pytest.mark.parametrize("keyword", ["map_Bump -bm 1.000000", "bump"])
def test_a_bump_map_of_normals_is_a_normal_map(keyword):
    def lit(statement):
        return render(square(statement), *light_from_above())

    write_png("up.png", [[(128, 218, 218)]])
    assert np.array_equal(lit(f"{keyword} up.png"), lit("norm up.png"))
    assert middle(lit("norm up.png"))[0] > 1.15 * middle(lit(""))[0]
    write_png("down.png", [[(128, 37, 218)]])
    assert middle(lit("norm down.png"))[0] < 0.5 * middle(lit(""))[0]


def test_maps_that_are_not_shown_are_named():
    write_png("grey.png", [[10, 200]])
    assert "grey bump map" in warnings(square("map_Bump grey.png"))
    assert "gone.png" in warnings(square("map_Bump gone.png"))
    assert "map_ks" in warnings(square("map_Ks four.png"))


@pytest.mark.parametrize(
    ("statement", "brightness"),
    [("d 0.25", 0.75), ("Tr 0.25", 0.25), ("Tr 1", 0), ("map_d fifth.png", 0.8), ("Ke 2 2 2", 2)],
)
def test_opacity_and_emission(statement, brightness):
    write_png("fifth.png", [[(255, 255, 255, 51)]])
    wall = POINTS.replace(" 0\n", " -30\n") + "usemtl white\nf -4 -3 -2 -1\n"
    mesh = square(f"Kd 0 0 0\n{statement}\nnewmtl white\nKd 1", SQUARE + wall)
    assert middle(render(mesh)) == pytest.approx(brightness, abs=0.02)


def test_roughness_and_metalness():
    mirror = render(square("Kd .9 .5 .1\nPr 0.05\nPm 1"), *light_from_above())
    assert middle(render("a.obj")) == pytest.approx([0.9, 0.5, 0.1], abs=0.01)
    assert mirror[9, 16, 0] > mirror[22, 16, 0] + 0.01


@pytest.mark.parametrize("start", range(8))
def test_a_concave_polygon_keeps_its_outline(start):
    u = [(-1, -1), (1, -1), (1, 1), (0.5, 1), (0.5, -0.5), (-0.5, -0.5), (-0.5, 1), (-1, 1)]
    face = " ".join(str((start + k) % 8 + 1) for k in range(8))
    Path("u.obj").write_text("".join(f"v {x} {y} 0\n" for x, y in u) + f"f {face}\n")
    view = "--size", "32x32", "--eye", "0,0,10", "--fov", 22.62
    alpha = picture("render", "u.obj", *view, *light_from_above())[..., 3]
    assert alpha.mean() == pytest.approx(2.5 / 16, rel=0.01)


def roof(split):
    """Two slopes at right angles. They share the ridge's vertices, or each has its own."""
    points = "v -1 0 -1\nv -1 0 1\nv 0 1 1\nv 0 1 -1\nv 1 0 1\nv 1 0 -1\nv 0 1 1\nv 0 1 -1\n"
    Path("roof.obj").write_text(points + "f 1 2 3 4\n" + ("f 8 7 5 6" if split else "f 4 3 5 6"))
    return shape("obj", filename="roof.obj")


@pytest.mark.parametrize("split", [True, False])
def test_a_scene_smooths_only_where_indices_are_shared(split):
    """Both slopes face the sun, so there is no terminator, which Mitsuba would leave hard."""
    sun = emitter("directional", look((3, 4, 1)), irradiance=3.0)
    parts = camera(look((0.5, 4, 3)), (24, 24)), roof(split), floor(), sun
    assert_agrees(write_scene(*parts, depth=2), 64)


def write_cone(sides, path="cone.obj"):
    turns = 2 * np.pi * np.arange(sides) / sides
    rim = np.stack([np.sin(turns), 0 * turns - 1, np.cos(turns)], 1)
    faces = [f"f 1 {k + 2} {(k + 1) % sides + 2}" for k in range(sides)]
    base = "f " + " ".join(map(str, range(sides + 1, 1, -1)))
    Path(path).write_text("\n".join(["v 0 1 0", *rows("v ", rim), *faces, base]))
    return path


def test_a_cone_of_very_many_sides_loads():
    """It is refused only once its normals are made, which in quadratic time takes many minutes."""
    flags = "--eye", "0,0,0", "-o", "a.exr"
    assert "the eye is at the centre" in refusal("render", write_cone(400000), *flags, timeout=300)


def test_a_cones_side_is_smooth_and_its_tip_and_rim_are_sharp():
    flags = "--size", "32x32", "--eye", "1,0,6", "--fov", 25, "--spp", 512, *light_from_above()
    coarse, fine = (picture("render", write_cone(sides), *flags) for sides in (64, 1024))
    lit = fine[..., 0][fine[..., 3] == 1]
    assert lit == pytest.approx(0.5 * (1 + 1 / 5**0.5), rel=0.05)
    assert_matches(coarse, fine, 35)


@pytest.mark.parametrize("kind", ["jpg", "tif"])
def test_a_textures_orientation_tag_is_ignored(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(FOUR_CODES.astype(np.uint8)).save(f"turned.{kind}", exif=exif, quality=100)
    assert quadrants(render(square(f"map_Kd turned.{kind}"))) == pytest.approx(
        FOUR_COLOURS, abs=0.1
    )

    painted = bsdf("diffuse", bitmap("reflectance", f"turned.{kind}"))
    view = camera(look((0, 0, 100)), (32, 32), fov=2.29)
    scene = write_scene(view, shape("obj", painted, filename="a.obj"), emitter("constant"))
    assert quadrants(picture("render", scene)[..., :3]) == pytest.approx(FOUR_COLOURS, abs=0.1)
