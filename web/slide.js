// The screen as a projector, and how long the camera takes to see a change on it.
import { show } from "./controls.js";

/**
 * @typedef {import("./webcam.js").Webcam} Webcam
 * @typedef {{ms: number, frames: number}} Delay Both must pass, since either clock can stall.
 */

const LONGEST_MS = 2500;

export class Screen {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number[]} size
   */
  constructor(canvas, size) {
    this.canvas = canvas;
    this.width = size[0];
    this.height = size[1];
    addEventListener("resize", () => this.fit());
    this.fit();
  }

  get pixels() {
    return [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
  }

  /** How many of the screen's pixels span one of the slide's. It is 0 if the slide does not fit. */
  get zoom() {
    const [across, down] = this.pixels;
    return Math.floor(Math.min((across + 1) / this.width, (down + 1) / this.height));
  }

  /** A whole number of them, so that all the slide's pixels are equal. */
  fit() {
    const [across, down] = this.pixels;
    const [width, height] = [this.width, this.height].map((side) => side * (this.zoom || 1));
    const box = { width, height, left: (across - width) >> 1, top: (down - height) >> 1 };
    for (const [name, length] of Object.entries(box))
      this.canvas.style.setProperty(name, `${Math.max(length, 0) / devicePixelRatio}px`);
  }

  /**
   * Resolves once it is on its way to the screen.
   * @param {ImageData} image
   */
  async show(image) {
    show(this.canvas, image);
    await new Promise(requestAnimationFrame);
  }

  /** @param {number} code */
  fill(code) {
    const image = new ImageData(this.width, this.height);
    image.data.forEach((_, k) => (image.data[k] = k % 4 === 3 ? 255 : code));
    return this.show(image);
  }
}

/**
 * @param {Webcam} webcam
 * @param {Delay} delay
 */
export async function wait(webcam, { ms, frames }) {
  const end = performance.now() + ms;
  for (let n = 0; n < frames || performance.now() < end; n++) await webcam.nextFrame();
}

/**
 * Shows black or white, and finds the first frame after which the camera's picture stays as it ends.
 * @param {Screen} screen
 * @param {Webcam} webcam
 * @param {number} code
 * @param {Delay} span How long to watch.
 * @returns {Promise<Delay>}
 */
async function timeChange(screen, webcam, code, span) {
  const before = await webcam.brightness();
  await screen.fill(code);
  const start = performance.now();
  const seen = [];
  while (seen.length < span.frames || performance.now() < start + span.ms)
    seen.push({ light: await webcam.brightness(), ms: performance.now() - start });

  const after = seen
    .slice(-5)
    .map(({ light }) => light)
    .sort((a, b) => a - b)[2];
  const step = (code ? 1 : -1) * (after - before);
  if (step <= 0.05 * Math.max(before, after))
    throw new Error(
      "the camera does not see the slides change: aim it at the projector's light, " +
        "darken the room, and turn off its automatic exposure",
    );
  // White flickers more than black does. The picture has arrived when it is first this near.
  const near = (code ? 0.05 : 0.01) * step;
  const index = seen.findIndex(({ light }) => (code ? after - light : light - after) <= near);
  return { ms: seen[index].ms, frames: index + 1 };
}

/**
 * The longest of several changes, with a margin. The screen must be white, and ends so.
 * @param {Screen} screen
 * @param {Webcam} webcam
 * @returns {Promise<Delay>}
 */
export async function measureDelay(screen, webcam) {
  let span = { ms: LONGEST_MS, frames: 12 };
  const changes = [];
  for (const code of [0, 255, 0, 255, 0, 255]) {
    changes.push(await timeChange(screen, webcam, code, span));
    span = { ms: 2 * changes[0].ms + 300, frames: 2 * changes[0].frames + 8 };
  }
  return {
    ms: 1.2 * Math.max(...changes.map(({ ms }) => ms)),
    frames: Math.max(...changes.map(({ frames }) => frames)),
  };
}
