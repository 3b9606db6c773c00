// The set from above, on which the subject is dragged.
import { clamp, drag, find, pen, show, Slider } from "./controls.js";
import { askForPicture } from "./server.js";
import { newestOnly } from "./source.js";

/** @typedef {import("./source.js").Vector} Vector */

// The subject keeps this share of the set's size away from its bounds.
const MARGIN = 0.01;

export class FloorPlan {
  /**
   * @param {import("./source.js").FilmSet} set
   * @param {import("./memory.js").Memory} memory
   * @param {() => void} onMove
   */
  constructor(set, memory, onMove) {
    this.set = set;
    /** @type {Vector} */
    this.at = [...set.at];
    memory.keep(
      "at",
      () => this.at,
      (at) => {
        /** @param {number} x @param {number} axis */
        const isPossible = (x, axis) =>
          x === set.at[axis] || (x >= set.low[axis] && x <= set.high[axis]);
        if (at.every(isPossible)) this.at = at;
      },
    );
    this.dragging = false;
    this.canvas = find(HTMLCanvasElement, "#plan");
    /** @type {ImageData | null} */
    this.picture = null;
    this.refresh = newestOnly(async () => {
      this.picture = (await askForPicture("plan", { lighting: { at: this.at } })).image;
      this.draw();
    });

    /** @param {boolean} dragging */
    const moved = (dragging) => {
      this.dragging = dragging;
      this.draw();
      onMove();
    };
    const range = { min: this.along(1, 0), max: this.along(1, 1), defaultValue: set.at[1] };
    Object.assign(find(HTMLInputElement, "#height"), range);
    const height = new Slider("#height", "", () => {
      this.at[1] = height.value;
      moved(true);
    });
    this.height = height;
    height.value = this.at[1];
    height.input.onchange = () => {
      moved(false);
      this.refresh();
    };
    drag(
      this.canvas,
      ([across, down]) => {
        this.at[0] = this.along(0, across);
        this.at[2] = this.along(2, down);
        moved(true);
      },
      () => moved(false),
    );
    find(HTMLElement, "#set").hidden = false;
    this.draw();
  }

  /**
   * @param {number} axis
   * @param {number} share
   */
  along(axis, share) {
    const [low, high] = [this.set.low[axis], this.set.high[axis]];
    return low + (high - low) * clamp(share, MARGIN, 1 - MARGIN);
  }

  /** @param {Vector} at */
  moveTo(at) {
    this.at = [...at];
    this.height.value = at[1];
    this.refresh();
  }

  draw() {
    find(HTMLElement, "#position").textContent = `at ${this.at.map((x) => x.toFixed(2))}`;
    if (!this.picture) return;
    show(this.canvas, this.picture);
    for (const place of this.set.from) this.mark(place, 6, "#70b8ff");
    this.mark(this.at, 10, "#f0b040");
  }

  /**
   * @param {Vector} place
   * @param {number} radius
   * @param {string} colour
   */
  mark([x, , z], radius, colour) {
    const { low, high } = this.set;
    const context = Object.assign(pen(this.canvas), { fillStyle: colour, lineWidth: 2 });
    const across = ((x - low[0]) / (high[0] - low[0])) * this.canvas.width;
    const down = ((z - low[2]) / (high[2] - low[2])) * this.canvas.height;
    context.beginPath();
    context.arc(across, down, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}
