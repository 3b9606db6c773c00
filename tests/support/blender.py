"""Blender, with no window."""

import os
import subprocess

from support.program import PROGRAM


def blender(*words):
    """Debian's Blender takes the first Python on the path for its own. $LUMAT_BLENDER names
    another program."""
    path = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin", "PWD": os.getcwd()}
    command = [
        os.environ.get("LUMAT_BLENDER", "blender"),
        "--factory-startup",
        "-b",
        *map(str, words),
    ]
    return subprocess.run(command, env=os.environ | path, capture_output=True, text=True)
