// Requests to the program.
import { pen, show, tell } from "./controls.js";
import { download, newestOnly, timed } from "./source.js";

/**
 * @typedef {import("./source.js").OpenFile} OpenFile
 * @typedef {import("./source.js").Query} Query
 * @typedef {import("./source.js").Sources} Sources
 */

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function ask(path, query = {}, options = {}) {
  const words = new URLSearchParams(
    Object.entries(query).map(([key, x]) => [
      key,
      key === "lighting" ? JSON.stringify(x) : String(x),
    ]),
  );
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
export function askForFrame(query, signal) {
  return timed(() => askForPicture("frame", query, signal));
}

/**
 * @param {Query} query A frame's.
 * @param {string} name
 * @param {string} path
 */
export async function save(query, name, path = "frame") {
  download(await (await ask(path, { ...query, save: name })).blob(), name);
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

/** @returns {Promise<import("./source.js").Source>} */
export async function openSource() {
  /** @type {OpenFile} */
  const file = await (await ask("file")).json();
  const normals = document.createElement("canvas");
  let normalsOf = ""; // The frame.

  /** @param {Query} query */
  const thinnedNormals = async ({ frame = "", step = 1 }) => {
    if (normalsOf !== `frame ${frame}`)
      show(normals, (await askForPicture("normals", frame === "" ? {} : { frame })).image);
    normalsOf = `frame ${frame}`;
    const [width, height] = [normals.width, normals.height].map((side) =>
      Math.ceil(side / Number(step)),
    );
    const thinned = pen(Object.assign(document.createElement("canvas"), { width, height }));
    thinned.drawImage(normals, 0, 0, width, height);
    return { image: thinned.getImageData(0, 0, width, height), floats: new Float32Array() };
  };
  return {
    file,
    frame: (query, signal) =>
      query.show === "normals" ? thinnedNormals(query) : askForFrame(query, signal),
    panorama: (query) => askForPicture("panorama", query),
    watch: (onChange) => new Watcher(file, onChange),
    program: await import("./program.js"),
  };
}
