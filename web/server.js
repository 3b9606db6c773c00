// Requests to the program.
import { find, tell } from "./controls.js";

/**
 * @typedef {[number, number, number]} Vector
 * @typedef {{low: Vector, high: Vector, from: Vector[], at: Vector}} FilmSet
 * @typedef {{first: number, last: number, hasPanoramas: boolean}} Frames
 * @typedef {{directions: Vector[], triangles: Vector[], axes: Vector[], rotate: number,
 *            hasScene: boolean, sharp: boolean, set: FilmSet | null, mostLamps: number,
 *            frames: Frames | null}} Stage
 * @typedef {{name: string, camera: number[], projector: number[], exposure: number,
 *            uploadLimit: number, stage: Stage | null}} OpenFile
 * @typedef {{version: number, names: string[], plate: string, problem: string}} Sources
 * @typedef {Record<string, string | number | number[]>} Query
 */

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function ask(path, query = {}, options = {}) {
  const words = new URLSearchParams(Object.entries(query).map(([key, x]) => [key, String(x)]));
  const response = await fetch(`${path}?${words}`, options).catch(() => {
    throw new Error("lumat has stopped");
  });
  if (!response.ok) throw new Error(await response.text());
  if (response.status !== 204) return response;
  // Another tab's request was newer. One that can be aborted is slow, and now lets that go first.
  return ask(path, options.signal ? { ...query, patient: "on" } : query, options);
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function askForPicture(path, query, signal) {
  const bytes = await (await ask(path, query, { signal })).arrayBuffer();
  const [width, height] = new Uint32Array(bytes, 0, 2);
  const pixels = new Uint8ClampedArray(bytes, 8, 4 * width * height);
  return {
    image: new ImageData(pixels, width, height),
    floats: new Float32Array(bytes, 8 + pixels.length),
  };
}

/**
 * The same for a frame, whose time it shows.
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function askForFrame(query, signal) {
  const start = performance.now();
  const frame = await askForPicture("frame", query, signal);
  find(HTMLElement, "#frame-time").textContent = `${(performance.now() - start).toFixed(0)} ms`;
  return frame;
}

/** @param {unknown} error */
export function complain(error) {
  tell(error instanceof Error ? error.message : String(error));
}

/**
 * Work that is never queued. Calls that come while it runs cause one more run, which then reads
 * the newest state.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>}
 */
export function newestOnly(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(complain);
    }
    running = false;
  };
}

/**
 * @param {Query} query A frame's.
 * @param {string} name
 */
export async function save(query, name) {
  const file = await (await ask("frame", { ...query, save: name })).blob();
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** The panoramas, patterns or plate that the program holds. It rereads files that change. */
export class Watcher {
  /**
   * @param {OpenFile} file
   * @param {(sources: Sources) => void} onChange
   */
  constructor(file, onChange) {
    this.limit = file.uploadLimit;
    this.onChange = onChange;
    /** @type {Sources} */
    this.known = { version: -1, names: [], plate: "", problem: "" };
    const poll = newestOnly(async () => this.note(await (await ask("changes")).json()));
    setInterval(poll, 400);
    poll();
  }

  /** @param {Sources} sources */
  note(sources) {
    const before = this.known;
    if (sources.version < before.version) return;
    this.known = sources;
    if (sources.problem !== before.problem) tell(sources.problem);
    if (sources.version !== before.version) this.onChange(sources);
  }

  /**
   * @param {File} file
   * @param {Query} role A pattern's side, or as=plate.
   */
  async upload(file, role = {}) {
    if (file.size > this.limit)
      throw new Error(`${file.name}: an upload is limited to ${this.limit >> 20} MiB`);
    const query = { name: file.name, ...role };
    const response = await ask("upload", query, { method: "POST", body: file });
    this.note(await response.json());
    tell(this.known.problem);
  }
}
