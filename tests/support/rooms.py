"""Panoramas of box rooms, worked out with NumPy."""

import numpy as np

from support.images import latlong_directions, texel_solid_angles

BOX = "box:6,3,8"


def commas(position):
    return ",".join(map(str, position))


def wall_points(eye, width):
    """Where the room's walls meet the rays through the texels' centres."""
    d = latlong_directions(width, width // 2)
    bound = np.where(d > 0, (3, 3, 4), (-3, 0, -4))
    return eye + d * ((bound - eye) / d).min(axis=2, keepdims=True)


def painted_room(eye, width=256):
    """The walls have smooth colours, which are the same from everywhere."""
    return 1 + 0.8 * np.sin(wall_points(np.array(eye), width) @ [[1, 0, 2], [2, 1, 0], [0, 1, 1]])


def flux(panorama):
    """Radiance times solid angle, in each texel's red."""
    height, width = panorama.shape[:2]
    return panorama[..., 0] * texel_solid_angles(width, height)


def write_quads(path, *quads):
    lines = [f"v {x} {y} {z}" for quad in quads for x, y, z in quad]
    lines += [f"f {k + 1} {k + 2} {k + 3} {k + 4}" for k in range(0, 4 * len(quads), 4)]
    with open(path, "w") as file:
        file.write("\n".join(lines) + "\n")
    return path


def upright(left, right, bottom, top, z):
    return [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]


def room_quads():
    sides = [[(x, 0, -4), (x, 0, 4), (x, 3, 4), (x, 3, -4)] for x in (-3, 3)]
    levels = [[(-3, y, -4), (3, y, -4), (3, y, 4), (-3, y, 4)] for y in (0, 3)]
    return [*sides, *levels, upright(-3, 3, 0, 3, -4), upright(-3, 3, 0, 3, 4)]
