"""NumPy arrays to and from the library."""

from collections.abc import Sequence
from ctypes import POINTER, addressof, byref, c_float, c_size_t
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lumat_binding import LIBRARY, PLAIN, Handle, Settings, UsageError, make
from lumat_binding.c import Position, Rect, Size

Floats = NDArray[np.float32]
Pixels = tuple[int, int]
"""Width and height."""
Box = tuple[int, int, int, int]
"""x, y, width and height, from the top left."""


def whole(name: str, number: int, least: int = 0) -> int:
    """ctypes would wrap a number that does not fit."""
    if not least <= number < 2**31:
        raise UsageError(f"{name} cannot be {number}")
    return number


def size_of(pixels: Pixels | None) -> Size:
    return Size(*(whole("a side", side) for side in pixels or (0, 0)))


def rect_of(box: Box | None) -> Rect:
    if box is not None and (len(box) != 4 or min(box[2:]) < 1):
        raise UsageError(f"a window or crop is x, y, width and height, not {box}")
    return Rect(*(whole("a corner or side", number) for number in box or ()))


def position_of(xyz: Sequence[float]) -> Position:
    if len(xyz) != 3:
        raise UsageError(f"a position or direction has 3 numbers, not {len(xyz)}")
    return Position(tuple(xyz))


def data_of(array: NDArray[Any]) -> object:
    return array.ctypes.data_as(POINTER(np.ctypeslib.as_ctypes_type(array.dtype)))


def view_of(image: Handle) -> Floats:
    """The image's own pixels. The array keeps the image alive."""
    size = LIBRARY.lumat_image_size(image)
    shape = size.height, size.width, LIBRARY.lumat_image_channels(image)
    address = addressof(LIBRARY.lumat_image_pixels(image).contents)
    memory: Any = (c_float * prod(shape)).from_address(address)
    memory.image = image
    return np.frombuffer(memory, np.float32).reshape(shape)


def real_floats(values: ArrayLike) -> Floats:
    array = np.asarray(values)
    if np.iscomplexobj(array):
        raise UsageError("light is real, and only the products with T take complex numbers")
    return array.astype(np.float32, copy=False)


def image_of(picture: ArrayLike) -> Handle:
    """(height, width) is grey. The values are linear, whatever their type."""
    array = real_floats(picture)
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise UsageError(
            f"a picture is (height, width) or (height, width, 3 or 4), not {array.shape}"
        )
    if not np.isfinite(array).all():
        raise UsageError("the picture has NaN or infinite values")
    height, width, channels = array.shape
    image = make("image", "image_new", size_of((width, height)), max(channels, 3))
    view_of(image)[:] = array
    return image


def optional_image(picture: ArrayLike | None) -> Handle | None:
    return None if picture is None else image_of(picture)


def picture_from(name: str, *args: object, settings: Settings = PLAIN) -> Floats:
    """Calls a function whose last argument receives an image."""
    image = make("image", name, *args, settings=settings)
    return view_of(image).copy()


def rgb_values(values: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Grey or RGB values of this shape, or the same with their pixels in one row, as RGB."""
    array, count = real_floats(values), int(np.prod(shape))
    if not np.isfinite(array).all():
        raise UsageError("the array has NaN or infinite values")
    if array.shape in (shape, (count,)):
        return array.reshape(count, 1).repeat(3, axis=1)
    if array.shape in ((*shape, 3), (count, 3)):
        return np.ascontiguousarray(array)
    raise UsageError(f"the array must be {shape} or {(*shape, 3)}, not {array.shape}")


def arrays_of(layers: Handle) -> dict[str, Floats]:
    """The layers by name, with the picture as "picture"."""
    count = c_size_t()
    found = {"picture": view_of(Handle("image", LIBRARY.lumat_layers_picture(layers), layers))}
    for layer in LIBRARY.lumat_layers_list(layers, byref(count))[: count.value]:
        pixels = view_of(Handle("image", layer.image, layers))
        found[layer.name.decode()] = pixels[..., : len(layer.channels)]
    return {name: pixels.copy() for name, pixels in found.items()}
