// The slider that picks a frame of a sequence.
import { find, Slider } from "./controls.js";
import { ask } from "./server.js";

export class Timeline {
  /**
   * @param {import("./source.js").Stage} stage
   * @param {import("./source.js").Frames} frames
   * @param {import("./memory.js").Memory} memory
   * @param {() => void} onChange
   */
  constructor(stage, frames, memory, onChange) {
    this.stage = stage;
    this.frames = frames;
    this.followed = NaN; // The frame whose camera the stage has.
    const range = { min: frames.first, max: frames.last, defaultValue: frames.first };
    Object.assign(find(HTMLInputElement, "#frame"), range);
    this.slider = new Slider("#frame", "", onChange, 0);
    memory.keepSliders(this.slider);
    this.slider.value = Math.round(this.slider.value);
    find(HTMLElement, "#timeline").hidden = false;
  }

  query() {
    return { frame: this.slider.value };
  }

  /** It changes when the panoramas do. */
  panoramaFrame() {
    return this.frames.hasPanoramas ? this.slider.value : this.frames.first;
  }

  /**
   * The camera may move from frame to frame, and lamps are dragged in its axes.
   * @param {import("./source.js").Query} shown A frame's query.
   */
  async followCamera({ frame }) {
    if (frame === this.followed) return;
    this.stage.axes = (await (await ask("file", { frame })).json()).stage.axes;
    this.followed = Number(frame);
  }

  /**
   * With the frame's number in place of the last #### or %04d, or else at the end.
   * @param {string} name
   */
  numbered(name) {
    const [, start, signs, width, end] = name.match(/^(.*)(?:(?<!#)(#+)|%(0[1-9])?d)(.*)$/s) ?? [];
    const number = String(this.slider.value).padStart(signs?.length ?? Number(width ?? 1), "0");
    return start === undefined ? `${name}.${number}` : start + number + end;
  }
}
