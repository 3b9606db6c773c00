"""Mitsuba 3 as lumat's rig. The scene's projector must show the file named by $slide.

lumat capture --rig-command "python examples/mitsuba_rig.py scene.xml" --projector 64x64 -o T.lmt
"""

import argparse
import zlib

import mitsuba as mi

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scene")
parser.add_argument("--spp", type=int, default=64, help="paths per pixel")
parser.add_argument("pattern", help="the slide, from lumat")
parser.add_argument("photograph", help="where lumat expects the picture")
args = parser.parse_args()

mi.set_variant("scalar_rgb")
scene = mi.load_file(args.scene, slide=args.pattern)

# Each photograph needs noise of its own, or the noise would measure as zero.
seed = zlib.crc32(args.pattern.encode()) >> 1
mi.Bitmap(mi.render(scene, spp=args.spp, seed=seed)).write(args.photograph)
