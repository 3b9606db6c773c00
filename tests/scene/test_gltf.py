"""glTF files, given without a scene."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest

from support.gltf import CORNERS, NORMALS, UVS, Gltf, paint, unlit
from support.images import from_srgb, soft_sky, write_exr, write_png
from support.meshes import (
    BLUE,
    FOUR_CODES,
    FOUR_COLOURS,
    GREEN,
    RED,
    WHITE,
    light_from_above,
    lumpy_ball,
    middle,
    quadrants,
    render,
    warnings,
)
from support.program import data, picture, refusal
from support.quality import assert_matches
from support.scenes import bitmap, bsdf, camera, look, shape, write_scene

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648


def four_colours(sampler=None, info=None, **attributes):
    gltf = Gltf()
    material = unlit(texture=gltf.texture(FOUR_CODES, sampler, **(info or {})))
    return gltf.square(material, **attributes)


def shown(gltf):
    return pytest.approx(quadrants(render(gltf.write())), abs=0.02)


def refused(path):
    return refusal("render", path, "--size", "4x4", "-o", "a.exr")


@pytest.mark.parametrize("path", ["model.gltf", "model.glb"])
def test_a_texture_is_upright(path):
    assert quadrants(render(four_colours().write(path))) == pytest.approx(FOUR_COLOURS, abs=0.02)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ({"offset": [0.5, 0]}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"scale": [1, 0.5]}, [[RED, GREEN], [RED, GREEN]]),
        ({"rotation": np.pi / 2}, [[BLUE, RED], [WHITE, GREEN]]),
        (
            {"scale": [0.5, 1], "rotation": np.pi / 2, "offset": [0.5, 0]},
            [[WHITE, WHITE], [BLUE, BLUE]],
        ),
    ],
)
def test_a_texture_transform(transform, expected):
    info = {"extensions": {"KHR_texture_transform": transform}}
    assert np.array(expected) == shown(four_colours(info=info))


@pytest.mark.parametrize(
    ("s", "t", "expected"),
    [
        (REPEAT, CLAMP, [[BLUE, WHITE], [BLUE, WHITE]]),
        (CLAMP, REPEAT, [[GREEN, GREEN], [WHITE, WHITE]]),
        (MIRROR, REPEAT, [[GREEN, RED], [WHITE, BLUE]]),
        (REPEAT, MIRROR, [[BLUE, WHITE], [RED, GREEN]]),
    ],
)
def test_the_axes_wrap_separately(s, t, expected):
    gltf = four_colours({"wrapS": s, "wrapT": t}, TEXCOORD_0=UVS + 1)
    assert np.array(expected) == shown(gltf)


def test_the_nearest_filter():
    gltf = Gltf()
    gltf.square(unlit(texture=gltf.texture(255 * FOUR_COLOURS, {"magFilter": 9728})))
    assert shown(gltf) == FOUR_COLOURS


def test_each_map_has_its_own_uv_set():
    gltf = Gltf()
    glow = {"emissiveFactor": [1, 1, 1], "emissiveTexture": gltf.texture(FOUR_CODES, texCoord=1)}
    gltf.square(paint(texture=gltf.texture([[(0, 0, 0)]]), **glow), TEXCOORD_1=1 - UVS)
    assert quadrants(render(gltf.write())) == pytest.approx(FOUR_COLOURS[::-1, ::-1], abs=0.06)

    overridden = {"extensions": {"KHR_texture_transform": {"texCoord": 2}}}
    assert FOUR_COLOURS[::-1, ::-1] == shown(four_colours(info=overridden, TEXCOORD_2=1 - UVS))
    assert "TEXCOORD_2" in warnings(four_colours(info=overridden).write())


def test_the_factor_and_vertex_colours_multiply_the_texture():
    gltf = Gltf()
    colours = gltf.accessor([(255, 51, 102)] * 4, "u1", normalized=True)
    gltf.square(unlit((0.5, 1, 1), gltf.texture(FOUR_CODES)), COLOR_0=colours)
    assert shown(gltf) == FOUR_COLOURS * (0.5, 0.2, 0.4)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantized_attributes(dtype, normalized):
    gltf, top = Gltf(extensionsRequired=["KHR_mesh_quantization"]), np.iinfo(dtype).max
    signed = dtype[0] == "i"
    codes = top * (CORNERS if signed else (np.add(CORNERS, (1, 1, 0))) / 2)
    mesh = gltf.mesh(
        unlit(texture=gltf.texture(FOUR_CODES)),
        POSITION=gltf.accessor(codes, dtype, normalized=normalized),
        NORMAL=gltf.accessor(127 * NORMALS, "i1", normalized=True),
        TEXCOORD_0=gltf.accessor(top * UVS, dtype, normalized=True),
    )
    scale = (1 if signed else 2) / (1 if normalized else top)
    gltf.node(mesh=mesh, scale=[scale] * 3, translation=[0, 0, 0] if signed else [-1, -1, 0])
    assert_matches(render(gltf.write()), render(four_colours().write()), 50)


def test_strips_fans_and_sparse_accessors():
    order = [0, 1, 3, 2]
    strip = four_colours(mode=5, indices=None, POSITION=CORNERS[order], TEXCOORD_0=UVS[order])
    assert shown(strip) == FOUR_COLOURS
    assert shown(four_colours(mode=6, indices=[0, 1, 2, 3])) == FOUR_COLOURS

    gltf = Gltf()
    sparse = {
        "count": 3,
        "indices": {"bufferView": gltf.view(bytes([0, 1, 2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(UVS[:3].astype("f4").tobytes())},
    }
    zeros = {"componentType": 5126, "count": 4, "type": "VEC2"}
    uvs = gltf.add("accessors", zeros | {"sparse": sparse})
    gltf.square(unlit(texture=gltf.texture(FOUR_CODES)), TEXCOORD_0=uvs)
    assert shown(gltf) == FOUR_COLOURS


# CORNERS and UVS as attributes 0 and 1, from Draco 1.5.5's encoder.
DRACO_SQUARE = (
    "RFJBQ08CAgEAAAACBAEAAQIAAgMBAgAJAwAAAwkCAAECAgABAQADAwEwARADADSCiAQAAAAA/wcAAAABAQADAwEg"
    "ASADACCEhgIAAAAA/wMAAAAAgL8AAIC/AAAAAAAAAEALAAAAAAAAAAAAAIA/Cg=="
)


def test_draco():
    def compressed(content):
        gltf = four_colours(NORMAL=None)
        draco = {"bufferView": gltf.view(content), "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}
        gltf.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        gltf.json["meshes"][0]["primitives"][0]["extensions"] = {
            "KHR_draco_mesh_compression": draco
        }
        for accessor in gltf.json["accessors"]:
            del accessor["bufferView"]
        return gltf

    content = base64.b64decode(DRACO_SQUARE)
    assert shown(compressed(content)) == FOUR_COLOURS
    assert "Draco" in refused(compressed(content[:30]).write())


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("my map.png", "my%20map.png"),
        ("my map.png", "my map.png"),
        ("é.png", "%C3%A9.png"),
        ("100%25.png", "100%25.png"),
    ],
)
def test_a_uri_names_its_file(name, uri):
    write_png(name, FOUR_CODES)
    gltf = Gltf()
    assert shown(gltf.square(unlit(texture=gltf.texture(uri)))) == FOUR_COLOURS


def test_a_buffer_beside_the_file():
    gltf = four_colours()
    Path("my data.bin").write_bytes(gltf.buffer)
    buffers = [{"uri": "my%20data.bin", "byteLength": len(gltf.buffer)}]
    Path("a.gltf").write_text(json.dumps(gltf.json | {"buffers": buffers}), "utf-8-sig")
    assert quadrants(render("a.gltf")) == pytest.approx(FOUR_COLOURS, abs=0.02)
    Path("my data.bin").write_bytes(gltf.buffer[:-8])
    assert "buffer 0 is cut off" in refused("a.gltf")
    Path("my data.bin").unlink()
    assert "my data.bin" in refused("a.gltf")


def test_a_material_is_the_principled_one_of_its_maps():
    ramp = np.indices((8, 8)) / 7
    roughness, metalness = np.round(60 + 195 * ramp[0]), np.round(255 * ramp[1])
    gltf = Gltf()
    material = paint(texture=gltf.texture(0.8 * FOUR_CODES), metallic=0.8, roughness=0.6)
    packed = np.stack([0 * roughness, roughness, metalness], -1)
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = gltf.texture(packed)
    gltf.square(material, TEXCOORD_0=(CORNERS[:, :2] + 1) / 2)

    maps = [
        bitmap("base_color", write_png("base.png", 0.8 * FOUR_CODES)),
        bitmap("roughness", write_exr("roughness.exr", 0.6 * roughness / 255), raw=True),
        bitmap("metallic", write_exr("metallic.exr", 0.8 * metalness / 255), raw=True),
    ]
    scene = write_scene(
        camera(look((1, 1, 4)), (32, 32)),
        shape("rectangle", bsdf("principled", *maps, eta=1.5, retro_reflection=False)),
    )
    flags = "--env", write_exr("sky.exr", soft_sky(32)), "--size", "32x32", "--spp", 256
    ours = picture("render", gltf.write(), "--eye", "1,1,4", "--fov", 40, *flags)
    assert_matches(ours, picture("render", scene, *flags), 45)


def test_a_material_may_be_named_default_material():
    plain = render(Gltf().square(paint((0.8, 0.1, 0.1))).write())
    named = render(Gltf().square(paint((0.8, 0.1, 0.1), name="DefaultMaterial")).write())
    assert np.array_equal(named, plain)
    assert middle(named) == pytest.approx([0.8, 0.1, 0.1], abs=0.05)
    assert middle(render(Gltf().square().write())) == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("textured", [False, True])
@pytest.mark.parametrize("metallic", [0, 1])
def test_specular_glossiness_is_its_metallic_roughness_twin(metallic, textured):
    colour, gltf = from_srgb(np.array([230, 120, 60]) / 255), Gltf()
    codes = [230, 120, 60] if metallic else [56] * 3  # 56 is 0.04.
    glossy = {"diffuseFactor": [*(colour * (1 - metallic)), 1]}
    if textured:
        glossy["specularGlossinessTexture"] = gltf.texture([[(*codes, 153)]])
    else:
        glossy |= {"specularFactor": list(from_srgb(np.divide(codes, 255)))}
        glossy |= {"glossinessFactor": 0.6}
    gltf.square({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})
    twin = Gltf().square(paint(colour, metallic=metallic, roughness=0.4))
    sky = "--env", write_exr("sky.exr", soft_sky(32))
    assert middle(render(gltf.write(), *sky)) == pytest.approx(
        middle(render(twin.write(), *sky)), 0.01
    )


UP, DOWN, RIGHT, FLAT = (128, 218, 218), (128, 37, 218), (218, 128, 218), (128, 128, 255)


@pytest.mark.parametrize(
    ("code", "scale", "tangent", "node", "tilt"),
    [
        (UP, 1, None, {}, 45),
        (DOWN, 1, None, {}, -45),
        (UP, 0.5, None, {}, 26.6),
        (UP, 1, (1, 0, 0, 1), {}, 45),
        (UP, 1, (1, 0, 0, -1), {}, -45),
        (RIGHT, 1, (0, 1, 0, 1), {}, 45),
        (UP, 1, (1, 0, 0, 1), {"scale": [-1, 1, 1]}, 45),
        (RIGHT, 1, (1, 0, 0, 1), {"rotation": [0, 0, -(0.5**0.5), 0.5**0.5]}, -45),
    ],
)
def test_a_normal_map_tilts_by_its_scale_and_tangents(code, scale, tangent, node, tilt):
    gltf = Gltf()
    material = unlit(normalTexture=gltf.texture([[code]], scale=scale))
    gltf.node(mesh=gltf.mesh(material, TANGENT=tangent and [tangent] * 4), **node)

    write_png(
        "tilt.png", [[127.5 + 127.5 * np.array([0, np.sin(a := np.radians(tilt)), np.cos(a)])]]
    )
    tilted = bsdf(
        "normalmap", bitmap("normalmap", "tilt.png", raw=True), bsdf("diffuse", reflectance=1.0)
    )
    scene = write_scene(camera(look((0, 0, 4)), (32, 32)), shape("rectangle", tilted))
    expected = middle(picture("render", scene, *light_from_above()))[:3]
    assert middle(render(gltf.write(), *light_from_above())) == pytest.approx(expected, abs=0.02)


def test_emission():
    def glowing(**material):
        strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
        return paint((0, 0, 0), emissiveFactor=[1, 0.5, 0.25], extensions=strength, **material)

    gltf = Gltf()
    gltf.square(glowing(emissiveTexture=gltf.texture(FOUR_CODES)))
    assert quadrants(render(gltf.write())) == pytest.approx(
        FOUR_COLOURS * (4, 2, 1) + 0.04, abs=0.02
    )
    assert "front only" in warnings(Gltf().square(glowing(doubleSided=True)).write())


def before_a_black_wall(gltf, material, **attributes):
    gltf.node(mesh=gltf.mesh(unlit((0, 0, 0))), translation=[0, 0, -30])
    return quadrants(render(gltf.square(material, **attributes).write(), spp=256))[..., 0]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ({}, [[1, 1], [1, 1]]),
        ({"alphaMode": "BLEND"}, [[0, 0.36], [0.54, 0.9]]),
        ({"alphaMode": "MASK"}, [[0, 0], [1, 1]]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.58}, [[0, 0], [0, 1]]),
    ],
)
def test_alpha_modes(mode, expected):
    gltf = Gltf()
    alpha = np.kron([[0, 102], [153, 255]], np.ones((8, 8)))
    texture = gltf.texture(np.dstack([np.full((16, 16, 3), 255), alpha]))
    seen = before_a_black_wall(gltf, unlit((1, 1, 1, 0.9), texture, **mode))
    assert seen == pytest.approx(np.array(expected), abs=0.03)


def test_vertex_alpha_and_what_is_cut_out_does_not_emit():
    colours = [(1, 1, 1, 0.4)] * 4
    seen = before_a_black_wall(Gltf(), unlit(alphaMode="BLEND"), COLOR_0=colours)
    assert seen == pytest.approx(0.4, abs=0.03)
    glowing = paint((0, 0, 0), alphaMode="MASK", emissiveFactor=[0.3] * 3)
    ramp = np.column_stack([np.ones((4, 3)), UVS[:, 0]])
    seen = before_a_black_wall(Gltf(), glowing, COLOR_0=ramp)
    assert seen == pytest.approx(np.array([[0, 0.34], [0, 0.34]]), abs=0.02)


def glass(colour=(1, 1, 1), roughness=0, share=None, **extensions):
    transmission = {"KHR_materials_transmission": share or {"transmissionFactor": 1}}
    return paint(colour, roughness=roughness, extensions=transmission | extensions)


def test_transmission_without_a_volume_is_a_tinted_sheet():
    gltf = Gltf()
    share = {"transmissionFactor": 1, "transmissionTexture": gltf.texture(FOUR_CODES)}
    gltf.node(mesh=gltf.mesh(unlit((0, 0, 1))), translation=[0, 0, -30])
    seen = quadrants(render(gltf.square(glass((0.5, 1, 0.5), share=share)).write(), spp=256))
    reflected = 2 * 0.04 / 1.04
    for y, x in (0, 0), (1, 1):  # The map's red is 1 there.
        assert seen[y, x] == pytest.approx(reflected + (1 - reflected) * 0.5 * BLUE, abs=0.03)
    assert seen[0, 1, 1] > 0.8


@pytest.mark.parametrize("roughness", [0, 0.1])
def test_a_volume_absorbs_by_its_depth(roughness):
    volume = {"thicknessFactor": 1, "attenuationDistance": 0.1, "attenuationColor": [1, 0.8, 0.5]}
    material = glass(
        roughness=roughness, KHR_materials_volume=volume, KHR_materials_ior={"ior": 1.05}
    )
    slab = np.vstack([np.add(CORNERS, (0, 0, z)) for z in (0.1, -0.1)])
    sides = [(k, k + 4, (k + 1) % 4 + 4, k, (k + 1) % 4 + 4, (k + 1) % 4) for k in range(4)]
    indices = [(0, 1, 2, 0, 2, 3), (4, 6, 5, 4, 7, 6), *sides]
    gltf = Gltf().square(material, indices=indices, POSITION=slab, NORMAL=None, TEXCOORD_0=None)
    gltf.node(mesh=gltf.mesh(unlit()), translation=[0, 0, -30])
    assert middle(render(gltf.write(), spp=256)) == pytest.approx([1, 0.64, 0.25], abs=0.02)


def test_the_back_of_a_single_sided_surface_is_not_seen():
    def from_behind(**material):
        gltf = Gltf().node(mesh=0, translation=[0, 0, -30])
        gltf.mesh(unlit((0, 0, 1)))
        gltf.node(mesh=gltf.mesh(unlit((1, 0, 0), **material)), rotation=[0, 1, 0, 0])
        return middle(render(gltf.write()))

    assert from_behind() == pytest.approx(BLUE, abs=0.02)
    assert from_behind(doubleSided=True) == pytest.approx(RED, abs=0.02)
    assert "behind" in warnings(Gltf().square(paint(), indices=[0, 2, 1]).write())


def ball(gltf, material):
    positions, normals, uvs, triangles = lumpy_ball()
    attributes = {"POSITION": positions - (0, 0.8, 0), "NORMAL": normals, "TEXCOORD_0": uvs}
    return gltf.mesh(material, triangles, **attributes)


def test_the_far_side_of_a_single_sided_solid_casts_its_shadow():
    def lit(**material):
        gltf = Gltf()
        gltf.node(mesh=ball(gltf, paint(**material)), translation=[0, 0, 1]).square()
        return render(gltf.write(), *light_from_above(), spp=4)

    assert np.array_equal(lit(), lit(doubleSided=True))


PLACES = {
    "translation": [[-1, 0.5, 0], [0.8, -0.3, 0.2], [0, -1, 1]],
    "rotation": [[0, 0, 0, 1], [0.6, 0, 0, 0.8], [0, 0.8, 0, -0.6]],
    "scale": [[1, 1, 1], [0.5, 1.2, 0.8], [-0.6, 0.6, 0.6]],
}


@pytest.mark.parametrize("emission", [0, 0.5])
@pytest.mark.parametrize("how", ["nodes", "extension"])
def test_instances_look_like_copies(how, emission):
    def balls(how):
        gltf = Gltf()
        material = paint(texture=gltf.texture(FOUR_CODES), emissiveFactor=[emission] * 3)
        shared, parent = ball(gltf, material), {"translation": [0, 1, 0], "scale": [1, 1.3, 1]}
        if how == "extension":
            attributes = {name.upper(): gltf.accessor(rows) for name, rows in PLACES.items()}
            instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
            gltf.node(mesh=shared, extensions=instancing, **parent)
        else:
            meshes = [shared if how == "nodes" else ball(gltf, material) for _ in range(3)]
            places = [{name: rows[k] for name, rows in PLACES.items()} for k in range(3)]
            nodes = [place | {"mesh": mesh} for place, mesh in zip(places, meshes, strict=True)]
            gltf.node(children=[gltf.add("nodes", node) for node in nodes], **parent)
        return picture("render", gltf.write(), "--size", "32x32", "--spp", 128)

    assert_matches(balls(how), balls("copies"), 40)


def test_instances_share_their_triangles():
    """Copies would be past the limit on triangles."""
    gltf = Gltf()
    positions, normals, _, triangles = lumpy_ball(100, 100)
    mesh = gltf.mesh(None, triangles, POSITION=positions, NORMAL=normals, TEXCOORD_0=None)
    grid = np.indices((100, 100, 1)).reshape(3, -1).T * 1.5
    instancing = {"attributes": {"TRANSLATION": gltf.accessor(grid)}}
    gltf.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": instancing})
    flags = "--size", "16x16", "--spp", 4, *light_from_above()
    assert picture("render", gltf.write("many.glb"), *flags)[..., 3].mean() > 0.4


@pytest.mark.parametrize(
    "name", ["KHR_texture_basisu", "EXT_texture_avif", "KHR_materials_iridescence"]
)
def test_an_extension_that_lumat_lacks_is_named(name):
    assert name in warnings(Gltf(extensionsUsed=[name]).square().write())
    assert name in refused(Gltf(extensionsUsed=[name], extensionsRequired=[name]).square().write())
    assert warnings(Gltf(extensionsUsed=["KHR_texture_transform"]).square(paint()).write()) == ""


def test_lines_are_named():
    gltf = Gltf(animations=[{}], skins=[{"joints": [0]}])
    gltf.node(mesh=gltf.mesh(), skin=0, weights=[0.5]).node(mesh=gltf.mesh(mode=1))
    (said,) = warnings(gltf.write()).splitlines()
    assert "lines" in said


def test_a_set_needs_only_the_shapes():
    gltf = Gltf(extensionsRequired=["EXT_texture_webp"])
    mesh = gltf.mesh(paint(texture=gltf.texture("gone.webp")))
    gltf.node(mesh=mesh, translation=[0, 0, -2]).node(mesh=mesh, translation=[2, 0, -2])
    Path("wall.obj").write_text("v -1 -1 -2\nv 3 -1 -2\nv 3 1 -2\nv -1 1 -2\nf 1 2 3 4\n")
    flags = write_exr("sky.exr", soft_sky(32)), "--from", "0,0,0", "--at", "1,0,-1", "--set"
    expected = picture("localize", *flags, "wall.obj")
    assert_matches(picture("localize", *flags, gltf.write()), expected, 50)


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("accessors/0/count", 5, "runs past its buffer view"),
        ("accessors/0/count", 3, "has the index 3"),
        ("accessors/0/count", -1, '"count"'),
        ("accessors/1/count", 2, "2 values of NORMAL"),
        ("accessors/3/count", 10**9, "limit of 100000000"),
        ("accessors/0/componentType", 7, "componentType"),
        ("accessors/0/type", "MAT4", "scalars or vectors"),
        ("accessors/0/bufferView", 99, "bufferViews"),
        ("bufferViews/1/byteOffset", 10**6, "cut off"),
        ("nodes/0/mesh", 1, "meshes"),
        ("nodes/0/children", [0], "twice"),
        ("nodes/0/scale", [1e300] * 3, "infinite"),
        ("textures/0/source", 5, "images"),
        ("images/0/uri", "data:image/png;base64,?", "base64"),
        ("images/0/uri", "gone.png", "gone.png"),
        ("scenes/0/nodes", [], "no faces"),
    ],
)
def test_a_damaged_file_is_refused(path, value, cause):
    gltf = four_colours()
    kind, index, key = path.split("/")
    gltf.json[kind][int(index)][key] = value
    assert cause in refused(gltf.write())


def khronos_marks(name):
    """Where a sample's picture is red, and where it is green."""
    file = data(f"gltf/{name}/{name}.gltf")
    red, green, blue = picture("render", file, "--size", "300x300", "--spp", 8)[..., :3].transpose(
        2, 0, 1
    )
    return red > 3 * (green + blue) + 0.05, green > 1.5 * (red + blue) + 0.05


def test_the_khronos_sample_of_texture_settings_shows_no_failure_mark():
    """Its marks of failure are red, and those of success green."""
    red, green = khronos_marks("TextureSettingsTest")
    assert not red.any()
    assert green.sum() > 200


def test_the_khronos_sample_of_texture_transforms_points_at_its_ticks():
    """A wrong transform turns or shifts each lower square's arrow off its green tick."""
    red, green = khronos_marks("TextureTransformTest")
    for x, y in (47, 238), (151, 195), (239, 215):
        tip = np.s_[y - 12 : y + 12, x - 12 : x + 12]
        assert (green[tip].any(), red[tip].any()) == (True, False)
