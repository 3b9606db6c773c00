"""A dome of lights, and its weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import Floats, data_of, whole
from lumat.lighting import Lamp, Lighting
from lumat_binding import LIBRARY, Handle, make


class Dome:
    """12, 42, 162, 642 or 2562 lights. A stage's own is `T.dome`."""

    def __init__(self, lights: int | Handle = 162) -> None:
        self.handle = (
            lights
            if isinstance(lights, Handle)
            else make("dome", "dome_new", whole("lights", int(lights)))
        )
        self.colour_space: str | None = None  # A stage's, for the files of a lighting.
        count = LIBRARY.lumat_dome_light_count(self.handle)
        self.directions = np.empty((count, 3), np.float32)
        self.solid_angles = np.empty(count)
        for light in range(count):
            LIBRARY.lumat_dome_direction(self.handle, light, data_of(self.directions[light]))
            self.solid_angles[light] = LIBRARY.lumat_dome_solid_angle(self.handle, light)

    def __len__(self) -> int:
        return len(self.directions)

    def weights(self, panorama: ArrayLike, rotate: float = 0) -> Floats:
        """(lights, 3) for a lat-long panorama, turned by degrees about +Y."""
        return Lighting(panorama, rotate=rotate).weights(self)

    def lamp(self, direction: Sequence[float]) -> Floats:
        """(lights, 3) for one distant lamp of irradiance 1."""
        return Lighting(lamps=[Lamp(direction)]).weights(self)
