// Ways to read a photographed surface: its normals, an added gloss, and a low lamp that circles it.
import { find, Slider } from "./controls.js";
import { along, around, Dome, dot } from "./dome.js";

/** @typedef {import("./source.js").Query} Query */

const MODES = ["show-picture", "show-normals", "show-specular"];
const LOWEST_SWEEP = (78 * Math.PI) / 180; // From the dome's middle.
const SWEEP_SECONDS = 8;

/** @param {string} id */
const isOn = (id) => find(HTMLInputElement, `#${id}`).checked;

export class Surface {
  /**
   * @param {import("./source.js").Stage} stage
   * @param {import("./lamps.js").Lamps} lamps
   * @param {import("./memory.js").Memory} memory
   * @param {() => void} onChange
   */
  constructor(stage, lamps, memory, onChange) {
    this.stage = stage;
    this.lamps = lamps;
    this.dome = new Dome(stage);
    this.colour = new Slider("#own-colour", "%", onChange, 0);
    this.gloss = new Slider("#gloss", "%", onChange, 0);
    this.tightness = new Slider("#tightness", "", onChange, 0);
    memory.keepSliders(this.colour, this.gloss, this.tightness);
    memory.keepTicks(...MODES);
    for (const id of MODES) find(HTMLElement, `#${id}`).onchange = onChange;
    find(HTMLElement, "#surface").hidden = !stage.isPhotographed;
    find(HTMLElement, "#surface .choices").hidden = !stage.hasNormals;
    find(HTMLElement, "#sweep").onchange = () => requestAnimationFrame((now) => this.sweep(now));
  }

  /** The page shows what lumat relight would write. */
  get isPlain() {
    return isOn("show-picture");
  }

  /**
   * The lamp goes as low as the dome has light.
   * @param {number} now In milliseconds.
   */
  sweep(now) {
    if (!isOn("sweep")) return;
    const { directions, axes } = this.stage;
    const middle = along([...directions, axes[2]], [...directions.map(() => 1), -1]);
    const azimuth = (2 * Math.PI * now) / 1000 / SWEEP_SECONDS;
    const lowest = this.dome.nearest(around(middle, LOWEST_SWEEP, azimuth));
    this.lamps.change({ direction: this.dome.directionOf(lowest) });
    requestAnimationFrame((next) => this.sweep(next));
  }

  /** @param {boolean} lampsAreOn */
  showControls(lampsAreOn) {
    find(HTMLElement, "#specular").hidden = !isOn("show-specular");
    const shown = lampsAreOn && !isOn("show-normals") && this.dome.rim.length ? this.lamps.all : [];
    const notes = shown
      .map(({ direction }, index) => [index + 1, Math.round(this.dome.degreesOutside(direction))])
      .filter(([, degrees]) => degrees > 0)
      .map(([number, degrees]) => `Lamp ${number} is ${degrees}° outside the dome.`);
    Object.assign(find(HTMLElement, "#outside"), {
      textContent: `${notes.join(" ")} The nearest light stands in.`,
      hidden: notes.length === 0,
    });
  }

  /**
   * A frame as the chosen mode shows it.
   * @template {{image: ImageData}} Frame
   * @param {(query: Query) => Promise<Frame>} ask
   * @param {Query} query
   */
  async compose(ask, query) {
    const frame = await ask(query);
    if (this.isPlain) return frame;
    const normals = (await ask({ ...query, show: "normals" })).image;
    if (isOn("show-normals")) return { ...frame, image: normals };
    this.enhance(frame.image.data, normals.data, Boolean(query.lighting?.lamps?.length));
    return frame;
  }

  /**
   * Specular enhancement (Malzbender et al. 2001): the picture's codes, dimmed, and a Blinn-Phong
   * highlight of each lamp.
   * @param {Uint8ClampedArray} codes
   * @param {Uint8ClampedArray} normals
   * @param {boolean} hasLamps
   */
  enhance(codes, normals, hasLamps) {
    const [left, up, forward] = this.stage.axes;
    const lamps = hasLamps ? this.lamps.all.map(({ direction }) => direction) : [];
    const halves = lamps
      .map((direction) => this.dome.directionOf(this.dome.nearest(direction)))
      .map((lamp) => along([lamp, forward], [1, -1]))
      .map((half) => [-dot(half, left), dot(half, up), -dot(half, forward)]);
    const [dimming, tightness] = [this.colour.value / 100, this.tightness.value];
    const peak = (255 * this.gloss.value) / 100;
    for (let i = 0; i < codes.length; i += 4) {
      const [x, y, z] = [normals[i] - 127.5, normals[i + 1] - 127.5, normals[i + 2] - 127.5];
      const length = Math.max(Math.sqrt(x * x + y * y + z * z), 64); // None is off the subject.
      let highlight = 0;
      for (const half of halves)
        highlight += Math.exp(tightness * ((x * half[0] + y * half[1] + z * half[2]) / length - 1));
      for (let c = i; c < i + 3; c++) codes[c] = dimming * codes[c] + peak * highlight;
    }
  }
}
