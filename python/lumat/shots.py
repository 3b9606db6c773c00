"""A stage and a lighting, frame by frame."""

from collections.abc import Iterator
from ctypes import byref, c_uint32

from lumat._arrays import Floats, arrays_of, whole
from lumat.lighting import Lighting
from lumat.transport import Transport
from lumat_binding import LIBRARY, FilePath, c, call, encoded, make


class Shot:
    """The frames of `lumat relight` with `--frames`, `--path` or `--turntable`.

    `stage` is an open T or a file. In its name, and in those of the lighting's files, #### stands
    for the frame's number. Iterating gives each frame's number and its picture.
    """

    def __init__(
        self,
        stage: Transport | FilePath,
        lighting: Lighting,
        *,
        frames: tuple[int, int] | None = None,
        path: FilePath | None = None,
        turntable: int = 0,
    ) -> None:
        options = c.ShotOptions(
            path=path and encoded(path), turntable=whole("turntable", turntable)
        )
        if isinstance(stage, Transport):
            options.transport = stage.handle.address
        else:
            options.stage = encoded(stage)
        if frames is not None:
            options.frames = (c_uint32 * 2)(*(whole("a frame", number) for number in frames))
        own = lighting._unread()
        self._handle = make("shot", "shot_new", own, byref(options))
        self._handle.borrowed += [own, stage.handle if isinstance(stage, Transport) else None]
        self._info = c.ShotInfo()
        LIBRARY.lumat_shot_describe(self._handle, byref(self._info))
        self.numbers = range(self._info.first, self._info.first + self._info.count)

    def layers(self, number: int, *, passes: bool = True) -> dict[str, Floats]:
        """As `T.layers`, for the frame of that number."""
        frame, options = self.numbers.index(number), byref(c.LayersOptions(passes))
        return arrays_of(
            make("layers", "shot_relight", self._handle, frame, options, owner=self._handle)
        )

    def __iter__(self) -> Iterator[tuple[int, Floats]]:
        return ((number, self.layers(number, passes=False)["picture"]) for number in self.numbers)

    def export(self, folder: FilePath, *, nuke: bool = True, half: bool = False) -> None:
        """As `lumat export --to nuke`, or else `--to exr`."""
        options = c.ExportOptions(half, nuke, shot=self._handle.address)
        call("export", self._info.transport, byref(options), encoded(folder))
