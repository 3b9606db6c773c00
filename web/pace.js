// Keeps motion fluid on a slow machine: frames lose pixels while they change, and then sharpen.

const SLOW = 30; // Milliseconds a frame.
const FAST = 24;
const REST = 200;
const LEAST_SIDE = 256;

export class Pace {
  /**
   * @param {number} side The picture's longer one.
   * @param {() => void} redraw
   */
  constructor(side, redraw) {
    this.most = Math.max(Math.floor(side / LEAST_SIDE), 1);
    this.redraw = redraw;
    this.step = 1;
    this.typical = 0;
    this.resting = false;
    this.timer = 0;
  }

  /** The next frame has every `step`th pixel. */
  begin() {
    clearTimeout(this.timer);
    const step = this.resting ? 1 : this.step;
    this.resting = false;
    return { step, start: performance.now() };
  }

  /** @param {{step: number, start: number}} frame */
  end({ step, start }) {
    if (step === this.step) this.adapt(performance.now() - start);
    if (step === 1) return;
    this.timer = setTimeout(() => {
      this.resting = true;
      this.redraw();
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
