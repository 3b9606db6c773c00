// What is done to the panorama: its gain and tint, changes to its own lamps, and painted light.
import { coded, inStageSpace, linear } from "./colour.js";
import { find, Slider } from "./controls.js";
import { ask } from "./server.js";
import { turned } from "./weights.js";

/**
 * @typedef {import("./source.js").Lighting} Lighting
 * @typedef {import("./source.js").LampEdit} LampEdit
 * @typedef {{edit: LampEdit, seen: number[]}} EnvLamp
 */

const LETTERS = "ABCDEFGH";

/** @param {LampEdit} edit */
const isChanged = ({ to = [], gain = 1, tint = [], off }) =>
  off || gain !== 1 || to.some((x) => x !== 0) || tint.some((x) => x !== 1);

/** A slider in stops and a swatch, for a gain and a tint. */
class Colouring {
  /**
   * @param {string} prefix
   * @param {import("./source.js").Stage} stage
   * @param {(change: {gain?: number, tint?: number[]}) => void} onChange
   */
  constructor(prefix, stage, onChange) {
    /** @type {Slider} */
    this.stops = new Slider(`${prefix}-gain`, " EV", () =>
      onChange({ gain: 2 ** this.stops.value }),
    );
    this.swatch = find(HTMLInputElement, `${prefix}-tint`);
    this.swatch.oninput = () =>
      onChange({ tint: inStageSpace(stage, linear(this.swatch.value)).map((x) => Math.max(x, 0)) });
  }

  /** @param {{gain?: number | null, tint?: number[] | null}} values */
  show({ gain, tint }) {
    const colour = tint ?? [1, 1, 1];
    this.stops.value = Math.max(Math.log2(gain ?? 1), -99);
    if (document.activeElement !== this.swatch)
      this.swatch.value = coded(colour.map((part) => part / Math.max(...colour, 1)));
  }
}

export class Grading {
  /**
   * @param {import("./source.js").Stage} stage
   * @param {import("./memory.js").Memory} memory
   * @param {() => void} onChange
   */
  constructor(stage, memory, onChange) {
    this.onChange = onChange;
    /** @type {Lighting} Each key is there, so that it overrides the command line's. */
    this.lighting = {};
    /** @type {EnvLamp[]} */
    this.lamps = [];
    this.chosen = 0;
    this.listed = ""; // What the lamps were found for.
    this.whole = new Colouring("#env", stage, (change) => this.change(change));
    this.own = new Colouring("#env-lamp", stage, (change) => this.changeLamp(change));
    this.isOn = find(HTMLInputElement, "#env-lamp-on");
    this.isOn.onchange = () => this.changeLamp({ off: !this.isOn.checked });
    find(HTMLElement, "#env-lamp-reset").onclick = () =>
      this.changeLamp({ to: [0, 0, 0], gain: 1, tint: [1, 1, 1], off: false });
    find(HTMLElement, "#clear-paint").onclick = () => this.change({ gel: [], fill: [] });
    find(HTMLElement, "#env-reset").onclick = () =>
      this.change({ gain: null, tint: null, env_lamps: [] });
    this.take(stage.lighting);
    memory.keep(
      "grading",
      () => JSON.stringify(this.lighting),
      (text) => this.take(JSON.parse(text)),
    );
  }

  /** @param {Lighting} lighting */
  take({ gain = null, tint = null, env_lamps = [], gel = [], fill = [] }) {
    this.lighting = { gain, tint, env_lamps, gel, fill };
    this.whole.show(this.lighting);
  }

  /** @param {Lighting} changes */
  change(changes) {
    this.take({ ...this.lighting, ...changes });
    this.onChange();
  }

  /** @param {Partial<LampEdit>} changes To the chosen one. */
  changeLamp(changes) {
    Object.assign(this.lamps[this.chosen].edit, changes);
    this.showLamps();
    this.change({
      env_lamps: structuredClone(this.lamps.map(({ edit }) => edit).filter(isChanged)),
    });
  }

  /**
   * On a set, a lamp's place is kept as the first panorama has it. So this moves it by as much as
   * the pointer is from where the subject sees it.
   * @param {number[]} direction
   * @param {number} rotate
   */
  moveLamp(direction, rotate) {
    const lamp = this.lamps[this.chosen];
    const { near, to = [] } = lamp.edit;
    const from = to.some((x) => x !== 0) ? to : near;
    const wanted = turned(direction, -rotate);
    const moved = wanted.map((x, axis) => x + from[axis] / Math.hypot(...from) - lamp.seen[axis]);
    lamp.seen = wanted;
    this.changeLamp({ to: moved });
  }

  /**
   * Finds the lamps anew if anything has changed.
   * @param {import("./source.js").Query} query A frame's.
   * @param {string} panorama It names the one in use, and the place that it is seen from.
   */
  async refresh(query, panorama) {
    const wanted = () => JSON.stringify([panorama, this.lighting.env_lamps]);
    const asked = JSON.stringify([panorama, query.lighting?.env_lamps]); // The frame may be stale.
    if (asked === this.listed) return;
    const lamps = await (await ask("env-lamps", query)).json();
    if (asked !== wanted()) return;
    Object.assign(this, { lamps, listed: asked, chosen: lamps[this.chosen] ? this.chosen : 0 });
    this.showLamps();
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = index;
    this.showLamps();
    this.onChange();
  }

  showLamps() {
    find(HTMLElement, "#env-lamp").hidden = this.lamps.length === 0;
    const list = find(HTMLElement, "#env-lamps");
    while (list.children.length > this.lamps.length) list.lastElementChild?.remove();
    this.lamps.forEach((_, index) =>
      Object.assign(list.children[index] ?? list.appendChild(document.createElement("button")), {
        textContent: LETTERS[index],
        ariaLabel: `The panorama's lamp ${LETTERS[index]}`,
        ariaPressed: String(index === this.chosen),
        onclick: () => this.choose(index),
      }),
    );
    const edit = this.lamps[this.chosen]?.edit;
    this.own.show(edit ?? {});
    this.isOn.checked = !edit?.off;
  }

  /**
   * They show only while their controls do, so that a drag on the map never takes one by surprise.
   * @param {number} rotate
   * @returns {import("./map.js").Marker[]}
   */
  markers(rotate) {
    if (!find(HTMLDetailsElement, "#grading").open) return [];
    return this.lamps.map(({ edit, seen }, index) => ({
      direction: turned(seen, rotate),
      colour: edit.off ? "#555" : "#70b8ff",
      label: LETTERS[index],
      isChosen: index === this.chosen,
    }));
  }
}
