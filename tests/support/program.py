"""Runs the built program, in the test's own folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.images import read_exr

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LUMAT_PROGRAM", ROOT / "build/lumat")).resolve()
DATA = Path(os.environ.get("LUMAT_DATA", ROOT.parent / "shared/data")).resolve()

# What Python needs in its environment to load a sanitized liblumat. Empty for a plain build.
SANITIZED_PYTHON = (
    {name: os.environ[name] for name in ("LD_PRELOAD", "LSAN_OPTIONS") if name in os.environ}
    if "libasan" in os.environ.get("LD_PRELOAD", "")
    else {}
)


def data(name):
    """A file of the real data, which is kept outside the project."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not under LUMAT_DATA")
    return DATA / name


def attempt(*args, **options):
    command = [PROGRAM, *map(str, args)]
    options.setdefault("timeout", 900)  # So that a hang fails its own test.
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)


def lumat(*args, **options):
    result = attempt(*args, **options)
    assert result.returncode == 0, result.stderr
    return result


def picture(*args):
    lumat(*args, "-o", "picture.exr")
    return read_exr("picture.exr")


def as_json(*args):
    return json.loads(lumat(*args, "--json").stdout)


def refusal(*args, status=1, **options):
    """The one line with which the program refuses, having written nothing."""
    before = sorted(Path().rglob("*"))
    result = attempt(*args, **options)
    assert result.returncode == status, result.stderr
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert sorted(Path().rglob("*")) == before
    return result.stderr


def peak_megabytes(*command):
    timed = ["time", "--format=%M", "--quiet", *map(str, command)]
    result = subprocess.run(timed, capture_output=True, text=True, timeout=300, check=True)
    return int(result.stderr.split()[-1]) / 1000
