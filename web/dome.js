// A direction as a mixture of the dome's lights, as src/transport/dome/lamp.c has it.

/**
 * @typedef {import("./source.js").Vector} Vector
 * @typedef {{lights: number[], hats: number[]}} Mixture
 */

/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * @param {number[]} a
 * @param {number[]} b
 * @returns {Vector}
 */
export const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];

/**
 * The unit vector along a weighted sum.
 * @param {number[][]} vectors
 * @param {number[]} weights
 * @returns {Vector}
 */
export function along(vectors, weights) {
  const [x, y, z] = [0, 1, 2].map((i) => vectors.reduce((sum, v, k) => sum + weights[k] * v[i], 0));
  const length = Math.hypot(x, y, z) || 1;
  return [x / length, y / length, z / length];
}

/**
 * A direction at an angle from an axis, and at an azimuth round it.
 * @param {number[]} axis
 * @param {number} angle
 * @param {number} azimuth
 */
export function around(axis, angle, azimuth) {
  const across = along([cross(Math.abs(axis[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0], axis)], [1]);
  const ring = Math.sin(angle);
  return along(
    [across, cross(axis, across), axis],
    [ring * Math.cos(azimuth), ring * Math.sin(azimuth), Math.cos(angle)],
  );
}

export class Dome {
  /** @param {{directions: Vector[], triangles: Vector[]}} dome */
  constructor({ directions, triangles }) {
    this.directions = directions;
    this.triangles = triangles;
    this.last = 0; // The next direction is often in the same triangle.
    this.inwards = triangles.map((lights) =>
      [1, 2, 0].map((k) => cross(directions[lights[k]], directions[lights[(k + 1) % 3]])),
    );
    const edges = triangles.flatMap((lights) =>
      [1, 2, 0].map((k) => [lights[k], lights[(k + 1) % 3]]),
    );
    const owners = new Map(
      edges.map(([a, b], k) => [a * directions.length + b, Math.floor(k / 3)]),
    );
    /** For each corner of each triangle, the triangle across the edge that faces it. */
    this.beyond = edges.map(([a, b]) => owners.get(b * directions.length + a));
    this.rim = edges.filter((_, k) => this.beyond[k] === undefined);
  }

  /**
   * It walks towards the direction. Where that fails, it tries every triangle.
   * @param {number[]} direction
   * @returns {Mixture | null} Null outside the dome.
   */
  locate(direction) {
    const count = this.triangles.length;
    for (let tries = 0; tries < 2 * count; tries++) {
      const inwards = this.inwards[this.last];
      const a = dot(inwards[0], direction);
      const b = dot(inwards[1], direction);
      const c = dot(inwards[2], direction);
      const sum = a + b + c;
      const least = Math.min(a, b, c);
      if (sum > 0 && least >= -1e-5 * sum)
        return { lights: this.triangles[this.last], hats: [a / sum, b / sum, c / sum] };
      const next = this.beyond[3 * this.last + (a === least ? 0 : b === least ? 1 : 2)];
      if (next === undefined) tries = Math.max(tries, count - 1);
      this.last = next !== undefined && tries < count ? next : (this.last + 1) % count;
    }
    return null;
  }

  /**
   * The direction's own, or that of the nearest point of the rim.
   * @param {number[]} direction A unit vector.
   * @returns {Mixture}
   */
  nearest(direction) {
    const inside = this.locate(direction);
    if (inside) return inside;
    const onEdges = this.rim.flatMap((lights) => {
      const [from, to] = lights.map((light) => this.directions[light]);
      const axis = cross(from, to);
      const [a, b] = [cross(direction, to), cross(from, direction)].map((v) => dot(v, axis));
      return a > 0 && b > 0 ? [{ lights, hats: [a / (a + b), b / (a + b)] }] : [];
    });
    const atLights = this.directions.map((_, light) => ({ lights: [light], hats: [1] }));
    return [...atLights, ...onEdges]
      .map((mixture) => ({ ...mixture, cosine: dot(this.directionOf(mixture), direction) }))
      .reduce((best, next) => (next.cosine > best.cosine ? next : best));
  }

  /** @param {Mixture} mixture */
  directionOf({ lights, hats }) {
    return along(
      lights.map((light) => this.directions[light]),
      hats,
    );
  }

  /** @param {number[]} direction */
  degreesOutside(direction) {
    const cosine = dot(this.directionOf(this.nearest(direction)), direction);
    return (Math.acos(Math.min(cosine, 1)) * 180) / Math.PI;
  }
}
