// The colours of the page's swatches, which are in sRGB.
import { dot } from "./dome.js";

/** @param {string} colour In sRGB, as #rrggbb. */
export function linear(colour) {
  return [1, 3, 5]
    .map((start) => parseInt(colour.slice(start, start + 2), 16) / 255)
    .map((code) => (code <= 0.04045 ? code / 12.92 : ((code + 0.055) / 1.055) ** 2.4));
}

/** @param {number[]} colour Linear, and at most 1. */
export function coded(colour) {
  const codes = colour.map((x) =>
    x <= 0.0031308 ? 12.92 * Math.max(x, 0) : 1.055 * x ** (1 / 2.4) - 0.055,
  );
  return `#${codes
    .map((code) =>
      Math.round(255 * code)
        .toString(16)
        .padStart(2, "0"),
    )
    .join("")}`;
}

/**
 * @param {import("./source.js").Stage} stage
 * @param {number[]} colour In linear Rec.709.
 */
export const inStageSpace = (stage, colour) => stage.fromScreen.map((row) => dot(row, colour));
