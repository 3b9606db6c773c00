"""The ways to make a T. Each writes `path` and opens it. With no path, the file is temporary."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, POINTER, byref, c_bool, c_char_p, c_size_t, c_void_p
from math import inf
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from lumat._arrays import Box, Floats, Pixels, image_of, rect_of, size_of, view_of, whole
from lumat.scenes import Scene, opened, sampling
from lumat.transport import Transport
from lumat_binding import (
    PLAIN,
    FilePath,
    Handle,
    LumatError,
    Settings,
    UsageError,
    call,
    encoded,
    make,
)
from lumat_binding.c import (
    AcquireOptions,
    CaptureOptions,
    DeviceOptions,
    ImportOptions,
    StageOptions,
)

RIGS = {"matrix": "rig_of_traced_scene", "render": "rig_of_rendered_scene"}


def written(
    path: FilePath | None, name: str, *args: object, settings: Settings = PLAIN
) -> Transport:
    if path is None:
        folder = Path(tempfile.mkdtemp(prefix="lumat-"))
        transport = None
        try:
            return (transport := written(folder / "T.lmt", name, *args, settings=settings))
        finally:  # An open file outlives its name. An error names the photographs that it keeps.
            if transport or not any(folder.glob("*.photos")):
                shutil.rmtree(folder)
    call(name, *args, encoded(path), settings=settings._replace(output=path))
    return Transport(path)


def acquiring(
    method: str,
    threshold: float,
    photographs: int,
    window: Box | None,
    crop: Box | None,
    bin: int,
    brackets: int,
    strict: bool,
) -> AcquireOptions:
    return AcquireOptions(
        encoded(method),
        threshold,
        photographs=whole("photographs", photographs),
        window=rect_of(window),
        crop=rect_of(crop),
        bin=whole("bin", bin, 1),
        brackets=whole("brackets", brackets, 1),
        no_strict=not strict,
    )


def capture(
    scene: Scene | FilePath,
    path: FilePath | None = None,
    *,
    method: str = "trace",
    camera: Pixels | None = None,
    projector: Pixels | None = None,
    rig: str = "matrix",
    noise: float = 0,
    black_level: float = 0,
    clip: float = 0,
    bits: int = 0,
    defocus: float = 0,
    blur: float = 0,
    room_light: float = 0,
    flicker: float = 0,
    ghost: float = 0,
    tone: bool = False,
    threshold: float = 0,
    photographs: int = 0,
    window: Box | None = None,
    crop: Box | None = None,
    bin: int = 1,
    brackets: int = 1,
    strict: bool = True,
    spp: int = 0,
    seed: int = 0,
    max_depth: int = 0,
) -> Transport:
    """A simulated projector's T, as `lumat capture SCENE`."""
    world = opened(scene, path)
    options = CaptureOptions(sampling(spp, seed, max_depth), size_of(camera), size_of(projector))
    if rig not in RIGS:
        raise UsageError(f'the rig is "matrix" or "render", not {rig!r}')
    spoiling = defocus, blur, room_light, flicker, ghost, tone
    if method == "trace":
        asked = noise, black_level, clip, bits, threshold, photographs, window, crop, not strict
        if any(asked) or any(spoiling) or (rig, bin, brackets) != ("matrix", 1, 1):
            raise UsageError('"trace" takes no photographs, so it has no rig, faults or threshold')
        return written(path, "capture", world, byref(options))
    plan = acquiring(method, threshold, photographs, window, crop, bin, brackets, strict)
    faults = DeviceOptions(noise, black_level, clip, whole("bits", bits), seed, *spoiling)
    simulated = make("rig", RIGS[rig], world, byref(options), byref(faults))
    return written(path, "acquire", simulated, byref(plan))


def measure(
    rig: Callable[[Floats], ArrayLike],
    path: FilePath | None = None,
    *,
    projector: Pixels,
    method: str = "robust",
    threshold: float = 0,
    camera_fov: float = 0,
    projector_fov: float = 0,
    photographs: int = 0,
    window: Box | None = None,
    crop: Box | None = None,
    bin: int = 1,
    brackets: int = 1,
    strict: bool = True,
    photos: FilePath | None = None,
    keep_photos: bool = False,
    retakes: int = 0,
) -> Transport:
    """T from photographs. `rig` shows a pattern, and returns a photograph in linear light.
    With brackets, it is called once for each exposure, in a row.

    The photographs are saved until a T that passed its check is stored. Those that the folder
    `photos` already holds are not taken again."""
    raised: list[BaseException] = []

    def shoot(_: None, pattern: int, result: list[int | None]) -> bool:
        try:
            photograph = image_of(rig(view_of(Handle("image", pattern, owner=rig)).copy()))
        except BaseException as error:
            raised.append(error)
            return False
        photograph.freeing.detach()  # The library frees it.
        result[0] = photograph.address
        return True

    callback = CFUNCTYPE(c_bool, c_void_p, c_void_p, POINTER(c_void_p))(shoot)
    handle = make("rig", "rig_of_function", size_of(projector), callback, None)
    options = acquiring(method, threshold, photographs, window, crop, bin, brackets, strict)
    options.camera_fov, options.projector_fov = camera_fov, projector_fov
    options.photos, options.keep_photos = None if photos is None else encoded(photos), keep_photos
    options.retakes = whole("retakes", retakes)
    try:
        return written(path, "acquire", handle, byref(options))
    except LumatError:
        if not raised:
            raise
    raise raised[0]


def stage(
    scene: Scene | FilePath,
    path: FilePath | None = None,
    *,
    size: Pixels | None = None,
    lights: int = 162,
    soft: bool = False,
    denoise: bool = True,
    dome_only: bool = False,
    passes: bool = False,
    psnr: float = 0,
    spp: int = 0,
    seed: int = 0,
    max_depth: int = 0,
) -> Transport:
    """A virtual light stage, as `lumat stage`. A `psnr` above 0 writes it compressed."""
    options = StageOptions(
        sampling(spp, seed, max_depth),
        size_of(size),
        whole("lights", lights),
        soft,
        psnr=psnr,
        no_denoise=not denoise,
        dome_only=dome_only,
        passes=passes,
    )
    return written(path, "stage", opened(scene, path), byref(options))


def import_stage(
    light_file: FilePath,
    path: FilePath | None = None,
    *,
    linear: bool = False,
    fov: float = 0,
    crop: Box | None = None,
    bin: int = 1,
    strengths: FilePath | None = None,
    lamp_distance: float | Literal["far"] = 0,
    flat: FilePath | None = None,
    width: float = 0,
    colour_space: str = "rec709",
    untagged: str | None = None,
    layer: str | None = None,
    ignore_exif: bool = False,
) -> Transport:
    """Photographs with their .lp file or a sphere, as `lumat import`. `strengths` is a file or
    "equal". The result's `lamps` has what was corrected."""
    options = ImportOptions(
        linear,
        fov,
        crop=rect_of(crop),
        bin=whole("bin", bin, 1),
        equal_strengths=strengths == "equal",
        strengths=None if strengths is None or strengths == "equal" else encoded(strengths),
        flat=None if flat is None else encoded(flat),
        lamp_distance=inf if lamp_distance == "far" else lamp_distance,
        width=width,
    )
    settings = Settings(colour_space, untagged, layer, ignore_exif=ignore_exif)
    return written(path, "import", encoded(light_file), byref(options), settings=settings)


def merge(parts: Sequence[FilePath], path: FilePath | None = None) -> Transport:
    """Shards, as `lumat merge`."""
    names = (c_char_p * len(parts))(*map(encoded, parts))
    return written(path, "merge", names, c_size_t(len(parts)))
