"""Skin, glass and media: their accuracy, and what skin costs."""

from pathlib import Path

import numpy as np

from harness import DATA, HEAD, compare, lumat, read_exr, row, seconds, table, write_exr
from peer import converged, load, resized

PANE = DATA / "scenes/hard-rigs/pane.xml"
SLAB = """<scene version="3.0.0"><emitter type="constant"/>
    <sensor type="perspective"><float name="fov" value="10"/><transform name="to_world">
    <lookat origin="0, 0, 3" target="0, 0, 0" up="0, 1, 0"/></transform></sensor>
    <shape type="cube"><bsdf type="subsurface"><rgb name="reflectance" value="0.2, 0.5, 0.8"/>
    <float name="int_ior" value="1"/><float name="ext_ior" value="1"/></bsdf></shape></scene>"""


def skin() -> None:
    flags = "--size", "512x512", "--spp", 16, "--dome-only", "--no-denoise", "-o", "S.lmt"
    plastic, walked = (
        min(seconds("stage", scene, *flags) for _ in range(2))
        for scene in (HEAD, HEAD.with_name("skin.xml"))
    )
    table("`stage`, head.xml", "skin.xml", "Ratio")
    row(f"{plastic:.1f} s", f"{walked:.1f} s", f"{walked / plastic:.1f}x")

    Path("slab.xml").write_text(SLAB)
    lumat("render", "slab.xml", "--size", "32x32", "--spp", 1024, "-o", "slab.exr")
    table("Reflectance 0.2", "0.5", "0.8")
    row(*(f"{shown:.3f}" for shown in read_exr("slab.exr").mean(axis=(0, 1))))


def against_mitsuba(name: str, xml: str, *command: object) -> None:
    truth = np.mean(converged(load(xml), xml), axis=0)
    lumat(*command, "-o", "ours.exr")
    energies = read_exr("ours.exr").sum(axis=(0, 1)) / truth.sum(axis=(0, 1))
    decibels = compare("ours.exr", write_exr("truth.exr", truth))[0]
    row(name, f"{decibels:.1f} dB", ", ".join(f"{energy:.3f}" for energy in energies))


def glass_and_media() -> None:
    table("Picture", "PSNR", "Energy")
    thin = resized(PANE, 128, 128).replace('"cube"', '"rectangle"')
    thin = thin.replace('"dielectric"', '"thindielectric"').replace('"path"', '"volpath"')
    against_mitsuba("pane.xml, `render`", thin, "render", PANE)
    lumat("capture", PANE, "--projector", "128x128", "-o", "T.lmt")
    against_mitsuba("pane.xml, `relight`", thin, "relight", "T.lmt")
    hall = resized(DATA / "scenes/modern-hall/scene.xml", 128, 128)
    Path("hall.xml").write_text(hall)
    against_mitsuba("modern-hall, `render`", hall, "render", "hall.xml", "--spp", 1024)


skin()
glass_and_media()
