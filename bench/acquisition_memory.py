"""The peak memory of a capture from photographs, with a 1920x1080 projector and camera."""

import json

from harness import PROJECTOR_BOX, lumat, megabytes, peak_memory, row, table

lumat(
    "capture",
    PROJECTOR_BOX,
    "--camera",
    "1920x1080",
    "--projector",
    "1920x1080",
    "--spp",
    4,
    "-o",
    "rig.lmt",
)
table("Method", "Photographs", "Peak memory, with the rig's T", "File")
for method in "robust", "hybrid", "adaptive":
    peak = peak_memory(
        "capture", "rig.lmt", "--method", method, "--noise", 0.01, "-o", "measured.lmt"
    )
    photographs = json.loads(lumat("info", "measured.lmt", "--json"))["patterns"]
    row(method, photographs, f"{peak / 1e9:.2f} GB", megabytes("measured.lmt"))
