"""The Python description of the C structs, against the headers."""

import ast
import ctypes
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.program import ROOT

PROLOGUE = """#include <lumat/lumat.h>
#define FIELD(type, name) (((type *)0)->name)
#define IS_REAL(value) _Generic(value, float: 1, double: 1, default: 0)
"""


def c_name(struct):
    words = re.findall("[A-Z][a-z]*", struct.__name__.replace("Options", "Opts"))
    return "_".join(["lumat", *words]).lower()


def claims(struct):
    name = c_name(struct)
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for owner in struct.__mro__:
        for field, kind in vars(owner).get("_fields_", ()):
            yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
            yield f"sizeof FIELD({name}, {field}) == {ctypes.sizeof(kind)}"
            is_real = kind in (ctypes.c_float, ctypes.c_double)
            yield f"IS_REAL(FIELD({name}, {field})) == {is_real:d}"


def complaints(*structs):
    checks = (f'_Static_assert({claim}, "{claim}");\n' for s in structs for claim in claims(s))
    Path("structs.c").write_text(PROLOGUE + "".join(checks))
    command = ["cc", "-std=c11", "-fsyntax-only", f"-I{ROOT}/include", "structs.c"]
    run = subprocess.run(command, capture_output=True, text=True)
    return run.stderr if run.returncode else None


def test_each_struct_has_the_headers_layout():
    from lumat_binding import c

    structs = [
        struct
        for struct in vars(c).values()
        if getattr(struct, "__module__", "") == c.__name__
        and issubclass(struct, ctypes.Structure)
        and struct is not c.Sized
    ]
    assert c.RenderOptions in structs
    assert complaints(*structs) is None


@pytest.mark.parametrize(
    "fields",
    [
        [("width", ctypes.c_uint32)],
        [("height", ctypes.c_uint32), ("width", ctypes.c_uint32)],
        [("width", ctypes.c_uint32), ("height", ctypes.c_uint16)],
        [("width", ctypes.c_uint32), ("height", ctypes.c_float)],
    ],
)
def test_a_wrong_description_is_noticed(fields):
    assert "lumat_size" in complaints(type("Size", (ctypes.Structure,), {"_fields_": fields}))


def test_no_other_file_describes_a_struct():
    files = [path for top in ("python", "bench", "examples") for path in (ROOT / top).rglob("*.py")]
    assert [path.name for path in files if "_fields_" in path.read_text()] == ["c.py"]


def test_the_binding_is_what_the_headers_give():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/bind.py"], text=True)
    kept = (ROOT / "python/lumat_binding/c.py").read_text()
    assert ast.dump(ast.parse(made)) == ast.dump(ast.parse(kept))


def test_every_function_that_is_called_by_name_exists():
    from lumat_binding.c import FUNCTIONS

    source = "".join(
        p.read_text() for top in ("python", "bench") for p in (ROOT / top).rglob("*.py")
    )
    calls = r'(?:\bcall\(\s*"|picture_from\(\s*"|\bmake\(\s*"\w+",\s*"|LIBRARY\.lumat_)(\w+)'
    called = set(re.findall(calls, source))
    assert len(called) > 40
    assert called <= set(FUNCTIONS)
