"""What characters are made of: tiles, picture formats, layers, and replaced materials."""

import ctypes
import ctypes.util
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_erosion
from scipy.spatial import ConvexHull

from support.gltf import CORNERS, Gltf, paint, unlit
from support.images import from_srgb, read_layers, write_png
from support.program import lumat, picture, refusal
from support.quality import GAINS, assert_matches
from support.reliefs import spiral
from support.scenes import bsdf, camera, emitter, look, place, shape, write_scene

RED, GREEN, BLUE = 255 * np.eye(3)
CLOSE = "--eye", "0,0,9", "--fov", 10


def shown(scene, *flags):
    return picture("render", scene, "--size", "16x16", "--spp", 256, *CLOSE, *flags)[..., :3]


def mapped_square(name, across=2):
    Path("square.mtl").write_text(f"newmtl face\nmap_Kd {name}\n")
    lines = [f"v {x} {y} 0\nvt {across * (x > 0)} {across * (y > 0)}" for x, y, _ in CORNERS]
    Path("square.obj").write_text(
        "\n".join(["mtllib square.mtl", "usemtl face", *lines, "f 1/1 2/2 3/3 4/4\n"])
    )
    return "square.obj"


@pytest.mark.parametrize("name", ["skin.1001.png", "skin.<UDIM>.png"])
def test_udim_tiles_lie_side_by_side_and_a_stage_keeps_them(name):
    for number, colour, side in (1001, RED, 2), (1002, BLUE, 5), (1011, GREEN, 3):
        write_png(f"skin.{number}.png", np.tile(colour, (side, side, 1)))
    lumat("stage", mapped_square(name), *CLOSE, "--size", "16x16", "--lights", 12, "-o", "S.lmt")
    relit = picture("relight", "S.lmt", "--light", f"0,0,1,{np.pi},{np.pi},{np.pi}")[..., :3]
    for image in shown("square.obj"), relit:
        assert image[[12, 12, 3], [3, 12, 3]] == pytest.approx(np.eye(3)[[0, 2, 1]], abs=0.03)


def test_a_lone_picture_that_is_numbered_1001_repeats():
    write_png("skin.1001.png", [[RED, RED, BLUE, BLUE]])
    assert shown(mapped_square("skin.1001.png"))[12, [1, 6, 9, 14], 0] == pytest.approx(
        [1, 0, 1, 0], abs=0.2
    )
    assert "<UDIM>" in refusal("render", mapped_square("other.<UDIM>.png"), "-o", "a.exr")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webp", {"lossless": True}),
        ("a.bmp", {}),
        ("a.tga", {}),
        ("b.TGA", {"compression": "tga_rle"}),
    ],
)
def test_more_picture_formats(name, options):
    codes = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    Image.fromarray(codes).save(name, **options)
    write_png("same.png", codes)
    assert np.array_equal(shown(mapped_square(name)), shown(mapped_square("same.png")))
    Path(name).write_bytes(Path(name).read_bytes()[:-300])
    assert "cut off" in refusal("render", mapped_square(name), "-o", "a.exr")


def test_a_gltf_texture_may_be_webp_alone():
    Image.new("RGB", (2, 2), (255, 128, 0)).save("a.webp", lossless=True)
    model = Gltf(extensionsRequired=["EXT_texture_webp"])
    model.square(unlit(texture=model.texture("a.webp")))
    texture = model.json["textures"][0]
    texture["extensions"] = {"EXT_texture_webp": {"source": texture.pop("source")}}
    assert shown(model.write()).mean(axis=(0, 1)) == pytest.approx(
        from_srgb(np.array([255, 128, 0]) / 255), abs=0.01
    )


def pack_with_meshopt(model, accessor, mode):
    codec = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    view, count = model.json["bufferViews"][accessor["bufferView"]], accessor["count"]
    plain = model.buffer[view["byteOffset"] :][: view["byteLength"]]
    stride, room = len(plain) // count, ctypes.create_string_buffer(4096)
    sizes = map(ctypes.c_size_t, [count, stride] if mode == "ATTRIBUTES" else [count])
    encode = (
        codec.meshopt_encodeVertexBuffer
        if mode == "ATTRIBUTES"
        else codec.meshopt_encodeIndexBuffer
    )
    size = encode(room, ctypes.c_size_t(4096), plain, *sizes)
    packed = model.json["bufferViews"][model.view(room.raw[:size])]
    layout = {"count": count, "byteStride": stride, "mode": mode}
    view |= {"buffer": 1, "extensions": {"EXT_meshopt_compression": packed | layout}}
    return view["extensions"]["EXT_meshopt_compression"]


def test_meshopt_buffers_are_decoded():
    model = Gltf(extensionsRequired=["EXT_meshopt_compression"]).square(POSITION=CORNERS / 2)
    plain = shown(model.write())
    packed = pack_with_meshopt(model, model.json["accessors"][0], "ATTRIBUTES")
    pack_with_meshopt(model, model.json["accessors"][-1], "TRIANGLES")
    assert np.array_equal(shown(model.write()), plain)
    packed["byteLength"] -= 3
    assert "meshopt buffer is damaged" in refusal("render", model.write(), "-o", "a.exr")


def test_a_specular_map_tames_an_infinite_index():
    """So converters turn specular and glossiness into metal and roughness."""
    model = Gltf()
    four_percent = model.texture([[[56, 56, 56, 255]]])
    maps = {"specularTexture": four_percent, "specularColorTexture": four_percent}
    more = {"KHR_materials_ior": {"ior": 1000}, "KHR_materials_specular": maps}
    model.square(paint((0.6, 0.05, 0.05), roughness=0.4, extensions=more))
    glossy = {
        "diffuseFactor": [0.6, 0.05, 0.05, 1],
        "glossinessFactor": 0.6,
        "specularFactor": [0.04] * 3,
    }
    before = Gltf().square({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})
    colours = [shown(own.write()).mean(axis=(0, 1)) for own in (before, model)]
    assert colours[1] == pytest.approx(colours[0], abs=0.003)
    assert colours[1] == pytest.approx([0.63, 0.09, 0.09], abs=0.01)


def test_metal_under_a_steep_normal_map_is_not_black():
    model = Gltf()
    tilt = np.array([np.sin(np.radians(50)), 0, np.cos(np.radians(50))])
    normals = model.texture([[np.round(127.5 * (tilt + 1))]])
    model.square(paint((0.9, 0.9, 0.9), metallic=1, roughness=0.1, normalTexture=normals))
    assert 0.55 < shown(model.write()).mean() < 0.9


def test_a_rough_sheet_blurs_what_is_behind_it():
    def edge_behind(roughness):
        glass = {"KHR_materials_transmission": {"transmissionFactor": 1}}
        model = Gltf().square(paint(roughness=roughness, extensions=glass))
        model.square(unlit((0, 0, 0)), POSITION=CORNERS * 9 + np.array([9, 0, -3]))
        return shown(model.write(), "--look-at", "0,0,0").mean(axis=(0, 2))

    assert edge_behind(0)[[6, 9]] == pytest.approx([1, 0.08], abs=0.03)
    rough = edge_behind(0.6)
    assert 0.25 < rough[9] < rough[6] < 0.75


def test_a_lamp_lights_a_render_and_no_stage():
    def lit_by(*lights):
        model = Gltf(
            extensionsRequired=["KHR_lights_punctual"],
            extensions={"KHR_lights_punctual": {"lights": lights}},
        )
        for k in range(len(lights)):
            model.node(translation=[0, 0, 2], extensions={"KHR_lights_punctual": {"light": k}})
        lumat(
            "stage", model.square(unlit()).write(), "--size", "8x8", "--lights", 12, "-o", "S.lmt"
        )
        return shown("model.gltf") - 1, Path("S.lmt").read_bytes()

    plain = lit_by()[1]
    for kind, intensity, in_corner in ("point", 4, 0.69), ("spot", 4, 0), ("directional", 1, 1):
        spot = {"innerConeAngle": 0.1, "outerConeAngle": 0.3}
        image, stage = lit_by(
            {"type": kind, "intensity": 683 * np.pi * intensity, "color": [1, 0, 0], "spot": spot}
        )
        assert image[[8, 0], [8, 0], 0] == pytest.approx([1, in_corner], abs=0.06)
        assert stage == plain


def hull(points, outward=True):
    triangles = ConvexHull(points).simplices
    a, b, c = points[triangles].transpose(1, 0, 2)
    turned = ((np.cross(b - a, c - a) * a).sum(axis=1) > 0) != outward
    triangles[turned] = triangles[turned, ::-1]
    return {"POSITION": points, "indices": triangles, "TEXCOORD_0": None}


@pytest.mark.parametrize("is_room", [True, False])
def test_a_room_loses_its_near_wall_and_a_box_does_not(is_room):
    corners = 4.0 * np.indices((2, 2, 2)).reshape(3, -1).T - 2
    model = (
        Gltf()
        .square(unlit((1, 0, 0)))
        .square(unlit((0.5, 0.5, 0.5)), NORMAL=None, **hull(corners, not is_room))
    )
    red, green, _ = shown(model.write())[8, 8]
    assert (red > 0.2 and green < 0.01) == is_room


def test_a_coarse_ball_has_the_terminator_of_a_round_one():
    points = np.vstack([spiral(30, 5), -spiral(30, 5)])
    Gltf().square(unlit(), NORMAL=points, **hull(points)).write()
    view = "--eye", "0,0,5", "--look-at", "0,0,0", "--fov", 26, "--size", "96x96"
    lumat("stage", "model.gltf", *view, "-o", "S.lmt")
    lumat("relight", "S.lmt", "--light", "0,0,1", "--passes", "-o", "passes.exr")
    layers, sun = read_layers("passes.exr"), np.array([1, 0.6, 0.2]) / np.sqrt(1.4)
    inside = binary_erosion(layers[""][..., 3] == 1, iterations=3)
    expected = np.maximum(layers["normal"] @ sun, 0) / np.pi
    for command in ["render", "model.gltf", *view], ["relight", "S.lmt"]:
        lit = picture(*command, "--light", "1,0.6,0.2,1,1,1")[..., 0]
        assert np.abs(lit - expected)[inside].max() < 0.008


def painted_model():
    model = Gltf()
    colours = model.texture([[RED, BLUE]], {"magFilter": 9728})
    model.square(paint(texture=colours, roughness=1, name="face"))
    return model.write()


def test_a_mesh_keeps_its_materials_in_an_xml_scene_unless_the_shape_gives_one():
    def in_scene(*children):
        mesh = shape("obj", place(turn_y=180), *children, filename=painted_model())
        return write_scene(camera(look((0, 0, -9), (0, 0, 0))), mesh, emitter("constant"))

    assert_matches(shown(in_scene(), "--eye", "0,0,-9"), shown(painted_model()), 40, faults=GAINS)
    assert shown(in_scene(bsdf("diffuse")), "--eye", "0,0,-9") == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    "text",
    [
        '<bsdf type="diffuse"/>',
        '<scene version="3.0.0"><bsdf type="diffuse"><texture type="mesh_map" name="reflectance">'
        '<string name="map" value="base_color"/></texture></bsdf></scene>',
    ],
)
def test_a_replacement_has_the_meshes_own_colour(text):
    Path("matte.xml").write_text(text)
    image = shown(painted_model(), "--material", "face=matte.xml")
    assert image[8, [3, 12]] == pytest.approx(np.eye(3)[[0, 2]], abs=0.02)


def test_a_face_becomes_skin():
    points = np.vstack([spiral(60, 5), -spiral(60, 5)])
    model = (
        Gltf().square(paint((0.8, 0.4, 0.3), name="face"), NORMAL=points, **hull(points)).write()
    )
    Path("skin.xml").write_text('<bsdf type="subsurface"><rgb name="radius" value="0.03"/></bsdf>')
    lumat(
        "stage",
        model,
        *CLOSE,
        "--material",
        "face=skin.xml",
        "--size",
        "16x16",
        "--passes",
        "-o",
        "S.lmt",
    )
    lumat("relight", "S.lmt", "--light", "0,0,1", "--passes", "-o", "a.exr")
    layers = read_layers("a.exr")
    assert np.abs(layers["diffuse"]).max() < 1e-3
    walked = layers["subsurface"][6:10, 6:10, :3].mean(axis=(0, 1))
    assert walked * np.pi == pytest.approx([0.8, 0.4, 0.3], rel=0.15)
    message = refusal("stage", model, "--material", "Face=skin.xml", "-o", "other.lmt")
    assert 'no material "Face"; it has "face"' in message
