"""How long `lumat info` takes, against the first release."""

import statistics
import subprocess
import time
from pathlib import Path

from harness import FIRST_RELEASE, PROGRAM, RELEASE, ROOT, released_program, row, table

times: dict[Path, list[float]] = {released_program(FIRST_RELEASE): [], PROGRAM: []}
for _ in range(200):
    for program, own in times.items():
        command = [program, "info", ROOT / "tests/formats/v1/stage.lmt"]
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
        own.append(time.perf_counter() - start)
then, now = map(statistics.median, times.values())
table(RELEASE, "Now", "Ratio")
row(f"{1e3 * then:.1f} ms", f"{1e3 * now:.1f} ms", f"{now / then:.2f}x")
