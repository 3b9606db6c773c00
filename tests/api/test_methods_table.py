"""Everything that names the methods agrees with the library's table."""

import ctypes
import os
from itertools import count, takewhile

import pytest

from support.manual import shell
from support.program import PROGRAM, ROOT, lumat, refusal


@pytest.fixture
def methods():
    from lumat_binding import LIBRARY
    from lumat_binding.c import MethodInfo

    def describe(index):
        info = MethodInfo()
        LIBRARY.lumat_method_describe(index, ctypes.byref(info))
        return info

    return {
        info.name.decode(): info
        for info in takewhile(lambda info: info.name, map(describe, count()))
    }


def test_help_errors_and_completion_list_them(methods):
    from lumat import UsageError, measure

    *others, last = methods
    assert [name for name, info in methods.items() if info.is_default] == ["robust"]
    listed = "|".join(["trace", *methods])
    assert listed in shell(f"'{PROGRAM}' capture --help")
    assert listed in refusal("capture", "builtin:room", "--method", "x", "-o", "T.lmt", status=2)
    with pytest.raises(UsageError, match=f"there are {', '.join(others)} and {last}$"):
        measure(lambda pattern: pattern, projector=(2, 2), method="x")
    script = f"""source '{ROOT}/cmake/completion.bash'
        COMP_WORDS=('{PROGRAM}' capture --method '') COMP_CWORD=3
        _lumat; echo ${{COMPREPLY[*]}}"""
    assert shell(script).split() == ["trace", *methods]


def test_each_has_slides_and_a_threshold_as_its_row_says(methods):
    from lumat import measure

    for name, info in methods.items():
        slides = "patterns", "--projector", "16x15", "--method", name, "-o", name
        if info.has_slides:
            lumat(*slides)
            T = measure(lambda pattern: pattern / 2, projector=(16, 15), method=name)
            assert T.patterns == len(os.listdir(name))
        else:
            assert f'not "{name}"' in refusal(*slides, status=2)
        capture = "capture", "gone.lmt", "--method", name, "--threshold", 0.1, "-o", "T.lmt"
        words, status = ("gone.lmt", 1) if info.has_threshold else ("--threshold needs", 2)
        assert words in refusal(*capture, status=status)
