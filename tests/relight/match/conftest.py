import pytest

from support.program import lumat
from support.scenes import bsdf, camera, look, shape, write_scene


@pytest.fixture(scope="session")
def subjects(tmp_path_factory):
    """Each one's scene and stage."""
    folder = tmp_path_factory.mktemp("subjects")
    seen = camera(look((0, 0, 5)), (64, 64), fov=25.0)
    made = {}

    def subject(name):
        if name not in made:
            skins = {"grey": bsdf("diffuse", reflectance=0.18), "chrome": bsdf("conductor")}
            scene = ["builtin:still-life", "--size", "96x96"]
            if name in skins:
                scene = [
                    write_scene(seen, shape("sphere", skins[name]), path=folder / f"{name}.xml")
                ]
            lumat("stage", *scene, "--spp", 8, "-o", folder / f"{name}.lmt")
            made[name] = scene, folder / f"{name}.lmt"
        return made[name]

    return subject
