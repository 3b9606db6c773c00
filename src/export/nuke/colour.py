"""Nuke runs this from an exported script, so that a farm needs no module of lumat's."""

import functools
from typing import Any

import nuke


@functools.lru_cache(maxsize=8)
def lumat_processor(path: str, working_space: str) -> Any:
    """From ACES2065-1, which is the space that a config states all its others against."""
    import PyOpenColorIO

    config = PyOpenColorIO.Config.CreateFromFile(path)
    names = "aces_interchange", "lin_ap0", "ACES - ACES2065-1", "ACES2065-1"
    source = next((name for name in names if config.getColorSpace(name)), None)
    if source is None:
        raise ValueError(
            f"lumat: {path} has no aces_interchange role, so its primaries are unknown"
        )
    if not config.getColorSpace(working_space):
        working_space = working_space.split(" (")[0]  # A role's label also names its space.
    processor = config.getProcessor(source, working_space)
    is_version_1 = not hasattr(processor, "getDefaultCPUProcessor")
    return processor if is_version_1 else processor.getDefaultCPUProcessor()


def lumat_in_project(channel: int, rec709: float, *ap0: float) -> float:
    """One channel of a colour in the project's working space. Nuke's own is Rec.709."""
    root = nuke.root()
    config = root["OCIO_config"].value()
    if root["colorManagement"].value() != "OCIO" or config == "nuke-default":
        return rec709
    path = root["customOCIOConfigPath" if config == "custom" else "OCIOConfigPath"].evaluate()
    processor = lumat_processor(path, root["workingSpaceLUT"].value())
    return float(processor.applyRGB(list(ap0))[channel])


nuke.lumat_in_project = lumat_in_project
