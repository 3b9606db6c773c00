// Undo and redo. The lighting is noted as each gesture starts, so one gesture is one step.
import { find } from "./controls.js";

const MOST_STEPS = 200;

export class History {
  /**
   * @param {() => import("./source.js").Lighting} read
   * @param {(lighting: import("./source.js").Lighting) => void} restore
   */
  constructor(read, restore) {
    this.read = () => JSON.stringify(read());
    this.restore = restore;
    this.steps = [this.read()];
    this.now = 0;
    this.buttons = ["#undo", "#redo"].map((id) => find(HTMLButtonElement, id));
    this.buttons.forEach((button, k) => (button.onclick = () => this.go(2 * k - 1)));
    for (const type of ["pointerdown", "focusin", "drop", "keydown"])
      addEventListener(type, (event) => (event instanceof KeyboardEvent && event.repeat) || this.note(), true);
    addEventListener("keydown", (event) => {
      const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
      if (!["z", "y"].includes(key) || event.target instanceof HTMLOutputElement) return;
      event.preventDefault();
      this.go(key === "y" || event.shiftKey ? 1 : -1);
    });
  }

  note() {
    const lighting = this.read();
    if (lighting === this.steps[this.now]) return;
    this.steps = [...this.steps.slice(0, this.now + 1), lighting].slice(-MOST_STEPS);
    this.now = this.steps.length - 1;
  }

  /** @param {number} by */
  go(by) {
    this.note();
    if (!this.steps[this.now + by]) return;
    this.now += by;
    this.restore(JSON.parse(this.steps[this.now]));
    this.steps[this.now] = this.read(); // The controls may round it.
    this.showButtons();
  }

  showButtons() {
    const isNew = this.read() !== this.steps[this.now];
    this.buttons[0].disabled = this.now === 0 && !isNew;
    this.buttons[1].disabled = isNew || this.now === this.steps.length - 1;
  }
}
