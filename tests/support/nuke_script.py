"""Reads a Nuke script with nkparser and Tcl, and evaluates its graph with NumPy."""

import builtins
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from nkparser.lexer import Lexer
from nkparser.parser import Parser

from support.images import read_layers

CURVE = r"{\s*curve x(\d+) ([^}]*)}"


@dataclass
class Node:
    kind: str
    knobs: dict
    inputs: list
    children: list = field(default_factory=list)


def statements(text):
    """nkparser looks for a group's nodes inside its braces, and Nuke writes them after. So the
    group is read as a plain node, and end_group is given the braces of one."""
    text = re.sub(r"(?m)^Group {", "OpenGroup {", text).replace("\nend_group\n", "\nEndGroup {}\n")
    lexer = Lexer(text)
    parser = Parser(lexer.tokenize())
    _, found = parser.parse()
    assert lexer.errors == parser.errors == []
    return found


def read_script(path):
    """The top level's nodes. Each takes its inputs from the stack."""
    levels = [([], [])]
    for raw in statements(Path(path).read_text()):
        nodes, stack = levels[-1]
        if raw.node_class == "EndGroup":
            levels.pop()
            continue
        knobs = {knob.name: knob.raw_value for knob in raw.knobs}
        node = Node(
            raw.node_class, knobs, [stack.pop() for _ in range(int(knobs.get("inputs", 1)))]
        )
        nodes.append(node)
        stack.append(node)
        if node.kind == "OpenGroup":
            levels.append((node.children, []))
    assert len(levels) == 1
    return levels[0][0]


def file_names(values):
    """As Tcl reads file knobs: once with the script, and again when they are used."""
    script = "".join(f"puts -nonewline [subst {value}]\\0\n" for value in values)
    setup = "fconfigure stdin -encoding utf-8; fconfigure stdout -encoding utf-8\n"
    result = subprocess.run(["tclsh"], input=setup + script, capture_output=True, encoding="utf-8")
    assert result.stderr == ""
    return result.stdout.split("\0")[:-1]


def numbers(value, frame=1):
    """A curve has a key for each frame from its x, and holds its ends."""

    def key(curve):
        keys = curve[2].split()
        return keys[np.clip(frame - int(curve[1]), 0, len(keys) - 1)]

    return [float(word) for word in re.sub(CURVE, key, value).strip('{}"').split()]


def file_of(name, first, last, frame):
    return name.replace("####", f"{np.clip(frame, first, last):04}")


NUKE_PROJECT = {"colorManagement": "Nuke", "OCIO_config": "aces_1.2", "workingSpaceLUT": "linear"}
ACES_PROJECT = {
    "colorManagement": "OCIO",
    "OCIO_config": "fn-nuke_cg-config-v1.0.0_aces-v1.3_ocio-v2.1",
    "OCIOConfigPath": "ocio://cg-config-v1.0.0_aces-v1.3_ocio-v2.1",
    "workingSpaceLUT": "scene_linear",
}


def as_tcl_reads(value):
    return subprocess.check_output(["tclsh"], input=f"puts -nonewline {value}", text=True)


class RootKnob:
    def __init__(self, text):
        self.text = text

    def value(self):
        return self.text

    def evaluate(self):
        return as_tcl_reads(f'"{self.text}"'.replace("[getenv ", "[set env(").replace("]", ")]"))


def matrix_function(node, settings):
    """Runs a ColorMatrix's onCreate, and returns what gives its numbers in the project as it is."""
    nuke = SimpleNamespace(root=lambda: {name: RootKnob(x) for name, x in settings().items()})
    imports = {"nuke": nuke}
    own = vars(builtins) | {"__import__": lambda name, *rest: imports.get(name) or __import__(name)}
    exec(as_tcl_reads(node.knobs["onCreate"]), {"__builtins__": own})
    entries = re.findall(r'{"\\\[python ([^] ]*)]"}', node.knobs["matrix"])
    assert len(entries) == 9
    return lambda: [eval(entry, {"nuke": nuke}) for entry in entries]


def multiplied(pixels, entries, invert):
    matrix = np.reshape(entries, (3, 3))
    result = pixels.copy()
    result[..., :3] = pixels[..., :3] @ (np.linalg.inv(matrix) if invert else matrix).T
    return result


def through_matrix(node, pixels, root):
    return multiplied(pixels, matrix_function(node, lambda: root)(), "invert" in node.knobs)


def evaluate(group, root=NUKE_PROJECT, frame=1, layer=""):
    reads = [node.knobs["file"] for node in group.children if node.kind == "Read"]
    paths = dict(zip(reads, file_names(reads), strict=True))

    def picture(node):
        if node.kind == "Read":
            assert node.knobs["raw"] == "true"
            ends = (int(node.knobs.get(end, 1)) for end in ("first", "last"))
            return read_layers(file_of(paths[node.knobs["file"]], *ends, frame)).get(layer, 0)
        result = picture(node.inputs[0])
        if node.kind == "Merge2" and node.knobs["output"] == "rgba":
            assert (node.knobs["operation"], node.knobs["also_merge"]) == ("plus", "all")
            return result + (0 if node.knobs.get("disable") == "true" else picture(node.inputs[1]))
        if node.kind == "Output" or layer:
            return result
        assert node.knobs["output" if node.kind == "Merge2" else "channels"] == "rgb"
        if node.kind == "Merge2":
            assert node.knobs["operation"] == "plus"
            result[..., :3] += picture(node.inputs[1])[..., :3]
        elif node.kind == "ColorMatrix":
            result = through_matrix(node, result, root)
        elif node.kind == "Clamp":
            assert node.knobs["maximum_enable"] == "false"
            result[..., :3] = np.maximum(result[..., :3], 0)
        elif node.knobs["value"] == '{{"pow(2, parent.exposure)"}}':
            result[..., :3] *= 2 ** float(group.knobs["exposure"])
        else:
            assert node.kind == "Multiply"
            result[..., :3] *= numbers(node.knobs["value"], frame)[:3]
        return result

    (output,) = (node for node in group.children if node.kind == "Output")
    return picture(output)
