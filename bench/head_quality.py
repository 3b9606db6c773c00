"""The scanned head, relit by each panorama, against render --env."""

from harness import HEAD, PANORAMAS, compare, lumat, row, table

SIZE = ["--size", "256x256"]

lumat("stage", HEAD, *SIZE, "--spp", 64, "-o", "head.lmt")
table("Panorama", "PSNR", "Energy")
for panorama in PANORAMAS:
    lumat("render", HEAD, *SIZE, "--env", panorama, "--spp", 1024, "--seed", 1, "-o", "truth.exr")
    lumat("relight", "head.lmt", "--env", panorama, "-o", "relit.exr")
    psnr, energy = compare("relit.exr", "truth.exr", "--covered")
    row(panorama.stem, f"{psnr:.1f} dB", f"{energy:.3f}")
