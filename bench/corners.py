"""Work whose time is mostly that of files or of memory, beside the release and other libraries.
Arguments name some of the parts."""

import os

os.environ["OMP_WAIT_POLICY"] = "passive"  # A thread that spins would count as work.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import shutil
import subprocess
import sys
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from costs import Work, cost, open_image_io
from PIL import Image

from harness import (
    DATA,
    PROGRAM,
    PROJECTOR_BOX,
    ROOT,
    lumat,
    peak_memory,
    released_program,
    row,
    seconds_of,
    table,
)
from library import package

RELEASED = released_program()
PANORAMA = DATA / "panoramas/st_fagans_interior_1k.hdr"


def remove(output: str) -> None:
    shutil.rmtree(output) if Path(output).is_dir() else Path(output).unlink(missing_ok=True)


def size_of(output: str) -> int:
    return sum(
        file.stat().st_size
        for file in [*Path().glob(output), *Path(output).glob("*")]
        if file.is_file()
    )


def report(name: str, peer: str, works: tuple[Work, Work], output: str = "none") -> None:
    own, other = ((*cost(work, partial(remove, output)), size_of(output)) for work in works)
    ratios = f"{other[0] / own[0]:.1f}x", f"{other[1] / own[1]:.1f}x"
    row(
        name, peer, f"{own[0] * 1000:.0f} ms", *ratios, f"{own[2] / other[2]:.2f}" if own[2] else ""
    )


def beside_release(name: str, *command: object) -> None:
    own, other = (partial(seconds_of, program, *command) for program in (PROGRAM, RELEASED))
    report(name, "0.1", (own, other), str(command[-1]).replace("####", "*"))


def in_python(program: Path, script: str) -> float:
    """What the script prints, with that program's package."""
    tree = ROOT if program == PROGRAM else program.parents[1]
    paths = {"PYTHONPATH": tree / "python", "LUMAT_LIBRARY": program.with_name("liblumat.so")}
    settings = os.environ | {name: str(path) for name, path in paths.items()}
    command = [sys.executable, "-c", f"import lumat, time\n{script}"]
    return float(subprocess.check_output(command, env=settings))


def scripted(name: str, setting: str, work: str) -> None:
    """The least processor time of a statement that may use k, after it has run once."""
    script = f"""{setting}
times = []
for k in range(5):
    start = time.process_time(); {work}; times.append(time.process_time() - start)
print(min(times[1:]))"""
    own, other = (in_python(program, script) for program in (PROGRAM, RELEASED))
    row(name, "0.1", f"{own * 1000:.0f} ms", f"{other / own:.1f}x", "", "")


def writing() -> None:
    oiio = open_image_io()
    lumat("render", PROJECTOR_BOX, "--size", "1920x1080", "--spp", 2, "-o", "noisy.exr")
    smooth = oiio.ImageBufAlgo.resize(oiio.ImageBuf(str(PANORAMA)), roi=oiio.ROI(0, 1920, 0, 1080))
    smooth.write("smooth.exr", "float")
    for kind in "noisy", "smooth":
        picture = np.ascontiguousarray(package.read_image(f"{kind}.exr")[..., :3])
        linear = oiio.ImageBuf(picture)
        codes = oiio.ImageBufAlgo.pow(oiio.ImageBufAlgo.clamp(linear, 0, 1), 1 / 2.2)
        for path, peer in (
            ("a.exr", partial(linear.write, "a.exr", "float")),
            ("a.png", partial(codes.write, "a.png", "uint8")),
        ):
            own = partial(package.write_image, path, picture)
            report(f"A {kind} 1080p {path[2:].upper()}", "OpenImageIO", (own, peer), path)
        reading = f"picture = lumat.read_image('{kind}.exr')"
        scripted(f"A {kind} 1080p PNG", reading, "lumat.write_image('a.png', picture)")
    slides = "patterns", "--projector", "1920x1080", "--method", "gray", "-o", "slides"
    beside_release("`patterns` at 1080p", *slides)
    still = "builtin:still-life", "--size", "1920x1080", "--spp", 1, "--lights", 12, "--dome-only"
    seconds_of(RELEASED, "stage", *still, "-o", "turned.lmt")
    turning = "turned.lmt", "--env", PANORAMA, "--dome-only", "--turntable", 24
    beside_release("24 frames at 1080p, as EXR", "relight", *turning, "-o", "turned.####.exr")


def panoramas() -> None:
    oiio = open_image_io()
    wide = oiio.ROI(0, 8192, 0, 4096)
    oiio.ImageBufAlgo.resize(oiio.ImageBuf(str(PANORAMA)), "triangle", roi=wide).write("8k.hdr")
    beside_release(
        "`panorama`, 8k to 2k", "panorama", "8k.hdr", "--size", "2048x1024", "-o", "2k.exr"
    )


def batches() -> None:
    """SciPy gets its vectors one channel at a time, in the layout that suits it."""
    T = package.capture(PROJECTOR_BOX, "batch.lmt", spp=32)
    x = np.random.default_rng(0).random((32, 512, 512, 3), np.float32)
    columns = [np.ascontiguousarray(x[..., c].reshape(len(x), -1).T) for c in range(3)]

    def products(terms: list[list[list[Any]]]) -> object:
        return [
            sum(reduce(lambda v, factor: factor @ v, reversed(term), own) for term in channel)
            for channel, own in zip(terms, columns, strict=True)
        ]

    def tuned(factor: Any) -> Any:
        if factor.nnz > np.prod(factor.shape) / 3:
            return factor.toarray()
        return type(factor)(
            (factor.data, np.int32(factor.indices), np.int32(factor.indptr)), factor.shape
        )

    plain = [T.terms(c) for c in range(3)]
    best = [[list(map(tuned, term)) for term in channel] for channel in plain]
    for peer, work in (
        ("A loop", lambda: [T @ one for one in x]),
        ("SciPy on `T.terms()`", partial(products, plain)),
        ("The same, with BLAS for the dense factor", partial(products, best)),
    ):
        report("`T.batch` of 32 patterns, 512x512", peer, (partial(T.batch, x), work))


def decoding() -> None:
    size = "640x360"
    lumat(
        "capture", PROJECTOR_BOX, "--camera", size, "--projector", size, "--spp", 8, "-o", "rig.lmt"
    )
    for folder in "slides", "robust":
        remove(folder)
    lumat("patterns", "--projector", size, "-o", "slides")
    Path("robust").mkdir()
    T, random = package.open("rig.lmt"), np.random.default_rng(0)
    for slide in Path("slides").iterdir():
        light = T @ package.read_image(slide)[..., :3]
        noise = 0.01 * np.sqrt(light.clip(0)) * random.standard_normal(light.shape, np.float32)
        codes = 255 * ((light + noise) / 3).clip(0, 1) ** (1 / 2.2)
        Image.fromarray(codes.round().astype(np.uint8)).save(f"robust/{slide.stem}.jpg", quality=98)
    photos = "--photos", "robust", "--projector", size, "--method", "robust"
    beside_release(f"`robust` from JPEGs of {size}", "capture", *photos, "-o", "found.lmt")


def photographs() -> None:
    """The icon's are tiled, and the sphere's enlarged."""
    for folder in "tiled", "enlarged":
        Path(folder).mkdir(exist_ok=True)
    lines = (DATA / "rti/icon/dirs.lp").read_text().splitlines()[1::3]
    for name in (line.split()[0] for line in lines):
        codes = np.tile(np.asarray(Image.open(DATA / "rti/icon" / name)), (10, 15, 1))[:2000, :3000]
        Image.fromarray(codes).save(f"tiled/{name}", quality=92)
    Path("tiled/set.lp").write_text("\n".join([str(len(lines)), *lines]))
    for path in DATA.glob("rti/sphere/*.JPG"):
        Image.open(path).resize((2750, 2500)).save(f"enlarged/{path.name}", quality=92)
    beside_release(
        "`dome --sphere`, 12 JPEGs of 7 MP", "dome", "--sphere", "enlarged", "-o", "a.lp"
    )
    beside_release("`import`, 24 JPEGs of 6 MP", "import", "tiled/set.lp", "-o", "tiled.lmt")
    frame = "T.relight(light=(0.3 + k / 20, 0.2, 1))"
    scripted("A further predicted frame of those", "T = lumat.open('tiled.lmt')", frame)
    remove("tiled.lmt")


def memory() -> None:
    lumat("panorama", PANORAMA, "--size", "16384x8192", "-o", "16k.hdr")
    balls = ""
    for k, path in enumerate(sorted(DATA.glob("rti/sphere/*.JPG"))[:6]):
        Image.open(path).resize((4096, 4096)).save(f"4k-{k}.jpg")
        balls += f"""<shape type="sphere"><point name="center" x="{2 * k - 5}" z="20"/>
            <bsdf type="diffuse"><texture type="bitmap" name="reflectance">
            <string name="filename" value="4k-{k}.jpg"/></texture></bsdf></shape>"""
    lit = '<sensor type="perspective"/><emitter type="constant"/>'
    Path("balls.xml").write_text(f'<scene version="3.0.0">{lit}{balls}</scene>')
    small = "--spp", "1", "--size", "256x192"
    table("Peak memory", "Now", "In 0.1")
    for name, *command in (
        ("`weights` of a 16k HDR", "weights", "16k.hdr"),
        ("`render` with six 4k JPEG textures", "render", "balls.xml", "--spp", "4", "-o", "a.exr"),
        ("`stage` with those", "stage", "balls.xml", *small, "-o", "a.lmt"),
        ("`relight` of that stage", "relight", "a.lmt", "--env", str(PANORAMA), "-o", "a.exr"),
    ):
        peaks = (peak_memory(*command, program=program) for program in (PROGRAM, RELEASED))
        row(name, *(f"{peak / 1e6:.0f} MB" for peak in peaks))


table("Work", "Peer", "Processor time", "Speed in that time", "By the clock", "File's size")
for part in writing, panoramas, batches, decoding, photographs, memory:
    if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
        part()
