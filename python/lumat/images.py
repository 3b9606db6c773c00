"""Image files, and how far apart two pictures are."""

from collections.abc import Sequence
from ctypes import byref, c_float
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import Floats, Pixels, image_of, picture_from, position_of, size_of
from lumat_binding import FilePath, Settings, UsageError, call, encoded
from lumat_binding.c import CompareOptions, Comparison, UnwrapOptions, WriteOptions

MAPPINGS = None, "latlong", "ball", "angular", "cube"


def read_image(
    path: FilePath,
    *,
    colour_space: str = "rec709",
    untagged: str | None = None,
    layer: str | None = None,
    ignore_exif: bool = False,
) -> Floats:
    """EXR, HDR, PNG, JPEG, TIFF or camera raw, as linear light in `colour_space`."""
    settings = Settings(colour_space, untagged, layer, ignore_exif=ignore_exif)
    return picture_from("image_read", encoded(path), settings=settings)


def panorama(
    picture: ArrayLike,
    mapping: str | None = None,
    *,
    rotate: float = 0,
    size: Pixels | None = None,
    circle: Sequence[float] | None = None,
    fov: float = 0,
) -> Floats:
    """As `lumat panorama`: a lat-long from a "ball", an "angular" map or a "cube" cross.
    `circle` is a ball's x, y and radius, and `fov` its camera's horizontal field of view."""
    if mapping not in MAPPINGS:
        raise UsageError(f"the mapping is one of {MAPPINGS[1:]}, not {mapping!r}")
    outline = None if circle is None else position_of(circle).at
    options = UnwrapOptions(MAPPINGS.index(mapping), rotate, size_of(size), outline, fov)
    return picture_from("unwrap", b"the picture", image_of(picture), byref(options))


def linear_light(picture: ArrayLike) -> ArrayLike:
    """Bytes and 16-bit words are sRGB codes with straight alpha, as image libraries have them."""
    codes = np.asarray(picture)
    if codes.dtype not in (np.uint8, np.uint16):
        return picture
    unit = codes / np.iinfo(codes.dtype).max
    light = np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)
    if codes.ndim == 3 and codes.shape[2] == 4:
        light = np.dstack([light[..., :3] * unit[..., 3:], unit[..., 3]])
    return np.asarray(light)


def write_image(
    path: FilePath,
    picture: ArrayLike,
    *,
    exposure: float = 0,
    half: bool = False,
    panorama: bool = False,
    view: str | None = None,
    colour_space: str | Sequence[float] = "rec709",
) -> None:
    """The extension gives the format. `exposure` and `view` are for PNG, JPEG and TIFF, and `half`
    for EXR. `colour_space` is the picture's own, as `T.colour_space` gives it. The TIFF of a
    `panorama` has floats, so that it keeps the lamps."""
    image, options = image_of(linear_light(picture)), WriteOptions(exposure, half, panorama)
    settings = Settings(colour_space if isinstance(colour_space, str) else None, view=view)
    if not isinstance(colour_space, str):
        if len(colour_space) != 8:
            raise UsageError(
                "a colour space is a name, or the x and y of red, green, blue and white"
            )
        call("image_tag", image, (c_float * 8)(*colour_space))
    call("image_check_opts", encoded(path), byref(options), settings=settings)
    call("image_write", image, encoded(path), byref(options), settings=settings)


class Likeness(NamedTuple):
    psnr: float
    energy: float


def compare(picture: ArrayLike, reference: ArrayLike, *, covered: bool = False) -> Likeness:
    """As `lumat compare`."""
    result = Comparison()
    call(
        "image_compare",
        image_of(picture),
        image_of(reference),
        byref(CompareOptions(covered)),
        byref(result),
    )
    return Likeness(result.psnr, result.energy)
