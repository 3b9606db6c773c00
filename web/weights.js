// A lighting as the irradiance that each of the dome's lights stands for.
import { along, around } from "./dome.js";

const PARTS = 48; // Of a lamp that has a size.
const GOLDEN_ANGLE = 2.39996323;

/**
 * About +Y, counter-clockwise seen from above.
 * @param {number[]} direction
 * @param {number} degrees
 */
export function turned([x, y, z], degrees) {
  const [c, s] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [c * x + s * z, y, c * z - s * x];
}

/**
 * @param {Float32Array} sums
 * @param {import("./dome.js").Mixture | null} mixture
 * @param {ArrayLike<number>} irradiance
 */
function add(sums, mixture, irradiance) {
  mixture?.lights.forEach((light, k) => {
    for (let c = 0; c < 3; c++) sums[3 * light + c] += mixture.hats[k] * irradiance[c];
  });
}

/**
 * @param {import("./dome.js").Dome} dome
 * @param {import("./source.js").Lighting} lighting
 * @param {Float32Array | undefined} sky A direction and an irradiance for each of its cells.
 * @returns {Float32Array} r, g, b for each light.
 */
export function irradiances(dome, lighting, sky) {
  const sums = new Float32Array(3 * dome.directions.length);
  for (let i = 0; sky && !lighting.env_off && i < sky.length; i += 6) {
    const direction = turned([sky[i], sky[i + 1], sky[i + 2]], lighting.rotate ?? 0);
    add(sums, dome.locate(direction), sky.subarray(i + 3, i + 6));
  }
  for (const { direction, irradiance, degrees = 0 } of lighting.lamps ?? []) {
    const height = 1 - Math.cos((degrees * Math.PI) / 360);
    const parts = height > 0 ? PARTS : 1;
    const share = irradiance.map((part) => part / parts / (1 - height / 2));
    for (let k = 0; k < parts; k++) {
      const angle = Math.acos(1 - (height * (k + 0.5)) / parts);
      add(sums, dome.nearest(around(along([direction], [1]), angle, GOLDEN_ANGLE * k)), share);
    }
  }
  return sums;
}
