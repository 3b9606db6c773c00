"""The head's plain product, with point lights and soft lights, against a render."""

from harness import HEAD, PANORAMAS, compare, lumat, row, seconds, table

SIZE = ["--size", "128x128"]
SHAPES = ["point", "soft"]
STAGE = ["stage", HEAD, *SIZE, "--spp", 64, "--dome-only"]

times = [seconds(*STAGE, "--light-shape", shape, "-o", f"{shape}.lmt") for shape in SHAPES]
table("Panorama", "Point lights", "Energy", "Soft lights", "Energy")
for panorama in PANORAMAS:
    lumat("render", HEAD, *SIZE, "--env", panorama, "--spp", 1024, "--seed", 1, "-o", "truth.exr")
    cells = []
    for shape in SHAPES:
        lumat("relight", f"{shape}.lmt", "--env", panorama, "-o", "relit.exr")
        psnr, energy = compare("relit.exr", "truth.exr", "--covered")
        cells += [f"{psnr:.1f} dB", f"{energy:.3f}"]
    row(panorama.stem, *cells)
row("Time to trace", f"{times[0]:.1f} s", "", f"{times[1]:.1f} s", "")
