"""Capture a scene's light transport T, store it, and make pictures from it.

Pictures are float32 arrays of (height, width, 3 or 4) in linear RGB. Sizes are (width, height).
"""

from lumat.domes import Dome
from lumat.given import from_basis, from_matrix
from lumat.images import compare, panorama, read_image, write_image
from lumat.lighting import Lamp, LampEdit, Lighting, Set
from lumat.making import capture, import_stage, measure, merge, stage
from lumat.matching import Match, highlight_direction, match, paint
from lumat.scenes import Scene, render
from lumat.shots import Shot
from lumat.spheres import sphere_lights
from lumat.transport import Transport, open
from lumat_binding import FileError, FormatError, LimitError, LumatError, LumatWarning, UsageError
from lumat_binding import version as _version

__version__ = _version()
__all__ = [
    "Dome",
    "FileError",
    "FormatError",
    "Lamp",
    "LampEdit",
    "Lighting",
    "LimitError",
    "LumatError",
    "LumatWarning",
    "Match",
    "Scene",
    "Set",
    "Shot",
    "Transport",
    "UsageError",
    "capture",
    "compare",
    "from_basis",
    "from_matrix",
    "highlight_direction",
    "import_stage",
    "match",
    "measure",
    "merge",
    "open",
    "paint",
    "panorama",
    "read_image",
    "render",
    "sphere_lights",
    "stage",
    "write_image",
]
