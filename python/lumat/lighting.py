"""What lights a stage."""

from collections.abc import Sequence
from ctypes import byref, c_float
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import (
    Floats,
    Pixels,
    data_of,
    image_of,
    position_of,
    rgb_values,
    size_of,
    view_of,
)
from lumat._call import LIBRARY, Handle, UsageError, call, make
from lumat._structs import LampOptions, LightingPanoramaOptions
from lumat.domes import Dome
from lumat.sets import Set


class Lamp(NamedTuple):
    """A distant lamp, of grey or RGB irradiance. It turns with its lighting, unless it is fixed."""

    direction: Sequence[float]
    irradiance: float | Sequence[float] = 1
    fixed: bool = False


class Lighting:
    """The sum of an environment, lamps and a dome's weights, for `T.relight(lighting)`.

    `env` is a lat-long panorama, or a Set that is seen from `at`. `rotate` turns it and the lamps,
    in degrees about +Y. `background` shows it behind the subject. The attributes `at`, `rotate`,
    `lamps` and `background` may change from frame to frame.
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
    ) -> None:
        self._env = env if env is None or isinstance(env, Set) else image_of(env)
        self._weights = None if weights is None else np.array(weights, np.float32, ndmin=1)
        self.at = at
        self.rotate = rotate
        self.lamps = list(lamps)
        self.background = background

    def _handle(self) -> Handle:
        """A new lumat_lighting for each call, so that threads may share this one."""
        if isinstance(self._env, Set) != (self.at is not None):
            raise UsageError("a Set needs the subject's position `at`, and `at` needs a Set")
        handle = make("lighting", "lighting_new")
        if isinstance(self._env, Set):
            LIBRARY.lumat_lighting_use_set(handle, self._env.handle)
        else:
            LIBRARY.lumat_lighting_use_panorama(handle, self._env)
        if self.at is not None:
            LIBRARY.lumat_lighting_set_position(handle, position_of(self.at).at)
        call("lighting_set_rotation", handle, c_float(self.rotate))
        LIBRARY.lumat_lighting_set_background(handle, bool(self.background))
        for lamp in self.lamps:
            irradiance = (c_float * 3).from_buffer_copy(rgb_values(lamp.irradiance, ()).tobytes())
            options = LampOptions(irradiance, lamp.fixed)
            call("lighting_add_lamp", handle, position_of(lamp.direction).at, byref(options))
        if self._weights is not None:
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
