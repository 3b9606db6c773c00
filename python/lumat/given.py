"""A T from the user's own arrays. As in `making`, the file is temporary if it has no path."""

from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import Pixels, data_of, image_of, real_floats, size_of
from lumat.making import written
from lumat.transport import Transport
from lumat_binding import FilePath, Settings, UsageError
from lumat_binding.c import ImportOptions, Matrix


def from_matrix(
    matrix: Any,
    path: FilePath | None = None,
    *,
    camera: Pixels,
    projector: Pixels,
    colour_space: str = "rec709",
) -> Transport:
    """A projector's T, with a row for each camera pixel and a column for each projector pixel.
    It is an array, with a last axis of 3 if it is RGB, or one or three of SciPy's sparse ones."""
    shape = prod(camera), prod(projector)
    channels = matrix if isinstance(matrix, list | tuple) else [matrix]
    given = Matrix(size_of(camera), size_of(projector))
    if len(channels) in (1, 3) and all(hasattr(channel, "tocsr") for channel in channels):
        from lumat import _scipy

        values, starts, indices = _scipy.compressed_rows(channels, shape)
        given.starts, given.indices = data_of(starts), data_of(indices)
    else:
        array = real_floats(matrix)
        if array.shape not in (shape, (*shape, 3)):
            raise UsageError(f"the matrix must be {shape} or {(*shape, 3)}, not {array.shape}")
        values = np.ascontiguousarray(np.broadcast_to(array.reshape(*shape, -1), (*shape, 3)))
    given.values = data_of(values)
    return written(path, "write_matrix", byref(given), settings=Settings(colour_space))


def from_basis(
    images: Sequence[ArrayLike],
    directions: ArrayLike,
    path: FilePath | None = None,
    *,
    calibrated: bool = True,
    fov: float = 0,
    colour_space: str = "rec709",
) -> Transport:
    """A stage whose columns are these images. Their lights' directions have x right, y up and z
    toward the camera. With `calibrated=False`, each is a photograph under irradiance 1 instead."""
    vectors = np.ascontiguousarray(directions, np.float64)
    if vectors.shape != (len(images), 3):
        raise UsageError(f"the directions must be {(len(images), 3)}, not {vectors.shape}")
    handles = [image_of(image) for image in images]
    return written(
        path,
        "import_images",
        (c_void_p * len(handles))(*(handle.address for handle in handles)),
        data_of(vectors),
        c_size_t(len(handles)),
        byref(
            ImportOptions(
                fov=fov, calibrated=calibrated, equal_strengths=True, lamp_distance=np.inf
            )
        ),
        settings=Settings(colour_space),
    )
