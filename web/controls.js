// The page's elements, and the pointer.

/** @typedef {[number, number]} Point From 0 to 1 across and down a canvas. */

/**
 * @template {Element} T
 * @param {new () => T} type
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(type, selector, within = document) {
  const element = within.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${selector}`);
}

/** @param {HTMLCanvasElement} canvas */
export function pen(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ImageData} image
 */
export function show(canvas, image) {
  if (canvas.width !== image.width || canvas.height !== image.height)
    Object.assign(canvas, { width: image.width, height: image.height });
  pen(canvas).putImageData(image, 0, 0);
}

/** @param {string} text Empty text clears it. */
export function tell(text) {
  Object.assign(find(HTMLElement, "#message"), { textContent: text, hidden: !text });
}

/** @param {string} text It is cleared, unless another has replaced it. */
export function retract(text) {
  if (find(HTMLElement, "#message").textContent === text) tell("");
}

/** @param {number} number @param {number} low @param {number} high */
export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

/** A range with its value beside it, where one can also be typed. A double click resets it. */
export class Slider {
  /**
   * @param {string} selector
   * @param {string} unit
   * @param {() => void} onChange
   * @param {number} decimals
   */
  constructor(selector, unit, onChange, decimals = 1) {
    this.input = find(HTMLInputElement, selector);
    this.output = find(HTMLOutputElement, `${selector} + output`);
    this.unit = unit;
    this.decimals = decimals;
    this.current = Number(this.input.value);
    this.value = this.current;
    /** @param {string} text */
    const change = (text) => {
      this.value = Number(text);
      onChange();
    };
    this.input.oninput = () => change(this.input.value);
    this.input.ondblclick = () => change(this.input.defaultValue);
    this.takeTyping(change);
  }

  /**
   * Enter or leaving takes the number, and Escape drops it.
   * @param {(text: string) => void} change
   */
  takeTyping(change) {
    const { input, output } = this;
    let before = "";
    Object.assign(output, { contentEditable: "true", role: "textbox", spellcheck: false });
    output.onclick = (event) => event.preventDefault(); // Its label would pass the focus on.
    output.onfocus = () => {
      before = output.textContent ?? "";
      getSelection()?.selectAllChildren(output);
    };
    output.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      if (event.key === "Escape") output.textContent = before;
      output.blur();
    };
    output.onblur = () => {
      const text = output.textContent ?? "";
      const typed = parseFloat(text.replace(",", ".").replace("−", "-"));
      getSelection()?.removeAllRanges();
      if (text === before || Number.isNaN(typed)) return void (this.value = this.current);
      change(String(clamp(typed, Number(input.min), Number(input.max))));
      input.dispatchEvent(new Event("change"));
    };
  }

  get value() {
    return this.current;
  }

  set value(number) {
    this.current = number;
    this.input.value = String(number);
    if (document.activeElement !== this.output)
      this.output.textContent = number.toFixed(this.decimals) + this.unit;
  }

  /** @param {number} number */
  allows(number) {
    return number >= Number(this.input.min) && number <= Number(this.input.max);
  }
}

/**
 * Where the pointer is in a canvas's picture, which is centred in its box.
 * @param {HTMLCanvasElement} canvas
 * @param {PointerEvent} event
 * @returns {Point}
 */
export function pointIn(canvas, event) {
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
  return [
    0.5 + (event.clientX - box.left - box.width / 2) / (scale * canvas.width),
    0.5 + (event.clientY - box.top - box.height / 2) / (scale * canvas.height),
  ];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(to: Point, from: Point, event: PointerEvent) => void} onMove Also at the press.
 * @param {() => void} onEnd
 */
export function drag(canvas, onMove, onEnd = () => {}) {
  /** @type {Point | null} */
  let from = null;
  /** @param {PointerEvent} event */
  const move = (event) => {
    const to = pointIn(canvas, event);
    onMove(to, from ?? to, event);
    from = to;
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    move(event);
  });
  canvas.addEventListener("pointermove", (event) => from && move(event));
  canvas.addEventListener("lostpointercapture", () => {
    from = null;
    onEnd();
  });
}

/**
 * Takes files that are dropped on an area, or chosen with the first button in it. Of two areas
 * that nest, the inner takes a drop.
 * @param {HTMLElement} area
 * @param {(file: File) => void} onFile
 */
export function acceptFiles(area, onFile) {
  const chooser = find(HTMLInputElement, "input[type=file]", area);
  area.addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (file && !event.defaultPrevented) onFile(file);
    event.preventDefault();
  });
  chooser.onchange = () => {
    if (chooser.files?.[0]) onFile(chooser.files[0]);
    chooser.value = "";
  };
}
