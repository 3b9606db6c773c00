// The part of a large export that is in view, from a finer level, over the whole picture.
import { find, show } from "./controls.js";
import { newestOnly } from "./source.js";

/**
 * @typedef {import("./source.js").Query} Query
 * @typedef {{level: number, left: number, top: number, width: number, height: number}} Region
 *   In pixels of a level, which are 2^level of the stage's.
 * @typedef {object} Levels
 * @property {number} top The level that frames are of.
 * @property {(region: Region) => Promise<boolean>} load Whether any of its tiles was new.
 * @property {(query: Query, region: Region) => {image: ImageData}} draw Clear where it lacks a tile.
 */

/** A level's pixels may be shown this much enlarged, before the next is loaded. */
const ENLARGEMENT = 1.3;

export class Detail {
  /**
   * @param {Levels} levels
   * @param {number[]} size The stage's.
   * @param {import("./zoom.js").Zoom} zoom
   * @param {(ask: (query: Query) => Promise<{image: ImageData}>) => Promise<{image: ImageData}>} compose
   */
  constructor(levels, size, zoom, compose) {
    this.levels = levels;
    this.size = size;
    this.zoom = zoom;
    this.canvas = find(HTMLCanvasElement, "#detail");
    /** @type {Region | null} */
    this.shown = null;
    this.isWanted = zoom.scale > 1; // A visitor who only looks has loaded the smallest level alone.

    const load = newestOnly(async () => {
      const region = this.inView();
      if (region && (await levels.load(region))) this.redraw();
    });
    this.redraw = newestOnly(async () => {
      await new Promise(requestAnimationFrame);
      const region = this.inView();
      load();
      if (region) show(this.canvas, (await compose(async (q) => levels.draw(q, region))).image);
      this.shown = region;
      this.place();
    });
    const follow = () => {
      this.isWanted = true;
      this.place();
      this.redraw();
    };
    zoom.frame.addEventListener("zoom", follow);
    addEventListener("pointerdown", follow, { once: true });
    addEventListener("resize", () => this.isWanted && follow());
  }

  /** Where the picture's corner is in the frame, and how wide a pixel of the stage is. */
  placing() {
    const box = this.zoom.canvas.getBoundingClientRect();
    const frame = this.zoom.frame.getBoundingClientRect();
    const scale = Math.min(box.width / this.size[0], box.height / this.size[1]);
    const x = box.left - frame.left + (box.width - scale * this.size[0]) / 2;
    const y = box.top - frame.top + (box.height - scale * this.size[1]) / 2;
    return { corner: [x, y], scale, frame: [frame.width, frame.height] };
  }

  /** @returns {Region | null} */
  inView() {
    const { corner, scale, frame } = this.placing();
    const level = Math.max(Math.floor(Math.log2(ENLARGEMENT / scale / devicePixelRatio)), 0);
    if (!this.isWanted || !(level < this.levels.top)) return null;
    const pixel = scale * 2 ** level;
    const [left, top] = corner.map((start) => Math.max(Math.floor(-start / pixel), 0));
    const [right, bottom] = corner.map((start, axis) =>
      Math.ceil(Math.min((frame[axis] - start) / pixel, this.size[axis] / 2 ** level)),
    );
    const [width, height] = [right - left, bottom - top];
    return width > 0 && height > 0 ? { level, left, top, width, height } : null;
  }

  place() {
    this.canvas.hidden = !this.shown;
    if (!this.shown) return;
    const { corner, scale } = this.placing();
    const { level, left, top, width, height } = this.shown;
    const pixel = scale * 2 ** level;
    Object.assign(this.canvas.style, {
      left: `${corner[0] + left * pixel}px`,
      top: `${corner[1] + top * pixel}px`,
      width: `${width * pixel}px`,
      height: `${height * pixel}px`,
      imageRendering: pixel > 3 ? "pixelated" : "auto",
    });
  }
}
