"""Products with T against NumPy and SciPy, with as many threads and the data in memory."""

import os

os.environ.pop("OPENBLAS_CORETYPE", None)  # It could force old kernels on the peer.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(
    len(os.sched_getaffinity(0))
)

import ctypes
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import safe_open
from scipy.sparse import csr_array
from scipy.spatial import ConvexHull
from threadpoolctl import threadpool_info

from harness import (
    PANORAMAS,
    PROGRAM,
    PROJECTOR_BOX,
    compare,
    exact_head,
    lumat,
    megabytes,
    row,
    seconds,
    table,
)
from library import (
    LIBRARY,
    Floats,
    PanoramaOptions,
    call,
    make,
    new_image,
    open_transport,
    race,
    relighter,
)

RANDOM = np.random.default_rng(0)
FRAMES = 48


def report(
    work: str, peer: str, theirs: Callable[[], object], ours: Callable[[], object], rounds: int = 7
) -> None:
    their_time, our_time = race(theirs, ours, rounds=rounds)
    row(
        work,
        peer,
        f"{1e3 * their_time:.1f} ms",
        f"{1e3 * our_time:.2f} ms",
        f"{their_time / our_time:.1f}x",
    )


def weights(frames: int) -> Floats:
    return RANDOM.random((frames, 162, 3), dtype=np.float32)


def blas_relighter(basis: Floats, frames: int) -> Callable[[], object]:
    """`basis` is [channel][light][pixel]. Of its two layouts, the faster is used for one frame."""
    w = np.ascontiguousarray(weights(frames).transpose(2, 0, 1))
    out = np.empty((3, frames, basis.shape[2]), np.float32)
    if frames > 1:
        return lambda: [np.matmul(w[c], basis[c], out=out[c]) for c in range(3)]
    turned = basis.reshape(3, -1, 162)  # The values do not change the speed.
    layouts: list[Callable[[], object]] = [
        lambda: [np.matmul(w[c, 0], basis[c], out=out[c, 0]) for c in range(3)],
        lambda: [np.matmul(turned[c], w[c, 0], out=out[c, 0]) for c in range(3)],
    ]
    return layouts[int(np.argmin(race(*layouts, rounds=2)))]


def exact_relight() -> None:
    subprocess.run([PROGRAM.parent / "bench/relight_bandwidth", "full.lmt"], check=True)
    basis = np.full((3, 162, 1920 * 1080), 0.5, np.float32)
    report(
        "Exact relight, 1920x1080",
        "`sgemv`",
        blas_relighter(basis, 1),
        relighter("full.lmt", weights(1), 1920, 1080),
    )
    Path("full.lmt").unlink()


def head_relights() -> None:
    with safe_open("head-1024.lmt", "np") as file:
        covered = int(np.count_nonzero(file.get_tensor("alpha")))
    basis = np.full((3, 162, covered), 0.5, np.float32)
    report(
        "Compressed head",
        "`sgemv`",
        blas_relighter(basis, 1),
        relighter("small.lmt", weights(1), 1024, 1024),
    )
    for name, path in ("exact", "head-1024.lmt"), ("compressed", "small.lmt"):
        report(
            f"48 frames, {name}",
            "`sgemm`",
            blas_relighter(basis, FRAMES),
            relighter(path, weights(FRAMES), 1024, 1024),
            3,
        )


def panorama_weights() -> None:
    """The peer's matrix takes texels to weights. It turns the panorama by rolling its columns."""
    lights = json.loads(lumat("weights", PANORAMAS[0], "--json"))["lights"]
    directions = np.array([light["direction"] for light in lights])
    theta, phi = (np.indices((1024, 2048)).reshape(2, -1) + 0.5) * np.pi / 1024
    texels = np.stack([np.sin(theta) * np.sin(phi), np.cos(theta), -np.sin(theta) * np.cos(phi)], 1)
    triangles = ConvexHull(directions).simplices
    inverses = np.linalg.inv(directions[triangles])
    found = np.concatenate(
        [(part @ inverses.sum(axis=2).T).argmax(axis=1) for part in np.array_split(texels, 64)]
    )
    hats = np.einsum("ti,tij->tj", texels, inverses[found])
    values = (hats * (np.sin(theta) / hats.sum(axis=1))[:, None]).astype(np.float32)
    places = (
        triangles[found].ravel().astype(np.int32),
        np.arange(len(texels), dtype=np.int32).repeat(3),
    )
    matrix = csr_array((values.ravel(), places))

    panorama, pixels = new_image(2048, 1024, 3)
    pixels[:] = RANDOM.random(pixels.shape)
    dome, result = make("dome_new", 162), np.empty((162, 3), np.float32)
    turned = PanoramaOptions(ctypes.sizeof(PanoramaOptions), 33.3)
    report(
        "Weights of a turned 2k panorama",
        "CSR product",
        lambda: matrix @ np.roll(pixels, 189, axis=1).reshape(-1, 3),
        lambda: call(
            "dome_weights",
            dome,
            panorama,
            ctypes.byref(turned),
            ctypes.c_void_p(result.ctypes.data),
        ),
    )


def dual() -> None:
    """The peer has each stored factor as a CSR matrix for each channel, already transposed."""
    lumat("capture", PROJECTOR_BOX, "--spp", 32, "-o", "T.lmt")
    with safe_open("T.lmt", "np") as file:
        arrays = {name: file.get_tensor(name) for name in list(file.keys())}
        terms = json.loads(file.metadata()["terms"])

    def factor(name: str, layout: dict[str, int], channel: int) -> csr_array:
        values, shape = (
            arrays[f"{name}.values"][..., channel].astype(np.float32),
            (layout["rows"], layout["columns"]),
        )
        structure = [
            arrays[f"{name}.{part}"].astype(np.int32)
            for part in ("indices", "starts")
            if f"{name}.{part}" in arrays
        ]
        stored = csr_array((values, *structure), shape) if structure else csr_array(values)
        return stored if layout["transposed"] else stored.T.tocsr()

    chains = [
        [factor(f"t{t}.f{f}", layout, c) for f, layout in enumerate(term)]
        for c in range(3)
        for t, term in enumerate(terms)
    ]
    white, transport = np.ones(512 * 512, np.float32), open_transport("T.lmt")

    def theirs() -> None:
        for chain in chains:
            x = white
            for matrix in chain:
                x = matrix @ x

    report(
        "Dual, 512x512",
        "CSR products",
        theirs,
        lambda: LIBRARY.lumat_image_free(make("dual", transport, None)),
    )


def compression() -> None:
    took = seconds("compress", exact_head(), "-o", "small.lmt")
    lightings = {path.stem: ("--env", str(path)) for path in PANORAMAS}
    lightings |= {
        f"lamp {k}": ("--light", ",".join(map(str, RANDOM.normal(size=3)))) for k in range(12)
    }
    scores = {}
    for name, lighting in lightings.items():
        for stage in "head-1024", "small":
            lumat("relight", f"{stage}.lmt", *lighting, "-o", f"{stage}.exr")
        scores[name] = compare("small.exr", "head-1024.exr")[0]
    worst = [
        min(v for name, v in scores.items() if name.startswith("lamp") == lamps)
        for lamps in (False, True)
    ]
    ratio = Path("head-1024.lmt").stat().st_size / Path("small.lmt").stat().st_size
    table("Exact", "Compressed", "Ratio", "Time", "Worst panorama", "Worst of 12 random lamps")
    row(
        megabytes("head-1024.lmt"),
        megabytes("small.lmt"),
        f"{ratio:.1f}x",
        f"{took:.0f} s",
        *(f"{db:.1f} dB" for db in worst),
    )


for pool in threadpool_info():
    if pool["user_api"] == "blas":
        assert pool["architecture"] in (
            "Haswell",
            "Zen",
            "SkylakeX",
            "Cooperlake",
            "SapphireRapids",
        ), pool
        print(f"OpenBLAS: {pool['architecture']} kernels, {pool['num_threads']} threads")
compression()
table("Work", "Peer", "Peer's time", "lumat", "Ratio")
for benchmark in exact_relight, head_relights, panorama_weights, dual:
    benchmark()
