// An export's tiles. They are loaded when they come into view, and dropped when many others have.

/**
 * @typedef {import("./detail.js").Region} Region
 * @typedef {import("./product.js").Tile} Tile
 * @typedef {{side: number, levels: number[][], framesLevel: number, whites: number[]}} TileFacts
 */

const MOST_TEXELS = 100e6;

export class Tiles {
  /**
   * @param {TileFacts} facts
   * @param {number[]} size The stage's.
   * @param {import("./product.js").Product} product
   * @param {(name: string) => Promise<any>} loadChunk
   */
  constructor({ side, levels }, size, product, loadChunk) {
    this.side = side;
    this.size = size;
    this.product = product;
    this.loadChunk = loadChunk;
    this.stored = new Set(levels.flatMap((all, level) => all.map((k) => `tile-${level}-${k}`)));
    /** @type {Map<string, Tile>} The one that was last in view is last. */
    this.loaded = new Map();
    /** What frames show. */
    this.whole = this.allOf(levels.length - 1);
  }

  /**
   * @param {number} level
   * @returns {Region}
   */
  allOf(level) {
    const [width, height] = this.size.map((pixels) => Math.ceil(pixels / 2 ** level));
    return { level, left: 0, top: 0, width, height };
  }

  /** @param {Region} region */
  within({ level, left, top, width, height }) {
    const { side } = this;
    const across = Math.ceil(Math.ceil(this.size[0] / 2 ** level) / side);
    const tiles = [];
    for (let y = Math.floor(top / side); y * side < top + height; y++)
      for (let x = Math.floor(left / side); x * side < left + width; x++)
        tiles.push({
          name: `tile-${level}-${y * across + x}`,
          corner: [x * side - left, y * side - top],
        });
    return tiles;
  }

  /** @param {Region} region */
  async load(region) {
    const wanted = [...this.within(this.whole), ...this.within(region)].map(({ name }) => name);
    const lacking = new Set(
      wanted.filter((name) => this.stored.has(name) && !this.loaded.has(name)),
    );
    await Promise.all(
      [...lacking].map(async (name) =>
        this.loaded.set(name, await this.product.tileOf(await this.loadChunk(name))),
      ),
    );
    for (const name of wanted) {
      const tile = this.loaded.get(name);
      if (tile && this.loaded.delete(name)) this.loaded.set(name, tile);
    }
    let texels = [...this.loaded.values()].reduce((sum, tile) => sum + tile.texels, 0);
    for (const [name, tile] of this.loaded) {
      if (texels <= MOST_TEXELS || wanted.includes(name)) break;
      this.product.gl.deleteTexture(tile.texture);
      this.loaded.delete(name);
      texels -= tile.texels;
    }
    return lacking.size > 0;
  }

  /**
   * @param {Region} region
   * @param {import("./product.js").Lighting} lighting
   */
  draw(region, lighting) {
    const places = this.within(region)
      .filter(({ name }) => this.loaded.has(name) || !this.stored.has(name))
      .map(({ name, corner }) => ({ tile: this.loaded.get(name) ?? null, corner }));
    return this.product.draw([region.width, region.height], places, this.side, lighting);
  }
}
