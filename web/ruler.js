// A scale bar and a ruler, for a stage whose width is known.
import { find } from "./controls.js";

/** @typedef {import("./controls.js").Point} Point */

const LONGEST_BAR = 160; // Pixels.

/** @param {number} millimetres */
const inWords = (millimetres) => `${Number(millimetres.toPrecision(3))} mm`;

export class Ruler {
  /**
   * @param {number} width Of the picture, in millimetres.
   * @param {import("./zoom.js").Zoom} zoom
   * @param {import("./memory.js").Memory} memory
   */
  constructor(width, zoom, memory) {
    this.width = width;
    this.zoom = zoom;
    this.tick = find(HTMLInputElement, "#measure");
    /** @type {{from: Point, to: Point}} */
    this.ends = { from: [0, 0], to: [0, 0] };
    for (const id of ["#measuring", "#scale-bar"]) find(HTMLElement, id).hidden = false;
    memory.keepTicks("measure");
    memory.keep(
      "ruler",
      () => this.ends,
      (ends) => (this.ends = ends),
    );
    const draw = () => this.draw();
    this.tick.onchange = draw;
    zoom.frame.addEventListener("zoom", draw);
    new ResizeObserver(draw).observe(zoom.frame);
  }

  get isChosen() {
    return this.tick.checked;
  }

  /** @type {import("./zoom.js").OnDrag} */
  onDrag = (to, from) => {
    this.ends = { from: to === from ? from : this.ends.from, to };
    this.draw();
  };

  draw() {
    const { left, top, width, height } = this.zoom.pictureBox();
    const perPixel = this.width / width;
    const decade = 10 ** Math.floor(Math.log10(LONGEST_BAR * perPixel));
    const round = [5, 2].find((times) => times * decade <= LONGEST_BAR * perPixel) ?? 1;
    const bar = find(HTMLElement, "#scale-bar");
    bar.textContent = inWords(round * decade);
    bar.style.width = `${(round * decade) / perPixel}px`;

    const [[x1, y1], [x2, y2]] = [this.ends.from, this.ends.to].map(([x, y]) => [
      left + x * width,
      top + y * height,
    ]);
    const ruler = find(SVGElement, "#ruler");
    const label = find(SVGElement, "text", ruler);
    const pixels = Math.hypot(x2 - x1, y2 - y1);
    ruler.toggleAttribute("hidden", !this.isChosen || pixels === 0);
    for (const line of ruler.querySelectorAll("line"))
      for (const [name, value] of Object.entries({ x1, y1, x2, y2 }))
        line.setAttribute(name, String(value));
    label.setAttribute("x", String((x1 + x2) / 2));
    label.setAttribute("y", String((y1 + y2) / 2 - 10));
    label.textContent = inWords(pixels * perPixel);
  }
}
