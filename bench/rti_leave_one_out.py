"""Each photograph of the real sets, predicted from the others by lumat and by a PTM fit."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

from harness import DATA, Pixels, compare, lumat, row, table, write_exr


def linear(path: Path) -> Pixels:
    codes = np.array(Image.open(path).convert("RGB"), dtype=np.float64) / 255
    return np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)


def ptm_terms(directions: Pixels) -> Pixels:
    """Malzbender et al. 2001: a quadratic in the light's x and y, for each pixel and channel."""
    x, y = directions[:, 0], directions[:, 1]
    return np.stack([x * x, y * y, x * y, x, y, np.ones_like(x)], axis=-1)


table("Set", "Lights", "lumat", "PTM", "lumat, worst", "PTM, worst")
for light_file in DATA / "rti/icon/dirs.lp", DATA / "rti/cat/cat.lp":
    entries = [line.split() for line in light_file.read_text().splitlines()[1:]]
    paths = [light_file.parent / entry[0] for entry in entries]
    directions = np.array([entry[1:] for entry in entries], dtype=np.float64)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    photographs = np.stack([linear(path) for path in paths]).astype(np.float32)
    terms = ptm_terms(directions)

    scores = np.zeros((len(paths), 2))
    for left_out, path in enumerate(paths):
        rest = [i for i in range(len(paths)) if i != left_out]
        Path("rest.lp").write_text(
            "\n".join(" ".join([str(paths[i]), *entries[i][1:]]) for i in rest)
        )
        lumat("import", "rest.lp", "-o", "rest.lmt")
        lamp = ",".join(entries[left_out][1:])
        lumat("relight", "rest.lmt", "--light", lamp, "--quiet", "-o", "lumat.exr")
        mixture = np.zeros(len(paths), dtype=np.float32)
        mixture[rest] = terms[left_out] @ np.linalg.pinv(terms[rest])
        write_exr("ptm.exr", np.tensordot(mixture, photographs, 1).astype(np.float64))
        scores[left_out] = compare("lumat.exr", path)[0], compare("ptm.exr", path)[0]

    # A light lies inside the others' triangulation unless it is a corner of the rim.
    rim = ConvexHull(directions[:, :2] / directions[:, 2:]).vertices
    for kind, chosen in ("inside the others", np.delete(scores, rim, axis=0)), ("in all", scores):
        figures = [*chosen.mean(axis=0), *chosen.min(axis=0)]
        row(light_file.parent.name, f"{len(chosen)} {kind}", *(f"{x:.1f} dB" for x in figures))
