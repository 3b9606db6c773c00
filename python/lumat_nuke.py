"""Keeps the weights of lumat's Nuke group in step with its HDR input, and bakes them into keys.
Update and baking also trace the light that the weights alone would blur.

Add `import lumat_nuke` to menu.py. It needs only the standard library and liblumat, which is taken
from $LUMAT_LIBRARY or the system's library path. It passes no structs, and so stands alone.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import os
import tempfile
import threading
import time
import uuid
import weakref
from ctypes import byref, c_double, c_float, c_size_t, c_uint32, c_void_p
from typing import Any, Iterator, NamedTuple  # noqa: UP035 - Nuke 13 has Python 3.7.

import nuke

POLL_SECONDS = 0.1


@functools.lru_cache(maxsize=None)  # noqa: UP033
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(os.environ.get("LUMAT_LIBRARY", "liblumat.so.0"))
    loaded.lumat_context_new.restype = c_void_p
    loaded.lumat_context_error.restype = ctypes.c_char_p
    return loaded


def call(name: str, *args: object, spaces: tuple[str, str] | None = None) -> None:
    """With `spaces`, an image is converted from the first to the second as it is read."""
    context = c_void_p(library().lumat_context_new())
    try:
        if spaces:
            library().lumat_context_set_untagged(context, spaces[0].encode())
            library().lumat_context_set_colour_space(context, spaces[1].encode())
        if getattr(library(), f"lumat_{name}")(context, *args):
            raise RuntimeError(library().lumat_context_error(context).decode(errors="replace"))
    finally:
        library().lumat_context_free(context)


class Made:
    """What a call of the library makes. It is freed with this."""

    def __init__(
        self, kind: str, name: str, *args: object, spaces: tuple[str, str] | None = None
    ) -> None:
        self._as_parameter_ = c_void_p()
        call(name, *args, byref(self._as_parameter_), spaces=spaces)
        weakref.finalize(self, getattr(library(), f"lumat_{kind}_free"), self._as_parameter_)


@functools.lru_cache(maxsize=8)
def dome_of(directions: str, triangles: str) -> Made:
    xyz, corners = list(map(float, directions.split())), list(map(int, triangles.split()))
    floats, integers = (c_float * len(xyz))(*xyz), (c_uint32 * len(corners))(*corners)
    return Made("dome", "dome_of_triangles", floats, len(xyz) // 3, integers, len(corners) // 3)


@contextlib.contextmanager
def without_undo() -> Iterator[None]:
    nuke.Undo.disable()
    try:
        yield
    finally:
        nuke.Undo.enable()


class Shot(NamedTuple):
    """A group's HDR input at one frame. Nuke's hashes change with anything upstream."""

    group: str
    frame: int
    hashes: tuple[int, ...]
    spaces: tuple[str, str]  # That in which it is written out, and the stage's.


@functools.lru_cache(maxsize=2)
def panorama_of(shot: Shot) -> Made:
    """Nuke's Python cannot read a whole image, so it goes through a file."""
    group = nuke.toNode(f"root.{shot.group}")
    with tempfile.TemporaryDirectory() as folder, without_undo(), group:
        path = os.path.join(folder, "hdr.exr")
        source = group.node("from_project") or group.node("HDR")
        write = nuke.nodes.Write(inputs=[source], file=path, proxy=path, file_type="exr")
        try:
            write["channels"].setValue("rgb")
            write["raw"].setValue(True)
            write["datatype"].setValue("32 bit float")
            write["compression"].setValue("none")
            nuke.execute(write, shot.frame, shot.frame)
        finally:
            nuke.delete(write)
        return Made("image", "panorama_read", os.fsencode(path), spaces=shot.spaces)


@functools.lru_cache(maxsize=2)
def mesh_of(name: str) -> Made:
    return Made("set", "set_open", os.fsencode(name))


@functools.lru_cache(maxsize=1)  # A mesh holds one projection at a time.
def set_of(name: str, shot: Shot, shot_from: tuple[float, ...], turn: float) -> Made:
    mesh, panorama = mesh_of(name), panorama_of(shot)
    where = (c_double * 3)(*shot_from), byref(c_double(turn))
    call("set_project_turned", mesh, byref(panorama._as_parameter_), *where, c_size_t(1))
    return mesh


class Lighting(NamedTuple):
    shot: Shot
    rotation: float
    mesh: str
    shot_from: tuple[float, ...]
    subject_at: tuple[float, ...]
    shot_turn: float
    scale: float


def hashes_of(node: Any) -> tuple[int, ...]:
    """A Dot has none of its own. A node that no viewer shows has old ones until it is validated."""
    if node is None:
        return ()
    node.forceValidate()
    return tuple(node.opHashes()) or hashes_of(node.input(0))


def spaces_of(group: Any) -> tuple[str, str]:
    """The group converts its input itself. One from lumat 0.1 has a knob that names its space."""
    own = group["lumat_colour_space"].value() if group.knob("lumat_colour_space") else "rec709"
    if group.knob("aces") is None:
        return own, own
    return "acescg" if group["aces"].value() else "rec709", own


def conversion_of(group: Any) -> tuple[int, ...]:
    """It changes with the project's colour management."""
    node = group.node("from_project")
    return (hash(tuple(node["matrix"].value())),) if node else ()


def lighting_of(group: Any, frame: int) -> Lighting:
    if group.input(0) is None:
        raise RuntimeError("nothing is connected to its HDR input")
    return Lighting(
        Shot(
            group.fullName(),
            frame,
            hashes_of(group.input(0)) + conversion_of(group),
            spaces_of(group),
        ),
        group["rotation"].getValueAt(frame),
        group["set_mesh"].evaluate(frame) or "",
        tuple(group["shot_from"].getValueAt(frame)),
        tuple(group["subject_at"].getValueAt(frame)),
        0 if group.knob("shot_turn") is None else group["shot_turn"].getValueAt(frame),
        0 if group.knob("scale") is None else group["scale"].getValueAt(frame),
    )


def fill(lighting: Made, knobs: Lighting) -> None:
    """The caches above keep what the lighting borrows, until another is filled."""
    if knobs.mesh:
        environment = set_of(knobs.mesh, knobs.shot, knobs.shot_from, knobs.shot_turn)
        library().lumat_lighting_use_set(lighting, environment)
        library().lumat_lighting_set_position(lighting, (c_double * 3)(*knobs.subject_at))
    else:
        library().lumat_lighting_use_panorama(lighting, panorama_of(knobs.shot))
    call("lighting_set_rotation", lighting, c_float(knobs.rotation))
    call("lighting_set_scale", lighting, c_double(knobs.scale if knobs.mesh else 0))


def weights_of(group: Any, lighting: Made) -> list[list[float]]:
    dome = dome_of(group["lumat_directions"].value(), group["lumat_triangles"].value())
    weights = (c_float * 3 * library().lumat_dome_light_count(dome))()
    call("lighting_weights", lighting, dome, None, weights)
    return [list(rgb) for rgb in weights]


def weight_knob(group: Any, light: int) -> Any:
    return group.node(f"weight_{light + 1:04}")["value"]


class Tracer:
    """Writes traced light in a new folder, since saved scripts and a farm may read the others."""

    def __init__(self, group: Any) -> None:
        self.group, self.folder = group, ""
        self.frames: list[int] = []
        self.open: dict[str, Made] = {}

    def trace(self, lighting: Made, frame: int) -> None:
        group = self.group
        name = group.node("traced") is not None and group["stage"].evaluate(frame)
        if not name:
            return
        if name not in self.open:
            self.open = {name: Made("transport", "transport_open", os.fsencode(name))}
        if not self.folder:
            self.folder = f"{group['lumat_folder'].evaluate(frame)}/traced-{uuid.uuid4().hex[:8]}"
            os.mkdir(self.folder)
        library().lumat_lighting_set_dome_only(lighting, bool(group["dome_only"].value()))
        path = os.fsencode(f"{self.folder}/traced.{frame:04}.exr")
        call("export_traced", self.open[name], lighting, path)
        self.frames.append(frame)

    def show(self) -> None:
        """Past its frames a Read holds the nearest, which suits only a subject that is still."""
        if not self.frames:
            set_sharp(self.group, False)
            return
        read, first, last = self.group.node("traced"), self.frames[0], self.frames[-1]
        for_tcl = "".join(f"\\{c}" if c in "[]$\\" else c for c in self.folder)
        read["file"].setValue(f"{for_tcl}/traced.####.exr")
        for knob, frame in ("first", first), ("last", last):
            read[knob].setValue(frame)
            read[f"orig{knob}"].setValue(frame)
        self.group["lumat_traced_scale"].setValue(self.group["scale"].getValueAt(first))
        set_sharp(self.group, True)
        if self.group["stage"].evaluate(first) != self.group["stage"].evaluate(first + 1):
            self.group.node("sharp")["disable"].setExpression(f"frame < {first} || frame > {last}")


def set_sharp(group: Any, on: bool) -> None:
    if group.node("sharp") is not None:
        group.node("sharp")["disable"].clearAnimated()
        group.node("sharp")["disable"].setValue(not on)


def is_traced_for(group: Any, knobs: Lighting, weights: list[list[float]]) -> bool:
    """Nuke and lumat may round one panorama differently."""
    held = [weight_knob(group, light) for light in range(len(weights))]
    if group.node("traced") is None or any(knob.isAnimated() for knob in held):
        return False
    pairs = [(k.value()[c], weights[i][c]) for i, k in enumerate(held) for c in range(3)]
    moved, total = sum(abs(a - b) for a, b in pairs), sum(abs(b) for _, b in pairs)
    is_to_scale = math.isclose(knobs.scale, group["lumat_traced_scale"].value(), rel_tol=1e-6)
    return bool(moved <= 1e-4 * total) and is_to_scale


def update(group: Any, trace: bool = True) -> None:
    """Sets the weights for the current frame, in place of any keys. Without `trace`, traced light
    that no longer fits them is turned off."""
    knobs, lighting = lighting_of(group, nuke.frame()), Made("lighting", "lighting_new")
    fill(lighting, knobs)
    weights = weights_of(group, lighting)
    with without_undo():
        if not is_traced_for(group, knobs, weights):
            set_sharp(group, False)
        for light, rgb in enumerate(weights):
            knob = weight_knob(group, light)
            knob.clearAnimated()
            knob.setValue([*rgb, 1])
        if trace:
            tracer = Tracer(group)
            tracer.trace(lighting, nuke.frame())
            tracer.show()


def bake(group: Any, first: int, last: int) -> None:
    """Keys every frame and turns `live` off, so that a farm needs neither lumat nor the HDR."""
    lighting, tracer, frames = Made("lighting", "lighting_new"), Tracer(group), {}
    for frame in range(first, last + 1):
        fill(lighting, lighting_of(group, frame))
        frames[frame] = weights_of(group, lighting)
        tracer.trace(lighting, frame)
    if not frames:
        raise RuntimeError(f"there are no frames from {first} to {last}")
    group["live"].setValue(False)
    tracer.show()
    for light in range(len(frames[first])):
        knob = weight_knob(group, light)
        knob.clearAnimated()
        knob.setValue([*frames[first][light], 1])
        for channel in range(3):
            knob.setAnimated(channel)
            knob.animation(channel).clear()  # setAnimated() keys the current frame.
            for frame, weights in frames.items():
                knob.setValueAt(weights[light][channel], frame, channel)


def ask_and_bake(group: Any) -> None:
    root = nuke.root()
    answer = nuke.getInput("Frames to bake", f"{root.firstFrame()}-{root.lastFrame()}")
    if answer:
        try:
            frames = nuke.FrameRange(answer)
            bake(group, frames.first(), frames.last())
        except (RuntimeError, OSError, ValueError) as error:
            nuke.message(f"lumat: {escaped(error)}")


def escaped(error: Exception) -> str:
    """Nuke reads labels and messages as HTML, and labels as Tcl too."""
    return "".join(f"&#{ord(c)};" if c in "&<>[]$\\" else c for c in str(error))


shown: dict[str, Lighting] = {}
watched: set[str] = set()
watcher: list[threading.Thread] = []


def is_due(group: Any) -> bool:
    return (
        group["live"].value()
        and group.input(0) is not None
        and lighting_of(group, nuke.frame()) != shown.get(group.fullName())
    )


def update_and_label(group: Any, trace: bool) -> None:
    """A failure shows its cause on the node."""
    try:
        shown[group.fullName()] = lighting_of(group, nuke.frame())
        update(group, trace)
        label = ""
    except (RuntimeError, OSError) as error:
        label = f"lumat: {escaped(error)}"
    if label or group["label"].value().startswith("lumat: "):
        with without_undo():
            group["label"].setValue(label)


def press_update(group: Any) -> None:
    """It forgets the HDR and the set too, since their files may have changed."""
    for cache in panorama_of, mesh_of, set_of:
        cache.cache_clear()
    update_and_label(group, trace=True)


def refresh_all() -> None:
    for name in sorted(watched):
        group = nuke.toNode(f"root.{name}")
        if group is None or group.knob("lumat_directions") is None:  # Deleted, or renamed.
            watched.discard(name)
            shown.pop(name, None)
        elif not group["live"].value():
            shown.pop(name, None)
        elif not nuke.executing():
            with contextlib.suppress(RuntimeError):  # Nuke shows an error upstream itself.
                if is_due(group):
                    update_and_label(group, trace=False)


def keep_watch() -> None:
    """No callback runs for a change upstream, and none may change the image. So a thread asks the
    main one to look, which the main one must not ask of itself."""
    while True:
        time.sleep(POLL_SECONDS)
        if watched:
            nuke.executeInMainThreadWithResult(refresh_all)


def watch() -> None:
    """This runs for every group that is loaded or pasted, and whenever its own knobs change."""
    group = nuke.thisNode()
    if group.knob("lumat_directions") is None or not nuke.GUI:
        return
    watched.add(group.fullName())
    if not watcher:
        watcher.append(threading.Thread(target=keep_watch, name="lumat", daemon=True))
        watcher[0].start()


def forget() -> None:
    """Another script may have a group of the same name."""
    watched.clear()
    shown.clear()


nuke.addOnCreate(watch, nodeClass="Group")
nuke.addUpdateUI(watch, nodeClass="Group")
nuke.addOnScriptClose(forget)
