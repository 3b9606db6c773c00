"""Light directions from photographs of a glossy sphere."""

from collections.abc import Sequence
from ctypes import byref, c_double, c_void_p, pointer
from typing import NamedTuple

from lumat._arrays import Floats, view_of
from lumat_binding import FilePath, Handle, Settings, UsageError, call, encoded
from lumat_binding.c import SphereOptions


class Sphere(NamedTuple):
    """Its x, y and radius in pixels, and a picture of it and of each highlight."""

    circle: tuple[float, ...]
    sheet: Floats


def sphere_lights(
    folder: FilePath,
    light_file: FilePath,
    *,
    circle: Sequence[float] | None = None,
    fov: float = 0,
    linear: bool = False,
    ignore_exif: bool = False,
) -> Sphere:
    """Writes a .lp file, as `lumat dome --sphere`."""
    if circle is not None and len(circle) != 3:
        raise UsageError("a circle is x, y and a radius")
    given = None if circle is None else (c_double * 3)(*circle)
    found, made = (c_double * 3)(), c_void_p()
    options = SphereOptions(linear, fov, given, found, pointer(made))
    settings = Settings(ignore_exif=ignore_exif, output=light_file)
    try:
        call(
            "sphere_lights", encoded(folder), byref(options), encoded(light_file), settings=settings
        )
    finally:
        sheet = Handle("image", made.value) if made.value else None
    assert sheet is not None
    return Sphere(tuple(found), view_of(sheet).copy())
