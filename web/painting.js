// Painting light on the subject, aiming a highlight, and matching a reference picture.
import { inStageSpace, linear } from "./colour.js";
import { acceptFiles, find, pen, retract, show, Slider, tell } from "./controls.js";
import { ask, askForPicture } from "./server.js";
import { complain, newestOnly } from "./source.js";

/**
 * @typedef {import("./source.js").Query} Query
 * @typedef {import("./controls.js").Point} Point
 * @typedef {object} Page
 * @property {() => Query} query A frame's.
 * @property {(lighting: import("./source.js").Lighting) => void} apply
 * @property {import("./lamps.js").Lamps} lamps
 * @property {import("./zoom.js").Zoom} zoom
 * @property {import("./source.js").Watch} watcher
 */

const MOST_POINTS = 1000;
const HIGHLIGHT = 0.5; // Of the screen's white, at the full amount.
const MISSES = ["the stroke misses the subject", "the point is not on the subject"];

const tool = () => find(HTMLInputElement, "[name=tool]:checked").id.replace("tool-", "");

export class Painting {
  /**
   * @param {import("./source.js").OpenFile} file
   * @param {import("./source.js").Stage} stage
   * @param {Page} page
   */
  constructor(file, stage, page) {
    this.camera = file.camera;
    this.stage = stage;
    this.page = page;
    this.amount = new Slider("#paint-amount", "%", () => {}, 0);
    this.size = new Slider("#paint-size", "%", () => {});
    this.wipe = new Slider("#wipe", "%", () => this.draw(), 0);
    this.colour = find(HTMLInputElement, "#paint-colour");
    this.overlay = find(HTMLCanvasElement, "#overlay");
    [this.overlay.width, this.overlay.height] = file.camera;
    /** @type {{start: Query, points: number[][], isHeld: boolean}} Each point changes the start. */
    this.stroke = { start: {}, points: [], isHeld: false };
    /** @type {HTMLCanvasElement | null} */
    this.reference = null;
    this.shownAt = NaN; // The reference's exposure.
    this.solve = newestOnly(() => (tool() === "aim" ? this.aim() : this.paint()));

    const follow = () => (this.overlay.style.transform = page.zoom.canvas.style.transform);
    page.zoom.frame.addEventListener("zoom", follow);
    follow();
    page.zoom.canvas.addEventListener("lostpointercapture", () => {
      this.stroke.isHeld = false;
      this.draw();
    });
    acceptFiles(find(HTMLElement, "#reference-row"), (chosen) => this.open(chosen).catch(complain));
    find(HTMLElement, "#match").onclick = () => this.match().catch(complain);
  }

  get isChosen() {
    return tool() !== "move";
  }

  get radius() {
    return (this.size.value / 200) * Math.min(...this.camera);
  }

  /** @type {import("./zoom.js").OnDrag} */
  onDrag = (to, from, event) => {
    if (to === from)
      this.stroke = { start: this.page.query(), points: [], isHeld: event.buttons > 0 };
    const { points } = this.stroke;
    const point = to.map((share, axis) => Number((share * this.camera[axis]).toFixed(1)));
    const [x, y] = points.at(-1) ?? [Infinity, 0];
    if (tool() === "aim") points.length = 0;
    else if (Math.hypot(point[0] - x, point[1] - y) < this.radius / 3) return;
    if (points.length < MOST_POINTS) points.push(point);
    this.draw();
    this.solve();
  };

  /** What the picture under the stroke is multiplied by, and what is then added to it. */
  brush() {
    const amount = this.amount.value / 100;
    const added = amount * 2 ** -Number(this.stroke.start.exposure);
    if (tool() === "darken") return { keep: 1 - 0.9 * amount, colour: [0, 0, 0] };
    if (tool() === "lighten") return { keep: 1, colour: [1, 1, 1].map(() => added * HIGHLIGHT) };
    const colour = inStageSpace(this.stage, linear(this.colour.value));
    return { keep: 1 - amount, colour: colour.map((part) => Math.max(part * added, 0)) };
  }

  async paint() {
    const { start, points } = this.stroke;
    const stroke = { points: points.flat(), count: points.length, radius: this.radius };
    this.page.apply(await (await ask("paint", { ...start, ...stroke, ...this.brush() })).json());
    MISSES.forEach(retract);
  }

  async aim() {
    const { start, points } = this.stroke;
    const direction = await (await ask("highlight", { ...start, point: points[0] })).json();
    this.page.lamps.change({ direction });
    MISSES.forEach(retract);
  }

  /** @param {File} chosen */
  async open(chosen) {
    await this.page.watcher.upload?.(chosen, { as: "reference" });
    this.reference = document.createElement("canvas");
    this.shownAt = NaN;
    find(HTMLElement, "#wiping").hidden = find(HTMLButtonElement, "#match").disabled = false;
    await this.refresh(this.page.query());
    await this.match();
  }

  async match() {
    const choice = find(HTMLSelectElement, "#find").value;
    const wanted = choice === "lamps" ? { find: "sky", lamps: 3 } : { find: choice };
    const result = find(HTMLElement, "#match-result");
    result.textContent = "Matching…";
    const { lighting, error, isPoor } = await ask("match", { ...this.page.query(), ...wanted })
      .then((reply) => reply.json())
      .finally(() => (result.textContent = ""));
    result.textContent = `Within ${(100 * error).toFixed(1)}% of the reference.`;
    tell(isPoor ? "The subject explains the reference poorly. Is it framed as the stage is?" : "");
    this.page.apply(lighting);
  }

  /** @param {Query} query A frame's. The reference is shown at its exposure. */
  async refresh(query) {
    if (!this.reference || this.shownAt === query.exposure) return;
    show(this.reference, (await askForPicture("reference", query)).image);
    this.shownAt = Number(query.exposure);
    this.draw();
  }

  /** The reference lies left of the wipe, and the stroke shows while it is being made. */
  draw() {
    const { width, height } = this.overlay;
    const context = pen(this.overlay);
    const edge = this.reference ? Math.round((width * this.wipe.value) / 100) : 0;
    const points = this.stroke.isHeld && tool() !== "aim" ? this.stroke.points : [];
    this.overlay.hidden = edge === 0 && points.length === 0;
    context.clearRect(0, 0, width, height);
    if (this.reference && edge > 0) {
      context.drawImage(this.reference, 0, 0, edge, height, 0, 0, edge, height);
      context.fillStyle = "#f0b040";
      context.fillRect(edge, 0, width / 500, height);
    }
    const paints = { colour: this.colour.value, lighten: "#ffffff", darken: "#000000" };
    Object.assign(context, {
      strokeStyle: `${paints[/** @type {keyof paints} */ (tool())]}70`,
      lineWidth: 2 * this.radius,
      lineCap: "round",
      lineJoin: "round",
    });
    context.beginPath();
    for (const [x, y] of [...points.slice(0, 1), ...points]) context.lineTo(x, y);
    context.stroke();
  }
}
