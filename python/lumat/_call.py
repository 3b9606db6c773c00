"""Calls into liblumat: statuses become exceptions, and Ctrl-C cancels."""

import ctypes
import os
import signal
import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, byref, c_bool, c_char_p, c_double, c_void_p
from pathlib import Path
from typing import NamedTuple

from lumat._structs import Layer, Size

FilePath = str | os.PathLike[str]

LIBRARY = ctypes.CDLL(
    os.environ.get("LUMAT_LIBRARY", str(Path(__file__).parent / "lib/liblumat.so"))
)
LIBRARY.lumat_version.restype = LIBRARY.lumat_context_error.restype = c_char_p
LIBRARY.lumat_context_new.restype = LIBRARY.lumat_layers_picture.restype = c_void_p
LIBRARY.lumat_layers_list.restype = ctypes.POINTER(Layer)
LIBRARY.lumat_image_size.restype = Size
LIBRARY.lumat_image_pixels.restype = ctypes.POINTER(ctypes.c_float)
LIBRARY.lumat_dome_solid_angle.restype = c_double
LIBRARY.lumat_transport_factor.restype = LIBRARY.lumat_method_describe.restype = c_bool

# A child would wait for ever on workers that it does not have.
os.register_at_fork(before=LIBRARY.lumat_rest)


class LumatError(Exception):
    """Any failure in the library. The message names the file and the cause."""


class UsageError(LumatError, ValueError):
    """The call asks for something that its inputs cannot give."""


class FileError(LumatError, OSError):
    """The system could not read or write a file."""


class FormatError(LumatError):
    """A file is damaged, of the wrong kind, or uses what lumat lacks."""


class LimitError(LumatError):
    """The job is past a limit, or does not fit in memory."""


class LumatWarning(UserWarning):
    """The input was usable, but suspect."""


ERRORS = {1: UsageError, 2: FileError, 3: FormatError, 4: FormatError, 5: LimitError, 6: LimitError}


def version() -> str:
    return str(LIBRARY.lumat_version().decode())


def encoded(path: FilePath) -> bytes:
    text = os.fsencode(path)
    if b"\0" in text:
        raise UsageError(f"{path!r} holds a null character")
    return text


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """An exception cannot pass through C, so Ctrl-C sets a flag and is raised afterwards."""
    pressed = threading.Event()
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if ours:
        signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt


class Settings(NamedTuple):
    """How a call reads and writes files. It refuses to read `output`."""

    colour_space: str | None = None
    untagged: str | None = None
    layer: str | None = None
    view: str | None = None
    ignore_exif: bool = False
    output: FilePath | None = None

    def apply(self, context: "Handle") -> int:
        LIBRARY.lumat_context_set_ignore_exif(context, bool(self.ignore_exif))
        texts = {
            "set_colour_space": self.colour_space,
            "set_untagged": self.untagged,
            "set_layer": self.layer,
            "set_view": self.view,
            "claim_output": self.output,
        }
        for name, text in texts.items():
            function = getattr(LIBRARY, f"lumat_context_{name}")
            if text is not None and (status := function(context, encoded(text))):
                return int(status)
        return 0


PLAIN = Settings()


def call(name: str, *args: object, settings: Settings = PLAIN) -> None:
    """Each call has a context of its own, so threads may call at once."""
    heard: list[bytes] = []
    with deferred_interrupt() as pressed:
        on_warning = CFUNCTYPE(None, c_void_p, c_char_p)(lambda _, text: heard.append(text))
        on_progress = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_double)(
            lambda *_: not pressed.is_set()
        )
        context = Handle("context", LIBRARY.lumat_context_new())
        LIBRARY.lumat_context_set_warning(context, on_warning, None)
        LIBRARY.lumat_context_set_progress(context, on_progress, None)
        status = settings.apply(context) or getattr(LIBRARY, f"lumat_{name}")(context, *args)
    for text in heard:
        warnings.warn(text.decode(errors="replace"), LumatWarning, stacklevel=4)
    if status:
        message = LIBRARY.lumat_context_error(context).decode(errors="replace")
        raise ERRORS.get(status, LumatError)(message)


class Handle:
    """One of the library's objects, which is freed with this, unless `owner` holds it."""

    def __init__(self, kind: str, address: int | None, owner: object = None) -> None:
        self._as_parameter_ = c_void_p(address)
        self.owner = owner
        if owner is None:
            self.freeing = weakref.finalize(
                self, getattr(LIBRARY, f"lumat_{kind}_free"), self._as_parameter_
            )

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value


def make(
    kind: str, name: str, *args: object, owner: object = None, settings: Settings = PLAIN
) -> Handle:
    """Calls a function whose last argument receives an object."""
    result = c_void_p()
    call(name, *args, byref(result), settings=settings)
    return Handle(kind, result.value, owner)
