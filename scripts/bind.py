"""Prints python/lumat_binding/c.py: the structs and functions of include/lumat, for ctypes."""

import re
from collections.abc import Iterator
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[1] / "include/lumat"
SCALARS = {"bool": "c_bool", "float": "c_float", "double": "c_double", "size_t": "c_size_t"}
SCALARS |= {f"{name}_t": f"c_{name}" for name in ("uint16", "uint32", "int32", "uint64")}
PROLOGUE = '''"""The structs and functions of include/lumat. scripts/bind.py writes this file."""

import ctypes as C
from typing import Any, ClassVar


class Sized(C.Structure):
    """A subclass's fields follow the size."""

    _fields_: ClassVar[Any] = (("struct_size", C.c_size_t),)

    def __init__(self, *fields: object, **named: object) -> None:
        super().__init__(C.sizeof(self), *fields, **named)
'''


def text_of(header: str, seen: set[str]) -> str:
    """With what it includes in place, and no comments."""
    if header in seen:
        return ""
    seen.add(header)
    text = re.sub(r"/\*.*?\*/", "", (HEADERS / header).read_text(), flags=re.DOTALL)
    text = re.sub(r"#include <lumat/(.*)>", lambda found: text_of(found[1], seen), text)
    return re.sub(r"#.*", "", text)


def class_name(struct: str) -> str:
    """`lumat_write_opts` is `WriteOptions`."""
    return struct.removeprefix("lumat_").title().replace("_", "").replace("Opts", "Options")


def type_of(base: str, stars: int, structs: list[str]) -> str:
    """Any pointer to an object of the library's, or to a function, is a plain address."""
    if stars == 0:
        is_function = base.endswith("_fn")
        scalar = SCALARS.get(base, "c_void_p" if is_function else "c_uint32")  # Or an enum.
        return class_name(base) if base in structs else "None" if base == "void" else f"C.{scalar}"
    if stars == 1 and base not in [*SCALARS, *structs]:
        return "C.c_char_p" if base == "char" else "C.c_void_p"
    return f"C.POINTER({type_of(base, stars - 1, structs)})"


def words_of(declaration: str) -> list[str]:
    return re.sub(r"\bconst\b", " ", declaration).split(maxsplit=1)


def fields_of(body: str, structs: list[str]) -> Iterator[str]:
    for base, declarators in map(words_of, body.split(";")[:-1]):
        for declarator in declarators.split(","):
            name, *lengths = re.findall(r"\w+", declarator)
            kind = " * ".join([type_of(base, declarator.count("*"), structs), *lengths[::-1]])
            yield f'("{name}", {kind}),'


def argument_of(parameter: str, structs: list[str]) -> str:
    return (
        "C.c_void_p"
        if re.search(r"[*\[]", parameter)
        else type_of(words_of(parameter)[0], 0, structs)
    )


def lines() -> Iterator[str]:
    text, structs = text_of("lumat.h", set()), []
    yield PROLOGUE
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.DOTALL):
        structs.append(name)
        fields = list(fields_of(body, structs))
        is_sized = "struct_size" in fields[0]
        yield f"\nclass {class_name(name)}({'Sized' if is_sized else 'C.Structure'}):"
        yield "    _fields_ = ("
        yield from (f"        {field}" for field in fields[is_sized:])
        yield "    )\n"
    yield "\n# What each function returns, and then what it takes.\nFUNCTIONS: Any = {"
    for result, name, parameters in re.findall(
        r"LUMAT_API ([^(]*?)lumat_(\w+)\((.*?)\);", text, re.DOTALL
    ):
        returned = type_of(words_of(result.replace("*", " "))[0], result.count("*"), structs)
        taken = [argument_of(each, structs) for each in parameters.split(",") if each != "void"]
        yield f'    "{name}": [{", ".join([returned, *taken])}],'
    yield "}"


if __name__ == "__main__":
    print("\n".join(lines()))
