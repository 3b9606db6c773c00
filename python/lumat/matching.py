"""Relighting in reverse: a stage and a picture make a lighting."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import POINTER, byref, c_double
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import image_of, optional_image, position_of, whole
from lumat.lighting import Lighting, Set
from lumat.transport import Transport
from lumat_binding import FilePath, UsageError, c, call

FIND_SKY, FIND_TURN, FIND_CHANGE = range(3)  # lumat_find


class Match(NamedTuple):
    """`error` is the share of the target's light that is unexplained, apart from noise. `psnr`
    includes that noise. `used` is the share of the subject that counted, and `shift` is how far
    right and down it lies in the target."""

    lighting: Lighting
    error: float
    psnr: float
    used: float
    shift: tuple[int, int]


def match(
    stage: Transport,
    target: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    env: ArrayLike | FilePath | Set | None = None,
    at: Sequence[float] | None = None,
    lighting: Lighting | None = None,
    lamps: int = 0,
) -> Match:
    """As `lumat match`. It finds the turn and colour of `env`, or the smallest change to
    `lighting`, or else a sky as the new lighting's `fill`. `at` is for an `env` that is a Set."""
    if lighting is not None and (env is not None or at is not None):
        raise UsageError("give only one of env and lighting")
    find = FIND_CHANGE if lighting is not None else FIND_SKY if env is None else FIND_TURN
    start = lighting or Lighting(env, at=at)
    T, handle = stage._lit_by(start)
    shown = optional_image(None if mask is None else np.asarray(mask, np.float32))
    options = c.MatchOptions(find, whole("lamps", lamps), shown and shown.address)
    result = c.MatchResult()
    call("match", T, image_of(target), byref(options), handle, byref(result))
    right, down = result.shift
    return Match(start._changed_to(handle), result.error, result.psnr, result.used, (right, down))


def paint(
    stage: Transport,
    lighting: Lighting,
    points: ArrayLike,
    radius: float,
    *,
    keep: float = 1,
    colour: Sequence[float] = (0, 0, 0),
) -> Lighting:
    """The nearest lighting under which a stroke becomes `keep` times itself, plus `colour`. The
    stroke's (x, y) points and its radius are in pixels."""
    path = np.array(points, np.float64, ndmin=2, order="C")
    if path.shape[1:] != (2,):
        raise UsageError(f"a stroke is a list of (x, y), but its shape is {path.shape}")
    address = path.ctypes.data_as(POINTER(c_double))
    T, handle = stage._lit_by(lighting)
    call(
        "paint",
        T,
        byref(c.Stroke(address, len(path), radius, keep, position_of(colour).at)),
        handle,
    )
    return lighting._changed_to(handle)


def highlight_direction(stage: Transport, x: float, y: float) -> tuple[float, ...]:
    """Where a fixed lamp must be for its highlight to lie at this point of the picture."""
    direction = (c_double * 3)()
    call("highlight_direction", stage.handle, x, y, direction)
    return tuple(direction)
