"""Scenes, and path-traced pictures of them."""

import os
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, pointer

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
from lumat_binding import FilePath, Handle, Settings, UsageError, encoded, make
from lumat_binding.c import Ground, RenderOptions, Sampling, SceneOptions


class Scene:
    """Mitsuba 3 XML, a mesh, or "builtin:NAME". `eye` and `fov` are for a bare mesh. Its
    colours are converted to `colour_space`, which its pictures and its T are then in. `ground` is
    the height of a diffuse floor, which catches the shadow in a stage."""

    def __init__(
        self,
        name: FilePath,
        defines: Mapping[str, object] | None = None,
        *,
        eye: Sequence[float] | None = None,
        fov: float = 0,
        colour_space: str = "rec709",
        untagged: str | None = None,
        ground: float | None = None,
        ground_albedo: float | Sequence[float] = 0.18,
    ) -> None:
        texts = [encoded(f"{key}={value}") for key, value in (defines or {}).items()]
        place = None if eye is None else position_of(eye).at
        options = SceneOptions((c_char_p * len(texts))(*texts), len(texts), place, fov)
        if ground is not None:
            options.ground = pointer(Ground(ground, tuple(rgb_values(ground_albedo, ()).ravel())))
        settings = Settings(colour_space, untagged)
        self.handle = make("scene", "scene_open", encoded(name), byref(options), settings=settings)
        self.colour_space = colour_space
        self.name = os.path.abspath(name)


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
