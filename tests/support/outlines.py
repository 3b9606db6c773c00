"""What a scene covers of its picture."""

import numpy as np

from support.program import picture


def alpha_of(scene, *flags, frame=None, size="64x64"):
    moment = [] if frame is None else ["--frames", f"{frame}-{frame}"]
    return picture(
        "render", scene, "--light", "0,0,1", "--size", size, "--spp", 16, *moment, *flags
    )[..., 3]


def overlap(a, b):
    return np.minimum(a, b).sum() / np.maximum(a, b).sum()


def middle_and_area(alpha, span=8):
    """x and y of its centre, and its area, where the picture is `span` wide about the origin."""
    rows, columns = np.indices(alpha.shape) + 0.5
    pitch, total = span / alpha.shape[1], alpha.sum()
    x, y = (columns * alpha).sum() / total, (rows * alpha).sum() / total
    return (x - alpha.shape[1] / 2) * pitch, (alpha.shape[0] / 2 - y) * pitch, total * pitch**2
