"""The head on a shadow catcher and a plate, against a render of both, and its passes."""

import re
from pathlib import Path

from harness import DATA, HEAD, compare, lumat, row, seconds, table
from support.images import psnr, read_layers

FLOOR = """<shape type="rectangle"><transform name="to_world"><scale value="3000"/>
  <rotate x="1" angle="-90"/><translate y="-4"/></transform>
  <bsdf type="diffuse"><rgb name="reflectance" value="0.5, 0.4, 0.3"/></bsdf></shape>"""

text = re.sub(r'(name="filename" value=")', rf"\1{HEAD.parent}/", HEAD.read_text())
text = re.sub(r'origin="[^"]*" target="[^"]*"', 'origin="4, 14, 22" target="0, -1, 0"', text)
text = text.replace('"1024"', '"256"').replace("</scene>", "")
scenes = {"head": text, "both": text + FLOOR, "floor": text.split("<shape")[0] + FLOOR}
for name, scene in scenes.items():
    Path(f"{name}.xml").write_text(f"{scene}</scene>")

staging = "stage", "head.xml", "--ground", "-4,0.5,0.4,0.3", "-o", "shot.lmt"
plain, with_passes = seconds(*staging), seconds(*staging, "--passes")
table("Panorama", "PSNR", "Energy", "Lobes' sum", "Lights' sum")
for name in "noon_grass", "kloppenheim_05", "studio_small_03":
    sky = "--env", DATA / f"panoramas/{name}_1k.hdr"
    for scene in "floor", "both":
        lumat("render", f"{scene}.xml", *sky, "--background", "--spp", 1024, "-o", f"{scene}.exr")
    lumat("relight", "shot.lmt", *sky, "--plate", "floor.exr", "--passes", "-o", "shot.exr")
    layers = {key: layer[..., :3] for key, layer in read_layers("shot.exr").items()}
    sets = ["diffuse", "specular", "subsurface"], [key for key in layers if "light_" in key]
    sums = [psnr(sum(layers[key] for key in [*keys, "background"]), layers[""]) for keys in sets]
    decibels, energy = compare("shot.exr", "both.exr")
    row(name, f"{decibels:.1f} dB", f"{energy:.3f}", *(f"{score:.0f} dB" for score in sums))
print(f"\nstage takes {plain:.1f} s, and {with_passes:.1f} s with --passes.")
