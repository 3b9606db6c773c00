"""Processor time, this process's and its children's, and OpenImageIO as a peer."""

import importlib
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

Work = Callable[[], object]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + usage.ru_utime + usage.ru_stime


def cost(work: Work, prepare: Work = lambda: None) -> tuple[float, float]:
    """The processor time and the time by the clock, in the quickest of up to five runs."""
    times: list[tuple[float, float]] = []
    while len(times) < 2 or (len(times) < 5 and sum(own for own, _ in times) < 2):
        prepare()
        start = processor_seconds(), time.perf_counter()
        work()
        times.append((processor_seconds() - start[0], time.perf_counter() - start[1]))
    return min(times)


@cache
def open_image_io() -> Any:
    folder = Path("oiio").resolve()
    if not folder.exists():
        install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, "OpenImageIO"
        subprocess.run([sys.executable, *install], check=True)
    sys.path.append(str(folder))
    return importlib.import_module("OpenImageIO")
