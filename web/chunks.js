// An export's data files. src/export/web/chunk.h says why each is a script.

/**
 * @param {string} address
 * @returns {Promise<any>}
 */
export function loadChunk(address) {
  const script = Object.assign(document.createElement("script"), { src: address, chunk: null });
  return new Promise((resolve, reject) => {
    script.onload = script.onerror = () => {
      script.remove();
      if (script.chunk) resolve(script.chunk);
      else reject(new Error(`${address.split("?")[0]} is missing or damaged`));
    };
    document.head.append(script);
  });
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} base64 A JPEG, whose codes stay as they are. */
export function bitmapOf(base64) {
  const file = new Blob([bytesOf(base64)], { type: "image/jpeg" });
  return createImageBitmap(file, { colorSpaceConversion: "none" });
}

/** @param {string} base64 Of a zlib stream. */
export function inflated(base64) {
  const { DecompressionStream } = /** @type {any} */ (globalThis); // tsc 4 does not know it.
  const stream = new Blob([bytesOf(base64)]).stream();
  return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}
