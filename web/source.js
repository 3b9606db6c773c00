// Where a stage's pictures come from: the program (server.js), or an export's files (exported.js).
import { find, tell } from "./controls.js";

/**
 * @typedef {[number, number, number]} Vector
 * @typedef {{low: Vector, high: Vector, from: Vector[], at: Vector}} FilmSet
 * @typedef {{first: number, last: number, hasPanoramas: boolean}} Frames
 * @typedef {{direction: number[], irradiance: number[], degrees?: number, fixed?: boolean}} FileLamp
 * @typedef {{near: number[], to?: number[], gain?: number, tint?: number[], off?: boolean}} LampEdit
 * @typedef {{env?: string | string[], env_off?: boolean, at?: Vector, scale?: number,
 *            rotate?: number, heading?: number, lamps?: FileLamp[], background?: boolean,
 *            dome_only?: boolean, quality?: string, gain?: number | null, tint?: number[] | null,
 *            env_lamps?: LampEdit[], gel?: number[][], fill?: number[][]}} Lighting
 *   A lighting file's JSON, as docs/lighting.md has it.
 * @typedef {{directions: Vector[], triangles: Vector[], axes: Vector[], lighting: Lighting,
 *            fromScreen: number[][], hasScene: boolean, isPhotographed: boolean,
 *            hasNormals: boolean, set: FilmSet | null, frames: Frames | null,
 *            width: number}} Stage Its width is in millimetres, or 0.
 * @typedef {{name: string, credit?: string, camera: number[], projector: number[],
 *            exposure: number, uploadLimit: number, stage: Stage | null}} OpenFile
 * @typedef {{version: number, names: string[], plate: string, problem: string}} Sources
 * @typedef {{lighting?: Lighting} & Record<string, string | number | number[] | Lighting | undefined>} Query
 * @typedef {{image: ImageData, floats: Float32Array}} Picture
 * @typedef {{known: Sources, upload?: (file: File, role?: Query) => Promise<void>}} Watch
 */

/**
 * A frame's query is as src/app/viewer/stage_view.c has it. With show=normals it gives those.
 * @typedef {object} Source
 * @property {OpenFile} file
 * @property {(query: Query, signal?: AbortSignal) => Promise<Picture>} frame With its weights.
 * @property {(query: Query) => Promise<Picture>} panorama
 * @property {(onChange: (sources: Sources) => void) => Watch} watch
 * @property {import("./detail.js").Levels} [levels] If frames are smaller than the stage.
 * @property {typeof import("./program.js")} [program] What an export lacks.
 */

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
 * Shows how long a frame takes.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function timed(work) {
  const start = performance.now();
  const frame = await work();
  find(HTMLElement, "#frame-time").textContent = `${(performance.now() - start).toFixed(0)} ms`;
  return frame;
}

/**
 * @param {Blob} file
 * @param {string} name
 */
export function download(file, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
