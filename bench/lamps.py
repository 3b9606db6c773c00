"""import of rendered subjects under lamps that differ sixfold, with no option."""

from harness import lumat, row, table
from support import lamps, reliefs

table("Subject", "Widths away", "Normals", "Strengths", "Distance found")
for seed, name in enumerate(lamps.SHAPES):
    for material in lamps.MATERIALS:
        for widths in 1.25, 2, 3, 8, None:
            dome = reliefs.spiral(36 + 6 * seed, 15)
            strengths = lamps.uneven(len(dome), 100 + seed)
            photographs = lamps.photograph(name, material, dome, strengths, widths, side=128)
            lumat("import", reliefs.write_set(photographs, dome), "--quiet", "-o", "S.lmt")
            degrees, error, distance = lamps.judge("S.lmt", name, dome, strengths, widths)
            found = f"{distance:.2f}" if distance else "far"
            row(f"{material} {name}", widths or "far", f"{degrees:.1f}°", f"{error:.1%}", found)
