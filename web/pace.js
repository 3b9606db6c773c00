// Keeps motion fluid on a slow machine: frames lose pixels and rays while they change, and are
// refined at rest.
import { find } from "./controls.js";
import { complain } from "./source.js";

const SLOW = 30; // Milliseconds a frame.
const FAST = 24;
const REST = 200;
const LEAST_SIDE = 256;

export class Pace {
  /**
   * @param {number} side The picture's longer one.
   * @param {(signal: AbortSignal) => Promise<void>} refine Shows the exact frame, unless aborted.
   */
  constructor(side, refine) {
    this.most = Math.max(Math.floor(side / LEAST_SIDE), 1);
    this.refine = refine;
    this.step = this.most;
    this.typical = 0;
    this.timer = 0;
    this.refinement = new AbortController();
    this.sign = find(HTMLElement, "#refining");
  }

  /** The next frame has every `step`th pixel. It does not wait for a refinement. */
  begin() {
    clearTimeout(this.timer);
    this.refinement.abort();
    return { step: this.step, start: performance.now() };
  }

  /**
   * @param {{step: number, start: number}} frame
   * @param {boolean} fewRays
   */
  end({ step, start }, fewRays) {
    this.adapt(performance.now() - start);
    this.sign.hidden = step === 1 && !fewRays;
  }

  /** The frame has failed, so there is nothing to refine. */
  abandon() {
    this.sign.hidden = true;
  }

  /** Refines the frame on show, if no other follows soon. */
  rest() {
    if (this.sign.hidden) return;
    const { signal } = (this.refinement = new AbortController());
    this.timer = setTimeout(async () => {
      await this.refine(signal).catch((error) => signal.aborted || complain(error));
      if (!signal.aborted) this.sign.hidden = true;
    }, REST);
  }

  /** @param {number} time */
  adapt(time) {
    this.typical += (time - this.typical) / 4;
    const step = this.step;
    if (this.typical > SLOW && step < this.most) this.step++;
    else if (this.typical * (step / (step - 1)) ** 2 < FAST) this.step--;
    if (this.step !== step) this.typical = FAST;
  }
}
