"""A folder of src uses only those above it, and its files include each other in no cycle."""

import graphlib
import re

import pytest

from support.program import ROOT

SRC = ROOT / "src"
SOURCES = sorted(path for path in SRC.rglob("*") if path.suffix in (".c", ".h", ".cpp"))
ROWS = re.findall(
    r"^\| `(\w+)` \|.*\|(.*)\|$", (ROOT / "docs/internals/architecture.md").read_text(), re.M
)
# In the manual's table, a dot stands for a top folder's own files.
LAYERS = [
    f"{top}/{inner}".removesuffix("/.")
    for top, inside in ROWS
    for inner in re.findall(r"`([\w./]+)`", inside) or ["."]
]
SYSTEM_HEADER = re.compile(
    r"#include <(sys/\w+|unistd|fcntl|dirent|pthread|semaphore|spawn|signal|time|dlfcn|fnmatch)\.h>"
)


def name_of(path):
    return str(path.relative_to(SRC))


def module(name):
    """x.h, x.c and x.simd.c are one."""
    return name.split(".")[0]


def includes():
    """Each module's name, and those of the others that it includes."""
    graph = {}
    for path in SOURCES:
        own = module(name_of(path))
        named = re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)
        graph.setdefault(own, set()).update({module(name) for name in named} - {own})
    return graph


def upward(graph):
    def layer(name):
        return LAYERS.index(name.rpartition("/")[0])

    return [(user, used) for user in graph for used in graph[user] if layer(used) > layer(user)]


def test_the_manual_lists_every_folder_and_none_is_crowded():
    folders = [name_of(path.parent) for path in SOURCES]
    assert sorted(LAYERS) == sorted(set(folders))
    assert max(map(folders.count, LAYERS)) <= 40


def test_a_folder_uses_only_those_above_it():
    assert upward(includes()) == []
    for user, used in ("image/image", "scene/mesh"), ("trace/accel/rays", "trace/bsdf/bsdf"):
        assert upward({user: {used}}) == [(user, used)]


def test_the_programs_use_the_public_api_alone():
    used = [names for user, names in includes().items() if user.startswith("app/")]
    assert {name.split("/")[0] for names in used for name in names} == {"app"}


def test_there_is_no_cycle():
    graph = includes()
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)
    graph["base/context"].add("base/os/file")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(graph).prepare()


def test_embree_is_wrapped_once():
    assert [path.name for path in SOURCES if "rtcore" in path.read_text()] == ["accel.c"]


def test_the_library_calls_the_system_in_one_folder():
    callers = [path for path in SOURCES if SYSTEM_HEADER.search(path.read_text())]
    folders = {name_of(path.parent) for path in callers}
    assert {folder for folder in folders if not folder.startswith("app")} == {"base/os"}


def test_the_tests_mirror_the_source():
    tests = ROOT / "tests"
    folders = {str(path.parent.relative_to(tests)) for path in tests.rglob("*test*.[cp]*")}
    others = {".", "docs", "formats", "fuzz", "python", "tree"}
    assert [f for f in folders - others if "pycache" not in f and not (SRC / f).is_dir()] == []
