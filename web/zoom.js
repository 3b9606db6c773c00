// Zooms and pans a canvas in its frame, and tells those gestures from the drags that edit it.
import { clamp, find, pointIn } from "./controls.js";

/**
 * @typedef {import("./controls.js").Point} Point
 * @typedef {(to: Point, from: Point, event: PointerEvent) => void} OnDrag
 * @typedef {[number, number]} Place In the window's pixels.
 */

const MOST_SCALE = 64;
const WHEEL_TO_DOUBLE = [300, 9, 1]; // In pixels, lines and pages, as WheelEvent.deltaMode counts.
const SLOP = 6; // Pixels that a press may wander, and still be a click.
const DOUBLE_CLICK = 400; // Milliseconds.

/** @type {Record<string, [number, number, number]>} A factor, and a shift in frames. */
const KEYS = {
  "+": [Math.SQRT2, 0, 0],
  "=": [Math.SQRT2, 0, 0],
  "-": [Math.SQRT1_2, 0, 0],
  0: [0, 0, 0],
  ArrowLeft: [1, 0.1, 0],
  ArrowRight: [1, -0.1, 0],
  ArrowUp: [1, 0, 0.1],
  ArrowDown: [1, 0, -0.1],
};

/**
 * @param {MouseEvent} event
 * @returns {Place}
 */
const placeOf = (event) => [event.clientX, event.clientY];

/** @param {Place} a @param {Place} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * The point between the first two pointers, and how far apart they are.
 * @param {Map<number, Place>} pointers
 * @returns {[Place, number]}
 */
function gripOf(pointers) {
  const [a, b = a] = pointers.values();
  return [[(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], Math.max(distance(a, b), 1)];
}

export class Zoom {
  /**
   * @param {HTMLCanvasElement} canvas It fills its frame, which is its parent.
   * @param {import("./memory.js").Memory} memory
   * @param {string} key
   * @param {number[]} size Of the picture, which the canvas may not have yet.
   */
  constructor(canvas, memory, key, size) {
    this.canvas = canvas;
    this.aspect = size[0] / size[1];
    this.frame = /** @type {HTMLElement} */ (canvas.parentElement);
    this.scale = 1;
    this.shift = [0, 0]; // Of the picture's middle, in frames.
    this.reset();
    // What is kept is in the picture's own width and height, and so suits any window.
    memory.keep(
      key,
      () => ({ scale: this.scale, shift: this.shift.map((s, axis) => s / this.part()[axis]) }),
      ({ scale, shift }) =>
        this.place(
          scale,
          shift.map((s, axis) => s * this.part()[axis]),
        ),
    );
    this.frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.frame.addEventListener("keydown", (event) => this.onKey(event));
    this.frame.addEventListener("dblclick", () => this.reset());
  }

  reset() {
    this.place(1, [0, 0]);
  }

  /** The width and height that the picture has when it is whole, in frames. */
  part() {
    const wider = this.aspect / (this.frame.clientWidth / this.frame.clientHeight) || 1;
    return [Math.min(wider, 1), Math.min(1 / wider, 1)];
  }

  /** Where the picture is, in pixels from the frame's top left. */
  pictureBox() {
    const sides = [this.frame.clientWidth, this.frame.clientHeight];
    const [width, height] = this.part().map((part, axis) => part * this.scale * sides[axis]);
    const [x, y] = this.shift.map((s, axis) => (0.5 + s) * sides[axis]);
    return { left: x - width / 2, top: y - height / 2, width, height };
  }

  /**
   * The picture always covers the part of the frame that it has when it is whole.
   * @param {number} scale
   * @param {number[]} shift
   */
  place(scale, shift) {
    const part = this.part();
    this.scale = scale < 1.001 ? 1 : Math.min(scale, MOST_SCALE);
    const room = (this.scale - 1) / 2;
    this.shift = shift.map((s, axis) => clamp(s, -room * part[axis], room * part[axis]));
    const [x, y] = this.shift;
    this.canvas.style.transform = `translate(${100 * x}%, ${100 * y}%) scale(${this.scale})`;
    this.frame.classList.toggle("zoomed", this.scale > 1);
    find(HTMLElement, ".zoom", this.frame).textContent = `×${this.scale.toFixed(1)}`;
    this.frame.dispatchEvent(new Event("zoom"));
  }

  /**
   * What is at `from` goes to `to`, and grows by the factor.
   * @param {number} factor
   * @param {Place} from
   * @param {Place} to
   */
  move(factor, from, to) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    /** @param {Place} place */
    const inFrame = ([x, y]) => [(x - left) / width - 0.5, (y - top) / height - 0.5];
    const scale = clamp(this.scale * factor, 1, MOST_SCALE);
    const shift = this.shift.map(
      (s, axis) => inFrame(to)[axis] + ((s - inFrame(from)[axis]) * scale) / this.scale,
    );
    this.place(scale, shift);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    event.preventDefault();
    this.frame.focus();
    const doublings = -event.deltaY / WHEEL_TO_DOUBLE[event.deltaMode];
    // A trackpad's pinch comes as small turns with Ctrl.
    this.move(2 ** (event.ctrlKey ? 3 * doublings : doublings), placeOf(event), placeOf(event));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const [factor, across, down] = KEYS[event.key];
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 2];
    this.move(factor, [x, y], [x + across * width, y + down * height]);
  }

  /**
   * Pans with Alt or the middle button, and pinches with two fingers. Any other press edits. One
   * that may yet become a pinch or a double click waits until it is known not to be.
   * @param {OnDrag} onDrag Also at the press.
   */
  listen(onDrag) {
    const { canvas } = this;
    /** @type {Map<number, Place>} */
    const pointers = new Map();
    /** @type {"undecided" | "editing" | "moving"} */
    let gesture = "undecided";
    /** @type {Point} */
    let from = [0, 0];
    /** @type {number[]} */
    const clicks = [];
    const forgetClicks = () => clicks.splice(0).forEach((timer) => clearTimeout(timer));

    /** @param {PointerEvent} event */
    const startEditing = (event) => {
      gesture = "editing";
      onDrag(from, from, event);
    };

    canvas.addEventListener("pointerdown", (event) => {
      if (event.button > 1) return;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, placeOf(event));
      from = pointIn(canvas, event);
      gesture = pointers.size > 1 || event.altKey || event.button === 1 ? "moving" : "undecided";
      if (gesture === "undecided" && this.scale === 1 && event.pointerType !== "touch")
        startEditing(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before || (gesture === "undecided" && distance(before, placeOf(event)) < SLOP)) return;
      forgetClicks();
      const [middle, span] = gripOf(pointers);
      const [newMiddle, newSpan] = gripOf(pointers.set(event.pointerId, placeOf(event)));
      if (gesture === "moving") return this.move(newSpan / span, middle, newMiddle);
      if (gesture === "undecided") startEditing(event);
      const to = pointIn(canvas, event);
      onDrag(to, from, event);
      from = to;
    });
    canvas.addEventListener("pointerup", (event) => {
      if (!pointers.has(event.pointerId) || gesture !== "undecided") return;
      const point = from;
      clicks.push(setTimeout(() => onDrag(point, point, event), this.scale > 1 ? DOUBLE_CLICK : 0));
    });
    canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("dblclick", forgetClicks);
    // The middle button would start scrolling.
    canvas.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault());
  }
}
