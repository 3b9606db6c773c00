"""Image files, and how far apart two pictures are."""

from ctypes import byref
from typing import NamedTuple

from numpy.typing import ArrayLike

from lumat._arrays import Floats, image_of, picture_from
from lumat._call import FilePath, call, encoded
from lumat._structs import CompareOptions, Comparison, WriteOptions


def read_image(path: FilePath) -> Floats:
    """EXR, HDR, PNG, JPEG or TIFF, as linear light."""
    return picture_from("image_read", encoded(path))


def write_image(
    path: FilePath, picture: ArrayLike, *, exposure: float = 0, half: bool = False
) -> None:
    """The extension gives the format. `exposure` is for PNG and JPEG, and `half` for EXR."""
    call("image_write", image_of(picture), encoded(path), byref(WriteOptions(exposure, half)))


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
