"""Mesh files given without a scene."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest

from support.images import write_exr, write_png
from support.meshes import write_obj, write_ply
from support.program import attempt, data, lumat, picture, refusal
from support.quality import assert_matches

QUADRANTS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]]
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"


def seen(mesh, *flags, spp=8):
    white = write_exr("white.exr", np.ones((4, 8)))
    return picture("render", mesh, "--env", white, "--size", "32x32", "--spp", spp, *flags)


def assert_upright(image):
    """Red, green and blue are where QUADRANTS has them."""
    assert [image[y, x, :3].argmax() for y, x in [(10, 10), (10, 22), (22, 10)]] == [0, 1, 2]


def test_a_mesh_is_framed_whole_and_fills_the_picture():
    alpha = seen(write_obj("ball.obj"))[..., 3]
    assert not alpha[[0, -1]].any()
    assert not alpha[:, [0, -1]].any()
    assert alpha.mean() > 0.4


@pytest.mark.parametrize("binary", [True, False])
def test_ply_and_obj_agree(binary):
    ply, obj = seen(write_ply("ball.ply", binary)), seen(write_obj("ball.obj"))
    assert_matches(ply[..., [3, 3, 3]], obj[..., [3, 3, 3]], 50)


def textured_square():
    write_png("paint colours.png", np.kron(QUADRANTS, np.ones((8, 8, 1))))
    Path("square.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd paint colours.png\n")
    uvs = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    Path("square.obj").write_text(
        f"mtllib square.mtl\n{SQUARE}{uvs}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
    )
    return "square.obj"


def test_obj_with_its_texture():
    assert_upright(seen(textured_square()))


def test_a_missing_texture_is_named():
    mesh = textured_square()
    Path("paint colours.png").unlink()
    assert "paint colours.png" in attempt("stage", mesh, "--size", "4x4", "-o", "S.lmt").stderr


def test_gltf_with_an_embedded_texture_and_a_node_transform():
    def uri(kind, content):
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], np.float32)
    positions = np.stack(
        [corners[:, 1], -corners[:, 0], 0 * corners[:, 0]], 1
    )  # The node turns it back.
    buffer = positions.tobytes() + ((corners * (1, -1) + 1) / 2).astype(np.float32).tobytes()
    texture = Path(write_png("t.png", np.kron(QUADRANTS, np.ones((8, 8, 1))))).read_bytes()
    gltf = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [50, 0, 0]}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": uri("image/png", texture)}],
        "buffers": [{"byteLength": len(buffer), "uri": uri("application/octet-stream", buffer)}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 72},
            {"buffer": 0, "byteOffset": 72, "byteLength": 48},
        ],
        "accessors": [
            {
                "bufferView": 0,
                "componentType": 5126,
                "count": 6,
                "type": "VEC3",
                "min": [-1, -1, 0],
                "max": [1, 1, 0],
            },
            {"bufferView": 1, "componentType": 5126, "count": 6, "type": "VEC2"},
        ],
    }
    Path("square.gltf").write_text(json.dumps(gltf))
    assert_upright(seen("square.gltf"))


def test_a_rough_gltf_material_keeps_its_base_colour():
    image = seen(data("head/LeePerrySmith.glb"), spp=512)
    assert np.percentile(image[image[..., 3] == 1, :3], 75, axis=0) == pytest.approx(
        [0.665, 0.665, 0.823], rel=0.015
    )


def test_a_binary_ply_whose_data_starts_with_a_newline_byte():
    whole = Path(write_ply("ball.ply")).read_bytes()
    start = whole.index(b"end_header\n") + 11
    for byte in b"\n", b"\r", b" ":
        Path("odd.ply").write_bytes(whole[:start] + byte + whole[start + 1 :])
        assert_matches(seen("odd.ply"), seen("ball.ply"), 50)


def test_lines_points_quads_and_degenerate_triangles():
    Path("clean.obj").write_text(SQUARE + "f 1 2 3\nf 1 3 4\n")
    Path("messy.obj").write_text(SQUARE + "v 0 0 0\nl 1 2\np 3\nf 1 1 2\nf 1 5 3\nf 1 2 3 4\n")
    assert_matches(seen("messy.obj"), seen("clean.obj"), 50)


def test_eye_and_fov():
    mesh = textured_square()
    assert seen(mesh, "--eye", "0,0,10", "--fov", 22.62)[..., 3].mean() == pytest.approx(
        0.25, rel=0.01
    )
    assert seen(mesh, "--eye", "0,0,-5")[10, 10, :3].argmax() == 1


@pytest.mark.parametrize("name", ["head.obj", "LeePerrySmith.glb"])
def test_the_head_goes_on_the_stage(name):
    lumat("stage", data(f"head/{name}"), "--size", "32x32", "--spp", 1, "-o", "S.lmt")
    image = picture("relight", "S.lmt", "--env", write_exr("white.exr", np.ones((4, 8))))
    assert 0.2 < image[..., 3].mean() < 0.7
    assert image[image[..., 3] > 0, 0].mean() > 0.2


@pytest.mark.parametrize("kind", ["binary.ply", "text.ply", "head.glb"])
def test_a_cut_off_mesh_is_refused(kind):
    source = (
        data("head/LeePerrySmith.glb")
        if kind == "head.glb"
        else write_ply(kind, kind == "binary.ply")
    )
    whole = Path(source).read_bytes()
    for length in 0, 3, 60, len(whole) // 2, len(whole) * 9 // 10, len(whole) - 20:
        Path(f"cut-{kind}").write_bytes(whole[:length])
        assert f"cut-{kind}: " in refusal(
            "stage", f"cut-{kind}", "--size", "4x4", "-o", "S.lmt", timeout=20
        )


@pytest.mark.parametrize(
    "text",
    [
        SQUARE,
        SQUARE + "f 1 2 9\n",
        SQUARE.replace("v 1 1", "v nan 1") + "f 1 2 3\n",
        "Dear reader,\n",
    ],
)
def test_an_obj_without_a_usable_surface_is_refused(text):
    Path("bad.obj").write_text(text)
    assert "bad.obj: " in refusal("stage", "bad.obj", "--size", "4x4", "-o", "S.lmt")
