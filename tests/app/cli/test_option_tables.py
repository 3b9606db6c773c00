"""Each command's table of options gives its help, and what it parses."""

import re

from support.program import ROOT, lumat, refusal


def commands():
    return re.findall(r"^  (\w+) ", lumat("--help").stdout, re.MULTILINE)


def options_of(command):
    return re.findall(r"^  (?:-\w, )?--([\w-]+)", lumat(command, "--help").stdout, re.MULTILINE)


def test_the_code_asks_only_for_options_that_a_table_has():
    declared = {name for command in commands() for name in options_of(command)}
    source = "".join(path.read_text() for path in (ROOT / "src/app").rglob("*.c"))
    asked = set(re.findall(r'\(\s*args,\s*"([a-z-]+)"', source))
    assert len(asked) > 70
    assert asked - declared == {"image"}  # The operands of panorama.


def test_help_lists_no_option_twice():
    for command in commands():
        assert len(options_of(command)) == len(set(options_of(command))), command


def test_an_option_can_be_cut_short_while_it_is_clear():
    words = ["render", "builtin:room", "-o", "a.exr"]
    assert "--define needs NAME=VALUE" in refusal(*words, "--def", "fov", status=2)
    assert "does not take --de;" in refusal(*words, "--de", "a=1", status=2)
