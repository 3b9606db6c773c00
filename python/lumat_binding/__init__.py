"""Calls into liblumat: statuses become exceptions, and Ctrl-C cancels.

The package and the module for Nuke both use it. So it needs only the standard library, and runs in
Python 3.7, which Nuke 13 has.
"""

from __future__ import annotations

import ctypes
import os
import signal
import threading
import warnings
import weakref
from contextlib import contextmanager
from ctypes import CFUNCTYPE, byref, c_bool, c_char_p, c_double, c_void_p
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Union

from lumat_binding.c import FUNCTIONS

FilePath = Union[str, "os.PathLike[str]"]


class Library:
    """It is loaded when it is first used: from $LUMAT_LIBRARY, or a wheel, or the system's path."""

    def __getattr__(self, name: str) -> Any:
        if "lumat_rest" not in vars(self):
            own = Path(__file__).parents[1] / "lumat/lib/liblumat.so"
            loaded = ctypes.CDLL(
                os.environ.get("LUMAT_LIBRARY", str(own) if own.exists() else "liblumat.so.1")
            )
            for short, (result, *arguments) in FUNCTIONS.items():
                function = getattr(loaded, f"lumat_{short}")
                function.restype, function.argtypes = result, arguments
            vars(self).update(vars(loaded))
            # A child would wait for ever on workers that it does not have.
            os.register_at_fork(before=loaded.lumat_rest)
        return object.__getattribute__(self, name)


LIBRARY = Library()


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

    def apply(self, context: Handle) -> int:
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
            status = text is not None and function(context, encoded(text))
            if status:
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


def free(kind: str, address: c_void_p, borrowed: list[Any]) -> None:
    """What it borrows lasts until then."""
    getattr(LIBRARY, f"lumat_{kind}_free")(address)
    borrowed.clear()


class Handle:
    """One of the library's objects, which is freed with this, unless `owner` holds it."""

    def __init__(self, kind: str, address: int | None, owner: object = None) -> None:
        self._as_parameter_ = c_void_p(address)
        self.owner = owner
        self.borrowed: list[Any] = []
        if owner is None:
            self.freeing = weakref.finalize(self, free, kind, self._as_parameter_, self.borrowed)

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
