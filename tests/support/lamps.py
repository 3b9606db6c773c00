"""Rendered subjects under lamps that are uneven and near. The field is 2 units wide."""

from pathlib import Path

import numpy as np

from support import reliefs
from support.images import read_exr
from support.photographed import degrees_between
from support.program import as_json, lumat, picture
from support.scenes import bsdf, camera, emitter, look, place, shape, triple, write_scene

BALL_RADIUS = 0.6


def pebble(x, y):
    """As high as it is wide, with steep sides."""
    rise = np.maximum(1 - (x / 0.75) ** 2 - (y / 0.6) ** 2, 0)
    return 0.55 * rise**0.8 * (1 + 0.06 * np.sin(6 * x + 1) * np.cos(5 * y)) - 0.3


def ball(x, y):
    return np.sqrt(np.maximum(BALL_RADIUS**2 - x**2 - y**2, 0)) - 0.3


SHAPES = {
    "rosette": reliefs.rosette,
    "coin": reliefs.coin,
    "tablet": reliefs.tablet,
    "pebble": pebble,
    "ball": ball,
}
MATERIALS = {"matte": reliefs.matte, "glossy": reliefs.glossy}


def uneven(count, seed=0, tint=0.1):
    """They differ sixfold, and each has its own colour."""
    rng = np.random.default_rng(seed)
    greys = rng.permutation(6 ** np.linspace(-0.5, 0.5, count))
    return greys[:, None] * np.exp(rng.uniform(-tint, tint, (count, 3)))


def point_lamp(direction, strength, widths):
    if widths is None:
        return reliefs.lamp(direction, tuple(map(float, strength)))
    position = f'<point name="position" value="{triple(2 * widths * direction)}"/>'
    return emitter("point", position, intensity=tuple(map(float, strength * (2 * widths) ** 2)))


def subject(name, material):
    if name == "ball":
        return shape("sphere", place((BALL_RADIUS,) * 3, at=(0, 0, -0.3)), MATERIALS[material]())
    if name == "card":
        return shape("rectangle", place((2, 2, 1)), bsdf("diffuse", reflectance=(0.7, 0.6, 0.5)))
    return shape("ply", MATERIALS[material](), filename=reliefs.write_mesh(SHAPES[name], 160))


def photograph(name, material, directions, strengths, widths, side=96, spp=8):
    fov = float(np.degrees(2 * np.arctan(1 / reliefs.DISTANCE)))
    things = [
        camera(look((0, 0, reliefs.DISTANCE)), (side, side), fov=fov),
        subject(name, material),
    ]
    lamps = (point_lamp(*lamp, widths) for lamp in zip(directions, strengths, strict=True))
    scenes = (write_scene(*things, lamp, depth=3) for lamp in lamps)
    return np.stack([picture("render", scene, "--spp", spp)[..., :3] for scene in scenes])


def surface(name, side):
    """Its normals, and the pixels that are judged."""
    y, x = (np.indices((side, side)) + 0.5) * 2 / side - 1
    seen = np.hypot(x, y) < 0.97 * BALL_RADIUS if name == "ball" else np.ones_like(x, bool)
    return reliefs.normals_of(SHAPES[name], x, -y), seen, SHAPES[name](x, -y)[seen].mean()


def judge(stage, name, directions, strengths, widths):
    """The normals' mean error in degrees, the strengths' mean relative error, and the distance.

    A near lamp's strength is its irradiance at the surface's mean height.
    """
    info = as_json("info", stage)
    truth, seen, height = surface(name, info["camera"][0])
    lumat("export", stage, "--to", "normals", "-o", "normals")
    degrees = degrees_between(read_exr(Path("normals/normals.exr")), truth)[seen].mean()
    if widths:
        to_lamps = 2 * widths * directions - [0, 0, height]
        strengths = strengths / np.sum(to_lamps**2, axis=1, keepdims=True)
    logs = np.log(np.array(info["lamps"]["strengths"], float) / strengths)
    return degrees, np.abs(logs - logs.mean(axis=0)).mean(), info["lamps"]["distance"]
