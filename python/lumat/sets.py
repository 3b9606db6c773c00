"""Localized lighting."""

import os
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_double, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import Floats, Pixels, data_of, image_of, picture_from, position_of, size_of
from lumat._call import FilePath, call, encoded, make
from lumat._structs import LocalizeOptions, Position, SetWeightsOptions
from lumat.domes import Dome


class Set:
    """Mesh files or "box:W,H,D", with each (panorama, position) projected on them. A position's
    fourth number turns its panorama about +Y first, in degrees."""

    def __init__(
        self,
        mesh: FilePath | Sequence[FilePath],
        shots: Sequence[tuple[ArrayLike, Sequence[float]]],
    ) -> None:
        meshes = [mesh] if isinstance(mesh, (str, bytes, os.PathLike)) else mesh
        names = (c_char_p * len(meshes))(*map(encoded, meshes))
        self.handle = make("set", "set_open_all", names, c_size_t(len(names)))
        panoramas = [image_of(panorama) for panorama, _ in shots]
        places = [(*place, 0) if len(place) != 4 else tuple(place) for _, place in shots]
        addresses = (c_void_p * len(shots))(*(panorama.address for panorama in panoramas))
        positions = (Position * len(shots))(*(position_of(place[:-1]) for place in places))
        turns = (c_double * len(shots))(*(place[-1] for place in places))
        call("set_project_turned", self.handle, addresses, positions, turns, c_size_t(len(shots)))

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
