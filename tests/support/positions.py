"""Where a projector's T says that each camera pixel's light comes from."""

import numpy as np

from support.images import write_exr
from support.program import as_json, picture
from support.quality import assert_only_it_passes


def source_positions(path):
    """The centroid of each row of T, as (x, y) in projector pixels. NaN for an empty row."""
    width, height = as_json("info", path)["projector"]
    y, x = np.indices((height, width))
    black, white, *ramps = (
        picture("relight", path, "--pattern", write_exr("ramp.exr", pattern)).sum(axis=2)
        for pattern in (0 * x, 0 * x + 1, x, y)
    )
    lit = np.where(white > black, white - black, np.nan)
    return np.stack([(ramp - black) / lit for ramp in ramps], axis=-1)


def direct_positions(path):
    """The same for the direct light alone. NaN where there is none."""
    import lumat as package

    return package.open(path).separate().projector.astype(float)


def assert_positions_match(found, expected, within, share, bias=0.1):
    """That share of the positions is within a distance on both axes, and they lean no way."""

    def judge(candidate):
        errors = (candidate - expected).reshape(-1, 2)
        near = (np.abs(errors) < within).all(axis=1).mean()
        lean = np.abs(np.nanmean(np.clip(errors, -2, 2), axis=0)).max()
        return near > share and lean < bias, f"{near:.1%} are near, and the bias is {lean:.3f}"

    moves = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}
    wrong = {f"half a pixel {name}": found + np.divide(move, 2) for name, move in moves.items()}
    wrong["the lowest bit lost"] = np.round(found) // 2 * 2
    assert_only_it_passes(judge, found, wrong)
