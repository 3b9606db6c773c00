// A light stage under a panorama, a lamp, or both.
import { acceptFiles, drag, find, show, Slider } from "./controls.js";
import { directionAt, DomeMap } from "./map.js";
import { Pace } from "./pace.js";
import { FloorPlan } from "./plan.js";
import { askForFrame, askForPicture, complain, newestOnly, save, Watcher } from "./server.js";

/** @typedef {import("./server.js").Vector} Vector */

const DEGREES_A_SECOND = 36;

/**
 * The picture's middle is the camera's direction, and its edges are behind the subject.
 * @param {import("./controls.js").Point} point
 * @param {Vector[]} axes The camera's left, up and forward.
 * @returns {Vector}
 */
function lampAt([across, down], [left, up, forward]) {
  const [x, y] = [0.5 - across, 0.5 - down];
  const radius = Math.hypot(x, y) + 1e-9;
  const angle = Math.min(1.5 * radius, 1) * Math.PI;
  /** @param {number} i */
  const part = (i) =>
    (Math.sin(angle) * (x * left[i] + y * up[i])) / radius - Math.cos(angle) * forward[i];
  return [part(0), part(1), part(2)];
}

/** @param {string} id */
const isOn = (id) => find(HTMLInputElement, `#${id}`).checked;

/**
 * @param {import("./server.js").OpenFile} file
 * @param {import("./server.js").Stage} stage
 */
export function showStage(file, stage) {
  const picture = find(HTMLCanvasElement, "#picture");
  find(HTMLElement, "#stage").hidden = false;
  const map = new DomeMap(find(HTMLCanvasElement, "#map"), stage);
  let lamp = lampAt([0.36, 0.38], stage.axes);
  let mapped = ""; // What the map's panorama was made from.

  /** @returns {import("./server.js").Query} */
  const place = () => (plan ? { at: [...plan.at], draft: plan.dragging ? "on" : "off" } : {});
  const query = () => ({
    ...place(),
    ...(isOn("light-sky") ? {} : { lamp, strength: strength.value, size: size.value }),
    sky: isOn("light-lamp") ? "off" : "on",
    background: isOn("background") && !isOn("light-lamp") ? "on" : "off",
    sharp: isOn("sharp") ? "on" : "off",
    rotate: rotate.value,
    exposure: exposure.value,
  });

  const redraw = newestOnly(async () => {
    const [asked, wanted] = [query(), JSON.stringify([place(), watcher.known.version])];
    const frame = pace.begin();
    const { image, floats } = await askForFrame({ ...asked, step: frame.step, moving: "on" });
    show(picture, image);
    pace.end(frame, asked.sharp === "on");
    if (mapped !== wanted) map.setPanorama((await askForPicture("panorama", asked)).image);
    mapped = wanted;
    map.draw({
      rotate: asked.rotate,
      sky: asked.sky === "on",
      weights: isOn("dome") ? floats : null,
      lamp: "lamp" in asked ? lamp : null,
    });
    pace.rest();
  });

  const pace = new Pace(Math.max(...file.camera), async (signal) => {
    const { image } = await askForFrame(query(), signal);
    if (!signal.aborted) show(picture, image);
  });
  const exposure = new Slider("#exposure", " EV", redraw);
  const rotate = new Slider("#rotate", "°", redraw);
  const strength = new Slider("#strength", " EV", redraw);
  const size = new Slider("#lamp-size", "°", redraw);
  const plan = stage.set && new FloorPlan(stage.set, redraw);
  const watcher = new Watcher(file, (names) => {
    find(HTMLElement, "#panorama-name").textContent = names.join(", ") || "Built-in sunset";
    redraw();
    plan?.refresh();
  });

  /** @param {number} degrees */
  const turn = (degrees) => {
    rotate.value = ((((rotate.value + degrees + 180) % 360) + 360) % 360) - 180;
  };
  exposure.value = file.exposure;
  turn(stage.rotate);
  find(HTMLInputElement, "#sharp").checked = stage.hasScene && stage.sharp;
  find(HTMLElement, "#sharp-choice").hidden = !stage.hasScene;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} degreesAcross
   * @param {(point: import("./controls.js").Point) => Vector} lampFor
   */
  const steer = (canvas, degreesAcross, lampFor) =>
    drag(canvas, (to, from, event) => {
      if (isOn("light-sky") || event.shiftKey) turn(degreesAcross * (from[0] - to[0]));
      else lamp = lampFor(to);
      redraw();
    });
  steer(picture, 180, (point) => lampAt(point, stage.axes));
  steer(map.canvas, 360, directionAt);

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
  find(HTMLInputElement, "#spin").onchange = () => requestAnimationFrame((now) => spin(now, now));

  for (const id of ["light-sky", "light-lamp", "light-both", "background", "sharp", "dome"])
    find(HTMLInputElement, `#${id}`).onchange = redraw;
  for (const format of ["png", "exr"])
    find(HTMLElement, `#save-${format}`).onclick = () =>
      save(query(), file.name.replace(/(\.lmt)?$/i, `.${format}`)).catch(complain);
  acceptFiles(document.body, (panorama) => watcher.upload(panorama).catch(complain));
}
