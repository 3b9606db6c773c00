"""Random sets of photographs, with a sphere among clutter or none. The field is 4 units wide."""

from pathlib import Path

import numpy as np

from support.images import write_png
from support.program import picture
from support.reliefs import coin, glossy, lamp, matte, rosette, spiral, write_mesh
from support.scenes import bsdf, camera, cylinder, emitter, look, place, shape, write_scene
from support.spheres import table

SIZE = 300, 200


def colour(rng, low, high):
    return tuple(map(float, rng.uniform(low, high, 3)))


def sphere_material(rng):
    alpha = float(rng.uniform(0.03, 0.07))
    kind = rng.choice(["black", "black", "red", "chrome"])
    if kind == "chrome":
        return bsdf("roughconductor", material="Cr", alpha=alpha)
    paint = (0.01, 0.01, 0.01) if kind == "black" else (0.12, 0.01, 0.01)
    return bsdf("roughplastic", diffuse_reflectance=paint, alpha=alpha)


def ring(x, y):
    return 0.3 * np.exp(-(((np.hypot(x, y) - 0.7) / 0.18) ** 2))


def letter(x, y):
    """A raised C."""
    return ring(x, y) * np.clip(3 * (0.6 - x), 0, 1)


def boss(x, y):
    """A low dome, whose highlights move as a sphere's do, but too far."""
    return 0.25 * np.maximum(1 - (x**2 + y**2) / 0.8, 0)


def ornament(rng, height, at, radius, name):
    """It is set into the table, so that only what is raised shows."""
    paint = colour(rng, 0.02, 0.12) if rng.random() < 0.6 else colour(rng, 0.1, 0.5)
    material = bsdf("roughplastic", diffuse_reflectance=paint, alpha=float(rng.uniform(0.05, 0.15)))
    path = Path(write_mesh(height, 48)).rename(f"{name}.ply")
    pose = place((radius,) * 3, at=(*at, -0.02 * radius))
    return shape("ply", pose, material, filename=str(path))


def clutter(rng, side):
    """A subject, and some things round it, on the side that has no sphere."""
    height, material = (coin, glossy) if rng.random() < 0.6 else (rosette, matte)
    path = Path(write_mesh(height, 64)).rename("subject.ply")
    things = [
        shape("ply", place((0.7,) * 3, at=(-0.7 * side, 0.3, 0.01)), material(), filename=str(path))
    ]
    for k in range(rng.integers(0, 3)):
        at = -side * (0.3 + 0.9 * k), -0.9
        things.append(
            ornament(rng, rng.choice([ring, letter]), at, rng.uniform(0.2, 0.35), f"o{k}")
        )
    if rng.random() < 0.5:
        block = place((0.15, 0.5, 0.1), at=(-1.75 * side, 0.5, 0.1))
        things.append(shape("cube", block, bsdf("diffuse", reflectance=colour(rng, 0.1, 0.8))))
    return things


def ground(rng):
    kind = rng.choice(["plain", "cloth", "dark", "black"])
    if kind in ("plain", "cloth"):
        return table(float(rng.uniform(2.5, 8)), kind == "cloth")
    return shape(
        "rectangle", place((6, 6, 1)), bsdf("diffuse", reflectance=0.06 if kind == "dark" else 0.02)
    )


def support_of(rng, x, y, radius):
    """The height of the sphere's centre, and what holds it: nothing, a washer or a rod."""
    kind = rng.choice(["table", "washer", "rod"])
    metal = bsdf("roughplastic", diffuse_reflectance=colour(rng, 0.05, 0.4), alpha=0.2)
    if kind == "washer":
        return radius, [shape("disk", place((1.35 * radius,) * 3, at=(x, y, 0.02)), metal)]
    if kind == "rod":
        z = 2.2 * radius
        return z, [cylinder((x, y, z), (x, y - 3, z), metal, radius=0.35 * radius)]
    return radius, []


def window(rng):
    angle, rise = rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 0.7)
    pose = look((9 * np.cos(angle), 9 * np.sin(angle), 9 * rise), up=(0, 0, 1))
    pose = pose.replace("<lookat", '<scale value="2.5"/><lookat')
    return shape("rectangle", pose, emitter("area", radiance=float(rng.uniform(0.3, 1.5))))


def random_set(folder, seed, has_sphere=True):
    """Writes PNGs. Returns the lamps' directions, and the camera's field of view."""
    rng = np.random.default_rng(seed)
    side, distance = rng.choice([-1, 1]), float(rng.choice([12, 40, 200]))
    fov = float(np.degrees(2 * np.arctan(2 / distance)))
    things = [camera(look((0, 0, distance)), SIZE, fov=fov, far_clip=1000.0), ground(rng)]
    things += clutter(rng, side) + [window(rng)] * (rng.random() < 0.4)
    radius = float(rng.uniform(0.25, 0.55))
    x, y = side * rng.uniform(0.8, 1.8 - radius), rng.uniform(-1, 1) * (1.15 - radius)
    if has_sphere:
        z, support = support_of(rng, x, y, radius)
        things += [
            *support,
            shape("sphere", place((radius,) * 3, at=(x, y, z)), sphere_material(rng)),
        ]
    else:
        things.append(ornament(rng, [ring, letter, coin, boss][seed % 4], (x, y), radius, "false"))
    directions = spiral(int(rng.integers(12, 20)), rng.uniform(12, 30))
    Path(folder).mkdir(exist_ok=True)
    for i, direction in enumerate(directions):
        scene = write_scene(*things, lamp(direction, float(rng.uniform(2.5, 5))), depth=3)
        linear = picture("render", scene, "--spp", 8)[..., :3].clip(0, 1)
        codes = 255 * linear ** (1 / 2.2) + rng.normal(0, 1, linear.shape)
        write_png(f"{folder}/{i:02}.png", np.round(codes).clip(0, 255))
    return directions, fov
