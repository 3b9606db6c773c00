"""An abbreviation that a release understood keeps its meaning when options are added."""

import re

from support.program import attempt, lumat, refusal

FIRST_EDITION = """
    at background bits black-level camera camera-fov clip covered define diff env exposure eye fov
    frames from half json keep-photos latlong light light-shape lights linear map max-depth method
    names no-open noise order output path pattern photos port projector projector-fov psnr quiet
    rig rig-command rotate seed set shard size spp stage swap threads threshold to turntable verify
    weights
    help
"""
RELEASED = [set(FIRST_EDITION.split())]


def all_options():
    commands = re.findall(r"^  (\w+) ", lumat("--help").stdout, re.MULTILINE)
    text = "".join(lumat(command, "--help").stdout for command in commands)
    return {"help", *re.findall(r"^  (?:-\w, )?--([\w-]+)", text, re.MULTILINE)}


def abbreviations(names):
    """Each prefix that only one of the names has, with that name."""
    return {
        name[:end]: name
        for name in names
        for end in range(1, len(name))
        if sum(other.startswith(name[:end]) for other in names) == 1
    }


def meaning(word):
    """`merge` takes almost no options, and names the one that it refuses."""
    if attempt("merge", f"--{word}", 1).stdout == lumat("merge", "--help").stdout:
        return "help"
    return re.search(r"does not take --([\w-]+)", refusal("merge", f"--{word}", 1, status=2))[1]


def test_released_abbreviations_keep_their_meaning():
    options = all_options()
    contested = {}
    for released in RELEASED:
        assert released <= options
        for word, name in abbreviations(released).items():
            if any(new.startswith(word) for new in options - released):
                contested[word] = name
    assert {"de": "define", "no-": "no-open"}.items() <= contested.items()
    assert {word: meaning(word) for word in contested} == contested


def test_new_options_can_be_abbreviated_too():
    assert [meaning(word) for word in ("den", "no-d", "dom")] == [
        "denoise",
        "no-denoise",
        "dome-only",
    ]
    assert "--d is not an option" in refusal("merge", "--d", status=2)


def test_an_old_abbreviation_takes_its_value_wherever_it_stands():
    for words in ("builtin:room --de fov -o a.exr", "-o a.exr builtin:room --de=fov"):
        assert '--define needs NAME=VALUE, at most 256 times, not "fov"' in refusal(
            "render", *words.split(), status=2
        )
    assert "gone.xml" in refusal("render", "gone.xml", "--de", "a=1", "--de=b=2", "-o", "a.exr")
