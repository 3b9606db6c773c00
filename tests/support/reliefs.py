"""Carved plaques, photographed from +Z under one lamp at a time."""

from pathlib import Path

import numpy as np

from support.images import psnr, read_exr, write_exr
from support.photographed import degrees_between, under
from support.program import lumat, picture
from support.scenes import bitmap, bsdf, camera, emitter, look, shape, triple, write_scene

DISTANCE = 60


def smooth_step(x, width):
    return 1 / (1 + np.exp(-np.clip(4 * x / width, -60, 60)))


def rosette(x, y):
    r, angle = np.hypot(x, y), np.arctan2(y, x)
    petals = smooth_step(0.52 + 0.16 * np.cos(7 * angle) - r, 0.14) * (0.05 + 0.06 * r)
    return petals + 0.09 * np.exp(-((r / 0.16) ** 2)) + 0.04 * np.exp(-(((r - 0.86) / 0.06) ** 2))


def coin(x, y):
    r, angle = np.hypot(x, y), np.arctan2(y, x)
    beads = np.exp(-(((r - 0.72) / 0.06) ** 2)) * (1 + np.cos(18 * angle)) / 2
    head = np.exp(-((x / 0.34) ** 2) - (y / 0.44) ** 2) * (1 + 0.12 * np.sin(17 * x + 9 * y))
    return 0.05 * smooth_step(0.9 - r, 0.08) + 0.035 * beads + 0.16 * head


def tablet(x, y):
    rng = np.random.default_rng(4)
    height = 0.12 * np.cos(1.3 * x) * np.cos(1.3 * y)
    for u, v, angle in rng.uniform((-0.9, -0.9, 0), (0.9, 0.9, np.pi), (26, 3)):
        along = (x - u) * np.cos(angle) + (y - v) * np.sin(angle)
        across = (y - v) * np.cos(angle) - (x - u) * np.sin(angle)
        height -= 0.04 * np.exp(-((along / 0.2) ** 2) - (across / 0.05) ** 2)
    return height


def paint(name):
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    pattern = smooth_step(np.sin(5 * x + 1) * np.cos(4 * y), 0.3)[..., None]
    colours = pattern * np.array([0.6, 0.42, 0.25]) + (1 - pattern) * np.array([0.2, 0.3, 0.42])
    return bitmap(name, write_exr("paint.exr", colours))


def matte():
    return bsdf("diffuse", paint("reflectance"))


def glossy():
    return bsdf("roughplastic", paint("diffuse_reflectance"), alpha=0.15, distribution="ggx")


def mixed():
    """Gilding on clay."""
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    gilding = write_exr("gilding.exr", smooth_step(np.sin(3 * x - 2 * y), 0.1))
    gold = bsdf("roughconductor", material="Au", alpha=0.3, distribution="ggx")
    return bsdf("blendbsdf", bitmap("weight", gilding, raw=True), matte(), gold)


RELIEFS = {"matte": (rosette, matte), "glossy": (coin, glossy), "mixed": (tablet, mixed)}


def normals_of(height, x, y, step=1e-4):
    slopes = [height(x - step, y) - height(x + step, y), height(x, y - step) - height(x, y + step)]
    normals = np.stack([*slopes, np.full_like(x, 2 * step)], -1)
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True)


def true_normals(name, side):
    y, x = (np.indices((side, side)) + 0.5) * 2 / side - 1
    return normals_of(RELIEFS[name][0], x, -y)


def write_mesh(height, grid=240):
    y, x = (axis.ravel() for axis in np.mgrid[-1.1 : 1.1 : grid * 1j, -1.1 : 1.1 : grid * 1j])
    uv = np.stack([x, y], -1) / 2.2 + 0.5
    vertices = np.column_stack([x, y, height(x, y), normals_of(height, x, y), uv])
    a = np.arange(grid * grid).reshape(grid, grid)[:-1, :-1].ravel()
    faces = np.zeros(2 * len(a), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"] = 3
    faces["corners"] = np.c_[a, a + 1, a + grid + 1, a, a + grid + 1, a + grid].reshape(-1, 3)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(x)}"]
    header += [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz", "u", "v")]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    start = "\n".join([*header, "end_header\n"]).encode()
    Path("relief.ply").write_bytes(start + vertices.astype("<f4").tobytes() + faces.tobytes())
    return "relief.ply"


def spiral(count, lowest):
    """Even directions, down to that many degrees above the plaque."""
    z = 1 - (np.arange(count) + 0.5) / count * (1 - np.sin(np.radians(lowest)))
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z], -1)


DOME = spiral(49, 10)


def other_lights(count=20):
    """At random, within the dome."""
    rng = np.random.default_rng(1)
    z, angle = rng.uniform((0.36, 0), (1, 2 * np.pi), (count, 2)).T
    return np.stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z], -1)


def lamp(direction, irradiance=1.0):
    towards = f'<vector name="direction" value="{triple(-np.asarray(direction))}"/>'
    return emitter("directional", towards, irradiance=irradiance)


def photograph(name, directions, side=128, spp=16):
    """A linear picture for each direction."""
    height, material = RELIEFS[name]
    fov = float(np.degrees(2 * np.arctan(1 / DISTANCE)))
    things = [
        camera(look((0, 0, DISTANCE)), (side, side), fov=fov),
        shape("ply", material(), filename=write_mesh(height)),
    ]
    scenes = (write_scene(*things, lamp(direction), depth=3) for direction in directions)
    return np.stack([picture("render", scene, "--spp", spp)[..., :3] for scene in scenes])


def write_set(photographs, directions, path="set.lp"):
    lines = [
        f"{write_exr(f'photograph {i}.exr', pixels)} {x} {y} {z}"
        for i, (pixels, (x, y, z)) in enumerate(zip(photographs, directions, strict=True))
    ]
    Path(path).write_text("\n".join([str(len(lines)), *lines]))
    return path


def hemispherical_harmonics(directions):
    """Sixteen functions that span those of Gautron et al. 2004, to third order."""
    t, angle = 2 * directions[:, 2] - 1, np.arctan2(directions[:, 1], directions[:, 0])
    terms = [
        t**power * (1 - t**2) ** (m / 2) * wave(m * angle)
        for m in range(4)
        for power in range(4 - m)
        for wave in ([np.cos, np.sin] if m else [np.cos])
    ]
    return np.stack(terms, -1)


def judge(name, side, spp):
    """Under the other lights, the PSNR of the prediction, the blend and harmonics. Then the mean
    error of the normals in degrees."""
    others = other_lights()
    pictures = photograph(name, np.concatenate([DOME, others]), side, spp)
    taken, truths = pictures[: len(DOME)], pictures[len(DOME) :]
    lumat("import", write_set(taken, DOME), "-o", "S.lmt")
    mixtures = hemispherical_harmonics(others) @ np.linalg.pinv(hemispherical_harmonics(DOME))
    scores = [
        [psnr(under("S.lmt", light, *flags), truth) for flags in ([], ["--dome-only"])]
        + [psnr(np.tensordot(mixture, taken, 1), truth)]
        for light, mixture, truth in zip(others, mixtures, truths, strict=True)
    ]
    lumat("export", "S.lmt", "--to", "normals", "-o", "normals")
    errors = degrees_between(read_exr("normals/normals.exr"), true_normals(name, side))
    return *np.mean(scores, axis=0), errors.mean()


def shaded_surface(size=(56, 40)):
    """The coin's normals, and an albedo."""
    y, x = np.mgrid[0.9 : -0.9 : size[1] * 1j, -0.9 : 0.9 : size[0] * 1j]
    albedo = np.stack([0.5 + 0.2 * np.sin(9 * x), 0.4 + 0.2 * y, np.full_like(x, 0.3)], -1)
    return normals_of(coin, x, y), albedo


def shade(directions, size=(56, 40)):
    """Quick photographs of that surface, with a Blinn-Phong highlight and no cast shadows."""
    normals, albedo = shaded_surface(size)
    pictures = []
    for light in np.asarray(directions):
        half = light + np.array([0, 0, 1])
        highlight = 0.4 * np.maximum(normals @ half / np.linalg.norm(half), 0) ** 60
        pictures.append(
            np.maximum(normals @ light, 0)[..., None] * (albedo / np.pi + highlight[..., None])
        )
    return np.stack(pictures)
