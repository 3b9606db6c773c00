"""Variations on projector-box."""

from pathlib import Path

import numpy as np
from scipy.ndimage import zoom

from harness import PROJECTOR_BOX, write_exr


def variation(path: str, old: str, new: str) -> str:
    text = PROJECTOR_BOX.read_text().replace("white.png", str(PROJECTOR_BOX.with_name("white.png")))
    assert old in text
    Path(path).write_text(text.replace(old, new))
    return path


def textured_box() -> str:
    """Its white surfaces have blotches of colour at several scales, crossed by dark lines."""
    random = np.random.default_rng(0)
    layers = [zoom(random.random((n, n, 3)), (256 / n, 256 / n, 1), order=0) for n in (4, 16, 64)]
    paint = 0.1 + 0.8 * np.mean(layers, axis=0)
    paint[::32] = paint[:, ::32] = 0.05
    texture = (
        '<texture type="bitmap" name="reflectance">'
        f'<string name="filename" value="{write_exr("paint.exr", paint)}"/></texture>'
    )
    return variation("textured.xml", '<rgb name="reflectance" value="0.73, 0.73, 0.73"/>', texture)


def box_in_a_lit_room() -> str:
    sky = '<emitter type="constant"><rgb name="radiance" value="0.1, 0.09, 0.07"/></emitter>'
    return variation("lit-room.xml", "</scene>", sky + "</scene>")
