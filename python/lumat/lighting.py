"""What lights a stage or a scene."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from copy import copy as shallow_copy
from ctypes import CFUNCTYPE, byref, c_char_p, c_double, c_size_t, c_void_p, pointer
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lumat._arrays import (
    Floats,
    Pixels,
    data_of,
    image_of,
    picture_from,
    position_of,
    rgb_values,
    size_of,
    view_of,
)
from lumat_binding import LIBRARY, FilePath, Handle, Settings, UsageError, c, call, encoded, make

if TYPE_CHECKING:
    from lumat.domes import Dome


MOST_ENV_LAMPS = 8  # LUMAT_MOST_ENV_LAMPS
PictureReader = CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_char_p)


def array_of(kind: Any, items: Sequence[object]) -> tuple[Any, int]:
    """A C array and its length."""
    return (kind * len(items))(*items), len(items)


class Lamp(NamedTuple):
    """A distant lamp, of grey or RGB irradiance. It turns with its lighting, unless it is fixed.
    `degrees` is its diameter, and the Sun's is 0.53."""

    direction: Sequence[float]
    irradiance: float | Sequence[float] = 1
    fixed: bool = False
    degrees: float = 0


class LampEdit(NamedTuple):
    """A change to the panorama's own lamp that is nearest to a direction. `to` moves it."""

    near: Sequence[float]
    gain: float = 1
    tint: Sequence[float] = (1, 1, 1)
    to: Sequence[float] | None = None
    off: bool = False


def edit_from(edit: c.LampEdit) -> LampEdit:
    to = tuple(edit.to) if any(edit.to) else None
    return LampEdit(tuple(edit.near), edit.gain, tuple(edit.tint), to, edit.off)


def edit_struct(edit: LampEdit) -> c.LampEdit:
    near, to = position_of(edit.near), position_of((0, 0, 0) if edit.to is None else edit.to)
    return c.LampEdit(near.at, to.at, edit.gain, position_of(edit.tint).at, edit.off)


def colours_from(colours: Any, count: int) -> NDArray[np.float64] | None:
    return np.array([each.at[:] for each in colours[:count]]) if count else None


def colours_struct(colours: ArrayLike | None) -> tuple[Any, int]:
    rows = np.array([] if colours is None else colours, np.float64, order="C")
    if rows.size and rows.shape[-1:] != (3,):
        raise UsageError(f"a gel or a fill has r, g, b in each row, but its shape is {rows.shape}")
    return (c.Rgb * (rows.size // 3)).from_buffer_copy(rows.tobytes()), rows.size // 3


class Set:
    """Mesh files or "box:W,H,D", with each (panorama, position) projected on them. A position's
    fourth number turns its panorama about +Y first, in degrees."""

    def __init__(
        self,
        mesh: FilePath | Sequence[FilePath],
        shots: Sequence[tuple[ArrayLike, Sequence[float]]],
    ) -> None:
        meshes = [mesh] if isinstance(mesh, (str, bytes, os.PathLike)) else mesh
        panoramas = [image_of(panorama) for panorama, _ in shots]
        places = [(*place, 0) if len(place) != 4 else tuple(place) for _, place in shots]
        viewpoints = [c.Viewpoint(position_of(place[:-1]), place[-1]) for place in places]
        names = [b"panorama %d" % k for k in range(len(shots))]
        value = c.LightingValue(
            *array_of(c_char_p, names),
            *array_of(c_char_p, [encoded(name) for name in meshes]),
            *array_of(c.Viewpoint, viewpoints),
        )

        # A lighting projects what its reader gives it when it is first used, and owns the set.
        owner = make("lighting", "lighting_new")
        read = PictureReader(lambda _, index, __: panoramas[index].address)
        call("lighting_set", owner, byref(value))
        LIBRARY.lumat_lighting_set_reader(owner, read, None)
        make("lighting", "lighting_copy", owner)
        self.handle = Handle("set", LIBRARY.lumat_lighting_current_set(owner), owner)

    def localize(self, at: Sequence[float], size: Pixels | None = None) -> Floats:
        """The panorama that would be shot there."""
        return Lighting(self, at=at).panorama(size)

    def weights(self, dome: Dome, at: Sequence[float], rotate: float = 0) -> Floats:
        """That panorama's weights, without making it."""
        return Lighting(self, at=at, rotate=rotate).weights(dome)


def path_or_none(given: object) -> bytes | None:
    return encoded(given) if isinstance(given, (str, os.PathLike)) else None


def value_of(handle: Handle) -> c.LightingValue:
    """A copy of the struct, which points into the lighting."""
    return c.LightingValue.from_buffer_copy(LIBRARY.lumat_lighting_get(handle).contents)


class Lighting:
    """The sum of an environment, lamps and a dome's weights, for `T.relight` and `render`.

    `env` is a lat-long panorama or its file, or a Set that is seen from `at`. `rotate` turns it and
    the lamps, in degrees about +Y. `background` shows it behind the subject. `scale` is the set's
    units per unit of the stage's scene, and makes its lamps shine from their own places.
    `dome_only` gives the plain product with T, and `quality` is "draft", "normal" or "best".
    `plate` is a picture or a file to put the subject and its shadow on.

    `gain` and `tint` multiply the environment, and `env_lamps` change its own lamps. `gel` and
    `fill` are as in a lighting file. All but `env` and `weights` may change from frame to frame.
    """

    def __init__(
        self,
        env: ArrayLike | FilePath | Set | None = None,
        *,
        at: Sequence[float] | None = None,
        rotate: float = 0,
        lamps: Sequence[Lamp] = (),
        weights: ArrayLike | None = None,
        background: bool = False,
        scale: float | None = None,
        dome_only: bool = False,
        plate: ArrayLike | FilePath | None = None,
        quality: str = "normal",
        gain: float = 1,
        tint: Sequence[float] = (1, 1, 1),
        env_lamps: Sequence[LampEdit] = (),
        gel: ArrayLike | None = None,
        fill: ArrayLike | None = None,
    ) -> None:
        self._named = make("lighting", "lighting_new")  # It names the files, and reads none.
        self._env: Handle | Set | None = None
        if isinstance(env, (str, os.PathLike)):
            call(
                "lighting_set",
                self._named,
                byref(c.LightingValue(*array_of(c_char_p, [encoded(env)]))),
            )
        else:
            self._env = env if env is None or isinstance(env, Set) else image_of(env)
        self._weights = None if weights is None else np.array(weights, np.float32, ndmin=1)
        self._read: dict[tuple[str | None, bytes | None, str], Handle] = {}
        self._lock = threading.Lock()
        self.at = at
        self.rotate = rotate
        self.lamps = list(lamps)
        self.background = background
        self.scale = scale
        self.dome_only = dome_only
        self.plate = plate
        self.quality = quality
        self.gain = gain
        self.tint = tint
        self.env_lamps = list(env_lamps)
        self.gel = gel
        self.fill = fill

    @classmethod
    def open(cls, path: FilePath) -> Lighting:
        """From a lighting file. The files that it names are read when it is first used."""
        lighting = cls()
        lighting._named = make("lighting", "lighting_open", encoded(os.path.abspath(path)))
        value = value_of(lighting._named)
        lighting._take_light(value)
        lighting.at = tuple(value.at.contents.at) if value.at and value.set_count else None
        lighting.background = value.background and not value.plate
        lighting.scale = value.scale if value.scale and value.set_count else None
        lighting.dome_only = value.dome_only
        lighting.quality = (value.quality or b"normal").decode()
        lighting.plate = value.plate and os.fsdecode(value.plate)
        lighting.env_lamps = [edit_from(edit) for edit in value.env_lamps[: value.env_lamp_count]]
        return lighting

    def _take_light(self, value: c.LightingValue) -> None:
        """The attributes that matching and painting change."""
        self.rotate = value.rotate - value.heading
        self.lamps = [
            Lamp(tuple(x.direction), tuple(x.irradiance), x.fixed, x.degrees)
            for x in value.lamps[: value.lamp_count]
        ]
        self.gain = value.gain[0] if value.gain else 1
        self.tint = tuple(value.tint[:3]) if value.tint else (1, 1, 1)
        self.gel = colours_from(value.gel, value.gel_count)
        self.fill = colours_from(value.fill, value.fill_count)

    def _changed_to(self, handle: Handle) -> Lighting:
        """A copy that shares its files, with the light that has been found for the handle."""
        changed = shallow_copy(self)
        changed.env_lamps, changed._lock, changed._read = list(self.env_lamps), threading.Lock(), {}
        changed._take_light(value_of(handle))
        return changed

    def save(self, path: FilePath) -> None:
        """As a lighting file. Its environment and its plate must be files."""
        call("lighting_write", self._unread(), encoded(path))

    def _update(self, handle: Handle) -> Handle:
        """Gives it the attributes, and keeps what it borrows alive."""
        has_set = isinstance(self._env, Set) or value_of(self._named).set_count > 0
        if self.at is not None and not has_set:
            raise UsageError("`at` needs a Set")
        if self.scale is not None and not (has_set and self.scale > 0):
            raise UsageError("`scale` needs a Set, and must be above 0")
        if self.plate is not None and self.background:
            raise UsageError("give only one of `plate` and `background`")
        value = value_of(handle)
        value.at = None if self.at is None else pointer(position_of(self.at))
        value.rotate, value.heading, value.scale = self.rotate, 0, self.scale or 0
        value.background, value.dome_only = bool(self.background), bool(self.dome_only)
        value.quality = None if self.quality == "normal" else str(self.quality).encode()
        lamps = [
            c.Lamp(
                position_of(x.direction).at,
                tuple(rgb_values(x.irradiance, ()).ravel()),
                x.degrees,
                x.fixed,
            )
            for x in self.lamps
        ]
        value.lamps, value.lamp_count = array_of(c.Lamp, lamps)
        value.gain = None if self.gain == 1 else pointer(c_double(self.gain))
        value.tint = None if tuple(self.tint) == (1, 1, 1) else position_of(self.tint).at
        value.gel, value.gel_count = colours_struct(self.gel)
        value.fill, value.fill_count = colours_struct(self.fill)
        call("lighting_set", handle, byref(value))
        if self.plate is not None and not isinstance(self.plate, (str, os.PathLike)):
            handle.borrowed.append(image_of(self.plate))
            LIBRARY.lumat_lighting_use_plate(handle, handle.borrowed[-1])
        return handle

    def _unread(self) -> Handle:
        """A new lumat_lighting that says all that this does."""
        handle, value = make("lighting", "lighting_new"), value_of(self._named)
        value.plate = path_or_none(self.plate)
        edits = [edit_struct(edit) for edit in self.env_lamps]
        value.env_lamps, value.env_lamp_count = array_of(c.LampEdit, edits)
        call("lighting_set", handle, byref(value))
        if isinstance(self._env, Set):
            LIBRARY.lumat_lighting_use_set(handle, self._env.handle)
        elif self._env is not None:
            LIBRARY.lumat_lighting_use_panorama(handle, self._env)
        if self._weights is not None:
            rgb = rgb_values(self._weights, self._weights.shape[:1])
            call("lighting_set_weights", handle, data_of(rgb), len(rgb))
        handle.borrowed.append(self._env)
        return self._update(handle)

    def _handle(self, colour_space: str | None = None) -> Handle:
        """Each call has a copy of its own, so that threads may share this lighting."""
        if self.at is None and (isinstance(self._env, Set) or value_of(self._named).set_count):
            raise UsageError("a Set needs the subject's position `at`")
        with self._lock:
            key = colour_space, path_or_none(self.plate), repr(self.env_lamps)
            self._read = {key: self._read.get(key) or self._unread()}
            if key[1] is None:
                LIBRARY.lumat_lighting_use_plate(self._read[key], None)
            copy = make(
                "lighting", "lighting_copy", self._read[key], settings=Settings(colour_space)
            )
            copy.borrowed.append(self._read[key])
        return self._update(copy)

    def weights(self, dome: Dome) -> Floats:
        """(lights, 3) for the whole lighting."""
        weights = np.empty((len(dome), 3), np.float32)
        call(
            "lighting_weights", self._handle(dome.colour_space), dome.handle, None, data_of(weights)
        )
        return weights

    def panorama(self, size: Pixels | None = None) -> Floats:
        """The environment at the subject, before rotation. `size` is for a Set."""
        handle, options = self._handle(), c.LightingPanoramaOptions(size_of(size))
        return view_of(
            make("image", "lighting_panorama", handle, byref(options), owner=handle)
        ).copy()

    def bake(self, size: Pixels | None = None) -> Floats:
        """As `lumat panorama --lighting`: all of it in one lat-long, for another renderer."""
        return picture_from("lighting_bake", self._handle(), size_of(size))

    def find_env_lamps(self) -> list[LampEdit]:
        """The panorama's own suns and lamps, from the brightest, each with any change to it."""
        lamps, count = (c.EnvLamp * MOST_ENV_LAMPS)(), c_size_t()
        call("lighting_env_lamps", self._unread(), lamps, byref(count))
        return [edit_from(lamp.edit) for lamp in lamps[: count.value]]
