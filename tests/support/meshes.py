"""A small lumpy ball, written in each mesh format, and ways to look at a mesh file."""

import numpy as np

from support.images import write_exr
from support.program import lumat, picture


def lumpy_ball(rings=8, segments=12):
    """Positions, normals, texture coordinates and triangles."""
    v, u = (np.indices((rings + 1, segments + 1)) / [[[rings]], [[segments]]]).reshape(2, -1)
    theta, phi = np.pi * (0.03 + 0.94 * v), 2 * np.pi * u
    normals = np.stack([np.sin(theta) * np.cos(phi), np.cos(theta), np.sin(theta) * np.sin(phi)], 1)
    positions = normals * (0.7 + 0.08 * np.sin(3 * phi) * np.sin(theta))[:, None] + [0, 0.8, 0]
    corners = [r * (segments + 1) + s for r in range(rings) for s in range(segments)]
    below = segments + 1
    triangles = [
        t for a in corners for t in ([a, a + 1, a + below], [a + 1, a + below + 1, a + below])
    ]
    return positions, normals, np.stack([u, v], 1), np.array(triangles)


def rows(prefix, values):
    return [prefix + " ".join(f"{x:.6g}" for x in row) for row in values]


def write_obj(path, with_normals=True, preamble=()):
    positions, normals, uvs, triangles = lumpy_ball()
    corner = "{0}/{0}/{0}" if with_normals else "{0}/{0}"
    faces = ["f " + " ".join(corner.format(i + 1) for i in t) for t in triangles]
    lines = [*preamble, *rows("v ", positions), *rows("vt ", uvs)]
    lines += rows("vn ", normals) if with_normals else []
    with open(path, "w") as file:
        file.write("\n".join(lines + faces) + "\n")
    return path


def write_ply(path, binary=True):
    positions, normals, uvs, triangles = lumpy_ball()
    vertices = np.hstack([positions, normals, uvs])
    header = [
        "ply",
        f"format {'binary_little_endian' if binary else 'ascii'} 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {name}" for name in ["x", "y", "z", "nx", "ny", "nz", "u", "v"]),
        f"element face {len(triangles)}",
        "property list uchar int vertex_indices",
        "end_header",
    ]
    if binary:
        body = vertices.astype("<f4").tobytes() + b"".join(
            b"\3" + t.astype("<i4").tobytes() for t in triangles
        )
    else:
        body = ("\n".join(rows("", vertices) + rows("3 ", triangles)) + "\n").encode()
    with open(path, "wb") as file:
        file.write("\n".join(header).encode() + b"\n" + body)
    return path


def render(mesh, *flags, spp=64):
    """A picture of 32x32 in which the square from -1 to 1 in x and y fills the middle 16x16."""
    view = "--eye", "0,0,100", "--fov", 2 * np.degrees(np.arctan(0.02))
    return picture("render", mesh, "--size", "32x32", "--spp", spp, *view, *flags)[..., :3]


def middle(image):
    return image[10:22, 10:22].mean(axis=(0, 1))


def quadrants(image):
    """The mean colours well inside that square's quarters, as a 2x2 image."""
    spans = slice(10, 14), slice(18, 22)
    return np.array([[image[y, x].mean(axis=(0, 1)) for x in spans] for y in spans])


def warnings(mesh):
    return lumat("render", mesh, "--size", "4x4", "--spp", 1, "-o", "picture.exr").stderr


def light_from_above():
    return "--env", write_exr("above.exr", np.repeat([[2.0], [0.0]], 8, axis=0) * np.ones(32))


RED, GREEN, BLUE, WHITE = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)], float)
FOUR_COLOURS = np.array([[RED, GREEN], [BLUE, WHITE]])
FOUR_CODES = 255 * np.kron(FOUR_COLOURS, np.ones((8, 8, 1)))
