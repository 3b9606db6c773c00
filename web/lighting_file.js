// Saving and opening a lighting file. A page cannot name files for the program to read, so what it
// opens keeps the panoramas, the set and the plate that are there.
import { tell } from "./controls.js";
import { ask } from "./server.js";
import { download } from "./source.js";

/** @param {import("./source.js").Query} query A frame's. */
export async function saveLighting(query) {
  /** @type {{text: string, uploads: string[]}} */
  const { text, uploads } = await (await ask("lighting", query)).json();
  download(new Blob([`${text}\n`], { type: "application/json" }), "lighting.json");
  const notes = uploads.map(
    (name) => `${name} came from this page, so put a file of that name where you ran lumat view.`,
  );
  tell(notes.join(" "));
}

/**
 * The program checks it, and gives it back with every lamp in full.
 * @param {File} file
 * @param {import("./source.js").Sources} open
 * @returns {Promise<import("./source.js").Lighting>}
 */
export async function readLighting(file, open) {
  const named = await new Response(file).json().catch(() => {
    throw new Error(`${file.name} is not JSON`);
  });
  const { env, set, weights, plate } = named;
  const files = [env, set, weights, plate].flat().filter((name) => typeof name === "string");
  const { lighting, files: known } = await (await ask("check", { lighting: named })).json();
  const lastPart = (/** @type {string} */ name) => name.split("/").pop() ?? "";
  const others = files
    .map(lastPart)
    .filter((name) => ![...known.map(lastPart), ...open.names, open.plate].includes(name));
  tell(
    others.length
      ? `${file.name} also names ${others.join(", ")}. To use all of it, run lumat view with --lighting.`
      : "",
  );
  return { ...lighting, env_off: lighting.env_off || [env ?? []].flat().length === 0 };
}
