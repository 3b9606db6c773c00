"""render against Mitsuba 3, at equal error. Neither side's loading or compiling counts."""

import os
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from harness import DATA, HEAD, PROJECTOR_BOX, lumat, read_exr, row, table
from peer import (
    SAMPLERS,
    Truth,
    best_time,
    converged,
    load,
    psnr,
    render,
    resized,
    timer_of_quality,
)
from scenes import FURNISHED

SPP = 64
FORMS = {"AVX-512": ("avx512", "avx512vl"), "AVX2": ("avx2", "avx2"), "Portable": ("portable", "")}
CPU_FLAGS = Path("/proc/cpuinfo").read_text()
PANORAMA = DATA / "panoramas/lebombo_1k.hdr"
SKY = f'<emitter type="envmap"><string name="filename" value="{PANORAMA}"/></emitter>'
SCENES = {
    "Cornell box": resized(DATA / "scenes/cornell-box/scene.xml", 384, 384),
    "veach-mis": resized(DATA / "scenes/veach-mis/scene.xml", 512, 288),
    "projector-box": resized(PROJECTOR_BOX, 384, 384),
    "Head under a panorama": resized(HEAD, 384, 384, SKY),
}
# An interior with too many triangles for lumat's shortlist, so that Embree does both sides' rays.
LIVING_ROOM = f"""<scene version="3.0.0">
    <integrator type="path"><integer name="max_depth" value="6"/></integrator>
    <sensor type="perspective"><float name="fov" value="70"/><transform name="to_world">
    <lookat origin="-0.7, 1.5, -1" target="-3.5, 1, -4" up="0, 1, 0"/></transform>
    <film type="hdrfilm"><integer name="width" value="384"/><integer name="height" value="256"/>
    </film></sensor>{FURNISHED}</scene>"""


def ours(truth: Truth, loading: float, spp: int) -> tuple[float, float]:
    took = best_time(lambda: lumat("render", "scene.xml", "--spp", spp, "-o", "ours.exr"))
    return psnr(read_exr("ours.exr"), truth), took - loading


def race(name: str, xml: str) -> float:
    """Prints the row of the sampler that does best against lumat, and returns its ratio."""
    Path("scene.xml").write_text(xml)
    truth = converged(load(xml), xml)
    empty = ["--size", "1x1", "--projector", "1x1", "--spp", 1]
    loading = best_time(lambda: lumat("render", "scene.xml", *empty, "-o", "ours.exr"), 5)
    time_to_reach = timer_of_quality(partial(ours, truth, loading), 8)
    results = []
    for sampler in SAMPLERS:
        scene = load(xml, sampler)
        decibels = psnr(render(scene, SPP), truth)
        theirs, took = best_time(partial(render, scene, SPP), 2), time_to_reach(decibels)
        results.append((theirs / took, sampler, decibels, theirs, took))
    ratio, sampler, decibels, theirs, took = min(results)
    row(
        name,
        f"`{sampler}`",
        f"{decibels:.1f} dB",
        f"{theirs:.2f} s",
        f"{took:.2f} s",
        f"{ratio:.1f}x",
    )
    return ratio


def seconds_in(form: str, xml: str) -> float:
    Path("scene.xml").write_text(xml)
    os.environ["LUMAT_SIMD"] = form
    return best_time(lambda: lumat("render", "scene.xml", "--spp", SPP, "-o", "ours.exr"), 2)


if __name__ == "__main__":
    table("Scene", "Mitsuba's best sampler", "PSNR", "Mitsuba", "lumat", "Ratio")
    mean = geometric_mean([race(name, xml) for name, xml in SCENES.items()])
    row("Geometric mean", "", "", "", "", f"{mean:.1f}x")
    race("Living room", LIVING_ROOM)
    race("modern-hall", resized(DATA / "scenes/modern-hall/scene.xml", 128, 128))

    forms = {name: form for name, (form, flag) in FORMS.items() if flag in CPU_FLAGS}
    table("Scene", *forms)
    for name in "Cornell box", "Head under a panorama":
        row(name, *(f"{seconds_in(form, SCENES[name]):.2f} s" for form in forms.values()))
