"""Takes the words that the tests give to Blender, and runs them in PyPI's bpy."""

import runpy
import sys

import bpy

words = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
for word in words:
    if word.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=word)
runpy.run_path(words[words.index("-P") + 1], run_name="__main__")
