"""A stand-in for the part of Nuke's documented Python API that lumat_nuke uses.

It is as strict as Nuke's guide. Only the main thread may touch nodes, and it may not queue work for
itself. A callback may neither render nor set a knob. updateUI runs only when a node's own knobs
change. Write goes into the open group.
"""

import queue
import re
import threading
from types import SimpleNamespace

import numpy as np

from support.images import read_exr, write_exr
from support.nuke_script import NUKE_PROJECT, file_names, matrix_function, multiplied, numbers


def in_main_thread():
    return threading.current_thread() is threading.main_thread()


class Knob:
    """A value, a function of the frame, or keys for each channel."""

    def __init__(self, nuke, node, name, value):
        self.nuke, self.node, self._name, self.held, self.keys = nuke, node, name, value, {}

    def name(self):
        return self._name

    def getValueAt(self, frame):
        value = self.held(frame) if callable(self.held) else self.held
        if self.keys:
            return [self.keys[c][frame] if c in self.keys else x for c, x in enumerate(value)]
        return value

    def value(self):
        return self.getValueAt(self.nuke.frame())

    def evaluate(self, frame):
        """A file knob goes through Tcl, and has its frame's number put in."""
        text = re.sub(r"\\(.)", r"\1", self.getValueAt(frame))
        return text.replace("####", f"{frame:04}") or None

    def isAnimated(self):
        return bool(self.keys)

    def setExpression(self, text):
        self.setValue(lambda frame: eval(text.replace("||", "or"), {"frame": frame}))

    def setValue(self, value):
        assert in_main_thread()
        assert self.nuke.this is None, "a callback must not change the image"
        self.held = value
        self.nuke.edited.add(self.node)

    def setAnimated(self, channel):
        self.keys[channel] = {self.nuke.frame(): self.held[channel]}

    def animation(self, channel):
        return self.keys[channel]

    def clearAnimated(self):
        self.keys = {}

    def setValueAt(self, value, frame, channel):
        self.keys[channel][frame] = value


class TextKnob(Knob):
    def evaluate(self):
        """It goes through Tcl, and knows no frame."""
        return re.sub(r"\\(.)", r"\1", self.value())


class Node:
    def __init__(self, nuke, kind, name, inputs=(), **values):
        self.nuke, self.kind, self.name, self.inputs, self.children = (
            nuke,
            kind,
            name,
            list(inputs),
            {},
        )
        self.hashes = []
        self.knobs = {key: Knob(nuke, self, key, x) for key, x in {"label": "", **values}.items()}

    def __getitem__(self, name):
        return self.knobs[name]

    def knob(self, name):
        return self.knobs.get(name)

    def fullName(self):
        return self.name

    def input(self, index):
        return self.inputs[index] if index < len(self.inputs) else None

    def setInput(self, index, node):
        self.inputs[index : index + 1] = [node]

    def node(self, name):
        return self.children.get(name)

    def forceValidate(self):
        self.hashes = [hash(self["pixels"].value().tobytes())] if self.kind == "Read" else []

    def opHashes(self):
        return self.hashes

    def pixels(self, frame):
        return (
            self["pixels"].getValueAt(frame) if self.kind == "Read" else self.input(0).pixels(frame)
        )

    def __enter__(self):
        self.nuke.open_group = self

    def __exit__(self, *_):
        self.nuke.open_group = None


def file_knob(value):
    return re.sub(r"([][$\\])", r"\\\1", file_names([value])[0])


def tracing_knobs(knobs):
    if "stage" not in knobs:
        return {}
    return {
        "dome_only": knobs["dome_only"] == "true",
        **{name: file_knob(knobs[name]) for name in ("stage", "lumat_folder")},
        **{name: float(knobs[name]) for name in ("scale", "lumat_traced_scale")},
    }


def knobs_of(name, knobs):
    """Those of a node in the group."""
    if name == "traced" or name.startswith("basis"):
        ends = {end: int(knobs.get(end, 1)) for end in ("first", "last", "origfirst", "origlast")}
        path = knobs["file"]
        return {"file": file_knob(path) if name == "traced" else path.strip('"'), **ends}
    if name == "sharp":
        return {"disable": False}
    return {"value": numbers(knobs["value"])} if name.startswith("weight") else {}


def shown_by(group, frame):
    """The group's RGB."""

    def read(node):
        held = np.clip(frame, node["first"].value(), node["last"].value())
        return read_exr(node["file"].evaluate(held))[..., :3]

    total = sum(
        read(node) * group.node(name.replace("basis", "weight"))["value"].getValueAt(frame)[:3]
        for name, node in group.children.items()
        if name.startswith("basis")
    )
    is_plain = group.node("sharp")["disable"].getValueAt(frame)
    return total if is_plain else total + read(group.node("traced"))


class Nuke:
    def __init__(self):
        self.current_frame, self.open_group, self.this, self.renders = 1, None, None, 0
        self.groups, self.on_create, self.on_ui, self.on_close = {}, [], [], []
        self.queue, self.edited, self.messages, self.GUI = queue.Queue(), set(), [], True
        self.nodes = SimpleNamespace(Write=self.new_write)
        self.Undo = SimpleNamespace(disable=lambda: None, enable=lambda: None)
        self.answer, self.project = None, NUKE_PROJECT

    def frame(self):
        return self.current_frame

    def root(self):
        return SimpleNamespace(firstFrame=lambda: 1, lastFrame=lambda: 100)

    def executing(self):
        return False

    def toNode(self, name):
        assert in_main_thread()
        return self.groups.get(name.removeprefix("root."))

    def thisNode(self):
        return self.this

    def addOnCreate(self, call, nodeClass):
        self.on_create.append((call, nodeClass))

    def addOnScriptClose(self, call):
        self.on_close.append(call)

    def addUpdateUI(self, call, nodeClass):
        self.on_ui.append((call, nodeClass))

    def executeInMainThreadWithResult(self, call):
        assert not in_main_thread(), "Nuke would freeze"
        done = threading.Event()
        self.queue.put((call, done))
        done.wait()

    def getInput(self, prompt, default):
        return self.answer

    def message(self, text):
        self.messages.append(text)

    def FrameRange(self, text):
        first, last = map(int, text.split("-"))
        return SimpleNamespace(first=lambda: first, last=lambda: last)

    def new_write(self, inputs, **values):
        defaults = {
            "channels": "rgb",
            "raw": False,
            "datatype": "16 bit half",
            "compression": "Zip",
        }
        write = Node(self, "Write", "Write1", inputs, **defaults, **values)
        self.open_group.children[write.name] = write
        return write

    def delete(self, node):
        del self.open_group.children[node.name]

    def execute(self, write, first, last):
        assert self.this is None, "I'm already executing something else"
        assert first == last
        assert (write["raw"].value(), write["datatype"].value()) == (True, "32 bit float")
        pixels, source = self.open_group.input(0).pixels(first), write.input(0)
        if source.kind == "ColorMatrix":
            pixels = multiplied(pixels, source["matrix"].value(), source["invert"].value())
            source = source.input(0)
        assert source.kind == "Input"
        write_exr(write["file"].value(), pixels.astype(np.float32))
        self.renders += 1

    # The rest plays the part of Nuke and its user.

    def run_callbacks(self, callbacks, node):
        self.this = node
        for call, kind in callbacks:
            if node.kind == kind:
                call()
        self.this = None

    def idle(self):
        """The second turn must find nothing left to do."""
        for _ in range(2):
            while self.edited:
                self.run_callbacks(self.on_ui, self.edited.pop())
            call, done = self.queue.get(timeout=60)
            call()
            done.set()
        assert not self.edited, "the module never settles"

    def add(self, group):
        self.groups[group.name] = group
        self.run_callbacks(self.on_create, group)
        return group

    def source(self, pixels):
        return Node(self, "Read", "Read1", pixels=pixels)

    def load(self, parsed):
        """A group that read_script() has read."""
        knobs = parsed.knobs
        group = Node(
            self,
            "Group",
            knobs["name"],
            rotation=lambda frame: numbers(knobs["rotation"], frame)[0],
            subject_at=lambda frame: numbers(knobs["subject_at"], frame),
            shot_from=numbers(knobs["shot_from"]),
            shot_turn=float(knobs["shot_turn"]),
            lumat_colour_space=knobs["lumat_colour_space"],
            live=knobs["live"] == "true",
            set_mesh=file_names([knobs.get("set_mesh", '""')])[0],
            **tracing_knobs(knobs),
            **{name: knobs[name].strip('"') for name in ("lumat_directions", "lumat_triangles")},
        )
        if "lumat_lighting" in knobs:
            rest = file_knob(knobs["lumat_lighting"])
            group.knobs["lumat_lighting"] = TextKnob(self, group, "lumat_lighting", rest)
        for child in parsed.children:
            name = child.knobs["name"]
            group.children[name] = Node(self, child.kind, name, **knobs_of(name, child.knobs))
            if child.kind == "ColorMatrix":
                entries = matrix_function(child, lambda: self.project)
                group.children[name] = Node(
                    self,
                    child.kind,
                    name,
                    [group.node(child.inputs[0].knobs["name"])],
                    matrix=lambda _, entries=entries: entries(),
                    invert="invert" in child.knobs,
                )
        return self.add(group)
