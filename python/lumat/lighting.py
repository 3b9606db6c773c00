"""What lights a stage."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_double, c_float, c_size_t
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import (
    Floats,
    Pixels,
    data_of,
    image_of,
    optional_image,
    picture_from,
    position_of,
    rgb_values,
    size_of,
    view_of,
)
from lumat._call import LIBRARY, Handle, UsageError, call, make
from lumat._structs import LampOptions, LayersOptions, LightingPanoramaOptions
from lumat.domes import Dome
from lumat.sets import Set


class Lamp(NamedTuple):
    """A distant lamp, of grey or RGB irradiance. It turns with its lighting, unless it is fixed.
    `degrees` is its diameter, and the Sun's is 0.53."""

    direction: Sequence[float]
    irradiance: float | Sequence[float] = 1
    fixed: bool = False
    degrees: float = 0


class Workspace:
    """A lumat_lighting, which keeps work from call to call, and the pictures that it borrows."""

    def __init__(self) -> None:
        self.handle = make("lighting", "lighting_new")
        self.env: Handle | Set | None = None
        self.plate: Handle | None = None

    def use(self, env: Handle | Set | None) -> None:
        if env is self.env:
            return
        if isinstance(env, Set):
            LIBRARY.lumat_lighting_use_set(self.handle, env.handle)
        else:
            LIBRARY.lumat_lighting_use_panorama(self.handle, env)
        self.env = env


class Lighting:
    """The sum of an environment, lamps and a dome's weights, for `T.relight(lighting)`.

    `env` is a lat-long panorama, or a Set that is seen from `at`. `rotate` turns it and the lamps,
    in degrees about +Y. `background` shows it behind the subject. `scale` is the set's units per
    unit of the stage's scene, and makes its lamps shine from their own places. `dome_only` gives
    the plain product with T. `plate` is a picture to put the subject and its shadow on. All but
    `env` and `weights` may change from frame to frame.
    """

    def __init__(
        self,
        env: ArrayLike | Set | None = None,
        *,
        at: Sequence[float] | None = None,
        rotate: float = 0,
        lamps: Sequence[Lamp] = (),
        weights: ArrayLike | None = None,
        background: bool = False,
        scale: float | None = None,
        dome_only: bool = False,
        plate: ArrayLike | None = None,
    ) -> None:
        self._env = env if env is None or isinstance(env, Set) else image_of(env)
        self._weights = None if weights is None else np.array(weights, np.float32, ndmin=1)
        self.at = at
        self.rotate = rotate
        self.lamps = list(lamps)
        self.background = background
        self.scale = scale
        self.dome_only = dome_only
        self.plate = plate

    def _handle(self, workspace: Workspace | None = None) -> Handle:
        """Each call fills a workspace of its own, so that threads may share this lighting."""
        if isinstance(self._env, Set) != (self.at is not None):
            raise UsageError("a Set needs the subject's position `at`, and `at` needs a Set")
        if self.scale is not None and not (isinstance(self._env, Set) and self.scale > 0):
            raise UsageError("`scale` needs a Set, and must be above 0")
        if self.plate is not None and self.background:
            raise UsageError("give only one of `plate` and `background`")
        workspace = workspace or Workspace()
        workspace.use(self._env)
        handle = workspace.handle
        workspace.plate = optional_image(self.plate)
        LIBRARY.lumat_lighting_use_plate(handle, workspace.plate)
        if self.at is not None:
            LIBRARY.lumat_lighting_set_position(handle, position_of(self.at).at)
        call("lighting_set_rotation", handle, c_float(self.rotate))
        LIBRARY.lumat_lighting_set_background(handle, bool(self.background))
        LIBRARY.lumat_lighting_set_dome_only(handle, bool(self.dome_only))
        call("lighting_set_scale", handle, c_double(self.scale or 0))
        LIBRARY.lumat_lighting_clear_lamps(handle)
        for lamp in self.lamps:
            irradiance = (c_float * 3).from_buffer_copy(rgb_values(lamp.irradiance, ()).tobytes())
            options = LampOptions(irradiance, lamp.fixed, lamp.degrees)
            call("lighting_add_lamp", handle, position_of(lamp.direction).at, byref(options))
        if self._weights is None:
            call("lighting_set_weights", handle, None, 0)
        else:
            rgb = rgb_values(self._weights, self._weights.shape[:1])
            call("lighting_set_weights", handle, data_of(rgb), len(rgb))
        return handle

    def weights(self, dome: Dome) -> Floats:
        """(lights, 3) for the whole lighting."""
        weights = np.empty((len(dome), 3), np.float32)
        call("lighting_weights", self._handle(), dome.handle, None, data_of(weights))
        return weights

    def panorama(self, size: Pixels | None = None) -> Floats:
        """The environment at the subject, before rotation. `size` is for a Set."""
        handle, options = self._handle(), LightingPanoramaOptions(size_of(size))
        return view_of(
            make("image", "lighting_panorama", handle, byref(options), owner=handle)
        ).copy()


class Relighter:
    """Relights one stage. A call takes over the last one's workspace, with the stage's first hits.
    If another thread has that, it starts a new one."""

    def __init__(self, transport: Handle) -> None:
        self._transport = transport
        self._idle: deque[Workspace] = deque(maxlen=1)

    @contextmanager
    def _filled(self, lighting: Lighting) -> Iterator[Handle]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace()
        yield lighting._handle(workspace)
        self._idle.append(workspace)

    def picture(self, lighting: Lighting) -> Floats:
        with self._filled(lighting) as handle:
            return picture_from("relight", self._transport, handle)

    def layers(self, lighting: Lighting, passes: bool) -> dict[str, Floats]:
        with self._filled(lighting) as handle:
            options = byref(LayersOptions(passes))
            layers = make("layers", "relight_layers", self._transport, handle, options)
        count = c_size_t()
        found = {"picture": view_of(Handle("image", LIBRARY.lumat_layers_picture(layers), layers))}
        for layer in LIBRARY.lumat_layers_list(layers, byref(count))[: count.value]:
            pixels = view_of(Handle("image", layer.image, layers))
            found[layer.name.decode()] = pixels[..., : len(layer.channels)]
        return {name: pixels.copy() for name, pixels in found.items()}
