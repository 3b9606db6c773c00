"""T in SciPy's forms. SciPy is needed only here."""

from collections.abc import Callable, Iterator, Sequence
from ctypes import byref
from functools import reduce
from itertools import count
from operator import add, matmul

import numpy as np
from numpy.ctypeslib import as_array
from numpy.typing import NDArray
from scipy.sparse import csr_array, kron, vstack
from scipy.sparse.linalg import LinearOperator

from lumat._arrays import Floats
from lumat.transport import Transport, Transposed
from lumat_binding import LIBRARY, LimitError, UsageError
from lumat_binding.c import Factor


def check_channel(channel: int | None) -> None:
    if channel not in (None, 0, 1, 2):
        raise UsageError(f"a channel is 0, 1 or 2, not {channel}")


def matrix_of(factor: Factor, channel: int) -> csr_array:
    rows, columns = factor.rows, factor.columns
    if factor.starts:
        starts = as_array(factor.starts, (rows + 1,)).astype(np.int64)
        indices = as_array(factor.indices, (starts[-1],)).astype(np.int64)
    else:
        starts, indices = columns * np.arange(rows + 1), np.tile(np.arange(columns), rows)
    halves = as_array(factor.values, (starts[-1], 3)).view(np.float16)[:, channel]
    values = halves * as_array(factor.scales, (rows,)).repeat(np.diff(starts))
    matrix = csr_array((values, indices, starts), (rows, columns))
    matrix.eliminate_zeros()
    return csr_array(matrix.T) if factor.transposed else matrix


def factors(transport: Transport, term: int, channel: int) -> Iterator[csr_array]:
    factor = Factor()
    for index in count():
        if not LIBRARY.lumat_transport_factor(transport.handle, term, index, byref(factor)):
            return
        yield matrix_of(factor, channel)


def stage_matrices(
    transport: Transport, channels: Sequence[int], max_entries: float
) -> list[csr_array]:
    """One for each channel. It stops at the first light that takes one past `max_entries`."""
    columns: list[list[csr_array]] = [[] for _ in channels]
    entries = np.zeros(len(channels))
    for light in range(transport.lights):
        image = transport.basis(light)[..., channels]
        entries += np.count_nonzero(image, axis=(0, 1))
        if entries.max() > max_entries:
            raise LimitError(
                f"{light + 1} of the stage's {transport.lights} lights already have "
                f"{entries.max():.1e} entries a channel; use as_operator(), or raise max_entries"
            )
        for index, own in enumerate(columns):
            own.append(csr_array(image[..., index].reshape(1, -1)))
    return [csr_array(vstack(own).T) for own in columns]


def terms(transport: Transport, channel: int) -> list[list[csr_array]]:
    check_channel(channel)
    if transport.kind == "stage":
        return [stage_matrices(transport, [channel], np.inf)]
    transport.verify()
    found: list[list[csr_array]] = []
    while term := list(factors(transport, len(found), channel)):
        found.append(term)
    return found


def most_entries(term: list[csr_array]) -> float:
    """A row of the product has no more entries than paths through the factors, nor than columns."""
    columns = term[-1].shape[1]
    paths = np.ones(columns)
    for factor in reversed(term):
        paths = np.minimum((factor != 0) @ paths, columns)
    return float(paths.sum())


def projector_matrix(transport: Transport, channel: int, max_entries: float) -> csr_array:
    stored = terms(transport, channel)
    entries = min(sum(map(most_entries, stored)), transport.shape[0] * transport.shape[1])
    if entries > max_entries:
        raise LimitError(
            f"bounced light fills this T in, to as many as {entries:.1e} entries a channel; "
            "use as_operator() or terms(), or raise max_entries"
        )
    return csr_array(reduce(add, (reduce(matmul, term) for term in stored)))


def to_sparse(transport: Transport, channel: int | None, max_entries: float) -> csr_array:
    check_channel(channel)
    channels = [0, 1, 2] if channel is None else [channel]
    most = max_entries / len(channels)
    if transport.kind == "stage":
        matrices = stage_matrices(transport, channels, most)
    else:
        matrices = [projector_matrix(transport, c, most) for c in channels]
    if channel is not None:
        return matrices[0]
    parts = (kron(matrices[c], csr_array(np.diag(np.arange(3) == c))) for c in channels)
    return csr_array(reduce(add, parts))


def as_operator(transport: Transport, channel: int | None) -> LinearOperator:
    check_channel(channel)

    def flat(matrix: Transport | Transposed) -> Callable[[Floats], Floats]:
        """For one vector, or for each column of an array."""

        def product(x: Floats) -> Floats:
            batch = x.reshape(len(x), -1).T
            y = matrix.batch(batch.reshape(len(batch), -1, 3) if channel is None else batch)
            return (y if channel is None else y[..., channel]).reshape(len(batch), -1).T

        return product

    shape = tuple((3 if channel is None else 1) * side for side in transport.shape)
    forward, back = flat(transport), flat(transport.T)
    return LinearOperator(shape, forward, back, forward, np.float32, back)


def compressed_rows(
    channels: Sequence[csr_array], shape: tuple[int, int]
) -> tuple[Floats, NDArray[np.uint64], NDArray[np.uint32]]:
    """The RGB values, starts and indices of the places where any channel has an entry."""
    if any(channel.shape != shape for channel in channels):
        raise UsageError(f"the matrix must be {shape}, not {[c.shape for c in channels]}")
    matrices = [csr_array(channel) for channel in channels]
    places = csr_array(reduce(add, (matrix != 0 for matrix in matrices)))
    rows = np.arange(shape[0]).repeat(np.diff(places.indptr))
    values = np.zeros((len(rows), 3), np.float32)
    for c in range(3 if len(rows) else 0):
        values[:, c] = matrices[c % len(matrices)][rows, places.indices]
    return values, places.indptr.astype(np.uint64), places.indices.astype(np.uint32)
