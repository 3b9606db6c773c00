"""Three subjects, relit under every panorama at three rotations, against `render --env`."""

import sys
from pathlib import Path

from harness import PANORAMAS, lumat, megabytes, row, seconds, table
from library import turntable
from references import SUBJECTS, Subject, on_lattice, reference, score

ROTATIONS = 0, 120, 240


def scores(
    subject: Subject, path: str, panorama: Path, dome_only: bool = False
) -> list[tuple[float, float]]:
    frame = turntable(path, panorama, dome_only)
    return [
        score(on_lattice(frame(rotate), subject.step), reference(subject, panorama, rotate)[0])
        for rotate in ROTATIONS
    ]


def judge(subject: Subject) -> None:
    exact, small = f"{subject.name}-default.lmt", f"{subject.name}-small.lmt"
    took = seconds("stage", subject.scene, "-o", exact)
    lumat("compress", exact, "-o", small)
    table(subject.name, "`--dome-only`", "Sharp", "Energy", "Compressed", "Most lost", "Reference")
    for panorama in PANORAMAS:
        plain = [decibels for decibels, _ in scores(subject, exact, panorama, dome_only=True)]
        sharp, energies = zip(*scores(subject, exact, panorama), strict=True)
        compressed = [decibels for decibels, _ in scores(subject, small, panorama)]
        row(
            panorama.stem,
            f"{min(plain):.1f} dB",
            f"{min(sharp):.1f} dB",
            f"{max(energies, key=lambda energy: abs(energy - 1)):.3f}",
            f"{min(compressed):.1f} dB",
            f"{max(a - b for a, b in zip(sharp, compressed, strict=True)):.1f} dB",
            f"{min(reference(subject, panorama, rotate)[1] for rotate in ROTATIONS):.1f} dB",
        )
    table("`stage`", "Exact", "Compressed")
    row(f"{took:.0f} s", megabytes(exact), megabytes(small))


for name in sys.argv[1:] or SUBJECTS:
    judge(SUBJECTS[name])
