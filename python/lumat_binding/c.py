"""The structs and functions of include/lumat. scripts/bind.py writes this file."""

import ctypes as C
from typing import Any, ClassVar


class Sized(C.Structure):
    """A subclass's fields follow the size."""

    _fields_: ClassVar[Any] = (("struct_size", C.c_size_t),)

    def __init__(self, *fields: object, **named: object) -> None:
        super().__init__(C.sizeof(self), *fields, **named)


class Size(C.Structure):
    _fields_ = (
        ("width", C.c_uint32),
        ("height", C.c_uint32),
    )


class Rect(C.Structure):
    _fields_ = (
        ("x", C.c_uint32),
        ("y", C.c_uint32),
        ("width", C.c_uint32),
        ("height", C.c_uint32),
    )


class DecodeOptions(Sized):
    _fields_ = (
        ("panorama", C.c_bool),
        ("pattern", C.c_bool),
    )


class WriteOptions(Sized):
    _fields_ = (
        ("exposure", C.c_float),
        ("half", C.c_bool),
        ("panorama", C.c_bool),
        ("sixteen_bits", C.c_bool),
    )


class Layer(C.Structure):
    _fields_ = (
        ("name", C.c_char_p),
        ("image", C.c_void_p),
        ("channels", C.c_char_p),
    )


class Comparison(Sized):
    _fields_ = (
        ("psnr", C.c_double),
        ("energy", C.c_double),
    )


class CompareOptions(Sized):
    _fields_ = (
        ("covered", C.c_bool),
        ("difference", C.POINTER(C.c_void_p)),
    )


class Position(C.Structure):
    _fields_ = (("at", C.c_double * 3),)


class SetWeightsOptions(Sized):
    _fields_ = (
        ("rotate", C.c_float),
        ("unseen", C.POINTER(C.c_double)),
        ("outside", C.POINTER(C.c_double)),
    )


class Lamp(C.Structure):
    _fields_ = (
        ("direction", C.c_double * 3),
        ("irradiance", C.c_double * 3),
        ("degrees", C.c_double),
        ("fixed", C.c_bool),
    )


class Viewpoint(C.Structure):
    _fields_ = (
        ("position", Position),
        ("turn", C.c_double),
    )


class Rgb(C.Structure):
    _fields_ = (("at", C.c_double * 3),)


class LampEdit(C.Structure):
    _fields_ = (
        ("near", C.c_double * 3),
        ("to", C.c_double * 3),
        ("gain", C.c_double),
        ("tint", C.c_double * 3),
        ("off", C.c_bool),
    )


class LightingValue(Sized):
    _fields_ = (
        ("env", C.POINTER(C.c_char_p)),
        ("env_count", C.c_size_t),
        ("set", C.POINTER(C.c_char_p)),
        ("set_count", C.c_size_t),
        ("from", C.POINTER(Viewpoint)),
        ("from_count", C.c_size_t),
        ("at", C.POINTER(Position)),
        ("scale", C.c_double),
        ("rotate", C.c_double),
        ("heading", C.c_double),
        ("lamps", C.POINTER(Lamp)),
        ("lamp_count", C.c_size_t),
        ("weights", C.c_char_p),
        ("plate", C.c_char_p),
        ("layer", C.c_char_p),
        ("untagged", C.c_char_p),
        ("background", C.c_bool),
        ("dome_only", C.c_bool),
        ("env_off", C.c_bool),
        ("quality", C.c_char_p),
        ("gain", C.POINTER(C.c_double)),
        ("tint", C.POINTER(C.c_double)),
        ("env_lamps", C.POINTER(LampEdit)),
        ("env_lamp_count", C.c_size_t),
        ("gel", C.POINTER(Rgb)),
        ("gel_count", C.c_size_t),
        ("fill", C.POINTER(Rgb)),
        ("fill_count", C.c_size_t),
    )


class LampOptions(Sized):
    _fields_ = (
        ("irradiance", C.POINTER(C.c_float)),
        ("fixed", C.c_bool),
        ("degrees", C.c_double),
    )


class LightingWeightsOptions(Sized):
    _fields_ = (
        ("unseen", C.POINTER(C.c_double)),
        ("outside", C.POINTER(C.c_double)),
    )


class LightingPanoramaOptions(Sized):
    _fields_ = (
        ("size", Size),
        ("preview", C.c_bool),
        ("unseen", C.POINTER(C.c_double)),
    )


class EnvLamp(C.Structure):
    _fields_ = (
        ("edit", LampEdit),
        ("seen", C.c_double * 3),
    )


class Ground(C.Structure):
    _fields_ = (
        ("height", C.c_double),
        ("albedo", C.c_float * 3),
    )


class SceneOptions(Sized):
    _fields_ = (
        ("defines", C.POINTER(C.c_char_p)),
        ("define_count", C.c_size_t),
        ("eye", C.POINTER(C.c_double)),
        ("fov", C.c_double),
        ("ground", C.POINTER(Ground)),
        ("look_at", C.POINTER(C.c_double)),
        ("shot_camera", C.c_char_p),
        ("frame", C.POINTER(C.c_uint32)),
        ("frames", C.POINTER(C.c_uint32)),
        ("fps", C.c_double),
        ("animation", C.c_char_p),
        ("materials", C.POINTER(C.c_char_p)),
        ("material_count", C.c_size_t),
    )


class Sampling(C.Structure):
    _fields_ = (
        ("spp", C.c_uint32),
        ("seed", C.c_uint32),
        ("max_depth", C.c_int32),
    )


class RenderOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("size", Size),
        ("camera", Size),
        ("projector", Size),
        ("pattern", C.c_void_p),
        ("lighting", C.c_void_p),
        ("swap", C.c_bool),
        ("latlong", C.c_bool),
        ("at", C.POINTER(C.c_double)),
        ("denoise", C.c_bool),
    )


class Shard(C.Structure):
    _fields_ = (
        ("index", C.c_uint32),
        ("count", C.c_uint32),
    )


class CaptureOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("camera", Size),
        ("projector", Size),
        ("shard", Shard),
        ("resume", C.c_char_p),
    )


class StageOptions(Sized):
    _fields_ = (
        ("sampling", Sampling),
        ("size", Size),
        ("lights", C.c_uint32),
        ("soft", C.c_bool),
        ("shard", Shard),
        ("psnr", C.c_double),
        ("no_denoise", C.c_bool),
        ("dome_only", C.c_bool),
        ("record", C.c_char_p),
        ("passes", C.c_bool),
        ("earlier", C.c_char_p),
        ("earlier_record", C.c_char_p),
    )


class TransportInfo(Sized):
    _fields_ = (
        ("kind", C.c_uint32),
        ("format_version", C.c_uint32),
        ("camera", Size),
        ("projector", Size),
        ("lights", C.c_uint32),
        ("spp", C.c_uint32),
        ("patterns", C.c_uint64),
        ("bytes", C.c_uint64),
        ("method", C.c_char_p),
        ("soft_lights", C.c_bool),
        ("psnr", C.c_double),
        ("camera_axes", C.c_float * 3 * 3),
        ("scene_bytes", C.c_uint64),
        ("colour_space", C.c_char_p),
        ("primaries", C.c_float * 8),
        ("check", C.c_double),
        ("fault", C.c_char_p),
        ("flicker", C.c_float),
        ("curve", C.c_float),
        ("has_response", C.c_bool),
        ("has_ground", C.c_bool),
        ("has_passes", C.c_bool),
        ("lamps", C.c_char_p),
        ("width", C.c_double),
    )


class FramesOptions(Sized):
    _fields_ = (("covered_only", C.c_bool),)


class CommandOptions(Sized):
    _fields_ = (("keep", C.c_bool),)


class PhotosOptions(Sized):
    _fields_ = (
        ("opencv_order", C.c_bool),
        ("slides", C.c_char_p),
    )


class DeviceOptions(Sized):
    _fields_ = (
        ("noise", C.c_float),
        ("black_level", C.c_float),
        ("clip", C.c_float),
        ("bits", C.c_uint32),
        ("seed", C.c_uint32),
        ("defocus", C.c_double),
        ("blur", C.c_double),
        ("room_light", C.c_float),
        ("flicker", C.c_float),
        ("ghost", C.c_float),
        ("tone", C.c_bool),
    )


class MethodInfo(Sized):
    _fields_ = (
        ("name", C.c_char_p),
        ("is_default", C.c_bool),
        ("has_slides", C.c_bool),
        ("has_threshold", C.c_bool),
        ("has_budget", C.c_bool),
    )


class AcquireOptions(Sized):
    _fields_ = (
        ("method", C.c_char_p),
        ("threshold", C.c_float),
        ("camera_fov", C.c_float),
        ("projector_fov", C.c_float),
        ("photographs", C.c_uint64),
        ("window", Rect),
        ("crop", Rect),
        ("bin", C.c_uint32),
        ("brackets", C.c_uint32),
        ("linear", C.c_bool),
        ("no_strict", C.c_bool),
        ("photos", C.c_char_p),
        ("keep_photos", C.c_bool),
        ("retakes", C.c_uint32),
    )


class LayersOptions(Sized):
    _fields_ = (
        ("passes", C.c_bool),
        ("plate_size", Size),
    )


class PreviewOptions(Sized):
    _fields_ = (
        ("step", C.c_uint32),
        ("background", Size),
        ("weights", C.POINTER(C.c_float)),
        ("draft", C.c_bool),
    )


class ShotOptions(Sized):
    _fields_ = (
        ("stage", C.c_char_p),
        ("transport", C.c_void_p),
        ("path", C.c_char_p),
        ("turntable", C.c_uint32),
        ("frames", C.POINTER(C.c_uint32)),
    )


class ShotInfo(Sized):
    _fields_ = (
        ("first", C.c_uint32),
        ("count", C.c_uint32),
        ("is_numbered", C.c_bool),
        ("has_headings", C.c_bool),
        ("unseen", C.c_double),
        ("outside", C.c_double),
        ("plate", Size),
        ("transport", C.c_void_p),
    )


class SequenceOptions(Sized):
    _fields_ = (
        ("unseen", C.POINTER(C.c_double)),
        ("outside", C.POINTER(C.c_double)),
    )


class ExportOptions(Sized):
    _fields_ = (
        ("half", C.c_bool),
        ("nuke", C.c_bool),
        ("lighting", C.c_void_p),
        ("shot", C.c_void_p),
    )


class WebOptions(Sized):
    _fields_ = (
        ("title", C.c_char_p),
        ("credit", C.c_char_p),
        ("panoramas", C.POINTER(C.c_void_p)),
        ("names", C.POINTER(C.c_char_p)),
        ("panorama_count", C.c_size_t),
        ("exposure", C.c_float),
        ("lighting", C.c_void_p),
    )


class ImportOptions(Sized):
    _fields_ = (
        ("linear", C.c_bool),
        ("fov", C.c_double),
        ("calibrated", C.c_bool),
        ("crop", Rect),
        ("bin", C.c_uint32),
        ("equal_strengths", C.c_bool),
        ("strengths", C.c_char_p),
        ("flat", C.c_char_p),
        ("lamp_distance", C.c_double),
        ("width", C.c_double),
    )


class SphereOptions(Sized):
    _fields_ = (
        ("linear", C.c_bool),
        ("fov", C.c_double),
        ("circle", C.POINTER(C.c_double)),
        ("found", C.POINTER(C.c_double)),
        ("sheet", C.POINTER(C.c_void_p)),
        ("caption", C.c_void_p),
        ("user", C.c_void_p),
    )


class MatchOptions(Sized):
    _fields_ = (
        ("find", C.c_uint32),
        ("lamps", C.c_uint32),
        ("mask", C.c_void_p),
    )


class MatchResult(Sized):
    _fields_ = (
        ("psnr", C.c_double),
        ("error", C.c_double),
        ("used", C.c_double),
        ("shift", C.c_int32 * 2),
        ("is_poor", C.c_bool),
    )


class Stroke(Sized):
    _fields_ = (
        ("points", C.POINTER(C.c_double)),
        ("count", C.c_size_t),
        ("radius", C.c_double),
        ("keep", C.c_double),
        ("colour", C.c_double * 3),
    )


class Matrix(Sized):
    _fields_ = (
        ("camera", Size),
        ("projector", Size),
        ("values", C.POINTER(C.c_float)),
        ("starts", C.POINTER(C.c_uint64)),
        ("indices", C.POINTER(C.c_uint32)),
    )


class Factor(Sized):
    _fields_ = (
        ("rows", C.c_uint32),
        ("columns", C.c_uint32),
        ("transposed", C.c_bool),
        ("values", C.POINTER(C.c_uint16)),
        ("scales", C.POINTER(C.c_float)),
        ("starts", C.POINTER(C.c_uint64)),
        ("indices", C.POINTER(C.c_uint32)),
    )


class UnwrapOptions(Sized):
    _fields_ = (
        ("mapping", C.c_uint32),
        ("rotate", C.c_float),
        ("size", Size),
        ("circle", C.POINTER(C.c_double)),
        ("fov", C.c_double),
    )


class CompressOptions(Sized):
    _fields_ = (
        ("psnr", C.c_double),
        ("dome_only", C.c_bool),
    )


# What each function returns, and then what it takes.
FUNCTIONS: Any = {
    "version": [C.c_char_p],
    "context_new": [C.c_void_p],
    "context_free": [None, C.c_void_p],
    "context_set_threads": [None, C.c_void_p, C.c_uint32],
    "context_set_progress": [None, C.c_void_p, C.c_void_p, C.c_void_p],
    "context_set_warning": [None, C.c_void_p, C.c_void_p, C.c_void_p],
    "context_claim_output": [C.c_uint32, C.c_void_p, C.c_void_p],
    "rest": [None],
    "context_error": [C.c_char_p, C.c_void_p],
    "image_new": [C.c_uint32, C.c_void_p, Size, C.c_uint32, C.c_void_p],
    "image_free": [None, C.c_void_p],
    "image_size": [Size, C.c_void_p],
    "image_channels": [C.c_uint32, C.c_void_p],
    "image_pixels": [C.POINTER(C.c_float), C.c_void_p],
    "image_read": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "panorama_read": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "pattern_read": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "image_decode": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_size_t,
        C.c_void_p,
        C.c_void_p,
    ],
    "image_write": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "image_write_layers": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_size_t,
        C.c_void_p,
        C.c_void_p,
    ],
    "image_encode": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
    ],
    "image_display": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_float, C.c_void_p],
    "image_check_path": [C.c_uint32, C.c_void_p, C.c_void_p],
    "image_check_opts": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "image_resize": [C.c_uint32, C.c_void_p, C.c_void_p, Size, C.c_void_p],
    "image_compare": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "dome_new": [C.c_uint32, C.c_void_p, C.c_uint32, C.c_void_p],
    "dome_of_triangles": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_uint32,
        C.c_void_p,
        C.c_uint32,
        C.c_void_p,
    ],
    "dome_free": [None, C.c_void_p],
    "dome_light_count": [C.c_uint32, C.c_void_p],
    "dome_direction": [None, C.c_void_p, C.c_uint32, C.c_void_p],
    "dome_solid_angle": [C.c_double, C.c_void_p, C.c_uint32],
    "dome_triangle_count": [C.c_uint32, C.c_void_p],
    "dome_triangle": [None, C.c_void_p, C.c_uint32, C.c_void_p],
    "dome_map": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_float, C.c_void_p],
    "set_open": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "set_free": [None, C.c_void_p],
    "set_project": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_size_t],
    "set_weights": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        Position,
        C.c_void_p,
        C.c_void_p,
    ],
    "set_bounds": [None, C.c_void_p, C.c_void_p, C.c_void_p],
    "set_plan": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_double, Size, C.c_void_p],
    "lighting_new": [C.c_uint32, C.c_void_p, C.c_void_p],
    "lighting_free": [None, C.c_void_p],
    "lighting_get": [C.POINTER(LightingValue), C.c_void_p],
    "lighting_set": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_open": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_parse": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_format": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_write": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_copy": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_set_reader": [None, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_use_panorama": [None, C.c_void_p, C.c_void_p],
    "lighting_use_set": [None, C.c_void_p, C.c_void_p],
    "lighting_set_position": [None, C.c_void_p, C.c_void_p],
    "lighting_set_rotation": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_float],
    "lighting_set_background": [None, C.c_void_p, C.c_bool],
    "lighting_use_plate": [None, C.c_void_p, C.c_void_p],
    "lighting_set_environment_light": [None, C.c_void_p, C.c_bool],
    "lighting_set_dome_only": [None, C.c_void_p, C.c_bool],
    "lighting_set_scale": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_double],
    "lighting_add_lamp": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_clear_lamps": [None, C.c_void_p],
    "lighting_set_weights": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_uint32],
    "lighting_weights": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_panorama": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_bake": [C.c_uint32, C.c_void_p, C.c_void_p, Size, C.c_void_p],
    "lighting_env_lamps": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "lighting_current_set": [C.c_void_p, C.c_void_p],
    "scene_open": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "scene_reload": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "scene_free": [None, C.c_void_p],
    "render": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "capture": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "stage": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "transport_open": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "transport_free": [None, C.c_void_p],
    "transport_verify": [C.c_uint32, C.c_void_p, C.c_void_p],
    "transport_describe": [None, C.c_void_p, C.c_void_p],
    "relight_pattern": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "relight_as_projected": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "dual": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "separate": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
    ],
    "depth": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "export_points": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "compensate": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "transport_dome": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "relight_weights": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_uint32,
        C.c_void_p,
        C.c_size_t,
        C.c_void_p,
    ],
    "rig_free": [None, C.c_void_p],
    "rig_of_function": [C.c_uint32, C.c_void_p, Size, C.c_void_p, C.c_void_p, C.c_void_p],
    "rig_photograph_number": [C.c_uint64, C.c_void_p],
    "rig_of_command": [
        C.c_uint32,
        C.c_void_p,
        Size,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
    ],
    "rig_of_photos": [C.c_uint32, C.c_void_p, Size, C.c_void_p, C.c_void_p, C.c_void_p],
    "rig_of_transport": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "rig_of_traced_scene": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "rig_of_rendered_scene": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
    ],
    "method_describe": [C.c_bool, C.c_uint32, C.c_void_p],
    "acquire": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "write_slides": [C.c_uint32, C.c_void_p, C.c_void_p, Size, C.c_void_p, C.c_void_p],
    "context_set_colour_space": [C.c_uint32, C.c_void_p, C.c_void_p],
    "context_set_untagged": [C.c_uint32, C.c_void_p, C.c_void_p],
    "context_set_layer": [C.c_uint32, C.c_void_p, C.c_void_p],
    "context_set_ignore_exif": [None, C.c_void_p, C.c_bool],
    "context_set_view": [C.c_uint32, C.c_void_p, C.c_void_p],
    "image_convert": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "image_tag": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "relight": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "relight_layers": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "layers_free": [None, C.c_void_p],
    "layers_picture": [C.c_void_p, C.c_void_p],
    "layers_list": [C.POINTER(Layer), C.c_void_p, C.c_void_p],
    "relight_preview": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "number_name": [C.c_bool, C.c_void_p, C.c_uint32, C.c_void_p],
    "is_sequence": [C.c_bool, C.c_void_p],
    "shot_new": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "shot_free": [None, C.c_void_p],
    "shot_describe": [None, C.c_void_p, C.c_void_p],
    "shot_go_to": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_uint32, C.c_void_p],
    "shot_check": [C.c_uint32, C.c_void_p, C.c_void_p],
    "shot_relight": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_uint32, C.c_void_p, C.c_void_p],
    "relight_sequence": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
    ],
    "export": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "export_traced": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "normals": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "heights": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "export_web": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "import": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "import_images": [
        C.c_uint32,
        C.c_void_p,
        C.c_void_p,
        C.c_void_p,
        C.c_size_t,
        C.c_void_p,
        C.c_void_p,
    ],
    "sphere_lights": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "dome_write": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "match": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "paint": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "highlight_direction": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_double, C.c_double, C.c_void_p],
    "multiply": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_bool, C.c_void_p, C.c_size_t, C.c_void_p],
    "write_matrix": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
    "basis_image": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_uint32, C.c_void_p],
    "transport_factor": [C.c_bool, C.c_void_p, C.c_uint32, C.c_uint32, C.c_void_p],
    "image_merge": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_size_t, C.c_void_p],
    "unwrap": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "compress": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p, C.c_void_p],
    "merge": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_size_t, C.c_void_p],
    "shard_of_file": [C.c_uint32, C.c_void_p, C.c_void_p, C.c_void_p],
}
