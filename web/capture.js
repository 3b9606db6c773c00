// The browser rig: aiming, then a photograph of each slide that the program asks for.
import { find, show, tell } from "./controls.js";
import { ask, askForPicture } from "./server.js";
import { complain } from "./source.js";
import { measureDelay, Screen, wait } from "./slide.js";
import { canLock, markSaturation, Webcam } from "./webcam.js";

/**
 * @typedef {{state: "waiting" | "working" | "done" | "failed", method: string, projector: number[],
 *            has_choice: boolean, taken: number, task: string, done: number, message: string,
 *            setup: Setup | null}} Capture
 * @typedef {{settings: import("./webcam.js").Settings, delay: import("./slide.js").Delay,
 *            camera: string, frames: number, pixels: number[], quick: boolean}} Setup What must
 *            stay the same for every photograph. The camera goes by its label, since its id changes
 *            with the port.
 */

const MOST_SATURATED = 0.002;

/** A photograph is taken again if it came too soon, so each retake lengthens the wait this much. */
const PATIENCE = 1.25;

const [start, cameras] = [find(HTMLButtonElement, "#start"), find(HTMLSelectElement, "#camera")];
const [shutter, frames] = [find(HTMLInputElement, "#shutter"), find(HTMLInputElement, "#frames")];

/** @returns {Promise<Capture>} */
const askHowItGoes = async () => (await ask("capture")).json();

let capture = await askHowItGoes();
while (capture.state === "working" && capture.task === "Photographing")
  capture = await askHowItGoes(); // lumat is reading the photographs that it already has.
const screen = new Screen(find(HTMLCanvasElement, "#slide"), capture.projector);
const webcam = new Webcam(find(HTMLVideoElement, "#webcam"));

let setup = capture.taken > 0 ? capture.setup : null;
let unlocked = "";

/** Counts the times that the screen stopped being the slide alone. */
let disturbances = 0;
const disturb = () => disturbances++;
document.addEventListener("fullscreenchange", () => document.fullscreenElement || disturb());
document.addEventListener("visibilitychange", disturb);

const isShooting = () => document.body.classList.contains("shooting");
const isOver = () => capture.state === "done" || capture.state === "failed";

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function refresh() {
  capture = await askHowItGoes();
  find(HTMLElement, "#plan-facts").textContent =
    `${capture.method}, ${capture.projector.join("×")}`;
  find(HTMLElement, "#quick-choice").hidden = !capture.has_choice;
  const { task, taken, done, state, message } = capture;
  document.title = `${Math.round(100 * done)}% ${task.toLowerCase()} · lumat`;
  find(HTMLElement, "#task").textContent = state === "waiting" ? `${taken} photographs` : task;
  find(HTMLProgressElement, "#progress").value = done;
  start.textContent = taken > 0 ? "Resume" : "Start";
  cameras.disabled = shutter.disabled = frames.disabled = taken > 0;
  if (state === "failed") tell(message);
  if (state !== "done") return;
  sessionStorage.setItem("warnings", [unlocked, message].filter(Boolean).join("\n"));
  location.replace("/");
}

/** @param {string} id */
async function openCamera(id) {
  await webcam.open(id);
  const devices = await navigator.mediaDevices.enumerateDevices();
  cameras.replaceChildren(
    ...devices
      .filter(({ kind }) => kind === "videoinput")
      .map(({ label, deviceId }) => new Option(label, deviceId)),
  );
  cameras.value = String(webcam.settings.deviceId);
  const span = webcam.shutter;
  find(HTMLElement, "#shutter-choice").hidden = !span;
  if (span) Object.assign(shutter, { min: Math.log2(span.min || 0.1), max: Math.log2(span.max) });
  shutter.value = String(Math.log2(Number(webcam.settings.exposureTime)));
  start.disabled = false;
}

async function showLiveView() {
  const frame = await webcam.grab(640);
  if (isShooting()) return;
  const share = markSaturation(frame);
  show(find(HTMLCanvasElement, "#live"), frame);
  find(HTMLElement, "#saturation").textContent = `${(100 * share).toFixed(1)}% saturated`;
}

/** @param {import("./webcam.js").Settings} [values] By default, those that the camera has reached. */
async function lock(values) {
  const names = await webcam.lock(values);
  unlocked = names.length ? `This camera's ${names.join(" and ")} could not be locked.` : "";
}

/**
 * The camera settles on the white slide, and is then locked. If it chose the exposure itself, that
 * is shortened until little saturates.
 * @returns {Promise<Setup>}
 */
async function prepare() {
  await wait(webcam, { ms: 2000, frames: 12 });
  const isAutomatic = webcam.settings.exposureMode !== "manual";
  await lock();
  const delay = await measureDelay(screen, webcam);
  for (let tries = 0; isAutomatic && webcam.shutter && tries < 10; tries++) {
    if (markSaturation(await webcam.grab(640)) <= MOST_SATURATED) break;
    await webcam.expose(Math.max(0.8 * Number(webcam.settings.exposureTime), webcam.shutter.min));
    await wait(webcam, { ms: delay.ms + 200, frames: 2 * delay.frames });
  }
  const count = Math.min(Math.max(Math.round(frames.valueAsNumber) || 1, 1), 64);
  const { settings, label } = webcam;
  const { checked: quick } = find(HTMLInputElement, "#quick");
  return { settings, camera: label, delay, frames: count, pixels: screen.pixels, quick };
}

/** @param {Setup} chosen */
async function save(chosen) {
  await ask("setup", {}, { method: "POST", body: JSON.stringify(chosen) });
  find(HTMLElement, "#findings").textContent =
    `It waits ${chosen.delay.ms.toFixed(0)} ms for each slide. ${unlocked}`;
}

async function shoot() {
  await document.documentElement.requestFullscreen();
  await wait(webcam, { ms: 500, frames: 2 });
  const calm = disturbances;
  if (!screen.zoom)
    throw new Error(`this screen has ${screen.pixels.join("×")} pixels, too few for the slides`);
  if (capture.taken === 0) setup = await prepare();
  else if (
    !setup ||
    String(setup.pixels) !== String(screen.pixels) ||
    setup.camera !== webcam.label
  )
    throw new Error("resume with the camera, and on the screen, that the capture began with");
  else {
    await lock(setup.settings);
    await wait(webcam, { ms: 5000, frames: 2 }); // For the browser's full-screen notice to go.
  }
  await save(setup);

  let latest = -1;
  for (await refresh(); !isOver() && disturbances === calm; await refresh()) {
    document.body.classList.toggle("shooting", capture.task === "Photographing");
    if (capture.state !== "waiting") continue;
    const index = capture.taken;
    if (index <= latest) {
      setup.delay = { ms: PATIENCE * setup.delay.ms, frames: setup.delay.frames + 1 };
      await save(setup);
    }
    latest = index;
    await screen.show((await askForPicture("slide", { index })).image);
    await wait(webcam, setup.delay);
    const { size, pixels } = await webcam.photograph(setup.frames);
    if (disturbances === calm)
      await ask("photograph", { index, size }, { method: "POST", body: new Blob([pixels]) });
  }
}

start.onclick = async () => {
  tell("");
  document.body.classList.add("shooting");
  start.disabled = true;
  await shoot().catch(complain);
  document.body.classList.remove("shooting");
  start.disabled = isOver();
  await screen.fill(255);
};
cameras.onchange = () => openCamera(cameras.value).catch(complain);
shutter.oninput = () => webcam.expose(2 ** shutter.valueAsNumber);
find(HTMLElement, "#full-screen").onclick = () => document.documentElement.requestFullscreen();
find(HTMLElement, "#message").onclick = () => tell("");
find(HTMLInputElement, "#quick").checked = capture.method === "waves";

/**
 * @param {() => Promise<void>} work
 * @param {number} pause
 */
async function repeatWhileIdle(work, pause) {
  for (; !isOver(); await sleep(pause)) if (!start.disabled || !webcam.track) await work();
}

await screen.fill(255);
repeatWhileIdle(refresh, 500).catch(complain);
await openCamera("").catch(complain);
const earlier = [...cameras.options].find(({ text }) => text === setup?.camera);
if (earlier && !earlier.selected) await openCamera(earlier.value).catch(complain);
if (!canLock())
  tell(
    "This browser cannot lock a camera's exposure, focus or white balance, and a capture needs " +
      "them to stay as they are. Use Chromium or Chrome, or lock them with the camera's own program.",
  );
repeatWhileIdle(async () => void (webcam.track && (await showLiveView().catch(() => {}))), 30);
