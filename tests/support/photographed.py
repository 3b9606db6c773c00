"""Sets of one-light photographs, and how well each is predicted from the others."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

from support.images import from_srgb
from support.program import lumat, picture
from support.rooms import commas

AS_SHOT = "--strengths", "equal", "--lamp-distance", "far"


def read_lights(light_file):
    """Each photograph's path, and the unit directions."""
    entries = [line.rsplit(maxsplit=3) for line in Path(light_file).read_text().splitlines()[1:]]
    directions = np.array([entry[1:] for entry in entries], float)
    paths = [Path(light_file).parent / entry[0] for entry in entries]
    return paths, directions / np.linalg.norm(directions, axis=1, keepdims=True)


def read_photograph(path):
    return from_srgb(np.arange(256) / 255)[np.array(Image.open(path).convert("RGB"))]


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, -1)))


def inside_the_others(directions):
    rim = ConvexHull(directions[:, :2] / directions[:, 2:]).vertices
    return np.delete(np.arange(len(directions)), rim)


def under(stage, direction, *flags):
    return picture("relight", stage, "--light", commas(direction), *flags)[..., :3]


def import_all_but(left_out, paths, directions, *flags):
    lines = [f"{path} {commas(d)}" for path, d in zip(paths, directions, strict=True)]
    Path("rest.lp").write_text("\n".join(lines[:left_out] + lines[left_out + 1 :]))
    lumat("import", "rest.lp", *flags, "-o", "rest.lmt")
    return "rest.lmt"
