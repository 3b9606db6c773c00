"""The structs of include/lumat, field for field. `WriteOptions` is `lumat_write_opts`, and so on.

A test compiles C to check them against the headers.
"""

from collections.abc import Sequence
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_float,
    c_int32,
    c_size_t,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar


class Size(Structure):
    _fields_ = (("width", c_uint32), ("height", c_uint32))


class Rect(Structure):
    _fields_ = (("x", c_uint32), ("y", c_uint32), ("width", c_uint32), ("height", c_uint32))


class Position(Structure):
    _fields_ = (("at", c_double * 3),)


class Sampling(Structure):
    _fields_ = (("spp", c_uint32), ("seed", c_uint32), ("max_depth", c_int32))


class Shard(Structure):
    _fields_ = (("index", c_uint32), ("count", c_uint32))


class Ground(Structure):
    _fields_ = (("height", c_double), ("albedo", c_float * 3))


class Layer(Structure):
    _fields_ = (("name", c_char_p), ("image", c_void_p), ("channels", c_char_p))


class Sized(Structure):
    """A subclass's fields follow the size."""

    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("struct_size", c_size_t),)

    def __init__(self, *fields: object, **named: object) -> None:
        super().__init__(sizeof(self), *fields, **named)


class WriteOptions(Sized):
    _fields_ = (("exposure", c_float), ("half", c_bool), ("panorama", c_bool))


class Comparison(Sized):
    _fields_ = (("psnr", c_double), ("energy", c_double))


class CompareOptions(Sized):
    _fields_ = (("covered", c_bool), ("difference", POINTER(c_void_p)))


class PanoramaOptions(Sized):
    _fields_ = (("rotate", c_float), ("outside", POINTER(c_double)))


class SetWeightsOptions(Sized):
    _fields_ = (("rotate", c_float), ("unseen", POINTER(c_double)), ("outside", POINTER(c_double)))


class LampOptions(Sized):
    _fields_ = (("irradiance", POINTER(c_float)), ("fixed", c_bool), ("degrees", c_double))


class LightingPanoramaOptions(Sized):
    _fields_ = (("size", Size), ("preview", c_bool), ("unseen", POINTER(c_double)))


class FramesOptions(Sized):
    _fields_ = (("covered_only", c_bool),)


class LayersOptions(Sized):
    _fields_ = (("passes", c_bool), ("plate_size", Size))


class UnwrapOptions(Sized):
    _fields_ = (
        ("mapping", c_uint32),
        ("rotate", c_float),
        ("size", Size),
        ("circle", POINTER(c_double)),
        ("fov", c_double),
    )


class SceneOptions(Sized):
    _fields_ = (
        ("defines", POINTER(c_char_p)),
        ("define_count", c_size_t),
        ("eye", POINTER(c_double)),
        ("fov", c_double),
        ("ground", POINTER(Ground)),
    )


class RenderOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("size", Size),
        ("camera", Size),
        ("projector", Size),
        ("pattern", c_void_p),
        ("panorama", c_void_p),
        ("rotate", c_float),
        ("background", c_bool),
        ("swap", c_bool),
        ("latlong", c_bool),
        ("at", POINTER(c_double)),
        ("denoise", c_bool),
    )


class CaptureOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("camera", Size),
        ("projector", Size),
        ("shard", Shard),
        ("resume", c_char_p),
    )


class StageOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("size", Size),
        ("lights", c_uint32),
        ("soft", c_bool),
        ("shard", Shard),
        ("psnr", c_double),
        ("no_denoise", c_bool),
        ("dome_only", c_bool),
        ("record", c_char_p),
        ("passes", c_bool),
    )


class DeviceOptions(Sized):
    _fields_ = (
        ("noise", c_float),
        ("black_level", c_float),
        ("clip", c_float),
        ("bits", c_uint32),
        ("seed", c_uint32),
        ("defocus", c_double),
        ("blur", c_double),
        ("room_light", c_float),
        ("flicker", c_float),
        ("ghost", c_float),
        ("tone", c_bool),
    )


class MethodInfo(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("is_default", c_bool),
        ("has_slides", c_bool),
        ("has_threshold", c_bool),
        ("unused", c_bool * 5),
        ("has_budget", c_bool),
    )


class AcquireOptions(Sized):
    _fields_ = (
        ("method", c_char_p),
        ("threshold", c_float),
        ("camera_fov", c_float),
        ("projector_fov", c_float),
        ("photographs", c_uint64),
        ("window", Rect),
        ("crop", Rect),
        ("bin", c_uint32),
        ("brackets", c_uint32),
        ("linear", c_bool),
        ("no_strict", c_bool),
        ("photos", c_char_p),
        ("keep_photos", c_bool),
        ("retakes", c_uint32),
    )


class ImportOptions(Sized):
    _fields_ = (
        ("linear", c_bool),
        ("fov", c_double),
        ("calibrated", c_bool),
        ("crop", Rect),
        ("bin", c_uint32),
    )


class SphereOptions(Sized):
    _fields_ = (
        ("linear", c_bool),
        ("fov", c_double),
        ("circle", POINTER(c_double)),
        ("found", POINTER(c_double)),
        ("sheet", POINTER(c_void_p)),
        ("caption", c_void_p),
        ("user", c_void_p),
    )


class WebOptions(Sized):
    _fields_ = (
        ("title", c_char_p),
        ("credit", c_char_p),
        ("panoramas", POINTER(c_void_p)),
        ("names", POINTER(c_char_p)),
        ("panorama_count", c_size_t),
        ("exposure", c_float),
        ("rotate", c_float),
    )


class CompressOptions(Sized):
    _fields_ = (("psnr", c_double), ("dome_only", c_bool))


class LocalizeOptions(Sized):
    _fields_ = (("size", Size), ("unseen", POINTER(c_double)))


class TransportInfo(Sized):
    _fields_ = (
        ("kind", c_uint32),
        ("format_version", c_uint32),
        ("camera", Size),
        ("projector", Size),
        ("lights", c_uint32),
        ("spp", c_uint32),
        ("patterns", c_uint64),
        ("bytes", c_uint64),
        ("method", c_char_p),
        ("soft_lights", c_bool),
        ("psnr", c_double),
        ("camera_axes", c_float * 3 * 3),
        ("scene_bytes", c_uint64),
        ("colour_space", c_char_p),
        ("primaries", c_float * 8),
        ("check", c_double),
        ("fault", c_char_p),
        ("flicker", c_float),
        ("curve", c_float),
        ("has_response", c_bool),
        ("has_ground", c_bool),
        ("has_passes", c_bool),
    )


class Factor(Sized):
    _fields_ = (
        ("rows", c_uint32),
        ("columns", c_uint32),
        ("transposed", c_bool),
        ("values", POINTER(c_uint16)),
        ("scales", POINTER(c_float)),
        ("starts", POINTER(c_uint64)),
        ("indices", POINTER(c_uint32)),
    )


class Matrix(Sized):
    _fields_ = (
        ("camera", Size),
        ("projector", Size),
        ("values", c_void_p),
        ("starts", c_void_p),
        ("indices", c_void_p),
    )
