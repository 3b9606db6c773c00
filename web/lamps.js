// The lamps, and the controls that add, choose, change and remove them.
import { coded, inStageSpace, linear } from "./colour.js";
import { clamp, find, Slider } from "./controls.js";
import { dot } from "./dome.js";
import { turned } from "./weights.js";

/**
 * @typedef {import("./source.js").Vector} Vector
 * @typedef {{direction: Vector, colour: string, strength: number, size: number,
 *            irradiance?: number[]}} Lamp One from a file keeps its irradiance until that is changed.
 */

const WHITE = "#ffffff";
const MOST_ADDED = 8;
const DEGREES = 180 / Math.PI;

/** @type {import("./controls.js").Point[]} Where new lamps stand in the picture: key, fill, rims. */
const STARTS = [
  [0.36, 0.38],
  [0.68, 0.46],
  [0.88, 0.3],
  [0.12, 0.3],
  [0.5, 0.3],
  [0.5, 0.5],
  [0.24, 0.5],
  [0.66, 0.28],
];

/**
 * The picture's middle is the camera's direction. Its edges are behind the subject, or just past a
 * photographed stage's lowest light.
 * @param {import("./controls.js").Point} point
 * @param {import("./source.js").Stage} stage
 * @returns {Vector}
 */
export function lampAt([across, down], { axes, directions, isPhotographed }) {
  const [left, up, forward] = axes;
  const lowest = directions.reduce((most, light) => Math.max(most, dot(light, forward)), -1);
  const reach = isPhotographed ? 2.2 * Math.acos(Math.max(-lowest, -1)) : Infinity;
  const [x, y] = [0.5 - across, 0.5 - down];
  const radius = Math.hypot(x, y) + 1e-9;
  const angle = Math.min(radius * Math.min(reach, 1.5 * Math.PI), Math.PI);
  /** @param {number} i */
  const part = (i) =>
    (Math.sin(angle) * (x * left[i] + y * up[i])) / radius - Math.cos(angle) * forward[i];
  return [part(0), part(1), part(2)];
}

/**
 * Short numbers keep a copied command readable.
 * @param {number[]} numbers
 */
const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(4)));

export class Lamps {
  /**
   * @param {import("./source.js").Stage} stage
   * @param {import("./memory.js").Memory} memory
   * @param {() => void} onChange
   */
  constructor(stage, memory, onChange) {
    this.stage = stage;
    this.onChange = onChange;
    this.colour = find(HTMLInputElement, "#lamp-colour");
    this.colour.oninput = () => this.change({ colour: this.colour.value, irradiance: undefined });
    if (stage.isPhotographed) find(HTMLInputElement, "#strength").defaultValue = "0";
    this.strength = new Slider("#strength", " EV", () =>
      this.change({ strength: this.strength.value, irradiance: undefined }),
    );
    this.size = new Slider("#lamp-size", "°", () => this.change({ size: this.size.value }));
    const aim = () => {
      const [around, up] = [this.azimuth, this.elevation].map(({ value }) => value / DEGREES);
      const level = Math.cos(up);
      this.change({
        direction: [level * Math.sin(around), Math.sin(up), level * Math.cos(around)],
      });
    };
    this.azimuth = new Slider("#azimuth", "°", aim);
    this.elevation = new Slider("#elevation", "°", aim);
    this.addButton = find(HTMLButtonElement, "#add-lamp");
    this.removeButton = find(HTMLButtonElement, "#remove-lamp");
    this.addButton.onclick = () => this.choose(this.all.push(this.newLamp(this.all)) - 1);
    this.removeButton.onclick = () => {
      this.all.splice(this.chosen, 1);
      this.choose(Math.min(this.chosen, this.all.length - 1));
    };

    /** @type {Lamp[]} There is always one. */
    this.all = [this.newLamp([])];
    this.chosen = 0;
    this.take(stage.lighting);
    memory.keep(
      "lamps",
      () => ({ all: this.all, chosen: this.chosen }),
      ({ all, chosen }) => {
        if (all[chosen] && all.every((lamp) => this.allows(lamp)))
          Object.assign(this, { all, chosen });
      },
    );
    this.showControls();
  }

  /**
   * The page's lamps stay where they are while the panorama turns, so these are turned once, now.
   * @param {import("./source.js").Lighting} lighting
   */
  take({ lamps = [], rotate = 0, heading = 0, env_off, fill }) {
    // A fill may shine alone, but the page has one lamp at least.
    if (lamps.length === 0 && env_off && fill?.length)
      lamps = [{ direction: this.all[0].direction, irradiance: [0, 0, 0], fixed: true }];
    if (lamps.length === 0) return;
    if (lamps.length !== this.all.length) this.chosen = 0;
    this.all = lamps.map(({ direction, irradiance, degrees = 0, fixed }) => {
      const [x, y, z] = turned(direction, fixed ? 0 : rotate - heading);
      const [length, peak] = [Math.hypot(x, y, z), Math.max(...irradiance, 1e-6)];
      const colour = coded(irradiance.map((part) => part / peak));
      const strength = Math.log2(peak);
      return {
        direction: [x / length, y / length, z / length],
        colour,
        strength,
        size: degrees,
        irradiance,
      };
    });
    this.showControls();
  }

  /**
   * It stands where none of the others does. A photographed stage's first is one of its lights.
   * @param {Lamp[]} others
   * @returns {Lamp}
   */
  newLamp(others) {
    const taken = others.map((lamp) => String(lamp.direction));
    const places = STARTS.map((point) => lampAt(point, this.stage));
    if (this.stage.isPhotographed)
      places[0] = this.stage.directions.reduce((best, light) =>
        dot(light, places[0]) > dot(best, places[0]) ? light : best,
      );
    return {
      direction: places.find((place) => !taken.includes(String(place))) ?? places[0],
      colour: WHITE,
      strength: others.length ? 0 : Number(this.strength.input.defaultValue),
      size: 0,
    };
  }

  /** @param {Lamp} lamp */
  allows({ direction, colour, strength, size, irradiance }) {
    return (
      Math.abs(Math.hypot(...direction) - 1) < 0.5 &&
      /^#[0-9a-f]{6}$/.test(colour) &&
      (irradiance?.length === 3 || (this.strength.allows(strength) && this.size.allows(size)))
    );
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = index;
    this.change({});
  }

  /** @param {Partial<Lamp>} changes To the chosen lamp. */
  change(changes) {
    Object.assign(this.all[this.chosen], changes);
    this.showControls();
    this.onChange();
  }

  showControls() {
    const list = find(HTMLElement, "#lamps");
    while (list.children.length > this.all.length) list.lastElementChild?.remove();
    this.all.forEach(({ colour }, index) => {
      const button = /** @type {HTMLButtonElement} */ (
        list.children[index] ?? list.appendChild(document.createElement("button"))
      );
      button.textContent = String(index + 1);
      button.ariaLabel = `Lamp ${index + 1}`;
      button.ariaPressed = String(index === this.chosen);
      button.style.borderBottomColor = colour;
      button.onclick = () => this.choose(index);
    });
    const lamp = this.all[this.chosen];
    if (this.colour.value !== lamp.colour) this.colour.value = lamp.colour;
    this.strength.value = lamp.strength;
    this.size.value = lamp.size;
    const [x, y, z] = lamp.direction;
    this.azimuth.value = DEGREES * Math.atan2(x, z);
    this.elevation.value = DEGREES * Math.asin(clamp(y, -1, 1));
    this.addButton.disabled = this.all.length >= MOST_ADDED;
    this.removeButton.disabled = this.all.length === 1;
  }

  /** @returns {import("./map.js").Marker[]} */
  markers() {
    return this.all.map(({ direction, colour }, index) => ({
      direction,
      colour,
      label: String(index + 1),
      isChosen: index === this.chosen,
    }));
  }

  /** @returns {import("./source.js").FileLamp[]} */
  inLighting() {
    return this.all.map(({ direction, colour, strength, size, irradiance }) => {
      const light = rounded(linear(colour)).map((part) => part * 2 ** strength);
      return {
        direction: irradiance ? direction : rounded(direction),
        irradiance: irradiance ?? inStageSpace(this.stage, light),
        degrees: size,
        fixed: true,
      };
    });
  }
}
