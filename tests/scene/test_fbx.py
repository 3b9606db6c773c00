"""FBX, and the other formats that Assimp reads."""

from pathlib import Path

import numpy as np
import pytest

from support.images import soft_sky, write_exr
from support.meshes import middle, render
from support.program import picture
from support.quality import assert_matches

FBX = """; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXHeaderVersion: 1003
    FBXVersion: 7400
}}
GlobalSettings:  {{
    Version: 1000
    Properties70:  {{
{axes}
        P: "UnitScaleFactor", "double", "Number", "",{unit}
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *12 {{
            a: {points}
        }}
        PolygonVertexIndex: *4 {{
            a: 0,1,2,-4
        }}
        LayerElementMaterial: 0 {{
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 {{
                a: 0
            }}
        }}
        Layer: 0 {{
            LayerElement:  {{
                Type: "LayerElementMaterial"
                TypedIndex: 0
            }}
        }}
    }}
    Model: 2, "Model::wall", "Mesh" {{
        Version: 232
    }}
    Material: 3, "Material::{material}", "" {{
        ShadingModel: "lambert"
        Properties70:  {{
            P: "DiffuseColor", "Color", "", "A",0.8,0.1,0.2
        }}
    }}
}}
Connections:  {{
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
}}
"""

# The file's axes that are right, up and front, each with its sign.
Y_UP, Z_UP = [(0, 1), (1, 1), (2, 1)], [(0, 1), (2, 1), (1, -1)]


def write_fbx(upright_points, axes=Y_UP, unit=1, material="paint"):
    points, settings = np.zeros((4, 3)), []
    for k, (name, (axis, sign)) in enumerate(zip(["Coord", "Up", "Front"], axes, strict=True)):
        points[:, axis] = sign * np.array(upright_points)[:, k]
        settings.append(f'P: "{name}Axis", "int", "Integer", "",{axis}')
        settings.append(f'P: "{name}AxisSign", "int", "Integer", "",{sign}')
    numbers = ",".join(map(str, points.ravel()))
    text = FBX.format(axes="\n".join(settings), unit=unit, points=numbers, material=material)
    Path("a.fbx").write_text(text)
    return "a.fbx"


@pytest.mark.parametrize(("axes", "unit"), [(Y_UP, 1), (Z_UP, 1), (Z_UP, 100)])
def test_a_set_is_upright_and_in_its_own_units(axes, unit):
    wall = [(-1, -1, -2), (3, -1, -2), (3, 2, -2), (-1, 2, -2)]
    Path("wall.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in wall) + "f 1 2 3 4\n")
    flags = write_exr("sky.exr", soft_sky(32)), "--from", "0,0,0", "--at", "1,0,-1", "--set"
    expected = picture("localize", *flags, "wall.obj")
    assert_matches(picture("localize", *flags, write_fbx(wall, axes, unit)), expected, 50)


@pytest.mark.parametrize("material", ["paint", "DefaultMaterial"])
def test_a_bare_mesh_is_upright_in_its_own_colour(material):
    mesh = write_fbx([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], Z_UP, material=material)
    assert middle(render(mesh)) == pytest.approx([0.8, 0.1, 0.2], abs=0.005)


def test_a_file_with_no_material_is_grey():
    corners = "vertex -1 -1 0\nvertex 3 -1 0\nvertex -1 3 0"
    facet = f"facet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet"
    Path("a.stl").write_text(f"solid a\n{facet}\nendsolid a\n")
    image = picture("render", "a.stl", "--size", "16x16")
    assert image[11, 4, :3] == pytest.approx(0.5, abs=0.01)
