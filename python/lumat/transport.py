"""A stored T, and its products."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_void_p
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from lumat._arrays import (
    Floats,
    Pixels,
    arrays_of,
    data_of,
    image_of,
    optional_image,
    picture_from,
    rgb_values,
    view_of,
    whole,
)
from lumat.domes import Dome
from lumat.lighting import Lamp, Lighting
from lumat_binding import LIBRARY, FilePath, Handle, UsageError, call, encoded, make
from lumat_binding.c import CompressOptions, LayersOptions, TransportInfo, WebOptions

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator


class NotAStageError(UsageError, AttributeError):
    """So that hasattr() can ask."""


class Separation(NamedTuple):
    """The first two sum to `T @ p`. The last has the x and y that each pixel sees, or NaN."""

    direct: Floats
    bounced: Floats
    projector: Floats


class Surface(NamedTuple):
    """The normals have x right, y up, and z toward the camera."""

    normals: Floats
    albedo: Floats


def joined(real: Floats, imaginary: Floats) -> Floats:
    """T is real, so it multiplies the two parts of a complex vector one at a time."""
    return cast(Floats, real + 1j * imaginary)


class Transport:
    """An open .lmt file: a matrix of RGB values, with a row for each camera pixel and a column for
    each projector pixel or light. `T @ p` and `T.T @ c` are its plain products."""

    def __init__(self, path: FilePath) -> None:
        self._handle: Handle | None = make("transport", "transport_open", encoded(path))
        self.path = os.path.abspath(path)
        info = TransportInfo()
        LIBRARY.lumat_transport_describe(self.handle, byref(info))
        self.lights: int = info.lights
        self.kind = "stage" if self.lights else "projector"
        self.camera: Pixels = info.camera.width, info.camera.height
        self.projector: Pixels | None = (
            None if self.lights else (info.projector.width, info.projector.height)
        )
        self.method: str = info.method.decode()
        self.patterns: int = info.patterns
        self.scene_bytes: int = info.scene_bytes
        self.has_ground: bool = info.has_ground
        self.has_passes: bool = info.has_passes
        self.check: float | None = info.check or None
        self.fault: str | None = info.fault.decode(errors="replace") or None
        self.lamps: dict[str, Any] | None = json.loads(info.lamps or "null")
        self.width: float | None = info.width or None
        name = info.colour_space.decode()
        self.colour_space: str | tuple[float, ...] = (
            tuple(info.primaries) if name == "camera" else name
        )
        self._rows = self.camera[::-1]
        self._columns = self.projector[::-1] if self.projector else (self.lights,)
        self.shape = prod(self._rows), prod(self._columns)

    @property
    def handle(self) -> Handle:
        if self._handle is None:
            raise UsageError(f"{self.path} is closed")
        return self._handle

    def _lit_by(self, lighting: Lighting) -> tuple[Handle, Handle]:
        if not isinstance(lighting, Lighting):
            raise UsageError("expected a Lighting; give an array as pattern=, env= or weights=")
        return self.handle, lighting._handle(
            self.colour_space if isinstance(self.colour_space, str) else None
        )

    def close(self) -> None:
        """The file is let go once no call, and no dome that was taken from it, still uses it."""
        self._handle = None
        self.__dict__.pop("dome", None)

    def __enter__(self) -> Transport:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Transport], tuple[str]]:
        if not os.path.exists(self.path):
            raise UsageError("a T is pickled by its path, so it needs a file that is not temporary")
        return Transport, (self.path,)

    def __repr__(self) -> str:
        return f"<lumat {self.kind}: {self.camera} from {self.projector or self.lights}>"

    def _multiply(self, values: ArrayLike, transpose: bool) -> Floats:
        shape = self._rows if transpose else self._columns
        if "torch" in sys.modules and isinstance(values, sys.modules["torch"].Tensor):
            from lumat import _torch

            return cast(Floats, _torch.product(self.T if transpose else self, values, shape))
        array = np.asarray(values)
        if np.iscomplexobj(array):
            return joined(*(self._multiply(part, transpose) for part in (array.real, array.imag)))
        is_one = array.shape in (shape, (*shape, 3), (prod(shape), 3))
        if not is_one and array.shape[1:] in (shape, (*shape, 3)):
            return self._batch(array, transpose)
        x = rgb_values(array, shape)
        y = np.empty((*(self._columns if transpose else self._rows), 3), np.float32)
        call("multiply", self.handle, transpose, data_of(x), 1, data_of(y))
        return y

    def _batch(self, vectors: Sequence[ArrayLike] | Floats, transpose: bool) -> Floats:
        if any(map(np.iscomplexobj, vectors)):
            arrays = [np.asarray(vector) for vector in vectors]
            parts = [array.real for array in arrays], [array.imag for array in arrays]
            return joined(*(self._batch(part, transpose) for part in parts))
        given, made = (self._rows, self._columns) if transpose else (self._columns, self._rows)
        if isinstance(vectors, np.ndarray) and vectors.shape[1:] in (given, (*given, 3)):
            x = rgb_values(vectors, (len(vectors), *given))
        else:
            x = np.empty((len(vectors), prod(given), 3), np.float32)
            for own, values in zip(x, vectors, strict=True):
                own[:] = rgb_values(values, given).reshape(-1, 3)
        y = np.empty((len(vectors), *made, 3), np.float32)
        call("multiply", self.handle, transpose, data_of(x), len(y), data_of(y))
        return y

    def batch(self, patterns: Sequence[ArrayLike] | Floats) -> Floats:
        """`T @ p` for each of many patterns or weights, along the first axis, in one call."""
        return self._batch(patterns, transpose=False)

    def __matmul__(self, sources: ArrayLike) -> Floats:
        """A pattern of the projector's size, or a stage's weights, to the camera's RGB picture.
        With one more axis in front, it is a batch. A PyTorch tensor gives one, with gradients."""
        return self._multiply(sources, transpose=False)

    @property
    def T(self) -> Transposed:
        return Transposed(self)

    def dual(self, pattern: ArrayLike | None = None) -> Floats:
        """`T.T @ pattern` times the ratio of pixel areas. The pattern is white by default, and is
        resampled if its size is not the camera's."""
        return picture_from("dual", self.handle, optional_image(pattern))

    def separate(self, pattern: ArrayLike | None = None) -> Separation:
        """As `lumat separate`."""
        made = [c_void_p() for _ in range(3)]
        call("separate", self.handle, optional_image(pattern), *map(byref, made))
        images = [Handle("image", address.value) for address in made]
        direct, bounced, places = (view_of(image).copy() for image in images)
        places[places[..., 0] < 0] = np.nan
        return Separation(direct, bounced, places[..., :2])

    def depth(self) -> Floats:
        """The `depth` layer of `lumat separate`, with NaN where there is none."""
        made = [c_void_p() for _ in range(3)]
        call("separate", self.handle, None, *map(byref, made))
        *_, places = (Handle("image", address.value) for address in made)
        depth = view_of(make("image", "depth", self.handle, places))[..., 0]
        return np.where(depth > 0, depth, np.float32("nan"))

    def export_points(self, path: FilePath) -> None:
        """As `lumat export --to ply`, but `path` is the file."""
        call("export_points", self.handle, encoded(path))

    def compensate(self, target: ArrayLike) -> Floats:
        """As `lumat compensate`: the pattern whose picture is nearest to the target."""
        made = c_void_p()
        call("compensate", self.handle, image_of(target), byref(made), None)
        slide = Handle("image", made.value)
        return view_of(slide).copy()

    @cached_property
    def dome(self) -> Dome:
        if not self.lights:
            raise NotAStageError(
                f"{self.path} is a projector's capture, and only a light stage has a dome"
            )
        dome = Dome(make("dome", "transport_dome", self.handle, owner=self.handle))
        dome.colour_space = self.colour_space if isinstance(self.colour_space, str) else None
        return dome

    def relight(
        self,
        lighting: Lighting | None = None,
        *,
        pattern: ArrayLike | None = None,
        env: ArrayLike | None = None,
        light: Lamp | Sequence[float] | None = None,
        weights: ArrayLike | None = None,
        rotate: float = 0,
        background: bool = False,
        dome_only: bool = False,
        as_projected: bool = False,
    ) -> Floats:
        """As `lumat relight`: with a projector's ambient light, or a stage's alpha. The keywords
        are short for a Lighting. `light` is a Lamp or its direction, and adds to `env`."""
        can_turn = env is not None or light is not None
        if can_turn + sum(given is not None for given in (lighting, pattern, weights)) > 1:
            raise UsageError("give only one of a lighting, pattern, weights, and env with light")
        if as_projected and pattern is None:
            raise UsageError("as_projected needs a pattern")
        if background and env is None:
            raise UsageError("background needs env")
        if not can_turn and (rotate or (dome_only and weights is None)):
            raise UsageError("rotate and dome_only need env or light")
        if can_turn:
            lamps = [] if light is None else [light if isinstance(light, Lamp) else Lamp(light)]
            lighting = Lighting(
                env, rotate=rotate, lamps=lamps, background=background, dome_only=dome_only
            )
        elif weights is not None:
            lighting = Lighting(weights=rgb_values(weights, (len(self.dome),)), dome_only=True)
        elif lighting is None:
            name = "relight_as_projected" if as_projected else "relight_pattern"
            return picture_from(name, self.handle, optional_image(pattern))
        return picture_from("relight", *self._lit_by(lighting))

    def layers(self, lighting: Lighting, *, passes: bool = True) -> dict[str, Floats]:
        """The layers of `lumat relight --passes` by name, with the picture as "picture". Without
        `passes`, the only other is a ground's "shadow"."""
        return arrays_of(
            make("layers", "relight_layers", *self._lit_by(lighting), byref(LayersOptions(passes)))
        )

    def basis(self, light: int) -> Floats:
        """A stage's RGBA picture under one light, from 0."""
        return picture_from("basis_image", self.handle, whole("the light", int(light)))

    def normals(self) -> Surface:
        """As `lumat export --to normals`."""
        made = c_void_p(), c_void_p()
        call("normals", self.handle, byref(made[0]), None, byref(made[1]))
        images = [Handle("image", address.value) for address in made]
        return Surface(*(view_of(image).copy() for image in images))

    def heights(self, normals: ArrayLike | None = None) -> Floats:
        """The height map of those normals, or of the stage's own: in millimetres if `width` is
        known, and otherwise in pixels."""
        made = c_void_p()
        vectors = image_of(self.normals()[0] if normals is None else normals)
        call("heights", self.handle, vectors, byref(made), None)
        image = Handle("image", made.value)
        return view_of(image)[..., 0].copy()

    def export_web(
        self,
        folder: FilePath,
        panoramas: Mapping[str, ArrayLike] | None = None,
        *,
        title: str = "",
        credit: str = "",
        exposure: float = 0,
        rotate: float = 0,
        lighting: Lighting | None = None,
    ) -> None:
        """As `lumat export --to web`. The panoramas are keyed by the names that the page shows.
        It starts under `lighting`, or else at `rotate`."""
        images = [image_of(panorama) for panorama in (panoramas or {}).values()]
        addresses = (c_void_p * len(images))(*(image.address for image in images))
        names = (c_char_p * len(images))(*map(encoded, panoramas or {}))
        texts = encoded(title), encoded(credit)
        start = (lighting or Lighting(rotate=rotate))._unread()
        options = WebOptions(*texts, addresses, names, len(images), exposure, start.address)
        call("export_web", self.handle, byref(options), encoded(folder))

    def compress(self, path: FilePath, psnr: float = 45, *, dome_only: bool = False) -> Transport:
        call("compress", self.handle, byref(CompressOptions(psnr, dome_only)), encoded(path))
        return Transport(path)

    def verify(self) -> None:
        """Raises FormatError if any bit of the file has changed."""
        call("transport_verify", self.handle)

    def to_sparse(self, channel: int | None = None, max_entries: float = 2e8) -> csr_array:
        """One channel's matrix. With None it has all three, for RGB pictures that are ravelled."""
        from lumat import _scipy

        return _scipy.to_sparse(self, channel, max_entries)

    def terms(self, channel: int) -> list[list[csr_array]]:
        """A projector's T as it is stored: a sum of terms, each the product of its factors."""
        from lumat import _scipy

        return _scipy.terms(self, channel)

    def as_operator(self, channel: int | None = None) -> LinearOperator:
        """The same matrix as `to_sparse`, with no copy."""
        from lumat import _scipy

        return _scipy.as_operator(self, channel)


class Transposed:
    def __init__(self, transport: Transport) -> None:
        self.T = transport
        self.shape = transport.shape[::-1]

    def __matmul__(self, picture: ArrayLike) -> Floats:
        """A picture of the camera's size, to RGB for each projector pixel or light."""
        return self.T._multiply(picture, transpose=True)

    def batch(self, pictures: Sequence[ArrayLike] | Floats) -> Floats:
        return self.T._batch(pictures, transpose=True)


def open(path: FilePath) -> Transport:
    return Transport(path)
