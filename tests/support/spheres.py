"""A glossy sphere beside a glossy subject on a table, photographed from above."""

from pathlib import Path

import numpy as np

from support.images import write_exr, write_png
from support.program import lumat
from support.reliefs import coin, glossy, lamp, write_mesh
from support.scenes import bitmap, bsdf, camera, look, place, shape, write_scene

HALF_WIDTH, RADIUS = 2.0, 0.2

SPHERES = {
    "black": bsdf("roughplastic", diffuse_reflectance=(0.01, 0.01, 0.01), alpha=0.03),
    "chrome": bsdf("roughconductor", material="Cr", alpha=0.03),
    "mirror": bsdf("roughconductor", alpha=0.03),
}


def table(half_side, cloth):
    weave = (
        np.random.default_rng(2).uniform(0.15, 0.45, (96, 96)) if cloth else np.full((2, 2), 0.3)
    )
    surface = bsdf("diffuse", bitmap("reflectance", write_exr("cloth.exr", weave)))
    return shape("rectangle", place((half_side, half_side, 1)), surface)


def photograph_sphere(
    folder, material, directions, *, at=(1.45, 0.7), distance=400, half_side=3, cloth=False
):
    """Writes PNGs, and returns the camera's field of view."""
    fov = float(np.degrees(2 * np.arctan(HALF_WIDTH / distance)))
    things = [
        camera(look((0, 0, distance)), (400, 280), fov=fov, far_clip=1000.0),
        table(half_side, cloth),
        shape("ply", place(at=(-0.5, 0, 0.02)), glossy(), filename=write_mesh(coin, 80)),
        shape("sphere", place((RADIUS,) * 3, at=(*at, RADIUS)), SPHERES[material]),
    ]
    Path(folder).mkdir(exist_ok=True)
    for i, direction in enumerate(directions):
        scene = write_scene(*things, lamp(direction, 5.0), depth=3)
        lumat("render", scene, "--spp", 16, "-o", f"{folder}/shot {i + 1}.png")
    return fov


def draw_sphere(folder, directions, circle=(150.3, 61.6, 40), size=(220, 130)):
    """Quick PNGs of a dark ball before a wall. A photograph may have a list of directions."""
    y, x = (np.indices(size[::-1]) + 0.5 - np.reshape(circle[1::-1], (2, 1, 1))) / circle[2]
    cover = np.clip((1 - np.hypot(x, y)) * circle[2] + 0.5, 0, 1)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for i, lights in enumerate(directions):
        linear = (1 - cover) * (0.2 + 0.01 * i) + 0.01 * cover
        for half in np.reshape(lights, (-1, 3)) + np.array([0, 0, 1]):
            u, v, _ = half / np.linalg.norm(half)
            linear += 3 * np.exp(-((x - u) ** 2 + (y + v) ** 2) / 0.04**2)
        write_png(f"{folder}/shot {i + 1}.png", np.round(255 * np.minimum(linear, 1) ** (1 / 2.2)))
