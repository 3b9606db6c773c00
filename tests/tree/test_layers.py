"""A folder of src uses only those above it, and its files include each other in no cycle."""

import graphlib
import re

import pytest

from support.program import ROOT

SOURCES = sorted(path for path in (ROOT / "src").glob("*/*") if path.is_file())
LAYERS = re.findall(r"^\| `src/(\w+)`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def module(name):
    """x.h, x.c and x.simd.c are one."""
    return name.split(".")[0]


def includes():
    """Each module's name, and those of the others that it includes."""
    graph = {}
    for path in SOURCES:
        own = module(f"{path.parent.name}/{path.name}")
        named = re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)
        named = [name if "/" in name else f"{path.parent.name}/{name}" for name in named]
        graph.setdefault(own, set()).update({module(name) for name in named} - {own})
    return graph


def upward(graph):
    def layer(name):
        return LAYERS.index(name.split("/")[0])

    return [(user, used) for user in graph for used in graph[user] if layer(used) > layer(user)]


def test_the_manual_lists_every_folder():
    assert sorted(LAYERS) == sorted({path.parent.name for path in SOURCES})


def test_a_folder_uses_only_those_above_it():
    assert upward(includes()) == []
    assert upward({"view/server": {"cli/report"}}) == [("view/server", "cli/report")]


def test_there_is_no_cycle():
    graph = includes()
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)
    graph["base/context"].add("base/file")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(graph).prepare()


def test_embree_is_wrapped_once():
    assert [path.name for path in SOURCES if "rtcore" in path.read_text()] == ["accel.c"]
