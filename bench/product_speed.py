"""Products with T against NumPy and SciPy, with as many threads and the data in memory."""

import os

os.environ.pop("OPENBLAS_CORETYPE", None)  # It could force old kernels on the peer.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(
    len(os.sched_getaffinity(0))
)

import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.sparse import csr_array
from scipy.spatial import ConvexHull
from threadpoolctl import ThreadpoolController, threadpool_info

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
from library import dualizer, product_sum, race, relighter, weigher

Floats = NDArray[np.float32]

RANDOM = np.random.default_rng(0)
FRAMES = 48
THREADS = len(os.sched_getaffinity(0))
POOL = ThreadPoolExecutor(THREADS)
BLAS = ThreadpoolController().select(user_api="blas")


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
        relighter("full.lmt", weights(1)),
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
        relighter("small.lmt", weights(1)),
    )
    for name, path in ("exact", "head-1024.lmt"), ("compressed", "small.lmt"):
        report(
            f"48 frames, {name}",
            "`sgemm`",
            blas_relighter(basis, FRAMES),
            relighter(path, weights(FRAMES)),
            3,
        )


def rank_groups(path: str) -> list[tuple[Floats, Floats]]:
    """A compressed stage's tiles, grouped by rank, with every scale multiplied in. A group has
    mixes [tile][component][light] and components [channel][tile][component][pixel]."""
    with safe_open(path, "np") as file:
        starts = file.get_tensor("rank_starts").astype(np.int64)
        light_scales = file.get_tensor("light_scales")
        mixes = file.get_tensor("mixes")[:, : len(light_scales)] * light_scales
        components = file.get_tensor("components").reshape(-1, 3, 256)
        components = components * file.get_tensor("scales")[:, None, None]
    ranks, groups = np.diff(starts), []
    for rank in np.unique(ranks[ranks > 0]):
        rows = starts[:-1][ranks == rank, None] + np.arange(rank)
        groups.append((mixes[rows], np.ascontiguousarray(components[rows].transpose(2, 0, 1, 3))))
    return groups


def low_rank_relighter(path: str, w: Floats) -> tuple[Callable[[], object], list[Floats]]:
    """One product takes the weights to every component's, and one batched product for each rank
    sums the components. That is tried on one thread and on all, and the faster is used. The result
    stays in tiles: [channel][tile][frame][pixel] for each rank."""
    groups, frames = rank_groups(path), len(w)
    mixes = np.concatenate([own.reshape(-1, own.shape[2]) for own, _ in groups])
    columns = np.ascontiguousarray(w.transpose(1, 2, 0)).reshape(-1, 3 * frames)
    mixed = np.empty((len(mixes), 3 * frames), np.float32)

    products, first = [], 0
    for _, components in groups:
        _, tiles, rank, pixels = components.shape
        own = mixed[first : first + tiles * rank].reshape(tiles, rank, 3, frames)
        out = np.empty((3, tiles, frames, pixels), np.float32)
        products.append((own.transpose(2, 0, 3, 1), components, out))
        first += tiles * rank

    def multiply(part: slice) -> None:
        for own, components, out in products[part]:
            np.matmul(own, components, out=out)

    def on_one_thread() -> None:
        np.matmul(mixes, columns, out=mixed)
        multiply(np.s_[:])

    def mix_part(k: int) -> None:
        rows = np.s_[k * len(mixes) // THREADS : (k + 1) * len(mixes) // THREADS]
        np.matmul(mixes[rows], columns, out=mixed[rows])

    def on_all_threads() -> None:
        """BLAS keeps products this small on one thread, but matmul releases the GIL."""
        with BLAS.limit(limits=1):
            list(POOL.map(mix_part, range(THREADS)))
            list(POOL.map(lambda k: multiply(np.s_[k::THREADS]), range(THREADS)))

    ways = [on_one_thread, on_all_threads]
    return ways[int(np.argmin(race(*ways, rounds=2)))], [out for _, _, out in products]


def low_rank_relights() -> None:
    for work, frames, rounds in ("Compressed head", 1, 7), ("48 frames, compressed", FRAMES, 3):
        w = weights(frames)
        theirs, tiles = low_rank_relighter("small.lmt", w)
        report(work, "NumPy, low-rank factors", theirs, relighter("small.lmt", w), rounds)
        their_sum = sum(own[:, :, -1].sum(dtype=np.float64) for own in tiles)
        assert np.isclose(their_sum, product_sum("small.lmt", w[-1]), rtol=1e-3)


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

    pixels = RANDOM.random((1024, 2048, 3), dtype=np.float32)
    report(
        "Weights of a turned 2k panorama",
        "CSR product",
        lambda: matrix @ np.roll(pixels, 189, axis=1).reshape(-1, 3),
        weigher(pixels, 33.3),
    )


def dual() -> None:
    """The peer has each stored factor for each channel, already transposed: first all as CSR
    matrices, and then with the dense ones dense."""
    lumat("capture", PROJECTOR_BOX, "--spp", 32, "-o", "T.lmt")
    with safe_open("T.lmt", "np") as file:
        arrays = {name: file.get_tensor(name) for name in list(file.keys())}
        terms = json.loads(file.metadata()["terms"])

    def factor(
        name: str, layout: dict[str, int], channel: int, keep_dense: bool
    ) -> csr_array | Floats:
        values, shape = (
            arrays[f"{name}.values"][..., channel].astype(np.float32),
            (layout["rows"], layout["columns"]),
        )
        structure = [
            arrays[f"{name}.{part}"].astype(np.int32)
            for part in ("indices", "starts")
            if f"{name}.{part}" in arrays
        ]
        if keep_dense and not structure:
            return np.ascontiguousarray(values if layout["transposed"] else values.T)
        stored = csr_array((values, *structure), shape) if structure else csr_array(values)
        return stored if layout["transposed"] else stored.T.tocsr()

    def products(keep_dense: bool) -> Callable[[], object]:
        chains = [
            [factor(f"t{t}.f{f}", layout, c, keep_dense) for f, layout in enumerate(term)]
            for c in range(3)
            for t, term in enumerate(terms)
        ]
        white = np.ones(terms[0][0]["columns" if terms[0][0]["transposed"] else "rows"], np.float32)
        return lambda: [reduce(lambda x, matrix: matrix @ x, chain, white) for chain in chains]

    for peer, keep_dense in ("CSR products", False), ("CSR products and `sgemv`", True):
        report("Dual, 512x512", peer, products(keep_dense), dualizer("T.lmt"))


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
for benchmark in exact_relight, head_relights, low_rank_relights, panorama_weights, dual:
    benchmark()
