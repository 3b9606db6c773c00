// Keeps motion fluid. Where finished frames are too slow, frames lose pixels and rays while they
// change, and are refined at rest.
import { find } from "./controls.js";
import { complain } from "./source.js";

/** @typedef {{step: number, isFinished: boolean, fewRays: boolean, start: number}} Frame */

const SLOW = 30; // Milliseconds a frame.
const FAST = 24;
const LIVE = 100; // The slowest finished frames that are shown in motion.
const FIRST_COSTS = 12; // The first traced frame also loads the scene, and traces camera rays.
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
    this.finishedTime = Infinity; // Of a traced frame.
    this.timed = ""; // The lighting that was last refined.
    this.timer = 0;
    this.refinement = new AbortController();
    this.sign = find(HTMLElement, "#refining");
  }

  /**
   * The next frame has every `step`th pixel. It does not wait for a refinement.
   * @param {boolean} isTraced
   * @returns {Frame}
   */
  begin(isTraced) {
    clearTimeout(this.timer);
    this.refinement.abort();
    const isFinished = isTraced && this.finishedTime < LIVE;
    const step = isFinished ? 1 : this.step;
    return { step, isFinished, fewRays: isTraced && !isFinished, start: performance.now() };
  }

  /** @param {Frame} frame */
  end({ step, isFinished, fewRays, start }) {
    const time = performance.now() - start;
    if (isFinished) this.finishedTime += (time - this.finishedTime) / 4;
    else this.adapt(time);
    this.sign.hidden = step === 1 && !fewRays;
  }

  /** The frame has failed, so there is nothing to refine. */
  abandon() {
    this.sign.hidden = true;
  }

  /**
   * Refines the frame on show, if no other follows soon.
   * @param {string} traced Names its lighting, if it is traced. The same one again takes no time.
   */
  rest(traced) {
    if (this.sign.hidden) return;
    const { signal } = (this.refinement = new AbortController());
    this.timer = setTimeout(async () => {
      const start = performance.now();
      await this.refine(signal).catch((error) => signal.aborted || complain(error));
      if (signal.aborted) return;
      this.sign.hidden = true;
      if (!traced || traced === this.timed) return;
      this.finishedTime = (performance.now() - start) / (this.timed ? 1 : FIRST_COSTS);
      this.timed = traced;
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
