"""Good inputs for the fuzz targets to start from, and the files that those name."""

import struct
from pathlib import Path

from support.plugins import PLUGINS, write_assets
from support.program import lumat
from support.scenes import ball, camera, write_scene
from support.stored import payload, payload_of, plainly, with_scene

TESTS = Path(__file__).parents[1]
LIGHT_FILES = [
    b"4\ncolours.png 0.6 0 0.8\nsky.exr 0 0.6 0.8\nslide.exr -0.6 0 0.8\nbumps.exr 0 -1 -0.1\n",
    b'\xef\xbb\xbf# dome\r\n"D:\\a b\\COLOURS.PNG";0,6;0,0;0,8\r\nsky.exr\t1e-1\t-2\t3\r\n',
    "2\nsky.exr, 1, 0, 0\rsky.exr, 0, 0, 1\r".encode("utf-16"),
    b"".join(
        b"sky.exr %d %d %d\n" % (k % 3 - 1, k // 3 % 3 - 1, k // 9 * 2 - 1) for k in range(18)
    ),
]


def write_lmt_seed(name, whole):
    start = 8 + struct.unpack("<Q", whole[:8])[0]
    Path("corpus/lmt", name).write_bytes(whole[8:start].rstrip() + b"\0" + whole[start:])


def furnish():
    write_assets()
    for reader in "lmt", "stored", "scene", "lp":
        Path("corpus", reader).mkdir(parents=True, exist_ok=True)

    for path in TESTS.glob("formats/*/*.lmt"):
        write_lmt_seed(f"{path.parent.name}-{path.stem}", path.read_bytes())

    # A scene that is not compressed has no checksum of zlib's to stop a change.
    lumat(
        "stage", write_scene(camera(size=(4, 4)), ball()), "--lights", 12, "--spp", 1, "-o", "S.lmt"
    )
    write_lmt_seed("plain-scene", with_scene(Path("S.lmt").read_bytes(), plainly(payload())))

    Path("corpus/stored/triangle").write_bytes(payload())
    for path in TESTS.glob("formats/scenes/*.stored"):
        Path(f"corpus/stored/{path.stem}").write_bytes(payload_of(path.read_bytes()))

    for number, parts in enumerate(PLUGINS.values()):
        write_scene(*parts, path=f"corpus/scene/{number}")
    Path("part.xml").write_text('<scene><bsdf type="diffuse" id="grey"/></scene>')
    naming = '<default name="r" value="2"/><path value="."/><include filename="part.xml"/>'
    naming += '<alias id="grey" as="g"/>'
    named = '<shape type="sphere"><float name="radius" value="$r"/><ref id="g"/></shape>'
    write_scene(naming, named, *next(iter(PLUGINS.values())), path="corpus/scene/names")

    for number, text in enumerate(LIGHT_FILES):
        Path(f"corpus/lp/{number}").write_bytes(text)
