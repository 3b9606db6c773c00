"""Runs the tutorial as it is written, but for the viewer, and makes its pictures."""

import os

from PIL import Image

from harness import PROGRAM, ROOT
from support.manual import blocks, shell

SIDE, GAP = 320, 6
STRIPS = {"room": ("white", "slide", "dual"), "stage": ("lamp", "sunset", "turned")}

commands = [block for block in blocks("docs/tutorial.md", "sh") if "lumat view" not in block]
path = f"{PROGRAM.parent}:{os.environ['PATH']}"
print(shell("\n".join(commands), env=os.environ | {"PATH": path}))
for name, panels in STRIPS.items():
    strip = Image.new("RGB", (len(panels) * (SIDE + GAP) - GAP, SIDE))
    for k, panel in enumerate(panels):
        picture = Image.open(f"lumat-demo/{panel}.png").convert("RGBA").resize((SIDE, SIDE))
        strip.paste(picture, (k * (SIDE + GAP), 0), picture)
    strip.save(ROOT / f"docs/images/tutorial-{name}.jpg", quality=90, subsampling=0)
