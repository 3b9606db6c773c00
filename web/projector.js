// The camera's view and the dual, side by side. Each device also sends a pattern to the other.
import { copyCommand } from "./command.js";
import { acceptFiles, find, pen, pointIn, show, Slider } from "./controls.js";
import { askForFrame, askForPicture, save, Watcher } from "./server.js";
import { complain, newestOnly } from "./source.js";
import { Zoom } from "./zoom.js";

/**
 * @typedef {import("./controls.js").Point} Point
 * @typedef {import("./memory.js").Memory} Memory
 * @typedef {{exposure: Slider, brush: Slider, watcher: Watcher, memory: Memory,
 *            stem: string}} Shared
 */

const PAINTED = "painted.png";

class Side {
  /**
   * @param {"camera" | "projector"} side
   * @param {number[]} size
   * @param {Shared} shared
   */
  constructor(side, [width, height], shared) {
    const template = find(HTMLTemplateElement, "#side").content;
    this.root = /** @type {HTMLElement} */ (find(HTMLElement, ".side", template).cloneNode(true));
    this.root.id = `${side}-side`;
    this.side = side;
    this.shared = shared;
    this.other = this;
    this.view = Object.assign(find(HTMLCanvasElement, ".view", this.root), { width, height });
    this.pattern = Object.assign(find(HTMLCanvasElement, ".pattern", this.root), { width, height });
    this.isWhite = true;
    this.hovered = [0, 0];
    this.fill("white");

    this.redraw = newestOnly(async () => show(this.view, (await askForFrame(this.query())).image));
    this.probe = newestOnly(() => this.showProbe());
    this.send = newestOnly(async () => {
      /** @type {Blob | null} */
      const png = await new Promise((done) => this.pattern.toBlob(done));
      await shared.watcher.upload(new File([png ?? ""], PAINTED), { side });
      await this.other.redraw();
    });
    find(HTMLElement, "h2", this.root).textContent = side === "camera" ? "Camera" : "Dual";
    find(HTMLElement, "#projector").append(this.root);
    this.listen();
  }

  query() {
    return { side: this.side, exposure: this.shared.exposure.value };
  }

  listen() {
    const zoom = new Zoom(this.view, this.shared.memory, `${this.side}-zoom`, [
      this.view.width,
      this.view.height,
    ]);
    zoom.listen((to, from) => this.paint(from, to));
    this.view.addEventListener("pointermove", (event) => {
      const [x, y] = pointIn(this.view, event);
      if (event.buttons || Math.min(x, y) < 0 || Math.max(x, y) >= 1) return;
      this.hovered = [Math.floor(x * this.view.width), Math.floor(y * this.view.height)];
      this.probe();
    });
    for (const colour of ["white", "black"])
      find(HTMLElement, `.${colour}`, this.root).onclick = () => {
        this.fill(colour);
        this.send();
      };
    const stem = this.shared.stem + (this.side === "camera" ? "" : "-dual");
    for (const format of ["png", "exr"])
      find(HTMLElement, `.${format}`, this.root).onclick = () =>
        save(this.query(), `${stem}.${format}`).catch(complain);
    find(HTMLElement, ".copy", this.root).onclick = () => copyCommand(this.query()).catch(complain);
    acceptFiles(this.root, (file) =>
      this.shared.watcher
        .upload(file, { side: this.side })
        .then(() => this.fetchPattern())
        .catch(complain),
    );
  }

  /** @param {string} colour */
  fill(colour) {
    const context = Object.assign(pen(this.pattern), { fillStyle: colour });
    context.fillRect(0, 0, this.pattern.width, this.pattern.height);
    this.isWhite = colour === "white";
  }

  /**
   * White paint would not show on white, so it starts from black.
   * @param {Point} from
   * @param {Point} to
   */
  paint(from, to) {
    const { width, height } = this.pattern;
    const colour = find(HTMLInputElement, "#brush-colour").value;
    if (this.isWhite && colour === "#ffffff") this.fill("black");
    this.isWhite = false;
    const context = Object.assign(pen(this.pattern), {
      strokeStyle: colour,
      lineCap: "round",
      lineWidth: Math.max((width * this.shared.brush.value) / 100, 1),
    });
    context.beginPath();
    context.moveTo(from[0] * width, from[1] * height);
    context.lineTo(to[0] * width + 0.01, to[1] * height);
    context.stroke();
    this.send();
  }

  /** After the program has read a pattern that was not painted here. */
  async fetchPattern() {
    show(this.pattern, (await askForPicture("pattern", { side: this.side })).image);
    this.isWhite = false;
    await this.other.redraw();
  }

  async showProbe() {
    const pixel = this.hovered;
    const { image, floats: peak } = await askForPicture("probe", { side: this.side, pixel });
    const canvas = find(HTMLCanvasElement, ".probe", this.other.root);
    show(canvas, image);
    const ring = Object.assign(pen(canvas), {
      strokeStyle: "#f0b040",
      lineWidth: image.width / 100,
    });
    ring.beginPath();
    ring.arc(peak[0] + 0.5, peak[1] + 0.5, 2 + image.width / 25, 0, 2 * Math.PI);
    ring.stroke();
    const line = this.side === "camera" ? "Row" : "Column";
    find(HTMLElement, ".probed", this.other.root).textContent =
      `${line} of T for ${this.side} pixel ${pixel}`;
  }
}

/**
 * @param {import("./source.js").OpenFile} file
 * @param {Memory} memory
 */
export function showProjector(file, memory) {
  const redraw = () => sides.forEach((side) => side.redraw());
  let first = true;
  /** @param {import("./source.js").Sources} sources */
  const onChange = ({ names }) => {
    sides.forEach((side, k) => {
      if (names[k] && (first || names[k] !== PAINTED)) side.fetchPattern().catch(complain);
    });
    first = false;
  };
  /** @type {Shared} */
  const shared = {
    exposure: new Slider("#exposure", " EV", redraw),
    brush: new Slider("#brush-size", "%", () => {}),
    watcher: new Watcher(file, onChange),
    memory,
    stem: file.name.replace(/\.lmt$/i, ""),
  };
  /** @type {Side[]} */
  const sides = [
    new Side("camera", file.camera, shared),
    new Side("projector", file.projector, shared),
  ];
  [sides[0].other, sides[1].other] = [sides[1], sides[0]];
  shared.exposure.value = file.exposure;
  memory.keepSliders(shared.exposure, shared.brush);
  const paint = find(HTMLInputElement, "#brush-colour");
  memory.keep(
    paint.id,
    () => paint.value,
    (colour) => (paint.value = colour),
  );
  find(HTMLElement, "#projector").hidden = false;
  redraw();
}
