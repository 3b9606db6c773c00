"""Fails if a test asserts nothing, either itself or through a helper."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "tests"
# These assert only that the program ran, which says nothing of what it made.
RUNNERS = {"lumat", "picture", "as_json"}

# A function's name, whether it has an assertion of its own, and the names that it uses.
Function = tuple[str, bool, set[str]]


def python_functions(path: Path) -> Iterator[Function]:
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.FunctionDef):
            inside = list(ast.walk(node))
            calls = [each.func for each in inside if isinstance(each, ast.Call)]
            names = {ast.unparse(called).split(".")[-1] for called in calls}
            asserts = any(isinstance(each, ast.Assert) for each in inside)
            yield (
                node.name,
                asserts or any(re.match("assert|expect|raises|warns", n) for n in names),
                names,
            )


def c_functions(path: Path) -> Iterator[Function]:
    text = path.read_text()
    tests = re.findall(r"cmocka_unit_test\w*\(\s*(\w+)", text)
    for name, body in re.findall(r"^\w[^;{}]*?(\w+)\([^;{}]*\) \{$(.*?)^\}", text, re.M | re.S):
        names = set(re.findall(r"(\w+)\(", body))
        asserts = any(re.match("assert|fail_msg", n, re.I) for n in names)
        yield "test_" * (name in tests) + name, asserts, names


def functions(path: Path) -> list[Function]:
    return list(python_functions(path) if path.suffix == ".py" else c_functions(path))


def idle_tests(own: list[Function], helpers: list[Function]) -> list[str]:
    asserting: set[str] = set()
    while found := {
        name
        for name, asserts, names in own + helpers
        if name not in asserting | RUNNERS and (asserts or names & asserting)
    }:
        asserting |= found
    return [name for name, _, _ in own if name.startswith("test_") and name not in asserting]


def main() -> int:
    sources = sorted(path for path in TESTS.rglob("*") if path.suffix in (".py", ".c", ".h"))
    helpers = [each for path in sources if "test" not in path.stem for each in functions(path)]
    idle = [f"{path}: {name}" for path in sources for name in idle_tests(functions(path), helpers)]
    for test in idle:
        print(f"{test} asserts nothing", file=sys.stderr)
    return bool(idle)


if __name__ == "__main__":
    sys.exit(main())
