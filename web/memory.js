// The page's state, which a tab keeps across a reload. An exported page's address has it too.
import { find } from "./controls.js";

const KEY = "viewer";

/**
 * Whether a stored value has the shape of a good one. A list of objects may have any length.
 * @param {any} value
 * @param {any} model
 * @returns {boolean}
 */
function fits(value, model) {
  if (typeof model === "number") return Number.isFinite(value);
  if (typeof model !== "object") return typeof value === typeof model;
  if (Array.isArray(model))
    return (
      Array.isArray(value) &&
      (typeof model[0] === "object" || value.length === model.length) &&
      value.every((item) => fits(item, model[0]))
    );
  return Object.keys(model).every((key) => fits(value?.[key], model[key]));
}

/**
 * @param {string} about
 * @returns {Record<string, unknown>}
 */
function load(about) {
  try {
    const stored = JSON.parse(sessionStorage.getItem(KEY) ?? "");
    return stored.about === about ? { ...stored.values } : {};
  } catch {
    return {}; // There is none, or it is damaged.
  }
}

/**
 * Those values that can be read of an address's "#key=JSON&...".
 * @returns {Record<string, unknown>}
 */
function inAddress() {
  const entries = [...new URLSearchParams(location.hash.slice(1))].flatMap(([key, text]) => {
    try {
      return [[key, JSON.parse(text)]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries);
}

/** @param {unknown} value */
const inShort = (value) =>
  JSON.stringify(value, (_, part) =>
    typeof part === "number" ? Number(part.toPrecision(6)) : part,
  );

const ADDRESS_DELAY = 700; // Milliseconds. A click on a zoomed picture takes effect after 400.

export class Memory {
  /**
   * The state of another file, or of another command line, is not taken.
   * @param {import("./source.js").OpenFile} file
   */
  constructor({ name, exposure, stage }) {
    const start = stage && [stage.lighting, stage.set, stage.frames];
    const about = JSON.stringify([name, exposure, start]);
    this.stored = load(about);
    /** @type {Map<string, () => unknown>} */
    this.readers = new Map();
    /** @type {Map<string, string>} */
    this.starts = new Map();
    const store = () => {
      const values = Object.fromEntries([...this.readers].map(([key, read]) => [key, read()]));
      sessionStorage.setItem(KEY, JSON.stringify({ about, values }));
    };
    addEventListener("pagehide", store);
    document.addEventListener("visibilitychange", store); // A hidden tab may be dropped unawares.
  }

  /** From now on the address has all that differs from the start, so that a view can be cited. */
  useAddress() {
    if (location.hash) this.stored = inAddress();
    const write = () => {
      const changed = [...this.readers]
        .map(([key, read]) => [key, inShort(read())])
        .filter(([key, text]) => text !== this.starts.get(key));
      history.replaceState(null, "", `#${new URLSearchParams(changed)}`);
    };
    let timer = 0;
    for (const type of ["input", "change", "pointerup", "click", "keyup", "wheel"])
      addEventListener(
        type,
        () => {
          clearTimeout(timer);
          timer = setTimeout(write, ADDRESS_DELAY);
        },
        { capture: true, passive: true },
      );
    addEventListener("hashchange", () => location.reload());
  }

  /**
   * @template T
   * @param {string} key
   * @param {() => T} read
   * @param {(value: T) => void} restore Is called now, if a value of the right shape was stored.
   */
  keep(key, read, restore) {
    this.starts.set(key, inShort(read()));
    if (fits(this.stored[key], read())) restore(/** @type {T} */ (this.stored[key]));
    this.readers.set(key, read);
  }

  /** @param {import("./controls.js").Slider[]} sliders */
  keepSliders(...sliders) {
    for (const slider of sliders)
      this.keep(
        slider.input.id,
        () => slider.value,
        (value) => {
          if (slider.allows(value)) slider.value = value;
        },
      );
  }

  /** @param {string[]} ids Of check boxes and radio buttons. */
  keepTicks(...ids) {
    for (const id of ids) {
      const input = find(HTMLInputElement, `#${id}`);
      this.keep(
        id,
        () => input.checked,
        // A radio button is cleared by the choice of another.
        (checked) => (input.checked = checked || (input.type === "radio" && input.checked)),
      );
    }
  }
}
