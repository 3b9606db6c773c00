"""Keeps the weights of lumat's Nuke group in step with its HDR input, and bakes them into keys.
Update and baking also trace the light that the weights alone would blur.

Add `import lumat_nuke` to menu.py. It needs only the standard library, lumat_binding and liblumat.
"""

from __future__ import annotations

import contextlib
import functools
import json
import math
import os
import tempfile
import threading
import time
import uuid
from ctypes import c_float, c_uint32, create_string_buffer
from typing import Any, Iterator, NamedTuple

import nuke

from lumat_binding import LIBRARY, Handle, LumatError, Settings, call, encoded, make

POLL_SECONDS = 0.1


@functools.lru_cache(maxsize=8)
def dome_of(directions: str, triangles: str) -> Handle:
    xyz, corners = list(map(float, directions.split())), list(map(int, triangles.split()))
    floats, integers = (c_float * len(xyz))(*xyz), (c_uint32 * len(corners))(*corners)
    return make("dome", "dome_of_triangles", floats, len(xyz) // 3, integers, len(corners) // 3)


@contextlib.contextmanager
def without_undo() -> Iterator[None]:
    nuke.Undo.disable()
    try:
        yield
    finally:
        nuke.Undo.enable()


NAME_BYTES = 4112  # LUMAT_NAME_BYTES


class Input(NamedTuple):
    """A group's HDR input at one frame. Nuke's hashes change with anything upstream."""

    group: str
    frame: int
    hashes: tuple[int, ...]
    spaces: tuple[str, str]  # That in which it is written out, and the stage's.


@functools.lru_cache(maxsize=2)
def panorama_of(hdr: Input) -> Handle:
    """Nuke's Python cannot read a whole image, so it goes through a file."""
    group = nuke.toNode(f"root.{hdr.group}")
    with tempfile.TemporaryDirectory() as folder, without_undo(), group:
        path = os.path.join(folder, "hdr.exr")
        source = group.node("from_project") or group.node("HDR")
        write = nuke.nodes.Write(inputs=[source], file=path, proxy=path, file_type="exr")
        try:
            write["channels"].setValue("rgb")
            write["raw"].setValue(True)
            write["datatype"].setValue("32 bit float")
            write["compression"].setValue("none")
            nuke.execute(write, hdr.frame, hdr.frame)
        finally:
            nuke.delete(write)
        return make(
            "image", "panorama_read", encoded(path), settings=Settings(hdr.spaces[1], hdr.spaces[0])
        )


class Knobs(NamedTuple):
    hdr: Input
    json: str  # The lighting, but for the HDR input.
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


def value_at(group: Any, knob: str, frame: int) -> float:
    return 0 if group.knob(knob) is None else float(group[knob].getValueAt(frame))


def numbered(name: str, frame: int) -> str:
    result = create_string_buffer(NAME_BYTES)
    LIBRARY.lumat_number_name(encoded(name), frame, result)
    return os.fsdecode(result.value)


def knobs_of(group: Any, frame: int) -> Knobs:
    """A hidden knob has the lamps, and any panoramas and sets after the first."""
    rest = json.loads(group["lumat_lighting"].evaluate() if group.knob("lumat_lighting") else "{}")
    if group.input(0) is None and not rest.keys() & {"lamps", "weights", "fill"}:
        raise RuntimeError("nothing is connected to its HDR input")
    mesh = group.input(0) is not None and group["set_mesh"].evaluate(frame)
    shot_from = [*group["shot_from"].getValueAt(frame), value_at(group, "shot_turn", frame)]
    scale = value_at(group, "scale", frame)
    lighting = {
        **rest,
        "env": [numbered(name, frame) for name in rest.get("env", [])] if mesh else [],
        "set": [mesh, *rest.get("set", [])] if mesh else [],
        "from": [shot_from, *rest.get("from", [])],
        "at": list(group["subject_at"].getValueAt(frame)),
        "scale": scale if mesh else 0,
        "rotate": value_at(group, "rotation", frame),
    }
    hashes = hashes_of(group.input(0)) and hashes_of(group.input(0)) + conversion_of(group)
    return Knobs(
        Input(group.fullName(), frame, hashes, spaces_of(group)), json.dumps(lighting), scale
    )


@functools.lru_cache(maxsize=2)
def lighting_for(group: str) -> Handle:
    """It keeps its set, and that keeps its projection."""
    return make("lighting", "lighting_new")


def lighting_of(knobs: Knobs) -> Handle:
    lighting = lighting_for(knobs.hdr.group)
    panorama = panorama_of(knobs.hdr) if knobs.hdr.hashes else None
    if lighting.borrowed != [panorama]:
        LIBRARY.lumat_lighting_use_panorama(lighting, panorama)
        lighting.borrowed[:] = [panorama]
    call("lighting_parse", lighting, knobs.json.encode())
    return lighting


def weights_of(group: Any, lighting: Handle) -> list[list[float]]:
    dome = dome_of(group["lumat_directions"].value(), group["lumat_triangles"].value())
    weights = (c_float * 3 * LIBRARY.lumat_dome_light_count(dome))()
    call("lighting_weights", lighting, dome, None, weights, settings=Settings(spaces_of(group)[1]))
    return [list(rgb) for rgb in weights]


def weight_knob(group: Any, light: int) -> Any:
    return group.node(f"weight_{light + 1:04}")["value"]


class Tracer:
    """Writes traced light in a new folder, since saved scripts and a farm may read the others."""

    def __init__(self, group: Any) -> None:
        self.group, self.folder = group, ""
        self.frames: list[int] = []
        self.open: dict[str, Handle] = {}

    def trace(self, lighting: Handle, frame: int) -> None:
        group = self.group
        name = group.node("traced") is not None and group["stage"].evaluate(frame)
        if not name:
            return
        if name not in self.open:
            self.open = {name: make("transport", "transport_open", encoded(name))}
        if not self.folder:
            self.folder = f"{group['lumat_folder'].evaluate(frame)}/traced-{uuid.uuid4().hex[:8]}"
            os.mkdir(self.folder)
        LIBRARY.lumat_lighting_set_dome_only(lighting, bool(group["dome_only"].value()))
        path = encoded(f"{self.folder}/traced.{frame:04}.exr")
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


def is_traced_for(group: Any, knobs: Knobs, weights: list[list[float]]) -> bool:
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
    knobs = knobs_of(group, nuke.frame())
    lighting = lighting_of(knobs)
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
    tracer, frames = Tracer(group), {}
    for frame in range(first, last + 1):
        lighting = lighting_of(knobs_of(group, frame))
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
        except (LumatError, RuntimeError, OSError, ValueError) as error:
            nuke.message(f"lumat: {escaped(error)}")


def escaped(error: Exception) -> str:
    """Nuke reads labels and messages as HTML, and labels as Tcl too."""
    return "".join(f"&#{ord(c)};" if c in "&<>[]$\\" else c for c in str(error))


shown: dict[str, Knobs] = {}
watched: set[str] = set()
watcher: list[threading.Thread] = []


def is_due(group: Any) -> bool:
    return group["live"].value() and knobs_of(group, nuke.frame()) != shown.get(group.fullName())


def update_and_label(group: Any, trace: bool) -> None:
    """A failure shows its cause on the node."""
    try:
        shown[group.fullName()] = knobs_of(group, nuke.frame())
        update(group, trace)
        label = ""
    except (LumatError, RuntimeError, OSError) as error:
        label = f"lumat: {escaped(error)}"
    if label or group["label"].value().startswith("lumat: "):
        with without_undo():
            group["label"].setValue(label)


def press_update(group: Any) -> None:
    """It forgets the HDR and the set too, since their files may have changed."""
    for cache in panorama_of, lighting_for:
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
