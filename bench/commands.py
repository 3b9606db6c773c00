"""Every command and each main Python call, on a small and a large input, in processor time.

Work that is mostly files stands beside their cost: starting the program, reading each .lmt's bytes,
and reading and writing each picture with OpenImageIO. Other work stands beside a peer. The gap is
lumat's time over the other's. Arguments name some of the sizes.
"""

import os

os.environ["OMP_WAIT_POLICY"] = "passive"  # A thread that spins would count as work.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

import numpy as np
from costs import Work, cost, open_image_io
from PIL import Image
from scipy.optimize import nnls
from scipy.sparse.linalg import LinearOperator, lsqr

import peer
from harness import DATA, PROGRAM, lumat, released_program, row, table
from library import package
from scenes import LIVING_ROOM

OIIO, RELEASED = open_image_io(), released_program()
SKY = DATA / "panoramas/studio_small_03_1k.hdr"
RIG, SUBJECT = DATA / "scenes/hard-rigs/pane.xml", DATA / "scenes/cornell-box/scene.xml"
GAPS: list[tuple[float, str]] = []


@dataclass
class Size:
    name: str
    width: int
    height: int
    panorama: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


class Peer(NamedTuple):
    name: str
    work: Work
    times: int = 1


# It stands in where no other program does the same job.
RELEASE = Peer("Version 0.1", lambda: None)
SIZES = Size("small", 200, 150, 512), Size("large", 960, 540, 4096)


def run(words: Iterable[object], program: Path = PROGRAM) -> None:
    command = [str(program), *map(str, words)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


START = cost(partial(run, ["--version"]))[0]


def report(name: str, size: Size, own: float, against: str, other: float, files: float = 0) -> None:
    GAPS.append((own / other, f"{name}, {size.name}"))
    times = f"{1e3 * own:.1f} ms", against, f"{1e3 * other:.1f} ms"
    row(name, size.name, *times, f"{own / other:.2f}", f"{own / files:.1f}" if files else "")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in (".exr", ".hdr", ".png", ".jpg")


def files_of(names: Iterable[object]) -> list[Path]:
    paths = [Path(str(name)) for name in names]
    return [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]


def read_plainly(path: Path) -> object:
    if is_picture(path):
        return OIIO.ImageInput.open(str(path)).read_image("float")
    with path.open("rb", buffering=0) as file:
        block = bytearray(1 << 20)
        while file.readinto(block):
            pass
    return None


def write_plainly(path: Path, contents: Any) -> None:
    copy = f"copy{path.suffix}"
    contents.write(copy) if is_picture(path) else Path(copy).write_bytes(contents)
    with open(copy, "rb") as file:
        os.fsync(file.fileno())


def cost_of_files(inputs: list[Path], outputs: list[Path]) -> float:
    """Of many outputs, a dozen stand for all."""
    chosen = outputs[:: len(outputs) // 12 + 1]
    held = [OIIO.ImageBuf(str(path)) if is_picture(path) else path.read_bytes() for path in chosen]
    for contents in held:
        isinstance(contents, bytes) or contents.read(force=True)
    reading = cost(lambda: [read_plainly(path) is None for path in inputs])[0]
    writing = cost(lambda: list(map(write_plainly, chosen, held)))[0]
    return START + reading + writing * len(outputs) / max(len(chosen), 1)


def command(size: Size, line: str, rival: Peer | None = None, name: str = "") -> None:
    """A peer's work is added to the files' cost. Version 0.1 runs the same line."""
    words = line.split()
    outputs = words[-1:] if "-o" in words else []

    def clear() -> None:
        for output in outputs:
            shutil.rmtree(output, ignore_errors=True)

    released = cost(partial(run, words, RELEASED), clear)[0] if rival == RELEASE else 0
    own = cost(partial(run, words), clear)[0]
    files = cost_of_files(files_of(words[1 : len(words) - 2 * len(outputs)]), files_of(outputs))
    other = released or files + (rival.times * cost(rival.work)[0] if rival else 0)
    report(f"`{name or words[0]}`", size, own, rival.name if rival else "Its files", other, files)


def call(size: Size, name: str, work: Work, against: str, other: Work) -> None:
    report(f"`{name}`", size, cost(work)[0], against, cost(other)[0])


def on_factors(T: Any, transpose: bool) -> Any:
    """SciPy's product with each channel of a picture."""
    terms = [
        [[f.T.tocsr() for f in t] if transpose else t[::-1] for t in T.terms(c)] for c in range(3)
    ]

    def product(x: Any) -> Any:
        channels = x.reshape(-1, 3).T
        sums = (
            sum(reduce(lambda v, f: f @ v, t, own) for t in channel)
            for channel, own in zip(terms, channels, strict=True)
        )
        return np.stack(list(sums), -1).ravel()

    return product


def tracing(size: Size) -> None:
    """These have the same number of paths. Other benchmarks compare them at equal error."""
    xml = peer.resized(SUBJECT, size.width, size.height)
    Path("box.xml").write_text(xml)
    mitsuba = Peer("Mitsuba", partial(peer.render, peer.load(xml), 4))
    command(size, "render box.xml --spp 4 -o box.exr", mitsuba)
    scene = package.Scene("box.xml")
    call(size, "lumat.render", partial(package.render, scene, spp=4), "Mitsuba", mitsuba.work)
    command(size, f"capture {RIG} --camera {size} --projector {size} --spp 4 -o T.lmt", RELEASE)
    staging = f"stage builtin:still-life --size {size} --spp 4"
    command(size, f"{staging} -o S.lmt", Peer("162 of those Mitsuba renders", mitsuba.work, 162))
    for k in 0, 1:
        run(f"{staging} --shard {k + 1}/2 -o part{k}.lmt".split())
    command(size, "merge part0.lmt part1.lmt -o merged.lmt")


def duals(size: Size) -> None:
    T, random = package.open("T.lmt"), np.random.default_rng(0)
    pattern = np.kron(random.random((size.height // 10, size.width // 10, 3)), np.ones((10, 10, 1)))
    pattern = pattern.astype(np.float32)
    package.write_image("pattern.exr", pattern)
    forward, back = on_factors(T, False), on_factors(T, True)
    command(size, "relight T.lmt --pattern pattern.exr -o seen.exr", name="relight --pattern")
    command(size, "dual T.lmt --pattern pattern.exr -o dual.exr")
    sharp = T.terms(1)[0][0].tocsc()
    peaks = Peer("SciPy's brightest entry of each row", lambda: sharp.tocsr().argmax(axis=1))
    command(size, "separate T.lmt -o layers.exr")
    command(size, "export T.lmt --to ply -o points", peaks, "export --to ply")
    operator = LinearOperator((3 * T.shape[0], 3 * T.shape[1]), forward, back, dtype=np.float32)
    solving = partial(lsqr, operator, forward(pattern), atol=0, btol=0, iter_lim=10)
    steps = Peer("As many steps of SciPy's LSQR", solving, 12)
    command(size, "compensate T.lmt --target seen.exr -o slide.exr", steps)
    command(size, f"patterns --projector {size} --method waves -o waves")
    for folder in "photos", "gray":
        shutil.rmtree(folder, ignore_errors=True)
    Path("photos").mkdir()
    lumat("patterns", "--projector", size, "--method", "gray", "-o", "gray")
    for slide in Path("gray").iterdir():
        light = T @ package.read_image(slide)[..., :3]
        package.write_image(f"photos/{slide.name}", light / 3)
    decoding = f"capture --photos photos --projector {size} --method gray -o found.lmt"
    command(size, decoding, RELEASE, "capture --photos")
    call(size, "T @ p", lambda: T @ pattern, "SciPy", partial(forward, pattern))
    call(size, "T.T @ c", lambda: T.T @ pattern, "SciPy", partial(back, pattern))
    call(size, "T.dual", partial(T.dual, pattern), "SciPy", partial(back, pattern))
    call(
        size,
        "lumat.open",
        partial(package.open, "T.lmt"),
        "Its files",
        partial(read_plainly, Path("T.lmt")),
    )


def first_frame() -> None:
    words = "view", "S.lmt", "--env", "sky.hdr", "--no-open", "--quiet"
    with subprocess.Popen([PROGRAM, *words], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        urlopen(server.stdout.readline().strip().rstrip("/") + "/frame").read()
        server.terminate()


def stages(size: Size) -> None:
    S, sky = package.open("S.lmt"), package.read_image("sky.hdr")
    basis = np.stack([S.basis(k)[..., :3] for k in range(S.lights)]).reshape(S.lights, -1, 3)
    planes = np.ascontiguousarray(basis.transpose(2, 0, 1))
    weights = S.dome.weights(sky)
    lighting = package.Lighting(sky, rotate=30)

    def product() -> object:
        return [weights[:, c] @ planes[c] for c in range(3)]

    def factors() -> object:
        tiles = (
            basis[:, : basis.shape[1] // 256 * 256].reshape(S.lights, -1, 768).transpose(1, 0, 2)
        )
        return np.linalg.eigh(tiles @ tiles.transpose(0, 2, 1))[1].transpose(0, 2, 1) @ tiles

    mitsuba = Peer("Mitsuba", partial(peer.render, peer.load(Path("box.xml").read_text()), 4))
    svd = Peer("NumPy's SVD of each tile", factors)
    command(size, "relight S.lmt --env sky.hdr --dome-only -o lit.exr", name="relight --dome-only")
    command(size, "relight S.lmt --env sky.hdr -o lit.exr", mitsuba, "relight --env")
    command(size, "relight S.lmt --env sky.hdr --passes -o passes.exr", mitsuba, "relight --passes")
    command(size, "compress S.lmt -o small.lmt", svd)
    target = package.read_image("lit.exr")[..., :3].reshape(-1, 3)

    def solving() -> object:
        return [nnls(planes[c].T, target[:, c]) for c in range(3)]

    command(size, "match S.lmt --target lit.exr -o found.json", Peer("SciPy's NNLS", solving))
    command(size, "export S.lmt --to exr -o basis", name="export --to exr")
    command(size, "export S.lmt --to nuke --env sky.hdr -o comp", name="export --to nuke")
    command(size, "export S.lmt --to web -o site", svd, "export --to web")
    command(size, "info S.lmt --verify")
    files = cost_of_files([Path("S.lmt"), Path("sky.hdr")], [Path("lit.exr")])
    report("`view`, to its first frame", size, cost(first_frame)[0], "Its files", files)
    call(size, "S @ w", lambda: S @ weights, "NumPy", product)
    call(
        size,
        "S.T @ c",
        lambda: S.T @ target,
        "NumPy",
        lambda: [planes[c] @ target[:, c] for c in range(3)],
    )
    call(size, "S.relight", partial(S.relight, lighting), "Mitsuba", mitsuba.work)
    call(
        size,
        "S.basis",
        partial(S.basis, 3),
        "OpenImageIO, from an EXR",
        partial(read_plainly, Path("lit.exr")),
    )
    call(
        size,
        "dome.weights",
        partial(S.dome.weights, sky),
        "NumPy's sum of it",
        partial(sky.sum, (0, 1)),
    )


def pictures(size: Size) -> None:
    half = f"{size.panorama // 2}x{size.panorama // 4}"
    command(size, f"panorama sky.hdr --size {half} -o half.exr")
    command(size, "weights sky.hdr")
    room = f"--set {LIVING_ROOM} --from -1.7,1.5,-3.4 --at -3.3,1.5,-2.2"
    command(size, f"localize sky.hdr {room} -o moved.exr", RELEASE)
    command(size, "compare lit.exr seen.exr")
    picture = package.read_image("lit.exr")
    held = OIIO.ImageBuf(picture)
    assert held.initialized
    call(
        size,
        "lumat.compare",
        partial(package.compare, picture, picture + 1),
        "NumPy",
        lambda: np.mean((np.clip(picture / np.percentile(picture, 99), 0, 1) - picture) ** 2),
    )
    for path in "lit.exr", "sky.hdr", "photos/001.png", "rti/0.jpg":
        name = f"read_image({Path(path).suffix})"
        call(
            size,
            name,
            partial(package.read_image, path),
            "OpenImageIO",
            partial(read_plainly, Path(path)),
        )
    for path, kind in ("a.exr", "float"), ("a.png", "uint8"), ("a.jpg", "uint8"):
        name = f"write_image({path[1:]})"
        call(
            size,
            name,
            partial(package.write_image, path, picture),
            "OpenImageIO",
            partial(held.write, path, kind),
        )


def photographs(size: Size) -> None:
    shutil.rmtree("rti", ignore_errors=True)
    Path("rti").mkdir()
    for k, path in enumerate(sorted(DATA.glob("rti/sphere/*.JPG"))):
        Image.open(path).resize((2 * size.width, 2 * size.width * 10 // 11)).save(
            f"rti/{k}.jpg", quality=92
        )
    command(size, "dome --sphere rti -o rti/set.lp", RELEASE, "dome --sphere")
    command(size, "import rti/set.lp -o rti.lmt", RELEASE)
    command(size, "relight rti.lmt --light 0.3,0.2,1 -o between.exr", RELEASE, "relight --light")
    command(size, "export rti.lmt --to normals -o normals", RELEASE, "export --to normals")


table("Work", "Input", "lumat", "Against", "Its time", "Gap", "Over its files")
for own_size in SIZES:
    if own_size.name in sys.argv[1:] or len(sys.argv) == 1:
        sky = OIIO.ROI(0, own_size.panorama, 0, own_size.panorama // 2)
        OIIO.ImageBufAlgo.resize(OIIO.ImageBuf(str(SKY)), "triangle", roi=sky).write("sky.hdr")
        for part in tracing, duals, stages, photographs, pictures:
            part(own_size)
command(SIZES[0], "dome --lights 162 -o dome.lp")
command(SIZES[0], "demo --spp 4 -o demo", RELEASE)
table("The worst gaps", "")
for gap, title in sorted(GAPS, reverse=True)[:5]:
    row(title, f"{gap:.1f}")
