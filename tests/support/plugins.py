"""A small scene for each supported plugin, and for each option that changes its picture."""

from pathlib import Path

import numpy as np

from support import serialized
from support.images import checker, soft_sky, write_exr, write_png
from support.meshes import lumpy_ball, rows, write_obj, write_ply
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
    spectrum,
    wall,
    write_scene,
)

SKY = emitter("constant", radiance=(0.3, 0.35, 0.4))
PANEL = shape(
    "rectangle", place((1, 0.7, 1), 120, 30, (1, 3.5, 2)), emitter("area", radiance=(6, 5, 4))
)
GLOW = emitter("area", radiance=(3, 2, 1))
TILED = '<transform name="to_uv"><scale x="2.5" y="1.5"/><translate x="-0.7"/></transform>'
GOLD = {"eta": (0.14, 0.37, 1.44), "k": (3.98, 2.39, 1.6)}
ORANGE = {"diffuse_reflectance": (0.8, 0.4, 0.1)}
PAINTED = bsdf("diffuse", bitmap("reflectance", "colours.png"))
NORMALS = bitmap("normalmap", "normals.exr", raw=True)
BUMPS = bitmap("bumps", "bumps.exr", raw=True)
CARD = place((1, 0.8, 1), -20, 25, (0, 1, 0))
CARD_FROM_BEHIND = place((1, 0.8, 1), 20, 205, (0, 1, 0))
SLIDE = bitmap("irradiance", "slide.exr", filter_type="nearest")
SHARES = bitmap("{}", "bumps.exr", raw=True).format
WIDE_VIEW = look((0.6, 2.8, 4), (0, 0.6, 0)).replace("<lookat", '<scale x="1.5" y="1.5"/><lookat')
SPOT = look((-1.5, 3, 2.5), (0, 0.5, 0))


def write_unmapped_ply(path):
    positions, _, _, triangles = lumpy_ball(16, 24)  # Mitsuba darkens a coarser one.
    header = ["ply", "format ascii 1.0", f"element vertex {len(positions)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
    lines = [*header, "end_header", *rows("", positions), *rows("3 ", triangles)]
    Path(path).write_text("\n".join(lines) + "\n")


def write_assets():
    y, x = np.indices((32, 32)) / 32
    write_png("colours.png", np.random.default_rng(1).integers(30, 240, (4, 6, 3)))
    waves = np.stack(
        [0.6 * np.sin(4 * np.pi * x), 0.5 * np.cos(2 * np.pi * (x + y)), x * 0 + 1], -1
    )
    write_exr("normals.exr", waves / np.linalg.norm(waves, axis=-1, keepdims=True) / 2 + 0.5)
    write_exr("bumps.exr", 0.5 + 0.3 * np.sin(4 * np.pi * x) * np.cos(2 * np.pi * y))
    write_exr("slide.exr", np.stack([checker(12, 8, 4), np.ones((8, 12)), y[::4, :12]], -1))
    write_exr("sky.exr", soft_sky())
    write_obj("smooth.obj")
    write_obj("bare.obj", with_normals=False)
    write_ply("binary.ply")
    write_ply("text.ply", binary=False)
    Path("green.spd").write_text("# nm, reflectance\n380 0.1\n480 0.2\n540 0.7\n620 0.2\n780 0.1\n")
    write_unmapped_ply("unmapped.ply")
    mapped = serialized.UVS | serialized.FLOATS
    everything = serialized.NORMALS | serialized.UVS | serialized.COLOURS | serialized.DOUBLES
    for version in 3, 4:
        flags = [mapped | serialized.NORMALS, everything, mapped]
        serialized.write_serialized(f"{version}.serialized", *flags, version=version)


def lit(*subject):
    return [camera(), floor(), SKY, PANEL, *subject]


def lit_by(*lights):
    return [camera(), floor(), wall(), ball(PAINTED), *lights]


def seen_by(*args, **options):
    return [camera(*args, **options), floor(PAINTED), SKY, PANEL, ball(PAINTED)]


def textured(*children, **options):
    return lit(
        shape(
            "rectangle",
            CARD,
            bsdf("diffuse", bitmap("reflectance", "colours.png", *children, **options)),
        )
    )


PLUGINS = {
    **{
        f"fov_axis-{axis}": seen_by(fov=45.0, fov_axis=axis)
        for axis in ["x", "y", "diagonal", "smaller", "larger"]
    },
    "focal_length": seen_by(focal_length="35mm"),
    "principal_point": seen_by(
        fov=40.0, principal_point_offset_x=0.2, principal_point_offset_y=-0.1
    ),
    "clip_planes": seen_by(fov=40.0, near_clip=3.3, far_clip=6.0),
    "crop": seen_by(size=(80, 70), crop=(27, 11, 30, 40)),
    "crop-shifted": seen_by(
        size=(90, 50),
        rfilter="gaussian",
        crop=(20, 15, 25, 35),
        fov=35.0,
        fov_axis="smaller",
        principal_point_offset_x=0.1,
        principal_point_offset_y=-0.1,
    ),
    "crop-projector": [
        camera(size=(80, 60), crop=(9, 20, 40, 30)),
        floor(),
        wall(),
        ball(),
        projector(slide=SLIDE),
    ],
    "thinlens": seen_by(kind="thinlens", fov=40.0, aperture_radius=0.3, focus_distance=2.5),
    "thinlens-projector": [
        camera(kind="thinlens", fov=40.0, aperture_radius=0.2, focus_distance=3.0),
        floor(),
        wall(),
        ball(),
        projector(slide=SLIDE),
    ],
    "orthographic": seen_by(WIDE_VIEW, kind="orthographic"),
    "orthographic-projector": [
        camera(WIDE_VIEW, kind="orthographic"),
        floor(),
        wall(),
        ball(),
        projector(slide=SLIDE),
    ],
    "tent": seen_by(rfilter="tent"),
    "gaussian": seen_by(rfilter="gaussian"),
    "projector": lit_by(projector(slide=SLIDE)),
    "projector-bilinear": lit_by(
        projector(slide=bitmap("irradiance", "slide.exr", wrap_mode="clamp"))
    ),
    "projector-fov_axis": lit_by(projector(slide=SLIDE, fov=25.0, fov_axis="y")),
    "projector-gaussian": [
        camera(rfilter="gaussian"),
        floor(),
        wall(),
        ball(),
        projector(slide=SLIDE),
    ],
    "projector-twice": lit_by(projector(slide=SLIDE), projector(look((3, 2, 2)), SLIDE), SKY),
    "directional": lit_by(emitter("directional", look((1, 2, 1.5)), irradiance=(3, 2, 1))),
    "directional-vector": lit_by(
        emitter("directional", '<vector name="direction" value="1, -2, -1"/>')
    ),
    "point": lit_by(
        emitter("point", '<point name="position" x="-1.5" y="2.5" z="2"/>', intensity=(9, 8, 7))
    ),
    "spot": lit_by(emitter("spot", SPOT, intensity=(40, 30, 20))),
    "spot-wide": lit_by(
        emitter(
            "spot", look((1, 2, 1), (-1, 2, 0)), intensity=9.0, cutoff_angle=110.0, beam_width=10.0
        )
    ),
    "spot-textured": lit_by(
        emitter(
            "spot",
            SPOT,
            bitmap("texture", "colours.png"),
            intensity=40.0,
            cutoff_angle=30.0,
            beam_width=30.0,
        ),
        emitter("spot", place((2, 0.5, 1), 90, 20, (1, 3, 1)), intensity=5.0),
    ),
    "spectrum": [
        camera(),
        floor(bsdf("diffuse", '<spectrum name="reflectance" filename="green.spd"/>')),
        ball(
            bsdf(
                "roughconductor",
                spectrum("eta", "400:1.6, 500:0.9, 700:0.2"),
                spectrum("k", "400:1.9, 550:2.6, 700:4"),
                alpha=0.3,
            )
        ),
        wall(bsdf("diffuse", spectrum("reflectance", "400:0.2, 550:0.3, 600:0.8, 700:0.9"))),
        emitter("constant", spectrum("radiance", "400:0.4, 500:0.8, 600:1.5, 700:1.8")),
    ],
    "constant": lit_by(SKY),
    "envmap": lit_by(emitter("envmap", filename="sky.exr")),
    "envmap-turned": [
        camera(fov=80.0),
        ball(bsdf("conductor")),
        emitter("envmap", place(turn_x=20, turn_y=70), filename="sky.exr", scale=2.0),
    ],
    "area-rectangle": lit_by(PANEL),
    "area-sphere": lit_by(shape("sphere", place((0.4,) * 3, at=(1.2, 1.5, 1)), GLOW)),
    "area-sphere-inside": lit_by(shape("sphere", GLOW, radius=9.0, flip_normals=True)),
    "area-disk": lit_by(shape("disk", place((0.9, 0.9, 1), 80, 0, (0, 2.5, 1)), GLOW)),
    "area-cylinder": lit_by(cylinder((-1, 2.3, 1), (1.5, 2.6, 0.5), GLOW, radius=0.3)),
    "area-cylinder-inside": lit_by(
        cylinder(
            (0, 0, -6),
            (0, 0, 6),
            emitter("area", bitmap("radiance", "colours.png")),
            radius=5.0,
            flip_normals=True,
        )
    ),
    "area-mesh": [
        camera(),
        floor(),
        wall(),
        shape("obj", GLOW, filename="bare.obj", face_normals=True),
    ],
    "area-textured": lit_by(
        shape(
            "rectangle",
            place(turn_x=90, at=(0, 2, 1)),
            emitter("area", bitmap("radiance", "colours.png")),
        )
    ),
    "rectangle": lit(shape("rectangle", CARD, PAINTED)),
    "rectangle-flipped": lit(shape("rectangle", CARD_FROM_BEHIND, PAINTED, flip_normals=True)),
    "rectangle-from-behind": lit(shape("rectangle", CARD_FROM_BEHIND, PAINTED)),
    "cube": lit(shape("cube", place((0.6, 0.5, 0.7), 15, 35, (0, 0.8, 0)), PAINTED)),
    "cube-other-faces": lit(shape("cube", place((0.6, 0.5, 0.7), 170, -35, (0, 0.8, 0)), PAINTED)),
    "sphere": lit(
        shape("sphere", '<point name="center" value="0.2, 0.7, 0"/>', PAINTED, radius=0.7)
    ),
    "disk": lit(shape("disk", place((1, 1, 1), -20, 25, (0, 1, 0)), PAINTED)),
    "obj": lit(shape("obj", PAINTED, filename="smooth.obj")),
    "obj-no-normals": lit(shape("obj", place((1.3, 0.8, 1)), PAINTED, filename="bare.obj")),
    "obj-flat": lit(
        shape("obj", PAINTED, filename="smooth.obj", face_normals=True, flip_tex_coords=False)
    ),
    "ply": lit(shape("ply", place((1.3, 0.8, 1), turn_y=40), PAINTED, filename="binary.ply")),
    "ply-text": lit(shape("ply", PAINTED, filename="text.ply")),
    "cylinder": lit(
        cylinder((-0.7, 0.6, -0.6), (0.6, 1, 0.8), bsdf("twosided", PAINTED), radius=0.5)
    ),
    "cylinder-placed": lit(
        shape("cylinder", place((0.6, 0.6, 1.4), -80, 30), bsdf("normalmap", NORMALS, PAINTED))
    ),
    "cylinder-many": lit(
        *(
            cylinder((k / 4 - 1.3, 0, 0), (k / 4 - 1, 1.5, k / 9 - 0.5), PAINTED, radius=0.1)
            for k in range(10)
        ),
        group("tube", cylinder((-1, 0.3, 1), (1, 0.3, 1), PAINTED, radius=0.2)),
        instance("tube", place((1, 1.5, 1))),
    ),
    "serialized": lit(shape("serialized", PAINTED, filename="4.serialized")),
    "serialized-doubles": lit(shape("serialized", PAINTED, filename="4.serialized", shape_index=1)),
    "serialized-3": lit(
        shape("serialized", place((1.3, 0.8, 1)), PAINTED, filename="3.serialized", shape_index=2)
    ),
    "serialized-flat": lit(
        shape("serialized", PAINTED, filename="3.serialized", face_normals=True)
    ),
    "instance": lit(
        instance("things", place((0.5, 0.9, 0.6), 10, 30, (-0.8, 0, 0))),
        group("other", shape("cube", place((0.2,) * 3, at=(0, 0.2, 1.2)))),
        group(
            "things",
            shape("obj", place(at=(0, 0.4, 0)), PAINTED, filename="smooth.obj"),
            shape("sphere", place((0.4,) * 3, at=(0.7, 0.4, 0.6)), bsdf("plastic", **ORANGE)),
            shape("disk", place((0.4,) * 3, at=(-0.6, 0.4, 0.8)), PAINTED),
        ),
        instance("things", place((0.7,) * 3, 0, -20, (0.7, 0, 0))),
        instance("other"),
    ),
    "instance-mirrored": lit(
        group("lumps", shape("obj", bsdf("normalmap", NORMALS, PAINTED), filename="smooth.obj")),
        instance("lumps", place((-1.3, 1, 0.8), turn_y=40)),
    ),
    "instance-glass": lit(
        group("glass", ball(bsdf("dielectric"))), instance("glass", place((1.3, 0.8, 0.7)))
    ),
    "diffuse": lit(ball(bsdf("diffuse", reflectance=(0.9, 0.5, 0.1)))),
    "conductor": lit(ball(bsdf("conductor", specular_reflectance=(0.9, 0.8, 0.7), **GOLD))),
    "conductor-negative-eta": lit(
        ball(bsdf("conductor", eta=(-0.001, 0.4, 1.4), k=(4, 2.4, -0.001)))
    ),
    "conductor-named": lit(ball(bsdf("conductor", material="Cu"))),
    "dielectric": lit(
        ball(bsdf("dielectric", int_ior="water", specular_transmittance=(0.9, 1, 0.8)))
    ),
    "dielectric-mesh": lit(shape("obj", bsdf("dielectric"), filename="smooth.obj")),
    "plastic": lit(ball(bsdf("plastic", **ORANGE))),
    "plastic-nonlinear": lit(ball(bsdf("plastic", nonlinear=True, int_ior=1.9, **ORANGE))),
    **{
        f"{name}-{kind}": lit(ball(bsdf(name.split("-")[0], distribution=kind, **options)))
        for kind in ["beckmann", "ggx"]
        for name, options in {
            "roughconductor": {"alpha": 0.3, **GOLD},
            "roughconductor-anisotropic": {"alpha_u": 0.08, "alpha_v": 0.4},
            "roughplastic": {"alpha": 0.1, **ORANGE},
            "roughplastic-matt": {"alpha": 0.6, "nonlinear": True, "int_ior": 1.7, **ORANGE},
        }.items()
    },
    "roughconductor-textured": lit(
        ball(bsdf("roughconductor", bitmap("alpha", "bumps.exr", raw=True)))
    ),
    "roughconductor-no-uvs": lit(
        shape("ply", bsdf("roughconductor", alpha_u=0.08, alpha_v=0.4), filename="unmapped.ply")
    ),
    **{
        f"roughdielectric-{kind}": lit(ball(bsdf("roughdielectric", distribution=kind, alpha=0.3)))
        for kind in ["beckmann", "ggx"]
    },
    "roughdielectric-anisotropic": lit(
        ball(bsdf("roughdielectric", alpha_u=0.1, alpha_v=0.5, int_ior=1.8, ext_ior=1.3))
    ),
    "roughdielectric-textured": lit(
        ball(
            bsdf(
                "roughdielectric",
                SHARES("alpha"),
                bitmap("specular_transmittance", "colours.png"),
                specular_reflectance=(1, 0.5, 0.2),
            )
        )
    ),
    **{
        f"principled-{name}": lit(ball(bsdf("principled", base_color=(0.8, 0.4, 0.1), **options)))
        for name, options in {
            "plain": {},
            "metal": {"metallic": 0.8, "roughness": 0.35, "anisotropic": 0.7},
            "tinted": {"specular": 1.0, "spec_tint": 0.8, "roughness": 0.3},
            "cloth": {"sheen": 1.0, "sheen_tint": 0.5, "flatness": 0.8, "roughness": 0.9},
            "coated": {"clearcoat": 1.0, "clearcoat_gloss": 0.3, "specular": 0.1},
            "glass": {"spec_trans": 0.9, "eta": 1.4, "roughness": 0.45},
            "mixed": {"spec_trans": 0.5, "metallic": 0.3, "spec_tint": 0.5, "clearcoat": 0.5},
        }.items()
    },
    **{
        f"principledthin-{name}": lit(
            shape("rectangle", pose, bsdf("principledthin", base_color=(0.8, 0.4, 0.1), **options))
        )
        for name, pose, options in [
            (
                "leaf",
                CARD_FROM_BEHIND,
                {"diff_trans": 1.2, "sheen": 0.6, "sheen_tint": 0.5, "flatness": 0.4},
            ),
            (
                "frosted",
                CARD,
                {
                    "spec_trans": 0.9,
                    "roughness": 0.4,
                    "anisotropic": 0.5,
                    "spec_tint": 0.7,
                    "eta": 1.8,
                },
            ),
        ]
    },
    "pplastic": lit(ball(bsdf("pplastic", alpha=0.2, **ORANGE))),
    "pplastic-ggx": lit(
        ball(
            bsdf(
                "pplastic",
                distribution="ggx",
                alpha_u=0.1,
                alpha_v=0.4,
                int_ior=2.0,
                specular_reflectance=(0.9, 0.7, 0.5),
            )
        )
    ),
    "principled-textured": lit(
        ball(
            bsdf(
                "principled",
                bitmap("base_color", "colours.png"),
                *map(SHARES, ["roughness", "metallic", "sheen", "clearcoat", "anisotropic"]),
            )
        )
    ),
    "blendbsdf": lit(
        ball(bsdf("blendbsdf", SHARES("weight"), PAINTED, bsdf("roughconductor", alpha=0.3)))
    ),
    "twosided": lit(shape("rectangle", CARD_FROM_BEHIND, bsdf("twosided", PAINTED))),
    "twosided-pair": lit(
        shape(
            "rectangle", CARD_FROM_BEHIND, bsdf("twosided", PAINTED, bsdf("roughplastic", **ORANGE))
        )
    ),
    "normalmap": lit(ball(bsdf("normalmap", NORMALS, bsdf("roughplastic", **ORANGE)))),
    "normalmap-mesh": lit(shape("obj", bsdf("normalmap", NORMALS, PAINTED), filename="smooth.obj")),
    "normalmap-in-twosided": lit(
        shape("rectangle", CARD_FROM_BEHIND, bsdf("twosided", bsdf("normalmap", NORMALS, PAINTED)))
    ),
    "normalmap-on-twosided": lit(
        shape("rectangle", CARD_FROM_BEHIND, bsdf("normalmap", NORMALS, bsdf("twosided", PAINTED)))
    ),
    "normalmap-projector": [
        camera(),
        floor(),
        wall(),
        projector(slide=SLIDE),
        shape("obj", bsdf("normalmap", NORMALS, PAINTED), filename="smooth.obj"),
    ],
    "bumpmap": lit(ball(bsdf("bumpmap", BUMPS, bsdf("roughconductor", alpha=0.3), scale=0.4))),
    "bumpmap-rectangle": lit(shape("rectangle", CARD, bsdf("bumpmap", BUMPS, PAINTED, scale=0.4))),
    "bitmap-nearest": textured(TILED, filter_type="nearest"),
    "bitmap-mirror": textured(TILED, wrap_mode="mirror"),
    "bitmap-clamp": textured(TILED, wrap_mode="clamp"),
    "bitmap-raw": textured(raw=True),
    "checkerboard": lit(
        ball(
            bsdf(
                "diffuse",
                plugin(
                    "texture", "checkerboard", TILED, name="reflectance", color0=(0.9, 0.2, 0.1)
                ),
            )
        )
    ),
}


LEAF = bsdf("mask", SHARES("opacity"), bsdf("twosided", PAINTED))
PANE = bsdf("thindielectric", int_ior=1.8, specular_transmittance=(0.7, 0.9, 0.8))
BLOCK = place((0.7, 0.6, 0.7), 10, 35, (0, 0.8, 0))
LAMP = emitter("point", '<point name="position" x="-1.5" y="2.5" z="2"/>', intensity=9.0)
MILK = medium(sigma_t=(0.4, 0.6, 1), scale=5.0, albedo=(0.95, 0.9, 0.7))


def smoke(g):
    return medium(plugin("phase", "hg", g=g), sigma_t=1.0, scale=2.0, albedo=0.9)


# Only Mitsuba's volpath sends shadow rays through these.
VOLPATH_PLUGINS = {
    "null": lit(ball(bsdf("null")), shape("rectangle", CARD, PAINTED)),
    "mask": lit(shape("rectangle", CARD, LEAF), LAMP),
    "mask-in-blend": lit(ball(bsdf("blendbsdf", LEAF, bsdf("roughplastic"), weight=0.3)), LAMP),
    "thindielectric": lit(shape("cube", BLOCK, PANE), wall(PAINTED), LAMP),
    "homogeneous": lit(shape("cube", BLOCK, bsdf("null"), MILK), LAMP),
    "homogeneous-forward": lit(ball(bsdf("null"), smoke(0.7)), LAMP),
    "homogeneous-backward": lit(ball(bsdf("null"), smoke(-0.5)), LAMP),
    "homogeneous-in-glass": lit(ball(bsdf("dielectric"), MILK)),
    "homogeneous-absorbing": lit(
        ball(bsdf("roughdielectric"), medium(sigma_t=(0.1, 0.4, 1), scale=2.0, albedo=0.0))
    ),
}


def plugin_scene(name):
    write_assets()
    if name in VOLPATH_PLUGINS:
        return write_scene(*VOLPATH_PLUGINS[name], integrator="volpath", depth=8)
    return write_scene(*PLUGINS[name])
