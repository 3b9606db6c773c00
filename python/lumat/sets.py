"""Localized lighting."""

from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import Floats, Pixels, data_of, image_of, picture_from, position_of, size_of
from lumat._call import FilePath, call, encoded, make
from lumat._structs import LocalizeOptions, Position, SetWeightsOptions
from lumat.domes import Dome


class Set:
    """A mesh file or "box:W,H,D", with each (panorama, position) projected on it."""

    def __init__(self, mesh: FilePath, shots: Sequence[tuple[ArrayLike, Sequence[float]]]) -> None:
        self.handle = make("set", "set_open", encoded(mesh))
        panoramas = [image_of(panorama) for panorama, _ in shots]
        addresses = (c_void_p * len(shots))(*(panorama.address for panorama in panoramas))
        positions = (Position * len(shots))(*(position_of(place) for _, place in shots))
        call("set_project", self.handle, addresses, positions, c_size_t(len(shots)))

    def localize(self, at: Sequence[float], size: Pixels | None = None) -> Floats:
        """The panorama that would be shot there."""
        return picture_from(
            "localize", self.handle, position_of(at), byref(LocalizeOptions(size_of(size)))
        )

    def weights(self, dome: Dome, at: Sequence[float], rotate: float = 0) -> Floats:
        """That panorama's weights, without making it."""
        weights = np.empty((len(dome), 3), np.float32)
        call(
            "set_weights",
            self.handle,
            dome.handle,
            position_of(at),
            byref(SetWeightsOptions(rotate)),
            data_of(weights),
        )
        return weights
