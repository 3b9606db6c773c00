// A light stage under a panorama, lamps, or both.
import { copyCommand } from "./command.js";
import { acceptFiles, drag, find, retract, show, Slider } from "./controls.js";
import { lampAt, Lamps } from "./lamps.js";
import { directionAt, DomeMap } from "./map.js";
import { Pace } from "./pace.js";
import { FloorPlan } from "./plan.js";
import { askForFrame, askForPicture, complain, newestOnly, save, Watcher } from "./server.js";
import { Timeline } from "./timeline.js";
import { Zoom } from "./zoom.js";

const DEGREES_A_SECOND = 36;
const TICKS = ["light-sky", "light-lamp", "light-both", "background", "sharp", "dome", "plate"];

/** @param {string} id */
const tick = (id) => find(HTMLInputElement, `#${id}`);

/** @param {string} id */
const isOn = (id) => tick(id).checked;

/**
 * @param {import("./server.js").OpenFile} file
 * @param {import("./server.js").Stage} stage
 * @param {import("./memory.js").Memory} memory
 */
export function showStage(file, stage, memory) {
  const picture = find(HTMLCanvasElement, "#picture");
  find(HTMLElement, "#stage").hidden = false;
  const map = new DomeMap(find(HTMLCanvasElement, "#map"), stage);
  let mapped = ""; // What the map's panorama was made from.
  let fault = ""; // Why the latest frame failed.

  /** @returns {import("./server.js").Query} */
  const place = () => (plan ? { at: [...plan.at], draft: plan.dragging ? "on" : "off" } : {});
  const query = () => ({
    ...place(),
    ...timeline?.query(),
    ...(isOn("light-sky") ? {} : lamps.query()),
    sky: isOn("light-lamp") ? "off" : "on",
    background: isOn("background") && !isOn("light-lamp") ? "on" : "off",
    plate: isOn("plate") ? "on" : "off",
    sharp: isOn("sharp") ? "on" : "off",
    rotate: rotate.value,
    exposure: exposure.value,
  });

  /**
   * The old picture is dimmed for as long as no new one can be made.
   * @param {string} cause
   */
  const setFault = (cause) => {
    if (!cause) retract(fault);
    fault = cause;
    picture.classList.toggle("stale", cause !== "");
  };

  const redraw = newestOnly(async () => {
    const asked = query();
    const wanted = JSON.stringify([place(), watcher.known.version, timeline?.panoramaFrame()]);
    tick("background").disabled = isOn("plate") && !tick("plate").disabled;
    const frame = pace.begin();
    const { image, floats } = await askForFrame({ ...asked, step: frame.step, moving: "on" }).catch(
      (error) => {
        setFault(error.message);
        pace.abandon();
        throw error;
      },
    );
    setFault("");
    show(picture, image);
    pace.end(frame, asked.sharp === "on");
    if (mapped !== wanted) map.setPanorama((await askForPicture("panorama", asked)).image);
    mapped = wanted;
    await timeline?.followCamera(asked);
    map.draw({
      rotate: asked.rotate,
      sky: asked.sky === "on",
      weights: isOn("dome") ? floats : null,
      lamps: "lamp" in asked ? lamps.all : [],
      chosen: lamps.chosen,
    });
    pace.rest();
  });

  const pace = new Pace(Math.max(...file.camera), async (signal) => {
    const { image } = await askForFrame(query(), signal);
    if (!signal.aborted) show(picture, image);
  });
  const exposure = new Slider("#exposure", " EV", redraw);
  const rotate = new Slider("#rotate", "°", redraw);
  const lamps = new Lamps(stage, memory, () => {
    if (isOn("light-sky")) tick("light-both").checked = true; // Or the change would not show.
    redraw();
  });
  const plan = stage.set && new FloorPlan(stage.set, memory, redraw);
  const timeline = stage.frames && new Timeline(stage, stage.frames, memory, redraw);
  const zoom = new Zoom(picture, memory, "zoom");
  const watcher = new Watcher(file, ({ names, plate }) => {
    find(HTMLElement, "#panorama-name").textContent = names.join(", ") || "Built-in sunset";
    find(HTMLElement, "#plate-name").textContent = plate || "Drop one here";
    tick("plate").disabled = !plate;
    tick("plate").indeterminate = !plate;
    redraw();
    plan?.refresh();
  });

  /** @param {number} degrees */
  const turn = (degrees) => {
    rotate.value = ((((rotate.value + degrees + 180) % 360) + 360) % 360) - 180;
  };
  exposure.value = file.exposure;
  turn(stage.rotate);
  tick("sharp").checked = stage.hasScene && stage.sharp;
  find(HTMLElement, "#sharp-choice").hidden = !stage.hasScene;
  memory.keepSliders(exposure, rotate);
  memory.keepTicks(...TICKS, "spin");

  /**
   * @param {number} degreesAcross
   * @param {(point: import("./controls.js").Point) => import("./server.js").Vector} lampFor
   * @returns {import("./zoom.js").OnDrag}
   */
  const steer = (degreesAcross, lampFor) => (to, from, event) => {
    if (!isOn("light-sky") && !event.shiftKey) return lamps.change({ direction: lampFor(to) });
    turn(degreesAcross * (from[0] - to[0]));
    redraw();
  };
  zoom.listen(steer(180, (point) => lampAt(point, stage.axes)));
  zoom.frame.focus();
  drag(map.canvas, steer(360, directionAt));

  /**
   * @param {number} before
   * @param {number} now
   */
  const spin = (before, now) => {
    if (!isOn("spin")) return;
    turn((DEGREES_A_SECOND * (now - before)) / 1000);
    redraw();
    requestAnimationFrame((next) => spin(now, next));
  };
  const startSpinning = () => requestAnimationFrame((now) => spin(now, now));
  tick("spin").onchange = startSpinning;
  startSpinning();

  for (const id of TICKS) tick(id).onchange = redraw;
  for (const format of ["png", "exr"])
    find(HTMLElement, `#save-${format}`).onclick = () => {
      const stem = file.name.replace(/\.lmt$/i, "");
      save(query(), `${timeline?.numbered(stem) ?? stem}.${format}`).catch(complain);
    };
  find(HTMLElement, "#copy-command").onclick = () => copyCommand(query()).catch(complain);
  acceptFiles(document.body, (panorama) => watcher.upload(panorama).catch(complain));
  acceptFiles(find(HTMLElement, "#plate-row"), (plate) => {
    tick("plate").checked = true;
    watcher.upload(plate, { as: "plate" }).catch(complain);
  });
}
