"""Makes the manual's pictures in docs/images. hardware.py draws the card."""

from PIL import Image
from playwright.sync_api import Page, expect

from harness import DATA, ROOT, lumat
from support.exported import under_lamp, visiting
from support.page import drag, move_to
from support.viewer import chromium, serving

WINDOW = {"width": 1400, "height": 880}


def keep(name: str, side: int = 0) -> None:
    picture = Image.open("picture.png").convert("RGB")
    fitted = picture.resize((side, side), Image.Resampling.LANCZOS) if side else picture
    fitted.save(ROOT / f"docs/images/{name}.jpg", quality=90, subsampling=0)


def keep_screen(page: Page, name: str) -> None:
    page.wait_for_timeout(2000)
    expect(page.locator("#refining")).to_be_hidden(timeout=300000)
    page.screenshot(path="picture.png")
    keep(name)


lumat("capture", "builtin:room", "--camera", "512x512", "--projector", "512x512", "-o", "room.lmt")
for command, name in ("relight", "room"), ("dual", "room-dual"):
    lumat(command, "room.lmt", "-o", "picture.png")
    keep(name)

shell = "--photos", DATA / "photos/shell", "--projector", "1280x720", "--order", "opencv"
lumat("capture", *shell, "--quiet", "-o", "shell.lmt")
pair = Image.new("RGB", (1120, 560))
for k, (command, box) in enumerate(
    [("relight", (270, 400, 1190, 1320)), ("dual", (130, 0, 770, 640))]
):
    lumat(command, "shell.lmt", "-o", "picture.png")
    pair.paste(Image.open("picture.png").crop(box).resize((560, 560)), (560 * k, 0))
pair.save("picture.png")
keep("shell")

lumat("stage", DATA / "head/skin.xml", "--size", "768x768", "-o", "head.lmt")
for name, panorama, flags, side in [
    ("head", "blender_sunrise.exr", ["--rotate", 315], 512),
    ("sun-sharp", "kloppenheim_05_1k.hdr", ["--rotate", 15], 640),
    ("sun-dome-only", "kloppenheim_05_1k.hdr", ["--rotate", 15, "--dome-only"], 640),
]:
    lighting = "--env", DATA / "panoramas" / panorama, *flags, "--background"
    lumat("relight", "head.lmt", *lighting, "--exposure", -0.5, "-o", "picture.png")
    keep(name, side)

with chromium() as browser:
    room = "--set", DATA / "sets/living-room/living_room.obj", "--from", "-2.5,1.5,-3"
    start = "--env", DATA / "panoramas/lebombo_1k.hdr", "--rotate", 100, "--exposure", -0.6
    with serving("head.lmt", *start, *room, "--at", "-3.2,1.5,-2.4") as port:
        page = browser.new_page(viewport=WINDOW)
        page.goto(f"http://127.0.0.1:{port}/")
        keep_screen(page, "viewer")

    start = "--env", DATA / "panoramas/lebombo_1k.hdr", "--rotate", 120, "--exposure", -0.8
    with serving("head.lmt", *start) as port:
        page.goto(f"http://127.0.0.1:{port}/")
        page.click("#painting summary")
        page.uncheck("#dome")
        page.check("#tool-colour")
        page.fill("#paint-colour", "#ff9040")
        drag(page, "#picture", (0.6, 0.3), (0.6, 0.45))
        page.wait_for_timeout(2000)
        page.fill("#paint-colour", "#3070ff")
        move_to(page, "#picture", 0.385, 0.3)
        page.mouse.down()
        for place in (0.385, 0.38), (0.39, 0.45), (0.41, 0.52):
            move_to(page, "#picture", *place)
        keep_screen(page, "painting")
        page.mouse.up()

    with serving("room.lmt") as port:
        page.goto(f"http://127.0.0.1:{port}/")
        camera, dual = (f".side:nth-of-type({k}) .view" for k in (1, 2))
        page.locator(".black").last.click()
        page.fill("#brush-size", "16")
        drag(page, dual, (0.1, 0.58), (0.3, 0.1), (0.5, 0.55), (0.7, 0.12), (0.9, 0.58))
        for view, place in (dual, (0.21, 0.41)), (camera, (0.75, 0.86)):
            move_to(page, view, *place)
            page.wait_for_timeout(1000)
        keep_screen(page, "viewer-projector")

    lumat("import", DATA / "rti/icon", "-o", "icon.lmt")
    words = "--title", "An icon of Saint Michael", "--credit", "Photographs: Dulecha et al. 2020"
    lumat("export", "icon.lmt", "--to", "web", *words, "-o", "icon-page")
    with visiting(browser, "icon-page", viewport={"width": 1080, "height": 680}) as page:
        under_lamp(page, [0.1, 0.5, 0.86])
        keep_screen(page, "page")
