"""The scene that a stage keeps. archive_test.c changes its bytes one by one."""

import json
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from support import stored
from support.gltf import UVS, Gltf, paint
from support.images import psnr, read_exr, soft_sky, write_exr, write_png
from support.plugins import PLUGINS, VOLPATH_PLUGINS, write_assets
from support.program import PROGRAM, ROOT, attempt, data, lumat, picture, refusal
from support.scenes import (
    ball,
    bitmap,
    bsdf,
    camera,
    cylinder,
    emitter,
    floor,
    group,
    instance,
    look,
    medium,
    place,
    plugin,
    projector,
    shape,
    write_scene,
)

CODES = np.arange(48).reshape(3, 4, 4) * 37 % 256
PLY = """ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property float wear_0
element face 2
property list uchar int vertex_indices
property float dye_x
property float dye_y
property float dye_z
end_header
-1 -1 0 255 0 0 0.1
1 -1 0 0 255 0 0.9
1 1 0.2 0 0 255 0.4
-1 1 0 90 90 90 0.6
3 0 1 2 0.9 0.5 0.1
3 0 2 3 0.2 0.3 0.8
"""


def failures(action, *files):
    command = [PROGRAM.parent / "tests/stored_scene", action, *files]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=300, check=True)
    return result.stdout.splitlines()


def packed(scene):
    assert failures("pack", scene) == []
    return Path(f"{Path(scene).name}.stored").read_bytes()


def drawn(path):
    assert failures("draw", path) == []
    return read_exr(f"{Path(path).name}.exr")


def xml_of_everything():
    """tests/formats holds it stored, so it must not change."""

    def mapped(slot, **options):
        tiled = '<transform name="to_uv"><scale x="2.5" y="1.5"/></transform>'
        return bitmap(slot, write_png("map.png", CODES[..., :3]), tiled, **options)

    def attribute(slot, name):
        named = f'<string name="name" value="{name}"/>'
        return plugin("texture", "mesh_attribute", named, name=slot)

    def at(k):
        return place((0.45,) * 3, 10, 20, (k % 5 - 2, k // 5 - 1.5, 0))

    squares = plugin("texture", "checkerboard", mapped("color0"), name="reflectance")
    lobes = ["metallic", "spec_trans", "anisotropic", "spec_tint", "sheen", "sheen_tint"]
    lobes += ["flatness", "clearcoat", "clearcoat_gloss"]
    materials = [
        bsdf("diffuse", squares),
        bsdf("conductor", material="Au"),
        bsdf("roughconductor", material="Cu", alpha_u=0.1, alpha_v=0.4),
        bsdf("dielectric", specular_transmittance=(0.9, 0.6, 0.3)),
        bsdf("roughdielectric", distribution="ggx", alpha=0.3, specular_reflectance=0.5),
        bsdf("thindielectric", specular_transmittance=(0.3, 0.6, 0.9)),
        bsdf("principled", **{name: (k + 1) / 11 for k, name in enumerate(lobes)}),
        bsdf(
            "normalmap", mapped("normalmap", raw=True), bsdf("subsurface", radius=(0.1, 0.2, 0.3))
        ),
        bsdf("mask", mapped("opacity", wrap_mode="mirror"), bsdf("diffuse")),
        bsdf("blendbsdf", bsdf("diffuse"), bsdf("conductor"), weight=0.3),
        bsdf("plastic", mapped("diffuse_reflectance", filter_type="nearest"), nonlinear=True),
        bsdf("bumpmap", mapped("bumps", wrap_mode="clamp"), bsdf("diffuse"), scale=0.3),
    ]
    shapes = [shape("sphere", at(k), material) for k, material in enumerate(materials)]
    fog = medium(plugin("phase", "hg", g=0.4), sigma_t=(1, 2, 3), albedo=(0.9, 0.5, 0.7))
    two_faced = bsdf("twosided", bsdf("conductor"), bsdf("diffuse"))
    Path("painted.ply").write_text(PLY)
    for k, name in enumerate(["vertex_color", "vertex_wear", "face_dye"]):
        paints = bsdf("diffuse", attribute("reflectance", name))
        shapes.append(shape("ply", at(12 + k), paints, filename="painted.ply"))
    shapes += [
        shape("cube", at(15), bsdf("null"), fog),
        shape("disk", at(16), two_faced, flip_normals=True),
        group("pair", cylinder((0, -1, 0), (0, 1, 0), radius=0.5), shape("rectangle")),
        instance("pair", at(17)),
        instance("pair", at(18)),
    ]
    options = {"fov": 52.0, "fov_axis": "diagonal", "principal_point_offset_x": 0.02}
    view = camera(look((0.2, 0.1, 7)), (44, 33), "gaussian", (1, 2, 40, 30), **options)
    return write_scene(view, *shapes, path="xml.xml", integrator="volpath", depth=8)


def gltf_of_everything():
    """tests/formats holds it stored, so it must not change."""
    file = Gltf()
    rgba = file.texture(CODES, {"wrapS": 33648, "wrapT": 33071})
    glossy = {"diffuseTexture": rgba, "specularGlossinessTexture": rgba}
    glass = {
        "KHR_materials_transmission": {"transmissionFactor": 0.8, "transmissionTexture": rgba},
        "KHR_materials_volume": {
            "thicknessFactor": 1,
            "attenuationColor": [0.9, 0.5, 0.2],
            "attenuationDistance": 2,
        },
    }
    metal = {"pbrMetallicRoughness": {"metallicRoughnessTexture": rgba}}
    colours = np.arange(16).reshape(4, 4) * 7 % 16 / 15
    meshes = [
        file.mesh(paint(texture=rgba, alphaMode="MASK", alphaCutoff=0.2), COLOR_0=colours),
        file.mesh(paint((0.9, 0.5, 0.1, 0.8), alphaMode="BLEND"), COLOR_0=colours),
        file.mesh({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}),
        file.mesh(paint(extensions=glass)),
        file.mesh(
            metal | {"normalTexture": rgba | {"texCoord": 1}},
            TEXCOORD_1=2.5 * UVS - 0.5,
            TANGENT=[(0.6, 0.8, 0, -1)] * 4,
        ),
    ]
    for k, mesh in enumerate([*meshes, meshes[0]]):
        file.node(mesh=mesh, translation=[k % 3 * 2.1, k // 3 * 2.1, k / 10])
    return file.write("gltf.gltf")


NUMBER = r'(?<=[\s\[",])-?\d+(\.\d+)?(?=[,\]}"])'
OTHER_WORDS = {"true": "false", "MASK": "BLEND", "mirror": "repeat", "nearest": "bilinear"}
OTHER_WORDS |= {"ggx": "beckmann", "33648": "10497", "33071": "10497", "Au": "Ag"}


def with_each_field_changed(text):
    for found in re.finditer("|".join([NUMBER, *OTHER_WORDS]), text):
        old = found[0]
        new = OTHER_WORDS.get(old) or (float(old) * 0.5 + 0.01 if "." in old else int(old) + 1)
        yield f"{text[: found.start()]}{new}{text[found.end() :]}"


@pytest.mark.long
@pytest.mark.parametrize("write", [xml_of_everything, gltf_of_everything])
def test_shards_of_scenes_that_differ_in_any_one_field_do_not_merge(write):
    """A change may be no change, as of a field that nothing reads. Then the picture must agree."""
    scene = Path(write())
    original = scene.read_text()
    if scene.suffix == ".gltf":  # The sizes of its buffers are no fields of the scene.
        whole = json.loads(original)
        layout = json.dumps(
            {key: whole.pop(key) for key in ("accessors", "bufferViews", "buffers")}
        )
        changes = [
            f"{layout[:-1]},{each[1:]}" for each in with_each_field_changed(json.dumps(whole))
        ]
    else:  # Most shapes are placed alike.
        changes = with_each_field_changed(original)
        changes = [
            text for k, text in enumerate(changes) if k % 7 == 0 or same_places(text, original)
        ]
    job = "stage", scene, "--size", "20x15", "--lights", 12, "--spp", 1, "--dome-only", "--shard"
    lumat(*job, "1/2", "-o", "first.#.lmt")
    lumat(*job, "2/2", "-o", "first.#.lmt")
    look = "render", scene, "--size", "40x30", "--spp", 2, "--env", write_exr("e.exr", soft_sky(16))
    before, refused = picture(*look), 0
    for text in changes:
        scene.write_text(text)
        if attempt(*job, "2/2", "-o", "other.#.lmt").returncode == 0:
            merged = attempt("merge", "first.1.lmt", "other.2.lmt", "-o", "S.lmt").returncode == 0
            assert not merged or np.array_equal(picture(*look), before), text
            refused += not merged
    assert refused > 30


def same_places(text, original):
    return re.findall("<transform name=.to_world.*", text) == re.findall(
        "<transform name=.to_world.*", original
    )


def test_every_plugin_gives_the_same_picture_to_the_bit():
    write_assets()
    scenes = [write_scene(*parts, path=f"{name}.xml") for name, parts in PLUGINS.items()]
    for name, parts in VOLPATH_PLUGINS.items():
        scenes.append(write_scene(*parts, path=f"{name}.xml", integrator="volpath", depth=8))
    assert failures("pack", *scenes, write_scene(camera()), "smooth.obj", "binary.ply") == []


def test_a_scene_of_version_1_gives_the_picture_of_its_source():
    scene = xml_of_everything()
    packed(scene)
    old = drawn(ROOT / "tests/formats/scenes/1-xml.stored")
    assert old[..., 3].mean() > 0.2
    assert psnr(old, drawn(f"{scene}.stored")) > 60


def test_a_gltf_scene_of_version_1_keeps_the_materials_that_it_was_stored_with():
    frozen = ROOT / "tests/formats/scenes/1-gltf"
    old = drawn(frozen.with_suffix(".stored"))
    assert old[..., 3].mean() > 0.2
    # Processors round ray hits differently, so on another one a path or two may go another way.
    expected = read_exr(frozen.with_suffix(".exr"))
    same = np.abs(old - expected).max(axis=-1) < 0.01
    assert (~same).sum() <= 2
    assert psnr(old * same[..., None], expected * same[..., None]) > 60


@pytest.mark.parametrize("values", [256, 257, 1 << 16, (1 << 16) + 1])
def test_palettes_of_each_size_are_exact(values):
    orders = [np.random.default_rng(seed).permutation(300 * 300) for seed in range(3)]
    pixels = np.stack(orders, -1).reshape(300, 300, 3) % values
    painted = bsdf("diffuse", bitmap("reflectance", write_exr("map.exr", pixels / values)))
    payload = stored.payload_of(packed(write_scene(camera(), floor(painted))))
    (palette,) = struct.unpack_from("<I", payload, len(stored.view()) + 13)
    assert palette == (values if values <= 1 << 16 else 0)


def test_it_holds_no_lights_no_names_and_nothing_twice():
    def painted(name):
        return bsdf("diffuse", bitmap("reflectance", write_png(name, CODES[..., :3])))

    noise = write_exr("noise.exr", np.random.default_rng(0).random((16, 32, 3)))
    plain = packed(write_scene(camera(), floor(painted("a.png")), ball(painted("a.png"))))
    lamp = ball(painted("c.png"), emitter("area", bitmap("radiance", noise)))
    lights = emitter("envmap", filename=str(noise)), projector(slide=bitmap("irradiance", noise))
    unused = bsdf("plastic", bitmap("diffuse_reflectance", noise))
    lit = write_scene(unused, camera(), *lights, floor(painted("b.png")), lamp, path="lit.xml")
    assert packed(lit) == plain
    assert stored.payload_of(plain)[len(stored.view()) :].startswith(stored.u32(1, 4, 3))


def test_the_head_is_small():
    assert len(packed(data("head/skin.xml"))) < 2.2e6


def test_a_scene_that_could_not_be_read_is_not_stored():
    chain = ['<texture type="checkerboard" id="t0"/>']
    for k in range(300):
        inner = f'<ref name="color0" id="t{k}"/>'
        chain.append(f'<texture type="checkerboard" id="t{k + 1}">{inner}</texture>')
    scene = write_scene(
        camera(), *chain, ball(bsdf("diffuse", '<ref name="reflectance" id="t300"/>'))
    )
    assert failures("pack", scene) == [
        "scene.xml: the scene cannot be stored, as it has textures that nest too deep"
    ]


def test_the_manual_gives_the_layout():
    grey = stored.image((0.125, 0.25, 0.5), [[1, 1], [1, 1]])
    parts = {"images": [grey], "textures": [stored.texture(1, 2, image=1)]}
    Path("bitmap").write_bytes(stored.plainly(stored.payload(**parts)))
    Path("constant").write_bytes(stored.plainly(stored.payload()))
    assert drawn("constant").min() > 0
    assert np.array_equal(drawn("bitmap"), drawn("constant"))


def test_a_ray_that_embree_would_abort_on_misses():
    """In the space of an instance that is tiny and thin, the camera is at 1e21."""
    thin = [[1e-9, 1e-9, 0, 0], [0, 2e-14, 0, 0], [0, 0, 1e-9, 0]]
    vast = stored.shape(0, stored.mesh([(-1e18, 0, 0), (1e18, -1e18, 0), (1e18, 1e18, 0)]), group=1)
    parts = {"shapes": [vast], "groups": 1, "instances": [stored.instance(1, thin)]}
    view = stored.view([[1, 0, 0, 0], [0, 0.8, -0.6, 3e7], [0, 0.6, 0.8, -4e7]], fov=0.001)
    Path("thin").write_bytes(stored.plainly(stored.payload(view=view, **parts)))
    assert not drawn("thin").any()


def damaged_payloads():
    """Each is the words of a refusal, and the parts that differ from a sound scene's."""
    s, flat, far = stored, np.diag([1, 1, 0, 0])[:3], np.eye(3, 4) * 1e12
    grey, diffuse = s.texture(), s.material()
    skin = s.material("subsurface", numbers=(0.2, 1.4, 1, 1, 1))
    pane = s.material("thindielectric", (1, 1), (1.5,))
    tilted = s.material("normalmap", nested=(1,))
    doubling = [s.texture(6, pair=(k, k)) for k in range(1, 60)]
    blends = [s.material("blendbsdf", nested=(k, k)) for k in range(1, 60)]
    cases = {
        "camera": {
            "view": [s.view(far), s.view(fov=180), s.view(near=np.nan), s.view(size=(0, 1))]
        },
        "unknown axis": {"view": [s.view(axis=5)]},
        "filter": {"view": [s.view(radius=100)]},
        "depth": {"view": [s.view(depth=-2)]},
        "wrong size": {"images": [[s.image(size=(0, 2))], [s.image(size=(1 << 15, 1 << 15))]]},
        "not in its palette": {"images": [[s.image(codes=[[2]])]]},
        "NaN": {"images": [[s.image((0, np.inf))]], "textures": [[s.texture(colour=np.nan)]]},
        "unknown": {
            "textures": [[s.texture(8)], [s.texture(channel=5)], [s.texture(wrap=3)]],
            "shapes": [[s.shape(4)]],
        },
        "too long": {"textures": [[s.texture(name="a" * 48)]]},
        "that it lacks": {
            "textures": [[s.texture(5, factor=1)], [s.texture(1, image=1)], []],
            "materials": [[s.material("mask", nested=(1,))], [s.material(textures=(0,))]],
            "shapes": [[s.shape(material=k)] for k in (0, 2)]
            + [[s.shape(interior=1)], [s.shape(group=1)]],
            "instances": [[s.instance(0)], [s.instance(2)]],
        },
        "lacks its image": {"textures": [[s.texture(1)]]},
        "lacks the two": {"textures": [[grey, s.texture(2, pair=(1, 0))]]},
        "nest too deep": {"textures": [[grey, *doubling]]},
        "does not know": {"materials": [[s.material("velvet")]]},
        "too many parameters": {"materials": [[s.material(textures=[1] * 14)]]},
        "more than 16": {"materials": [[diffuse, *blends]]},
        "wrong parameters": {
            "materials": [
                [s.material(textures=())],
                [s.material("principled", [1] * 10, (1.5,))],
                [s.material("conductor", [1] * 3, (2,))],
                [s.material("conductor", [1] * 4, (1.5,))],
                [s.material("dielectric", (1, 1), (0,))],
                [s.material("roughdielectric", [1] * 3, (1, 2))],
                [s.material("plastic", (1, 1), (2, np.nan, 1.5))],
                [s.material("subsurface", numbers=(0.2, 1.4, 1, 0, 1))],
                [s.material("normalmap")],
                [diffuse, s.material("blendbsdf", nested=(1,))],
                [diffuse, s.material("null", (), nested=(1,))],
                [diffuse, tilted, s.material("normalmap", nested=(2,))],
                [skin, s.material("mask", nested=(1,))],
                [skin, tilted, s.material("blendbsdf", nested=(2, 2))],
                [pane, s.material("twosided", (), nested=(1,))],
            ]
        },
        "medium": {"media": [[s.medium(-1)], [s.medium(albedo=2)], [s.medium(g=1)]]},
        "too many groups": {"groups": [(1 << 32) - 1]},
        "too many triangles": {"shapes": [[s.shape(0, s.mesh(counts=(3, 1 << 31)))]]},
        "cut off": {
            "shapes": [[s.shape(0, s.mesh(counts=(1 << 31, 1)))]],
            "images": [[s.image(size=(1 << 14, 1 << 14))]],
        },
        "vertex": {"shapes": [[s.shape(0, s.mesh(corners=[(0, 1, 3)]))]]},
        "mesh with a number": {"shapes": [[s.shape(0, s.mesh(np.full((3, 3), np.nan)))]]},
        "shape whose transform": {"shapes": [[s.shape(k, s.f64(flat))] for k in (1, 3)]},
        "wider": {"shapes": [[s.shape(1, s.f64(far))], [s.shape(0, s.mesh(far[:, :3]))]]},
    }
    for words, parts in cases.items():
        yield from ((words, {name: one}) for name, many in parts.items() for one in many)
    yield "instance whose transform", {"groups": 1, "instances": [s.instance(1, flat)]}
    needle = [[1, 1, 1, 0], [0, 1e-4, 0, 0], [0, 0, 1e-4, 0]]
    yield "instance whose transform", {"groups": 1, "instances": [s.instance(1, needle)]}
    yield "its channel", {"images": [s.image()], "textures": [s.texture(1, channel=4, image=1)]}


def test_damage_is_named():
    sound, zeros = stored.payload(), zlib.compress(bytes(stored.BLOCK))
    cases = [
        (words, stored.plainly(stored.payload(**parts))) for words, parts in damaged_payloads()
    ]
    cases += [
        ("past its end", stored.plainly(sound + b"\0")),
        ("past its end", stored.plainly(sound) + b"\0"),
        ("no version", stored.plainly(sound, 0)),
        ("cut off", struct.pack("<IQI", 1, 1 << 60, len(zeros)) + zeros),
        ("does not decompress", struct.pack("<IQI", 1, 5000, len(zeros)) + zeros),
    ]
    for k, (_, content) in enumerate(cases):
        Path(str(k)).write_bytes(content)
    lines = dict(line.split(": ", 1) for line in failures("draw", *map(str, range(len(cases)))))
    for k, (words, _) in enumerate(cases):
        assert lines.get(str(k), words).startswith("the file is damaged: its scene ")
        assert words in lines[str(k)]

    Path("later").write_bytes(stored.plainly(sound, 2))
    assert "from a newer lumat: its scene is of version 2" in failures("draw", "later")[0]


@pytest.mark.parametrize(
    ("sealed", "cause"),
    [
        (False, 'array "scene" does not match its checksum'),
        (True, "its scene has a triangle with a vertex that its mesh lacks"),
    ],
)
def test_a_stage_with_a_damaged_scene_still_relights_from_its_dome(sealed, cause):
    scene = write_scene(camera(size=(16, 12)), floor(), ball())
    lumat("stage", scene, "--lights", 12, "--spp", 1, "-o", "good.lmt")
    broken = stored.payload(shapes=[stored.shape(0, stored.mesh(corners=[(0, 1, 3)]))])
    whole = stored.with_scene(Path("good.lmt").read_bytes(), stored.plainly(broken), sealed)
    Path("bad.lmt").write_bytes(whole)
    sky = np.ones((32, 64))
    sky[8, 20] = 5000
    sun = "--env", write_exr("sun.exr", sky)

    message = refusal("relight", "bad.lmt", *sun, "-o", "a.exr")
    assert f"bad.lmt: the file is damaged: {cause}" in message
    expected = picture("relight", "good.lmt", *sun, "--dome-only")
    assert np.array_equal(picture("relight", "bad.lmt", *sun, "--dome-only"), expected)
    assert not np.array_equal(picture("relight", "good.lmt", *sun), expected)
