// Pictures from the files that lumat export --to web has written.
import { find, pen } from "./controls.js";
import { Dome } from "./dome.js";
import { bitmapOf, bytesOf, loadChunk } from "./chunks.js";
import { Product } from "./product.js";
import { newestOnly, timed } from "./source.js";
import { Tiles } from "./tiles.js";
import { irradiances, turned } from "./weights.js";

/**
 * @typedef {import("./source.js").Query} Query
 * @typedef {import("./source.js").Stage} Stage
 * @typedef {import("./detail.js").Region} Region
 * @typedef {{lamps: Float32Array, white: number, bitmap: ImageBitmap, texture: WebGLTexture}} Sky
 * @typedef {{file: import("./source.js").OpenFile & {stage: Stage},
 *            fineDome: Pick<Stage, "directions" | "triangles"> | null,
 *            tiles: import("./tiles.js").TileFacts, panoramas: string[], solidAngles: number[],
 *            pitch: number, centre: number[], toScreen: number[][],
 *            folder: string, stamp: string}} Exported
 */

/**
 * In the panorama's own axes, for a region's pixels.
 * @param {Exported} exported
 * @param {Region} region
 * @param {number} rotate
 */
function raysOf({ file, pitch, centre }, { level, left, top }, rotate) {
  const [toLeft, up, forward] = file.stage.axes;
  const step = pitch * 2 ** level;
  const [x, y] = [pitch * centre[0] - step * left, pitch * centre[1] - step * top];
  const first = forward.map((part, i) => part + x * toLeft[i] + y * up[i]);
  const steps = [toLeft, up].map((axis) => axis.map((part) => -step * part));
  return [...steps, first].map((ray) => turned(ray, -rotate));
}

/** @returns {Promise<import("./source.js").Source>} */
export async function openSource() {
  /** @type {Exported} */
  const exported = JSON.parse(find(HTMLScriptElement, "#exported").text);
  const { file, panoramas } = exported;
  /** @param {string} name */
  const chunk = (name) => loadChunk(`${exported.folder}/${name}.js?${exported.stamp}`);
  const dome = new Dome(file.stage);
  const fine = exported.fineDome && new Dome(exported.fineDome);
  const product = new Product();
  const tiles = new Tiles(exported.tiles, file.camera, product, chunk);
  const loading = find(HTMLElement, "#loading");
  loading.hidden = false;
  await tiles.load(tiles.whole).finally(() => (loading.hidden = true));

  const chooser = find(HTMLSelectElement, "#panoramas");
  chooser.append(...panoramas.map((name) => new Option(name)));
  document.body.classList.toggle("lamps-only", panoramas.length === 0);
  /** @type {Sky[]} */
  const skies = [];
  /** @returns {Sky | undefined} */
  const sky = () => skies[chooser.selectedIndex];
  const loadSky = async () => {
    const number = chooser.selectedIndex;
    if (number < 0 || skies[number]) return;
    const { lamps, white, jpeg } = await chunk(`panorama-${number}`);
    const bitmap = await bitmapOf(jpeg);
    const texture = product.textureOf(bitmap);
    skies[number] = { lamps: new Float32Array(bytesOf(lamps).buffer), white, bitmap, texture };
  };

  /**
   * @param {Query} query
   * @param {Region} region
   */
  const draw = (query, region) => {
    const { lighting = {} } = query;
    const light = irradiances(dome, lighting, sky()?.lamps);
    const drawn = fine ? irradiances(fine, lighting, sky()?.lamps) : light;
    const gain = 2 ** Number(query.exposure);
    const behind = lighting.background ? sky() : undefined;
    const rays = raysOf(exported, region, lighting.rotate ?? 0);
    const image = tiles.draw(region, {
      weights: drawn.map((part, i) => part * exported.tiles.whites[Math.floor(i / 3)]),
      toScreen: exported.toScreen.map((row) => row.map((part) => gain * part)),
      showsNormals: query.show === "normals",
      background: behind ? { texture: behind.texture, gain: gain * behind.white, rays } : null,
    });
    return {
      image,
      floats: light.map((part, i) => part / exported.solidAngles[Math.floor(i / 3)]),
    };
  };

  return {
    file,
    async frame(query) {
      await loadSky();
      await new Promise(requestAnimationFrame);
      return timed(async () => draw(query, tiles.whole));
    },
    async panorama() {
      const [width, height] = [768, 384];
      const small = pen(Object.assign(document.createElement("canvas"), { width, height }));
      const bitmap = sky()?.bitmap;
      if (bitmap) small.drawImage(bitmap, 0, 0, width, height);
      return { image: small.getImageData(0, 0, width, height), floats: new Float32Array() };
    },
    watch(onChange) {
      const known = { version: 0, names: panoramas, plate: "", problem: "" };
      const redraw = () => onChange(Object.assign(known, { version: known.version + 1 }));
      chooser.onchange = redraw;
      const enlarge = newestOnly(async () => {
        const larger = tiles.allOf(exported.tiles.framesLevel);
        if (larger.level === tiles.whole.level) return;
        await tiles.load(larger);
        tiles.whole = larger;
        redraw();
      });
      for (const touch of ["pointerdown", "keydown", "wheel", "input"])
        addEventListener(touch, enlarge, { once: true, capture: true });
      queueMicrotask(() => onChange(known));
      return { known };
    },
    levels: { top: exported.tiles.framesLevel, load: (region) => tiles.load(region), draw },
  };
}
