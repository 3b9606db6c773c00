"""The Python package, against the program."""

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support import reliefs
from support.images import checker, energy, read_exr, read_layers, soft_sky, write_exr
from support.photographed import degrees_between
from support.program import as_json, picture
from support.program import lumat as run
from support.scenes import ball, camera, emitter, floor, projector, wall, write_scene
from support.spheres import draw_sphere

RANDOM = np.random.default_rng(0)


@pytest.fixture
def lumat():
    import lumat

    return lumat


@pytest.fixture
def scene():
    return write_scene(
        camera(size=(20, 18)),
        projector(),
        emitter("constant", radiance=(0.1,) * 3),
        floor(),
        wall(),
        ball(),
    )


@pytest.fixture(params=["projector", "stage", "compressed"])
def T(request, lumat, scene):
    if request.param == "projector":
        return lumat.capture(scene, projector=(16, 12), spp=8)
    exact = lumat.stage(scene, lights=12, spp=2)
    return exact if request.param == "stage" else exact.compress("small.lmt", psnr=30)


def test_it_makes_the_programs_files_and_pictures(lumat, scene):
    pattern, sky = RANDOM.random((18, 20, 3)), soft_sky(32)
    write_exr("p.exr", pattern), write_exr("sky.exr", sky)
    T = lumat.capture(scene, Path("T.lmt"), projector=(16, 12), spp=8, seed=3)
    S = lumat.stage(lumat.Scene(scene), "S.lmt", size=(9, 7), lights=12, soft=True, spp=2)
    run("capture", scene, "--projector", "16x12", "--spp", 8, "--seed", 3, "-o", "T2.lmt")
    run(
        "stage",
        scene,
        "--size",
        "9x7",
        "--lights",
        12,
        "--light-shape",
        "soft",
        "--spp",
        2,
        "-o",
        "S2.lmt",
    )
    for name in "TS":
        assert Path(f"{name}.lmt").read_bytes() == Path(f"{name}2.lmt").read_bytes()
    assert (T.kind, T.camera, T.projector, T.shape) == ("projector", (20, 18), (16, 12), (360, 192))

    room = lumat.Set("box:6,3,8", [(sky, (0, 1, 0))])
    moved = "--set box:6,3,8 --from 0,1,0 --at 1,2,3"
    for ours, command in [
        (T.dual(pattern), "dual T.lmt --pattern p.exr"),
        (T.relight(pattern=pattern), "relight T.lmt --pattern p.exr"),
        (S.relight(env=sky, rotate=40), "relight S.lmt --env sky.exr --rotate 40"),
        (S.relight(env=sky, background=True), "relight S.lmt --env sky.exr --background"),
        (S.relight(light=(1, 2, 3)), "relight S.lmt --light 1,2,3"),
        (
            S.relight(weights=room.weights(S.dome, (1, 2, 3))),
            f"relight S.lmt --env sky.exr {moved} --dome-only",
        ),
        (
            S.relight(env=sky, light=lumat.Lamp((1, 2, 3), (3, 2, 1), degrees=5), rotate=20),
            "relight S.lmt --env sky.exr --light 1,2,3,3,2,1,5 --rotate 20",
        ),
        (S.relight(light=(1, 2, 3), dome_only=True), "relight S.lmt --light 1,2,3 --dome-only"),
        (
            S.relight(lumat.Lighting(room, at=(1, 2, 3), scale=0.1)),
            f"relight S.lmt --env sky.exr {moved} --scale 0.1",
        ),
        (lumat.render(scene, denoise=True, spp=2), f"render {scene} --denoise --spp 2"),
        (room.localize((1, 2, 3)), f"localize sky.exr {moved}"),
        (
            lumat.render(scene, env=sky, rotate=9, spp=2),
            f"render {scene} --env sky.exr --rotate 9 --spp 2",
        ),
        (
            lumat.render(scene, swap=True, size=(8, 6), spp=2),
            f"render {scene} --swap --size 8x6 --spp 2",
        ),
    ]:
        assert np.array_equal(ours, picture(*command.split())), command


def test_a_stage_takes_the_programs_options(lumat, scene):
    common = ["stage", scene, "--lights", 12, "--spp", 2, "-o", "theirs.lmt"]
    for options, flags in [
        ({"denoise": False}, ["--no-denoise"]),
        ({"dome_only": True}, ["--dome-only"]),
        ({"psnr": 30}, ["--psnr", 30]),
    ]:
        S = lumat.stage(scene, "ours.lmt", lights=12, spp=2, **options)
        run(*common, *flags)
        assert Path("ours.lmt").read_bytes() == Path("theirs.lmt").read_bytes()
        assert S.scene_bytes == as_json("info", "theirs.lmt")["scene_bytes"]


def test_a_picture_does_not_depend_on_those_before_or_beside_it(lumat, scene):
    S, sky = lumat.stage(scene, "S.lmt", lights=12, spp=2), soft_sky(32)
    room = lumat.Set("box:6,3,8", [(sky, (0, 1, 0))])
    lightings = [
        lumat.Lighting(sky, rotate=30, background=True),
        lumat.Lighting(weights=RANDOM.random(12), dome_only=True),
        lumat.Lighting(lamps=[lumat.Lamp((1, 2, 3), degrees=10)]),
        lumat.Lighting(room, at=(1, 1, 1), scale=0.1),
        lumat.Lighting(room, at=(1, 1, 1)),
        lumat.Lighting(sky),
    ]
    fresh = [lumat.open("S.lmt").relight(lighting) for lighting in lightings]
    with ThreadPoolExecutor(3) as pool:
        for pictures in map(S.relight, lightings), pool.map(S.relight, lightings):
            assert all(map(np.array_equal, pictures, fresh))


def test_a_lighting_is_the_programs(lumat, scene):
    S, sky = lumat.stage(scene, "S.lmt", lights=12, spp=2), soft_sky(32)
    write_exr("sky.exr", sky)
    lighting = lumat.Lighting(lumat.Set("box:6,3,8", [(sky, (0, 1, 0))]), at=(0, 1, 0))
    for at, rotate, background in ((1, 2, 3), 0, False), ((-1, 1, 0), 50, True):
        lighting.at, lighting.rotate, lighting.background = at, rotate, background
        moved = ["--set", "box:6,3,8", "--from", "0,1,0", "--at", ",".join(map(str, at))]
        flags = [*moved, "--rotate", rotate, *["--background"] * background]
        assert np.array_equal(
            S.relight(lighting), picture("relight", "S.lmt", "--env", "sky.exr", *flags)
        )
        assert np.array_equal(
            lighting.panorama((16, 8)), picture("localize", "sky.exr", *moved, "--size", "16x8")
        )


def test_a_lightings_parts_add_up(lumat, scene):
    S, sky, grey = lumat.stage(scene, lights=42, spp=2), soft_sky(32), RANDOM.random(42)
    lamps = [lumat.Lamp((1, 0, 0), (3, 2, 0)), lumat.Lamp((1, 2, 3), 4, fixed=True)]
    lighting = lumat.Lighting(sky, rotate=90, lamps=lamps, weights=grey, dome_only=True)
    lamp_weights = S.dome.lamp((0, 0, -1)) * (3, 2, 0) + 4 * S.dome.lamp((1, 2, 3))
    expected = S.dome.weights(sky, 90) + lamp_weights + grey[:, None]
    assert lighting.weights(S.dome) == pytest.approx(expected, abs=1e-4)
    assert S.relight(lighting)[..., :3] == pytest.approx(S @ expected, abs=1e-4)
    assert np.array_equal(lighting.panorama(), sky.astype(np.float32))
    assert not S.relight(lumat.Lighting())[..., :3].any()

    for words, action in [
        ("weights for 42", lambda: lighting.weights(lumat.Dome(12))),
        ("only one", lambda: S.relight(lighting, env=sky)),
        ("needs a Set", lambda: S.relight(lumat.Lighting(sky, at=(0, 1, 0)))),
        ("needs a Set", lambda: S.relight(lumat.Lighting(sky, scale=2))),
        ("need env or light", lambda: S.relight(lighting, dome_only=True)),
        ("180", lambda: S.relight(light=lumat.Lamp((0, 1, 0), degrees=200))),
        ("no panorama", lambda: S.relight(lumat.Lighting(lamps=lamps, background=True))),
        (r"\(2,\)", lambda: S.relight(lumat.Lighting(lamps=[lumat.Lamp((0, 1, 0), (1, 2))]))),
    ]:
        with pytest.raises(lumat.UsageError, match=words):
            action()


def test_a_stage_is_refused_as_sparse_before_it_is_all_read(lumat, scene, monkeypatch):
    S, read = lumat.stage(scene, lights=42, spp=1), []
    basis = S.basis
    monkeypatch.setattr(S, "basis", lambda light: read.append(light) or basis(light))
    entries = S.to_sparse().count_nonzero()
    assert read == list(range(42))
    read.clear()
    with pytest.raises(lumat.LimitError, match="as_operator"):
        S.to_sparse(max_entries=entries / 10)
    assert len(read) < 21


def test_images_and_domes(lumat):
    rgba = RANDOM.random((4, 8, 4), dtype=np.float32)
    lumat.write_image("é.exr", rgba[:, ::-1])
    assert np.array_equal(read_exr("é.exr"), rgba[:, ::-1])
    assert np.array_equal(lumat.read_image("é.exr"), rgba[:, ::-1])
    assert lumat.compare(2 * rgba, rgba).energy == pytest.approx(2)
    lights = as_json("weights", "é.exr", "--lights", 42)["lights"]
    dome = lumat.Dome(42)
    for ours, key in (
        (dome.weights(rgba[:, ::-1]), "weight"),
        (dome.directions, "direction"),
        (dome.solid_angles, "solid_angle"),
    ):
        assert ours == pytest.approx(np.array([light[key] for light in lights]), abs=1e-6)


def test_products_are_those_of_the_sparse_matrix_and_the_operator(T):
    p, c = RANDOM.normal(size=(T.shape[1], 3)), RANDOM.normal(size=(T.shape[0], 3))
    primal, dual = (T @ p).reshape(-1, 3), (T.T @ c).reshape(-1, 3)
    for channel in None, 1:
        pick = np.s_[:, :] if channel is None else np.s_[:, channel]
        for matrix in T.to_sparse(channel), T.as_operator(channel):
            assert matrix @ p[pick].ravel() == pytest.approx(primal[pick].ravel(), abs=1e-5)
            assert matrix.T @ c[pick].ravel() == pytest.approx(dual[pick].ravel(), abs=1e-5)
    assert abs(primal).max() > 0.01


def test_products_leave_out_ambient_light_and_pixel_areas(lumat, scene):
    T = lumat.capture(scene, projector=(16, 12), spp=8)
    p, c = checker(16, 12), checker(20, 18)
    ambient = T.relight(pattern=0 * p)
    assert ambient.max() > 0.01
    assert T.relight(pattern=p) == pytest.approx(T @ p + ambient, abs=1e-6)
    area_ratio = (np.tan(np.radians(20)) / 20 / (np.tan(np.radians(22.5)) / 16)) ** 2
    assert T.dual(c) == pytest.approx(area_ratio * (T.T @ c), rel=1e-4)
    with pytest.raises(lumat.LimitError, match="as_operator"):
        T.to_sparse(max_entries=1000)


def test_a_function_can_be_the_rig(lumat, scene):
    truth = lumat.capture(scene, projector=(8, 6), spp=8)
    measured = lumat.measure(
        lambda pattern: truth.relight(pattern=pattern), projector=(8, 6), method="brute"
    )
    assert measured.patterns == 50
    assert measured @ checker(8, 6) == pytest.approx(truth @ checker(8, 6), rel=5e-3, abs=1e-4)
    simulated = lumat.capture(scene, method="adaptive", projector=(16, 12), noise=0.01, spp=8)
    assert energy(simulated @ np.ones((12, 16)), truth @ np.ones((6, 8))) == pytest.approx(
        1, abs=0.015
    )

    def broken(_):
        raise ZeroDivisionError("no camera")

    with pytest.raises(ZeroDivisionError, match="no camera"):
        lumat.measure(broken, "never.lmt", projector=(8, 6))
    assert not list(Path().glob("never*"))


def test_errors_are_exceptions(lumat, scene):
    T = lumat.capture(scene, projector=(4, 3), spp=1)
    for kind, words, action in [
        (OSError, "gone.lmt", lambda: lumat.open("gone.lmt")),
        (lumat.FormatError, "not a .lmt", lambda: lumat.open(scene)),
        (lumat.LimitError, "limit", lambda: lumat.render(scene, size=(10**5, 10**5))),
        (ValueError, r"\(3, 4, 3\)", lambda: T @ np.ones((4, 3))),
        (ValueError, "light stage", lambda: T.relight(env=np.ones((2, 4)))),
        (ValueError, "NaN", lambda: T.dual(np.full((2, 2), np.nan))),
        (ValueError, "spp", lambda: lumat.stage(scene, spp=-1)),
        (ValueError, "null", lambda: lumat.open("a\0b")),
    ]:
        with pytest.raises(kind, match=words) as caught:
            action()
        assert isinstance(caught.value, lumat.LumatError)
    with pytest.warns(lumat.LumatWarning, match="NaN"):
        lumat.read_image(write_exr("nan.exr", np.full((2, 2), np.nan)))


def test_threads_may_share_a_transport(T):
    sources = RANDOM.random((8, T.shape[1]))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(T.__matmul__, sources)), [T @ p for p in sources])


@pytest.mark.skipif(threading.current_thread() is not threading.main_thread(), reason="signals")
def test_ctrl_c_stops_a_long_call(lumat, scene):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        lumat.stage(scene, "S.lmt", size=(256, 256), spp=64)
    assert not Path("S.lmt").exists()


def restaged(T):
    import lumat

    again = lumat.stage("ball.obj", size=(40, 40), lights=12, spp=1)
    return float((T @ np.ones(12)).sum()), float((again @ np.ones(12)).sum())


def test_a_forked_pool_works_after_a_call(lumat):
    grid = [f"v {k % 40} {k // 40} 0" for k in range(1600)]
    grid += [f"f {k + 1} {k + 2} {k + 41}" for k in range(1500) if k % 40 < 39]
    Path("ball.obj").write_text("\n".join(grid))
    T = lumat.stage("ball.obj", "S.lmt", size=(40, 40), lights=12, spp=1)
    expected = restaged(T)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(restaged, [T, T]).get(120) == [expected] * 2


def test_a_transport_behaves_as_an_object_should(lumat, scene):
    with lumat.capture(scene, "T.lmt", projector=(4, 4), spp=1) as T:
        assert not hasattr(T, "dome")
        assert np.array_equal(pickle.loads(pickle.dumps(T)).dual(), T.dual())
        with pytest.raises(lumat.UsageError, match="NaN"):
            T @ np.full((4, 4), np.nan)
    with pytest.raises(lumat.UsageError, match="closed"):
        T.dual()
    with pytest.raises(lumat.UsageError, match="would replace it"):
        lumat.stage(scene, scene)
    T = lumat.open("T.lmt")
    Path("T.lmt").write_text("other")
    with pytest.raises(lumat.FileError, match="changed while it was open"):
        T.dual()


def test_colour_spaces_and_bytes(lumat, scene):
    codes = RANDOM.integers(0, 256, (4, 5, 3), dtype=np.uint8)
    lumat.write_image("a.png", codes)
    assert np.array_equal(Image.open("a.png"), codes)
    T = lumat.stage(lumat.Scene(scene, colour_space="acescg"), "S.lmt", lights=12, spp=1)
    sky = lumat.read_image(
        write_exr("sky.exr", soft_sky(32)), colour_space=T.colour_space, untagged="rec709"
    )
    lumat.write_image("a.png", T.relight(env=sky), colour_space=T.colour_space, view="aces")
    run("relight", "S.lmt", "--env", "sky.exr", "--view", "aces", "-o", "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_ground_a_plate_and_passes(lumat):
    scene = write_scene(camera(size=(20, 18)), ball())
    sky, plate = soft_sky(32), RANDOM.random((18, 20, 3))
    grounded = lumat.Scene(scene, ground=0, ground_albedo=(0.5, 0.4, 0.3))
    T = lumat.stage(grounded, lights=12, spp=2, passes=True)
    assert T.has_ground
    assert T.has_passes
    flags = "--ground", "0,0.5,0.4,0.3", "--passes", "--lights", 12, "--spp", 2
    run("stage", scene, *flags, "-o", "S.lmt")
    lighting = "--env", write_exr("sky.exr", sky), "--plate", write_exr("plate.exr", plate)
    run("relight", "S.lmt", *lighting, "--passes", "-o", "a.exr")
    expected = read_layers("a.exr")
    expected["picture"] = expected.pop("")
    found = T.layers(lumat.Lighting(sky, plate=plate))
    assert found.keys() == expected.keys()
    for name, pixels in found.items():
        assert pixels == pytest.approx(expected[name], abs=1e-5), name
    assert T.relight(lumat.Lighting(sky, plate=plate)) == pytest.approx(found["picture"])
    assert T.relight(lumat.Lighting(sky)).shape[2] == 4
    assert sorted(T.layers(lumat.Lighting(sky), passes=False)) == ["picture", "shadow"]


def test_a_mirror_ball_and_a_turned_set_in_parts(lumat):
    photograph = RANDOM.random((16, 16, 3))
    sky = picture("panorama", write_exr("ball.exr", photograph), "--rotate", 30)
    assert lumat.panorama(photograph, "ball", rotate=30) == pytest.approx(sky)
    with pytest.raises(lumat.UsageError, match="mapping"):
        lumat.panorama(photograph, "egg")
    on_set = "--set", "box:6,3,8", "--set", "box:9,2,5", "--from", "0,1,0,70", "--at", "1,1,1"
    expected = picture("localize", write_exr("sky.exr", sky), *on_set)
    room = lumat.Set(["box:6,3,8", "box:9,2,5"], [(sky, (0, 1, 0, 70))])
    assert room.localize((1, 1, 1)) == pytest.approx(expected)


def test_from_a_sphere_to_normals_and_a_page(lumat):
    lights = reliefs.spiral(9, 30)
    draw_sphere("set", lights, circle=(110, 62, 40))
    sphere = lumat.sphere_lights("set", "set.lp")
    assert sphere.circle == pytest.approx((110, 62, 40), abs=0.2)
    assert sphere.sheet.shape[2] == 3
    assert lumat.sphere_lights("set", "set.lp", circle=(110, 62, 41)).circle == (110, 62, 41)
    assert lumat.import_stage("set.lp", crop=(0, 0, 40, 20), bin=2).camera == (20, 10)

    T = lumat.from_basis(reliefs.shade(lights), lights, calibrated=False)
    normals, albedo = T.normals()
    assert degrees_between(normals, reliefs.shaded_surface()[0]).mean() < 3
    assert abs(albedo - reliefs.shaded_surface()[1]).mean() < 0.1
    T.export_web("page", {"dusk": np.ones((4, 8))}, title="A coin")
    assert '"panoramas":["dusk"]' in Path("page/index.html").read_text()


def test_products_keep_both_parts_of_a_complex_vector(lumat):
    T = lumat.from_matrix(np.arange(24.0).reshape(6, 4), camera=(3, 2), projector=(2, 2))
    z, expected = np.array([1 + 2j, -1j, 3, 0.5j]), np.arange(24.0).reshape(6, 4)
    operator = T.as_operator(1)
    assert operator @ z == pytest.approx(expected @ z)
    assert operator.H @ (expected @ z) == pytest.approx(expected.T @ expected @ z)
    assert (T @ z)[..., 0].ravel() == pytest.approx(expected @ z)
    with pytest.raises(lumat.UsageError, match="complex"):
        T.dual(np.ones((2, 3)) * 1j)


def test_a_picture_is_a_buffer_of_native_floats(lumat):
    assert memoryview(lumat.read_image(write_exr("a.exr", np.ones((2, 3))))).format == "f"
