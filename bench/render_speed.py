"""render against Mitsuba 3, at equal error. Neither side's loading or compiling counts."""

from functools import partial
from pathlib import Path

from harness import DATA, HEAD, Pixels, lumat, read_exr, row, table
from peer import VARIANTS, best_time, converged, load, psnr, render, resized, time_to_reach

SIDE, SPP = 192, 64
PANORAMA = DATA / "panoramas/lebombo_1k.hdr"
SKY = f'<emitter type="envmap"><string name="filename" value="{PANORAMA}"/></emitter>'
SCENES = {
    "Cornell box": resized(DATA / "scenes/cornell-box/scene.xml", SIDE),
    "Head": resized(HEAD, SIDE, SKY),
}


def ours(reference: Pixels, loading: float, spp: int) -> tuple[float, float]:
    took = best_time(lambda: lumat("render", "scene.xml", "--spp", spp, "-o", "ours.exr"))
    return psnr(read_exr("ours.exr"), reference), took - loading


table("Scene", "Mitsuba's variant and sampler", "PSNR", "Mitsuba", "lumat", "Ratio")
for name, xml in SCENES.items():
    Path("scene.xml").write_text(xml)
    reference = converged(load(xml), 8)
    loading = best_time(lambda: lumat("render", "scene.xml", "--size", "1x1", "-o", "ours.exr"))
    for variant, sampler in [
        (VARIANTS[0], "independent"),
        (VARIANTS[0], "multijitter"),
        (VARIANTS[1], "multijitter"),
    ]:
        scene = load(xml, variant, sampler)
        theirs, decibels = (
            best_time(partial(render, scene, SPP)),
            psnr(render(scene, SPP), reference),
        )
        took = time_to_reach(decibels, partial(ours, reference, loading), 16)
        row(
            name,
            f"{variant}, {sampler}",
            f"{decibels:.1f} dB",
            f"{theirs:.2f} s",
            f"{took:.2f} s",
            f"{theirs / took:.1f}x",
        )
