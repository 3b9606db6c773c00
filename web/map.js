// The panorama, with the dome's triangles and weights over it.
import { pen, show } from "./controls.js";
import { along, dot } from "./dome.js";

/**
 * @typedef {import("./source.js").Vector} Vector
 * @typedef {import("./controls.js").Point} Point
 * @typedef {{direction: number[], colour: string, label: string, isChosen: boolean}} Marker
 */

const TURN = 2 * Math.PI;
const STEPS_IN_EDGE = 12;
const MARKER_RADIUS = 1 / 22; // In heights of the map.

/** @typedef {{placeOf: (direction: number[]) => Point, directionAt: (place: Point) => Vector}} Chart */

/**
 * @param {number[]} direction Of any length.
 * @returns {Point}
 */
function placeOf([x, y, z]) {
  return [(Math.atan2(x, -z) / TURN + 1) % 1, Math.atan2(Math.hypot(x, z), y) / Math.PI];
}

/**
 * @param {Point} place
 * @returns {Vector}
 */
function directionAt([u, v]) {
  const [phi, theta] = [TURN * u, Math.PI * Math.min(Math.max(v, 0), 1)];
  return [Math.sin(theta) * Math.sin(phi), Math.cos(theta), -Math.sin(theta) * Math.cos(phi)];
}

/** @type {Chart} */
export const LAT_LONG = { placeOf, directionAt };

/**
 * The half of the sky that the camera is in, as the camera sees it, or the middle of that.
 * @param {import("./source.js").Stage} stage
 * @returns {Chart}
 */
export function discChart({ axes: [left, up, forward], directions }) {
  const isNarrow = directions.every((light) => dot(light, forward) < -0.85);
  const scale = 0.47 / (Math.PI / (isNarrow ? 5 : 2)); // In heights of the map, for each radian.
  return {
    placeOf(direction) {
      const [x, y] = [dot(direction, left), dot(direction, up)];
      const across = Math.hypot(x, y) + 1e-12;
      const gain = (scale * Math.atan2(across, -dot(direction, forward))) / across;
      return [0.5 - (gain * x) / 2, 0.5 - gain * y];
    },
    directionAt([u, v]) {
      const [x, y] = [(1 - 2 * u) / scale, (0.5 - v) / scale];
      const angle = Math.hypot(x, y) + 1e-12;
      const gain = Math.sin(angle) / angle;
      return along([left, up, forward], [gain * x, gain * y, -Math.cos(angle)]);
    },
  };
}

export class DomeMap {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./source.js").Stage} stage
   * @param {Chart} chart Only a lat-long can have a panorama.
   */
  constructor(canvas, stage, chart) {
    this.chart = chart;
    const height = Math.round((Math.max(canvas.clientWidth, 300) * devicePixelRatio) / 2);
    this.canvas = Object.assign(canvas, { width: 2 * height, height });
    this.places = stage.directions.map((direction) => this.pixelOf(direction));
    this.panorama = document.createElement("canvas");
    this.edges = Object.assign(document.createElement("canvas"), {
      width: canvas.width,
      height: canvas.height,
    });
    const lines = pen(this.edges);
    for (const corners of stage.triangles)
      for (let k = 0; k < 3; k++)
        this.traceEdge(lines, stage.directions[corners[k]], stage.directions[corners[(k + 1) % 3]]);
    lines.strokeStyle = "#ffffff24";
    lines.stroke();
  }

  /** @param {number[]} direction */
  pixelOf(direction) {
    const [u, v] = this.chart.placeOf(direction);
    return [u * this.canvas.width, v * this.canvas.height];
  }

  /**
   * A great circle, which breaks at the seam and at the poles.
   * @param {CanvasRenderingContext2D} lines
   * @param {Vector} from
   * @param {Vector} to
   */
  traceEdge(lines, from, to) {
    let before = -Infinity;
    for (let step = 0; step <= STEPS_IN_EDGE; step++) {
      const [x, y] = this.pixelOf(from.map((a, i) => a + ((to[i] - a) * step) / STEPS_IN_EDGE));
      if (Math.abs(x - before) > this.canvas.width / 12) lines.moveTo(x, y);
      else lines.lineTo(x, y);
      before = x;
    }
  }

  /** @param {ImageData} image */
  setPanorama(image) {
    const { width, height } = this.canvas;
    const source = document.createElement("canvas");
    show(source, image);
    pen(Object.assign(this.panorama, { width, height })).drawImage(source, 0, 0, width, height);
  }

  /**
   * @param {{rotate: number, sky: boolean, weights: Float32Array | null, markers: Marker[]}} light
   */
  draw({ rotate, sky, weights, markers }) {
    const { width, height } = this.canvas;
    const context = pen(this.canvas);
    const shift = Math.round((((-rotate / 360) % 1) + 1) * width) % width;
    context.clearRect(0, 0, width, height);
    context.globalAlpha = sky ? 1 : 0.2;
    for (const left of [shift - width, shift]) context.drawImage(this.panorama, left, 0);
    context.globalAlpha = 1;
    if (weights) this.drawDome(context, weights);
    for (const marker of markers) this.drawMarker(context, marker);
  }

  /**
   * The index of the marker under a point, or -1.
   * @param {Marker[]} markers
   * @param {Point} point
   */
  markerAt(markers, [u, v]) {
    const { width, height } = this.canvas;
    return markers.findIndex(({ direction }) => {
      const [x, y] = this.pixelOf(direction);
      return Math.hypot(x - u * width, y - v * height) < 1.3 * MARKER_RADIUS * height;
    });
  }

  /**
   * A ring of its colour round its label.
   * @param {CanvasRenderingContext2D} context
   * @param {Marker} marker
   */
  drawMarker(context, { direction, colour, label, isChosen }) {
    const radius = MARKER_RADIUS * this.canvas.height;
    const [x, y] = this.pixelOf(direction);
    Object.assign(context, {
      fillStyle: isChosen ? "#f0b040" : "#1c1c1c",
      strokeStyle: colour,
      lineWidth: radius / 4,
      font: `bold ${1.2 * radius}px system-ui`,
      textAlign: "center",
      textBaseline: "middle",
    });
    context.beginPath();
    context.arc(x, y, radius, 0, TURN);
    context.fill();
    context.stroke();
    context.fillStyle = isChosen ? "#111" : "#ddd";
    context.fillText(label, x, y);
  }

  /**
   * Each light has its weight's hue, and grows with its strength.
   * @param {CanvasRenderingContext2D} context
   * @param {Float32Array} weights
   */
  drawDome(context, weights) {
    const mean = weights.reduce((sum, weight) => sum + weight) / weights.length || 1;
    const spacing = this.canvas.height / Math.sqrt(Math.max(this.places.length, 162));
    context.drawImage(this.edges, 0, 0);
    Object.assign(context, { strokeStyle: "#000000a0", lineWidth: 1 });
    this.places.forEach(([x, y], light) => {
      const rgb = [...weights.subarray(3 * light, 3 * light + 3)];
      const peak = Math.max(...rgb);
      context.fillStyle = `rgb(${rgb.map((c) => 255 * (c / (peak + mean / 2)) ** 0.45)})`;
      context.beginPath();
      context.arc(x, y, spacing * (0.08 + (0.36 * peak) / (peak + 3 * mean)), 0, TURN);
      context.fill();
      context.stroke();
    });
  }
}
