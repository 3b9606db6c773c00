"""Scenes, and path-traced pictures of them."""

import os
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_uint32, pointer

from numpy.typing import ArrayLike

from lumat._arrays import (
    Floats,
    Pixels,
    optional_image,
    picture_from,
    position_of,
    rgb_values,
    size_of,
    whole,
)
from lumat.lighting import Lighting
from lumat_binding import FilePath, Handle, Settings, UsageError, call, encoded, make
from lumat_binding.c import Ground, RenderOptions, Sampling, SceneOptions


def pairs_of(values: Mapping[str, object]) -> tuple[object, int]:
    texts = [encoded(f"{key}={value}") for key, value in values.items()]
    return (c_char_p * len(texts))(*texts), len(texts)


class Scene:
    """Mitsuba 3 XML, a mesh, or "builtin:NAME". Its colours are converted to `colour_space`, which
    its pictures and its T are then in. `ground` is the height of a diffuse floor, which catches the
    shadow in a stage. `materials` maps a material's name to a file with a <bsdf>.

    A sequence has its first and last `frames`, and starts at the first, or at `frame`. The other
    options are those of `lumat stage`."""

    def __init__(
        self,
        name: FilePath,
        defines: Mapping[str, object] | None = None,
        *,
        eye: Sequence[float] | None = None,
        look_at: Sequence[float] | None = None,
        fov: float = 0,
        shot_camera: FilePath | None = None,
        frame: int | None = None,
        frames: tuple[int, int] | None = None,
        fps: float = 24,
        animation: str | None = None,
        materials: Mapping[str, FilePath] | None = None,
        colour_space: str = "rec709",
        untagged: str | None = None,
        ground: float | None = None,
        ground_albedo: float | Sequence[float] = 0.18,
    ) -> None:
        options = SceneOptions(fov=fov, fps=fps)
        options.defines, options.define_count = pairs_of(defines or {})
        files = {key: os.fspath(path) for key, path in (materials or {}).items()}
        options.materials, options.material_count = pairs_of(files)
        options.eye = None if eye is None else position_of(eye).at
        options.look_at = None if look_at is None else position_of(look_at).at
        options.shot_camera = None if shot_camera is None else encoded(shot_camera)
        options.animation = None if animation is None else encoded(animation)
        if ground is not None:
            options.ground = pointer(Ground(ground, tuple(rgb_values(ground_albedo, ()).ravel())))
        if frames is not None:
            options.frames = (c_uint32 * 2)(*(whole("a frame", number) for number in frames))
            frame = frames[0] if frame is None else frame
        if frame is not None:
            options.frame = pointer(c_uint32(whole("a frame", frame)))
        self._options, self._settings = options, Settings(colour_space, untagged)
        self._given = encoded(name)
        self.handle = make(
            "scene", "scene_open", self._given, byref(options), settings=self._settings
        )
        self.colour_space = colour_space
        self.name = os.path.abspath(name)

    def go_to(self, frame: int) -> "Scene":
        """Moves it to another frame, and keeps its textures. No other thread may be using it."""
        self._options.frame = pointer(c_uint32(whole("a frame", frame)))
        call(
            "scene_reload", self.handle, self._given, byref(self._options), settings=self._settings
        )
        return self


def opened(scene: Scene | FilePath, output: FilePath | None = None) -> Handle:
    """It refuses an output that would replace the scene."""
    if not isinstance(scene, Scene):
        return make("scene", "scene_open", encoded(scene), None, settings=Settings(output=output))
    if output is not None and os.path.realpath(output) == os.path.realpath(scene.name):
        raise UsageError(f"{scene.name} is an input, and the output would replace it")
    return scene.handle


def sampling(spp: int, seed: int, max_depth: int) -> Sampling:
    return Sampling(whole("spp", spp), whole("the seed", seed), whole("max_depth", max_depth, -1))


def render(
    scene: Scene | FilePath,
    lighting: Lighting | None = None,
    *,
    size: Pixels | None = None,
    camera: Pixels | None = None,
    projector: Pixels | None = None,
    pattern: ArrayLike | None = None,
    env: ArrayLike | None = None,
    rotate: float = 0,
    background: bool = False,
    swap: bool = False,
    latlong: bool = False,
    at: Sequence[float] | None = None,
    denoise: bool = False,
    spp: int = 0,
    seed: int = 0,
    max_depth: int = 0,
) -> Floats:
    """As `lumat render`. Zeros and None take the scene's values. `env`, `rotate` and `background`
    are short for a Lighting."""
    if env is not None and lighting is not None:
        raise UsageError("give only one of a lighting and env")
    lighting = lighting if env is None else Lighting(env, rotate=rotate, background=background)
    space = scene.colour_space if isinstance(scene, Scene) else None
    borrowed = optional_image(pattern), lighting and lighting._handle(space)
    options = RenderOptions(
        sampling(spp, seed, max_depth),
        *map(size_of, (size, camera, projector)),
        *(handle.address if handle else None for handle in borrowed),
        swap,
        latlong,
        None if at is None else position_of(at).at,
        denoise,
    )
    return picture_from("render", opened(scene), byref(options))
